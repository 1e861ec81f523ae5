package mlir

import (
	"slices"
	"strconv"
	"strings"
)

// SegmentSizes is the property that divides an operation's operands into groups, such as OpenMP's clauses.
const SegmentSizes = "operandSegmentSizes"

// Segments returns the operands in their groups, or nil if there are no groups.
func (op *Op) Segments() (groups [][]*Value) {
	_, list, _ := strings.Cut(strings.TrimSuffix(op.Properties.Get(SegmentSizes), ">"), ":")
	rest := op.Operands
	for field := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		size, _ := strconv.Atoi(field) // MLIR printed it
		groups = append(groups, slices.Clone(rest[:size]))
		rest = rest[size:]
	}
	return groups
}

// SetSegments replaces the operands and their groups.
func (op *Op) SetSegments(groups [][]*Value) {
	var sizes []string
	for _, group := range groups {
		sizes = append(sizes, strconv.Itoa(len(group)))
	}
	op.Operands = slices.Concat(groups...)
	op.Properties.Set(SegmentSizes, "array<i32: "+strings.Join(sizes, ", ")+">")
}

// Package ptx parses inline PTX, and lists the instructions that irsift implements, as a table of syntax
// patterns like those of the PTX manual. A kernel that uses any other is unsupported.
package ptx

import (
	"slices"
	"strings"
)

// A Form is one line of an instruction's syntax, much as the PTX manual writes it. Spaces
// separate the slots, "|" separates the choices for a slot, and a slot in braces may be left out.
type Form struct {
	Names     string
	Modifiers string // in any order
	Types     string // in this order
	// Sources counts the registers and numbers that are read, without what a stored vector or a cache hint adds.
	Sources int
}

// byShape stands for the Sources of a form whose modifiers decide them.
const byShape = -1

// A Kind is a family of instructions that are translated alike.
type Kind int

// The kinds.
const (
	Compute Kind = iota // a result that depends only on the sources
	Move
	AddWithCarry
	Select
	Branch
	Exit
	Trap
	Hint // nothing that a program can see
	Access
	Fence
	ConvertAddress
	TestAddress
	Barrier
	WarpExchange
	ActiveMask
	Elect
	Multiply
	TransferRows
	TransferTile
	WarpgroupMultiply
	CopyAsync
	CopyBulk
	CopyTensor
	Commit
	Await
	MBarrier
	Cluster
	Sample
	AccessSurface
)

// An Operation is a part of the table.
type Operation struct {
	Kind Kind
	// HasResult is set if the first operand is written.
	HasResult bool
	Forms     []Form
}

// IsPure reports whether the operation does nothing but to write its results.
func (o Operation) IsPure() bool { return o.Kind == Compute || o.Kind == Move || o.Kind == Select }

// LookUp returns the operation of an instruction, such as {"add", "rn", "f32"}, with only the forms that it has.
func LookUp(opcode []string) (found Operation, exists bool) {
	for _, operation := range operations {
		found = Operation{Kind: operation.Kind, HasResult: operation.HasResult}
		for _, form := range operation.Forms {
			if form.matches(opcode) {
				found.Forms = append(found.Forms, form)
			}
		}
		if len(found.Forms) > 0 {
			return found, true
		}
	}
	return found, false
}

// VectorLength returns the number in a modifier such as v4, or else 1.
func VectorLength(opcode []string) int {
	for modifier, elements := range map[string]int{"v2": 2, "v4": 4, "v8": 8} {
		if slices.Contains(opcode, modifier) {
			return elements
		}
	}
	return 1
}

// Takes reports whether the instruction that was looked up may have so many sources.
func (o Operation) Takes(opcode []string, sources int) bool {
	if slices.Contains(opcode, "L2::cache_hint") {
		sources--
	}
	if opcode[0] != "ld" && opcode[0] != "ldu" {
		sources -= VectorLength(opcode) - 1
	}
	return slices.ContainsFunc(o.Forms, func(f Form) bool { return f.Sources == sources || f.Sources == byShape })
}

func (f Form) matches(opcode []string) bool {
	if !takes(f.Names, opcode[0]) {
		return false
	}
	modifiers := strings.Fields(f.Modifiers)
	types := strings.Fields(f.Types)
	for _, part := range opcode[1:] {
		if len(types) > 0 && takes(types[0], part) {
			types = types[1:]
			continue
		}
		i := slices.IndexFunc(modifiers, func(slot string) bool { return takes(slot, part) })
		if i < 0 {
			return false
		}
		modifiers = slices.Delete(modifiers, i, i+1)
	}
	return len(types) == 0 && !slices.ContainsFunc(modifiers, isRequired)
}

func choices(slot string) []string { return strings.Split(strings.Trim(slot, "{}"), "|") }
func takes(slot, part string) bool { return slices.Contains(choices(slot), part) }
func isRequired(slot string) bool  { return !strings.HasPrefix(slot, "{") }

// Opcodes returns every instruction of the form, such as "add.rn.f32".
func (f Form) Opcodes() []string {
	opcodes := choices(f.Names)
	for slot := range strings.FieldsSeq(f.Modifiers + " " + f.Types) {
		var longer []string
		for _, opcode := range opcodes {
			if !isRequired(slot) {
				longer = append(longer, opcode)
			}
			for _, choice := range choices(slot) {
				longer = append(longer, opcode+"."+choice)
			}
		}
		opcodes = longer
	}
	return opcodes
}

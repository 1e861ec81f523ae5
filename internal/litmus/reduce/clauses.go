package reduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// These rules drop clauses, and other parts of one operation.

func isPointer(v *mlir.Value) bool { return strings.HasPrefix(string(v.Type), "!llvm.ptr") }

// A listClause has a list of variables, and properties with an item for each.
type listClause struct {
	properties  []string // the first is always there
	hasOperands bool     // in the next group too, one for each variable
}

// listClauses are in the order of their groups of operands. Some have other names in LLVM 19.
var listClauses = []listClause{
	{properties: []string{"copyprivate_syms"}},
	{properties: []string{"copyprivate_funcs"}},
	{properties: []string{"depend_kinds"}},
	{properties: []string{"depends"}},
	{properties: []string{"in_reduction_syms", "in_reduction_byref"}},
	{properties: []string{"linear_var_types"}, hasOperands: true},
	{properties: []string{"private_syms"}},
	{properties: []string{"reduction_syms", "reduction_byref"}},
	{properties: []string{"reductions", "reduction_vars_byref"}},
	{properties: []string{"privatizers"}},
	{properties: []string{"task_reduction_syms", "task_reduction_byref"}},
}

// listClausesOf returns a construct's, by the group of their variables, or nil if it cannot tell which is which.
func listClausesOf(op *mlir.Op) map[int]listClause {
	stated := slices.DeleteFunc(slices.Clone(listClauses), func(c listClause) bool {
		return len(op.Properties.Get(c.properties[0])) <= len("[]")
	})
	byGroup := map[int]listClause{}
	for i, group := range op.Segments() {
		if !slices.ContainsFunc(group, isPointer) {
			continue
		}
		if len(byGroup) == len(stated) {
			return nil
		}
		byGroup[i] = stated[len(byGroup)]
	}
	return byGroup
}

// dropClause drops a clause that has a value, or one variable of a clause that has a list.
func dropClause(op *mlir.Op) (changes []change) {
	if !strings.HasPrefix(op.Name, "omp.") || len(op.Regions) == 0 || len(op.Regions[0].Blocks) == 0 {
		return nil
	}
	groups := op.Segments()
	lists := listClausesOf(op)
	for i, group := range groups {
		if clause, isList := lists[i]; isList {
			for k := range group {
				changes = append(changes, func() { clause.dropVariable(op, i, k) })
			}
		} else if len(group) > 0 && !slices.ContainsFunc(group, isPointer) && !lists[i-1].hasOperands {
			changes = append(changes, func() {
				groups[i] = nil
				op.SetSegments(groups)
			})
		}
	}
	return changes
}

func (c listClause) dropVariable(op *mlir.Op, group, k int) {
	groups := op.Segments()
	// The variables that have an argument of the region are the last ones.
	later := slices.DeleteFunc(slices.Concat(groups[group:]...), func(v *mlir.Value) bool { return !isPointer(v) })
	if first := len(op.Regions[0].Blocks[0].Args) - len(later); first >= 0 {
		useOriginal(op, first+k, groups[group][k])
	}
	groups[group] = slices.Delete(groups[group], k, k+1)
	if c.hasOperands {
		groups[group+1] = slices.Delete(groups[group+1], k, k+1)
	}
	op.SetSegments(groups)
	for _, name := range c.properties {
		if len(groups[group]) == 0 {
			op.Properties.Delete(func(other string) bool { return other == name })
		} else if op.Properties.Has(name) {
			op.Properties.Set(name, withoutItem(op.Properties.Get(name), k))
		}
	}
}

// withoutItem takes one out of "[a, b]" or "array<i1: a, b>".
func withoutItem(list string, k int) string {
	start := len("[")
	if strings.HasPrefix(list, "array<") {
		start = strings.Index(list, ": ") + len(": ")
	}
	end := len(list) - 1
	items := slices.Delete(strings.Split(list[start:end], ", "), k, k+1)
	return list[:start] + strings.Join(items, ", ") + list[end:]
}

// useOriginal has a construct use the original variable in place of one of its arguments.
func useOriginal(op *mlir.Op, argument int, original *mlir.Value) {
	for inner := range op.All() {
		isOwnSection := inner.Name == "omp.section" && inner.Parent() == op
		if len(inner.Regions) == 0 || inner != op && !isOwnSection {
			continue
		}
		if block := inner.Regions[0].Blocks[0]; argument < len(block.Args) {
			replaceUses(block.Args[argument], original, op)
			block.Args = slices.Delete(block.Args, argument, argument+1)
		}
	}
}

func isRequired(property string) bool {
	describesList := func(c listClause) bool { return slices.Contains(c.properties, property) }
	return property == mlir.SegmentSizes || property == "element_type" ||
		slices.ContainsFunc(listClauses, describesList)
}

// dropAttribute drops a clause that has no operand, or an attribute of the module.
func dropAttribute(op *mlir.Op) (changes []change) {
	hasClauses := strings.HasPrefix(op.Name, "omp.") || op.Name == "builtin.module"
	if !hasClauses || op.Properties.Has("sym_name") {
		return nil
	}
	// The verifier lets a chunk or a modifier stand without its kind of schedule, though no syntax can say that.
	groups := op.Segments()
	hasChunk := len(groups) > 0 && len(groups[len(groups)-1]) > 0
	for _, dictionary := range []*mlir.Attributes{&op.Properties, &op.Attributes} {
		for _, a := range *dictionary {
			isKind := strings.Contains(a.Value, "schedulekind")
			if isRequired(a.Name) || isKind && hasChunk {
				continue
			}
			changes = append(changes, func() {
				dictionary.Delete(func(name string) bool {
					return name == a.Name || isKind && strings.HasPrefix(name, "schedule_")
				})
			})
		}
	}
	return changes
}

// dropRegion empties one that may be optional.
func dropRegion(op *mlir.Op) (changes []change) {
	if op.Name != "omp.declare_reduction" && op.Name != "scf.if" {
		return nil
	}
	for _, region := range op.Regions[1:] {
		changes = append(changes, func() { region.Blocks = nil })
	}
	return changes
}

// dropReduction drops one of those of an scf.parallel, whose result is then its initial value.
func dropReduction(op *mlir.Op) (changes []change) {
	if op.Name != "scf.parallel" {
		return nil
	}
	for i := range op.Results {
		changes = append(changes, func() {
			groups := op.Segments()
			body := op.Regions[0].Blocks[0].Ops
			initial := &groups[len(groups)-1]
			reduce := body[len(body)-1]
			replaceUses(op.Results[i], (*initial)[i], root(op))
			*initial = slices.Delete(*initial, i, i+1)
			op.Results = slices.Delete(op.Results, i, i+1)
			reduce.Operands = slices.Delete(reduce.Operands, i, i+1)
			reduce.Regions = slices.Delete(reduce.Regions, i, i+1)
			op.SetSegments(groups)
		})
	}
	return changes
}

// dropDimension drops one loop of a nest, whose index is then its lower bound.
func dropDimension(op *mlir.Op) (changes []change) {
	if op.Name != "omp.loop_nest" || len(op.Regions[0].Blocks[0].Args) < 2 {
		return nil
	}
	block := op.Regions[0].Blocks[0]
	for i, index := range block.Args {
		changes = append(changes, func() {
			depth := len(block.Args)
			replaceUses(index, op.Operands[i], op)
			for _, at := range []int{2*depth + i, depth + i, i} {
				op.Operands = slices.Delete(op.Operands, at, at+1)
			}
			block.Args = slices.Delete(block.Args, i, i+1)
			if op.Properties.Has("collapse_num_loops") {
				op.Properties.Set("collapse_num_loops", fmt.Sprint(depth-1, " : i64"))
			}
		})
	}
	return changes
}

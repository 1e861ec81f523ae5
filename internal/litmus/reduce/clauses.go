package reduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// These rules drop clauses, and other parts of one operation.

func isPointer(v *mlir.Value) bool { return strings.HasPrefix(string(v.Type), "!llvm.ptr") }

// dropClause drops one group of a construct's operands.
func dropClause(op *mlir.Op) (changes []change) {
	if !strings.HasPrefix(op.Name, "omp.") {
		return nil
	}
	groups := op.Segments()
	for i, group := range groups {
		drop := func() {
			groups[i] = nil
			op.SetSegments(groups)
		}
		if !slices.ContainsFunc(group, isPointer) {
			changes = append(changes, changeIf(len(group) > 0, drop)...)
			continue
		}
		first := 0 // the region has an argument for each pointer
		for _, v := range slices.Concat(groups[:i]...) {
			if isPointer(v) {
				first++
			}
		}
		// Which clause a group is for differs between versions, so offer both, and let the verifier choose.
		for _, clause := range []string{"privat", "reduction"} {
			changes = append(changes, func() {
				op.Properties.Delete(func(name string) bool { return strings.HasPrefix(name, clause) })
				useOriginals(op, first, group)
				drop()
			})
		}
	}
	return changes
}

// useOriginals has a construct use the original variables in place of its arguments from first on.
func useOriginals(op *mlir.Op, first int, originals []*mlir.Value) {
	for inner := range op.All() {
		isOwnSection := inner.Name == "omp.section" && inner.Parent() == op
		if len(inner.Regions) == 0 || inner != op && !isOwnSection {
			continue
		}
		if block := inner.Regions[0].Blocks[0]; len(block.Args) >= first+len(originals) {
			for i, original := range originals {
				replaceUses(block.Args[first+i], original, op)
			}
			block.Args = slices.Delete(block.Args, first, first+len(originals))
		}
	}
}

// dropAttribute drops a clause that has no operand, or an attribute of the module.
func dropAttribute(op *mlir.Op) (changes []change) {
	hasClauses := strings.HasPrefix(op.Name, "omp.") || op.Name == "builtin.module"
	if !hasClauses || op.Properties.Has("sym_name") {
		return nil
	}
	// The verifier lets a chunk or a modifier stand without its kind of schedule, though no syntax can say that.
	hasChunk := slices.ContainsFunc(op.Operands, func(v *mlir.Value) bool { return !isPointer(v) })
	for _, dictionary := range []*mlir.Attributes{&op.Properties, &op.Attributes} {
		for _, a := range *dictionary {
			isKind := strings.Contains(a.Value, "schedulekind")
			isRequired := a.Name == mlir.SegmentSizes || a.Name == "element_type" || strings.HasSuffix(a.Name, "_syms")
			if isRequired || isKind && hasChunk {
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

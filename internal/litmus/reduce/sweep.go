package reduce

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

func isStore(op *mlir.Op) bool { return op.Name == "llvm.store" || op.Name == "memref.store" }

// isPure reports whether only its results make an operation worth having.
func isPure(op *mlir.Op) bool {
	return len(op.Results) > 0 && len(op.Regions) == 0 && !op.Properties.Has("ordering") && !strings.Contains(op.Name, "atomic") &&
		!strings.Contains(op.Name, "call") && op.Name != "llvm.cmpxchg"
}

// sweep removes what nothing needs any more, so that one edit takes a whole chain with it.
func sweep(module *mlir.Op) {
	mergeConstants(module)
	for removed := true; removed; {
		removed = false
		needed := map[*mlir.Value]bool{}
		symbols := &strings.Builder{}
		for op := range module.All() {
			for i, operand := range op.Operands {
				needed[operand] = needed[operand] || !fillsOrFrees(op, i)
			}
			for _, a := range op.Properties {
				symbols.WriteString(strings.NewReplacer(",", " ", "]", " ", `"`, "").Replace(a.Value) + " ")
			}
		}
		isDead := func(op *mlir.Op) bool {
			if name := strings.Trim(op.Properties.Get("sym_name"), `"`); name != "" {
				return op.Block != nil && !isMain(op) && !strings.Contains(symbols.String(), "@"+name+" ")
			}
			for i, operand := range op.Operands {
				if fillsOrFrees(op, i) && !needed[operand] {
					return true
				}
			}
			// An update is lowered by the shape of its region, dead code and all.
			return isPure(op) && op.Parent().Name != "omp.atomic.update" && !slices.ContainsFunc(op.Results, func(v *mlir.Value) bool { return needed[v] })
		}
		for op := range module.All() {
			if isDead(op) {
				op.Remove()
				removed = true
			}
		}
	}
}

// fillsOrFrees reports whether the operand is an allocation that the operation does not look at.
func fillsOrFrees(op *mlir.Op, operand int) bool {
	def := op.Operands[operand].Def
	return def != nil && strings.Contains(def.Name, ".alloc") && (isStore(op) && operand == 1 || op.Name == "memref.dealloc")
}

// mergeConstants keeps the first of those that are equal in a block.
func mergeConstants(module *mlir.Op) {
	type constant struct {
		block *mlir.Block
		value string
	}
	first := map[constant]*mlir.Value{}
	same := map[*mlir.Value]*mlir.Value{}
	for op := range module.All() {
		for i, operand := range op.Operands {
			if same[operand] != nil {
				op.Operands[i] = same[operand]
			}
		}
		if c := (constant{op.Block, op.Properties.Get("value")}); op.Name == "arith.constant" && first[c] == nil {
			first[c] = op.Results[0]
		} else if op.Name == "arith.constant" {
			same[op.Results[0]] = first[c]
		}
	}
}

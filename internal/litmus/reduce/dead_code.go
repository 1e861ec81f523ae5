package reduce

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

func isStore(op *mlir.Op) bool { return op.Name == "llvm.store" || op.Name == "memref.store" }

// isPure reports whether only its results make an operation worth having.
func isPure(op *mlir.Op) bool {
	isAtomic := op.Properties.Has("ordering") || strings.Contains(op.Name, "atomic") || op.Name == "llvm.cmpxchg"
	return len(op.Results) > 0 && len(op.Regions) == 0 && !isAtomic && !strings.Contains(op.Name, "call")
}

// removeDeadCode removes what nothing needs any more, so that one edit takes a whole chain with it.
func removeDeadCode(module *mlir.Op) {
	mergeConstants(module)
	for removed := true; removed; {
		removed = false
		used := usesIn(module)
		for op := range module.All() {
			if used.isDead(op) {
				op.Remove()
				removed = true
			}
		}
	}
}

// uses are what the operations of a module need.
type uses struct {
	values     map[*mlir.Value]bool
	properties string // the values of all of them, with a space after each symbol
}

var symbolSeparators = strings.NewReplacer(",", " ", "]", " ", `"`, "")

func usesIn(module *mlir.Op) uses {
	values := map[*mlir.Value]bool{}
	var properties strings.Builder
	for op := range module.All() {
		for i, operand := range op.Operands {
			if !fillsOrFrees(op, i) {
				values[operand] = true
			}
		}
		for _, a := range op.Properties {
			properties.WriteString(symbolSeparators.Replace(a.Value) + " ")
		}
	}
	return uses{values: values, properties: properties.String()}
}

func (u uses) isDead(op *mlir.Op) bool {
	if name := strings.Trim(op.Properties.Get("sym_name"), `"`); name != "" {
		return op.Block != nil && !isMain(op) && !strings.Contains(u.properties, "@"+name+" ")
	}
	for i, operand := range op.Operands {
		if fillsOrFrees(op, i) && !u.values[operand] {
			return true
		}
	}
	// An update is lowered by the shape of its region, dead code and all.
	if !isPure(op) || op.Parent().Name == "omp.atomic.update" {
		return false
	}
	return !slices.ContainsFunc(op.Results, func(v *mlir.Value) bool { return u.values[v] })
}

// fillsOrFrees reports whether the operand is an allocation that the operation does not look at.
func fillsOrFrees(op *mlir.Op, operand int) bool {
	def := op.Operands[operand].Def
	if def == nil || !strings.Contains(def.Name, ".alloc") {
		return false
	}
	return isStore(op) && operand == 1 || op.Name == "memref.dealloc"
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
		if op.Name != "arith.constant" {
			continue
		}
		c := constant{block: op.Block, value: op.Properties.Get("value")}
		if first[c] == nil {
			first[c] = op.Results[0]
		} else {
			same[op.Results[0]] = first[c]
		}
	}
}

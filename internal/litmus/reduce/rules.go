package reduce

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// A change edits the module in place.
type change func()

// rules return the changes that they offer for an operation. Those that remove the most come first. The
// last ones only simplify, so that what is left is what the failure needs.
var rules = []func(*mlir.Op) []change{
	removeOp, unwrap, dropReturned, dropReduction, dropDimension, dropClause, dropRegion, dropBranch, bypass,
	dropAttribute, simplifyBounds,
	simplifyUpdate, simplifyAccess, simplifyCombiner, simplifyOperator, simplifyOperandOrder, simplifyConstant,
}

// label gives each operation a location of its own.
func label(module *mlir.Op) {
	line := 0
	for op := range module.All() {
		line++
		op.Location = fmt.Sprintf(`loc("reduced":%d:1)`, line)
	}
}

func editsOf(module *mlir.Op) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		for rule, offer := range rules {
			for op := range module.All() {
				// No test can check that a reduction still commutes, associates and starts from its identity.
				if op.Enclosing("omp.declare_reduction", "scf.reduce") != nil {
					continue
				}
				for variant := range offer(op) {
					if !yield(edit{rule: rule, variant: variant, at: op.Location}) {
						return
					}
				}
			}
		}
	}
}

// changeIf returns the change if it is possible.
func changeIf(possible bool, c change) []change {
	if !possible {
		return nil
	}
	return []change{c}
}

func isLast(op *mlir.Op) bool { return op.Block == nil || op == op.Block.Ops[len(op.Block.Ops)-1] }

func isMain(op *mlir.Op) bool { return op.Properties.Get("sym_name") == `"main"` }

func root(op *mlir.Op) *mlir.Op {
	for op.Parent() != nil {
		op = op.Parent()
	}
	return op
}

func isUsed(value *mlir.Value, within *mlir.Op) bool {
	for op := range within.All() {
		if slices.Contains(op.Operands, value) {
			return true
		}
	}
	return false
}

func replaceUses(value, by *mlir.Value, within *mlir.Op) {
	for op := range within.All() {
		for i, operand := range op.Operands {
			if operand == value {
				op.Operands[i] = by
			}
		}
	}
}

func removeOp(op *mlir.Op) []change {
	if isLast(op) || op.Properties.Has("sym_name") || op.Name == "omp.loop_nest" || initialises(op) {
		return nil
	}
	module := root(op)
	used := slices.ContainsFunc(op.Results, func(v *mlir.Value) bool { return isUsed(v, module) })
	return changeIf(!used, op.Remove)
}

// initialises reports whether the operation gives a cell its first value, before something
// reads it. A reader would take a program without that for the cause of its failure.
func initialises(store *mlir.Op) bool {
	if !isStore(store) {
		return false
	}
	cell := store.Operands[1]
	seen := false
	for op := range root(store).All() {
		switch at := slices.Index(op.Operands, cell); {
		case at < 0:
		case !seen && op != store:
			return false
		case !seen:
			seen = true
		default: // what the next use does decides
			return !isStore(op) && (op.Name != "omp.atomic.read" || at == 0)
		}
	}
	return false
}

// unwrap puts what is in a construct in its place, to run once and on one thread.
func unwrap(op *mlir.Op) (changes []change) {
	dialect, _, _ := strings.Cut(op.Name, ".")
	if dialect != "omp" && dialect != "scf" && dialect != "affine" {
		return nil
	}
	if needsParent(op) || op.Properties.Has("sym_name") || op.Name == "omp.atomic.update" || op.Name == "scf.reduce" {
		return nil
	}
	if isWrapper(op) && (isWrapper(op.Parent()) || isWrapper(op.Regions[0].Blocks[0].Ops[0])) {
		return []change{func() { dropWrapper(op) }}
	}
	for _, region := range op.Regions {
		if len(region.Blocks) == 1 {
			changes = append(changes, func() { inline(op, region.Blocks[0], originalsOf(op)) })
		}
	}
	return changes
}

// originalsOf returns a construct's operands, but for the variables that its region has no argument for.
func originalsOf(op *mlir.Op) []*mlir.Value {
	if len(listClausesOf(op)) == 0 {
		return op.Operands
	}
	variables := slices.DeleteFunc(slices.Clone(op.Operands), func(v *mlir.Value) bool { return !isPointer(v) })
	return variables[max(0, len(variables)-len(op.Regions[0].Blocks[0].Args)):]
}

func isWrapper(op *mlir.Op) bool {
	return slices.Contains([]string{"omp.wsloop", "omp.simd", "omp.taskloop", "omp.distribute"}, op.Name)
}

// composite marks each of the wrappers of a loop that has several.
const composite = "omp.composite"

// dropWrapper leaves the loop of a composite construct to its other wrapper.
func dropWrapper(op *mlir.Op) {
	block := op.Regions[0].Blocks[0]
	originals := originalsOf(op)
	for i, arg := range block.Args[:min(len(block.Args), len(originals))] {
		replaceUses(arg, originals[i], op)
	}
	inner := block.Ops[0]
	for _, other := range []*mlir.Op{op.Parent(), inner} {
		other.Attributes.Delete(func(name string) bool { return name == composite })
	}
	inner.MoveBefore(op)
	op.Remove()
}

// needsParent reports whether the operation cannot stand without the one around it.
func needsParent(op *mlir.Op) bool { return op.Name == "omp.section" || op.Name == "omp.loop_nest" }

// inline gives each argument the next of the values that has its type. So a private copy
// becomes its original, and the index of a loop its lower bound.
func inline(op *mlir.Op, block *mlir.Block, values []*mlir.Value) {
	module := root(op)
	var given []*mlir.Value
	for _, arg := range block.Args {
		if i := slices.IndexFunc(values, func(v *mlir.Value) bool { return v.Type == arg.Type }); i >= 0 {
			replaceUses(arg, values[i], module)
			given = append(given, values[i])
			values = slices.Delete(slices.Clone(values), i, i+1)
		}
	}
	for _, inner := range slices.Clone(block.Ops) {
		switch {
		case needsParent(inner):
			inner.MoveBefore(op)
			inline(inner, inner.Regions[0].Blocks[0], slices.Concat(inner.Operands, given))
		case !isLast(inner):
			inner.MoveBefore(op)
		case len(inner.Operands) == len(op.Results):
			for i, result := range op.Results {
				replaceUses(result, inner.Operands[i], module)
			}
		}
	}
	op.Remove()
}

// dropReturned has main return only one of its values, or all but one.
func dropReturned(op *mlir.Op) (changes []change) {
	if op.Name != "func.return" || !isMain(op.Parent()) || len(op.Operands) < 2 {
		return nil
	}
	keep := func(wanted func(i int) bool) change {
		return func() {
			var values []*mlir.Value
			var types []string
			for i, v := range op.Operands {
				if wanted(i) {
					values = append(values, v)
					types = append(types, string(v.Type))
				}
			}
			op.Operands = values
			op.Parent().Properties.Set("function_type", "() -> ("+strings.Join(types, ", ")+")")
		}
	}
	for n := range op.Operands {
		onlyThis := keep(func(i int) bool { return i == n })
		allButThis := keep(func(i int) bool { return i != n })
		changes = append(changes, onlyThis, allButThis)
	}
	return changes
}

// bypass replaces a result by an operand, by what was last stored where it was loaded from, or by a constant.
func bypass(op *mlir.Op) (changes []change) {
	if len(op.Results) != 1 || op.Name == "arith.constant" {
		return nil
	}
	result := op.Results[0]
	replacements := slices.Clone(op.Operands)
	for _, earlier := range op.Block.Ops[:slices.Index(op.Block.Ops, op)] {
		if isStore(earlier) && strings.HasSuffix(op.Name, ".load") && earlier.Operands[1] == op.Operands[0] {
			replacements = earlier.Operands[:1]
		}
	}
	for _, v := range replacements {
		if v.Type == result.Type {
			changes = append(changes, func() {
				replaceUses(result, v, root(op))
				op.Remove()
			})
		}
	}
	for _, literal := range simpleLiterals(result.Type) {
		changes = append(changes, func() {
			op.Name = "arith.constant"
			op.Operands = nil
			op.Regions = nil
			op.Attributes = nil
			op.Properties = mlir.Attributes{{Name: "value", Value: literal}}
		})
	}
	return changes
}

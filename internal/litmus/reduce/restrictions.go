package reduce

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// OpenMP has restrictions that neither the verifier nor the checker enforces. A program that breaks one
// may well go wrong, through no fault of the compiler. So no edit may break more of them than were broken before.

// brokenRestrictions counts the places that may break one.
func brokenRestrictions(module *mlir.Op) (count int) {
	for op := range module.All() {
		for _, v := range linearVariablesOf(op) {
			if !v.growsByItsStep(op) {
				count++
			}
		}
		if isStore(op) && isSharedByLanes(op) || readsStaleThreadprivate(op) {
			count++
		}
	}
	return count
}

type linearVariable struct{ address, step *mlir.Value }

func linearVariablesOf(op *mlir.Op) (variables []linearVariable) {
	if !op.Properties.Has("linear_var_types") {
		return nil
	}
	groups := op.Segments()
	for i, clause := range listClausesOf(op) {
		if clause.hasOperands {
			for k, address := range groups[i] {
				variables = append(variables, linearVariable{address: address, step: groups[i+1][k]})
			}
		}
	}
	return variables
}

// growsByItsStep reports whether the loop's one store to the variable adds the step to it.
func (v linearVariable) growsByItsStep(loop *mlir.Op) bool {
	var sums []*mlir.Op
	for op := range loop.All() {
		if isStore(op) && op.Operands[1] == v.address {
			sums = append(sums, op.Operands[0].Def)
		}
	}
	if len(sums) != 1 || sums[0] == nil || sums[0].Name != "arith.addi" {
		return false
	}
	old := sums[0].Operands[0].Def
	isOld := old != nil && old.Name == "llvm.load" && old.Operands[0] == v.address
	return isOld && literalOf(v.step) != "" && literalOf(sums[0].Operands[1]) == literalOf(v.step)
}

// literalOf returns that of a constant, without its type, or "".
func literalOf(v *mlir.Value) string {
	if v.Def == nil {
		return ""
	}
	literal, _, _ := strings.Cut(v.Def.Properties.Get("value"), " :")
	return literal
}

// isSharedByLanes reports whether a store is in a simd loop, and to other than a copy that the loop has made.
func isSharedByLanes(store *mlir.Op) bool {
	simd := store.Enclosing("omp.simd")
	if simd == nil {
		return false
	}
	isLinear := func(v linearVariable) bool { return v.address == store.Operands[1] }
	return !slices.Contains(simd.Regions[0].Blocks[0].Args, store.Operands[1]) &&
		!slices.ContainsFunc(linearVariablesOf(simd), isLinear)
}

// threadprivateTeam returns the parallel region in which an address was taken of a threadprivate copy, or nil.
func threadprivateTeam(address *mlir.Value) *mlir.Op {
	if address.Def == nil || address.Def.Name != "omp.threadprivate" {
		return nil
	}
	return address.Def.Enclosing("omp.parallel")
}

// readsStaleThreadprivate reports whether a team loads from its copies before it stores to any.
// They then have what an earlier run of the program in the same process left.
func readsStaleThreadprivate(load *mlir.Op) bool {
	if load.Name != "llvm.load" || threadprivateTeam(load.Operands[0]) == nil {
		return false
	}
	team := threadprivateTeam(load.Operands[0])
	for op := range team.All() {
		if op == load {
			break
		}
		if isStore(op) && threadprivateTeam(op.Operands[1]) == team {
			return false
		}
	}
	return true
}

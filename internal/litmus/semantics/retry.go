package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file recognises the loop that compilers make of an atomic update:
//
//	first = load atomic p; br loop(first)
//	loop(old): new = f(old); seen, swapped = cmpxchg p, old, new; br swapped, exit, loop(seen)
//
// An execution in which the swap fails does no more than one in which the load reads what the last swap does.
// So the checker need not follow it, which saves most of the executions of a reduction.

// onlyRetries reports whether the operation is the compare-and-swap of such a loop.
func onlyRetries(swap *mlir.Op) bool {
	loop := swap.Block
	branch := loop.Ops[len(loop.Ops)-1]
	if branch.Name != "llvm.cond_br" || branch.Successors[0] == loop || branch.Successors[1] != loop {
		return false
	}
	isPart := func(v *mlir.Value, position int) bool {
		return v.Def != nil && v.Def.Name == "llvm.extractvalue" && v.Def.Operands[0] == swap.Results[0] &&
			slices.Equal(integers(v.Def.Properties.Get("position")), []int{position})
	}
	hasShape := len(loop.Args) == 1 && swap.Operands[1] == loop.Args[0] &&
		isPart(branch.Operands[0], 1) && isPart(branch.Operands[len(branch.Operands)-1], 0)
	if !hasShape {
		return false
	}
	users := map[*mlir.Value][]*mlir.Op{}
	for op := range loop.Region.Op.All() {
		for _, operand := range op.Operands {
			users[operand] = append(users[operand], op)
		}
	}
	for _, block := range loop.Region.Blocks {
		entry := block.Ops[len(block.Ops)-1]
		if block != loop && slices.Contains(entry.Successors, loop) && !startsFromLoad(entry, swap, users) {
			return false
		}
	}
	return isRepeatable(swap, users)
}

// startsFromLoad reports whether a branch gives the loop what an atomic load has just read, and nothing else uses.
func startsFromLoad(entry, swap *mlir.Op, users map[*mlir.Value][]*mlir.Op) bool {
	if entry.Name != "llvm.br" {
		return false
	}
	load := entry.Operands[0].Def
	if load == nil || load.Name != "llvm.load" || load.Block != entry.Block || load.Operands[0] != swap.Operands[0] {
		return false
	}
	order := llvmOrder(load, "ordering")
	isWeakEnough := order == checker.Relaxed || order != checker.Plain && order == llvmOrder(swap, "success_ordering")
	later := entry.Block.Ops[slices.Index(entry.Block.Ops, load)+1:]
	return isWeakEnough && len(users[load.Results[0]]) == 1 && !slices.ContainsFunc(later, func(op *mlir.Op) bool {
		return !isPure(op)
	})
}

// isRepeatable reports whether an iteration leaves nothing behind. It may write only local variables, before it
// reads them.
func isRepeatable(swap *mlir.Op, users map[*mlir.Value][]*mlir.Op) bool {
	escapes := func(op *mlir.Op) bool { return op.Name != "llvm.load" && op.Name != "llvm.store" }
	read := map[*mlir.Value]bool{}
	for _, op := range swap.Block.Ops {
		switch {
		case op == swap || isPure(op):
		case escapes(op) || llvmOrder(op, "ordering") != checker.Plain:
			return false
		case op.Name == "llvm.load":
			if _, isWritten := read[op.Operands[0]]; !isWritten {
				read[op.Operands[0]] = true
			}
		default:
			variable := op.Operands[1]
			isLeaked := func(user *mlir.Op) bool {
				return escapes(user) || user.Name == "llvm.store" && user.Operands[0] == variable
			}
			isLocal := variable.Def != nil && variable.Def.Name == "llvm.alloca"
			if !isLocal || slices.ContainsFunc(users[variable], isLeaked) || read[variable] {
				return false
			}
			read[variable] = false
		}
	}
	return true
}

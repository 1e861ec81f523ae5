package native

// Forking a team costs more than most programs, so executions share a fork where that is safe. This file decides
// where it is, and redirects the program's calls of libomp to the runtime.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

const (
	forkCall = "__kmpc_fork_call"
	barrier  = "__kmpc_barrier"
	critical = "__kmpc_critical"
)

// overlappable has the beginnings of the names of functions that executions may call in
// turn within one fork. A task, for one, could outlast its execution.
var overlappable = []string{
	"llvm.", "malloc", "free", "omp_get_", "__kmpc_global_thread_num", barrier, "__kmpc_flush",
	"__kmpc_for_static_", "__kmpc_push_num_threads", "__kmpc_dispatch_", critical, "__kmpc_single", "__kmpc_master",
	"__kmpc_masked", "__kmpc_reduce", "__kmpc_end_",
}

// isPlainFork reports whether the instruction forks with at most one argument, as MLIR always does.
func isPlainFork(instruction llvm.Value) bool {
	return instruction.Opcode() == llvm.Call && instruction.CalleeName() == forkCall && len(instruction.Args()) <= 4
}

// A grouping is how executions share one fork of the team, as in runtime.h.
type grouping uint8

const (
	alone         grouping = iota // each has its own fork
	bySpinBarrier                 // the threads wait for one another before each
	byClock                       // each starts at a set time
)

// safeGrouping returns the quickest that keeps the program's executions apart.
func (h harness) safeGrouping() grouping {
	if !h.sharesOnlyLibomp() {
		return alone
	}
	// By the clock, a thread may be an execution ahead. If it waited there with a lock, the others could never follow.
	takesLock := func(fn llvm.Value) bool { return strings.HasPrefix(fn.Name(), critical) }
	if slices.ContainsFunc(h.module.Functions(), takesLock) {
		return bySpinBarrier
	}
	return byClock
}

// sharesOnlyLibomp reports whether several executions may be under way at once.
func (h harness) sharesOnlyLibomp() bool {
	return !slices.ContainsFunc(h.module.Globals(), isVariable) &&
		!slices.ContainsFunc(h.module.Functions(), preventsOverlap)
}

func preventsOverlap(fn llvm.Value) bool {
	if fn.Name() == forkCall {
		return slices.ContainsFunc(fn.Users(), func(user llvm.Value) bool { return !isPlainFork(user) })
	}
	isPrefix := func(prefix string) bool { return strings.HasPrefix(fn.Name(), prefix) }
	return fn.IsDeclaration() && !slices.ContainsFunc(overlappable, isPrefix)
}

// connectTeams has the runtime start each team and share out its work, and stagger its threads after each barrier.
func (h harness) connectTeams(main llvm.Value) {
	redirect := func(call llvm.Value, name string) {
		call.SetOperand(len(call.Operands())-1, h.module.Declare(name, call.Callee().ValueType()))
	}
	regions := map[llvm.Value]bool{} // which are sure to be outermost
	for _, call := range h.callsOf(forkCall) {
		if isPlainFork(call) {
			region := call.Args()[2]
			regions[region] = call.Block().Function() == main && len(region.Users()) == 1
			redirect(call, "irsift_fork")
		}
	}
	for _, name := range []string{"init_4", "init_4u", "init_8", "init_8u", "fini"} {
		for _, call := range h.callsOf("__kmpc_for_static_" + name) {
			if regions[call.Block().Function()] {
				redirect(call, "irsift_for_static_"+name)
			}
		}
	}
	for _, call := range h.callsOf(barrier) {
		if regions[call.Block().Function()] && onlyReturns(call.Next()) {
			redirect(call, "irsift_last_barrier")
		} else {
			h.builder.Before(call.Next()).Call(h.hook("irsift_stagger"))
		}
	}
}

func (h harness) callsOf(name string) []llvm.Value {
	fn := h.module.Function(name)
	if fn == 0 {
		return nil
	}
	return slices.DeleteFunc(fn.Users(), func(user llvm.Value) bool {
		return user.Opcode() != llvm.Call || user.Callee() != fn
	})
}

// onlyReturns reports whether nothing but jumps lies between the instruction and a return.
func onlyReturns(next llvm.Value) bool {
	seen := map[llvm.Value]bool{}
	for next.Opcode() == llvm.Br && next.Successors() == 1 && !seen[next] {
		seen[next] = true
		next = next.Block().Targets()[0].Instructions()[0]
	}
	return next.Opcode() == llvm.Ret
}

package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file models how libomp has a team combine the private copies of a reduction.

func init() {
	defineRoutine("__kmpc_reduce __kmpc_reduce_nowait", 7, (*compiler).startReduction)
	defineRoutine("__kmpc_end_reduce __kmpc_end_reduce_nowait", 3, (*compiler).endReduction)
}

type reductionMethod int

const (
	underLock reductionMethod = iota
	atomically
	inTree
)

// What __kmpc_reduce tells a thread to do with its copies.
const (
	doNothing = iota
	combinePlainly
	combineAtomically
)

// reductionMethod returns the one that libomp takes on a 64-bit machine.
func (t *thread) reductionMethod(location, combiner register) reductionMethod {
	const (
		largestWithoutTree = 4
		hasAtomicCode      = 0x10 // KMP_IDENT_ATOMIC_REDUCE
	)
	switch {
	case t.size > largestWithoutTree && t.branchOn(combiner) != 0:
		return inTree
	case (t.size > 1 || t.isTeamOfLeague()) && t.locationFlags(location)&hasAtomicCode != 0:
		return atomically
	}
	return underLock
}

// isTeamOfLeague reports whether the thread is the initial one of a team that has others beside it.
func (t *thread) isTeamOfLeague() bool {
	return t.league.teams > 1 && t.runtime.region.level == 0
}

// locationFlags returns the second field of the constant ident_t that a call is given.
func (t *thread) locationFlags(location register) int {
	if t.branchOn(location) == 0 {
		return 0
	}
	global := t.objectAt(t.get(location)).global
	if global != nil && global.Properties.Has("constant") {
		for op := range global.All() {
			if op.Name != "llvm.insertvalue" || !slices.Equal(integers(op.Properties.Get("position")), []int{1}) {
				continue
			}
			if flags := op.Operands[1].Def; flags != nil && flags.Name == "llvm.mlir.constant" {
				return integer(flags.Properties.Get("value"))
			}
		}
	}
	unsupported("libomp is given a location whose flags cannot be read")
	return 0
}

func reducesBy(method reductionMethod) func(*thread) bool {
	return func(t *thread) bool { return t.runtime.reduction == method }
}

func (call libraryCall) waits() bool { return !strings.HasSuffix(call.name, "_nowait") }

// startReduction compiles __kmpc_reduce and __kmpc_reduce_nowait.
func (c *compiler) startReduction(call libraryCall) {
	location := call.args[0]
	copies := call.args[4]
	combiner := call.args[5]
	lock := call.args[6]
	isPrimary := func(t *thread) bool { return t.number == 0 }
	c.emit(func(t *thread) { t.runtime.reduction = t.reductionMethod(location, combiner) })
	c.when(reducesBy(underLock), func() { c.lock(checker.Lock, lock) })
	c.when(reducesBy(inTree), func() {
		lists := c.compute(func(t *thread) value { return t.teamMemory(uint64(t.size) * word.size) })
		c.store(c.slot(lists, c.threadNumber()), copies, word, checker.Plain)
		c.barrier()
		c.when(isPrimary, func() { c.combineInTree(lists, combiner) })
		// With a wait, the primary thread comes to this barrier in __kmpc_end_reduce.
		c.when(func(t *thread) bool { return !call.waits() || !isPrimary(t) }, c.barrier)
	})
	c.setReturn(call, func(t *thread) value {
		switch {
		case t.runtime.reduction == atomically:
			return number(combineAtomically)
		case t.runtime.reduction == inTree && !isPrimary(t):
			return number(doNothing)
		}
		return number(combinePlainly)
	})
}

// combineInTree gathers all the threads' copies in the first one's: neighbours, then pairs of them, and so on.
func (c *compiler) combineInTree(lists, combiner register) {
	distance := c.constant(number(1))
	c.while(func(t *thread) bool { return t.get(distance).Bits < uint64(t.size) }, func() {
		right := c.compute(func(t *thread) value { return t.get(distance) })
		c.while(func(t *thread) bool { return t.get(right).Bits < uint64(t.size) }, func() {
			left := c.compute(func(t *thread) value { return number(t.get(right).Bits - t.get(distance).Bits) })
			args := []register{
				c.load(c.slot(lists, left), word, checker.Plain),
				c.load(c.slot(lists, right), word, checker.Plain),
			}
			c.emit(func(t *thread) { t.call(t.functionAt(combiner), t.all(args), nil) })
			c.emit(func(t *thread) { t.set(right, number(t.get(right).Bits+2*t.get(distance).Bits)) })
		})
		c.emit(func(t *thread) { t.set(distance, number(2*t.get(distance).Bits)) })
	})
}

func (c *compiler) endReduction(call libraryCall) {
	c.when(reducesBy(underLock), func() { c.lock(checker.Unlock, call.args[2]) })
	if call.waits() {
		c.teamBarrier(c.liveness.after(call.op))
	}
}

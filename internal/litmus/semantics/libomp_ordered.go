package semantics

import "github.com/irsift/irsift/internal/litmus/checker"

// This file models libomp's ordered regions and doacross loops. Both wait for flags, a byte for each iteration.

func (t *thread) waitFor(flag value) {
	t.act(t.access(checker.Wait, checker.Acquire, flag, 1), noRegister)
}

func (t *thread) post(flag value) { t.writeAtomically(flag, 1, number(1), checker.Release) }

// ordering is where a thread is in a chunk of a loop with the ordered clause.
type ordering struct {
	turns            value // a flag for each number of iterations that are past their turn, or null
	first, next, end uint64
	hadTurn          bool // in this iteration
}

// awaitTurn waits only before a chunk's first iteration, since the others follow that.
func (t *thread) awaitTurn() {
	if o := &t.runtime.ordering; o.first > 0 && o.next == o.first {
		t.waitFor(o.turns.plus(o.first))
	}
}

func (t *thread) endTurn() {
	o := &t.runtime.ordering
	o.hadTurn = true
	o.next++
	if o.next == o.end {
		t.post(o.turns.plus(o.end))
	}
}

// A doacross is a nest of loops whose iterations wait for each other.
type doacross struct {
	loops []loopRange
	flags value
}

// flagOf returns the flag of the iteration that has those indices, or false if there is none.
func (t *thread) flagOf(indices register) (flag value, exists bool) {
	if t.runtime.doacross == nil {
		return value{}, false
	}
	var iteration uint64
	for i, loop := range t.runtime.doacross.loops {
		distance := int64(t.field(t.get(indices), uint64(i)*word.size, word.size) - loop.first)
		index := uint64(floorDivide(distance, int64(loop.step)))
		if index >= loop.count {
			return value{}, false
		}
		iteration = iteration*loop.count + index
	}
	return t.runtime.doacross.flags.plus(iteration), true
}

func (t *thread) startDoacross(args []register) {
	if t.size == 1 {
		return
	}
	d := &doacross{}
	iterations := uint64(1)
	for i := range t.branchOn(args[2]) {
		bound := func(which uint64) uint64 { return t.field(t.get(args[3]), (3*i+which)*word.size, word.size) }
		d.loops = append(d.loops, rangeBetween(word.format, true, bound(0), bound(1), bound(2)))
		iterations = min(iterations*d.loops[i].count, 1<<offsetBits)
	}
	d.flags = t.teamMemory(iterations)
	t.runtime.doacross = d
}

func init() {
	isOrdered := func(t *thread) bool {
		if t.size > 1 && t.runtime.turns.Bits == 0 {
			unsupported("an ordered region is in no loop that has the ordered clause")
		}
		return t.size > 1
	}
	defineRoutine("__kmpc_ordered", 0, func(c *compiler, _ libraryCall) {
		c.when(isOrdered, func() { c.emit((*thread).awaitTurn) })
	})
	defineRoutine("__kmpc_end_ordered", 0, func(c *compiler, _ libraryCall) {
		c.when(isOrdered, func() { c.emit((*thread).endTurn) })
	})
	// This ends each iteration. One that had no ordered region takes its turn here.
	defineRoutine("__kmpc_dispatch_fini_4 __kmpc_dispatch_fini_4u __kmpc_dispatch_fini_8 __kmpc_dispatch_fini_8u", 0,
		func(c *compiler, _ libraryCall) {
			c.when(func(t *thread) bool { return isOrdered(t) && !t.runtime.hadTurn }, func() {
				c.emit((*thread).awaitTurn)
				c.emit((*thread).endTurn)
			})
			c.emit(func(t *thread) { t.runtime.hadTurn = false })
		})

	defineProcedure("__kmpc_doacross_init", 4, (*thread).startDoacross)
	defineProcedure("__kmpc_doacross_fini", 0, func(t *thread, _ []register) { t.runtime.doacross = nil })
	for name, use := range map[string]func(*thread, value){
		"__kmpc_doacross_wait": (*thread).waitFor,
		"__kmpc_doacross_post": (*thread).post,
	} {
		defineProcedure(name, 3, func(t *thread, args []register) {
			if flag, exists := t.flagOf(args[2]); exists {
				use(t, flag)
			}
		})
	}
}

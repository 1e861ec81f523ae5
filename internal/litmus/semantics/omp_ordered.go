package semantics

import (
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the ordered clause and omp.ordered.region. Each iteration has a flag, which it writes once it is
// past its ordered region or has none. A region waits for the flags of all the iterations before its own.

func init() { define("omp.ordered.region", (*compiler).orderedRegion) }

// An orderedLoop is a thread's place in a loop with the ordered clause.
type orderedLoop struct {
	flags     value
	iteration uint64
	awaited   uint64 // how many flags the thread has seen written
	isInside  bool   // an iteration
	hasPassed bool   // the iteration's region
}

func isOrdered(loop *mlir.Op) bool {
	return loop.Properties.Has("ordered") || loop.Properties.Has("ordered_val")
}

// inOrder adds the flags to a distribution that gives a thread its iterations in increasing order.
func (c *compiler) inOrder(share distribution) distribution {
	return func(count register, body func(register)) {
		c.emit(func(t *thread) { t.ordered = orderedLoop{flags: t.teamMemory(t.get(count).Bits)} })
		share(count, func(piece register) {
			c.emit(func(t *thread) {
				t.ordered.iteration = t.get(piece).Bits
				t.ordered.isInside = true
				t.ordered.hasPassed = false
			})
			body(piece)
			// An iteration without a region holds no other up, and synchronises with none.
			c.when(func(t *thread) bool { return !t.ordered.hasPassed }, func() { c.passOrdered(checker.Relaxed) })
			c.emit(func(t *thread) { t.ordered.isInside = false })
		})
	}
}

func (c *compiler) passOrdered(order checker.Order) {
	c.when(hasTeam, func() {
		c.emit(func(t *thread) { t.writeAtomically(t.ordered.flags.plus(t.ordered.iteration), 1, number(1), order) })
	})
}

func (c *compiler) orderedRegion(op *mlir.Op) {
	c.emit(func(t *thread) {
		if !t.ordered.isInside || t.ordered.hasPassed {
			undefined("an ordered region is outside a loop with the ordered clause, or is its iteration's second")
		}
		t.ordered.hasPassed = true
	})
	c.while(func(t *thread) bool { return t.size > 1 && t.ordered.awaited < t.ordered.iteration }, func() {
		c.emit(func(t *thread) {
			t.ordered.awaited++
			t.waitFor(t.ordered.flags.plus(t.ordered.awaited - 1))
		})
	})
	c.region(op.Regions[0], nil, nil)
	c.passOrdered(checker.Release)
	c.emit(func(t *thread) { t.ordered.awaited = t.ordered.iteration + 1 })
}

package semantics

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file distributes pieces of work among a team, in every way that a schedule allows.

// A distribution runs the body for the pieces of work that fall to a thread.
type distribution func(count register, body func(piece register))

// take returns a register with a piece of work that no other thread of the team has,
// or with the count if this thread takes no more.
func (c *compiler) take(count register) register {
	piece := c.temporary()
	c.emit(func(t *thread) {
		t.effects++
		if t.branchOn(count) > checker.MaxPieces {
			unsupported("a team shares out more than %d iterations or chunks", checker.MaxPieces)
		}
		t.act(checker.Action{Kind: checker.Take, Count: int(t.get(count).Bits)}, piece)
	})
	return piece
}

// distribute runs the body for each piece that falls to this thread, in every way that they can fall.
func (c *compiler) distribute(count register, body func(piece register)) {
	head := c.bind(&label{})
	piece := c.take(count)
	c.when(func(t *thread) bool { return t.get(piece).Bits < t.get(count).Bits }, func() {
		body(piece)
		c.jump(head)
	})
}

// takeAll returns the set of the pieces that fall to this thread, as a bit for each.
func (c *compiler) takeAll(count register) (pieces register) {
	pieces = c.constant(number(0))
	c.distribute(count, func(piece register) {
		c.emit(func(t *thread) { t.set(pieces, number(t.get(pieces).Bits|1<<t.get(piece).Bits)) })
	})
	return pieces
}

// takeNext takes a piece out of a set that has some: any one, or else the first.
func (c *compiler) takeNext(pieces register, inAnyOrder func(*thread) bool) (piece register) {
	which := c.choose(func(t *thread) int {
		if inAnyOrder(t) {
			return bits.OnesCount64(t.get(pieces).Bits)
		}
		return 1
	})
	return c.compute(func(t *thread) value {
		later := t.get(pieces).Bits
		for range t.get(which).Bits {
			later &= later - 1 // clears the lowest bit
		}
		next := uint64(bits.TrailingZeros64(later))
		t.set(pieces, number(t.get(pieces).Bits&^(1<<next)))
		return number(next)
	})
}

// forEach runs the body for each piece of a set.
func (c *compiler) forEach(pieces register, inAnyOrder bool, body func(piece register)) {
	c.while(func(t *thread) bool { return t.get(pieces).Bits != 0 }, func() {
		body(c.takeNext(pieces, func(*thread) bool { return inAnyOrder }))
	})
}

// distributeInAnyOrder is distribute for a schedule that is not monotonic, under which libomp's threads steal work.
func (c *compiler) distributeInAnyOrder(count register, body func(piece register)) {
	c.forEach(c.takeAll(count), true, body)
}

// distributeInAdvance is distribute for pieces that wait for each other, so that none may be left over meanwhile.
func (c *compiler) distributeInAdvance(count register, body func(piece register)) {
	c.forEach(c.takeAll(count), false, body)
}

// A staticShare is the iterations that fell to a thread, of a loop that has so many.
type staticShare struct{ count, pieces uint64 }

// distributeStatically is distribute for schedule(static). OpenMP gives a thread the same iterations
// of all such loops of a region that have equally many, so they need no barrier between them.
func (c *compiler) distributeStatically(count register, body func(piece register)) {
	before := func(t *thread) int {
		return slices.IndexFunc(t.staticShares, func(s staticShare) bool { return s.count == t.branchOn(count) })
	}
	c.when(func(t *thread) bool { return before(t) < 0 }, func() {
		pieces := c.takeAll(count)
		c.emit(func(t *thread) {
			share := staticShare{count: t.get(count).Bits, pieces: t.get(pieces).Bits}
			t.staticShares = append(slices.Clip(t.staticShares), share)
		})
	})
	pieces := c.compute(func(t *thread) value { return number(t.staticShares[before(t)].pieces) })
	c.forEach(pieces, false, body)
}

// inSequence gives all the pieces to the one thread that comes to them.
func (c *compiler) inSequence(count register, body func(piece register)) {
	c.countTo(c.constant(number(0)), count, body)
}

// roundRobin deals the pieces out in the order of the threads' numbers.
func (c *compiler) roundRobin(count register, body func(piece register)) {
	c.inSequence(count, func(piece register) {
		isOwn := func(t *thread) bool { return t.get(piece).Bits%uint64(t.size) == uint64(t.number) }
		c.when(isOwn, func() { body(piece) })
	})
}

// The most pieces that a whole program's team shares out in every way, if a thread has them in order or in any order.
const (
	mostInOrder    = 8
	mostInAnyOrder = 5
)

// orInBlocks is for a whole program, whose loops may have far too many ways of being shared out. Of those it tries
// one, which every schedule allows: a block for each thread. A flaw is then still real, but the set is not complete.
func (c *compiler) orInBlocks(share distribution, most uint64) distribution {
	if !c.IsProgram {
		return share
	}
	return func(count register, body func(register)) {
		hasFew := func(t *thread) bool { return t.branchOn(count) <= most }
		c.when(hasFew, func() { share(count, body) })
		c.when(func(t *thread) bool { return !hasFew(t) }, func() {
			block := func(t *thread) staticPart { return staticPartOf(t.get(count).Bits, 0, t.number, t.size) }
			first := c.compute(func(t *thread) value {
				if t.size > 1 || most == mostInAnyOrder {
					t.sampled = fmt.Sprintf("line %d: a long loop was shared out in only one way", t.line())
				}
				return number(block(t).first)
			})
			c.countTo(first, c.compute(func(t *thread) value { return t.get(first).plus(block(t).length) }), body)
		})
	}
}

// A chunking divides a loop's iterations into the pieces that are shared out.
type chunking struct {
	iterations, size uint64
	// A guided schedule's chunks are only at least that large, so after the first they may end anywhere.
	guided bool
}

func (k chunking) count() uint64 {
	switch {
	case k.iterations == 0:
		return 0
	case k.guided:
		return k.iterations - min(k.size, k.iterations) + 1
	}
	return (k.iterations-1)/k.size + 1
}

// start returns a piece's first iteration, which is where the piece before it ends.
func (k chunking) start(piece uint64) uint64 {
	if k.guided && piece > 0 {
		return min(k.iterations, k.size+piece-1)
	}
	return min(k.iterations, piece*k.size)
}

// inChunks shares iterations out in chunks.
func (c *compiler) inChunks(clause *mlir.Value, guided bool, share distribution) distribution {
	return func(count register, body func(register)) {
		size := c.positive(clause, "a schedule's chunk size")
		chunks := func(t *thread) chunking {
			return chunking{iterations: t.get(count).Bits, size: t.get(size).Bits, guided: guided}
		}
		chunkCount := c.compute(func(t *thread) value { return number(chunks(t).count()) })
		share(chunkCount, func(chunk register) {
			start := func(later uint64) register {
				return c.compute(func(t *thread) value { return number(chunks(t).start(t.get(chunk).Bits + later)) })
			}
			c.countTo(start(0), start(1), body)
		})
	}
}

package semantics

import (
	"math"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has the loops of the scf dialect, and the loop nests that they share with OpenMP's.

func init() {
	define("scf.for", (*compiler).structuredFor)
	define("scf.while", (*compiler).structuredWhile)
}

func (c *compiler) structuredFor(op *mlir.Op) {
	carried := c.regs(op.Results)
	nest := c.ascendingNest(op.Operands[:3])
	c.move(carried, c.regs(op.Operands[3:]))
	c.countTo(c.constant(number(0)), nest.count, func(i register) {
		c.region(op.Regions[0], append(nest.indices(i), carried...), c.yieldInto(carried))
	})
}

// countTo compiles a loop over the numbers from first up to, but without, end.
func (c *compiler) countTo(first, end register, body func(i register)) {
	i := c.compute(func(t *thread) value { return t.get(first) })
	c.while(func(t *thread) bool { return t.branchOn(i) < t.branchOn(end) }, func() {
		body(i)
		c.emit(func(t *thread) { t.set(i, number(t.get(i).Bits+1)) })
	})
}

// A nest is loops whose iterations are numbered from zero.
type nest struct {
	count register
	// indices returns the induction variables of an iteration.
	indices func(iteration register) []register
	// countOf returns the iterations of the loops from the one depth up to, but without, the other.
	countOf func(outermost, end int) register
}

// ascendingNest is loopNest for the scf dialect, whose steps must be positive.
func (c *compiler) ascendingNest(bounds []*mlir.Value) nest {
	steps := c.regs(bounds[len(bounds)/3*2:])
	l := layoutOf(bounds[0].Type)
	c.emit(func(t *thread) {
		for _, step := range steps {
			if l.signed(t.branchOn(step)) < 0 {
				undefined("a loop of the scf dialect has a negative step")
			}
		}
	})
	return c.loopNest(bounds, false)
}

// tripCount returns at most 2^31, which no thread lives to reach.
func tripCount(from, to, step int64, inclusive bool) uint64 {
	if step == 0 {
		undefined("a loop has a step of zero")
	}
	if step < 0 {
		from, to = to, from
		step = -step
	}
	if to < from || to == from && !inclusive {
		return 0
	}
	distance := uint64(to - from)
	if !inclusive {
		distance--
	}
	return min(distance/uint64(step), math.MaxInt32) + 1
}

// loopNest takes all the lower bounds, then the upper ones, then the steps.
func (c *compiler) loopNest(bounds []*mlir.Value, inclusive bool) nest {
	depth := len(bounds) / 3
	lower := c.regs(bounds[:depth])
	upper := c.regs(bounds[depth : 2*depth])
	steps := c.regs(bounds[2*depth:])
	l := layoutOf(bounds[0].Type)
	trips := func(t *thread, d int) uint64 {
		from := l.signed(t.branchOn(lower[d]))
		to := l.signed(t.branchOn(upper[d]))
		step := l.signed(t.branchOn(steps[d]))
		return tripCount(from, to, step, inclusive)
	}
	within := func(t *thread, outermost, end int) uint64 {
		count := uint64(1)
		for d := outermost; d < end; d++ {
			count = min(count*trips(t, d), math.MaxInt32)
		}
		return count
	}
	countOf := func(outermost, end int) register {
		return c.compute(func(t *thread) value { return number(within(t, outermost, end)) })
	}
	indices := func(iteration register) (indices []register) {
		for d := range depth {
			indices = append(indices, c.compute(func(t *thread) value {
				trip := t.get(iteration).Bits / within(t, d+1, depth) % trips(t, d)
				return number(l.wrap(t.get(lower[d]).Bits + trip*t.get(steps[d]).Bits))
			}))
		}
		return indices
	}
	return nest{count: countOf(0, depth), indices: indices, countOf: countOf}
}

func (c *compiler) structuredWhile(op *mlir.Op) {
	carried := c.regs(op.Regions[0].Blocks[0].Args)
	results := c.regs(op.Results)
	end := &label{}
	c.move(carried, c.regs(op.Operands))
	head := c.bind(&label{})
	c.loopHead()
	c.region(op.Regions[0], carried, func(condition *mlir.Op) {
		c.move(results, c.regs(condition.Operands[1:]))
		c.when(c.equals(condition.Operands[0], 0), func() { c.jump(end) })
	})
	c.region(op.Regions[1], results, c.yieldInto(carried))
	c.jump(head)
	c.bind(end)
}

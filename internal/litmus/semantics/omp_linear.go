package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the linear clause. Its copy is no argument of the region: in the loop, the original's name means it.

type linear struct {
	layout
	original, step *mlir.Value
}

func linearsOf(op *mlir.Op, originals, steps []*mlir.Value) (linears []linear) {
	types := split(inside(op.Properties.Get("linear_var_types")))
	if len(types) != len(originals) || len(steps) != len(originals) {
		unsupported("a linear clause that does not state its variables' types is not supported")
	}
	for i, original := range originals {
		t := mlir.Type(types[i])
		if original.Type != "!llvm.ptr" || widthOf(t) == 0 || widthOf(t) > word.bits {
			unsupported("a linear variable is supported only as a pointer to an integer of up to 64 bits")
		}
		linears = append(linears, linear{layout: layoutOf(t), original: original, step: steps[i]})
	}
	return linears
}

// A linearCopy is a thread's copy, with the value that the original had before the loop.
type linearCopy struct {
	linear
	own, start register
}

// startLinears makes the copies for a wrapper's clause, but for those that a wrapper around it has made.
func (c *compiler) startLinears(wrapper *mlir.Op, loop associatedLoop) (made []linearCopy) {
	for _, l := range c.clausesOf(wrapper).linears {
		if slices.ContainsFunc(loop.linears, func(other linearCopy) bool { return other.original == l.original }) {
			continue
		}
		start := c.load(c.reg(l.original), l.layout, checker.Plain)
		made = append(made, linearCopy{linear: l, own: c.newVariable(l.layout), start: start})
	}
	switch around := wrapper.Parent().Name; {
	case len(made) == 0:
		return nil
	case around == "omp.distribute" || around == "omp.taskloop" || wrapper.Parent().Parent().Name == "omp.distribute":
		unsupported("a linear clause is not supported on a loop that teams or tasks share")
	case wrapper.Name == "omp.wsloop" || around == "omp.wsloop":
		c.barrier() // every thread must have read the originals before the last iteration writes them
	}
	c.emit(func(t *thread) {
		if t.get(loop.total).Bits == 0 {
			unsupported("a loop with a linear clause has no iteration, so its variable's last value is not specified")
		}
	})
	return made
}

// withLinears compiles a logical iteration, of a loop that has so many in total.
func (c *compiler) withLinears(copies []linearCopy, logical, total register, body func()) {
	if len(copies) == 0 {
		body()
		return
	}
	l := copies[0]
	step := c.reg(l.step)
	stepLayout := layoutOf(l.step.Type)
	first := c.compute(func(t *thread) value {
		distance := t.get(logical).Bits * uint64(stepLayout.signed(t.get(step).Bits))
		return number(l.wrap(t.get(l.start).Bits + distance)).dependingOn(t.get(l.start)).dependingOn(t.get(step))
	})
	c.store(l.own, first, l.layout, checker.Plain)

	original := c.reg(l.original)
	c.registerOf[l.original] = l.own
	defer func() { c.registerOf[l.original] = original }()
	c.withLinears(copies[1:], logical, total, body)

	isLast := func(t *thread) bool { return t.get(logical).Bits+1 == t.get(total).Bits }
	c.when(isLast, func() { c.store(original, c.load(l.own, l.layout, checker.Plain), l.layout, checker.Plain) })
}

package semantics

import "github.com/irsift/irsift/internal/mlir"

// This file has omp.taskloop, which divides its iterations into tasks in every way that its clauses allow.

func init() { define("omp.taskloop", (*compiler).taskloop) }

// A division is what is left of a taskloop, and what its clauses ask of the next task.
type division struct {
	iterations uint64
	grainsize  uint64 // or zero
	tasks      uint64 // or zero
	isStrict   bool
}

// sizes returns how many iterations the next task may have.
func (d division) sizes() (sizes []uint64) {
	switch {
	case d.isStrict && d.grainsize > 0:
		return []uint64{min(d.grainsize, d.iterations)}
	case d.isStrict && d.tasks > 0:
		return []uint64{(d.iterations-1)/d.tasks + 1}
	case d.tasks == 1 || d.iterations < 2*d.grainsize:
		return []uint64{d.iterations}
	}
	fewest, most := uint64(1), d.iterations
	if d.grainsize > 0 {
		fewest = d.grainsize
		most = min(2*d.grainsize-1, d.iterations-d.grainsize)
	} else if d.tasks > 0 {
		most = d.iterations - (d.tasks - 1)
	}
	for size := fewest; size <= most; size++ {
		sizes = append(sizes, size)
	}
	return sizes
}

// maxTaskloop bounds the list of a task's sizes. The ways to divide even far fewer iterations are beyond any budget.
const maxTaskloop = 1 << 16

func (c *compiler) taskloop(op *mlir.Op) {
	clauses := c.clausesOf(op)
	loop := c.associatedLoop(op)
	grainsize := c.positive(clauses.grainsize, "grainsize")
	tasks := c.positive(clauses.taskCount, "num_tasks")
	isStrict := op.Properties.Has("grainsize_mod") || op.Properties.Has("num_tasks_mod")
	hasGroup := !op.Properties.Has("nogroup")
	if hasGroup {
		c.emit((*thread).startGroup)
	}
	first := c.constant(number(0))
	made := c.constant(number(0))
	sizes := func(t *thread) []uint64 {
		total := t.get(loop.total).Bits
		if total > maxTaskloop {
			unsupported("a taskloop has more than %d iterations", maxTaskloop)
		}
		d := division{iterations: total - t.get(first).Bits, grainsize: t.get(grainsize).Bits, isStrict: isStrict}
		if clauses.taskCount != nil {
			d.tasks = min(t.get(tasks).Bits, total) - t.get(made).Bits
		}
		return d.sizes()
	}
	c.while(func(t *thread) bool { return t.get(first).Bits < t.get(loop.total).Bits }, func() {
		choice := c.choose(func(t *thread) int { return len(sizes(t)) })
		end := c.compute(func(t *thread) value { return t.get(first).plus(sizes(t)[t.get(choice).Bits]) })
		c.generateTask(clauses, func(args []register) {
			c.wrapped(op, args, loop, func(_ register, run func(register)) { c.countTo(first, end, run) })
		})
		c.emit(func(t *thread) {
			t.set(first, t.get(end))
			t.set(made, t.get(made).plus(1))
		})
	})
	if hasGroup {
		c.atSchedulingPoint(c.endGroup)
	}
}

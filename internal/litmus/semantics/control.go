package semantics

import (
	"math"
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

func init() {
	define("scf.yield scf.condition scf.reduce scf.reduce.return omp.yield omp.terminator memref.alloca_scope.return memref.atomic_yield",
		func(c *compiler, op *mlir.Op) { c.yield(op) })
	define("scf.execute_region memref.alloca_scope", func(c *compiler, op *mlir.Op) { c.region(op.Regions[0], nil, c.into(c.regs(op.Results))) })
	define("cf.br llvm.br", func(c *compiler, op *mlir.Op) { c.branch(op.Successors[0], op.Operands) })
	define("cf.cond_br llvm.cond_br", (*compiler).conditionalBranch)
	define("cf.switch llvm.switch", (*compiler).switchBranch)
	define("scf.if", (*compiler).structuredIf)
	define("scf.for", (*compiler).structuredFor)
	define("scf.while", (*compiler).structuredWhile)
	define("scf.index_switch", (*compiler).structuredSwitch)
	define("func.call llvm.call", (*compiler).call)
	define("func.return llvm.return", (*compiler).leave)
	define("llvm.unreachable", func(*compiler, *mlir.Op) { undefined("a thread comes to llvm.unreachable") })
	define("cf.assert", func(c *compiler, op *mlir.Op) {
		holds := c.reg(op.Operands[0])
		c.emit(func(t *thread) {
			if t.decide(holds) == 0 {
				undefined("an assertion fails")
			}
		})
	})
}

func (c *compiler) branch(to *mlir.Block, args []*mlir.Value) {
	c.move(c.regs(to.Args), c.regs(args))
	c.jump(c.labels[to])
}

func (c *compiler) equals(v *mlir.Value, bits uint64) func(*thread) bool {
	r := c.reg(v)
	return func(t *thread) bool { return t.decide(r) == bits }
}

func (c *compiler) conditionalBranch(op *mlir.Op) {
	args := op.Operands[1:]
	first := len(op.Successors[0].Args)
	c.when(c.equals(op.Operands[0], 1), func() { c.branch(op.Successors[0], args[:first]) })
	c.branch(op.Successors[1], args[first:])
}

func (c *compiler) switchBranch(op *mlir.Op) {
	flag := op.Operands[0]
	byDefault := op.Operands[1:][:len(op.Successors[0].Args)]
	args := op.Operands[1+len(byDefault):]
	cases := elements(op.Properties.Get("case_values"))
	for i, target := range op.Successors[1:] {
		c.when(c.equals(flag, literal(cases[i], layoutOf(flag.Type))), func() { c.branch(target, args[:len(target.Args)]) })
		args = args[len(target.Args):]
	}
	c.branch(op.Successors[0], byDefault)
}

func (c *compiler) structuredIf(op *mlir.Op) {
	for i, arm := range op.Regions {
		c.when(c.equals(op.Operands[0], uint64(1-i)), func() { c.region(arm, nil, c.into(c.regs(op.Results))) })
	}
}

func (c *compiler) structuredSwitch(op *mlir.Op) {
	end := &label{}
	yield := c.into(c.regs(op.Results))
	for i, bits := range integers(op.Properties.Get("cases")) {
		c.when(c.equals(op.Operands[0], uint64(bits)), func() {
			c.region(op.Regions[1+i], nil, yield)
			c.jump(end)
		})
	}
	c.region(op.Regions[0], nil, yield)
	c.place(end)
}

func (c *compiler) structuredFor(op *mlir.Op) {
	carried := c.regs(op.Results)
	nest := c.ascendingNest(op.Operands[:3])
	c.move(carried, c.regs(op.Operands[3:]))
	c.countTo(c.constant(number(0)), nest.count, func(i register) {
		c.region(op.Regions[0], append(nest.indices(i), carried...), c.into(carried))
	})
}

// countTo compiles a loop over the numbers from first up to, but without, end.
func (c *compiler) countTo(first, end register, body func(i register)) {
	i := c.compute(func(t *thread) value { return t.get(first) })
	c.while(func(t *thread) bool { return t.decide(i) < t.decide(end) }, func() {
		body(i)
		c.emit(func(t *thread) { t.set(i, number(t.get(i).Bits+1)) })
	})
}

// A nest is loops whose iterations are numbered from zero.
type nest struct {
	count   register
	indices func(iteration register) []register
	// countOf returns the iterations of the loops from the one depth up to, but without, the other.
	countOf func(outermost, end int) register
}

// ascendingNest is loopNest for the scf dialect, whose steps must be positive.
func (c *compiler) ascendingNest(bounds []*mlir.Value) nest {
	steps := c.regs(bounds[len(bounds)/3*2:])
	l := layoutOf(bounds[0].Type)
	c.emit(func(t *thread) {
		if slices.ContainsFunc(steps, func(step register) bool { return l.signed(t.decide(step)) < 0 }) {
			undefined("a loop of the scf dialect has a negative step")
		}
	})
	return c.loopNest(bounds, false)
}

// loopNest takes all the lower bounds, then the upper ones, then the steps.
func (c *compiler) loopNest(bounds []*mlir.Value, inclusive bool) nest {
	depth := len(bounds) / 3
	r := c.regs(bounds)
	l := layoutOf(bounds[0].Type)
	trips := func(t *thread, d int) uint64 {
		from := l.signed(t.decide(r[d]))
		to := l.signed(t.decide(r[depth+d]))
		step := l.signed(t.decide(r[2*depth+d]))
		if step == 0 {
			undefined("a loop has a step of zero")
		} else if step < 0 {
			from, to, step = to, from, -step
		}
		if to < from || to == from && !inclusive {
			return 0
		} else if inclusive {
			return min(uint64(to-from)/uint64(step), math.MaxInt32) + 1
		}
		return min(uint64(to-from-1)/uint64(step), math.MaxInt32) + 1
	}
	within := func(t *thread, outermost, end int) uint64 {
		count := uint64(1)
		for d := outermost; d < end; d++ {
			count = min(count*trips(t, d), math.MaxInt32) // which no thread lives to reach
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
				return number(l.wrap(t.get(r[d]).Bits + trip*t.get(r[2*depth+d]).Bits))
			}))
		}
		return indices
	}
	return nest{countOf(0, depth), indices, countOf}
}

func (c *compiler) structuredWhile(op *mlir.Op) {
	carried := c.regs(op.Regions[0].Blocks[0].Args)
	results := c.regs(op.Results)
	end := &label{}
	c.move(carried, c.regs(op.Operands))
	head := c.place(&label{})
	c.loopHead()
	c.region(op.Regions[0], carried, func(condition *mlir.Op) {
		c.move(results, c.regs(condition.Operands[1:]))
		c.when(c.equals(condition.Operands[0], 0), func() { c.jump(end) })
	})
	c.region(op.Regions[1], results, c.into(carried))
	c.jump(head)
	c.place(end)
}

func (c *compiler) call(op *mlir.Op) {
	name := symbol(op.Properties.Get("callee"))
	args := c.regs(op.Operands)
	results := c.regs(op.Results)
	switch callee := c.symbols[name]; {
	case name == "":
		c.emit(func(t *thread) { t.call(t.functionAt(args[0]), t.all(args[1:]), results) })
	case len(integers(op.Properties.Get("op_bundle_sizes"))) > 0:
		unsupported("a call has an operand bundle, which is not supported")
	case hasBody(callee):
		c.emit(func(t *thread) { t.call(c.functions[name], t.all(args), results) })
	default:
		c.callLibrary(libraryCall{name, args, results})
	}
}

func (c *compiler) leave(op *mlir.Op) {
	results := c.regs(op.Operands)
	c.emit(func(t *thread) {
		values := t.all(results)
		to := t.frame().results
		if len(t.frames) > 1 {
			t.frames = t.frames[:len(t.frames)-1]
			t.setAll(to, values)
			return
		}
		finish := checker.Action{Kind: checker.Finish}
		for i, v := range values {
			addToOutcome(&finish, v, layoutOf(op.Operands[i].Type))
		}
		t.act(finish, nowhere)
	})
}

// addToOutcome widens numbers as a native run does: a float is its bits, and an i1 is 0 or 1.
func addToOutcome(finish *checker.Action, v value, l layout) {
	finish.Value.Deps = finish.Value.Deps.With(v.Deps)
	switch {
	case l.bits == 0:
		for i := range l.length() {
			member, _ := l.member(i)
			addToOutcome(finish, v.part(i), member)
		}
	case v.Poison:
		undefined("main returns a value that is uninitialised, freed or poison")
	case l.float && math.IsNaN(l.real(v.Bits)):
		unsupported("main returns a NaN, whose bits are not specified")
	case l.float || l.bits == 1:
		finish.Outcome = append(finish.Outcome, int64(v.Bits))
	default:
		finish.Outcome = append(finish.Outcome, l.signed(v.Bits))
	}
}

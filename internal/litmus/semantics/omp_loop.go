package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has omp.loop_nest and the wrappers around it. A composite construct, such as "do simd", has several.

func init() {
	// One thread runs the iterations in order, as one lane. That they may run at once is taken on trust.
	define("omp.simd", func(c *compiler, op *mlir.Op) { c.simd(op, c.associatedLoop(op), c.inSequence) })
}

// An associatedLoop is an omp.loop_nest, with what the wrappers so far have made of it.
type associatedLoop struct {
	op   *mlir.Op
	nest nest
	// total counts the logical iterations, which are those of the collapsed loops. Each has inner ones of the rest.
	total, inner register
	// count says how many of them are to be shared out, and logical gives the logical iteration of each.
	count   register
	logical func(piece register) register
	linears []linearCopy
}

func wrappedOp(wrapper *mlir.Op) *mlir.Op { return wrapper.Regions[0].Blocks[0].Ops[0] }

// associatedLoop finds the loop in a wrapper, and counts its iterations.
func (c *compiler) associatedLoop(wrapper *mlir.Op) associatedLoop {
	loop := wrappedOp(wrapper)
	for loop.Name == "omp.wsloop" || loop.Name == "omp.simd" {
		loop = wrappedOp(loop)
	}
	if loop.Name != "omp.loop_nest" {
		unsupported("%s in %s is not supported", loop.Name, wrapper.Name)
	}
	inclusive := loop.Properties.Has("loop_inclusive") || loop.Properties.Has("inclusive")
	nest := c.loopNest(loop.Operands, inclusive)
	collapsed := c.collapsedLoops(loop)
	total := nest.countOf(0, collapsed)
	return associatedLoop{
		op:      loop,
		nest:    nest,
		total:   total,
		inner:   nest.countOf(collapsed, len(loop.Operands)/3),
		count:   total,
		logical: func(piece register) register { return piece },
	}
}

// collapsedLoops returns how many of a nest's loops are shared out. One thread runs those inside them, in order.
func (c *compiler) collapsedLoops(loop *mlir.Op) int {
	depth := len(loop.Operands) / 3
	switch {
	case c.Major < 22:
		return depth
	case loop.Properties.Has("collapse_num_loops"):
		return max(1, min(depth, integer(loop.Properties.Get("collapse_num_loops"))))
	}
	return 1
}

// wrapped compiles what is in a wrapper, for a thread that has those private copies and the iterations of own.
func (c *compiler) wrapped(wrapper *mlir.Op, args []register, loop associatedLoop, own distribution) {
	c.move(c.regs(wrapper.Regions[0].Blocks[0].Args), args)
	loop.linears = slices.Concat(loop.linears, c.startLinears(wrapper, loop))
	switch inner := wrappedOp(wrapper); inner.Name {
	case "omp.simd":
		c.simd(inner, loop, own)
	case "omp.wsloop":
		c.worksharingLoop(inner, loop)
	default:
		own(loop.count, func(piece register) { c.iteration(loop, loop.logical(piece)) })
	}
}

func (c *compiler) simd(op *mlir.Op, loop associatedLoop, own distribution) {
	clauses := c.clausesOf(op)
	clauses.barrier = clauses.barrier && op.Parent().Name == "omp.wsloop" // or else no team comes to it together
	c.withCopies(clauses, nil, noRegister, func(args []register) { c.wrapped(op, args, loop, own) })
}

func (c *compiler) iteration(loop associatedLoop, logical register) {
	start := func(later uint64) register {
		return c.compute(func(t *thread) value {
			return number((t.get(logical).Bits + later) * t.get(loop.inner).Bits)
		})
	}
	c.withLinears(loop.linears, logical, loop.total, func() {
		c.countTo(start(0), start(1), func(i register) { c.region(loop.op.Regions[0], loop.nest.indices(i), nil) })
	})
}

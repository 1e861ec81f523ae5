package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has OpenMP's worksharing constructs. Each is some pieces of work: sections, iterations or chunks.

func init() {
	define("omp.sections", (*compiler).sections)
	define("omp.wsloop", (*compiler).worksharingLoop)
	define("omp.single", (*compiler).single)
}

// waits reports whether a barrier follows a worksharing construct, if only that of the region's end.
func waits(op *mlir.Op) bool {
	if !op.Properties.Has("nowait") {
		return true
	}
	ops := op.Block.Ops
	return op.Parent().Name == "omp.parallel" && ops[len(ops)-2] == op && ops[len(ops)-1].Name == "omp.terminator"
}

// workshare compiles a construct with so many pieces, which share distributes among the team.
func (c *compiler) workshare(
	op *mlir.Op, clauses clauses, count register, share distribution, body func(piece register, args []register),
) {
	if c.threadPerPiece {
		c.spawnWith(clauses, count, func(piece register, args []register) {
			c.joinAnyTeam()
			body(piece, args)
		})
		return
	}
	if len(clauses.reductions) > 0 && !waits(op) {
		unsupported("a reduction with nowait is not supported")
	}
	size := c.compute(func(t *thread) value { return number(uint64(t.size)) })
	slots := c.allocateSlots(clauses, size, (*thread).teamMemory)
	c.withCopies(clauses, slots, c.threadNumber(), func(args []register) {
		share(count, func(piece register) { body(piece, args) })
	})
	// Any thread may update an original as soon as it has finished, so a write that it does not wait for races.
	for _, r := range clauses.reductions {
		c.load(c.address(r.original), r.layout, checker.Plain)
	}
	if len(clauses.reductions) > 0 {
		c.barrier()
		c.when(func(t *thread) bool { return t.number == 0 }, func() { c.reduce(clauses, slots, size) })
	}
	if !op.Properties.Has("nowait") {
		c.barrier()
	}
}

func (c *compiler) sections(op *mlir.Op) {
	sections := op.Regions[0].Blocks[0].Ops
	sections = sections[:len(sections)-1]
	count := c.constant(number(uint64(len(sections))))
	c.workshare(op, c.clausesOf(op), count, c.distribute, func(piece register, args []register) {
		c.move(c.regs(op.Regions[0].Blocks[0].Args), args)
		for i, section := range sections {
			isThis := func(t *thread) bool { return t.get(piece).Bits == uint64(i) }
			c.when(isThis, func() { c.region(section.Regions[0], args, nil) })
		}
	})
}

// single makes private copies only for the thread that runs it.
func (c *compiler) single(op *mlir.Op) {
	own := c.clausesOf(op)
	c.workshare(op, clauses{}, c.constant(number(1)), c.distribute, func(register, []register) {
		c.withCopies(own, nil, noRegister, func(args []register) { c.region(op.Regions[0], args, nil) })
	})
}

func (c *compiler) worksharingLoop(op *mlir.Op) {
	wrapper := op.Regions[0].Blocks[0]
	loop := wrapper.Ops[0]
	if loop.Name != "omp.loop_nest" {
		unsupported("%s in omp.wsloop is not supported", loop.Name)
	}
	inclusive := loop.Properties.Has("loop_inclusive") || loop.Properties.Has("inclusive")
	nest := c.loopNest(loop.Operands, inclusive)
	depth := len(loop.Operands) / 3
	collapsed := c.collapsedLoops(loop)
	clauses := c.clausesOf(op)
	inner := nest.countOf(collapsed, depth)
	share := c.schedule(op, clauses.chunk)
	c.workshare(op, clauses, nest.countOf(0, collapsed), share, func(piece register, args []register) {
		c.move(c.regs(wrapper.Args), args)
		start := func(later uint64) register {
			return c.compute(func(t *thread) value { return number((t.get(piece).Bits + later) * t.get(inner).Bits) })
		}
		c.countTo(start(0), start(1), func(i register) { c.region(loop.Regions[0], nest.indices(i), nil) })
	})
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

// schedule returns how a worksharing loop is shared out.
func (c *compiler) schedule(op *mlir.Op, chunk *mlir.Value) (share distribution) {
	stated := property(op, "schedule_kind", "schedule_val")
	kind := strings.TrimSuffix(strings.TrimPrefix(stated, "#omp<schedulekind "), ">")
	isMonotonic := strings.HasSuffix(property(op, "schedule_mod", "schedule_modifier"), " monotonic>")
	switch {
	case !slices.Contains([]string{"", "static", "dynamic", "guided", "auto", "runtime"}, kind):
		unsupported("the schedule %s is not supported", kind)
	case kind == "static" && chunk != nil:
		share = c.roundRobin
	case kind == "static":
		share = c.distributeStatically
	case kind == "" || isMonotonic:
		share = c.distribute
	default:
		share = c.distributeInAnyOrder
	}
	if chunk == nil {
		return share
	}
	return c.inChunks(c.reg(chunk), layoutOf(chunk.Type), kind == "guided", share)
}

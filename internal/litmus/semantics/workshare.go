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
	define("omp.wsloop", func(c *compiler, op *mlir.Op) { c.worksharingLoop(op, c.associatedLoop(op)) })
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
// The body gets a thread's private copies, and the distribution that gives that thread its pieces.
func (c *compiler) workshare(
	op *mlir.Op, clauses clauses, count register, share distribution, body func(args []register, own distribution),
) {
	if c.threadPerPiece {
		c.spawnWith(clauses, count, func(piece register, args []register) {
			body(args, func(_ register, run func(register)) { run(piece) })
		})
		return
	}
	size := c.compute(func(t *thread) value { return number(uint64(t.size)) })
	var slots []register
	if waits(op) {
		slots = c.allocateSlots(clauses, size, (*thread).teamMemory)
	}
	c.withCopies(clauses, slots, c.threadNumber(), func(args []register) { body(args, share) })
	if slots != nil {
		// Any thread may update an original as soon as it has finished, so a write that it does not wait for races.
		for _, r := range clauses.reductions {
			c.load(c.address(r.original), r.layout, checker.Plain)
		}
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
	c.workshare(op, c.clausesOf(op), count, c.distribute, func(args []register, own distribution) {
		c.move(c.regs(op.Regions[0].Blocks[0].Args), args)
		own(count, func(piece register) {
			for i, section := range sections {
				isThis := func(t *thread) bool { return t.get(piece).Bits == uint64(i) }
				c.when(isThis, func() { c.region(section.Regions[0], args, nil) })
			}
		})
	})
}

// single makes private copies only for the thread that runs it.
func (c *compiler) single(op *mlir.Op) {
	stated := c.clausesOf(op)
	if stated.barrier || len(stated.copyprivates) > 0 && op.Properties.Has("nowait") {
		unsupported("omp.single with private_barrier, or with both copyprivate and nowait, is not supported")
	}
	one := c.constant(number(1))
	c.workshare(op, clauses{}, one, c.distribute, func(_ []register, own distribution) {
		ranIt := c.constant(boolean(false))
		own(one, func(register) {
			c.withCopies(stated, nil, noRegister, func(args []register) { c.region(op.Regions[0], args, nil) })
			c.move([]register{ranIt}, []register{one})
		})
		c.broadcast(stated.copyprivates, ranIt)
	})
}

// worksharingLoop shares out the iterations of a loop, which are all that it has or those that fell to the team.
func (c *compiler) worksharingLoop(op *mlir.Op, loop associatedLoop) {
	clauses := c.clausesOf(op)
	c.workshare(op, clauses, loop.count, c.schedule(op, clauses.chunk), func(args []register, own distribution) {
		if isOrdered(op) {
			own = c.inOrder(own)
		}
		c.wrapped(op, args, loop, own)
	})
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
		share = c.orInBlocks(c.distributeStatically, mostInOrder)
	case property(op, "order", "order_val") != "" && !waits(op): // a later loop may count on the same schedule
		unsupported("order with nowait is supported only under a static schedule")
	case isOrdered(op):
		share = c.orInBlocks(c.distributeInAdvance, mostInOrder)
	case kind == "" || isMonotonic:
		share = c.orInBlocks(c.distribute, mostInOrder)
	default:
		share = c.orInBlocks(c.distributeInAnyOrder, mostInAnyOrder)
	}
	if chunk == nil {
		return share
	}
	return c.inChunks(chunk, kind == "guided", share)
}

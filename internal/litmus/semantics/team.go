package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

const maxTeam = 200

// spawn runs the body on so many threads, and waits for them. Each starts with a copy of the registers.
// If the body uses only some of those, passed lists them.
func (c *compiler) spawn(size register, body func(number register), passed ...register) {
	own := c.temporary()
	start := c.aside(func() {
		body(own)
		c.act(checker.Action{Kind: checker.Finish})
	})
	c.emit(func(t *thread) {
		count := t.decide(size)
		if count > maxTeam {
			unsupported("more than %d threads or iterations run at once", maxTeam)
		}
		t.created += 1
		t.effects += 1
		team := make([]checker.Thread, count)
		idOf := func(i int) int { return t.program.threadID(origin{maker: t.id, serial: t.created, line: i}) }
		// The checker cannot follow a read's value into another thread, so it counts as used.
		given := t.frame().values
		if passed != nil {
			given = t.all(passed)
		}
		for _, v := range given {
			t.control = t.control.With(v.Deps)
		}
		for i := range team {
			child := &thread{program: t.program, frames: []frame{t.frame().clone()}, id: idOf(i), tasking: t.tasking, chosenTeam: t.chosenTeam, freed: t.freed}
			child.member = member{team: idOf(0), number: i, size: len(team), nested: true}
			for r := range child.frame().values {
				child.frame().values[r].Deps = checker.Deps{}
			}
			child.set(own, number(uint64(i)))
			child.jump(start)
			team[i] = child
		}
		if count > 0 {
			t.act(checker.Action{Kind: checker.Spawn, Team: team}, nowhere)
		}
	})
}

// teamSize chooses the size of a new team. asked has what the program states, or zero.
// The default is chosen once, and a nested region may get a team of one.
func (c *compiler) teamSize(asked register) register {
	choice := c.choose(func(t *thread) int {
		if t.decide(asked) > 0 || t.chosenTeam > 0 {
			return 1
		}
		return len(c.Teams)
	})
	alone := c.choose(func(t *thread) int { return map[bool]int{false: 1, true: 2}[t.nested] })
	return c.compute(func(t *thread) value {
		size := t.get(asked).Bits
		if size == 0 {
			if t.chosenTeam == 0 {
				t.chosenTeam = c.Teams[t.get(choice).Bits]
				c.DependsOnTeam = true
			}
			size = uint64(t.chosenTeam)
		}
		return number(map[uint64]uint64{0: size, 1: 1}[t.get(alone).Bits])
	})
}

func (c *compiler) barrier() {
	c.emit(func(t *thread) {
		t.effects++
		if t.size > 1 {
			t.act(checker.Action{Kind: checker.Barrier}, nowhere)
		}
	})
}

// waits reports whether a barrier follows a worksharing construct, if only that of the region's end.
func waits(op *mlir.Op) bool {
	ops := op.Block.Ops
	return !op.Properties.Has("nowait") || op.Parent().Name == "omp.parallel" && ops[len(ops)-2] == op && ops[len(ops)-1].Name == "omp.terminator"
}

// spreading compiles the body with worksharing in that mode.
func (c *compiler) spreading(spread bool, body func()) {
	outer := c.spread
	defer func() { c.spread = outer }()
	c.spread = spread
	body()
}

func (c *compiler) parallel(op *mlir.Op) {
	if c.canSpread(op) {
		c.spreading(true, func() { c.region(op.Regions[0], nil, nil) })
		return
	}
	clauses := c.clausesOf(op)
	asked := c.constant(number(0))
	if clauses.threads != nil {
		c.move([]register{asked}, []register{c.reg(clauses.threads)})
	}
	if clauses.condition != nil {
		c.when(c.equals(clauses.condition, 0), func() { c.move([]register{asked}, []register{c.constant(number(1))}) })
	}
	c.spawnWith(clauses, c.teamSize(asked), func(_ register, args []register) {
		c.emit(func(t *thread) { t.tasking = tasking{alone: t.size == 1} })
		c.region(op.Regions[0], args, nil)
	})
}

// joinAnyTeam starts a thread that stands for a piece of work, whose team may have any size.
func (c *compiler) joinAnyTeam() { c.emit(func(t *thread) { t.tasking = tasking{} }) }

// spawnWith is spawn for a construct with clauses. The body gets its region's arguments.
func (c *compiler) spawnWith(clauses clauses, size register, body func(number register, args []register)) {
	slots := c.slots(clauses, size, func(t *thread, bytes uint64) value { return t.allocate(bytes, word.size) })
	c.spawn(size, func(own register) {
		c.spreading(false, func() {
			c.withCopies(clauses, slots, own, func(args []register) { body(own, args) })
		})
	})
	c.reduce(clauses, slots, size)
}

func (c *compiler) threadNumber() register {
	return c.compute(func(t *thread) value { return number(uint64(t.number)) })
}

// teamMemory returns the same new memory to each thread of the team.
func (t *thread) teamMemory(bytes uint64) value {
	t.constructs++
	return t.program.pointerTo(origin{maker: t.team, serial: -t.constructs, size: bytes}, func() object {
		return object{size: bytes, element: word.size}
	})
}

// workshare compiles a construct with so many pieces. share may give the pieces of a thread in its own way.
func (c *compiler) workshare(
	op *mlir.Op, clauses clauses, count register, share sharing, body func(piece register, args []register),
) {
	if c.spread {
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
	slots := c.slots(clauses, size, (*thread).teamMemory)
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
	c.workshare(op, c.clausesOf(op), count, c.shareOut, func(piece register, args []register) {
		c.move(c.regs(op.Regions[0].Blocks[0].Args), args)
		for i, section := range sections {
			c.when(func(t *thread) bool { return t.get(piece).Bits == uint64(i) }, func() { c.region(section.Regions[0], args, nil) })
		}
	})
}

// single makes private copies only for the thread that runs it.
func (c *compiler) single(op *mlir.Op) {
	own := c.clausesOf(op)
	c.workshare(op, clauses{}, c.constant(number(1)), c.shareOut, func(register, []register) {
		c.withCopies(own, nil, nowhere, func(args []register) { c.region(op.Regions[0], args, nil) })
	})
}

func (c *compiler) worksharingLoop(op *mlir.Op) {
	wrapper := op.Regions[0].Blocks[0]
	loop := wrapper.Ops[0]
	if loop.Name != "omp.loop_nest" {
		unsupported("%s in omp.wsloop is not supported", loop.Name)
	}
	nest := c.loopNest(loop.Operands, loop.Properties.Has("loop_inclusive") || loop.Properties.Has("inclusive"))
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
func (c *compiler) schedule(op *mlir.Op, chunk *mlir.Value) (share sharing) {
	stated := property(op, "schedule_kind", "schedule_val")
	kind := strings.TrimSuffix(strings.TrimPrefix(stated, "#omp<schedulekind "), ">")
	isMonotonic := strings.HasSuffix(property(op, "schedule_mod", "schedule_modifier"), " monotonic>")
	switch {
	case !slices.Contains([]string{"", "static", "dynamic", "guided", "auto", "runtime"}, kind):
		unsupported("the schedule %s is not supported", kind)
	case kind == "static" && chunk != nil:
		share = c.inTurn
	case kind == "static":
		share = c.shareOutAsBefore
	case kind == "" || isMonotonic:
		share = c.shareOut
	default:
		share = c.shareOutInAnyOrder
	}
	if chunk == nil {
		return share
	}
	return c.inChunks(c.reg(chunk), layoutOf(chunk.Type), kind == "guided", share)
}

// parallelLoop compiles scf.parallel, whose iterations may all run at once.
func (c *compiler) parallelLoop(op *mlir.Op) {
	if c.asksWho {
		unsupported("scf.parallel does not say which thread runs what, and the program asks")
	}
	bounds := len(op.Operands) - len(op.Results)
	nest := c.ascendingNest(op.Operands[:bounds])
	body := op.Regions[0].Blocks[0]
	var slots []register
	for range op.Results {
		slots = append(slots, c.compute(func(t *thread) value { return t.allocate(t.get(nest.count).Bits*word.size, word.size) }))
	}
	c.spawn(nest.count, func(own register) {
		c.joinAnyTeam()
		c.region(op.Regions[0], nest.indices(own), func(reduce *mlir.Op) {
			for i, v := range reduce.Operands {
				c.store(c.slot(slots[i], own), c.reg(v), layoutOf(v.Type), checker.Plain)
			}
		})
	})
	for i, result := range op.Results {
		r := reduction{layout: layoutOf(result.Type), combiner: body.Ops[len(body.Ops)-1].Regions[i]}
		c.move([]register{c.reg(result)}, []register{c.combine(r, c.reg(op.Operands[bounds+i]), slots[i], nest.count)})
	}
}

func init() {
	define("omp.parallel", (*compiler).parallel)
	define("omp.sections", (*compiler).sections)
	define("omp.wsloop", (*compiler).worksharingLoop)
	define("scf.parallel", (*compiler).parallelLoop)
	define("omp.single", (*compiler).single)
	define("omp.master omp.masked", func(c *compiler, op *mlir.Op) {
		chosen := append(c.regs(op.Operands), c.constant(number(0)))[0]
		c.when(func(t *thread) bool { return t.decide(chosen) == uint64(t.number) }, func() { c.region(op.Regions[0], nil, nil) })
	})
	define("omp.barrier", func(c *compiler, _ *mlir.Op) {
		if !c.spread {
			c.barrier()
		}
	})
}

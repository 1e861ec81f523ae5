package interpret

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
		t.created, t.effects = t.created+1, t.effects+1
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
				t.chosenTeam, c.DependsOnTeam = c.Teams[t.get(choice).Bits], true
			}
			size = uint64(t.chosenTeam)
		}
		return number(map[uint64]uint64{0: size, 1: 1}[t.get(alone).Bits])
	})
}

func (c *compiler) barrier() {
	c.emit(func(t *thread) {
		if t.effects++; t.size > 1 {
			t.act(checker.Action{Kind: checker.Barrier}, nowhere)
		}
	})
}

// take returns a register with a piece of work that no other thread of the team has, or the count if it takes no more.
func (c *compiler) take(count func(*thread) uint64) register {
	piece := c.temporary()
	c.emit(func(t *thread) {
		if t.effects++; count(t) > checker.MaxPieces {
			unsupported("a team shares out more than %d iterations or chunks", checker.MaxPieces)
		}
		t.act(checker.Action{Kind: checker.Take, Count: int(count(t))}, piece)
	})
	return piece
}

// shareOut runs the body for each piece that falls to this thread, in every way that they can fall.
func (c *compiler) shareOut(count register, body func(piece register)) {
	head := c.place(&label{})
	piece := c.take(func(t *thread) uint64 { return t.decide(count) })
	c.when(func(t *thread) bool { return t.get(piece).Bits < t.get(count).Bits }, func() {
		body(piece)
		c.jump(head)
	})
}

// shareOutInAnyOrder is shareOut for a schedule that is not monotonic, under which libomp's threads steal work.
func (c *compiler) shareOutInAnyOrder(count register, body func(piece register)) {
	own := c.constant(aggregate())
	left := func(t *thread) []value { return *t.get(own).parts }
	c.shareOut(count, func(piece register) {
		c.emit(func(t *thread) { t.set(own, aggregate(append(slices.Clone(left(t)), t.get(piece))...)) })
	})
	c.while(func(t *thread) bool { return len(left(t)) > 0 }, func() {
		which := c.choose(func(t *thread) int { return len(left(t)) })
		body(c.compute(func(t *thread) value {
			pieces, i := left(t), int(t.get(which).Bits)
			t.set(own, aggregate(slices.Concat(pieces[:i], pieces[i+1:])...))
			return pieces[i]
		}))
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
	clauses, asked := c.clausesOf(op), c.constant(number(0))
	for _, operand := range slices.Backward(clauses.numbers) { // if comes before num_threads, and overrules it
		if operand.Type == "i1" {
			c.when(c.equals(operand, 0), func() { c.move([]register{asked}, []register{c.constant(number(1))}) })
		} else {
			c.move([]register{asked}, []register{c.reg(operand)})
		}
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
		c.spreading(false, func() { body(own, c.enter(clauses, slots, own)) })
	})
	c.reduce(clauses, slots, size)
}

// workshare compiles a construct with so many pieces. share may give the pieces of a thread in its own way.
func (c *compiler) workshare(op *mlir.Op, count register, share sharing, body func(piece register, args []register)) {
	clauses := c.clausesOf(op)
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
	slots := c.slots(clauses, size, func(t *thread, bytes uint64) value {
		t.constructs++
		return t.program.pointerTo(origin{maker: t.team, serial: -t.constructs, size: bytes}, func() object { return object{size: bytes, element: word.size} })
	})
	args := c.enter(clauses, slots, c.compute(func(t *thread) value { return number(uint64(t.number)) }))
	share(count, func(piece register) { body(piece, args) })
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
	c.workshare(op, c.constant(number(uint64(len(sections)))), c.shareOut, func(piece register, args []register) {
		c.move(c.regs(op.Regions[0].Blocks[0].Args), args)
		for i, section := range sections {
			c.when(func(t *thread) bool { return t.get(piece).Bits == uint64(i) }, func() { c.region(section.Regions[0], args, nil) })
		}
	})
}

func (c *compiler) worksharingLoop(op *mlir.Op) {
	wrapper := op.Regions[0].Blocks[0]
	loop := wrapper.Ops[0]
	if loop.Name != "omp.loop_nest" || loop.Properties.Has("tile_sizes") {
		unsupported("%s in omp.wsloop is not supported", loop.Name)
	}
	nest, share := c.loopNest(loop.Operands, loop.Properties.Has("loop_inclusive") || loop.Properties.Has("inclusive")), c.shareOut
	schedule := property(op, "schedule_kind", "schedule_val")
	static, chunk := schedule == "#omp<schedulekind static>", c.clausesOf(op).numbers
	switch {
	case static && len(chunk) > 0:
		share = c.inTurn
	case schedule != "" && !static && !strings.HasSuffix(property(op, "schedule_mod", "schedule_modifier"), " monotonic>"):
		share = c.shareOutInAnyOrder
	}
	// A guided schedule's chunks are only at least that large, so they may end anywhere.
	if len(chunk) > 0 && schedule != "#omp<schedulekind guided>" {
		share = c.inChunks(c.reg(chunk[0]), share)
	}
	c.workshare(op, nest.count, share, func(iteration register, args []register) {
		c.move(c.regs(wrapper.Args), args)
		c.region(loop.Regions[0], nest.indices(iteration), nil)
	})
}

// A sharing runs the body for the pieces that fall to a thread.
type sharing func(count register, body func(piece register))

// inTurn has the pieces go round the team.
func (c *compiler) inTurn(count register, body func(piece register)) {
	c.countTo(c.constant(number(0)), count, func(piece register) {
		c.when(func(t *thread) bool { return t.get(piece).Bits%uint64(t.size) == uint64(t.number) }, func() { body(piece) })
	})
}

// inChunks shares iterations out in chunks.
func (c *compiler) inChunks(size register, share sharing) sharing {
	return func(count register, body func(register)) {
		chunks := c.compute(func(t *thread) value {
			if t.decide(size) == 0 {
				undefined("a schedule has chunks of zero")
			}
			return number((t.get(count).Bits + t.get(size).Bits - 1) / t.get(size).Bits)
		})
		share(chunks, func(chunk register) {
			bound := func(later uint64) register {
				return c.compute(func(t *thread) value {
					return number(min(t.get(count).Bits, (t.get(chunk).Bits+later)*t.get(size).Bits))
				})
			}
			c.countTo(bound(0), bound(1), body)
		})
	}
}

// parallelLoop compiles scf.parallel, whose iterations may all run at once.
func (c *compiler) parallelLoop(op *mlir.Op) {
	if c.asksWho {
		unsupported("scf.parallel does not say which thread runs what, and the program asks")
	}
	bounds := len(op.Operands) - len(op.Results)
	nest, body := c.loopNest(op.Operands[:bounds], false), op.Regions[0].Blocks[0]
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
	define("omp.single", func(c *compiler, op *mlir.Op) {
		c.workshare(op, c.constant(number(1)), c.shareOut, func(_ register, args []register) { c.region(op.Regions[0], args, nil) })
	})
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

package semantics

import (
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file starts teams of threads: omp.parallel, scf.parallel, and the constructs that need no worksharing.

const maxTeam = 200

// spawn runs the body on so many threads, and waits for them. Each starts with a copy of the registers.
// If the body uses only some of those, passed lists them.
func (c *compiler) spawn(size register, body func(number register), passed ...register) {
	own := c.temporary()
	start := c.outOfLine(func() {
		body(own)
		c.useTurn(checker.Unlock) // to the tasks that are left
		c.act(checker.Action{Kind: checker.Finish})
	})
	c.emit(func(t *thread) {
		count := t.branchOn(size)
		if count > maxTeam {
			unsupported("more than %d threads or iterations run at once", maxTeam)
		}
		team := make([]checker.Thread, count)
		given := t.frame().values
		if passed != nil {
			given = t.all(passed)
		}
		t.prepareToStart(given)
		for i := range team {
			child := t.newChild(i, len(team))
			child.set(own, number(uint64(i)))
			child.jump(start)
			team[i] = child
		}
		if count > 0 {
			t.act(checker.Action{Kind: checker.Spawn, Team: team}, noRegister)
		}
	})
}

// prepareToStart comes before a thread makes a team or a task, to which it gives the values.
func (t *thread) prepareToStart(given []value) {
	t.created++
	t.effects++
	// The checker cannot follow a read's value into another thread, so it counts as used.
	for _, v := range given {
		t.control = t.control.With(v.Deps)
	}
}

// newChild returns a member of the team that the thread is starting, with a copy of its registers.
func (t *thread) newChild(number, teamSize int) *thread {
	idOf := func(i int) int { return t.module.threadID(origin{maker: t.id, serial: t.created, line: i}) }
	child := &thread{
		module:         t.module,
		frames:         []frame{t.frame().clone()},
		id:             idOf(number),
		member:         member{team: idOf(0), number: number, size: teamSize, nested: true},
		chosenTeam:     t.chosenTeam,
		constructState: constructState{league: t.league},
		freed:          t.freed,
	}
	for r := range child.frame().values {
		child.frame().values[r].Deps = checker.Deps{}
	}
	return child
}

// teamSize chooses the size of a new team. requested has what the program states, or zero.
// The default is chosen once, and a nested region may get a team of one.
func (c *compiler) teamSize(requested register) register {
	choice := c.choose(func(t *thread) int {
		if t.branchOn(requested) > 0 || t.chosenTeam > 0 {
			return 1
		}
		return len(c.Teams)
	})
	serialised := c.maybe(func(t *thread) bool { return t.nested })
	return c.compute(func(t *thread) value {
		size := t.get(requested).Bits
		if size == 0 {
			if t.chosenTeam == 0 {
				t.chosenTeam = c.Teams[t.get(choice).Bits]
				c.DependsOnTeam = true
			}
			size = uint64(t.chosenTeam)
		}
		if t.get(serialised).Bits != 0 {
			size = 1
		}
		if limit := t.league.threadLimit; limit > 0 {
			size = min(size, limit)
		}
		return number(size)
	})
}

func (c *compiler) barrier() {
	c.finishTurns()
	c.teamBarrier(nil)
}

func (c *compiler) parallel(op *mlir.Op) {
	if c.allowsThreadPerPiece(op) {
		c.withThreadPerPiece(true, func() { c.region(op.Regions[0], nil, nil) })
		return
	}
	clauses := c.clausesOf(op)
	requested := c.constant(number(0))
	if clauses.threads != nil {
		c.move([]register{requested}, []register{c.reg(clauses.threads)})
	}
	if clauses.condition != nil {
		c.when(c.equals(clauses.condition, 0), func() {
			one := c.constant(number(1))
			c.move([]register{requested}, []register{one})
		})
	}
	chooseSize := c.teamSize
	if c.IsProgram { // which may set the variables that control it
		chooseSize = c.sizeOfTeam
	}
	c.spawnWith(clauses, chooseSize(requested), func(_ register, args []register) {
		c.emit(func(t *thread) { t.taskContext = taskContext{alone: t.size == 1} })
		c.region(op.Regions[0], args, nil)
	})
}

// spawnWith is spawn for a construct with clauses. The body gets its region's arguments.
func (c *compiler) spawnWith(clauses clauses, size register, body func(number register, args []register)) {
	slots := c.allocateSlots(clauses, size, func(t *thread, bytes uint64) value { return t.allocate(bytes, word.size) })
	c.spawn(size, func(own register) {
		c.withThreadPerPiece(false, func() {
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
	from := origin{maker: t.team, serial: -t.constructs, size: bytes}
	return t.module.pointerTo(from, func() object {
		return object{size: bytes, element: word.size}
	})
}

// parallelLoop compiles scf.parallel, whose iterations may all run at once.
func (c *compiler) parallelLoop(op *mlir.Op) {
	if c.queriesRuntime {
		unsupported("scf.parallel does not say which thread runs what, and the program asks")
	}
	bounds := len(op.Operands) - len(op.Results)
	nest := c.ascendingNest(op.Operands[:bounds])
	body := op.Regions[0].Blocks[0]
	var slots []register
	for _, result := range op.Results {
		size := layoutOf(result.Type).slotSize()
		slots = append(slots, c.compute(func(t *thread) value { return t.allocate(t.get(nest.count).Bits*size, size) }))
	}
	c.spawn(nest.count, func(own register) {
		c.region(op.Regions[0], nest.indices(own), func(reduce *mlir.Op) {
			for i, v := range reduce.Operands {
				l := layoutOf(v.Type)
				c.store(c.slotFor(l, slots[i], own), c.reg(v), l, checker.Plain)
			}
		})
	})
	combiners := body.Ops[len(body.Ops)-1].Regions
	for i, result := range op.Results {
		r := reduction{layout: layoutOf(result.Type), combiner: combiners[i]}
		total := c.combine(r, c.reg(op.Operands[bounds+i]), slots[i], nest.count)
		c.move([]register{c.reg(result)}, []register{total})
	}
}

// masked compiles omp.master too, which is omp.masked without a filter.
func (c *compiler) masked(op *mlir.Op) {
	filter := c.constant(number(0))
	if len(op.Operands) > 0 {
		filter = c.reg(op.Operands[0])
	}
	isChosen := func(t *thread) bool { return t.branchOn(filter) == uint64(t.number) }
	c.when(isChosen, func() { c.region(op.Regions[0], nil, nil) })
}

func init() {
	define("omp.parallel", (*compiler).parallel)
	define("scf.parallel", (*compiler).parallelLoop)
	define("omp.master omp.masked", (*compiler).masked)
	define("omp.barrier", func(c *compiler, _ *mlir.Op) {
		if !c.threadPerPiece {
			c.barrier()
		}
	})
}

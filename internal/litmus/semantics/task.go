package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has OpenMP's tasks. A deferred one is a thread of the checker, which covers every time and place at which
// its team could run it. A thread keeps track of its tasks as it does in the model of libomp.

func init() {
	define("omp.task", (*compiler).task)
	define("omp.taskwait", (*compiler).taskwait)
	define("omp.taskyield", func(c *compiler, op *mlir.Op) {
		rejectOperands(op)
		c.atSchedulingPoint(func() {})
	})
	// Each task of a reduction merges its copy into the original, so the group needs no copy of its own.
	define("omp.taskgroup", func(c *compiler, op *mlir.Op) {
		var originals []register
		for _, r := range c.clausesOf(op).taskReductions {
			originals = append(originals, c.reg(r.original))
		}
		c.emit((*thread).startGroup)
		c.region(op.Regions[0], originals, nil)
		c.atSchedulingPoint(c.endGroup)
	})
}

// taskContext is what limits how the tasks that a thread makes may run.
type taskContext struct {
	alone bool // its team has one thread, so they take turns
	final bool // it runs a final task, so none is deferred
	// turn is the lock that stands for the only thread of a team, or null before its first deferred task.
	turn value
}

// mayDefer is false for the only thread of a team in a whole program. libomp has that run each task at once,
// and to try the other orders would be beyond the budget for all but a few tasks.
func (t *thread) mayDefer() bool { return !t.final && (!t.alone || !t.module.IsProgram) }

func (c *compiler) useTurn(kind checker.Kind) {
	c.when(func(t *thread) bool { return t.turn.Bits != 0 }, func() {
		c.emit(func(t *thread) { t.useLock(kind, t.turn) })
	})
}

// atSchedulingPoint compiles something during which the only thread of a team may switch to other tasks.
func (c *compiler) atSchedulingPoint(wait func()) {
	c.useTurn(checker.Unlock)
	wait()
	c.useTurn(checker.Lock)
}

// finishTurns has the only thread of a team run all its tasks, as a barrier does for a larger team.
func (c *compiler) finishTurns() {
	c.when(func(t *thread) bool { return t.turn.Bits != 0 }, func() {
		c.atSchedulingPoint(func() {
			c.emit(func(t *thread) {
				var handles []uint64
				for _, task := range t.runtime.started {
					handles = append(handles, task.handle)
				}
				t.await(handles, true)
			})
		})
	})
}

// A depend is one variable of the clause.
type depend struct {
	variable *mlir.Value
	kind     uint64 // as libomp has it
}

var dependKinds = map[string]uint64{
	"taskdependin":            dependIn,
	"taskdependout":           dependOut,
	"taskdependinout":         dependOut,
	"taskdependmutexinoutset": mutexInOutSet,
	"taskdependinoutset":      inOutSet,
}

func dependsOf(op *mlir.Op, variables []*mlir.Value) (depends []depend) {
	stated := split(inside(property(op, "depend_kinds", "depends")))
	if len(stated) != len(variables) {
		unsupported("%s does not state a kind of dependence for each of its operands", op.Name)
	}
	for i, variable := range variables {
		_, name, _ := strings.Cut(strings.TrimSuffix(stated[i], ")>"), "(")
		if dependKinds[name] == 0 {
			unsupported("the dependence %s is not supported", stated[i])
		}
		depends = append(depends, depend{variable: variable, kind: dependKinds[name]})
	}
	return depends
}

// dependences compiles the addresses, and returns what reads them.
func (c *compiler) dependences(depends []depend) func(*thread) []dependence {
	var addresses []register
	for _, d := range depends {
		addresses = append(addresses, c.address(d.variable))
	}
	return func(t *thread) (all []dependence) {
		for i, d := range depends {
			all = append(all, dependence{address: t.branchOn(addresses[i]), kind: d.kind})
		}
		return all
	}
}

// awaitSiblings waits for the earlier tasks that the dependences conflict with.
func (c *compiler) awaitSiblings(dependences func(*thread) []dependence) {
	c.atSchedulingPoint(func() {
		c.emit(func(t *thread) {
			stated := dependences(t)
			for i := range stated { // there is no task to hold a mutex
				if stated[i].kind == mutexInOutSet {
					stated[i].kind = dependOut
				}
			}
			t.await(t.runtime.current.predecessorsOf(stated), false)
		})
	})
}

func (c *compiler) taskwait(op *mlir.Op) {
	if len(op.Operands) > 0 {
		c.awaitSiblings(c.dependences(dependsOf(op, op.Operands)))
		return
	}
	c.atSchedulingPoint(func() { c.emit(func(t *thread) { t.await(t.runtime.current.children, false) }) })
}

func (c *compiler) task(op *mlir.Op) {
	c.generateTask(c.clausesOf(op), func(args []register) { c.region(op.Regions[0], args, nil) })
}

// generateTask makes a task's private copies, and then starts it or runs it. Both go through one copy of its code.
func (c *compiler) generateTask(of clauses, body func(args []register)) {
	made := c.makeCopies(of, nil, noRegister)
	dependences := c.dependences(of.depends)
	condition := c.condition(of.condition, true)
	final := c.condition(of.final, false)
	deferred := c.compute(func(t *thread) value { return boolean(t.branchOn(condition) != 0 && t.mayDefer()) })
	isDeferred := func(t *thread) bool { return t.get(deferred).Bits != 0 }
	start, run, end := &label{}, &label{}, &label{}
	c.when(isDeferred, func() {
		c.startTask(start, dependences)
		c.jump(end)
		c.bind(start)
		c.emit(func(t *thread) { t.await(t.runtime.current.predecessors, false) })
		c.useMutexes(checker.Lock)
		c.useTurn(checker.Lock)
		c.jump(run)
	})
	c.awaitSiblings(dependences)
	c.emit(func(t *thread) { t.suspendFor(t.allocateTask(0, word.size, 0)) })

	c.bind(run)
	c.emit(func(t *thread) { t.final = t.final || t.branchOn(final) != 0 })
	c.withThreadPerPiece(false, func() { body(made.arguments(of)) })
	c.endCopies(of, made)
	c.when(isDeferred, func() {
		c.useTurn(checker.Unlock)
		c.useMutexes(checker.Unlock)
		c.act(checker.Action{Kind: checker.Finish})
	})
	c.emit((*thread).resumeCreator)
	c.bind(end)
}

// startTask starts a thread at the label, with a copy of the registers.
func (c *compiler) startTask(start *label, dependences func(*thread) []dependence) {
	c.when(func(t *thread) bool { return t.alone && t.turn.Bits == 0 }, func() {
		c.emit(func(t *thread) { t.turn = t.allocate(1, 1) })
		c.useTurn(checker.Lock)
	})
	handle := c.temporary()
	c.emit(func(t *thread) {
		t.prepareToStart(t.frame().values)
		task := t.newChild(0, t.size)
		task.member = t.member
		task.taskContext = t.taskContext
		task.jump(start)
		task.runtime.current.predecessors = t.runtime.current.predecessorsOf(dependences(t))
		task.runtime.current.mutexes = t.mutexesOf(dependences(t))
		t.runtime.current.addDependent(dependences(t))
		t.act(checker.Action{Kind: checker.Start, Team: []checker.Thread{task}}, handle)
	})
	c.atSchedulingPoint(func() {
		c.emit(func(t *thread) {
			r := &t.runtime
			r.current.children = append(slices.Clip(r.current.children), t.get(handle).Bits)
			r.started = append(slices.Clip(r.started), startedTask{handle: t.get(handle).Bits})
		})
	})
}

// useMutexes takes or gives back those of the running task's mutexinoutset dependences.
func (c *compiler) useMutexes(kind checker.Kind) {
	count := c.compute(func(t *thread) value { return fromInt(len(t.runtime.current.mutexes)) })
	c.inSequence(count, func(i register) {
		c.lock(kind, c.compute(func(t *thread) value { return t.runtime.current.mutexes[t.get(i).Bits] }))
	})
}

// resumeCreator ends an undeferred task.
func (t *thread) resumeCreator() {
	outer := t.runtime.current.encountering
	t.runtime.current = outer.runningTask
	t.runtime.controls = outer.controls
	t.chosenTeam = outer.chosenTeam
	t.final = outer.final
}

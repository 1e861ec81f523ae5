package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has OpenMP's tasks. They are supported where their thread does nothing but compute between
// making them and waiting for them. Each is then simply a thread, beside another that makes the rest.

// taskContext is what limits how the tasks that a thread makes may run.
type taskContext struct {
	alone bool // its team has one thread, so they take turns
	final bool // it runs a final task, so none is deferred
}

// adjacentTasks returns the tasks that only computation separates from this one, and the operation after them.
func adjacentTasks(task *mlir.Op) (tasks []*mlir.Op, next *mlir.Op) {
	ops := task.Block.Ops
	ends := func(op *mlir.Op) bool {
		return op.Name != "omp.task" && (!isPure(op) || len(op.Results) == 0 || len(op.Regions) > 0)
	}
	first := slices.Index(ops, task)
	for first > 0 && !ends(ops[first-1]) {
		first--
	}
	end := first + slices.IndexFunc(ops[first:], ends)
	isOther := func(op *mlir.Op) bool { return op.Name != "omp.task" }
	return slices.DeleteFunc(slices.Clone(ops[first:end]), isOther), ops[end]
}

func awaitsTasks(op *mlir.Op) bool {
	switch op.Name {
	case "omp.taskwait":
		return true
	case "omp.terminator":
		around := op.Parent()
		return around.Name == "omp.taskgroup" || around.Name == "omp.single" && !around.Properties.Has("nowait")
	}
	return false
}

func (c *compiler) task(op *mlir.Op) {
	tasks, next := adjacentTasks(op)
	if !awaitsTasks(next) || c.queriesRuntime {
		unsupported("a task is supported only if its thread goes straight on to wait for it, " +
			"and nothing asks which thread runs it")
	}
	if op != tasks[len(tasks)-1] {
		return // the last one starts them all
	}
	turn := c.compute(func(t *thread) value {
		if !t.alone {
			return value{}
		}
		return t.allocate(1, 1)
	})
	c.startTasks(tasks, turn)
}

// startTasks runs the first, and makes the others beside it or, if it is not deferred, after it.
// turn is the lock that stands for the only thread of a team, or null.
func (c *compiler) startTasks(tasks []*mlir.Op, turn register) {
	task := tasks[0]
	rest := tasks[1:]
	takingTurns := func(body func()) {
		use := func(kind checker.Kind) {
			c.when(func(t *thread) bool { return t.alone }, func() {
				c.emit(func(t *thread) { t.useLock(kind, t.get(turn)) })
			})
		}
		use(checker.Lock)
		body()
		use(checker.Unlock)
	}
	var copies []register
	clauses := c.clausesOf(task)
	takingTurns(func() { copies = c.makeCopies(clauses, nil, noRegister).arguments(clauses) })
	deferrable := c.condition(clauses.condition, true)
	final := c.condition(clauses.final, false)
	threads := c.compute(func(t *thread) value {
		if t.branchOn(deferrable) != 0 && !t.final && len(rest) > 0 {
			return number(2)
		}
		return number(1)
	})
	c.spawn(threads, func(own register) {
		c.when(func(t *thread) bool { return t.get(own).Bits == 0 }, func() {
			outer := c.compute(func(t *thread) value { return boolean(t.final) })
			c.emit(func(t *thread) { t.final = t.final || t.branchOn(final) != 0 })
			takingTurns(func() {
				c.withThreadPerPiece(false, func() { c.region(task.Regions[0], copies, nil) })
				c.endCopies(clauses, privateCopies{privates: copies})
			})
			c.emit(func(t *thread) { t.final = t.get(outer).Bits != 0 })
		})
		if len(rest) > 0 {
			isLast := func(t *thread) bool { return t.get(own).Bits == t.get(threads).Bits-1 }
			c.when(isLast, func() { c.startTasks(rest, turn) })
		}
	})
}

func init() {
	define("omp.task", (*compiler).task)
	define("omp.taskwait", func(_ *compiler, op *mlir.Op) { rejectOperands(op) })
	define("omp.taskgroup", func(c *compiler, op *mlir.Op) {
		rejectOperands(op)
		c.region(op.Regions[0], nil, nil)
	})
}

package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file models libomp's tasks. A deferred task is a thread of its own, which covers every time and place at which
// the team could run it. In a team of one and in a final task, libomp runs each at once, and so does this.

// The fields of a kmp_task_t, and of the header that lies before it here.
const (
	taskShareds     = 0
	taskRoutine     = 8
	taskPart        = 16
	taskDestructors = 24

	headerSize     = 16
	headerFlags    = 0
	headerLeftover = 8 // see leftover
)

// The flags of __kmpc_omp_task_alloc.
const (
	isTied         = 0x1
	isFinal        = 0x2
	isMergeable    = 0x4
	hasDestructors = 0x8
	hasPriority    = 0x20
	knownTaskFlags = isTied | isFinal | isMergeable | hasDestructors | hasPriority
)

// tasking is what a thread knows of tasks.
type tasking struct {
	current runningTask
	started []startedTask // by this thread of the checker, since the last barrier
	group   *taskGroup    // the innermost
	copies  []taskCopy
}

// A runningTask is the task, implicit or explicit, whose code a thread is in.
type runningTask struct {
	descriptor value // null for an implicit one
	children   []uint64
	dependents []dependent
	// Of a deferred task that has yet to begin.
	predecessors []uint64
	mutexes      []value
	encountering *suspendedTask // of an undeferred task
}

type suspendedTask struct {
	runningTask
	controls
	chosenTeam int
	final      bool
}

type startedTask struct {
	handle     uint64
	descriptor value
}

// A taskGroup is a taskgroup region. A deferred task has those around its creation, for their reductions.
type taskGroup struct {
	outer      *taskGroup
	first      int // of its tasks, in started
	reductions []*taskReduction
}

func header(descriptor value) value {
	return number(descriptor.Bits - headerSize).dependingOn(descriptor)
}

func (t *thread) hasFlag(descriptor value, flag uint64) bool {
	return t.field(header(descriptor), headerFlags, word.size)&flag != 0
}

// forgetTasks is for a barrier, after which all have finished.
func (t *thread) forgetTasks() {
	t.runtime.current.children = nil
	t.runtime.current.dependents = nil
	if t.runtime.group == nil {
		t.runtime.started = nil
	}
}

func (t *thread) allocateTask(flags, size, sharedsSize uint64) value {
	if flags&^knownTaskFlags != 0 {
		unsupported("a task has the flags %#x, as a detached one or a target task does", flags)
	}
	// The shared variables follow the task, and Flang keeps a taskloop's bounds among them.
	size = (size + word.size - 1) &^ (word.size - 1)
	descriptor := t.allocate(headerSize+size+sharedsSize, 0).plus(headerSize)
	t.write(header(descriptor).plus(headerFlags), word.size, number(flags))
	t.write(header(descriptor).plus(headerLeftover), word.size, number(0))
	var shareds value
	if sharedsSize > 0 {
		shareds = descriptor.plus(size)
	}
	t.write(descriptor.plus(taskShareds), word.size, shareds)
	return descriptor
}

func init() {
	defineFunction("__kmpc_omp_task_alloc", 6, func(t *thread, args []register) value {
		descriptor := t.allocateTask(t.branchOn(args[2]), t.branchOn(args[3]), t.branchOn(args[4]))
		t.write(descriptor.plus(taskRoutine), word.size, t.get(args[5]))
		t.write(descriptor.plus(taskPart), int32Layout.size, number(0))
		return descriptor
	})
	defineRoutine("__kmpc_omp_task", 3, func(c *compiler, call libraryCall) {
		descriptor := call.args[2]
		// An untied task submits itself again to go on with its next part.
		goesOn := c.compute(func(t *thread) value {
			return boolean(t.branchOn(descriptor) == t.runtime.current.descriptor.Bits)
		})
		c.when(func(t *thread) bool { return t.get(goesOn).Bits != 0 }, func() {
			c.emit(func(t *thread) {
				t.runtime.floats = t.runtime.floats || t.size > 1 && t.runtime.current.encountering == nil
			})
			c.callTask(descriptor, taskRoutine)
		})
		c.when(func(t *thread) bool { return t.get(goesOn).Bits == 0 }, func() { c.submit(descriptor, mayDefer, nil) })
		c.returnZero(call)
	})
	defineRoutine("__kmpc_omp_task_with_deps", 7, func(c *compiler, call libraryCall) {
		c.submit(call.args[2], mayDefer, call.args[3:7])
		c.returnZero(call)
	})
	defineProcedure("__kmpc_omp_task_begin_if0", 3, func(t *thread, args []register) { t.suspendFor(t.get(args[2])) })
	defineRoutine("__kmpc_omp_task_complete_if0", 3, func(c *compiler, call libraryCall) {
		c.completeUndeferred(call.args[2])
	})
	defineProcedure("__kmpc_omp_taskwait", 0, func(t *thread, _ []register) {
		t.await(t.runtime.current.children, false)
		t.runtime.current.children = nil
		t.runtime.current.dependents = nil
	})
	defineProcedure("__kmpc_omp_wait_deps __kmpc_omp_taskwait_deps_51", 6, func(t *thread, args []register) {
		dependences := t.dependencesAt(args[2:6])
		for i := range dependences { // there is no task to hold a mutex
			if dependences[i].kind == mutexInOutSet {
				dependences[i].kind = dependOut
			}
		}
		t.await(t.runtime.current.predecessorsOf(dependences), false)
	})
	defineProcedure("__kmpc_taskgroup", 0, func(t *thread, _ []register) { t.startGroup() })
	defineRoutine("__kmpc_end_taskgroup", 0, func(c *compiler, _ libraryCall) { c.endGroup() })
	defineConstant("__kmpc_omp_taskyield __kmpc_omp_reg_task_with_affinity", 0)
}

func mayDefer(t *thread) bool { return t.size > 1 && !t.final }

func (t *thread) await(tasks []uint64, descendants bool) {
	if len(tasks) > 0 {
		t.act(checker.Action{Kind: checker.Await, Tasks: tasks, Descendants: descendants}, noRegister)
	}
}

// callTask calls the function that a field of the descriptor points to.
func (c *compiler) callTask(descriptor register, field uint64) {
	c.callBack(func(t *thread) (value, []value) {
		return t.read(t.get(descriptor).plus(field), word.size), []value{fromInt(t.number), t.get(descriptor)}
	})
}

func (c *compiler) destroyTask(descriptor register) {
	c.when(func(t *thread) bool { return t.hasFlag(t.get(descriptor), hasDestructors) }, func() {
		c.callTask(descriptor, taskDestructors)
	})
	// With a task's memory as it was before, executions merge whichever thread made it. Its descendants may still
	// use it.
	c.emit(func(t *thread) {
		isRunning := t.runtime.current.descriptor.Bits == t.get(descriptor).Bits
		if isRunning && len(t.runtime.started) > 0 || !t.runtime.group.reducesNothing() {
			return
		}
		own := header(t.get(descriptor))
		t.fill(own, t.objectAt(own).size, undef)
	})
}

// suspendFor begins an undeferred task.
func (t *thread) suspendFor(descriptor value) {
	r := &t.runtime
	outer := &suspendedTask{runningTask: r.current, controls: r.controls, chosenTeam: t.chosenTeam, final: t.final}
	r.current = runningTask{descriptor: descriptor, encountering: outer}
	t.final = t.final || t.hasFlag(descriptor, isFinal)
}

func (c *compiler) completeUndeferred(descriptor register) {
	c.destroyTask(descriptor)
	c.emit(func(t *thread) {
		outer := t.runtime.current.encountering
		if outer == nil {
			undefined("an undeferred task is completed that has not begun")
		}
		t.runtime.current = outer.runningTask
		t.runtime.controls = outer.controls
		t.chosenTeam = outer.chosenTeam
		t.final = outer.final
	})
}

// submit starts a task, or runs it. lists has the four arguments that give its dependences, or is nil.
func (c *compiler) submit(descriptor register, isDeferred func(*thread) bool, lists []register) {
	body := c.deferredTask()
	c.when(isDeferred, func() {
		handle := c.temporary()
		c.emit(func(t *thread) {
			dependences := t.dependencesAt(lists)
			task := t.newTask(body, t.get(descriptor))
			task.runtime.current.predecessors = t.runtime.current.predecessorsOf(dependences)
			task.runtime.current.mutexes = t.mutexesOf(dependences)
			t.runtime.current.addDependent(dependences)
			t.act(checker.Action{Kind: checker.Start, Team: []checker.Thread{task}}, handle)
		})
		c.emit(func(t *thread) {
			r := &t.runtime
			r.current.children = append(slices.Clip(r.current.children), t.get(handle).Bits)
			r.started = append(slices.Clip(r.started), startedTask{
				handle:     t.get(handle).Bits,
				descriptor: t.get(descriptor),
			})
			t.work += len(r.started) / 4
		})
	})
	c.when(func(t *thread) bool { return !isDeferred(t) }, func() {
		c.emit(func(t *thread) { t.suspendFor(t.get(descriptor)) })
		c.callTask(descriptor, taskRoutine)
		c.completeUndeferred(descriptor)
	})
}

func (t *thread) newTask(body *function, descriptor value) *thread {
	t.created++
	t.effects++
	descriptor.Deps = checker.Deps{}
	task := &thread{
		module:     t.module,
		frames:     []frame{body.newFrame([]value{descriptor})},
		member:     t.member,
		id:         t.module.threadID(origin{maker: t.id, serial: t.created}),
		chosenTeam: t.chosenTeam,
		freed:      t.freed,
	}
	task.final = t.hasFlag(descriptor, isFinal)
	task.runtime.tasking = tasking{
		current: runningTask{descriptor: descriptor},
		group:   t.runtime.group,
		copies:  t.runtime.copies,
	}
	return task
}

// deferredTask returns the code of a task's thread, which takes the descriptor.
func (c *compiler) deferredTask() *function {
	task := newCompiler(c.Module, &function{})
	task.line = c.line
	descriptor := task.temporary()
	task.params = []register{descriptor}
	eachMutex := func(kind checker.Kind) {
		count := task.compute(func(t *thread) value { return fromInt(len(t.runtime.current.mutexes)) })
		task.countTo(task.constant(number(0)), count, func(i register) {
			task.lock(kind, task.compute(func(t *thread) value { return t.runtime.current.mutexes[t.get(i).Bits] }))
		})
	}
	task.emit(func(t *thread) { t.await(t.runtime.current.predecessors, false) })
	eachMutex(checker.Lock)
	task.callTask(descriptor, taskRoutine)
	task.destroyTask(descriptor)
	eachMutex(checker.Unlock)
	task.emit((*thread).leaveCopies)
	task.act(checker.Action{Kind: checker.Finish})
	return task.function
}

func (t *thread) startGroup() {
	t.runtime.group = &taskGroup{outer: t.runtime.group, first: len(t.runtime.started)}
}

func (c *compiler) endGroup() {
	c.emit(func(t *thread) {
		if t.runtime.group == nil {
			undefined("a taskgroup ends that has not begun")
		}
		var handles []uint64
		for _, task := range t.runtime.started[t.runtime.group.first:] {
			handles = append(handles, task.handle)
		}
		t.await(handles, true)
	})
	c.combineTaskCopies()
	c.emit(func(t *thread) { t.runtime.group = t.runtime.group.outer })
}

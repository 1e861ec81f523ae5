package semantics

import (
	"cmp"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file models libomp's parallel regions, host teams and barriers.

// runtimeState is what the libraries keep for a thread between calls. Its lists are shared, so they are never changed.
type runtimeState struct {
	controls
	region *region // that it is in, or nil
	// floats is set in a deferred task until it is chosen which thread of the team runs it; see settle.
	floats bool

	requested      uint64 // threads for its next team, or zero
	requestedTeams uint64
	requestedLimit uint64
	dispatch
	doacross  *doacross
	reduction reductionMethod // of the one that it is in
	nestLocks []nestLock
	tasking

	statement *outputStatement // of Fortran's that it is in
}

// controls are the internal control variables that a task inherits, as they are where no OMP_ variable is set.
// The default size of a team is thread.chosenTeam.
type controls struct {
	isDynamic   bool
	extraLevels int // how many more than one may be active
	schedule    int // an omp_sched_t, less omp_sched_static
	chunk       int
}

// A region is a parallel region, as the thread that encountered it left things.
type region struct {
	outer         *region
	encountering  member
	host          int // of that thread
	level, active int
	saved         *suspended // in a serialised region
}

// suspended is what a thread takes up again at the end of a serialised region.
type suspended struct {
	runtimeState
	taskContext
	chosenTeam int
}

// levels returns how many regions a thread is in, and how many of those have several threads.
func (r *region) levels() (all, active int) {
	if r == nil {
		return 0, 0
	}
	return r.level, r.active
}

// inside returns the state in which a thread of a new team starts.
func (t *thread) inside(size int) runtimeState {
	r := &region{outer: t.runtime.region, encountering: t.member, host: t.host()}
	r.level, r.active = r.outer.levels()
	r.level++
	if size > 1 {
		r.active++
	}
	return runtimeState{controls: t.runtime.controls, region: r}
}

// inherit gives a new thread, or a task, what it shares with the one that starts it.
func (t *thread) inherit(parent *thread, isTask bool) {
	t.memory = parent.memory
	if !isTask {
		t.runtime = parent.inside(t.size)
		return
	}
	t.runtime.controls = parent.runtime.controls
	t.runtime.region = parent.runtime.region
	t.league = parent.league
	t.runtime.floats = parent.size > 1
}

const unknownHost = -1

// host identifies the thread of the operating system, which has its own thread-local variables.
// libomp keeps the threads of an outermost team for the next.
func (t *thread) host() int {
	r := t.runtime.region
	switch {
	case t.runtime.floats:
		return unknownHost
	case r == nil:
		return 0
	case t.number == 0:
		return r.host
	case r.active == 1 && r.host == 0:
		return t.module.threadID(origin{symbol: "a worker", serial: t.number})
	}
	return t.module.threadID(origin{symbol: "a worker", maker: t.team, serial: t.number})
}

// settle chooses the thread that runs a deferred task, when that starts to matter. The checker still
// lets the task run beside that thread's other work, so a race that it then finds may not be real.
func (c *compiler) settle() {
	floats := func(t *thread) bool { return t.runtime.floats }
	c.when(floats, func() {
		chosen := c.choose(func(t *thread) int { return t.size })
		c.emit(func(t *thread) {
			t.number = int(t.get(chosen).Bits)
			t.runtime.floats = false
			t.doubt = "a task depends on which thread runs it"
		})
	})
}

func init() {
	defineProcedure("__kmpc_push_num_threads", 3, func(t *thread, args []register) {
		t.runtime.requested = uint64(max(0, t.intOf(args[2])))
	})
	defineRoutine("__kmpc_fork_call", 3, (*compiler).fork)
	defineRoutine("__kmpc_fork_call_if", 4, (*compiler).fork)
	defineProcedure("__kmpc_serialized_parallel", 0, func(t *thread, _ []register) { t.serialise() })
	defineProcedure("__kmpc_end_serialized_parallel", 0, func(t *thread, _ []register) { t.endSerialised() })
	defineProcedure("__kmpc_push_num_teams", 4, func(t *thread, args []register) { t.requestTeams(args[2], args[3]) })
	defineProcedure("__kmpc_push_num_teams_51", 5, func(t *thread, args []register) {
		t.requestTeams(args[3], args[4])
	})
	defineRoutine("__kmpc_fork_teams", 3, (*compiler).forkTeams)

	defineRoutine("__kmpc_barrier __kmpc_cancel_barrier", 0, func(c *compiler, call libraryCall) {
		c.teamBarrier(c.liveness.after(call.op))
		c.returnZero(call)
	})
	defineRoutine("__kmpc_flush", 0, func(c *compiler, _ libraryCall) { c.flush() })
	defineFunction("__kmpc_global_thread_num", 0, func(t *thread, _ []register) value { return fromInt(t.number) })
	defineFunction("__kmpc_master", 0, func(t *thread, _ []register) value { return boolean(t.number == 0) })
	defineFunction("__kmpc_masked", 3, func(t *thread, args []register) value {
		return boolean(t.intOf(args[2]) == t.number)
	})
	defineRoutine("__kmpc_single", 0, func(c *compiler, call libraryCall) {
		runs := c.constant(number(1))
		c.when(hasTeam, func() { c.move([]register{runs}, []register{c.takeAll(c.constant(number(1)))}) })
		c.setReturn(call, func(t *thread) value { return t.get(runs) })
	})
	defineRoutine("__kmpc_copyprivate", 6, (*compiler).copyPrivate)
	// Cancellation is off unless OMP_CANCELLATION is set.
	defineConstant(`__kmpc_push_proc_bind __kmpc_end_master __kmpc_end_masked __kmpc_end_single
		__kmpc_cancel __kmpc_cancellationpoint omp_get_cancellation`, 0)
}

func hasTeam(t *thread) bool { return t.size > 1 }

// serialise starts a region that has only this thread.
func (t *thread) serialise() {
	t.runtime.requested = 0
	saved := &suspended{runtimeState: t.runtime, taskContext: t.taskContext, chosenTeam: t.chosenTeam}
	t.runtime = t.inside(1)
	t.runtime.region.saved = saved
	t.runtime.nestLocks = saved.nestLocks
	t.member = member{size: 1, nested: true}
	t.taskContext = taskContext{alone: true}
}

func (t *thread) endSerialised() {
	r := t.runtime.region
	if r == nil || r.saved == nil {
		undefined("a serialised region ends that has not begun")
	}
	inner := t.runtime
	t.member = r.encountering
	t.runtime = r.saved.runtimeState
	t.runtime.nestLocks = inner.nestLocks
	t.taskContext = r.saved.taskContext
	t.chosenTeam = r.saved.chosenTeam
}

// chooseDefaultTeam stands for OMP_NUM_THREADS, which is chosen when it first matters.
func (c *compiler) chooseDefaultTeam(matters func(*thread) bool) {
	c.emit(func(t *thread) { t.chosenTeam = cmp.Or(t.chosenTeam, t.environmentTeam) })
	c.when(func(t *thread) bool { return t.chosenTeam == 0 && matters(t) }, func() {
		choice := c.choose(func(*thread) int { return len(c.Teams) })
		c.emit(func(t *thread) {
			// The first size, which is usually one, shows the fewest flaws, so it comes last.
			t.chosenTeam = c.Teams[int(t.get(choice).Bits+1)%len(c.Teams)]
			t.environmentTeam = t.chosenTeam
			c.DependsOnTeam = true
		})
	})
}

// sizeOfTeam returns the threads that libomp gives a whole program's region.
func (c *compiler) sizeOfTeam(requested register) register {
	isActive := func(t *thread) bool {
		_, active := t.runtime.region.levels()
		return active <= t.runtime.extraLevels
	}
	c.chooseDefaultTeam(func(t *thread) bool { return t.get(requested).Bits == 0 && isActive(t) || c.asksDefaultTeam })
	most := func(t *thread) int {
		size := int(t.get(requested).Bits)
		limit := int(t.league.threadLimit)
		switch {
		case !isActive(t):
			return 1
		case limit > 0 && (size == 0 || size > limit):
			return limit
		case size == 0:
			return t.chosenTeam
		}
		return size
	}
	fewer := c.choose(func(t *thread) int {
		if t.runtime.isDynamic { // under which the load of the machine decides
			return most(t)
		}
		return 1
	})
	return c.compute(func(t *thread) value { return fromInt(most(t) - int(t.get(fewer).Bits)) })
}

// fork compiles __kmpc_fork_call, which takes the outlined function, perhaps a condition, and what to pass on.
func (c *compiler) fork(call libraryCall) {
	passed := call.args[3:]
	hasCondition := strings.HasSuffix(call.name, "_if")
	requested := c.compute(func(t *thread) value {
		threads := t.runtime.requested
		t.runtime.requested = 0
		if hasCondition && t.branchOn(call.args[3]) == 0 {
			threads = 1
		}
		return number(threads)
	})
	if hasCondition {
		passed = passed[1:]
	}
	var size register
	if c.IsProgram {
		size = c.sizeOfTeam(requested)
	} else {
		size = c.teamSize(requested)
	}
	c.when(func(t *thread) bool { return t.get(size).Bits == 1 }, func() {
		c.emit((*thread).serialise)
		c.callOutlined(call.args[2], passed)
		c.emit((*thread).endSerialised)
	})
	c.when(func(t *thread) bool { return t.get(size).Bits != 1 }, func() {
		c.spawn(size, func(register) {
			c.emit(func(t *thread) { t.taskContext = taskContext{} })
			c.callOutlined(call.args[2], passed)
		}, call.args...)
	})
}

// callOutlined passes the address of the thread's number twice, and then the rest.
func (c *compiler) callOutlined(outlined register, passed []register) {
	c.emit(func(t *thread) {
		id := t.push(int32Layout.size, int32Layout.size)
		t.write(id, int32Layout.size, fromInt(t.number))
		t.call(t.functionAt(outlined), append([]value{id, id}, t.all(passed)...), nil)
	})
	c.emit(func(t *thread) { t.popStack(t.stack.below) })
}

func (t *thread) requestTeams(teams, threadLimit register) {
	t.runtime.requestedTeams = uint64(max(0, t.intOf(teams)))
	t.runtime.requestedLimit = uint64(max(0, t.intOf(threadLimit)))
}

// chooseUpTo returns a register with each number from a limit down to one. Of many, it has the last few.
func (c *compiler) chooseUpTo(limit func(*thread) int, what string) register {
	const most = 4
	choice := c.choose(func(t *thread) int {
		if limit(t) > most {
			t.sampled = "only up to four " + what + " were tried"
		}
		return min(limit(t), most)
	})
	return c.compute(func(t *thread) value { return fromInt(min(limit(t), most) - int(t.get(choice).Bits)) })
}

// forkTeams compiles __kmpc_fork_teams. libomp gives no more teams and threads than the machine has processors.
func (c *compiler) forkTeams(call libraryCall) {
	c.chooseDefaultTeam(func(*thread) bool { return true })
	teams := c.chooseUpTo(func(t *thread) int { return max(1, int(t.runtime.requestedTeams)) }, "teams")
	limit := c.chooseUpTo(func(t *thread) int {
		if t.runtime.requestedLimit > 0 {
			return int(t.runtime.requestedLimit)
		}
		return t.chosenTeam
	}, "threads in each team")
	c.emit(func(t *thread) {
		if t.runtime.region != nil {
			unsupported("a teams construct is inside a parallel region")
		}
		t.runtime.requestedTeams = 0
		t.runtime.requestedLimit = 0
	})
	c.spawn(teams, func(register) {
		c.emit(func(t *thread) {
			t.league = league{team: uint64(t.number), teams: uint64(t.size), threadLimit: t.get(limit).Bits}
			t.runtime.region = &region{host: t.host()}
			t.member = member{size: 1}
			t.taskContext = taskContext{alone: true}
		})
		c.callOutlined(call.args[2], call.args[3:])
	}, call.args...)
}

// teamBarrier tells the checker the thread's state, so that executions can merge. live is nil if it is not known.
func (c *compiler) teamBarrier(live *liveSet) {
	c.emit(func(t *thread) {
		t.effects++
		t.forgetTasks()
		if t.size > 1 {
			t.act(checker.Action{Kind: checker.Barrier, State: t.stateHash(live)}, noRegister)
		}
	})
}

// stateHash covers all that may differ between two executions of a team, or is zero if it cannot.
func (t *thread) stateHash(live *liveSet) uint64 {
	r := &t.runtime
	isSimple := r.group == nil && r.statement == nil && len(r.nestLocks) == 0 && r.pending == 0
	if live == nil || !isSimple || !t.module.IsLLVMIR {
		return 0
	}
	hash := t.frame().hash(t.hashOfControls(), live)
	for i := range t.frames {
		f := &t.frames[i]
		hash = mix(mix(mix(hash, uint64(f.id)), uint64(f.pc)), uint64(f.stack.height()))
		if i > 0 && i < len(t.frames)-1 { // the first is a copy of the parent's
			hash = f.hash(hash, f.liveAt[f.pc])
		}
	}
	for s := t.stack; s != nil; s = s.below {
		hash = mix(hash, s.pointer.Bits)
	}
	for _, count := range []int{t.created, t.constructs, t.locks, len(t.freed), int(r.requested)} {
		hash = mix(hash, uint64(count))
	}
	return hash | 1
}

// hashOfControls covers what a thread can set by an omp_ routine, and read back by another.
func (t *thread) hashOfControls() uint64 {
	r := &t.runtime
	hash := boolean(r.isDynamic).Bits
	for _, setting := range [...]int{t.chosenTeam, r.extraLevels, r.schedule, r.chunk, len(r.nestLocks)} {
		hash = mix(hash, uint64(setting))
	}
	return hash
}

// copyPrivate compiles __kmpc_copyprivate, by which the thread that ran a single gives its values to the others.
func (c *compiler) copyPrivate(call libraryCall) {
	own := call.args[3]
	ranSingle := func(t *thread) bool { return t.branchOn(call.args[5]) != 0 }
	c.when(hasTeam, func() {
		slot := c.compute(func(t *thread) value { return t.teamMemory(word.size) })
		c.when(ranSingle, func() { c.store(slot, own, word, checker.Plain) })
		c.teamBarrier(nil)
		c.when(func(t *thread) bool { return !ranSingle(t) }, func() {
			c.callBack(func(t *thread) (value, []value) {
				return t.get(call.args[4]), []value{t.get(own), t.read(t.get(slot), word.size)}
			})
		})
		c.teamBarrier(nil)
	})
}

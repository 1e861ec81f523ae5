package semantics

import (
	"math"
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file models the omp_ routines, locks and critical sections, and threadprivate variables.

func defineQuery(names string, answer func(*thread) int) {
	defineFunction(names, 0, func(t *thread, _ []register) value { return fromInt(answer(t)) })
}

func defineTest(names string, holds func(*thread) bool) {
	defineFunction(names, 0, func(t *thread, _ []register) value { return boolean(holds(t)) })
}

func init() {
	defineRoutine("omp_get_thread_num", 0, func(c *compiler, call libraryCall) {
		c.settle()
		c.setReturn(call, func(t *thread) value { return fromInt(t.number) })
	})
	defineQuery("omp_get_num_threads", func(t *thread) int { return t.size })
	defineQuery("omp_get_level", func(t *thread) int {
		all, _ := t.levels()
		return all
	})
	defineQuery("omp_get_active_level", activeLevels)
	defineTest("omp_in_parallel", func(t *thread) bool { return activeLevels(t) > 0 })
	defineTest("omp_in_final", func(t *thread) bool { return t.final })
	defineRoutine("omp_get_ancestor_thread_num", 1, func(c *compiler, call libraryCall) {
		c.settle()
		c.setReturn(call, func(t *thread) value { return fromInt(t.ancestor(call.args[0]).number) })
	})
	defineFunction("omp_get_team_size", 1, func(t *thread, args []register) value {
		return fromInt(t.ancestor(args[0]).size)
	})
	defineConstant("omp_is_initial_device", 1)
	defineConstant("omp_get_num_devices omp_get_initial_device omp_get_device_num omp_get_default_device "+
		"omp_get_max_task_priority", 0)
	defineControls()
	defineLocks()

	define("llvm.intr.threadlocal.address", func(c *compiler, op *mlir.Op) {
		original := c.reg(op.Operands[0])
		c.settle()
		c.result(op, func(t *thread) value { return t.ownCopy(t.get(original)) })
	})
	defineRoutine("__kmpc_threadprivate_cached", 4, func(c *compiler, call libraryCall) {
		c.settle()
		c.setReturn(call, func(t *thread) value {
			if t.host() == 0 {
				return t.get(call.args[2])
			}
			return t.ownCopy(t.get(call.args[2]))
		})
	})
}

func (t *thread) levels() (all, active int) {
	if t.league.teams > 0 && !t.module.IsLLVMIR {
		unsupported("a thread within omp.teams asks how deeply it is nested")
	}
	return t.runtime.region.levels()
}

func activeLevels(t *thread) int {
	_, active := t.levels()
	return active
}

// ancestor returns the place in its team of the thread that this one descends from at a level.
func (t *thread) ancestor(level register) member {
	wanted := t.intOf(level)
	if deepest, _ := t.levels(); wanted < 0 || wanted > deepest {
		return member{number: -1, size: -1}
	}
	m := t.member
	for r := t.runtime.region; r != nil && r.level > wanted; r = r.outer {
		if r.host == unknownHost {
			unsupported("a region inside a task asks which thread runs the task")
		}
		m = r.encountering
	}
	return m
}

// ownCopy returns a thread's copy of a global variable, which starts with that one's initial value.
func (t *thread) ownCopy(original value) value {
	o := t.objectAt(original)
	if o.global == nil || t.host() == unknownHost {
		unsupported("this use of the threadprivate variable %s is not supported", o.name)
	}
	own := t.module.pointerTo(origin{symbol: o.name, maker: t.host(), serial: 1}, func() object {
		return object{name: "a thread's " + o.name, global: o.global, pending: true}
	})
	return own.plus(original.Bits % (1 << offsetBits))
}

func defineControls() {
	defineRoutine("omp_get_max_threads", 0, func(c *compiler, call libraryCall) {
		c.chooseDefaultTeam(func(*thread) bool { return true })
		c.setReturn(call, func(t *thread) value {
			if t.league.threadLimit > 0 {
				return number(t.league.threadLimit)
			}
			return fromInt(t.chosenTeam)
		})
	})
	defineProcedure("omp_set_num_threads", 1, func(t *thread, args []register) {
		if t.league.threadLimit > 0 {
			unsupported("omp_set_num_threads is called in a teams construct")
		}
		t.chosenTeam = max(1, t.intOf(args[0]))
	})
	defineQuery("omp_get_thread_limit", func(t *thread) int {
		if t.league.threadLimit > 0 {
			unsupported("omp_get_thread_limit is called in a teams construct")
		}
		return math.MaxInt32
	})
	defineProcedure("omp_set_dynamic", 1, func(t *thread, args []register) {
		t.runtime.isDynamic = t.intOf(args[0]) != 0
	})
	defineTest("omp_get_dynamic", func(t *thread) bool { return t.runtime.isDynamic })
	defineConstant("omp_get_supported_active_levels", math.MaxInt32)
	defineQuery("omp_get_max_active_levels", func(t *thread) int { return t.runtime.extraLevels + 1 })
	defineProcedure("omp_set_max_active_levels", 1, func(t *thread, args []register) {
		if levels := t.intOf(args[0]); levels >= 0 {
			t.runtime.extraLevels = levels - 1
		}
	})
	defineTest("omp_get_nested", func(t *thread) bool { return t.runtime.extraLevels > 0 })
	defineProcedure("omp_set_nested", 1, func(t *thread, args []register) {
		if t.intOf(args[0]) == 0 {
			t.runtime.extraLevels = 0
		} else if t.runtime.extraLevels == 0 {
			t.runtime.extraLevels = math.MaxInt32 - 1
		}
	})
	defineProcedure("omp_set_schedule", 2, func(t *thread, args []register) {
		kind := t.intOf(args[0]) - 1
		if kind < 0 || kind >= len(runtimeSchedules) {
			unsupported("omp_set_schedule is given a modifier, or a kind that is not OpenMP's")
		}
		t.runtime.schedule = kind
		t.runtime.chunk = max(0, t.intOf(args[1]))
		if runtimeSchedules[kind] == automatic || kind > 0 && t.runtime.chunk == 0 {
			t.runtime.chunk = 1
		}
	})
	defineProcedure("omp_get_schedule", 2, func(t *thread, args []register) {
		t.write(t.get(args[0]), int32Layout.size, fromInt(t.runtime.schedule+1))
		t.write(t.get(args[1]), int32Layout.size, fromInt(t.runtime.chunk))
	})
}

// A nestLock is an entry for each time that a thread has set one.
type nestLock uint64

func (t *thread) timesSet(lock register) (times int) {
	for _, held := range t.runtime.nestLocks {
		if held == nestLock(t.get(lock).Bits) {
			times++
		}
	}
	return times
}

func (t *thread) holdAgain(lock register) {
	t.runtime.nestLocks = append(slices.Clip(t.runtime.nestLocks), nestLock(t.get(lock).Bits))
}

func defineLocks() {
	locking := func(kind checker.Kind, param int) func(*compiler, libraryCall) {
		return func(c *compiler, call libraryCall) { c.lock(kind, call.args[param]) }
	}
	defineRoutine("__kmpc_critical __kmpc_critical_with_hint", 3, locking(checker.Lock, 2))
	defineRoutine("__kmpc_end_critical", 3, locking(checker.Unlock, 2))
	defineRoutine("omp_set_lock", 1, locking(checker.Lock, 0))
	defineRoutine("omp_unset_lock", 1, locking(checker.Unlock, 0))
	defineProcedure("omp_init_lock omp_init_nest_lock omp_init_lock_with_hint omp_init_nest_lock_with_hint", 1,
		func(t *thread, args []register) { t.write(t.get(args[0]), 1, number(0)) })
	defineConstant("omp_destroy_lock omp_destroy_nest_lock", 0)
	defineRoutine("omp_test_lock", 1, func(c *compiler, call libraryCall) {
		locked := c.tryLock(call.args[0])
		c.setReturn(call, func(t *thread) value { return t.get(locked) })
	})

	isNotHeld := func(lock register) func(*thread) bool { return func(t *thread) bool { return t.timesSet(lock) == 0 } }
	defineRoutine("omp_set_nest_lock", 1, func(c *compiler, call libraryCall) {
		lock := call.args[0]
		c.when(isNotHeld(lock), func() { c.lock(checker.Lock, lock) })
		c.emit(func(t *thread) { t.holdAgain(lock) })
	})
	defineRoutine("omp_unset_nest_lock", 1, func(c *compiler, call libraryCall) {
		lock := call.args[0]
		c.emit(func(t *thread) {
			i := slices.Index(t.runtime.nestLocks, nestLock(t.branchOn(lock)))
			if i < 0 {
				undefined("a nestable lock is unset by a thread that does not hold it")
			}
			t.runtime.nestLocks = slices.Delete(slices.Clone(t.runtime.nestLocks), i, i+1)
		})
		c.when(isNotHeld(lock), func() { c.lock(checker.Unlock, lock) })
	})
	defineRoutine("omp_test_nest_lock", 1, func(c *compiler, call libraryCall) {
		lock := call.args[0]
		locked := c.constant(number(1))
		c.when(isNotHeld(lock), func() { c.move([]register{locked}, []register{c.tryLock(lock)}) })
		c.setReturn(call, func(t *thread) value {
			if t.branchOn(locked) != 0 {
				t.holdAgain(lock)
			}
			return fromInt(t.timesSet(lock))
		})
	})
}

// tryLock returns a register that tells whether it got the lock.
func (c *compiler) tryLock(lock register) register {
	locks := func(_ *thread, old checker.Value) (checker.Value, bool) { return number(1).Value, old.Bits == 0 }
	old, _ := c.update(lock, byteLayout, checker.Acquire, checker.Relaxed, locks)
	return c.compute(func(t *thread) value {
		isFree := t.branchOn(old) == 0
		if isFree {
			t.locks++
		}
		return boolean(isFree)
	})
}

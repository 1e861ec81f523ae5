package semantics

import (
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file models the functions of libc and libomp that a program may call.

// runtimeState is what libomp keeps for a thread between calls.
type runtimeState struct {
	requested uint64 // threads for its next team, or zero
	dispatch
	reduction reductionMethod // of the one that it is in
}

type libraryCall struct {
	name          string
	args, results []register
}

// A routine is a function that a program need not define. Most of libomp's take a source location
// and a thread's number first.
type routine struct {
	params  int // the least that a call must pass
	compile func(*compiler, libraryCall)
}

var library = map[string]routine{}

// defineRoutine adds routines, whose names are separated by spaces.
func defineRoutine(names string, params int, compile func(*compiler, libraryCall)) {
	for name := range strings.FieldsSeq(names) {
		library[name] = routine{params: params, compile: compile}
	}
}

func (c *compiler) callLibrary(call libraryCall) {
	r, known := library[call.name]
	switch {
	case !known:
		unsupported("it calls %s, which the checker does not know", call.name)
	case len(call.args) < r.params || len(call.results) > 1:
		unsupported("it calls %s with another signature than the library's", call.name)
	}
	r.compile(c, call)
}

// setReturn compiles the call's result, which the caller may ignore.
func (c *compiler) setReturn(call libraryCall, result func(*thread) value) {
	c.move(call.results, []register{c.compute(result)})
}

func init() {
	nothing := func(*compiler, libraryCall) {}
	locking := func(kind checker.Kind, param int) func(*compiler, libraryCall) {
		return func(c *compiler, call libraryCall) { c.lock(kind, call.args[param]) }
	}
	defineRoutine("malloc aligned_alloc", 1, func(c *compiler, call libraryCall) {
		size := call.args[len(call.args)-1]
		c.setReturn(call, func(t *thread) value { return t.allocate(t.branchOn(size), 0) })
	})
	defineRoutine("calloc", 2, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value {
			size := t.branchOn(call.args[0]) * t.branchOn(call.args[1])
			return t.allocate(size, 0, 0) // of unknown elements, all zero
		})
	})
	defineRoutine("free", 1, func(c *compiler, call libraryCall) { c.free(call.args[0]) })

	defineRoutine("omp_get_thread_num __kmpc_global_thread_num", 0, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value { return number(uint64(t.number)) })
	})
	defineRoutine("omp_get_num_threads", 0, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value { return number(uint64(t.size)) })
	})
	defineRoutine("__kmpc_push_num_threads", 3, func(c *compiler, call libraryCall) {
		c.emit(func(t *thread) { t.runtime.requested = t.branchOn(call.args[2]) })
	})
	defineRoutine("__kmpc_push_proc_bind", 0, nothing)
	defineRoutine("__kmpc_fork_call", 3, (*compiler).fork)
	defineRoutine("__kmpc_fork_call_if", 4, (*compiler).fork)

	defineRoutine("__kmpc_barrier", 0, func(c *compiler, _ libraryCall) { c.barrier() })
	defineRoutine("__kmpc_flush", 0, func(c *compiler, _ libraryCall) { c.flush() })
	defineRoutine("__kmpc_critical __kmpc_critical_with_hint", 3, locking(checker.Lock, 2))
	defineRoutine("__kmpc_end_critical", 3, locking(checker.Unlock, 2))
	defineRoutine("omp_set_lock", 1, locking(checker.Lock, 0))
	defineRoutine("omp_unset_lock", 1, locking(checker.Unlock, 0))
	defineRoutine("omp_init_lock omp_destroy_lock", 0, nothing)

	defineRoutine("__kmpc_master", 0, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value { return boolean(t.number == 0) })
	})
	defineRoutine("__kmpc_masked", 3, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value { return boolean(t.branchOn(call.args[2]) == uint64(t.number)) })
	})
	defineRoutine("__kmpc_single", 0, func(c *compiler, call libraryCall) {
		pieces := c.takeAll(c.constant(number(1)))
		c.setReturn(call, func(t *thread) value { return t.get(pieces) })
	})
	defineRoutine("__kmpc_end_master __kmpc_end_masked __kmpc_end_single", 0, nothing)

	defineRoutine("__kmpc_reduce __kmpc_reduce_nowait", 7, (*compiler).startReduction)
	defineRoutine("__kmpc_end_reduce __kmpc_end_reduce_nowait", 3, (*compiler).endReduction)
	for _, counter := range []string{"_4", "_4u", "_8", "_8u"} {
		defineRoutine("__kmpc_for_static_init"+counter, 9, (*compiler).staticSchedule)
		defineRoutine("__kmpc_dispatch_init"+counter, 7, (*compiler).startDispatch)
		defineRoutine("__kmpc_dispatch_next"+counter, 6, (*compiler).nextChunk)
	}
	defineRoutine("__kmpc_for_static_fini __kmpc_dispatch_deinit", 0, nothing)
}

// fork compiles __kmpc_fork_call, which takes the outlined function, perhaps a condition, and what to pass on.
func (c *compiler) fork(call libraryCall) {
	outlined := call.args[2]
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
	c.spawn(c.teamSize(requested), func(own register) {
		id := c.compute(func(t *thread) value { return t.allocate(int32Layout.size, int32Layout.size) })
		c.store(id, own, int32Layout, checker.Plain)
		args := append([]register{id, id}, passed...)
		c.emit(func(t *thread) {
			t.taskContext = taskContext{alone: t.size == 1}
			t.call(t.functionAt(outlined), t.all(args), nil)
		})
	}, call.args...)
}

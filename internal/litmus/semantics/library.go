package semantics

import (
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// runtimeState is what libomp keeps for a thread between calls.
type runtimeState struct {
	asked uint64 // threads for its next team, or zero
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

func provide(names string, params int, compile func(*compiler, libraryCall)) {
	for name := range strings.FieldsSeq(names) {
		library[name] = routine{params, compile}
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

func (c *compiler) answer(call libraryCall, result func(*thread) value) {
	c.move(call.results, []register{c.compute(result)})
}

func truth(holds bool) value { return number(map[bool]uint64{true: 1}[holds]) }

var int32Layout = scalar(32, false)

func init() {
	nothing := func(*compiler, libraryCall) {}
	locking := func(kind checker.Kind, param int) func(*compiler, libraryCall) {
		return func(c *compiler, call libraryCall) { c.lock(kind, call.args[param]) }
	}
	provide("malloc aligned_alloc", 1, func(c *compiler, call libraryCall) {
		c.answer(call, func(t *thread) value { return t.allocate(t.decide(call.args[len(call.args)-1]), 0) })
	})
	provide("calloc", 2, func(c *compiler, call libraryCall) {
		c.answer(call, func(t *thread) value { return t.allocate(t.decide(call.args[0])*t.decide(call.args[1]), 0, 0) })
	})
	provide("free", 1, func(c *compiler, call libraryCall) { c.free(call.args[0]) })

	provide("omp_get_thread_num __kmpc_global_thread_num", 0, func(c *compiler, call libraryCall) {
		c.answer(call, func(t *thread) value { return number(uint64(t.number)) })
	})
	provide("omp_get_num_threads", 0, func(c *compiler, call libraryCall) {
		c.answer(call, func(t *thread) value { return number(uint64(t.size)) })
	})
	provide("__kmpc_push_num_threads", 3, func(c *compiler, call libraryCall) {
		c.emit(func(t *thread) { t.runtime.asked = t.decide(call.args[2]) })
	})
	provide("__kmpc_push_proc_bind", 0, nothing)
	provide("__kmpc_fork_call", 3, (*compiler).fork)
	provide("__kmpc_fork_call_if", 4, (*compiler).fork)

	provide("__kmpc_barrier", 0, func(c *compiler, _ libraryCall) { c.barrier() })
	provide("__kmpc_flush", 0, func(c *compiler, _ libraryCall) { c.flush() })
	provide("__kmpc_critical __kmpc_critical_with_hint", 3, locking(checker.Lock, 2))
	provide("__kmpc_end_critical", 3, locking(checker.Unlock, 2))
	provide("omp_set_lock", 1, locking(checker.Lock, 0))
	provide("omp_unset_lock", 1, locking(checker.Unlock, 0))
	provide("omp_init_lock omp_destroy_lock", 0, nothing)

	provide("__kmpc_master", 0, func(c *compiler, call libraryCall) {
		c.answer(call, func(t *thread) value { return truth(t.number == 0) })
	})
	provide("__kmpc_masked", 3, func(c *compiler, call libraryCall) {
		c.answer(call, func(t *thread) value { return truth(t.decide(call.args[2]) == uint64(t.number)) })
	})
	provide("__kmpc_single", 0, func(c *compiler, call libraryCall) {
		pieces := c.takeAll(c.constant(number(1)))
		c.answer(call, func(t *thread) value { return t.get(pieces) })
	})
	provide("__kmpc_end_master __kmpc_end_masked __kmpc_end_single", 0, nothing)

	provide("__kmpc_reduce __kmpc_reduce_nowait", 7, (*compiler).startReduction)
	provide("__kmpc_end_reduce __kmpc_end_reduce_nowait", 3, (*compiler).endReduction)
	for _, counter := range []string{"_4", "_4u", "_8", "_8u"} {
		provide("__kmpc_for_static_init"+counter, 9, (*compiler).staticSchedule)
		provide("__kmpc_dispatch_init"+counter, 7, (*compiler).startDispatch)
		provide("__kmpc_dispatch_next"+counter, 6, (*compiler).nextChunk)
	}
	provide("__kmpc_for_static_fini __kmpc_dispatch_deinit", 0, nothing)
}

// fork takes the outlined function, perhaps a condition, and what to pass on.
func (c *compiler) fork(call libraryCall) {
	outlined, passed := call.args[2], call.args[3:]
	asked := c.compute(func(t *thread) value {
		threads := t.runtime.asked
		t.runtime.asked = 0
		if strings.HasSuffix(call.name, "_if") && t.decide(call.args[3]) == 0 {
			threads = 1
		}
		return number(threads)
	})
	if strings.HasSuffix(call.name, "_if") {
		passed = passed[1:]
	}
	c.spawn(c.teamSize(asked), func(own register) {
		id := c.compute(func(t *thread) value { return t.allocate(int32Layout.size, int32Layout.size) })
		c.store(id, own, int32Layout, checker.Plain)
		args := append([]register{id, id}, passed...)
		c.emit(func(t *thread) {
			t.tasking = tasking{alone: t.size == 1}
			t.call(t.functionAt(outlined), t.all(args), nil)
		})
	}, call.args...)
}

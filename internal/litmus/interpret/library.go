package interpret

import (
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// runtimeState is what libomp keeps for a thread between calls.
type runtimeState struct {
	asked                    uint64 // threads for its next team, or zero
	first, iterations, chunk uint64 // of the loop that it takes chunks of
}

type libraryCall struct {
	name          string
	args, results []register
}

// library has how to compile a call to each function that a program need not define.
// Most of libomp's take a source location and a thread's number first.
var library map[string]func(*compiler, libraryCall)

func (c *compiler) answer(call libraryCall, result func(*thread) value) {
	c.move(call.results, []register{c.compute(result)})
}

func truth(holds bool) value { return number(map[bool]uint64{true: 1}[holds]) }

var int32Layout = scalar(32, false)

func init() {
	const counters = "NAME_4 NAME_4u NAME_8 NAME_8u"
	forEachCounter := func(name string) string { return strings.ReplaceAll(counters, "NAME", name) }
	library = byName(map[string]func(*compiler, libraryCall){
		"malloc aligned_alloc": func(c *compiler, call libraryCall) {
			c.answer(call, func(t *thread) value { return t.allocate(t.decide(call.args[len(call.args)-1]), 0) })
		},
		"calloc": func(c *compiler, call libraryCall) {
			c.answer(call, func(t *thread) value { return t.allocate(t.decide(call.args[0])*t.decide(call.args[1]), 0, 0) })
		},
		"free": func(c *compiler, call libraryCall) { c.free(call.args[0]) },
		"omp_get_thread_num __kmpc_global_thread_num": func(c *compiler, call libraryCall) {
			c.answer(call, func(t *thread) value { return number(uint64(t.number)) })
		},
		"omp_get_num_threads": func(c *compiler, call libraryCall) {
			c.answer(call, func(t *thread) value { return number(uint64(t.size)) })
		},
		"__kmpc_push_num_threads": func(c *compiler, call libraryCall) {
			c.emit(func(t *thread) { t.runtime.asked = t.decide(call.args[2]) })
		},
		"__kmpc_fork_call __kmpc_fork_call_if":                  (*compiler).fork,
		"__kmpc_barrier":                                        func(c *compiler, _ libraryCall) { c.barrier() },
		"__kmpc_flush":                                          func(c *compiler, _ libraryCall) { c.flush() },
		"__kmpc_critical __kmpc_critical_with_hint":             func(c *compiler, call libraryCall) { c.lock(checker.Lock, call.args[2]) },
		"__kmpc_end_critical __kmpc_end_reduce_nowait":          func(c *compiler, call libraryCall) { c.lock(checker.Unlock, call.args[2]) },
		"omp_set_lock":                                          func(c *compiler, call libraryCall) { c.lock(checker.Lock, call.args[0]) },
		"omp_unset_lock":                                        func(c *compiler, call libraryCall) { c.lock(checker.Unlock, call.args[0]) },
		"omp_init_lock omp_destroy_lock __kmpc_dispatch_deinit": func(*compiler, libraryCall) {},
		"__kmpc_master __kmpc_masked": func(c *compiler, call libraryCall) {
			c.answer(call, func(t *thread) value {
				return truth(len(call.args) == 2 && t.number == 0 || len(call.args) == 3 && t.decide(call.args[2]) == uint64(t.number))
			})
		},
		"__kmpc_single": func(c *compiler, call libraryCall) {
			c.answer(call, func(*thread) value { return truth(false) })
			c.shareOut(c.constant(number(1)), func(register) { c.answer(call, func(*thread) value { return truth(true) }) })
		},
		// Of libomp's three ways to reduce, this is the one that it can always take.
		"__kmpc_reduce __kmpc_reduce_nowait": func(c *compiler, call libraryCall) {
			c.lock(checker.Lock, call.args[6])
			c.answer(call, func(*thread) value { return number(1) })
		},
		"__kmpc_end_reduce": func(c *compiler, call libraryCall) {
			c.lock(checker.Unlock, call.args[2])
			c.barrier()
		},
		forEachCounter("__kmpc_for_static_init"): (*compiler).staticSchedule,
		forEachCounter("__kmpc_dispatch_init"):   (*compiler).startDispatch,
		forEachCounter("__kmpc_dispatch_next"):   (*compiler).dispatch,
		"__kmpc_for_static_fini __kmpc_end_master __kmpc_end_masked __kmpc_end_single __kmpc_push_proc_bind": func(*compiler, libraryCall) {},
	})
}

// fork takes the outlined function, perhaps a condition, and what to pass on.
func (c *compiler) fork(call libraryCall) {
	outlined, passed := call.args[2], call.args[3:]
	asked := c.compute(func(t *thread) value {
		threads := t.runtime.asked
		if t.runtime.asked = 0; strings.HasSuffix(call.name, "_if") && t.decide(call.args[3]) == 0 {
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

// counter returns the type of the loop that a call is about.
func (call libraryCall) counter() layout {
	return scalar(map[bool]int{false: 32, true: 64}[strings.Contains(call.name, "_8")], false)
}

// iterations returns how many there are between inclusive bounds, in steps of one.
func iterations(t *thread, l layout, lower, upper, step register) uint64 {
	if t.decide(step) != 1 {
		unsupported("libomp is given a loop whose step is not 1")
	}
	return uint64(max(0, l.signed(t.decide(upper)-t.decide(lower)+1)))
}

// staticSchedule narrows a loop's bounds to the thread's share, as libomp does.
func (c *compiler) staticSchedule(call libraryCall) {
	const chunked, whole = 33, 34
	l, schedule, isLast, step, chunk := call.counter(), call.args[2], call.args[3], call.args[7], call.args[8]
	lower, upper := c.load(call.args[4], l, checker.Plain), c.load(call.args[5], l, checker.Plain)
	from, to, stride, last := c.temporary(), c.temporary(), c.temporary(), c.temporary()
	c.emit(func(t *thread) {
		count, size, own := iterations(t, l, lower, upper, step), uint64(t.size), uint64(t.number)
		first, length, apart := own*(count/size)+min(own, count%size), count/size, count
		if own < count%size {
			length++
		}
		ends := length > 0 && first+length == count
		switch t.decide(schedule) {
		case whole:
		case chunked:
			length = max(1, t.decide(chunk))
			first, apart, ends = own*length, size*length, count > 0 && (count-1)/length%size == own
		default:
			unsupported("libomp's schedule %d is not supported", t.get(schedule).Bits)
		}
		first += t.get(lower).Bits
		t.setAll([]register{from, to, stride, last}, []value{number(l.wrap(first)), number(l.wrap(first + length - 1)), number(l.wrap(apart)), truth(ends)})
	})
	c.store(isLast, last, int32Layout, checker.Plain)
	for i, r := range []register{from, to, stride} {
		c.store(call.args[4+i], r, l, checker.Plain)
	}
}

func (c *compiler) startDispatch(call libraryCall) {
	c.emit(func(t *thread) {
		r := &t.runtime
		r.first, r.iterations, r.chunk = t.decide(call.args[3]), iterations(t, call.counter(), call.args[3], call.args[4], call.args[5]), max(1, t.decide(call.args[6]))
	})
}

// dispatch gives the thread any chunk, or none.
func (c *compiler) dispatch(call libraryCall) {
	chunks := func(t *thread) uint64 { return (t.runtime.iterations + t.runtime.chunk - 1) / max(1, t.runtime.chunk) }
	piece, l := c.take(chunks), call.counter()
	hasOne := func(t *thread) bool { return t.get(piece).Bits < chunks(t) }
	bound := func(later uint64) register {
		return c.compute(func(t *thread) value {
			return number(l.wrap(t.runtime.first + min(t.runtime.iterations, (t.get(piece).Bits+later)*t.runtime.chunk) - later))
		})
	}
	c.when(hasOne, func() {
		c.store(call.args[2], c.compute(func(t *thread) value { return truth(t.get(piece).Bits == chunks(t)-1) }), int32Layout, checker.Plain)
		c.store(call.args[3], bound(0), l, checker.Plain)
		c.store(call.args[4], bound(1), l, checker.Plain)
		c.store(call.args[5], c.constant(number(1)), l, checker.Plain)
	})
	c.answer(call, func(t *thread) value { return truth(hasOne(t)) })
}

package semantics

import (
	"math"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file models how libomp shares out a loop.

// The schedules, as libomp's sched_type numbers them.
const (
	staticChunked  = 33
	staticWhole    = 34
	dynamicChunked = 35
	guidedChunked  = 36
	runtimeChoice  = 37
	automatic      = 38
	guidedSIMD     = 46
	runtimeSIMD    = 47

	monotonic    = 1 << 29
	nonmonotonic = 1 << 30
)

// A dispatch is the loop that a thread takes chunks of.
type dispatch struct {
	chunking
	first   uint64 // the lower bound
	pending uint64 // the chunks that fall to it and that it has not had, as a bit for each
	steals  bool   // whether it may get them in any order
}

// counter returns the type of the loop that a call is about.
func (call libraryCall) counter() layout {
	if strings.Contains(call.name, "_8") {
		return word
	}
	return int32Layout
}

// iterations returns how many there are between inclusive bounds, in steps of one.
func (call libraryCall) iterations(t *thread, lower, upper, step register) uint64 {
	if t.branchOn(step) != 1 {
		unsupported("libomp is given a loop whose step is not 1")
	}
	l := call.counter()
	from := t.branchOn(lower)
	to := t.branchOn(upper)
	isEmpty := l.signed(to) < l.signed(from)
	if strings.HasSuffix(call.name, "u") {
		isEmpty = to < from
	}
	if isEmpty {
		return 0
	}
	count := l.wrap(to - from + 1) // which is zero for 0 to -1, as MLIR gives an empty loop
	if count > math.MaxInt32 {
		unsupported("libomp is given a loop of %d iterations", count)
	}
	return count
}

// chunkSize clamps one that is out of range, as libomp does.
func (call libraryCall) chunkSize(t *thread, chunk register, iterations uint64) uint64 {
	return uint64(max(1, min(call.counter().signed(t.branchOn(chunk)), int64(iterations))))
}

// staticSchedule compiles __kmpc_for_static_init, which narrows a loop's bounds to the thread's share.
func (c *compiler) staticSchedule(call libraryCall) {
	l := call.counter()
	schedule := call.args[2]
	isLast := call.args[3]
	step := call.args[7]
	chunk := call.args[8]
	lowerAt := call.args[4]
	upperAt := call.args[5]
	strideAt := call.args[6]
	lower := c.load(lowerAt, l, checker.Plain)
	upper := c.load(upperAt, l, checker.Plain)
	from := c.temporary()
	to := c.temporary()
	stride := c.temporary()
	last := c.temporary()
	c.emit(func(t *thread) {
		count := call.iterations(t, lower, upper, step)
		size := uint64(t.size)
		own := uint64(t.number)
		first := own*(count/size) + min(own, count%size)
		length := count / size
		apart := count
		if own < count%size {
			length++
		}
		ends := length > 0 && first+length == count
		switch kind := t.branchOn(schedule) &^ (monotonic | nonmonotonic); {
		case kind != staticWhole && kind != staticChunked:
			unsupported("libomp's schedule %d is not supported", kind)
		case kind == staticChunked && size > 1 && count > 0:
			length = call.chunkSize(t, chunk, count)
			first = own * length
			apart = size * length
			ends = (count-1)/length%size == own
		case kind == staticChunked && count == 0:
			apart = 1
		}
		first += t.get(lower).Bits
		t.set(from, number(l.wrap(first)))
		t.set(to, number(l.wrap(first+length-1)))
		t.set(stride, number(l.wrap(apart)))
		t.set(last, boolean(ends))
	})
	c.store(isLast, last, int32Layout, checker.Plain)
	c.store(lowerAt, from, l, checker.Plain)
	c.store(upperAt, to, l, checker.Plain)
	c.store(strideAt, stride, l, checker.Plain)
}

// startDispatch compiles __kmpc_dispatch_init. It chooses which chunks fall to the thread, in every way that they can.
func (c *compiler) startDispatch(call libraryCall) {
	schedule := call.args[2]
	lower := call.args[3]
	upper := call.args[4]
	step := call.args[5]
	chunk := call.args[6]
	count := c.compute(func(t *thread) value {
		d := dispatch{first: t.branchOn(lower)}
		d.iterations = call.iterations(t, lower, upper, step)
		d.size = call.chunkSize(t, chunk, d.iterations)
		maySteal := t.branchOn(schedule)&nonmonotonic != 0 && t.size > 1
		switch kind := t.branchOn(schedule) &^ (monotonic | nonmonotonic); kind {
		case dynamicChunked:
			d.steals = maySteal
		case guidedChunked, guidedSIMD:
			d.guided = true
		case runtimeChoice, runtimeSIMD:
			d.size = 1
			d.steals = maySteal
		case automatic:
			d.size = 1
		default:
			unsupported("libomp's schedule %d is not supported", kind)
		}
		t.runtime.dispatch = d
		return number(d.count())
	})
	pieces := c.takeAll(count)
	c.emit(func(t *thread) { t.runtime.pending = t.get(pieces).Bits })
}

// nextChunk compiles __kmpc_dispatch_next. libomp sets the flag for the last iteration anew
// with each chunk, so a thread that steals one after that iteration no longer has it set.
func (c *compiler) nextChunk(call libraryCall) {
	l := call.counter()
	pending := c.compute(func(t *thread) value { return number(t.runtime.pending) })
	c.setReturn(call, func(t *thread) value { return boolean(t.runtime.pending != 0) })
	c.when(func(t *thread) bool { return t.runtime.pending != 0 }, func() {
		piece := c.takeNext(pending, func(t *thread) bool { return t.runtime.steals })
		isLast := c.compute(func(t *thread) value {
			t.runtime.pending = t.get(pending).Bits
			t.effects++
			return boolean(t.get(piece).Bits == t.runtime.count()-1)
		})
		bound := func(later uint64) register {
			return c.compute(func(t *thread) value {
				return number(l.wrap(t.runtime.first + t.runtime.start(t.get(piece).Bits+later) - later))
			})
		}
		c.store(call.args[2], isLast, int32Layout, checker.Plain)
		c.store(call.args[3], bound(0), l, checker.Plain)
		c.store(call.args[4], bound(1), l, checker.Plain)
		c.store(call.args[5], c.constant(number(1)), l, checker.Plain)
	})
}

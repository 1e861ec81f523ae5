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
	if t.decide(step) != 1 {
		unsupported("libomp is given a loop whose step is not 1")
	}
	l := call.counter()
	from := t.decide(lower)
	to := t.decide(upper)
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

// chunkSize mends one that is out of range, as libomp does.
func (call libraryCall) chunkSize(t *thread, chunk register, iterations uint64) uint64 {
	return uint64(max(1, min(call.counter().signed(t.decide(chunk)), int64(iterations))))
}

// staticSchedule narrows a loop's bounds to the thread's share, as libomp does.
func (c *compiler) staticSchedule(call libraryCall) {
	l := call.counter()
	schedule := call.args[2]
	isLast := call.args[3]
	step := call.args[7]
	chunk := call.args[8]
	lower := c.load(call.args[4], l, checker.Plain)
	upper := c.load(call.args[5], l, checker.Plain)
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
		switch kind := t.decide(schedule) &^ (monotonic | nonmonotonic); {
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
		t.setAll([]register{from, to, stride, last},
			[]value{number(l.wrap(first)), number(l.wrap(first + length - 1)), number(l.wrap(apart)), truth(ends)})
	})
	c.store(isLast, last, int32Layout, checker.Plain)
	for i, r := range []register{from, to, stride} {
		c.store(call.args[4+i], r, l, checker.Plain)
	}
}

// startDispatch settles which chunks fall to the thread, in every way that they can fall.
func (c *compiler) startDispatch(call libraryCall) {
	schedule := call.args[2]
	lower := call.args[3]
	upper := call.args[4]
	step := call.args[5]
	chunk := call.args[6]
	count := c.compute(func(t *thread) value {
		d := dispatch{first: t.decide(lower)}
		d.iterations = call.iterations(t, lower, upper, step)
		d.size = call.chunkSize(t, chunk, d.iterations)
		maySteal := t.decide(schedule)&nonmonotonic != 0 && t.size > 1
		switch kind := t.decide(schedule) &^ (monotonic | nonmonotonic); kind {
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

// nextChunk gives the thread one, or none. libomp sets the flag for the last iteration anew
// with each chunk, so a thread that steals one after that iteration no longer has it set.
func (c *compiler) nextChunk(call libraryCall) {
	l := call.counter()
	pending := c.compute(func(t *thread) value { return number(t.runtime.pending) })
	c.answer(call, func(t *thread) value { return truth(t.runtime.pending != 0) })
	c.when(func(t *thread) bool { return t.runtime.pending != 0 }, func() {
		piece := c.takeNext(pending, func(t *thread) bool { return t.runtime.steals })
		isLast := c.compute(func(t *thread) value {
			t.runtime.pending = t.get(pending).Bits
			t.effects++
			return truth(t.get(piece).Bits == t.runtime.count()-1)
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

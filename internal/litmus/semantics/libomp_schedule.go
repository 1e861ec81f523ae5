package semantics

import (
	"fmt"
	"math"
	"strings"
)

// This file models how libomp shares out a loop.

// The schedules, as libomp's sched_type numbers them.
const (
	staticChunked     = 33
	staticWhole       = 34
	dynamicChunked    = 35
	guidedChunked     = 36
	runtimeChoice     = 37
	automatic         = 38
	guidedSIMD        = 46
	runtimeSIMD       = 47
	withOrdered       = 32 // is added to one of the first six
	distributeChunked = 91
	distributeWhole   = 92

	monotonic    = 1 << 29
	nonmonotonic = 1 << 30
)

// runtimeSchedules are in the order of omp_sched_t.
var runtimeSchedules = []uint64{staticChunked, dynamicChunked, guidedChunked, automatic}

func init() {
	for _, counter := range []string{"_4", "_4u", "_8", "_8u"} {
		defineRoutine("__kmpc_for_static_init"+counter, 9, (*compiler).staticSchedule)
		defineRoutine("__kmpc_dist_for_static_init"+counter, 10, (*compiler).distributedSchedule)
		defineRoutine("__kmpc_dispatch_init"+counter, 7, (*compiler).startDispatch)
		defineRoutine("__kmpc_dispatch_next"+counter, 6, (*compiler).nextChunk)
	}
	defineConstant("__kmpc_for_static_fini __kmpc_dispatch_deinit", 0)
}

// A loopRange is the values of a loop's counter.
type loopRange struct{ first, step, count uint64 }

func (r loopRange) at(iteration uint64) value { return number(r.first + iteration*r.step) }

// counter returns the type of the loop that a call is about.
func (call libraryCall) counter() layout {
	if strings.Contains(call.name, "_8") {
		return word
	}
	return int32Layout
}

// rangeOf takes inclusive bounds.
func (call libraryCall) rangeOf(lower, upper, step uint64) loopRange {
	return rangeBetween(call.counter().format, !strings.HasSuffix(call.name, "u"), lower, upper, step)
}

func rangeBetween(l format, signed bool, lower, upper, step uint64) loopRange {
	r := loopRange{first: lower, step: uint64(l.signed(step))}
	if step == 0 {
		undefined("libomp is given a loop whose step is zero")
	}
	if l.signed(step) < 0 {
		lower, upper, step = upper, lower, -r.step
	}
	if signed && l.signed(upper) < l.signed(lower) || !signed && upper < lower {
		return r
	}
	r.count = l.wrap(l.wrap(upper-lower)/step + 1) // which is zero for 0 to -1, as MLIR gives an empty loop
	if r.count > math.MaxInt32 {
		unsupported("libomp is given a loop of %d iterations", r.count)
	}
	return r
}

// chunkSize clamps one that is out of range, as libomp does.
func (call libraryCall) chunkSize(t *thread, chunk register, iterations uint64) uint64 {
	return uint64(max(1, min(call.counter().signed(t.branchOn(chunk)), int64(iterations))))
}

// A staticPart is a thread's first chunk, in iterations.
type staticPart struct {
	first, length uint64
	apart         uint64 // from its next
	ends          bool   // whether the thread has the last iteration
}

// staticPartOf returns the part of one of so many threads. A chunk of zero divides the loop evenly.
func staticPartOf(count, chunk uint64, number, threads int) staticPart {
	own := uint64(number)
	size := uint64(threads)
	if chunk > 0 && size > 1 && count > 0 {
		return staticPart{first: own * chunk, length: chunk, apart: size * chunk, ends: (count-1)/chunk%size == own}
	}
	p := staticPart{first: own*(count/size) + min(own, count%size), length: count / size, apart: count}
	if own < count%size {
		p.length++
	}
	if chunk > 0 && count == 0 {
		p.apart = 1
	}
	p.ends = p.length > 0 && p.first+p.length == count
	return p
}

// staticBounds has the arguments that the two kinds of static schedule have in common.
type staticBounds struct{ schedule, isLast, lower, upper, stride, step, chunk register }

func (t *thread) readRange(call libraryCall, b staticBounds) loopRange {
	size := call.counter().size
	return call.rangeOf(t.field(t.get(b.lower), 0, size), t.field(t.get(b.upper), 0, size), t.branchOn(b.step))
}

// narrow sets a loop's bounds to the thread's share, and its flag for the last iteration if the loop has that.
func (t *thread) narrow(call libraryCall, b staticBounds, r loopRange, hasLast bool) {
	var chunk uint64
	kind := t.branchOn(b.schedule) &^ (monotonic | nonmonotonic)
	if kind == staticChunked || kind == distributeChunked {
		chunk = call.chunkSize(t, b.chunk, r.count)
	}
	var p staticPart
	switch kind {
	case staticWhole, staticChunked:
		p = staticPartOf(r.count, chunk, t.number, t.size)
	case distributeWhole, distributeChunked:
		p = staticPartOf(r.count, chunk, int(t.league.team), int(t.league.size()))
	default:
		unsupported("libomp's schedule %d is not supported", kind)
	}
	size := call.counter().size
	t.write(t.get(b.isLast), int32Layout.size, boolean(p.ends && hasLast))
	t.write(t.get(b.lower), size, r.at(p.first))
	t.write(t.get(b.upper), size, r.at(p.first+p.length-1))
	t.write(t.get(b.stride), size, number(p.apart*r.step))
}

// staticSchedule compiles __kmpc_for_static_init.
func (c *compiler) staticSchedule(call libraryCall) {
	r := call.args
	b := staticBounds{schedule: r[2], isLast: r[3], lower: r[4], upper: r[5], stride: r[6], step: r[7], chunk: r[8]}
	c.emit(func(t *thread) { t.narrow(call, b, t.readRange(call, b), true) })
}

// distributedSchedule compiles __kmpc_dist_for_static_init, which divides a loop among teams, and then among threads.
func (c *compiler) distributedSchedule(call libraryCall) {
	r := call.args
	b := staticBounds{schedule: r[2], isLast: r[3], lower: r[4], upper: r[5], stride: r[7], step: r[8], chunk: r[9]}
	c.emit(func(t *thread) {
		whole := t.readRange(call, b)
		p := staticPartOf(whole.count, 0, int(t.league.team), int(t.league.size()))
		t.write(t.get(r[6]), call.counter().size, whole.at(p.first+p.length-1))
		t.narrow(call, b, loopRange{first: whole.at(p.first).Bits, step: whole.step, count: p.length}, p.ends)
	})
}

// A dispatch is the loop that a thread takes chunks of.
type dispatch struct {
	loop   loopRange
	chunks chunking
	// The chunks that fall to it and that it has not had are either a bit for each, or those of a static schedule.
	pending uint64
	steals  bool // whether it may get them in any order
	static  staticPart
	ordering
}

// maxChunks is the most for which every way of sharing them out is tried.
const maxChunks = 12

// scheduleOf returns a dispatch's kind without its modifiers, and its chunk size.
func (t *thread) scheduleOf(call libraryCall, iterations uint64) (kind, chunk uint64, isOrdered, maySteal bool) {
	schedule := t.branchOn(call.args[2])
	kind = schedule &^ (monotonic | nonmonotonic)
	chunk = call.chunkSize(t, call.args[6], iterations)
	if isOrdered = kind >= staticChunked+withOrdered && kind <= automatic+withOrdered; isOrdered {
		kind -= withOrdered
	}
	if kind == runtimeChoice && t.module.IsProgram {
		kind = runtimeSchedules[t.runtime.schedule]
		chunk = uint64(t.runtime.chunk)
	}
	return kind, chunk, isOrdered, schedule&nonmonotonic != 0 && !isOrdered
}

// planDispatch returns how many chunks the team must choose the threads of.
func (t *thread) planDispatch(call libraryCall) uint64 {
	loop := call.rangeOf(t.branchOn(call.args[3]), t.branchOn(call.args[4]), t.branchOn(call.args[5]))
	kind, chunk, isOrdered, maySteal := t.scheduleOf(call, loop.count)
	t.runtime.dispatch = dispatch{loop: loop, chunks: chunking{iterations: loop.count, size: chunk}}
	d := &t.runtime.dispatch
	if isOrdered && t.size > 1 {
		d.turns = t.teamMemory(loop.count + 1)
	}
	switch kind {
	case staticWhole:
		chunk = 0
	case staticChunked:
	case dynamicChunked:
		d.steals = maySteal
	case guidedChunked, guidedSIMD:
		d.chunks.guided = true
	case runtimeChoice, runtimeSIMD:
		d.chunks.size = 1
		d.steals = maySteal
	case automatic:
		d.chunks.size = 1
	default:
		unsupported("libomp's schedule %d is not supported", kind)
	}
	if kind != staticWhole && kind != staticChunked && t.size > 1 {
		if d.chunks.count() <= maxChunks {
			return d.chunks.count()
		}
		t.sampled = fmt.Sprintf("line %d: a loop has more than %d chunks, so only one way to share them out was tried",
			t.line(), maxChunks)
		chunk = d.chunks.size
	}
	d.static = staticPartOf(loop.count, chunk, t.number, t.size)
	return 0
}

// startDispatch compiles __kmpc_dispatch_init. It chooses which chunks fall to the thread, in every way that they can.
func (c *compiler) startDispatch(call libraryCall) {
	count := c.compute(func(t *thread) value { return number(t.planDispatch(call)) })
	c.when(func(t *thread) bool { return t.get(count).Bits > 0 }, func() {
		pieces := c.takeAll(count)
		c.emit(func(t *thread) { t.runtime.pending = t.get(pieces).Bits })
	})
}

// nextChunk compiles __kmpc_dispatch_next. libomp sets the flag for the last iteration anew
// with each chunk, so a thread that steals one after that iteration no longer has it set.
func (c *compiler) nextChunk(call libraryCall) {
	size := call.counter().size
	found := c.constant(boolean(false))
	give := func(t *thread, first, end uint64) {
		d := &t.runtime.dispatch
		d.ordering = ordering{turns: d.turns, first: first, next: first, end: end}
		t.write(t.get(call.args[2]), int32Layout.size, boolean(end == d.loop.count))
		t.write(t.get(call.args[3]), size, d.loop.at(first))
		t.write(t.get(call.args[4]), size, d.loop.at(end-1))
		t.write(t.get(call.args[5]), size, number(d.loop.step))
		t.set(found, boolean(true))
		t.effects++
	}
	c.emit(func(t *thread) {
		if p := &t.runtime.static; p.length > 0 && p.first < t.runtime.loop.count {
			give(t, p.first, min(p.first+p.length, t.runtime.loop.count))
			p.first += p.apart
		}
	})
	c.when(func(t *thread) bool { return t.runtime.pending != 0 }, func() {
		pending := c.compute(func(t *thread) value { return number(t.runtime.pending) })
		piece := c.takeNext(pending, func(t *thread) bool { return t.runtime.steals })
		c.emit(func(t *thread) {
			t.runtime.pending = t.get(pending).Bits
			give(t, t.runtime.chunks.start(t.get(piece).Bits), t.runtime.chunks.start(t.get(piece).Bits+1))
		})
	})
	c.setReturn(call, func(t *thread) value { return t.get(found) })
}

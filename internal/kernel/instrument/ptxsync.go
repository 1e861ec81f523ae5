package instrument

// Barriers and warp operations become hooks, in which a thread waits for the others.

import (
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

func (p *pass) emitBarrier(at llvm.Value, o opcode, sources []llvm.Value) (results []llvm.Value, ok bool) {
	if o.has("warp") {
		zero := p.i64.Zero()
		p.callWarp(at, warpCall{
			what: "__syncwarp", operation: device.WarpSync, mask: sources[0], value: zero, selector: zero, bounds: zero,
		})
		return nil, true
	}
	vote := p.i32.Zero()
	if o.has("red") {
		vote = p.b.Cast(llvm.ZExt, p.predicate(sources[len(sources)-1]), p.i32)
		sources = sources[:len(sources)-1]
	}
	// The lower half counts the threads that voted yes, and the upper half all that arrived.
	var counts llvm.Value
	if len(sources) == 1 && sources[0].IsZero() {
		counts = p.blockBarrier(at, o, vote)
	} else {
		counts = p.namedBarrier(at, o, sources, vote)
	}
	result := p.keepLow(counts, 32)
	switch {
	case o.has("and"):
		result = p.bits(p.b.Compare(llvm.Equal, result, p.high(counts)))
	case o.has("or"):
		result = p.bits(p.b.Compare(llvm.NotEqual, result, p.i64.Zero()))
	}
	return []llvm.Value{result}, true
}

func (o opcode) isAligned() bool { return o.is("bar") || o.has("aligned") }

// blockBarrier emits barrier 0 for all the threads of a block, which is what __syncthreads is.
func (p *pass) blockBarrier(at llvm.Value, o opcode, vote llvm.Value) (counts llvm.Value) {
	site := p.site(at, "barrier")
	counts = p.hook("barrier", p.i64, p.word(site), p.flag(o.isAligned()), vote)
	if bypass := bypassOf(at.Block()); o.isAligned() && bypass != 0 {
		p.b.Before(bypass.Body())
		p.hook("skip_barrier", p.Void(), p.word(site))
		p.b.Before(at)
	}
	return counts
}

// namedBarrier emits any other barrier. The sources are its number, and perhaps its count of threads.
func (p *pass) namedBarrier(at llvm.Value, o opcode, sources []llvm.Value, vote llvm.Value) (counts llvm.Value) {
	if p.purpose == ForGPU {
		p.unsupported(at, "it uses a named barrier or one with a count of threads, which runs only on the CPU")
	}
	var flags device.BarrierFlags
	if o.isAligned() {
		flags |= device.BarrierAligned
	}
	if o.has("arrive") {
		flags |= device.BarrierArrives
	}
	threads := p.i32.Zero() // for all
	if len(sources) > 1 {
		threads = p.low(sources[1])
	}
	site := p.word(p.site(at, "barrier"))
	return p.hook("named_barrier", p.i64, site, p.word(int(flags)), p.low(sources[0]), threads, vote)
}

// bypassOf returns the other arm of the branch that leads to the block, if that arm
// can come to the block later. Unlike an early return, it leaves a thread running
// beside those that wait at a barrier in the block.
func bypassOf(block llvm.Block) llvm.Block {
	predecessors := block.Predecessors()
	if len(predecessors) != 1 {
		return 0
	}
	arms := predecessors[0].Targets()
	if len(arms) != 2 {
		return 0
	}
	other := arms[1-slices.Index(arms, block)]
	if !llvm.Reachable([]llvm.Block{other}, llvm.Block.Targets)[block] {
		return 0
	}
	return other
}

// warpOperations has each instruction by its name and its mode.
var warpOperations = map[string]device.WarpOperation{
	"shfl.idx":    device.ShuffleIndex,
	"shfl.up":     device.ShuffleUp,
	"shfl.down":   device.ShuffleDown,
	"shfl.bfly":   device.ShuffleButterfly,
	"vote.all":    device.VoteAll,
	"vote.any":    device.VoteAny,
	"vote.uni":    device.VoteUniform,
	"vote.ballot": device.VoteBallot,
	"match.any":   device.MatchAny,
	"match.all":   device.MatchAll,
	"redux.add":   device.ReduceAdd,
	"redux.min":   device.ReduceMin,
	"redux.max":   device.ReduceMax,
	"redux.and":   device.ReduceAnd,
	"redux.or":    device.ReduceOr,
	"redux.xor":   device.ReduceXor,
}

// warpNouns has what a finding calls each instruction.
var warpNouns = map[string]string{"shfl": "shuffle", "vote": "vote", "match": "match", "redux": "warp reduction"}

func (o opcode) warpOperation() device.WarpOperation {
	switch {
	case o.has("min") && o.has("u32"):
		return device.ReduceUnsignedMin
	case o.has("max") && o.has("u32"):
		return device.ReduceUnsignedMax
	}
	for _, mode := range o[1:] {
		if operation, ok := warpOperations[o.name()+"."+mode]; ok {
			return operation
		}
	}
	panic("package ptx lists " + o.String() + ", which has no warp operation")
}

// A warpCall is the arguments of the hook irsift_warp.
type warpCall struct {
	what             string // for the site
	operation        device.WarpOperation
	mask, value      llvm.Value
	selector, bounds llvm.Value // of a shuffle
}

func (p *pass) emitWarp(at llvm.Value, o opcode, sources []llvm.Value) []llvm.Value {
	call := warpCall{
		what:      warpNouns[o.name()],
		operation: o.warpOperation(),
		mask:      sources[len(sources)-1],
		value:     sources[0],
		selector:  p.i64.Zero(),
		bounds:    p.i64.Zero(),
	}
	switch {
	case o.is("vote"):
		call.value = p.keepLow(call.value, 1)
	case !o.has("b64"):
		call.value = p.keepLow(call.value, 32)
	}
	if o.is("shfl") {
		call.selector = sources[1]
		call.bounds = sources[2]
	}
	result := p.callWarp(at, call) // with any predicate in its upper half
	return []llvm.Value{p.keepLow(result, 32), p.high(result)}
}

// emitElect chooses the first lane of the mask. It returns that lane, and whether it is this one.
func (p *pass) emitElect(in instruction) []llvm.Value {
	zero := p.i64.Zero()
	lanes := p.callWarp(in.at, warpCall{
		what: "elect.sync", operation: device.VoteBallot, mask: in.sources[0], value: p.i64.Const(1),
		selector: zero, bounds: zero,
	})
	first := p.b.Call(p.module.Intrinsic("llvm.cttz", p.i64), lanes, p.Int(1).Zero())
	return []llvm.Value{first, p.bits(p.b.Compare(llvm.Equal, first, p.lane()))}
}

func (p *pass) callWarp(at llvm.Value, call warpCall) llvm.Value {
	site := p.word(p.site(at, call.what))
	operation := p.word(int(call.operation))
	mask := p.low(call.mask)
	return p.hook("warp", p.i64, site, operation, mask, call.value, p.low(call.selector), p.low(call.bounds))
}

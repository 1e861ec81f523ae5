package instrument

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

func (p *pass) emitBarrier(at llvm.Value, o opcode, sources []llvm.Value) ([]llvm.Value, bool) {
	if o.has("warp") {
		p.warp(at, "__syncwarp", 0, sources[0], p.i64.Zero(), p.i64.Zero(), p.i64.Zero())
		return nil, true
	}
	// Named barriers are not supported.
	if !sources[0].IsZero() {
		return nil, false
	}
	vote := p.i32.Zero()
	if o.has("red") {
		vote = p.b.Cast(llvm.ZExt, p.truth(sources[1]), p.i32)
	}
	site := p.site(at, "barrier", 0)
	aligned := o[0] == "bar" || o.has("aligned")
	tally := p.hook("barrier", p.i64, p.word(site), p.flag(aligned), vote)
	if around := bypassOf(at.Block()); aligned && around != 0 {
		p.b.Before(around.Body())
		p.hook("skip_barrier", p.Void(), p.word(site))
		p.b.Before(at)
	}
	yes := p.bits(p.low(tally))
	switch {
	case o.has("and"):
		yes = p.bits(p.b.Compare(llvm.Equal, yes, p.high(tally)))
	case o.has("or"):
		yes = p.bits(p.b.Compare(llvm.NotEqual, yes, p.i64.Zero()))
	}
	return []llvm.Value{yes}, true
}

// warpOperations are in the order of WarpOperation in hooks.h.
var warpOperations = []string{
	"sync", "shfl.idx", "shfl.up", "shfl.down", "shfl.bfly", "vote.all", "vote.any", "vote.uni", "vote.ballot", "match.any", "match.all",
	"redux.add", "redux.min", "redux.max", "redux.umin", "redux.umax", "redux.and", "redux.or", "redux.xor",
}

func (p *pass) emitWarp(at llvm.Value, o opcode, sources []llvm.Value) []llvm.Value {
	operation := slices.IndexFunc(warpOperations, func(name string) bool {
		family, mode, _ := strings.Cut(name, ".")
		return family == o[0] && o.has(mode)
	})
	if o.has("min", "max") && o.has("u32") {
		operation += 2
	}
	value, selector, bounds := sources[0], p.i64.Zero(), p.i64.Zero()
	switch {
	case o[0] == "vote":
		value = p.bits(p.truth(value))
	case !o.has("b64"):
		value = p.bits(p.low(value))
	}
	if o[0] == "shfl" {
		selector = sources[1]
		bounds = sources[2]
	}
	what := map[string]string{"shfl": "shuffle", "vote": "vote", "match": "match", "redux": "warp reduction"}[o[0]]
	result := p.warp(at, what, operation, sources[len(sources)-1], value, selector, bounds)
	return []llvm.Value{p.bits(p.low(result)), p.high(result)}
}

func (p *pass) warp(at llvm.Value, what string, operation int, mask, value, selector, bounds llvm.Value) llvm.Value {
	return p.hook("warp", p.i64, p.word(p.site(at, what, 0)), p.word(operation), p.low(mask), value, p.low(selector), p.low(bounds))
}

// bypassOf returns the other arm of the branch that leads to the block, if that arm
// can come to the block later. Unlike an early return, it leaves a thread running
// beside those that wait at a barrier in the block.
func bypassOf(block llvm.Block) llvm.Block {
	sources := block.Predecessors()
	if len(sources) != 1 || len(sources[0].Targets()) != 2 {
		return 0
	}
	arms := sources[0].Targets()
	other := arms[1-slices.Index(arms, block)]
	seen := map[llvm.Block]bool{}
	for frontier := []llvm.Block{other}; len(frontier) > 0; frontier = frontier[1:] {
		if next := frontier[0]; !seen[next] {
			seen[next], frontier = true, append(frontier, next.Targets()...)
		}
	}
	if !seen[block] {
		return 0
	}
	return other
}

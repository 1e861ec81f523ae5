package instrument

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/device"
	"github.com/irsift/irsift/internal/llvm"
)

// An opcode is a PTX instruction's name and modifiers: {"add", "rn", "f32"}.
type opcode []string

func (o opcode) has(modifiers ...string) bool {
	return slices.ContainsFunc(o[1:], func(m string) bool { return slices.Contains(modifiers, m) })
}

// first returns the position in choices of the first one that the opcode has, or -1.
func (o opcode) first(choices ...string) int {
	return slices.IndexFunc(choices, func(choice string) bool { return o.has(choice) })
}

// emit translates one PTX instruction. Sources and results are i64 bit patterns.
func (p *pass) emit(at llvm.Value, o opcode, sources []llvm.Value) (results []llvm.Value, ok bool) {
	switch o[0] {
	case "ld", "ldu", "st", "atom", "red":
		return p.emitMemory(o, sources)
	case "shfl", "vote", "match", "redux":
		return p.emitWarp(at, o, sources)
	case "bar", "barrier":
		return p.emitBarrier(at, o, sources)
	case "activemask":
		return []llvm.Value{p.bits(p.hook("active_mask", p.i32, p.word(p.site(at, "__activemask", 0))))}, true
	case "membar", "fence":
		p.fence(!o.has("cta"))
		return nil, true
	case "isspacep":
		// In the order of the runtime's irsift_space.
		space := o.first("global", "shared", "", "const", "local")
		actual := p.hook("space", p.i32, sources[0])
		return []llvm.Value{p.bits(p.b.Compare(llvm.Equal, actual, p.word(space)))}, space >= int(abi.Global)
	case "cvta":
		return sources, o.has("u64") // every pointer is generic here
	case "selp":
		return []llvm.Value{p.b.Select(p.truth(sources[2]), sources[0], sources[1])}, true
	case "trap", "brkpt":
		p.stopIf(p.Int(1).Const(1), p.site(at, "trap", 0), device.Assertion)
		return nil, true
	case "nanosleep", "prefetch", "prefetchu", "griddepcontrol":
		return nil, true
	default:
		return p.emitArithmetic(o, sources)
	}
}

func (p *pass) truth(bits llvm.Value) llvm.Value { return p.b.Cast(llvm.Trunc, bits, p.Int(1)) }
func (p *pass) low(bits llvm.Value) llvm.Value   { return p.b.Cast(llvm.Trunc, bits, p.i32) }
func (p *pass) high(bits llvm.Value) llvm.Value {
	return p.b.Binary(llvm.LShr, bits, p.i64.Const(32))
}

// specials are in the order of the runtime's irsift_special.
var specials = []string{
	"tid.x", "tid.y", "tid.z", "ctaid.x", "ctaid.y", "ctaid.z", "ntid.x", "ntid.y", "ntid.z", "nctaid.x", "nctaid.y", "nctaid.z",
	"thread", "dynamic_smem_size", "clock",
}

// isUsersOwn reports whether the user wrote the call that the instruction is
// inlined from. Libraries read y and z whatever the launch's shape.
func (p *pass) isUsersOwn(at llvm.Value) bool {
	here := p.Location(at)
	if here.Metadata == 0 || here.InlinedAt().Metadata == 0 {
		return true
	}
	return len(p.chain(here.InlinedAt())) > len(p.chain(here.InlinedAt().InlinedAt()))
}

// special reads a special register.
func (p *pass) special(at llvm.Value, name string) llvm.Value {
	if which := slices.Index(specials, name); which >= 0 {
		if level := which / 3; level < len(p.kernel.Dimensions) && (which%3 == 0 || p.isUsersOwn(at)) {
			p.kernel.Dimensions[level] = max(p.kernel.Dimensions[level], 1+which%3)
		}
		return p.bits(p.hook("special", p.i32, p.word(which)))
	}
	number := func(n uint64) llvm.Value { return p.i64.Const(n) }
	below := func(extra uint64) llvm.Value { // the lanes before this one, and extra more
		return p.b.Binary(llvm.Sub, p.b.Binary(llvm.Shl, number(1<<extra), p.special(at, "laneid")), number(1))
	}
	switch strings.ReplaceAll(name, ".", "_") {
	case "laneid":
		return p.b.Binary(llvm.And, p.special(at, "thread"), number(31))
	case "warpid":
		return p.b.Binary(llvm.LShr, p.special(at, "thread"), number(5))
	case "warpsize":
		return number(32)
	case "smid":
		return number(0)
	case "nsmid":
		return number(1)
	case "clock64", "globaltimer":
		return p.special(at, "clock")
	case "lanemask_lt":
		return below(0)
	case "lanemask_le":
		return below(1)
	case "lanemask_eq":
		return p.b.Binary(llvm.Xor, below(0), below(1))
	case "lanemask_ge":
		return p.b.Binary(llvm.Xor, below(0), number(1<<32-1))
	case "lanemask_gt":
		return p.b.Binary(llvm.Xor, below(1), number(1<<32-1))
	}
	if strings.HasPrefix(name, "envreg") {
		p.refuse(at, "it synchronises the grid, which needs a cooperative launch")
	}
	p.refuse(at, "it reads the special register %%%s", name)
	return 0
}

func (p *pass) emitBarrier(at llvm.Value, o opcode, sources []llvm.Value) ([]llvm.Value, bool) {
	if o.has("warp") {
		p.warp(at, "__syncwarp", 0, sources[0], p.i64.Zero(), p.i64.Zero(), p.i64.Zero())
		return nil, true
	}
	// Named barriers, and those for part of a block, are not supported.
	reduces, operands, vote := o.has("red"), 1, p.i32.Zero()
	if reduces {
		operands = 2
	}
	if o.has("arrive", "count", "cluster") || len(sources) != operands || !sources[0].IsZero() {
		return nil, false
	}
	if reduces {
		vote = p.low(sources[1])
	}
	site, aligned := p.site(at, "barrier", 0), o[0] == "bar" || o.has("aligned")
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

// warpOperations are in the order of the runtime's warp.c.
var warpOperations = []string{
	"sync", "shfl.idx", "shfl.up", "shfl.down", "shfl.bfly", "vote.all", "vote.any", "vote.uni", "vote.ballot", "match.any", "match.all",
	"redux.add", "redux.min", "redux.max", "redux.umin", "redux.umax", "redux.and", "redux.or", "redux.xor",
}

func (p *pass) emitWarp(at llvm.Value, o opcode, sources []llvm.Value) ([]llvm.Value, bool) {
	operation := slices.IndexFunc(warpOperations, func(name string) bool {
		family, mode, _ := strings.Cut(name, ".")
		return family == o[0] && o.has(mode)
	})
	if operation < 0 || !o.has("sync") || o[0] == "redux" && o.has("f32") {
		return nil, false
	}
	if o.has("min", "max") && o.has("u32") {
		operation += 2
	}
	value, selector, bounds := sources[0], p.i64.Zero(), p.i64.Zero()
	if !o.has("b64") {
		value = p.bits(p.low(value))
	}
	if o[0] == "shfl" {
		selector, bounds = sources[1], sources[2]
	}
	what := map[string]string{"shfl": "shuffle", "vote": "vote", "match": "match", "redux": "warp reduction"}[o[0]]
	result := p.warp(at, what, operation, sources[len(sources)-1], value, selector, bounds)
	return []llvm.Value{p.bits(p.low(result)), p.high(result)}, true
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

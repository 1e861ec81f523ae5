package instrument

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// An opcode is a PTX instruction's name and modifiers: {"add", "rn", "f32"}.
type opcode []string

func (o opcode) String() string { return strings.Join(o, ".") }

func (o opcode) has(modifiers ...string) bool {
	return slices.ContainsFunc(o[1:], func(m string) bool { return slices.Contains(modifiers, m) })
}

// first returns the position in choices of the first one that the opcode has, or -1.
func (o opcode) first(choices ...string) int {
	return slices.IndexFunc(choices, func(choice string) bool { return o.has(choice) })
}

// implements reports whether package ptx lists the instruction. No other may be emitted.
func (p *pass) implements(at llvm.Value, o opcode, sources int) bool {
	if (o[0] == "shfl" || o[0] == "vote") && !o.has("sync") {
		p.refuse(at, "it uses a shuffle or a vote without _sync, "+
			"which relies on lanes that run in step, as they did before Volta")
	}
	return ptx.Implements(o, sources)
}

// emit translates one PTX instruction. Sources and results are i64 bit patterns.
func (p *pass) emit(at llvm.Value, o opcode, sources []llvm.Value) (results []llvm.Value, ok bool) {
	switch o[0] {
	case "ld", "ldu", "st", "atom", "red":
		return p.emitMemory(o, sources), true
	case "shfl", "vote", "match", "redux":
		return p.emitWarp(at, o, sources), true
	case "bar", "barrier":
		return p.emitBarrier(at, o, sources)
	case "activemask":
		return []llvm.Value{p.bits(p.hook("active_mask", p.i32, p.word(p.site(at, "__activemask", 0))))}, true
	case "membar", "fence":
		if o.has("acquire") {
			p.acquire(o)
		} else {
			p.fence(!o.has("cta"))
		}
		return nil, true
	case "isspacep":
		// In the order of Space in hooks.h.
		space := slices.Index([]string{"global", "shared", "", "const", "local"}, strings.TrimSuffix(o[1], "::cta"))
		actual := p.hook("space", p.i32, sources[0])
		return []llvm.Value{p.bits(p.b.Compare(llvm.Equal, actual, p.word(space)))}, true
	case "cvta":
		return sources, true // every pointer is generic here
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
	"thread", "dynamic_smem_size",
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
	case "clock", "clock64", "globaltimer":
		return p.hook("clock", p.i64)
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
		if !matters(at) { // this_grid() reads these, but only its sync() uses them
			return number(0)
		}
		p.refuse(at, "it synchronises the grid, which needs a cooperative launch")
	}
	p.refuse(at, "it reads the special register %%%s", name)
	return 0
}

// reshaping are the instructions that put a pointer together, and move it between the fields of structs.
var reshaping = []llvm.Opcode{llvm.ZExt, llvm.Trunc, llvm.Shl, llvm.And, llvm.Or, llvm.IntToPtr, llvm.PtrToInt, llvm.InsertValue, llvm.ExtractValue}

// matters reports whether anything else comes of a value.
func matters(v llvm.Value) bool {
	return slices.ContainsFunc(v.Users(), func(user llvm.Value) bool { return !slices.Contains(reshaping, user.Opcode()) || matters(user) })
}

package instrument

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// hints are intrinsics that change nothing in a correct program, and let LLVM
// erase the bugs of another.
var hints = []string{"llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.prefetch", "llvm.nvvm.prefetch"}

// lower replaces an instruction that only a GPU understands, or refuses the kernel.
func (p *pass) lower(v llvm.Value) {
	always := p.Int(1).Const(1)
	switch v.Opcode() {
	case llvm.Unreachable:
		p.b.Before(v)
		p.stopIf(always, p.site(v, "point that it promises never to reach", 0), device.Assertion)
		return
	case llvm.Fence:
		p.b.Before(v)
		p.fence(!strings.Contains(v.String(), `syncscope("block")`))
		return
	case llvm.Call:
		p.b.Before(v)
	default:
		return
	}
	callee, name := v.Callee(), v.CalleeName()
	var result llvm.Value
	switch {
	case callee.Kind() == llvm.InlineAsmValue:
		result = p.lowerAssembly(v)
	case slices.ContainsFunc(hints, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
	case strings.HasPrefix(name, "llvm.nvvm."):
		result = p.lowerIntrinsic(v, strings.TrimPrefix(name, "llvm.nvvm."))
	case name == "__assertfail":
		site := p.site(v, "assertion", 0)
		p.kernel.Sites[site-1].Assertion = p.literal(v.Operand(0))
		p.stopIf(always, site, device.Assertion)
	case name == "llvm.trap" || name == "llvm.debugtrap":
		p.stopIf(always, p.site(v, "trap", 0), device.Assertion)
	case name == "vprintf":
		p.hook("print", p.Void(), p.bits(v.Operand(0)), p.bits(v.Operand(1)))
		result = p.i32.Zero()
	case name == "llvm.readcyclecounter":
		result = p.special(v, "clock64")
	case name == "" || !callee.IsDeclaration() || strings.HasPrefix(name, "llvm.") || p.provided[name]:
		return
	default:
		p.refuse(v, "it calls %s, %s", plainName(name), whyUndefined(name))
	}
	if result != 0 {
		v.ReplaceWith(result)
	}
	v.Erase()
}

func whyUndefined(name string) string {
	switch {
	case strings.HasPrefix(name, "__nv_"):
		return "which needs the libdevice of a CUDA toolkit"
	case strings.Contains(name, "cuda") || name == "malloc" || name == "free":
		return "and the device runtime is not supported"
	default:
		return "which this file does not define"
	}
}

var mangledName = regexp.MustCompile(`^_ZL?(\d+)`)

// plainName demangles the name of a function outside namespaces and classes.
func plainName(symbol string) string {
	match := mangledName.FindStringSubmatch(symbol)
	if match == nil {
		return symbol
	}
	length, _ := strconv.Atoi(match[1])
	rest := symbol[len(match[0]):]
	return rest[:min(length, len(rest))]
}

func (p *pass) fence(wholeDevice bool) { p.hook("fence", p.Void(), p.flag(wholeDevice)) }

func (p *pass) flag(on bool) llvm.Value {
	if on {
		return p.word(1)
	}
	return p.word(0)
}

// aggregate returns the results as a value of the type, which may be a struct or void.
func (p *pass) aggregate(t llvm.Type, results []llvm.Value) llvm.Value {
	switch t.Kind() {
	case llvm.VoidKind:
		return 0
	case llvm.StructKind:
		whole := t.Zero()
		for i, field := range t.Fields() {
			whole = p.b.Insert(whole, p.fromBits(results[i], field), i)
		}
		return whole
	default:
		return p.fromBits(results[0], t)
	}
}

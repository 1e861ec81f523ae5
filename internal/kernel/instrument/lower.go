package instrument

// Lowering replaces what only a GPU understands with plain IR and calls to hooks.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// hints are intrinsics that change nothing in a correct program, and let LLVM
// erase the bugs of another.
var hints = []string{
	"llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.prefetch", "llvm.nvvm.prefetch",
}

func isHint(name string) bool {
	return slices.ContainsFunc(hints, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (p *pass) lower(v llvm.Value) {
	switch v.Opcode() {
	case llvm.Unreachable:
		p.b.Before(v)
		p.abort(p.site(v, "point that it promises never to reach"))
	case llvm.Fence:
		if !hasThreadScope(v) {
			p.b.Before(v)
			p.fence(v.Order(), hasBlockScope(v))
		}
		v.Erase()
	case llvm.Call:
		p.b.Before(v)
		p.lowerCall(v)
	}
}

func (p *pass) lowerCall(call llvm.Value) {
	callee := call.Callee()
	name := call.CalleeName()
	var result llvm.Value
	switch {
	case strings.HasPrefix(name, placeholderPrefix):
		result = p.lowerPlaceholder(call, p.placeholders[name])
	case isHint(name): // is only erased
	case strings.HasPrefix(name, "llvm.nvvm."):
		result = p.lowerIntrinsic(call, strings.TrimPrefix(name, "llvm.nvvm."))
	case name == scopeMarker:
		result = p.lowerScopeMarker(call)
	case name == "__assertfail":
		site := p.site(call, "assertion")
		p.kernel.Sites[site-1].Assertion = p.literal(call.Operand(0))
		p.abort(site)
	case name == doesNotCompile:
		panic(unsupportedf("it does not compile: %s", p.literal(call.Operand(0))))
	case name == "llvm.trap" || name == "llvm.debugtrap":
		p.abort(p.site(call, "trap"))
	case name == "vprintf":
		p.hook("print", p.Void(), p.bits(call.Operand(0)), p.bits(call.Operand(1)))
		result = p.i32.Zero()
	case name == "llvm.readcyclecounter":
		result = p.readSpecial(call, "clock64")
	case name == "" || !callee.IsDeclaration() || strings.HasPrefix(name, "llvm.") || p.libcFunctions[name]:
		return // a CPU can make this call as it is
	default:
		p.unsupported(call, "it calls %s, %s", demangled(name), whyUndefined(name))
	}
	if result != 0 {
		call.ReplaceWith(result)
	}
	call.Erase()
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

// doesNotCompile is what the front end calls in place of a body that has an error.
const doesNotCompile = "irsift_does_not_compile"

// Package instrument rewrites a kernel's NVPTX IR so that memory accesses, special
// registers, barriers and warp operations go through the hooks of a runtime.
//
// It runs before optimisation, which would erase bugs. It first inlines all that it
// can, so that each site has its own call chain and an index can be followed back
// to the arithmetic that made it.
package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
)

// Entry is the function that a runtime calls for each thread, with the parameters.
const Entry = "irsift_thread"

// A Purpose is the device that a kernel is instrumented for.
type Purpose bool

// The purposes.
const (
	ForCPU Purpose = false
	ForGPU Purpose = true
)

// A pass is the state of instrumenting one kernel.
type pass struct {
	llvm.Context
	Unit
	purpose  Purpose
	module   llvm.Module
	b        llvm.Builder
	kernel   *abi.Kernel
	i32, i64 llvm.Type

	provided   map[string]bool       // functions of the C library
	literals   map[int]string        // the text of string constants, by object
	siteBlocks []llvm.Block          // of each site
	strength   map[llvm.Value]uint64 // the flags of accesses that PTX made atomic or volatile
	atomics    []atomicUpdate        // of the function that is being rewritten
	origins    map[llvm.Value]origin
	chains     map[llvm.Location][]abi.Frame
	accesses   int // that have a feature
	granule    uint64
	stackBytes uint64
	locals     int
}

// A refusal ends instrumentation, by a panic that Kernel recovers.
type refusal string

func (p *pass) refuse(at llvm.Value, format string, args ...any) {
	panic(refusal(fmt.Sprintf("%s (%v)", fmt.Sprintf(format, args...), p.frames(at)[0])))
}

// Kernel returns a module with one kernel, instrumented. For either purpose it has
// this machine's data layout, so that the two are inlined and numbered alike. If
// the kernel has a Refusal, the module is of no use.
func (u Unit) Kernel(context llvm.Context, symbol string, purpose Purpose) (llvm.Module, abi.Kernel, error) {
	module, err := context.Parse("kernel", u.Bitcode)
	if err != nil {
		return 0, abi.Kernel{}, err
	}
	fn := module.Function(symbol)
	kernel := describe(module, fn)
	if kernel.Refusal != "" {
		return module, kernel, nil
	}
	kernel, err = u.instrument(module, fn, kernel, purpose)
	return module, kernel, err
}

func (u Unit) instrument(module llvm.Module, fn llvm.Value, signature abi.Kernel, purpose Purpose) (kernel abi.Kernel, err error) {
	machine, err := llvm.NewHostMachine(2)
	if err != nil {
		return signature, err
	}
	defer machine.Dispose()
	kernel = signature
	context := module.Context()
	bare := kernel
	p := &pass{
		Context: context, Unit: u, purpose: purpose, module: module, b: context.NewBuilder(), kernel: &kernel,
		i32: context.Int(32), i64: context.Int(64), granule: maxGranule,
		provided: map[string]bool{}, literals: map[int]string{}, strength: map[llvm.Value]uint64{},
		origins: map[llvm.Value]origin{}, chains: map[llvm.Location][]abi.Frame{},
	}
	defer p.b.Dispose()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			kernel = bare
			kernel.Refusal = string(cause)
		default:
			panic(cause)
		}
	}()
	if err := p.flatten(fn, machine); err != nil {
		return kernel, err
	}
	p.tagVariables()
	// Dead branches go, so that what they use is not refused. Nothing is speculated.
	const prune = "function(sccp,simplifycfg<bonus-inst-threshold=0;no-speculate-blocks;no-simplify-cond-branch>,break-crit-edges),globaldce"
	if err := module.RunPasses(prune, 0); err != nil {
		return kernel, err
	}
	p.rewrite()
	module.StripDebugInfo()
	if err := module.Verify(); err != nil {
		return kernel, fmt.Errorf("internal error: instrumenting %s gave invalid IR: %w", kernel.Name, err)
	}
	return kernel, nil
}

func (p *pass) rewrite() {
	functions := p.definitions()
	edges := p.numberEdges(functions)
	comparisons := p.inputComparisons(functions)
	for _, fn := range functions {
		locals := p.localsOf(fn)
		for _, instruction := range fn.Instructions() {
			p.lower(instruction)
		}
		p.checkAccesses(fn)
		p.finishAtomics()
		p.defineArithmetic(fn)
		p.tagLocals(fn, locals)
	}
	p.addFeedback(functions, edges, comparisons)
	for _, fn := range functions {
		if p.purpose == ForGPU {
			p.adaptToGPU(fn)
		}
	}
	define := func(name string, value int) { p.module.AddConstant("irsift_"+name, p.word(value)) }
	define("granule", int(p.granule))
	define("stack_bytes", p.stackSize(len(functions) > 1))
	depth, stack := p.limitCalls(len(functions) > 1)
	define("most_depth", depth)
	define("most_stack", stack)
	define("most_locals", min(p.locals*(1+depth), maxLocals))
	define("uses_warps", p.countHooks("warp", "active_mask"))
	define("edge_count", p.kernel.Edges)
	define("feature_count", p.kernel.Features)
	define("comparison_count", len(p.kernel.Comparisons))
	define("variable_count", len(p.kernel.Variables))
}

func (p *pass) definitions() []llvm.Value {
	return slices.DeleteFunc(p.module.Functions(), llvm.Value.IsDeclaration)
}

// hook calls a function of the runtime, whose signature the arguments give.
func (p *pass) hook(name string, result llvm.Type, args ...llvm.Value) llvm.Value {
	return p.b.Call(p.module.Declare("irsift_"+name, llvm.SignatureOf(result, args)), args...)
}

// countHooks returns how many of the hooks the kernel calls.
func (p *pass) countHooks(names ...string) int {
	return len(slices.DeleteFunc(names, func(name string) bool { return p.module.Function("irsift_"+name) == 0 }))
}

func (p *pass) word(value int) llvm.Value { return p.i32.Const(uint64(value)) }

// maxSites is what the runtime's epochs have room for.
const maxSites = 1<<15 - 1

// site registers an operation, and returns its number.
func (p *pass) site(at llvm.Value, what string, size uint64) int {
	if len(p.kernel.Sites) == maxSites {
		p.refuse(at, "it has more than %d accesses and other operations once inlined", maxSites)
	}
	p.kernel.Sites = append(p.kernel.Sites, abi.Site{Frames: p.frames(at), What: what, Size: int(size)})
	p.siteBlocks = append(p.siteBlocks, at.Block())
	return len(p.kernel.Sites)
}

// frames returns the instruction's call chain in the user's files.
func (p *pass) frames(at llvm.Value) []abi.Frame {
	if chain := p.chain(p.Location(at)); len(chain) > 0 {
		return chain
	}
	return p.kernel.Site(0).Frames
}

func (p *pass) chain(at llvm.Location) []abi.Frame {
	chain, known := p.chains[at]
	if known || at.Metadata == 0 {
		return chain
	}
	chain = p.chain(at.InlinedAt())
	scope := at.Scope()
	file := scope.File()
	// A kernel that is itself in a library, as CUB's are, has no better lines to offer.
	if at.Line() > 0 && (file == p.kernel.File || !p.HeaderDirs.Has(file)) {
		for scope.Tag() != llvm.TagSubprogram {
			scope = scope.Scope()
		}
		chain = append([]abi.Frame{{Function: scope.Name(), File: strings.TrimPrefix(file, "./"), Line: at.Line(), Start: scope.Line()}}, chain...)
	}
	p.chains[at] = chain
	return chain
}

// bits returns a value of up to 64 bits as an i64.
func (p *pass) bits(v llvm.Value) llvm.Value {
	switch t := v.Type(); t.Kind() {
	case llvm.PointerKind:
		return p.b.Cast(llvm.PtrToInt, v, p.i64)
	case llvm.IntegerKind:
		return p.b.Cast(llvm.ZExt, v, p.i64)
	default:
		return p.bits(p.b.Cast(llvm.BitCast, v, p.Int(8*int(p.module.StoreSizeOf(t)))))
	}
}

// fromBits is the inverse of bits.
func (p *pass) fromBits(v llvm.Value, t llvm.Type) llvm.Value {
	switch t.Kind() {
	case llvm.PointerKind:
		return p.b.Cast(llvm.IntToPtr, v, t)
	case llvm.IntegerKind:
		return p.b.Cast(llvm.Trunc, v, t)
	default:
		return p.b.Cast(llvm.BitCast, p.fromBits(v, p.Int(8*int(p.module.StoreSizeOf(t)))), t)
	}
}

// fitsBits reports whether bits can convert values of the type.
func (p *pass) fitsBits(t llvm.Type) bool {
	return t.Kind() != llvm.StructKind && t.Kind() != llvm.ArrayKind && p.module.StoreSizeOf(t) <= 8
}

// root returns what a pointer is an offset from.
func root(pointer llvm.Value) llvm.Value {
	for pointer.Operator() == llvm.GEP || pointer.Operator() == llvm.AddrSpaceCast {
		pointer = pointer.Operand(0)
	}
	return pointer
}

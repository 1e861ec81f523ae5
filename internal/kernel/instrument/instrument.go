// Package instrument rewrites a kernel's NVPTX IR so that memory accesses, special
// registers, barriers and warp operations go through the hooks of a runtime.
//
// It runs before optimisation, which would erase bugs. It first inlines all that it
// can, so that each site has its own call chain and an index can be followed back
// to the arithmetic that made it.
//
// Each x.ll in testdata shows one thing that the pass does, and x.out.ll is the result.
package instrument

import (
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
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
	Input
	wraps
	purpose  Purpose
	module   llvm.Module
	b        llvm.Builder
	kernel   *abi.Kernel
	i32, i64 llvm.Type

	libcFunctions map[string]bool                 // that our part of libdevice calls
	literals      map[int]string                  // the text of string constants, by object
	siteBlocks    []llvm.Block                    // of each site
	siteFlags     map[llvm.Value]device.SiteFlags // of accesses that are atomic or volatile, though their IR is not
	atomics       []atomicUpdate                  // of the function that is being rewritten
	overflows     map[llvm.Value]overflowSites
	isUnchecked   map[llvm.Value]bool
	parameters    map[int]abi.Field // by offset
	pointers      []pointerParameter
	window        []windowSlot
	callChains    map[llvm.Location][]abi.Frame
	accesses      int    // that have a feature
	granule       uint64 // the bytes that one entry of shadow memory stands for
	stackBytes    uint64 // of all locals
	locals        int

	unsetVariables []llvm.Declaration // the locals that start with no value
	unsetLocals    int                // how many of those may be read so; they have the first sites
}

// Kernel returns a module with one kernel, instrumented. For either purpose it has
// this machine's data layout, so that the two are inlined and numbered alike. If
// the kernel is unsupported, it says why, and the module is of no use.
func (in Input) Kernel(context llvm.Context, symbol string, purpose Purpose) (llvm.Module, abi.Kernel, error) {
	module, err := context.Parse("kernel", in.Bitcode)
	if err != nil {
		return 0, abi.Kernel{}, err
	}
	fn := module.Function(symbol)
	kernel, err := describe(module, fn, in.InProgram)
	if err == nil {
		err = in.instrument(module, fn, &kernel, purpose)
	}
	err = recordUnsupported(&kernel, err)
	return module, kernel, err
}

// instrument rewrites the module, and adds the sites, variables and features to the
// kernel's description. After an error, the description is as it was.
func (in Input) instrument(module llvm.Module, fn llvm.Value, kernel *abi.Kernel, purpose Purpose) (err error) {
	defer catchUnsupported(&err)
	context := module.Context()
	p := &pass{
		Context:       context,
		Input:         in,
		purpose:       purpose,
		module:        module,
		b:             context.NewBuilder(),
		kernel:        new(*kernel),
		i32:           context.Int(32),
		i64:           context.Int(64),
		libcFunctions: map[string]bool{},
		literals:      map[int]string{},
		siteFlags:     map[llvm.Value]device.SiteFlags{},
		overflows:     map[llvm.Value]overflowSites{},
		isUnchecked:   map[llvm.Value]bool{},
		parameters:    parametersByOffset(kernel),
		callChains:    map[llvm.Location][]abi.Frame{},
		granule:       maxGranule,
	}
	defer p.b.Dispose()
	if err := p.flatten(fn); err != nil {
		return err
	}
	p.tagVariables()
	if err := module.RunPasses(removeDeadBranches, 0); err != nil {
		return err
	}
	p.returnAtExits()
	p.rewrite()
	module.StripDebugInfo()
	if err := module.Verify(); err != nil {
		return fmt.Errorf("internal error: instrumenting %s gave invalid IR: %w", kernel.Name, err)
	}
	*kernel = *p.kernel
	return nil
}

// removeDeadBranches keeps what they use from making the kernel unsupported. It speculates nothing.
const removeDeadBranches = "function(sccp," +
	"simplifycfg<bonus-inst-threshold=0;no-speculate-blocks;no-simplify-cond-branch>," +
	"break-crit-edges),globaldce"

// rewrite inserts the hooks. It first notes the kernel's own blocks, comparisons
// and locals, so as not to instrument the code that it adds.
func (p *pass) rewrite() {
	functions := p.definitions()
	p.numberUnsetLocals(functions)
	edges := p.numberEdges(functions)
	comparisons := p.inputComparisons(functions)
	for _, fn := range functions {
		locals := p.localsOf(fn)
		p.convertSharedCasts(fn)
		for _, instruction := range fn.Instructions() {
			if !isUnsetValue(instruction) {
				p.lower(instruction)
			}
		}
		p.findWraps(fn)
		p.checkAccesses(fn)
		p.namePointers(fn)
		p.finishAtomics()
		if p.purpose == ForCPU {
			p.noteFloats(fn)
		}
		p.defineArithmetic(fn)
		p.tagLocals(fn, locals)
	}
	p.kernel.ChecksFinite = true
	p.addFeedback(functions, edges, comparisons)
	if p.purpose == ForGPU {
		for _, fn := range functions {
			p.adaptToGPU(fn)
		}
	}
	hasCalls := len(functions) > 1
	p.defineConstants(hasCalls)
}

// defineConstants defines the numbers that hooks.h declares for each kernel.
func (p *pass) defineConstants(hasCalls bool) {
	define := func(name string, value int) { p.module.AddConstant(hookPrefix+name, p.word(value)) }
	define("granule", int(p.granule))
	define("stack_bytes", p.stackSize(hasCalls))
	depth, stack := p.limitCalls(hasCalls)
	define("most_depth", depth)
	define("most_stack", stack)
	locals := p.locals * (1 + depth)
	if hasCalls && p.purpose == ForCPU { // where calls may nest far more deeply
		locals = device.MaxLocals
	}
	define("most_locals", min(locals, device.MaxLocals))
	define("uses_warps", p.countHooks("warp", "active_mask"))
	define("synchronises", p.countHooks("synchronise", "fence", "named_barrier"))
	define("names_barriers", p.countHooks("named_barrier"))
	define("unset_count", p.unsetLocals)
	p.definePointerTables()
	define("edge_count", p.kernel.Edges)
	define("feature_count", p.kernel.Features)
	define("comparison_count", len(p.kernel.Comparisons))
	define("variable_count", len(p.kernel.Variables))
}

func (p *pass) definitions() []llvm.Value {
	return slices.DeleteFunc(p.module.Functions(), llvm.Value.IsDeclaration)
}

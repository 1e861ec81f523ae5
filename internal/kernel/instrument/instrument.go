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
	"cmp"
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

	obstacles                   unsupportedError
	expansions                  map[assembly]llvm.Value
	placeholders                map[string]placeholder // by the names of their functions
	placeTables                 map[string]llvm.Value  // of fragments, by their content
	cluster                     [3]int                 // from __cluster_dims__
	usesClusters, hasAsyncProxy bool
	isTriton                    bool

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
	var all unsupportedError
	err = all.add(err)
	if kernel.File != "" { // or else nothing is known of its parameters
		instrumented := kernel
		err = all.add(in.instrument(module, fn, &instrumented, purpose))
		if all.orNil() == nil {
			kernel = instrumented
		}
	}
	err = cmp.Or(err, recordUnsupported(&kernel, all.orNil()))
	return module, kernel, err
}

// instrument rewrites the module, and adds the sites, variables and features to the
// kernel's description. After an error, the description is as it was.
func (in Input) instrument(module llvm.Module, fn llvm.Value, kernel *abi.Kernel, purpose Purpose) (err error) {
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
		expansions:    map[assembly]llvm.Value{},
		placeholders:  map[string]placeholder{},
		placeTables:   map[string]llvm.Value{},
		cluster:       clusterOf(module, fn),
	}
	defer p.b.Dispose()
	_, p.isTriton = signatureOf(fn)
	p.obstacles.attempt(func() { err = p.run(fn) })
	if err := cmp.Or(err, p.obstacles.orNil()); err != nil {
		return err
	}
	module.StripDebugInfo()
	if err := module.Verify(); err != nil {
		return fmt.Errorf("internal error: instrumenting %s gave invalid IR: %w", kernel.Name, err)
	}
	*kernel = *p.kernel
	return nil
}

func (p *pass) run(kernel llvm.Value) error {
	if err := p.flatten(kernel); err != nil {
		return err
	}
	p.tagVariables()
	if err := p.module.RunPasses(removeDeadBranches, 0); err != nil {
		return err
	}
	p.returnAtExits()
	p.rewrite()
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
				p.obstacles.attempt(func() { p.lower(instruction) })
			}
		}
		if p.obstacles.orNil() != nil {
			continue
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
	if p.obstacles.orNil() != nil {
		return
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
	define("uses_warps", p.countHooks("warp", "active_mask", "matrix"))
	namedBarriers := p.countHooks("named_barrier", "warpgroup_barrier")
	mbarriers := p.countHooks("mbarrier", "copy_bulk", "copy_tensor")
	define("synchronises", p.countHooks("synchronise", "fence", "cluster_arrive")+namedBarriers+mbarriers)
	define("names_barriers", namedBarriers)
	if p.purpose == ForCPU {
		p.defineAsyncConstants(mbarriers > 0)
	}
	define("unset_count", p.unsetLocals)
	p.definePointerTables()
	define("edge_count", p.kernel.Edges)
	define("feature_count", p.kernel.Features)
	define("comparison_count", len(p.kernel.Comparisons))
	define("variable_count", len(p.kernel.Variables))
}

// defineAsyncConstants defines those of matrix.h.
func (p *pass) defineAsyncConstants(hasMBarriers bool) {
	define := func(name string, value llvm.Value) { p.module.AddConstant(hookPrefix+name, value) }
	define("has_copies", p.flag(p.hasAsyncProxy || p.countHooks("begin_copy", "copy_bulk", "copy_tensor") > 0))
	define("has_async_proxy", p.flag(p.hasAsyncProxy))
	define("has_mbarriers", p.flag(hasMBarriers))
	define("is_triton", p.flag(p.isTriton))
	define("uses_clusters", p.flag(p.usesClusters))
	define("cluster", p.i32.ConstArray([]llvm.Value{p.word(p.cluster[0]), p.word(p.cluster[1]), p.word(p.cluster[2])}))
}

func (p *pass) definitions() []llvm.Value {
	return slices.DeleteFunc(p.module.Functions(), llvm.Value.IsDeclaration)
}

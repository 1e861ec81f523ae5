// Package vectorise turns an instrumented kernel, which is the code of one thread, into the code of a whole warp.
//
// The technique is whole-function vectorisation, as in ispc. A value that may differ between lanes is varying, and
// becomes a vector of 32; any other is uniform, and stays a scalar (divergence.go). Each block runs under a mask of the
// lanes that have come to it, in an order in which they reconverge as early as they can (graph.go, control.go). An
// access makes one call for all its lanes (address.go, memory.go), and what has no vector form runs in a loop over
// them (perlane.go).
//
// The result only has to tell that a test case is clean; see vector.h in the CPU runtime.
package vectorise

import (
	"fmt"
	"runtime"

	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// Entry is the function that the runtime calls for each warp, with the parameters and the mask of its lanes.
const Entry = "irsift_vector_warp"

const lanes = device.WarpSize

// maxInstructions bounds the time that LLVM takes over the vectors.
const maxInstructions = 20000

// An UnsuitableError says why a kernel is left to its scalar code.
type UnsuitableError struct{ Reason string }

func (e *UnsuitableError) Error() string { return e.Reason }

// unsuitable ends the pass. It can find that out at any depth, and has nothing to undo.
func unsuitable(format string, args ...any) {
	panic(&UnsuitableError{Reason: fmt.Sprintf(format, args...)})
}

// A pass is the state of vectorising one kernel.
type pass struct {
	llvm.Context
	*graph
	module   llvm.Module
	b        llvm.Builder
	i32, i64 llvm.Type

	scalar, vector llvm.Value // the functions
	fences         int        // see countFences
	varying        map[llvm.Value]bool
	values         map[llvm.Value]llvm.Value // of the vector function, for each of the scalar one
	mask           llvm.Value                // an i32: the lanes that run the block

	start     llvm.Value // the end of the entry block, before which variables are made
	alive     llvm.Value // the variable that has the lanes which have not ended
	pending   map[*node]llvm.Value
	phis      map[llvm.Value]llvm.Value
	scratch   []llvm.Value
	overflows llvm.Value // a vector of i1 for the block so far, or zero

	addresses  map[llvm.Value]address // of each call that checks an access
	runs       map[llvm.Value]*run    // likewise, if it is in one
	patterns   map[llvm.Value][]*pattern
	locals     map[llvm.Value]*local
	localBytes int
}

// Kernel replaces the module's instrument.Entry with Entry. The error may be an *UnsuitableError, and
// after any the module is of no use. If isLinear is set, the code is only for blocks of one dimension.
func Kernel(module llvm.Module, isLinear bool) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *UnsuitableError:
			err = cause
		default:
			panic(cause)
		}
	}()
	context := module.Context()
	p := &pass{
		Context:   context,
		module:    module,
		b:         context.NewBuilder(),
		i32:       context.Int(32),
		i64:       context.Int(64),
		scalar:    module.Function(instrument.Entry),
		values:    map[llvm.Value]llvm.Value{},
		pending:   map[*node]llvm.Value{},
		phis:      map[llvm.Value]llvm.Value{},
		addresses: map[llvm.Value]address{},
		runs:      map[llvm.Value]*run{},
		patterns:  map[llvm.Value][]*pattern{},
		locals:    map[llvm.Value]*local{},
	}
	defer p.b.Dispose()
	p.fences = p.countFences()
	p.splitThreadIndex(isLinear)
	if err := p.simplify(); err != nil {
		return err
	}
	p.rejectPolling()
	weakened := p.fences == 0 && p.weakenVolatiles()
	if p.splitInductions() || weakened {
		if err := p.analyse(); err != nil {
			return err
		}
	}
	p.planAccesses()
	p.emitFunction()
	p.dropScalar()
	// Only with barriers does each warp need a stack of its own.
	module.AddConstant(hookPrefix+"vector_barriers", p.word(len(p.callsOf("barrier"))))
	module.AddConstant(hookPrefix+"vector_fences", p.word(p.fences))
	dimensions := 3
	if isLinear {
		dimensions = 1
	}
	module.AddConstant(hookPrefix+"vector_dimensions", p.word(dimensions))
	if err := module.Verify(); err != nil {
		unsuitable("vectorising gave invalid IR, which is a bug in irsift: %v", err)
	}
	return nil
}

// dropScalar leaves the definitions that the module came with to the object file of the scalar code.
func (p *pass) dropScalar() {
	p.scalar.Internalise()
	for _, global := range p.module.Globals() {
		if global.Linkage() == llvm.ExternalLinkage && !global.IsDeclaration() {
			global.SetLinkage(llvm.AvailableExternally)
		}
	}
}

// cpuFeatures returns what the code needs of the CPU, beyond the baseline. The runtime's suits_vectors tests for it.
func cpuFeatures() string {
	if runtime.GOARCH == "amd64" {
		return "+avx2,+bmi,+bmi2,+lzcnt,+popcnt,+fma,+f16c"
	}
	return ""
}

// simplify removes what only a report needs.
func (p *pass) simplify() error {
	instructions := p.scalar.Instructions()
	if len(instructions) > maxInstructions {
		unsuitable("it has more than %d instructions", maxInstructions)
	}
	for _, v := range instructions {
		switch {
		case isAccess(v):
			for _, operand := range []int{accessWrap, accessOverflow, accessWritten} {
				v.SetOperand(operand, v.Operand(operand).Type().Zero())
			}
		case hookOf(v) == "print": // which only the fibers do
			v.SetOperand(0, p.i64.Zero())
			v.SetOperand(1, p.i64.Zero())
		case hookOf(v) == "note_float" || hookOf(v) == "synchronise" && p.fences == 0:
			v.Erase()
		case isSignedCheck(v):
			p.b.Before(v.Next())
			p.hook("overflows", p.Void(), p.b.Extract(v, 1))
		}
	}
	for _, name := range pureHooks {
		if fn := p.module.Function(hookPrefix + name); fn != 0 {
			// With no value, the first is memory(none).
			for _, attribute := range []string{"memory", "nounwind", "willreturn", "speculatable"} {
				p.AddAttribute(fn, attribute)
			}
		}
	}
	return p.analyse()
}

// analyse puts loops into the form that graph.go expects, and finds the graph and the varying values.
func (p *pass) analyse() error {
	const pipeline = "function(lower-switch,fix-irreducible,sroa<preserve-cfg>,instsimplify,early-cse,dce," +
		"loop-mssa(licm<allowspeculation>),early-cse,bdce,loop-simplify,lcssa)"
	if err := p.module.RunPasses(pipeline, 0); err != nil {
		return err
	}
	p.graph = newGraph(p.scalar)
	p.varying = findVarying(p.graph)
	return nil
}

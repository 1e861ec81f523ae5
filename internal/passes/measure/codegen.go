package measure

// This file generates machine code in the worker, only to measure it.

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// Generated is the object of some bitcode, for its own target.
type Generated struct {
	Object
	CPU     time.Duration
	Failure *worker.Failure // if set, LLVM crashed, hung or found the IR invalid
}

// Generate compiles bitcode nearly as clang does. The C API lacks some of clang's options,
// so sizes are for comparing with one another.
func Generate(
	ctx context.Context, session *toolchain.Session, bitcode []byte, limit time.Duration, options ...string,
) (g Generated, err error) {
	request := generateRequest{Bitcode: bitcode, Options: options}
	if len(options) == 0 {
		g, err = generateInWorker.Call(ctx, session, request, limit)
	} else {
		g, err = generateInWorker.CallIn(ctx, session, WorkerFor(options), request, limit)
	}
	if errs.IsInput(err) {
		err = &worker.Failure{Kind: worker.Crash, Reason: "gave up", Stderr: err.Error()}
	}
	if failure := worker.AsFailure(err); failure != nil {
		return Generated{Failure: failure}, nil //nolint:nilerr // LLVM's failure is a result
	}
	return g, err
}

// WorkerFor names the worker in which to set some of LLVM's options, which hold for the whole process.
// It is keyed by the one that a process cannot change.
func WorkerFor(options []string) string {
	isAllocator := func(flag string) bool { return strings.HasPrefix(flag, "-regalloc=") }
	if i := slices.IndexFunc(options, isAllocator); i >= 0 {
		return "options " + options[i]
	}
	return "options"
}

type generateRequest struct {
	Bitcode []byte
	Options []string
}

var generateInWorker = toolchain.Define("passes.generate", func(r generateRequest) (g Generated, err error) {
	start := ThreadTime()
	if len(r.Options) > 0 {
		if err := llvm.ReplaceOptions(r.Options...); err != nil {
			return g, err
		}
		forgetMachines() // which read some options when they are made
	}
	err = withModule(r.Bitcode, "", true, func(module llvm.Module) error {
		if err := module.Verify(); err != nil {
			return errs.Inputf("%w", err)
		}
		machine, err := cachedMachine(targetOf(module))
		if err != nil {
			return errs.Inputf("%w", err)
		}
		g.Object, err = emit(machine, module)
		return err
	})
	g.CPU = ThreadTime() - start
	return g, err
})

func targetOf(module llvm.Module) llvm.MachineSpec {
	spec := llvm.MachineSpec{Triple: module.Triple(), Level: 2, Fixed: !module.HasFlag("PIC Level")}
	spec.Processor, spec.Features = ProcessorOf(module)
	return spec
}

// ProcessorOf returns the processor and the features of the first function that names one.
func ProcessorOf(module llvm.Module) (processor, features string) {
	for _, fn := range module.Functions() {
		if processor == "" && !fn.IsDeclaration() {
			processor = fn.StringAttribute("target-cpu")
			features = fn.StringAttribute("target-features")
		}
	}
	return processor, features
}

func emit(machine llvm.TargetMachine, module llvm.Module) (Object, error) {
	code, err := machine.Emit(module)
	if err != nil {
		return Object{}, err
	}
	return ReadObject(code)
}

// A CrossCompile asks for a program's code, after a pipeline, for any target. The IR keeps the types
// and the calling conventions of its own target, so the code is fit to be measured and not to be run.
type CrossCompile struct {
	Bitcode  []byte
	Pipeline string
	Triple   string
	ForSize  bool // whether to generate code as -Oz does, whatever the front end asked for
}

// TextSize returns the bytes of code, or zero if the program has something that the target lacks.
func (c CrossCompile) TextSize(ctx context.Context, session *toolchain.Session) (int, error) {
	object, err := crossCompileInWorker.Call(ctx, session, c, TimeLimit(c.Bitcode))
	if worker.AsFailure(err) != nil || errs.IsInput(err) {
		return 0, nil //nolint:nilerr // that is how a back end says so
	}
	return object.Text, err
}

var crossCompileInWorker = toolchain.Define("passes.port", func(c CrossCompile) (object Object, err error) {
	machine, err := cachedMachine(llvm.MachineSpec{Triple: c.Triple, Level: 2})
	if err != nil {
		return object, errs.Inputf("%w", err)
	}
	err = withModule(c.Bitcode, c.Pipeline, true, func(module llvm.Module) (err error) {
		architecture, _, _ := strings.Cut(c.Triple, "-")
		foreign := !strings.HasPrefix(module.Triple(), architecture+"-")
		for _, fn := range module.Functions() {
			if foreign {
				fn.RemoveAttributes(llvm.OnFunction, "target-cpu", "target-features", "tune-cpu")
			}
			if c.ForSize && !fn.IsDeclaration() {
				module.Context().AddAttribute(fn, "minsize")
				module.Context().AddAttribute(fn, "optsize")
			}
		}
		module.Retarget(machine)
		object, err = emit(machine, module)
		return err
	})
	return object, err
})

// Package cpu runs instrumented kernels on the CPU, each as an executable of its own.
// In its C runtime, threads are fibers, and shadow memory detects races and uninitialised reads.
package cpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/vectorise"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Build is an instrumented kernel and the executable that runs it.
type Build struct {
	Kernel     abi.Kernel
	Executable []byte
	// WhyScalar says why the executable has no code that runs a warp as a vector. It is empty if it has.
	WhyScalar string
}

// Compile builds a kernel as a worker. If the kernel is unsupported, the error is an abi.UnsupportedError.
func Compile(ctx context.Context, session *toolchain.Session, input instrument.Input, symbol string) (Build, error) {
	runner, err := NewRunner(ctx, session, []fs.FS{device.Runtime, Runtime}, "runtime/runtime.c", "main")
	if err != nil {
		return Build{}, err
	}
	return runner.Compile(ctx, session, input, symbol)
}

// CompileLibrary is Compile for a kernel of a whole program, whose Executable is a shared library. See hosted.h.
func CompileLibrary(
	ctx context.Context, session *toolchain.Session, input instrument.Input, symbol string,
) (Build, error) {
	runner, err := NewRunner(ctx, session, []fs.FS{device.Runtime, Runtime}, "runtime/hosted.c", "irsift_run")
	if err != nil {
		return Build{}, err
	}
	input.InProgram = true
	return runner.Compile(ctx, session, input, symbol, "-shared", "-Wl,-Bsymbolic,-z,defs")
}

// Compile builds a kernel into the runner.
func (r Runner) Compile(
	ctx context.Context, session *toolchain.Session, input instrument.Input, symbol string, linkFlags ...string,
) (Build, error) {
	request := scalarRequest{Hooks: r.Hooks, Input: input, Symbol: symbol}
	scalar, err := compileScalar.Call(ctx, session, request, instrument.BuildLimit)
	if err := cmp.Or(err, scalar.Kernel.Err()); err != nil {
		return Build{}, err
	}
	warp := vectorRequest{Hooks: r.Hooks, Kernel: scalar.Bitcode, IsLinear: scalar.Kernel.Dimensions[0] <= 1}
	vector, err := compileVector.Call(ctx, session, warp, instrument.BuildLimit)
	if failure := worker.AsFailure(err); failure != nil { // which costs only speed
		vector.WhyNot = "LLVM " + failure.Error()
	} else if err != nil {
		return Build{}, err
	}
	objects := [][]byte{scalar.Object, r.Object}
	if vector.WhyNot == "" {
		objects = append(objects, vector.Object)
	}
	executable, err := link(ctx, session.Toolchain, objects, linkFlags)
	return Build{Kernel: scalar.Kernel, Executable: executable, WhyScalar: vector.WhyNot}, err
}

type scalarRequest struct {
	Hooks  []byte
	Input  instrument.Input
	Symbol string
}

type scalarReply struct {
	Kernel  abi.Kernel
	Bitcode []byte // instrumented, and not yet optimised
	Object  []byte // nil if the kernel is unsupported
}

// compileScalar instruments a kernel, and compiles the code of one thread.
var compileScalar = toolchain.Define("cpu.scalar", func(r scalarRequest) (built scalarReply, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, kernel, err := r.Input.Kernel(context, r.Symbol, instrument.ForCPU)
	built.Kernel = kernel
	if err != nil {
		return built, err
	}
	if kernel.UnsupportedReason != "" { // only a value keeps its type on the way back from the worker
		return built, nil
	}
	// Threads run one at a time, so atomic operations can be plain ones.
	if err := module.RunPasses("function(lower-atomic)", 0); err != nil {
		return built, err
	}
	// Unrolling a loop full of checks gains little, and can take seconds.
	for _, fn := range module.Functions() {
		for _, block := range fn.Blocks() {
			context.DropMetadata(block.Terminator(), "llvm.loop")
		}
	}
	built.Bitcode = module.Bitcode()
	built.Object, err = emit(module, r.Hooks, kernel.HasFewSites(), "default<O2>")
	return built, err
})

type vectorRequest struct {
	Hooks, Kernel []byte
	IsLinear      bool // its own code reads only threadIdx.x
}

type vectorReply struct {
	Object []byte
	WhyNot string
}

// vectorPipeline is far shorter than -O2, since the code is large and compiling it must not be slow.
const vectorPipeline = "always-inline,globaldce,function(sroa<modify-cfg>,early-cse<memssa>," +
	"instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,loop-mssa(loop-rotate,licm),loop(indvars)," +
	"instcombine<no-verify-fixpoint>,gvn,dse,adce,simplifycfg,loop-vectorize,vector-combine," +
	"instcombine<no-verify-fixpoint>,simplifycfg)"

// compileVector compiles the code of a whole warp.
var compileVector = toolchain.Define("cpu.vector", func(r vectorRequest) (built vectorReply, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("kernel", r.Kernel)
	if err != nil {
		return built, err
	}
	err = vectorise.Kernel(module, r.IsLinear)
	if unsuitable, ok := errors.AsType[*vectorise.UnsuitableError](err); ok {
		return vectorReply{WhyNot: unsuitable.Reason}, nil
	}
	if err != nil {
		return built, err
	}
	built.Object, err = emit(module, r.Hooks, true, vectorPipeline)
	return built, err
})

// emit optimises a kernel together with the hooks that it inlines, and returns its object file.
func emit(module llvm.Module, hooks []byte, inlinesLargeHooks bool, pipeline string) ([]byte, error) {
	machine, err := llvm.NewHostMachine(2)
	if err != nil {
		return nil, err
	}
	defer machine.Dispose()
	if err := module.LinkBitcode(hooks, machine); err != nil {
		return nil, err
	}
	for _, name := range largeHooks {
		if fn := module.Function(name); fn != 0 && !inlinesLargeHooks {
			fn.RemoveAttributes(llvm.OnFunction, "alwaysinline")
			module.Context().AddAttribute(fn, "noinline")
		}
	}
	if err := module.RunPasses(pipeline+",elim-avail-extern,globaldce", machine); err != nil {
		return nil, err
	}
	return machine.Emit(module)
}

func link(ctx context.Context, tools *toolchain.Toolchain, objects [][]byte, flags []string) (_ []byte, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	output := filepath.Join(dir, "kernel")
	var inputs []string
	for i, object := range objects {
		inputs = append(inputs, filepath.Join(dir, fmt.Sprint(i, ".o")))
		if err := os.WriteFile(inputs[i], object, 0o666); err != nil {
			return nil, err
		}
	}
	args := slices.Concat(inputs, []string{"-Wl,--as-needed,--gc-sections", "-s", "-lm", "-o", output}, flags)
	out, err := tools.Run(ctx, toolchain.Clang, nil, args...)
	if err != nil {
		return nil, err
	}
	if _, symbol, undefined := strings.Cut(out.Stderr, "undefined reference to "); undefined {
		symbol, _, _ = strings.Cut(symbol, "\n")
		return nil, abi.Unsupported("on this CPU it needs " + symbol + ", which the system's libraries lack")
	}
	if out.Status != 0 {
		return nil, fmt.Errorf("cannot link a kernel; are binutils and libc6-dev installed?\n%s", out.Stderr)
	}
	return os.ReadFile(output)
}

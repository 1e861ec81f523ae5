// Package cpu runs instrumented kernels on the CPU, each as an executable of its own.
// In its C runtime, threads are fibers, and shadow memory detects races and uninitialised reads.
package cpu

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

// Runtime has the runtime's sources.
//
//go:embed runtime
var Runtime embed.FS

// RuntimeFlags compile the runtime to bitcode that is optimised only together with a kernel.
var RuntimeFlags = []string{"-emit-llvm", "-fno-math-errno", "-Xclang", "-disable-llvm-passes"}

// A Build is an instrumented kernel and the executable that runs it.
type Build struct {
	Kernel     abi.Kernel
	Executable []byte
}

// A Runner is a compiled runtime, and how to link it.
type Runner struct {
	Bitcode   []byte
	Entry     string
	LinkFlags []string
}

// Compile builds a kernel as a worker. If the kernel is unsupported, the error is an abi.UnsupportedError.
func Compile(ctx context.Context, session *toolchain.Session, input instrument.Input, symbol string) (Build, error) {
	bitcode, err := session.BuildRuntime(ctx, []fs.FS{device.Runtime, Runtime}, "runtime/runtime.c", RuntimeFlags...)
	if err != nil {
		return Build{}, err
	}
	return Runner{Bitcode: bitcode, Entry: "main"}.Compile(ctx, session, input, symbol)
}

// Compile builds a kernel into the runner.
func (r Runner) Compile(
	ctx context.Context, session *toolchain.Session, input instrument.Input, symbol string,
) (Build, error) {
	request := compileRequest{Runner: r, Input: input, Symbol: symbol}
	compiled, err := compile.Call(ctx, session, request, instrument.BuildLimit)
	if err := cmp.Or(err, compiled.Kernel.Err()); err != nil {
		return Build{}, err
	}
	executable, err := link(ctx, session.Toolchain, compiled.Object, r.LinkFlags)
	return Build{Kernel: compiled.Kernel, Executable: executable}, err
}

type compileRequest struct {
	Runner
	Input  instrument.Input
	Symbol string
}

type compileReply struct {
	Kernel abi.Kernel
	Object []byte // nil if the kernel is unsupported
}

// compile instruments a kernel, and optimises it together with the runtime so that the hooks can be inlined.
var compile = toolchain.Define("cpu.compile", func(r compileRequest) (built compileReply, err error) {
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
	machine, err := llvm.NewHostMachine(2)
	if err != nil {
		return built, err
	}
	defer machine.Dispose()
	// Threads run one at a time, so atomic operations can be plain ones.
	if err := module.RunPasses("function(lower-atomic)", 0); err != nil {
		return built, err
	}
	if err := module.LinkBitcode(r.Bitcode, machine); err != nil {
		return built, err
	}
	chooseInlining(module, kernel.HasFewSites())
	if err := module.RunPasses("internalize<preserve-gv="+r.Entry+">,default<O2>", machine); err != nil {
		return built, err
	}
	built.Object, err = machine.Emit(module)
	return built, err
})

// chooseInlining always inlines the small hooks, and the large ones if the kernel calls them in few places.
func chooseInlining(module llvm.Module, hasFewSites bool) {
	context := module.Context()
	context.AddAttribute(module.Function(instrument.Entry), "noinline")
	for _, hook := range []string{"edge", "loop", "special", "stop_if", "ptx"} {
		context.AddAttribute(module.Function("irsift_"+hook), "alwaysinline")
	}
	attribute := "noinline"
	if hasFewSites {
		attribute = "alwaysinline"
	}
	for _, hook := range []string{"access", "compare", "barrier"} {
		context.AddAttribute(module.Function("irsift_"+hook), attribute)
	}
}

func link(ctx context.Context, tools *toolchain.Toolchain, object []byte, flags []string) (_ []byte, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	input := filepath.Join(dir, "kernel.o")
	output := filepath.Join(dir, "kernel")
	if err := os.WriteFile(input, object, 0o666); err != nil {
		return nil, err
	}
	args := append([]string{input, "-Wl,--as-needed", "-lm", "-o", output}, flags...)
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

// Package cpu runs instrumented kernels on the CPU, each as an executable of its own.
package cpu

import (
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

// A Build is a kernel and, unless it is refused, the executable that runs it.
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

type buildRequest struct {
	Runner
	Unit   instrument.Unit
	Symbol string
}

// Compile builds a kernel of the unit as a worker.
func Compile(ctx context.Context, session *toolchain.Session, unit instrument.Unit, symbol string) (Build, error) {
	runtime, err := session.BuildRuntime(ctx, []fs.FS{device.Runtime, Runtime}, "runtime/runtime.c", RuntimeFlags...)
	if err != nil {
		return Build{}, err
	}
	return Runner{Bitcode: runtime, Entry: "main"}.Compile(ctx, session, unit, symbol)
}

// Compile builds a kernel of the unit into the runner.
func (r Runner) Compile(ctx context.Context, session *toolchain.Session, unit instrument.Unit, symbol string) (Build, error) {
	built, err := compile.Call(ctx, session, buildRequest{r, unit, symbol}, instrument.BuildLimit)
	if err == nil && built.Kernel.Refusal == "" {
		built.Executable, built.Kernel.Refusal, err = link(ctx, session.Toolchain, built.Executable, r.LinkFlags)
	}
	return built, err
}

var compile = toolchain.Define("cpu.compile", func(r buildRequest) (built Build, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, kernel, err := r.Unit.Kernel(context, r.Symbol, instrument.ForCPU)
	built.Kernel = kernel
	if err != nil || kernel.Refusal != "" {
		return built, err
	}
	machine, err := llvm.NewHostMachine(2)
	if err != nil {
		return built, err
	}
	defer machine.Dispose()
	// Threads run one at a time.
	if err := errors.Join(module.RunPasses("function(lower-atomic)", 0), module.LinkBitcode(r.Bitcode, machine)); err != nil {
		return built, err
	}
	chooseInlining(module, kernel.HasFewSites())
	if err := module.RunPasses("internalize<preserve-gv="+r.Entry+">,default<O2>", machine); err != nil {
		return built, err
	}
	built.Executable, err = machine.Emit(module) // only an object so far
	return built, err
})

func chooseInlining(module llvm.Module, small bool) {
	context := module.Context()
	context.AddAttribute(module.Function(instrument.Entry), "noinline")
	for _, hook := range []string{"edge", "loop", "special", "stop_if", "ptx"} {
		context.AddAttribute(module.Function("irsift_"+hook), "alwaysinline")
	}
	for _, hook := range []string{"access", "compare", "barrier"} {
		context.AddAttribute(module.Function("irsift_"+hook), map[bool]string{true: "alwaysinline", false: "noinline"}[small])
	}
}

func link(ctx context.Context, tools *toolchain.Toolchain, object []byte, flags []string) (executable []byte, refusal string, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return nil, "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	input := filepath.Join(dir, "kernel.o")
	output := filepath.Join(dir, "kernel")
	if err := os.WriteFile(input, object, 0o666); err != nil {
		return nil, "", err
	}
	out, err := tools.Run(ctx, toolchain.Clang, nil, append([]string{input, "-Wl,--as-needed", "-lm", "-o", output}, flags...)...)
	if err != nil {
		return nil, "", err
	}
	if _, symbol, undefined := strings.Cut(out.Stderr, "undefined reference to "); undefined {
		symbol, _, _ = strings.Cut(symbol, "\n")
		return nil, "on this CPU it needs " + symbol + ", which the system's libraries lack", nil
	}
	if out.Status != 0 {
		return nil, "", fmt.Errorf("cannot link a kernel; are binutils and libc6-dev installed?\n%s", out.Stderr)
	}
	executable, err = os.ReadFile(output)
	return executable, "", err
}

// Package cpu runs instrumented kernels on the CPU, each as an executable of its own.
package cpu

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

//go:embed runtime
var runtimeSources embed.FS

// A Target is a kernel and, unless it is refused, the executable that runs it.
type Target struct {
	Kernel     abi.Kernel
	Executable []byte
}

type buildRequest struct {
	Bitcode []byte
	Runtime []byte // nil to stop after instrumentation
	Options instrument.Options
}

// maxInlinedSites is where inlining the checks starts to cost seconds of compilation.
const maxInlinedSites = 160

var compile = toolchain.Define("kernel.compile", func(r buildRequest) (target Target, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("kernel", r.Bitcode)
	if err != nil {
		return target, err
	}
	machine, err := llvm.NewTargetMachine(llvm.HostTriple(), 2)
	if err != nil {
		return target, err
	}
	defer machine.Dispose()
	if target.Kernel, err = instrument.Kernel(module, machine, r.Options); err != nil || target.Kernel.Refusal != "" || r.Runtime == nil {
		return target, err
	}
	runtime, err := context.Parse("runtime", r.Runtime)
	if err != nil {
		return target, err
	}
	runtime.Retarget(machine)
	if err := module.Link(runtime); err != nil {
		return target, err
	}
	chooseInlining(module, len(target.Kernel.Sites) <= maxInlinedSites)
	if err := module.RunPasses("internalize<preserve-gv=main>,default<O2>", machine); err != nil {
		return target, err
	}
	target.Executable, err = machine.Emit(module) // only an object so far
	return target, err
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

// A Builder turns the kernels of one file into targets.
type Builder struct {
	Bitcode    []byte
	Libdevice  []byte // a toolkit's, or nil
	HeaderDirs []string
}

const buildLimit = 10 * time.Minute

// Check instruments the kernel, which tells whether it is refused, and builds nothing.
func (b Builder) Check(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) (abi.Kernel, error) {
	target, err := b.compile(ctx, session, kernel, nil)
	return target.Kernel, err
}

// Build makes the kernel's target.
func (b Builder) Build(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) (Target, error) {
	runtime, err := session.BuildRuntime(ctx, runtimeSources, "runtime/runtime.c", "-emit-llvm", "-fno-math-errno", "-Xclang", "-disable-llvm-passes")
	if err != nil {
		return Target{}, err
	}
	target, err := b.compile(ctx, session, kernel, runtime)
	if err == nil && target.Kernel.Refusal == "" {
		target.Executable, target.Kernel.Refusal, err = link(ctx, session.Toolchain, target.Executable)
	}
	return target, err
}

func (b Builder) compile(ctx context.Context, session *toolchain.Session, kernel abi.Kernel, runtime []byte) (Target, error) {
	own, err := session.BuildRuntime(ctx, runtimeSources, "runtime/libdevice.c", "-emit-llvm", "-fno-math-errno")
	if err != nil {
		return Target{}, err
	}
	options := instrument.Options{Symbol: kernel.Symbol, Libraries: [][]byte{own}, HeaderDirs: b.HeaderDirs}
	if b.Libdevice != nil {
		options.Libraries = append(options.Libraries, b.Libdevice)
	}
	target, err := compile.Call(ctx, session, buildRequest{b.Bitcode, runtime, options}, buildLimit)
	if failure := worker.AsFailure(err); failure != nil {
		kernel.Refusal = fmt.Sprintf("compiling it for the CPU, LLVM %v", failure)
		return Target{Kernel: kernel}, nil
	}
	target.Kernel.Requested = kernel.Requested
	return target, err
}

func link(ctx context.Context, tools *toolchain.Toolchain, object []byte) (executable []byte, refusal string, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return nil, "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	input, output := filepath.Join(dir, "kernel.o"), filepath.Join(dir, "kernel")
	if err := os.WriteFile(input, object, 0o666); err != nil {
		return nil, "", err
	}
	out, err := tools.Run(ctx, toolchain.Clang, nil, input, "-Wl,--as-needed", "-lm", "-o", output)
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

package cuda

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file builds PTX: it links an instrumented kernel into the harness, which runs many test cases in one launch.

// Runtime has the harness's sources.
//
//go:embed runtime
var Runtime embed.FS

// Entry is the harness's one kernel.
const Entry = "irsift_harness"

const (
	triple           = "nvptx64-nvidia-cuda"
	oldestCapability = 70 // the first whose lanes can wait for one another from different places
)

// A Module is an instrumented kernel inside the harness, or why there is none.
type Module struct {
	PTX               []byte `json:"ptx,omitempty"`
	Capability        int    `json:"compute_capability,omitempty"` // that a GPU needs
	CallStack         int    `json:"call_stack,omitempty"`
	UnsupportedReason string `json:"refusal,omitempty"` // as it is stored; read it through Err
}

// Err returns an abi.UnsupportedError if the kernel is unsupported on a GPU.
func (m Module) Err() error { return abi.Unsupported(m.UnsupportedReason) }

// A Build is a module, and the bitcode that its PTX was generated from.
type Build struct {
	Module
	Bitcode []byte
}

type buildRequest struct {
	Input      instrument.Input
	Symbol     string
	Harness    []byte
	Capability int
}

// harnessFlags keep debug information, with which the harness can itself be instrumented.
var harnessFlags = []string{
	"--target=" + triple, fmt.Sprint("-march=sm_", oldestCapability), "--cuda-feature=+ptx80", "-nogpulib",
	"-ffreestanding", "-fno-strict-aliasing", "-g", "--cuda-noopt-device-debug",
	"-emit-llvm", "-Xclang", "-disable-llvm-passes",
}

// Compile builds a kernel that was compiled for arch. If it is unsupported, the error is an abi.UnsupportedError.
func Compile(
	ctx context.Context, session *toolchain.Session, input instrument.Input, symbol, arch string,
) (Build, error) {
	harness, err := session.BuildRuntime(ctx, []fs.FS{device.Runtime, Runtime}, "runtime/harness.c", harnessFlags...)
	if err != nil {
		return Build{}, err
	}
	// What a suffix such as sm_90a's adds is unsupported anyway, and would tie the PTX to one GPU.
	capability, _ := strconv.Atoi(strings.Trim(arch, "sm_af"))
	request := buildRequest{
		Input:      input,
		Symbol:     symbol,
		Harness:    harness,
		Capability: max(capability, oldestCapability),
	}
	built, err := compile.Call(ctx, session, request, instrument.BuildLimit)
	return built, cmp.Or(err, built.Err())
}

var compile = toolchain.Define("cuda.compile", func(r buildRequest) (built Build, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, kernel, err := r.Input.Kernel(context, r.Symbol, instrument.ForGPU)
	if err != nil {
		return built, err
	}
	if kernel.UnsupportedReason != "" { // only a value keeps its type on the way back from the worker
		built.UnsupportedReason = kernel.UnsupportedReason
		return built, nil
	}
	machine, err := newMachine(r.Capability)
	if err != nil {
		return built, err
	}
	defer machine.Dispose()
	if err := link(module, machine, r.Harness, r.Input.Libdevice); err != nil {
		return built, err
	}
	if err := inlineHooks(module, kernel.HasFewSites()); err != nil {
		return built, err
	}
	if err := module.RunPasses("default<O2>", machine); err != nil {
		return built, err
	}
	built.Module = Module{Capability: r.Capability, CallStack: kernel.CallStack}
	built.Bitcode = module.Bitcode()
	module.StripDebugInfo()
	built.PTX, err = machine.EmitAssembly(module)
	return built, err
})

// newMachine chooses the oldest PTX that has all that irsift supports, so that older drivers take it.
func newMachine(capability int) (llvm.TargetMachine, error) {
	version := "+ptx80"
	switch {
	case capability == 89:
		version = "+ptx81" // for its conversions of fp8
	case capability > 90 || capability == 88:
		version = "" // these need a later one, and LLVM knows which
	}
	spec := llvm.MachineSpec{Triple: triple, Processor: fmt.Sprint("sm_", capability), Features: version, Level: 2}
	return spec.New()
}

func link(module llvm.Module, machine llvm.TargetMachine, harness, libdevice []byte) error {
	libraries := [][]byte{harness}
	if slices.ContainsFunc(module.Functions(), instrument.IsMissingFromLibdevice) {
		libraries = append(libraries, libdevice)
	}
	module.Retarget(machine)
	for _, bitcode := range libraries {
		if err := module.LinkBitcode(bitcode, machine); err != nil {
			return err
		}
	}
	for _, fn := range module.Functions() {
		fn.RemoveAttributes(llvm.OnFunction, "target-cpu", "target-features", "frame-pointer")
	}
	// Without this bound, a kernel could take more registers than a block of 1,024 threads has.
	module.Context().SetStringAttribute(module.Function(Entry), "nvvm.maxntid", "1024")
	return module.RunPasses("internalize<preserve-gv="+Entry+">,globaldce", 0)
}

// inlineHooks puts the hooks into the kernel, where abandoning a thread becomes a
// return. The kernel itself stays a function, so that this returns to the harness.
func inlineHooks(module llvm.Module, hasFewSites bool) error {
	context := module.Context()
	for _, fn := range module.Functions() {
		switch name := fn.Name(); {
		case name == instrument.Entry:
			fn.RemoveAttributes(llvm.OnFunction, "alwaysinline")
			context.AddAttribute(fn, "noinline")
			context.AddAttribute(fn, "convergent")
		case name == Entry || fn.IsDeclaration() || !strings.HasPrefix(name, "irsift_"):
			// It is not a hook.
		case !hasFewSites && (name == "irsift_check" || name == "irsift_compare"):
			context.AddAttribute(fn, "noinline")
		default:
			context.AddAttribute(fn, "alwaysinline")
		}
	}
	if err := module.RunPasses("always-inline,globaldce", 0); err != nil {
		return err
	}
	abandon := module.Function("irsift_abandon")
	if abandon == 0 {
		return nil
	}
	b := context.NewBuilder()
	defer b.Dispose()
	for _, call := range abandon.Users() {
		unreachable := call.Next()
		b.Before(call).Return(call.Block().Function())
		call.Erase()
		unreachable.Erase()
	}
	return module.Verify()
}

package cuda

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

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
	PTX        []byte `json:"ptx,omitempty"`
	Capability int    `json:"compute_capability,omitempty"` // that a GPU needs
	CallStack  int    `json:"call_stack,omitempty"`
	Refusal    string `json:"refusal,omitempty"`
}

// A Build is a module, and the bitcode that its PTX was generated from.
type Build struct {
	Module
	Bitcode []byte
}

type buildRequest struct {
	Unit       instrument.Unit
	Symbol     string
	Harness    []byte
	Capability int
}

// Compile builds a kernel of a unit that was compiled for arch.
func Compile(ctx context.Context, session *toolchain.Session, unit instrument.Unit, symbol, arch string) (Build, error) {
	// The bitcode keeps debug information, with which the harness can itself be instrumented.
	harness, err := session.BuildRuntime(ctx, []fs.FS{device.Runtime, Runtime}, "runtime/harness.c",
		"--target="+triple, fmt.Sprint("-march=sm_", oldestCapability), "--cuda-feature=+ptx80", "-nogpulib", "-ffreestanding",
		"-fno-strict-aliasing", "-g", "--cuda-noopt-device-debug", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
	if err != nil {
		return Build{}, err
	}
	// What a suffix such as sm_90a's adds is refused anyway, and would tie the PTX to one GPU.
	capability, _ := strconv.Atoi(strings.Trim(arch, "sm_af"))
	return compile.Call(ctx, session, buildRequest{unit, symbol, harness, max(capability, oldestCapability)}, instrument.BuildLimit)
}

var compile = toolchain.Define("cuda.compile", func(r buildRequest) (built Build, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, kernel, err := r.Unit.Kernel(context, r.Symbol, instrument.ForGPU)
	built.Refusal = kernel.Refusal
	if err != nil || built.Refusal != "" {
		return built, err
	}
	machine, err := newMachine(r.Capability)
	if err != nil {
		return built, err
	}
	defer machine.Dispose()
	if err := link(module, machine, r.Harness, r.Unit.Libdevice); err != nil {
		return built, err
	}
	if err := inlineHooks(module, kernel.HasFewSites()); err != nil {
		return built, err
	}
	if err := module.RunPasses("default<O2>", machine); err != nil {
		return built, err
	}
	built = Build{Module{Capability: r.Capability, CallStack: kernel.CallStack}, module.Bitcode()}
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
	return llvm.MachineSpec{Triple: triple, Processor: fmt.Sprint("sm_", capability), Features: version, Level: 2}.New()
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
func inlineHooks(module llvm.Module, small bool) error {
	context := module.Context()
	for _, fn := range module.Functions() {
		switch name := fn.Name(); {
		case name == instrument.Entry:
			fn.RemoveAttributes(llvm.OnFunction, "alwaysinline")
			context.AddAttribute(fn, "noinline")
			context.AddAttribute(fn, "convergent")
		case name == Entry || fn.IsDeclaration() || !strings.HasPrefix(name, "irsift_"):
		case !small && (name == "irsift_check" || name == "irsift_compare"):
			context.AddAttribute(fn, "noinline")
		default:
			context.AddAttribute(fn, "alwaysinline")
		}
	}
	if err := module.RunPasses("always-inline,globaldce", 0); err != nil {
		return err
	}
	abandon := module.Function("irsift_abandon")
	b := context.NewBuilder()
	defer b.Dispose()
	if abandon == 0 {
		return nil
	}
	for _, call := range abandon.Users() {
		unreachable := call.Next()
		b.Before(call).Return(call.Block().Function())
		call.Erase()
		unreachable.Erase()
	}
	return module.Verify()
}

package kernel

import (
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cpu"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Program is a kernel and, unless it is refused, what runs it on each device that it is built for.
type Program struct {
	Kernel     abi.Kernel  `json:"kernel"`
	Executable []byte      `json:"executable,omitempty"`
	GPU        cuda.Module `json:"gpu,omitzero"`
}

// check tells whether the kernel is refused, and builds nothing.
func (f *File) check(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) (abi.Kernel, error) {
	if f.built != nil {
		return kernel, nil
	}
	checked, err := f.unit.Check(ctx, session, kernel.Symbol)
	return asRequested(kernel, checked, err)
}

// asRequested completes an instrumented kernel, or refuses one that brought LLVM down.
func asRequested(original, instrumented abi.Kernel, err error) (abi.Kernel, error) {
	if failure := worker.AsFailure(err); failure != nil {
		original.Refusal = fmt.Sprintf("compiling it for the CPU, LLVM %v", failure)
		return original, nil
	}
	instrumented.Requested = original.Requested
	return instrumented, err
}

// build always builds for the CPU, which drafts manifests and judges cases.
func (f *File) build(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) (p Program, err error) {
	if f.built != nil {
		return f.built[kernel.Symbol].Program, nil
	}
	p, err = toolchain.Memo(session.Host, []string{"kernel.cpu", f.hash, kernel.Symbol, kernel.Requested}, func() (Program, error) {
		built, err := cpu.Compile(ctx, session, f.unit, kernel.Symbol)
		built.Kernel, err = asRequested(kernel, built.Kernel, err)
		return Program{Kernel: built.Kernel, Executable: built.Executable}, err
	})
	if err != nil || p.Kernel.Refusal != "" || !f.withPTX {
		return p, err
	}
	built, err := f.CompileForGPU(ctx, session, kernel)
	p.GPU = built.Module
	return p, err
}

// CompileForGPU puts one of the file's kernels into the harness.
func (f *File) CompileForGPU(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) (cuda.Build, error) {
	return toolchain.Memo(session.Host, []string{"kernel.cuda", f.hash, kernel.Symbol}, func() (cuda.Build, error) {
		built, err := cuda.Compile(ctx, session, f.unit, kernel.Symbol, f.Arch)
		if failure := worker.AsFailure(err); failure != nil {
			built.Refusal = fmt.Sprintf("compiling it for the GPU, LLVM %v", failure)
			err = nil
		}
		return built, err
	})
}

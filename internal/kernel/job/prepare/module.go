package prepare

import (
	"cmp"
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cpu"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// This file builds one kernel of a file into a module, through the cache.

// check returns an abi.UnsupportedError if the kernel is unsupported, and builds nothing.
func (f *File) check(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) error {
	if f.prebuilt != nil || f.Variants != nil && kernel.Err() != nil {
		return kernel.Err()
	}
	_, err := f.input.Check(ctx, session, kernel.Symbol)
	return unsupportedIfCrashed(err, "CPU")
}

// build returns the kernel's module, or an abi.UnsupportedError. It always builds
// for the CPU, because that is where manifests are drafted and test cases checked.
func (f *File) build(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) (module.Module, error) {
	if f.prebuilt != nil {
		return f.prebuilt[kernel.Symbol].Module, kernel.Err()
	}
	if f.Variants != nil && kernel.Err() != nil {
		return module.Module{}, kernel.Err()
	}
	built, err := f.buildForCPU(ctx, session, kernel)
	if err != nil || !f.withPTX {
		return built, err
	}
	forGPU, err := f.CompileForGPU(ctx, session, kernel)
	built.GPU = forGPU.Module
	return built, err
}

func (f *File) buildForCPU(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) (module.Module, error) {
	key := []string{"kernel.cpu", f.hash, kernel.Symbol, kernel.Requested}
	built, err := toolchain.Memo(session.Host, key, func() (module.Module, error) {
		compiled, err := cpu.Compile(ctx, session, f.input, kernel.Symbol)
		err = unsupportedIfCrashed(err, "CPU")
		if unsupported := abi.AsUnsupported(err); unsupported != nil { // the cache keeps that too
			return module.Module{Kernel: kernel.WithError(unsupported)}, nil
		}
		compiled.Kernel.Requested = kernel.Requested
		return module.Module{Kernel: compiled.Kernel, Executable: compiled.Executable}, err
	})
	return built, cmp.Or(err, built.Kernel.Err())
}

// CompileForGPU builds one of the file's kernels into the GPU's harness. A kernel that is
// unsupported there may still run on the CPU, so that is no error: the build's Err tells.
func (f *File) CompileForGPU(ctx context.Context, session *toolchain.Session, kernel abi.Kernel) (cuda.Build, error) {
	key := []string{"kernel.cuda", f.hash, kernel.Symbol}
	return toolchain.Memo(session.Host, key, func() (cuda.Build, error) {
		built, err := cuda.Compile(ctx, session, f.input, kernel.Symbol, f.Arch)
		err = unsupportedIfCrashed(err, "GPU")
		if unsupported := abi.AsUnsupported(err); unsupported != nil {
			stub := cuda.Module{UnsupportedReason: unsupported.Reason}
			return cuda.Build{Module: stub}, nil //nolint:nilerr // it is stored
		}
		return built, err
	})
}

// unsupportedIfCrashed makes a kernel unsupported if LLVM crashed or timed out on it.
func unsupportedIfCrashed(err error, hardware string) error {
	if failure := worker.AsFailure(err); failure != nil {
		return abi.Unsupported(fmt.Sprintf("compiling it for the %s, LLVM %v", hardware, failure))
	}
	return err
}

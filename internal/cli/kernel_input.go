package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/job/launchers"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file has the flags that the kernel commands share.

const (
	sourceOperands = "[FILE.cu...] [-- COMPILER_FLAGS]"
	kernelOperands = "[FILE.cu... | TARGET] [-- COMPILER_FLAGS]"
)

// kernelInputFlags registers the flags that say which kernels a command is about.
func kernelInputFlags(cmd *cobra.Command, in *prepare.Input) {
	cmd.Flags().StringVar(&in.Kernel, "kernel", "",
		"only the kernel of this `NAME`; with template arguments, it is instantiated")
	buildFlags(cmd, &in.BuildDir, &in.Arch, &in.CUDAPath)
	cmd.Flags().StringVar(&in.Python, "python", "",
		"`PATH` of the interpreter for a .py file of Triton kernels (default the active one)")
}

// buildFlags registers the flags that say how to compile CUDA.
func buildFlags(cmd *cobra.Command, buildDir, arch, cudaPath *string) {
	flags := cmd.Flags()
	flags.StringVarP(buildDir, "build-dir", "p", "",
		"take files and flags from compile_commands.json in this `DIR`")
	flags.StringVar(arch, "arch", "", "the `ARCH` that decides __CUDA_ARCH__ "+
		"(default the compile command's, else under --device cuda the GPU's, else "+frontend.DefaultArch+")")
	flags.StringVar(cudaPath, "cuda-path", "",
		"`DIR` of a CUDA toolkit, or none for the built-in headers (default the first found)")
}

// launcherFlags registers those of `kernel fuzz`.
func launcherFlags(cmd *cobra.Command, in *launchers.Input) {
	cmd.Flags().StringVar(&in.Name, "launcher", "",
		"only call the host function of this `NAME`; with template arguments, it is instantiated")
	torchFlag(cmd, &in.Torch)
}

func torchFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "torch", "",
		"`DIR` of libtorch, or of an environment with PyTorch (default the active environment)")
}

func checkTimeout(timeout time.Duration) error {
	if timeout <= 0 || timeout > time.Hour {
		return errs.Inputf("--timeout must be positive, and at most an hour")
	}
	return nil
}

func manifestFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "manifest", "", "the kernels' contract, as a `FILE` of YAML or of GUnit's JSON")
}

// kernelWork is what a kernel command does that is not a campaign.
type kernelWork func(context.Context, *toolchain.Host, prepare.Request) error

// attachKernelWork gives such a command its flags and its work.
func (a *app) attachKernelWork(cmd *cobra.Command, work kernelWork) *cobra.Command {
	var in prepare.Input
	var machine machineFlags
	kernelInputFlags(cmd, &in)
	machine.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Operands, in.CompilerFlags = splitArgs(cmd, args)
		request, err := in.Request()
		if err != nil {
			return err
		}
		request.Jobs = machine.jobs
		return a.doKernelWork(cmd.Context(), request, machine.noCache, work)
	}
	return cmd
}

// doKernelWork finds a toolchain for the work, unless the request is for a built target, which needs none.
func (a *app) doKernelWork(ctx context.Context, request prepare.Request, noCache bool, work kernelWork) error {
	if request.Target != nil {
		return work(ctx, request.Target.Host(), request)
	}
	return a.withHost(ctx, kernel.Needs, noCache, func(host *toolchain.Host) error { return work(ctx, host, request) })
}

// kernelRunFlags are the flags of a campaign that runs kernels.
type kernelRunFlags struct {
	input        prepare.Input
	manifestPath string
	deviceName   string
	nvtx         bool

	// What resolve makes of them.
	request prepare.Request
	specs   []manifest.Spec
	backend module.Backend
}

func (f *kernelRunFlags) register(cmd *cobra.Command) {
	manifestFlag(cmd, &f.manifestPath)
	kernelInputFlags(cmd, &f.input)
	flags := cmd.Flags()
	flags.StringVar(&f.deviceName, "device", string(module.CPU),
		"`NAME` of what runs the kernels: cpu, or cuda for the first NVIDIA GPU")
	flags.BoolVar(&f.nvtx, "nvtx", false, "mark the GPU's batches with NVTX ranges, for a profiler")
}

// resolve checks the flags, and reads the files that they name.
func (f *kernelRunFlags) resolve(cmd *cobra.Command) (err error) {
	if f.backend, err = module.ParseBackend(f.deviceName); err != nil {
		return err
	}
	if f.nvtx {
		if f.backend != module.CUDA {
			return errs.Inputf("--nvtx needs --device cuda")
		}
		// It changes no result, so it reaches the workers without being part of any unit.
		if err := os.Setenv(cuda.NVTXVariable, "1"); err != nil {
			return err
		}
	}
	if f.request, err = f.input.Request(); err != nil {
		return err
	}
	f.request.AnyMachine = cmd.Flags().Changed("nats")
	if f.manifestPath != "" { // otherwise those of the built-in workloads stay
		f.specs, err = manifest.Read(f.manifestPath)
	}
	return err
}

func (f *kernelRunFlags) prebuilt() *toolchain.Host {
	if f.request.Target == nil {
		return nil
	}
	return f.request.Target.Host()
}

func (f *kernelRunFlags) prepare(ctx context.Context, host *toolchain.Host, jobs int) (prepare.Selection, error) {
	f.request.Jobs = jobs
	return f.request.PrepareFor(ctx, host, f.backend, f.specs)
}

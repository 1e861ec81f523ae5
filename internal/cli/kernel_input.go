package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/toolchain"
)

// kernelInput is the flags that say which kernels a command is about.
type kernelInput struct {
	buildDir, arch, cudaPath, kernel string
	builtin                          []frontend.Source // to take if nothing is named
}

const (
	sourceOperands = "[FILE.cu...] [-- COMPILER_FLAGS]"
	kernelOperands = "[FILE.cu... | TARGET] [-- COMPILER_FLAGS]"
)

func (in *kernelInput) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&in.kernel, "kernel", "", "only the kernel of this `NAME`; with template arguments, it is instantiated")
	flags.StringVarP(&in.buildDir, "build-dir", "p", "", "take files and flags from compile_commands.json in this `DIR`")
	flags.StringVar(&in.arch, "arch", "", "the `ARCH` that decides __CUDA_ARCH__ (default the compile command's, else under --device cuda the GPU's, else "+frontend.DefaultArch+")")
	flags.StringVar(&in.cudaPath, "cuda-path", "", "`DIR` of a CUDA toolkit, or none for the built-in headers (default the first found)")
}

func (in *kernelInput) request(cmd *cobra.Command, args []string) (r kernel.Request, err error) {
	operands, flags := splitArgs(cmd, args)
	switch i := slices.IndexFunc(operands, kernel.IsTarget); {
	case i >= 0 && (len(args) > 1 || in.buildDir+in.arch+in.cudaPath != ""):
		err = errs.Inputf("%s is a built target, so it takes no other input, no compiler flags, and none of -p, --arch and --cuda-path", operands[i])
	case i >= 0:
		r, err = kernel.OpenTarget(operands[i])
	default:
		r.Sources, err = in.sources(operands, flags)
		if err == nil {
			r.Toolkit, err = frontend.FindToolkit(in.cudaPath)
		}
	}
	if err == nil && in.arch != "" {
		err = frontend.CheckArch(in.arch)
		for i := range r.Sources {
			r.Sources[i].Arch = in.arch
			r.Sources[i].Archs = nil
		}
	}
	r.Kernel = in.kernel
	return r, err
}

func (in *kernelInput) sources(operands, flags []string) ([]frontend.Source, error) {
	if len(operands) == 0 && in.buildDir == "" {
		if in.builtin == nil || len(flags) > 0 {
			return nil, errs.Inputf("name a .cu file, or a build folder with -p")
		}
		return in.builtin, nil
	}
	var inputs []files.Input
	for _, operand := range operands {
		found := []files.Input{{Path: operand}}
		// Kernels also live in headers, which a folder's walk leaves out.
		if info, err := os.Stat(operand); err != nil || info.IsDir() {
			if found, err = files.Expand(operand, kernel.Extensions...); err != nil {
				return nil, err
			}
		}
		inputs = append(inputs, found...)
	}
	return frontend.Sources(inputs, in.buildDir, flags)
}

// attach gives a command that is no campaign its flags and its work.
func (in *kernelInput) attach(a *app, cmd *cobra.Command, work func(context.Context, *toolchain.Host, kernel.Request) error) *cobra.Command {
	var machine machineFlags
	in.register(cmd)
	machine.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := in.request(cmd, args)
		if err != nil {
			return err
		}
		request.Jobs = machine.jobs
		return a.withKernelHost(cmd.Context(), request, machine.noCache, func(host *toolchain.Host) error { return work(cmd.Context(), host, request) })
	}
	return cmd
}

// withKernelHost is withHost, but a built target needs no toolchain.
func (a *app) withKernelHost(ctx context.Context, request kernel.Request, noCache bool, work func(*toolchain.Host) error) error {
	if request.Target != nil {
		return work(request.Target.Host())
	}
	return a.withHost(ctx, kernel.Needs, noCache, work)
}

func refuseTarget(request kernel.Request) error {
	if request.Target != nil {
		return errs.Inputf("this command needs source files, and that is a built target")
	}
	return nil
}

func manifestFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "manifest", "", "the kernels' contract, as a `FILE` of YAML or of GUnit's JSON")
}

func readManifest(path string) ([]manifest.Spec, error) {
	if path == "" {
		return nil, nil
	}
	return manifest.Read(path)
}

// kernelRun is the flags of a campaign that runs kernels, and what they come to.
type kernelRun struct {
	kernelInput
	manifest, deviceName string
	nvtx                 bool

	asked  kernel.Request
	specs  []manifest.Spec
	device kernel.Device
}

func (r *kernelRun) register(cmd *cobra.Command) {
	manifestFlag(cmd, &r.manifest)
	r.kernelInput.register(cmd)
	cmd.Flags().StringVar(&r.deviceName, "device", string(kernel.CPU), "`NAME` of what runs the kernels: cpu, or cuda for the first NVIDIA GPU")
	cmd.Flags().BoolVar(&r.nvtx, "nvtx", false, "mark the GPU's batches with NVTX ranges, for a profiler")
}

func (r *kernelRun) read(cmd *cobra.Command, args []string) (err error) {
	if r.device, err = kernel.ParseDevice(r.deviceName); err != nil {
		return err
	}
	if r.nvtx && r.device != kernel.CUDA {
		return errs.Inputf("--nvtx needs --device cuda")
	}
	if r.nvtx {
		// It changes no result, so it reaches the workers without being part of any unit.
		if err := os.Setenv(cuda.NVTXVariable, "1"); err != nil {
			return err
		}
	}
	r.asked, err = r.request(cmd, args)
	if err == nil && r.manifest != "" { // else the built-in workloads' stay
		r.specs, err = manifest.Read(r.manifest)
	}
	r.asked.AnyMachine = cmd.Flags().Changed("nats")
	return err
}

func (r *kernelRun) prebuilt() *toolchain.Host {
	if r.asked.Target == nil {
		return nil
	}
	return r.asked.Target.Host()
}

func (r *kernelRun) prepare(ctx context.Context, host *toolchain.Host, jobs int) (kernel.Selection, error) {
	r.asked.Jobs = jobs
	return r.asked.PrepareFor(ctx, host, r.device, r.specs)
}

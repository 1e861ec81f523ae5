package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/job/launchers"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file has `kernel list` and `kernel init`.

func (a *app) kernelCommand() *cobra.Command {
	return group("kernel", "Find bugs in unmodified CUDA code, on the CPU or on a GPU",
		a.kernelRunCommand(),
		a.kernelListCommand(),
		a.kernelInitCommand(),
		a.kernelBuildCommand(),
		a.kernelFuzzCommand(),
		a.kernelBenchCommand())
}

func (a *app) kernelListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list " + kernelOperands,
		Short:   "List the kernels and launchers, their arguments, and why any cannot run",
		Example: "  irsift kernel list softmax.cu -- -Iinclude\n  irsift kernel list -p build",
	}
	var in launchers.Input
	torchFlag(cmd, &in.Torch)
	return a.attachKernelWork(cmd, func(ctx context.Context, host *toolchain.Host, request prepare.Request) error {
		in.Operands, _ = splitArgs(cmd, cmd.Flags().Args())
		result, err := in.List(ctx, host, request)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(result)
		}
		a.printListed(result.Kernels)
		if len(result.Launchers) > 0 {
			a.printf("\nLaunchers:\n")
			a.printListed(result.Launchers)
		}
		a.printLists(campaign.Summary{Skipped: result.Skipped})
		a.printf("\n%d of %s supported, with %v. Next: irsift kernel init\n",
			result.Supported, prose.Plural(len(result.Kernels), "kernel"), request.Toolkit)
		return nil
	})
}

func (a *app) printListed(functions []prepare.ListedKernel) {
	for _, f := range functions {
		status := "supported"
		if !f.Supported {
			status = "unsupported: " + f.Reason
		}
		a.printf("%s:%d: %s\n  %s\n", f.File, f.Line, f.Signature, status)
	}
}

func (a *app) kernelInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init " + sourceOperands,
		Short:   "Draft a manifest from the kernels' types, launch sites, assertions and indices",
		Example: "  irsift kernel init softmax.cu --kernel softmax_rows -o softmax.yaml",
	}
	var in launchers.Input
	torchFlag(cmd, &in.Torch)
	var output string
	cmd.Flags().StringVarP(&output, "output", "o", "",
		"write the manifest to this new `FILE` (default standard output)")
	return a.attachKernelWork(cmd, func(ctx context.Context, host *toolchain.Host, request prepare.Request) error {
		in.Operands, _ = splitArgs(cmd, cmd.Flags().Args())
		result, err := in.Init(ctx, host, request, output)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(result)
		case output != "":
			a.printf("Wrote %s. Correct its guesses, then pass it to `irsift kernel fuzz` with --manifest.\n", output)
			a.printLists(campaign.Summary{Skipped: result.Skipped})
		default:
			a.printf("%s", result.Manifest)
		}
		return nil
	})
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) kernelBuildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build " + sourceOperands + " -o DIR",
		Short: "Build a target that another machine can fuzz with no compiler",
		Long: `Build the kernels, with their manifests, into a folder that ` + "`kernel fuzz`" + ` takes in
place of the sources. The machine that runs it needs only irsift and, for its GPU,
NVIDIA's driver.`,
		Example: `  irsift kernel build softmax.cu --manifest softmax.yaml --arch sm_90 -o softmax.target
  irsift kernel fuzz softmax.target --device cuda`,
	}
	var (
		options      prepare.BuildOptions
		manifestPath string
		deviceNames  []string
	)
	flags := cmd.Flags()
	flags.StringVarP(&options.Dir, "output", "o", "", "the `DIR` to write: a new or empty one, or a target to replace")
	manifestFlag(cmd, &manifestPath)
	flags.StringSliceVar(&deviceNames, "device", []string{string(module.CPU), string(module.CUDA)},
		"`NAMES` of the devices to build for")
	build := func(ctx context.Context, host *toolchain.Host, request prepare.Request) (err error) {
		if manifestPath != "" {
			if options.Specs, err = manifest.Read(manifestPath); err != nil {
				return err
			}
		}
		for _, name := range deviceNames {
			backend, err := module.ParseBackend(name)
			if err != nil {
				return err
			}
			options.Backends = append(options.Backends, backend)
		}
		result, err := request.Build(ctx, host, options)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(result)
		}
		a.printBuild(result, deviceNames[len(deviceNames)-1])
		return nil
	}
	return a.attachKernelWork(cmd, build)
}

// printBuild ends with the command that fuzzes the target on the device.
func (a *app) printBuild(result prepare.BuildResult, deviceName string) {
	for _, k := range result.Kernels {
		a.printf("%s (%s): %s\n", k.Name, k.Arch, buildStatus(k))
	}
	a.printLists(campaign.Summary{Skipped: result.Skipped})
	a.printf("\nBuilt %d of %s. Next, here or on another machine: irsift kernel fuzz %s --device %s\n",
		result.Usable, prose.Plural(len(result.Kernels), "kernel"), shell.Join(result.Target), deviceName)
}

func buildStatus(k prepare.BuiltKernel) string {
	switch {
	case len(k.Backends) == 0:
		return "unsupported: " + prose.Headline(k.Reason)
	case k.Reason != "":
		return "built for the CPU only: " + prose.Headline(k.Reason)
	case k.Drafted:
		return "built, with a drafted manifest"
	default:
		return "built"
	}
}

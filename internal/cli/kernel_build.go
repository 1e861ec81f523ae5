package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// A builtKernel is one entry of `kernel build --json`.
type builtKernel struct {
	Name    string          `json:"name"`
	Arch    string          `json:"arch"`
	Devices []kernel.Device `json:"devices"`
	Drafted bool            `json:"drafted"`
	Reason  string          `json:"reason,omitempty"` // why it lacks a device that was asked for
}

func (a *app) kernelBuildCommand() *cobra.Command {
	var in kernelInput
	var manifestPath, output string
	var deviceNames []string
	cmd := &cobra.Command{
		Use:   "build " + sourceOperands + " -o DIR",
		Short: "Build a target that another machine can fuzz with no compiler",
		Long: `Build the kernels, with their manifests, into a folder that ` + "`kernel fuzz`" + ` takes in
place of the sources. The machine that runs it needs only irsift and, for its GPU,
NVIDIA's driver.`,
		Example: "  irsift kernel build softmax.cu --manifest softmax.yaml --arch sm_90 -o softmax.target\n  irsift kernel fuzz softmax.target --device cuda",
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `DIR` to write: a new or empty one, or a target to replace")
	manifestFlag(cmd, &manifestPath)
	cmd.Flags().StringSliceVar(&deviceNames, "device", []string{string(kernel.CPU), string(kernel.CUDA)}, "`NAMES` of the devices to build for")
	return in.attach(a, cmd, func(ctx context.Context, host *toolchain.Host, request kernel.Request) error {
		devices := make([]kernel.Device, len(deviceNames))
		specs, err := readManifest(manifestPath)
		for i := 0; i < len(devices) && err == nil; i++ {
			devices[i], err = kernel.ParseDevice(deviceNames[i])
		}
		if err := cmp.Or(err, refuseTarget(request)); err != nil {
			return err
		}
		if output == "" || len(devices) == 0 {
			return errs.Inputf("name the target's folder with -o, and at least one device")
		}
		selection, err := request.Build(ctx, host, specs, devices, output)
		if err != nil {
			return err
		}
		return a.printBuild(selection, devices, output)
	})
}

func (a *app) printBuild(selection kernel.Selection, devices []kernel.Device, dir string) error {
	var kernels []builtKernel
	usable := 0
	for _, s := range selection.Subjects {
		built := builtKernel{s.Kernel.Name, s.File.Arch, slices.Clone(devices), s.Draft != "", cmp.Or(s.Kernel.Refusal, s.GPU.Refusal)}
		built.Devices = slices.DeleteFunc(built.Devices, func(d kernel.Device) bool { return s.Kernel.Refusal != "" || d == kernel.CUDA && s.GPU.Refusal != "" })
		kernels = append(kernels, built)
		if len(built.Devices) > 0 {
			usable++
		}
	}
	if usable == 0 {
		return errs.Inputf("no kernel can run: %s is refused: %s", kernels[0].Name, kernels[0].Reason)
	}
	if a.json {
		return a.printJSON(struct {
			Target  string          `json:"target"`
			Kernels []builtKernel   `json:"kernels"`
			Skipped []campaign.Skip `json:"skipped"`
		}{dir, kernels, selection.Skipped})
	}
	for _, k := range kernels {
		a.printf("%s (%s): %s\n", k.Name, k.Arch, k.status())
	}
	a.printLists(campaign.Summary{Skipped: selection.Skipped})
	a.printf("\nBuilt %d of %s. Next, here or on another machine: irsift kernel fuzz %s --device %s\n", usable, prose.Plural(len(kernels), "kernel"), shell.Join(dir), devices[len(devices)-1])
	return nil
}

func (k builtKernel) status() string {
	switch {
	case len(k.Devices) == 0:
		return "refused: " + headline(k.Reason)
	case k.Reason != "":
		return "built for the CPU only: " + headline(k.Reason)
	case k.Drafted:
		return "built, with a drafted manifest"
	default:
		return "built"
	}
}

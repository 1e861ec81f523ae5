package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) kernelCommand() *cobra.Command {
	return group("kernel", "Fuzz unmodified CUDA kernels, on the CPU or on a GPU",
		a.kernelListCommand(), a.kernelInitCommand(), a.kernelBuildCommand(), a.kernelFuzzCommand(), a.kernelBenchCommand())
}

// A listedKernel is one entry of `kernel list --json`.
type listedKernel struct {
	Name      string        `json:"name"`
	Symbol    string        `json:"symbol"`
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Args      []listedParam `json:"args"`
	Supported bool          `json:"supported"`
	Reason    string        `json:"reason,omitempty"`
}

type listedParam struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

func listed(k abi.Kernel) listedKernel {
	entry := listedKernel{k.Name, k.Symbol, k.File, k.Line, []listedParam{}, k.Refusal == "", k.Refusal}
	for _, param := range k.Params {
		entry.Args = append(entry.Args, listedParam{param.Name, param.Type.Name})
	}
	return entry
}

func (a *app) kernelListCommand() *cobra.Command {
	var in kernelInput
	cmd := &cobra.Command{
		Use:     "list " + kernelOperands,
		Short:   "List the kernels, their arguments, and why any cannot run",
		Example: "  irsift kernel list softmax.cu -- -Iinclude\n  irsift kernel list -p build",
	}
	return in.attach(a, cmd, func(ctx context.Context, host *toolchain.Host, request kernel.Request) error {
		selection, err := request.List(ctx, host)
		if err != nil {
			return err
		}
		var kernels []listedKernel
		supported := 0
		for _, s := range selection.Subjects {
			status := "refused: " + s.Kernel.Refusal
			kernels = append(kernels, listed(s.Kernel))
			if s.Kernel.Refusal == "" {
				status = "supported"
				supported += 1
			}
			if !a.json {
				a.printf("%s:%d: %s\n  %s\n", s.Kernel.File, s.Kernel.Line, s.Kernel.Signature(), status)
			}
		}
		if a.json {
			return a.printJSON(struct {
				Kernels []listedKernel  `json:"kernels"`
				Skipped []campaign.Skip `json:"skipped"`
			}{kernels, selection.Skipped})
		}
		a.printLists(campaign.Summary{Skipped: selection.Skipped})
		a.printf("\n%d of %s supported, with %v. Next: irsift kernel init\n", supported, prose.Plural(len(kernels), "kernel"), request.Toolkit)
		return nil
	})
}

func (a *app) kernelInitCommand() *cobra.Command {
	var in kernelInput
	var output string
	cmd := &cobra.Command{
		Use:     "init " + sourceOperands,
		Short:   "Draft a manifest from the kernels' types, launch sites, assertions and indices",
		Example: "  irsift kernel init softmax.cu --kernel softmax_rows -o softmax.yaml",
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the manifest to this new `FILE` (default standard output)")
	return in.attach(a, cmd, func(ctx context.Context, host *toolchain.Host, request kernel.Request) error {
		if err := refuseTarget(request); err != nil {
			return err
		}
		if _, err := os.Lstat(output); err == nil {
			return errs.Inputf("%s exists; remove it, or choose another name", output)
		}
		selection, err := request.Prepare(ctx, host, nil)
		if err != nil {
			return err
		}
		text, err := joinDrafts(selection)
		if err == nil && output != "" {
			err = files.Write(output, []byte(text))
		}
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(struct {
				Manifest string          `json:"manifest"`
				Skipped  []campaign.Skip `json:"skipped"`
			}{text, selection.Skipped})
		case output != "":
			a.printf("Wrote %s. Correct its guesses, then pass it to `irsift kernel fuzz` with --manifest.\n", output)
			a.printLists(campaign.Summary{Skipped: selection.Skipped})
		default:
			a.printf("%s", text)
		}
		return nil
	})
}

func joinDrafts(selection kernel.Selection) (string, error) {
	var drafts, refusals []string
	for _, s := range selection.Subjects {
		if s.Kernel.Refusal == "" {
			drafts = append(drafts, s.Draft)
		} else {
			refusals = append(refusals, fmt.Sprintf("# %s is refused: %s\n", s.Kernel.Name, headline(s.Kernel.Refusal)))
		}
	}
	if len(drafts) == 0 {
		return "", errs.Inputf("no kernel can run:\n%s", strings.TrimSpace(strings.Join(refusals, "")))
	}
	skips := ""
	for _, skip := range selection.Skipped {
		line := "# Skipped " + skip.What + ": " + headline(skip.Reason)
		skips += strings.Join(strings.Fields(line), " ") + "\n" // a path may hold a line break
	}
	return skips + strings.Join(refusals, "") + strings.Join(drafts, "---\n"), nil
}

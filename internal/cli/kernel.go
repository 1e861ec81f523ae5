package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) kernelCommand() *cobra.Command {
	return group("kernel", "Fuzz unmodified CUDA kernels, with no GPU",
		a.kernelListCommand(), a.kernelInitCommand(), a.kernelFuzzCommand(), a.kernelBenchCommand())
}

// kernelInput is the flags that say which kernels a command is about.
type kernelInput struct {
	buildDir, arch, cudaPath, kernel string
}

const kernelOperands = "[FILE.cu...] [-- COMPILER_FLAGS]"

func (in *kernelInput) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&in.kernel, "kernel", "", "only the kernel of this `NAME`; with template arguments, it is instantiated")
	flags.StringVarP(&in.buildDir, "build-dir", "p", "", "take files and flags from compile_commands.json in this `DIR`")
	flags.StringVar(&in.arch, "arch", "", "the `ARCH` that decides __CUDA_ARCH__ (default the compile command's, else "+frontend.DefaultArch+")")
	flags.StringVar(&in.cudaPath, "cuda-path", "", "`DIR` of a CUDA toolkit, or none for the built-in headers (default the first found)")
}

var archName = regexp.MustCompile(`^sm_\d{2,3}[af]?$`)

func (in *kernelInput) request(cmd *cobra.Command, args []string) (r kernel.Request, err error) {
	operands, flags := splitArgs(cmd, args)
	if len(operands) == 0 && in.buildDir == "" {
		return r, fault.Inputf("name a .cu file, or a build folder with -p")
	}
	if in.arch != "" && !archName.MatchString(in.arch) {
		return r, fault.Inputf("--arch must be a name such as sm_80, not %q", in.arch)
	}
	var inputs []files.Input
	for _, operand := range operands {
		found := []files.Input{{Path: operand}}
		// Kernels also live in headers, which a folder's walk leaves out.
		if info, err := os.Stat(operand); err != nil || info.IsDir() {
			if found, err = files.Expand(operand, kernel.Extensions...); err != nil {
				return r, err
			}
		}
		inputs = append(inputs, found...)
	}
	r = kernel.Request{Kernel: in.kernel, Jobs: runtime.NumCPU()}
	if r.Sources, err = frontend.Sources(inputs, in.buildDir, flags); err != nil {
		return r, err
	}
	for i := range r.Sources {
		r.Sources[i].Arch = cmp.Or(in.arch, r.Sources[i].Arch)
	}
	r.Toolkit, err = frontend.FindToolkit(in.cudaPath)
	return r, err
}

// withKernels returns the RunE of a command that is no campaign.
func (a *app) withKernels(in *kernelInput, work func(context.Context, *toolchain.Host, kernel.Request) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		request, err := in.request(cmd, args)
		if err != nil {
			return err
		}
		return a.withHost(cmd.Context(), kernel.Needs, false, func(host *toolchain.Host) error { return work(cmd.Context(), host, request) })
	}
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
		RunE: a.withKernels(&in, func(ctx context.Context, host *toolchain.Host, request kernel.Request) error {
			selection, err := request.List(ctx, host)
			if err != nil {
				return err
			}
			var kernels []listedKernel
			supported := 0
			for _, s := range selection.Subjects {
				status := "refused: " + s.Kernel.Refusal
				if kernels = append(kernels, listed(s.Kernel)); s.Kernel.Refusal == "" {
					status, supported = "supported", supported+1
				}
				if !a.json {
					a.printf("%s:%d: %s\n  %s\n", s.Kernel.File, s.Kernel.Line, s.Kernel.Signature(), status)
				}
			}
			if a.json {
				return a.printJSON(struct {
					Kernels []listedKernel  `json:"kernels"`
					Skipped []campaign.Skip `json:"skipped"`
				}{kernels, append([]campaign.Skip{}, selection.Files.Unusable...)})
			}
			a.printf("\n%d of %s supported, with %v. Next: irsift kernel init\n", supported, plural(len(kernels), "kernel"), request.Toolkit)
			return nil
		}),
	}
	in.register(cmd)
	return cmd
}

func (a *app) kernelInitCommand() *cobra.Command {
	var in kernelInput
	var output string
	cmd := &cobra.Command{
		Use:     "init " + kernelOperands,
		Short:   "Draft a manifest from the kernels' types, launch sites, assertions and indices",
		Example: "  irsift kernel init softmax.cu --kernel softmax_rows -o softmax.yaml",
		RunE: a.withKernels(&in, func(ctx context.Context, host *toolchain.Host, request kernel.Request) error {
			if _, err := os.Lstat(output); err == nil {
				return fault.Inputf("%s exists; remove it, or choose another name", output)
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
					Manifest string `json:"manifest"`
				}{text})
			case output != "":
				a.printf("Wrote %s. Correct its guesses, then pass it to `irsift kernel fuzz` with --manifest.\n", output)
			default:
				a.printf("%s", text)
			}
			return nil
		}),
	}
	in.register(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the manifest to this new `FILE` (default standard output)")
	return cmd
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
		return "", fault.Inputf("no kernel can run:\n%s", strings.TrimSpace(strings.Join(refusals, "")))
	}
	return strings.Join(refusals, "") + strings.Join(drafts, "---\n"), nil
}

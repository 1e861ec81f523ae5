package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// jobNeeds has what each job asks of a toolchain.
var jobNeeds = []toolchain.Needs{litmus.Needs, input.Needs, kernel.Needs}

// A diagnosis is what doctor found.
type diagnosis struct {
	Installs []*toolchain.Install `json:"installs"`
	Jobs     []jobHealth          `json:"jobs"`
	LLD      string               `json:"lld,omitempty"`   // of the LLVM that passes uses
	Flang    string               `json:"flang,omitempty"` // of the LLVM that litmus uses
	CUDA     frontend.Toolkit     `json:"cuda"`
	Torch    frontend.Torch       `json:"torch,omitzero"`
	GPU      *cuda.Info           `json:"gpu,omitempty"`
	NoGPU    string               `json:"no_gpu,omitempty"`
}

// A jobHealth is the toolchain that a job would use, or why it cannot run.
type jobHealth struct {
	Job        string                `json:"job"`
	Ready      bool                  `json:"ready"`
	Prefix     string                `json:"prefix,omitempty"`
	Version    string                `json:"version,omitempty"`
	Components []componentUse        `json:"components"`
	Missing    []toolchain.Component `json:"missing,omitempty"`
	Problem    string                `json:"problem,omitempty"`
	Remedy     string                `json:"remedy,omitempty"`
	onlyTooOld bool                  // whether the LLVM's version is all that is wrong
}

// A componentUse says where a job gets one component.
type componentUse struct {
	Name         toolchain.Component `json:"name"`
	Path         string              `json:"path"`
	BorrowedFrom string              `json:"borrowed_from,omitempty"`
	LoadsAs      string              `json:"loads_as,omitempty"` // the version that libLLVM reports
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Show the toolchain that each job would use, and how to install what is missing",
		Example: "  irsift doctor\n  irsift doctor --llvm ~/llvm-project/build",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			finder, err := a.finder(cmd.Context())
			if err != nil {
				return err
			}
			d := diagnose(cmd.Context(), finder, jobNeeds)
			if d.CUDA, err = frontend.FindToolkit(""); err != nil {
				return err
			}
			if d.Torch, err = frontend.FindTorch(cmd.Context(), ""); err != nil {
				return err
			}
			// A missing GPU is no failure, since no job needs one.
			if gpu, err := findGPU(cmd.Context()); err != nil {
				d.NoGPU = err.Error()
			} else {
				d.GPU = &gpu
			}
			if err := cmd.Context().Err(); err != nil {
				return err // a probe that was cut short looks like a missing tool
			}
			if a.json {
				err = a.printJSON(d)
			} else {
				err = a.printDiagnosis(d)
			}
			if err == nil && !d.healthy() {
				return exitBroken
			}
			return err
		},
	}
}

func diagnose(ctx context.Context, finder toolchain.Finder, jobs []toolchain.Needs) diagnosis {
	d := diagnosis{Installs: append([]*toolchain.Install{}, finder.Others()...)}
	isNamed := func(in *toolchain.Install) bool { return in.Prefix == finder.Named.Prefix }
	if finder.Named != nil && !slices.ContainsFunc(d.Installs, isNamed) {
		d.Installs = slices.Insert(d.Installs, 0, finder.Named)
	}
	for _, needs := range jobs {
		d.Jobs = append(d.Jobs, checkJob(ctx, finder, needs))
	}
	if tools, err := finder.Select(input.Needs); err == nil {
		d.LLD = tools.LLD()
	}
	if tools, err := finder.Select(litmus.NeedsFor([]driver.Language{driver.Fortran})); err == nil {
		d.Flang = tools.Path(toolchain.Flang)
	}
	return d
}

func findGPU(ctx context.Context) (cuda.Info, error) {
	process := worker.Self()
	defer process.Close()
	return cuda.Probe(ctx, process)
}

func checkJob(ctx context.Context, finder toolchain.Finder, needs toolchain.Needs) jobHealth {
	health := jobHealth{Job: needs.Job, Components: []componentUse{}}
	tools, err := finder.Select(needs)
	if unmet, ok := errors.AsType[*toolchain.UnmetError](err); ok {
		health.Missing = unmet.Missing
		health.Problem = unmet.Problem()
		health.Remedy = unmet.Remedy()
		health.onlyTooOld = unmet.Install != nil && len(unmet.Missing) == 0
		return health
	}
	health.Prefix = tools.Prefix
	health.Version = tools.Version
	for _, component := range slices.Concat(needs.Own, needs.Borrowable) {
		use := componentUse{Name: component, Path: tools.Path(component)}
		if source := tools.Sources[component]; source != tools.Install {
			use.BorrowedFrom = source.Prefix
		}
		if component == toolchain.LibLLVM {
			if use.LoadsAs, err = tools.CheckLibrary(ctx); err != nil {
				health.Problem = err.Error()
			}
		}
		health.Components = append(health.Components, use)
	}
	health.Ready = health.Problem == ""
	return health
}

// healthy reports whether some job is ready and none is broken. An LLVM that is
// too old for some jobs is fine, since people test old versions on purpose.
func (d diagnosis) healthy() bool {
	ready := func(j jobHealth) bool { return j.Ready }
	broken := func(j jobHealth) bool { return !j.Ready && !j.onlyTooOld }
	return slices.ContainsFunc(d.Jobs, ready) && !slices.ContainsFunc(d.Jobs, broken)
}

func (a *app) printDiagnosis(d diagnosis) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Found %s of LLVM.\n", prose.Plural(len(d.Installs), "install"))
	for _, in := range d.Installs {
		fmt.Fprintf(table, "  %s\t%s\n", in.Version, in.Prefix)
	}
	for _, job := range d.Jobs {
		if job.Ready {
			fmt.Fprintf(table, "\n%s: ready, with LLVM %s at %s\n", job.Job, job.Version, job.Prefix)
		} else {
			fmt.Fprintf(table, "\n%s: cannot run\n  %s\n", job.Job, job.Problem)
		}
		if job.Remedy != "" {
			fmt.Fprintf(table, "  On Debian 12: %s\n", job.Remedy)
		}
		for _, use := range job.Components {
			fmt.Fprintf(table, "  %s\t%s\n", use.Name, use.describe())
		}
	}
	if d.Flang != "" {
		fmt.Fprintf(table, "\nFortran is compiled by %s.\n", d.Flang)
	} else {
		fmt.Fprintln(table, "\nTo test Fortran, install Flang. On Debian 12: sudo apt-get install flang-22")
	}
	if d.LLD != "" {
		fmt.Fprintf(table, "Images to tune are linked by %s.\n", d.LLD)
	} else {
		fmt.Fprintln(table, "To tune a linked image, install lld. On Debian 12: sudo apt-get install lld-22")
	}
	fmt.Fprintf(table, "Kernels compile with %v.\n", d.CUDA)
	if d.CUDA.Root == "" {
		fmt.Fprintln(table, "For whole programs, half, cooperative groups and CUB, set CUDA_HOME, "+
			"or run scripts/cuda-headers.sh in irsift's source.")
	}
	if d.Torch.Root != "" {
		fmt.Fprintf(table, "Extensions compile with %v.\n", d.Torch)
	} else {
		fmt.Fprintln(table, "To fuzz a PyTorch extension, activate an environment that has PyTorch, or pass --torch.")
	}
	if d.GPU != nil {
		fmt.Fprintf(table, "With --device cuda they run on %v.\n", d.GPU)
	} else {
		fmt.Fprintf(table, "--device cuda is not available: %s.\n", d.NoGPU)
	}
	if d.healthy() {
		fmt.Fprintln(table, "\nNext: irsift demo")
	}
	return table.Flush()
}

func (use componentUse) describe() string {
	text := use.Path
	if use.BorrowedFrom != "" {
		text += ", borrowed from " + use.BorrowedFrom
	}
	if use.LoadsAs != "" {
		text += ", loads as " + use.LoadsAs
	}
	return text
}

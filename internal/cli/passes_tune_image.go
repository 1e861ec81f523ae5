package cli

// This file has the flags and the summary of `passes tune` for a linked image.

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune"
	"github.com/irsift/irsift/internal/passes/tune/image"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// prepareImageTuning runs the user's build, since that decides the toolchain.
func (a *app) prepareImageTuning(cmd *cobra.Command, args []string, options tune.Options) (tuneLoader, error) {
	if options.Build == "" || options.Image == "" {
		return nil, errs.Inputf("--build and --image go together: a command, and the ELF file that it links")
	}
	if len(args) > 0 {
		return nil, errs.Inputf("with --build, the files and flags are the build's own, so %q has no place", args[0])
	}
	for _, name := range []string{"build-dir", "target", "method", "portfolio"} {
		if cmd.Flags().Changed(name) {
			return nil, errs.Inputf("--%s is for single files, and not for --build and --image", name)
		}
	}
	if err := checkCounts(cmd, tune.MaxBudget, "budget"); err != nil {
		return nil, err
	}
	request, err := options.Validate()
	if err != nil {
		return nil, err
	}
	recorded, err := request.Record(cmd.Context())
	if err != nil {
		return nil, err
	}
	if !a.namesLLVM() {
		a.llvm = recorded.ProjectLLVM()
	}
	return func(ctx context.Context, host *toolchain.Host, jobs int) (job[tune.Result], error) {
		return recorded.Load(ctx, host, jobs)
	}, nil
}

func (a *app) printImageTuning(result tune.Result) {
	r := *result.Image
	a.printf("%s, in %s:\n%v%s\n", r.File, r.Unit(), r.Table(), r.Answer())
	if !r.IsTuned() {
		if r.Baseline < r.Current {
			a.printf("Build with %s to save %d bytes, and then tune again.\n", r.BaselineSetting, r.Current-r.Baseline)
		}
		if r.KeepsEarlier {
			a.printf("The image's earlier tuning still applies.\n")
		}
		a.printKeptOut(r)
		return
	}
	if !r.HadLTO {
		a.printf("It turns on link-time optimisation for %s. The build needs no -flto for that.\n",
			prose.Plural(r.TunedFiles, "file"))
	}
	a.printKeptOut(r)
	if frames := r.FrameTable(5); len(frames.Rows) > 0 {
		a.printf("\nThe largest changes of stack frame, in bytes, against the baseline:\n%v", frames)
	}
	a.printImageCheck(r)
	if r.Foreign != nil {
		a.printSwitchToClang(r)
		a.printf("\nThe tuning is in %s. Make those changes, and then tune again with a --check.\n", result.Tuning)
	} else {
		a.printf("\nThe tuning is in %s. Commit it: the same build command now gives the tuned image.\n", result.Tuning)
	}
	a.printHidden(result)
}

func (a *app) printKeptOut(r image.Result) {
	const most = 8
	if len(r.KeptOut) > 0 {
		a.printf("\nLeft at the project's own flags:\n")
	}
	for _, file := range r.KeptOut[:min(most, len(r.KeptOut))] {
		a.printf("  %s: %s\n", file.File, file.Reason)
	}
	if len(r.KeptOut) > most {
		a.printf("  and %d more, which the report lists\n", len(r.KeptOut)-most)
	}
}

func (a *app) printImageCheck(r image.Result) {
	if r.CheckSeconds != nil {
		a.printf("\nThe check took %.2f s before, and takes %.2f s now.\n", r.CheckSeconds.Before, r.CheckSeconds.After)
	}
	switch {
	case !r.Verified:
		a.printf("\nNOT VERIFIED: %s. The image has only stock settings.\n", r.WhyUnverified)
	case r.Entered == 0:
		a.printf("It runs the image, but cannot show which functions, so all have only stock settings.\n")
	case r.Entered < r.Defined:
		a.printf("It runs %d of %d functions. The others have only stock settings.\n", r.Entered, r.Defined)
	}
}

func (a *app) printSwitchToClang(r image.Result) {
	f := r.Foreign
	a.printf("\nThe project compiles with %s, and the tuned image needs clang. In the build:\n", f.Compiler)
	a.printf("  Compile and link with: irsift cc %s (or %[1]s++ for C++)\n", shell.Join(f.Clang))
	if len(f.Added) > 0 {
		a.printf("  Add to each compilation: %s\n", shell.Join(f.Added...))
	}
	if len(f.Dropped) > 0 {
		a.printf("  Remove: %s\n", strings.Join(f.Dropped, " "))
	}
	a.printf("  Begin the link with: %s\n", shell.Join(f.LinkFirst...))
	if len(f.LinkLast) > 0 {
		a.printf("  End the link with: %s\n", shell.Join(f.LinkLast...))
	}
	if r.Best > r.Current {
		a.printf("Even tuned, clang's image is %.1f%% LARGER than what the project has now.\n",
			100*float64(r.Best-r.Current)/float64(r.Current))
	}
}

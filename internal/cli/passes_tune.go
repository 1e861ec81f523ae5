package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// addTuneInputs adds the flags that say what to compile, and what to make small.
func addTuneInputs(cmd *cobra.Command, inputs *tune.Inputs) {
	addDatabase(cmd, &inputs.Corpus)
	cmd.Flags().StringVar(&inputs.Objective, "objective", string(evaluate.Size),
		"`WHAT` to make small: size (code and initialised data), text (code) or ir (instructions)")
	cmd.Flags().StringVar(&inputs.Target, "target", "",
		"compile for this `TRIPLE`, such as thumbv7em-none-eabi (default that of the flags)")
}

// readTuneArgs gives the inputs their files and compiler flags, and checks the range of --budget.
func readTuneArgs(cmd *cobra.Command, args []string, inputs *tune.Inputs) error {
	args, inputs.Corpus.Flags = splitArgs(cmd, args)
	if err := findPrograms(&inputs.Corpus, args); err != nil {
		return err
	}
	return checkCounts(cmd, tune.MaxBudget, "budget")
}

func (a *app) passesTuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune [INPUT...] [-- COMPILER_FLAGS]",
		Short: "Make a linked image, or single files, smaller than any -O level of clang does",
		Long: `With --build and --image, search for the passes, inlining and code generator options that
make a linked image smallest: for the whole program, and for each function. With inputs, do
so for each file's object. Check the best, and write it to a file that the launcher, irsift cc,
applies in a build. --time limits the search; building and checking come before and after it.

` + passesInputs,
		Example: `  irsift passes tune --build 'make -B CC="irsift cc clang"' --image build/fw.elf --check 'make test'
  irsift passes tune calculator
  irsift passes tune src/parser.c --budget 500 --target thumbv7em-none-eabi -- -Iinclude
  irsift passes tune -p build --time 10m --check 'make -C build all test'`,
	}
	var options tune.Options
	flags := cmd.Flags()
	flags.StringVar(&options.Build, "build", "", "shell `COMMAND` that builds the image from clean, through irsift cc")
	flags.StringVar(&options.Image, "image", "", "the ELF `FILE` that --build links")
	flags.StringVar(&options.Check, "check", "",
		"shell `COMMAND` that tests the image; for single files, it also builds through irsift cc")
	addTuneInputs(cmd, &options.Inputs)
	flags.IntVar(&options.Budget, "budget", 0,
		"evaluations (default 500 of an image, 100 for each file, and no limit under --time)")
	flags.StringArrayVar(&options.Exclude, "exclude", nil,
		"`PATTERN` of an image's files or functions that keep the project's own flags; may be repeated")
	flags.StringSliceVar(&options.Deny, "deny", nil, "`NAMES` of passes and options that the search must not use")
	flags.StringVarP(&options.Output, "output", "o", launcher.FileName,
		"`FILE` to write the tuning to, and to start from if it exists")
	flags.StringVar(&options.Method, "method", search.Auto, "the search, by a `NAME` from passes list")
	flags.StringVar(&options.Passes, "passes", "",
		"`NAMES` of the passes to add, drop and change, or a YAML file of them (default a wide set)")
	flags.StringVar(&options.Allow, "allow", "", "`NAMES` of more passes to try, such as attributor")
	flags.StringVar(&options.Portfolio, "portfolio", "",
		"`FILE` that passes portfolio wrote (default the built-in one)")

	var load tuneLoader
	return campaignCommand[tune.Result]{
		needs:    input.Needs,
		measures: true,
		check: func(cmd *cobra.Command, args []string) (err error) {
			if !flags.Changed("budget") {
				options.Budget = options.DefaultBudget(flags.Changed("time"))
			}
			if flags.Changed("build") || flags.Changed("image") {
				load, err = a.prepareImageTuning(cmd, args, options)
			} else {
				load, err = a.prepareFileTuning(cmd, args, options)
			}
			return err
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[tune.Result], error) {
			return load(ctx, host, jobs)
		},
		tested: func(result tune.Result) bool { return result.Tested },
		print:  a.printTuning,
	}.attach(a, cmd)
}

type tuneLoader func(ctx context.Context, host *toolchain.Host, jobs int) (job[tune.Result], error)

func (a *app) prepareFileTuning(cmd *cobra.Command, args []string, options tune.Options) (tuneLoader, error) {
	if cmd.Flags().Changed("exclude") {
		return nil, errs.Inputf("--exclude is for --build and --image; to tune only some files, name those")
	}
	if err := readTuneArgs(cmd, args, &options.Inputs); err != nil {
		return nil, err
	}
	request, err := options.Validate()
	if err != nil {
		return nil, err
	}
	if !a.namesLLVM() {
		a.llvm = request.ProjectLLVM(cmd.Context())
	}
	return func(ctx context.Context, host *toolchain.Host, jobs int) (job[tune.Result], error) {
		return request.Load(ctx, host, jobs)
	}, nil
}

func (a *app) namesLLVM() bool { return a.llvm != "" || os.Getenv("IRSIFT_LLVM") != "" }

func (a *app) printTuning(r tune.Result) {
	if r.Image != nil {
		a.printImageTuning(r)
	}
	if len(r.Units) == 0 {
		return
	}
	a.printf("In %s:\n%v", r.Objective.Unit(), r.Table())
	if r.Objective != evaluate.IR {
		a.printf("These are the sizes of objects, and not of an image: for that, give --build and --image.\n")
	}
	if len(r.Effects) > 0 {
		a.printf("\nWhat mattered most, by what is lost without it:\n")
	}
	for _, effect := range r.Effects[:min(len(r.Effects), 6)] {
		a.printf("  %5d  %s\n", effect.Saves, effect.Edit)
	}
	if count, total := r.WithOwnFlags(); count > 0 {
		a.printf("\nThe project's own flags are best for %s. With those, the build has a total of %d.\n",
			prose.Plural(count, "file"), total)
	}
	a.printForeign(r)
	if reasons, count := r.Restrictions(); count > 0 {
		a.printf("\n%s got only passes that clang itself runs:\n", prose.Plural(count, "file"))
		a.printReasons(reasons)
	}
	if reasons, count := r.WhyUnverified(); count > 0 {
		a.printf("\nNOT VERIFIED: the tuned code of %s is untested, and unusual pipelines do miscompile.\n",
			prose.Plural(count, "file"))
		a.printReasons(reasons)
		a.printf("  Tune with a --check that builds through the launcher, and then runs that code.\n")
	}
	if r.Tuning != "" {
		a.printLauncher(r)
	}
}

// printReasons gives each reason with the first file that has it.
func (a *app) printReasons(reasons []tune.Reason) {
	for _, reason := range reasons {
		which := reason.Files[0]
		if others := len(reason.Files) - 1; others > 0 {
			which += ", like " + prose.Plural(others, "other")
		}
		a.printf("  %s: %s\n", which, reason.Text)
	}
}

func (a *app) printForeign(r tune.Result) {
	for _, foreign := range r.Foreign {
		a.printf("\nThe project compiles with %s, whose sizes are under NOW. The result needs clang.\n",
			foreign.Compiler)
		if len(foreign.Added) > 0 {
			a.printf("  Add these flags: %s\n", shell.Join(foreign.Added...))
		}
		if len(foreign.Dropped) > 0 {
			a.printf("  Drop these, which clang does not take: %s\n", strings.Join(foreign.Dropped, " "))
		}
	}
	if len(r.Foreign) > 0 && r.Growth() > 0 {
		a.printf("  Even tuned, clang's code is %.1f%% LARGER than what the project has now.\n", 100*r.Growth())
	}
}

// printLauncher says how to build with the tuning.
func (a *app) printLauncher(r tune.Result) {
	withMake := []string{"make"}
	withCMake := []string{"cmake"}
	for _, c := range r.Compilers {
		forMake := "CC"
		forCMake := "-DCMAKE_C_COMPILER"
		if c.Language == "c++" {
			forMake = "CXX"
			forCMake = "-DCMAKE_CXX_COMPILER"
		}
		withMake = append(withMake, forMake+"=irsift cc "+shell.Join(c.Command))
		withCMake = append(withCMake, forCMake+"="+c.Command, forCMake+"_LAUNCHER=irsift;cc")
	}
	a.printf("\nThe tuning is in %s. Commit it, and build from clean with one of:\n", r.Tuning)
	a.printf("  %s\n  %s\n", shell.Join(withMake...), shell.Join(withCMake...))
	a.printHidden(r)
}

func (a *app) printHidden(r tune.Result) {
	if r.Hidden {
		a.printf("The launcher would not find it, or would find another first. Tell it:\n")
		a.printf("  export %s=%s\n", launcher.TuningVariable, shell.Join(files.Canonical(r.Tuning)))
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// sizeFlags say what to compile, and what to make small.
type sizeFlags struct {
	corpus            input.Corpus
	objective, target string
}

func addSizeFlags(cmd *cobra.Command) *sizeFlags {
	f := &sizeFlags{}
	addDatabase(cmd, &f.corpus)
	cmd.Flags().StringVar(&f.objective, "objective", string(tune.Size), "`WHAT` to make small: size (code and initialised data), text (code) or ir (instructions)")
	cmd.Flags().StringVar(&f.target, "target", "", "compile for this `TRIPLE`, such as thumbv7em-none-eabi (default that of the flags)")
	return f
}

func (f *sizeFlags) check(cmd *cobra.Command, args []string) (tune.Objective, error) {
	args, f.corpus.Flags = splitArgs(cmd, args)
	if f.target != "" {
		f.corpus.Flags = append(f.corpus.Flags, "--target="+f.target)
	}
	objective, err := tune.ParseObjective(f.objective)
	return objective, cmp.Or(err, findPrograms(&f.corpus, args))
}

type tuneFlags struct {
	*sizeFlags
	work                     tune.Job
	passes, allow, portfolio string
	entries, allowed         []catalog.Entry
}

func (a *app) passesTuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune [INPUT...] [-- COMPILER_FLAGS]",
		Short: "Search, for each file, a pipeline that makes it smaller than clang -Oz",
		Long: `Search, for each file, a pipeline that makes it smaller than clang -Oz. Check the winners,
and write them to a file that the launcher, irsift cc, applies in a build. --time limits
the search; replaying and checking follow it.

` + passesInputs,
		Example: `  irsift passes tune calculator
  irsift passes tune src/parser.c --budget 500 --target thumbv7em-none-eabi -- -Iinclude
  irsift passes tune -p build --time 10m --check 'make -C build all test'`,
	}
	f := tuneFlags{sizeFlags: addSizeFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.work.Check, "check", "", "shell `COMMAND` that builds through irsift cc, and tests")
	flags.IntVar(&f.work.Budget, "budget", 100, "evaluations for each file; under --time, the default is no limit")
	flags.StringVarP(&f.work.Output, "output", "o", launcher.FileName, "`FILE` to write the tuning to, and to start from if it exists")
	flags.StringVar(&f.work.Method, "method", tune.Auto, "the search, by a `NAME` from passes list")
	flags.StringVar(&f.passes, "passes", "", "`NAMES` of the passes to add, drop and change, or a YAML file of them (default a wide set)")
	flags.StringVar(&f.allow, "allow", "", "`NAMES` of more passes to try, such as attributor")
	flags.StringVar(&f.portfolio, "portfolio", "", "`FILE` that passes portfolio wrote (default the built-in one)")
	return campaignCommand[tune.Result]{
		needs:    input.Needs,
		measures: true,
		check: func(cmd *cobra.Command, args []string) error {
			err := f.check(cmd, args)
			if err == nil && a.llvm == "" && os.Getenv("IRSIFT_LLVM") == "" {
				a.llvm = tune.ProjectLLVM(cmd.Context(), f.corpus)
			}
			return err
		},
		load:   f.load,
		tested: func(result tune.Result) bool { return result.Tested },
		print:  a.printTuning,
	}.attach(a, cmd)
}

const maxBudget = 100_000

func (f *tuneFlags) check(cmd *cobra.Command, args []string) (err error) {
	if flags := cmd.Flags(); flags.Changed("time") && !flags.Changed("budget") {
		f.work.Budget = maxBudget
	}
	if f.work.Objective, err = f.sizeFlags.check(cmd, args); err != nil {
		return err
	}
	if err := cmp.Or(checkCounts(cmd, maxBudget, "budget"), tune.CheckMethod(f.work.Method)); err != nil {
		return err
	}
	if !tune.Climbs(f.work.Method) {
		f.entries = catalog.Default
	}
	if f.passes != "" {
		if f.entries, err = catalog.Parse("--passes", f.passes); err != nil {
			return err
		}
	}
	if f.allowed, err = catalog.Parse("--allow", f.allow); err != nil {
		return err
	}
	if f.work.Portfolio, err = tune.ReadPortfolio(f.portfolio); err != nil {
		return err
	}
	f.work.Earlier, err = launcher.Read(f.work.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return errs.Inputf("%w; remove it, or choose another --output", err)
	}
	return nil
}

func (f *tuneFlags) load(ctx context.Context, host *toolchain.Host, jobs int) (_ job[tune.Result], err error) {
	if f.work.Passes, f.work.Allowed, err = tune.ResolvePasses(ctx, host, f.entries, f.allowed); err != nil {
		return nil, err
	}
	for _, pass := range f.work.Passes {
		if f.passes != "" || slices.Contains(f.work.Allowed, pass.Name) {
			f.work.Named = append(f.work.Named, pass.Name)
		}
	}
	f.work.Units, err = tune.Load(ctx, host, jobs, f.corpus, f.work.Objective)
	return &f.work, err
}

func (a *app) printTuning(r tune.Result) {
	if len(r.Units) == 0 {
		return
	}
	a.printf("In %s:\n%v", r.Objective.Unit(), r.Table())
	if r.Objective != tune.IR {
		a.printf("These are the sizes of objects. A linker drops and folds code, so measure the linked image too.\n")
	}
	if len(r.Effects) > 0 {
		a.printf("\nWhat mattered most, by what is lost without it:\n")
	}
	for _, effect := range r.Effects[:min(len(r.Effects), 6)] {
		a.printf("  %5d  %s\n", effect.Saves, effect.Edit)
	}
	var kept, spared int
	for _, u := range r.Units {
		if u.Standing == tune.OwnFlags {
			kept += 1
			spared = spared + u.Best - *u.Current
		}
	}
	if kept > 0 {
		a.printf("\nThe project's own flags are best for %s. With those, the build has a total of %d.\n", prose.Plural(kept, "file"), r.Best-spared)
	}
	a.printForeign(r)
	a.printRestricted(r)
	a.printUnverified(r)
	if r.Tuning != "" {
		a.printLauncher(r)
	}
}

// printReasons gives each reason once, with the first file that has it.
func (a *app) printReasons(units []tune.UnitResult, reason func(tune.UnitResult) string) {
	for len(units) > 0 {
		first, before := units[0], len(units)
		units = slices.DeleteFunc(units, func(u tune.UnitResult) bool { return reason(u) == reason(first) })
		if others := before - len(units) - 1; others > 0 {
			first.File += ", like " + prose.Plural(others, "other")
		}
		a.printf("  %s: %s\n", first.File, reason(first))
	}
}

func (a *app) printRestricted(r tune.Result) {
	restricted := slices.DeleteFunc(slices.Clone(r.Units), func(u tune.UnitResult) bool { return u.Restriction == "" })
	if len(restricted) > 0 {
		a.printf("\n%s got only passes that clang itself runs:\n", prose.Plural(len(restricted), "file"))
		a.printReasons(restricted, func(u tune.UnitResult) string { return u.Restriction })
	}
}

func (a *app) printUnverified(r tune.Result) {
	unverified := slices.DeleteFunc(slices.Clone(r.Units), func(u tune.UnitResult) bool { return u.Standing != tune.Unverified })
	if len(unverified) == 0 {
		return
	}
	a.printf("\nNOT VERIFIED: the tuned code of %s is untested, and unusual pipelines do miscompile.\n", prose.Plural(len(unverified), "file"))
	a.printReasons(unverified, func(u tune.UnitResult) string { return u.Doubt })
	a.printf("  Tune with a --check that builds through the launcher, and then runs that code.\n")
}

func (a *app) printForeign(r tune.Result) {
	for _, foreign := range r.Foreign {
		a.printf("\nThe project compiles with %s, whose sizes are under NOW. The result needs clang.\n", foreign.Compiler)
		if len(foreign.Added) > 0 {
			a.printf("  Add these flags: %s\n", shell.Join(foreign.Added...))
		}
		if len(foreign.Dropped) > 0 {
			a.printf("  Drop these, which clang does not take: %s\n", strings.Join(foreign.Dropped, " "))
		}
	}
	if len(r.Foreign) > 0 && r.Current != nil && *r.Current < r.Best {
		a.printf("  Even tuned, clang's code is %.1f%% LARGER than what the project has now.\n", 100*float64(r.Best-*r.Current)/float64(*r.Current))
	}
}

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
	a.printf("\nThe tuning is in %s. Commit it, and build from clean with one of:\n  %s\n  %s\n", r.Tuning, shell.Join(withMake...), shell.Join(withCMake...))
	if r.Hidden {
		a.printf("The launcher would not find it, or would find another first. Tell it:\n  export %s=%s\n", launcher.TuningVariable, shell.Join(files.Canonical(r.Tuning)))
	}
}

package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/job/hunt"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) litmusHuntCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hunt",
		Short: "Generate programs, and leave a bug report for each defect that they show",
		Long: `Generate race-free OpenMP programs in Fortran, C and MLIR, and check what the toolchain
makes of them. Each failure is reduced and blamed on a stage or a pass, and each cause gets
one folder, with a reproducer and a report that is ready to file.`,
		Example: `  irsift litmus hunt
  irsift litmus hunt --language fortran
  irsift litmus hunt --llvm ~/llvm-project/build --time 1h`,
		Args: cobra.NoArgs,
	}
	var work hunt.Job
	var languages []string
	cmd.Flags().StringSliceVar(&languages, "language", nil,
		"`NAMES` of the languages to write in: mlir, fortran or c (default all that the toolchain has)")
	cmd.Flags().IntVar(&work.Programs, "programs", 0,
		"programs to generate (default as many as fit in --time, or in ten minutes)")
	return campaignCommand[hunt.Result]{
		needsOfInput: func() toolchain.Needs { return litmus.NeedsFor(work.Languages) },
		check: func(cmd *cobra.Command, _ []string) (err error) {
			if err := checkCounts(cmd, 1e9, "programs"); err != nil {
				return err
			}
			work.Languages, err = a.huntLanguages(cmd, languages)
			return err
		},
		load:   func(context.Context, *toolchain.Host, int) (job[hunt.Result], error) { return &work, nil },
		tested: func(result hunt.Result) bool { return result.Tested },
		print:  func(result hunt.Result) { a.printf("%v\n", result) },
	}.attach(a, cmd)
}

// huntLanguages returns those that are named, or else those of the campaign to resume, or of the toolchain.
func (a *app) huntLanguages(cmd *cobra.Command, names []string) ([]driver.Language, error) {
	if cmd.Flags().Changed("language") {
		return hunt.ParseLanguages(names)
	}
	dir, _ := cmd.Flags().GetString("campaign-dir")
	if stored, isResumed := campaign.StoredSetting(dir, hunt.LanguageSetting); isResumed {
		return hunt.ParseLanguages(strings.Split(cmp.Or(stored, string(driver.MLIR)), ","))
	}
	finder, err := a.finder(cmd.Context())
	if err != nil {
		return nil, err
	}
	return hunt.LanguagesOf(finder), nil
}

func (a *app) litmusReduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reduce FILE [-- COMPILER_FLAGS]",
		Short: "Reduce a program that the toolchain gets wrong, blame a pass, and write the bug report",
		Long: `Check a program as litmus run does, and reduce its first failure to a small program that is
still valid, with a folder like those of a hunt. One in MLIR goes through the pipeline with
and without canonicalize and cse, and then through LLVM's optimiser and a few native runs.`,
		Example: `  irsift litmus reduce failing.f90
  irsift litmus reduce failing.mlir
  irsift litmus reduce failing.mlir --optimiser 'openmp-opt,function(gvn)'`,
		Args: cobra.MinimumNArgs(1),
	}
	var (
		work              *hunt.ReduceJob
		passes, optimiser string
		inputs            []files.Input
		compilerFlags     []string
	)
	cmd.Flags().StringVar(&passes, "pipeline", "", "MLIR `PASSES` that lower to the LLVM dialect (default built in)")
	cmd.Flags().StringVar(&optimiser, "optimiser", lower.DefaultOptimiser.String(),
		"LLVM's `PASSES`, as opt's -passes takes them")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "optimizer", "optimiser", 1))
	})
	return campaignCommand[hunt.Reduction]{
		needsOfInput: func() toolchain.Needs { return litmusNeeds(inputs) },
		check: func(cmd *cobra.Command, args []string) (err error) {
			if work, err = hunt.NewReduceJob(optimiser); err != nil {
				return err
			}
			var operands []string
			operands, compilerFlags = splitArgs(cmd, args)
			inputs, err = programToReduce(cmd, operands, compilerFlags)
			return err
		},
		load: func(ctx context.Context, host *toolchain.Host, _ int) (job[hunt.Reduction], error) {
			if driver.LanguageOf(inputs[0].Path) != driver.MLIR {
				return hunt.LoadProgram(ctx, host, inputs[0], compilerFlags)
			}
			return work, work.Load(ctx, host, passes, inputs[0])
		},
		tested: func(result hunt.Reduction) bool { return result.Tested },
		print:  func(result hunt.Reduction) { a.printReduction(inputs[0].Path, result) },
	}.attach(a, cmd)
}

// programToReduce returns one input, or an error.
func programToReduce(cmd *cobra.Command, operands, compilerFlags []string) ([]files.Input, error) {
	if len(operands) != 1 {
		return nil, errs.Inputf("reduce takes one program, not %d", len(operands))
	}
	inputs, err := litmusInputs(operands, compilerFlags)
	if err != nil {
		return nil, err
	}
	if len(inputs) > 1 {
		return nil, errs.Inputf("%s holds several programs; name one", operands[0])
	}
	hasPasses := cmd.Flags().Changed("pipeline") || cmd.Flags().Changed("optimiser")
	if hasPasses && driver.LanguageOf(inputs[0].Path) != driver.MLIR {
		return nil, errs.Inputf("--pipeline and --optimiser are for MLIR; give the compiler's flags after --")
	}
	return inputs, nil
}

func (a *app) printReduction(file string, result hunt.Reduction) {
	switch {
	case result.ReducedLines > 0:
		a.printf("%s has %s, and its reproducer %d\n", file, prose.Plural(result.Lines, "line"), result.ReducedLines)
	case result.Fails:
		a.printf("%s fails, and was not reduced\n", file)
	case result.Tested:
		a.printf("%s does not fail, so there is nothing to reduce\n", file)
	}
}

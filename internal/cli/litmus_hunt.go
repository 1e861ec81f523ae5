package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/frontend"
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
		Use:   "reduce FILE",
		Short: "Reduce a program that the toolchain gets wrong, blame a pass, and write the bug report",
		Long: `Take the program through the pipeline, with and without canonicalize and cse, and then
through LLVM's optimiser and a few native runs. The first failure is reduced to a small
program that is still valid and race-free, and gets a folder like those of a hunt.`,
		Example: `  irsift litmus reduce failing.mlir
  irsift litmus reduce failing.mlir --optimiser 'openmp-opt,function(gvn)'`,
		Args: cobra.ExactArgs(1),
	}
	var (
		work              *hunt.ReduceJob
		passes, optimiser string
		inputs            []files.Input
	)
	cmd.Flags().StringVar(&passes, "pipeline", "", "MLIR `PASSES` that lower to the LLVM dialect (default built in)")
	cmd.Flags().StringVar(&optimiser, "optimiser", lower.DefaultOptimiser.String(),
		"LLVM's `PASSES`, as opt's -passes takes them")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "optimizer", "optimiser", 1))
	})
	return campaignCommand[hunt.Reduction]{
		needs: litmus.Needs,
		check: func(_ *cobra.Command, args []string) (err error) {
			if work, err = hunt.NewReduceJob(optimiser); err != nil {
				return err
			}
			inputs, err = resolveInputs("litmus", args, frontend.Extensions)
			if len(inputs) > 1 {
				return errs.Inputf("%s holds several programs; name one", args[0])
			}
			return err
		},
		load: func(ctx context.Context, host *toolchain.Host, _ int) (job[hunt.Reduction], error) {
			return work, work.Load(ctx, host, passes, inputs[0])
		},
		tested: func(result hunt.Reduction) bool { return result.Tested },
		print:  func(result hunt.Reduction) { a.printReduction(work.Name, result) },
	}.attach(a, cmd)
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

func (a *app) replayLitmus(cmd *cobra.Command, dir string) error {
	if cmd.Flags().Changed("source") || cmd.Flags().Changed("cuda-path") {
		return errs.Inputf("--source and --cuda-path are for kernels, and %s is a litmus finding", dir)
	}
	record, err := hunt.ReadRecord(dir)
	if err != nil {
		return err
	}
	return a.withHost(cmd.Context(), litmus.Needs, false, func(host *toolchain.Host) error {
		session := host.NewSession()
		defer session.Close()
		failure, undecided, err := record.Replay(cmd.Context(), session)
		if err != nil {
			return err
		}
		answer := replayAnswer{Undecided: undecided}
		switch {
		case failure != nil:
			finding := record.Finding
			finding.Path = dir
			answer.Findings = append(answer.Findings, finding)
			return a.answerReplay(answer, fmt.Sprintf("%v has the defect.\n\n%s", host.Install, failure.Details))
		case undecided != "":
			return a.answerReplay(answer, fmt.Sprintf("There is no telling with %v: %s", host.Install, undecided))
		}
		return a.answerReplay(answer, fmt.Sprintf("%v does not have the defect.", host.Install))
	})
}

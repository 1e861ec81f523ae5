package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irsift/irsift/internal/files"
	litmusrun "github.com/irsift/irsift/internal/litmus/job/run"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) litmusCommand() *cobra.Command {
	return group("litmus", "Find miscompilations of OpenMP programs in Fortran, C and MLIR",
		a.litmusRunCommand(), a.litmusHuntCommand(), a.litmusReduceCommand(),
		a.litmusOutcomesCommand(), a.litmusTransformsCommand())
}

func (a *app) litmusRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [PATH...] [-- COMPILER_FLAGS]",
		Short: "Check that no stage of the toolchain, and no native run, gets a program wrong",
		Long: `Compile a program in Fortran, C, C++ or LLVM IR at -O0 and -O2, and check its stages and
its runs against its "expect:" lines and one another. One in MLIR, or a .litmus test, is also
changed in a way whose effect on its outcomes is known, and both versions are compared.
Paths are files, folders of them, or the names of built-in programs, which are the default.`,
		Example: `  irsift litmus run
  irsift litmus run reduction.f90 atomics.c -- -Iinclude
  irsift litmus run my_test.mlir --iter 20
  irsift litmus run tests --llvm ~/llvm-project/build --time 10m`,
	}
	var (
		options litmusrun.Options
		work    *litmusrun.Job
		inputs  []files.Input
	)
	addLitmusRunFlags(cmd.Flags(), &options)
	return campaignCommand[litmusrun.Result]{
		needsOfInput: func() toolchain.Needs { return litmusNeeds(inputs) },
		check: func(cmd *cobra.Command, args []string) (err error) {
			if err := checkCounts(cmd, 1e9, "iter", "reps", "reruns", "max-runs", "budget"); err != nil {
				return err
			}
			if err := checkCounts(cmd, 1000, "apply"); err != nil {
				return err
			}
			var operands []string
			operands, options.CompilerFlags = splitArgs(cmd, args)
			if work, err = litmusrun.New(options); err != nil {
				return err
			}
			inputs, err = litmusInputs(operands, options.CompilerFlags)
			return err
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[litmusrun.Result], error) {
			return work, work.Load(ctx, host, jobs, inputs)
		},
		tested: litmusrun.Result.Tested,
		print:  a.printLitmus,
	}.attach(a, cmd)
}

func addLitmusRunFlags(flags *pflag.FlagSet, o *litmusrun.Options) {
	o.Given = flags.Changed
	flags.IntVar(&o.Iterations, "iter", 0, "runs per file (default 1, or as many as fit in --time)")
	flags.BoolVar(&o.Multi, "multi", false, "give each run one random file; --iter then counts all runs")
	flags.StringSliceVar(&o.Modes, "mode", []string{"compare"},
		"`NAMES` of what a run does: compare; legacy, which compares each team size apart; "+
			"execution of the source alone; or emit the transformed program")
	flags.StringVar(&o.Model, "model", "", "add the transforms that are valid only under this `MODEL`: armv8")
	flags.StringVar((*string)(&o.Sanitizer), "tsan", string(litmusrun.Triage),
		"`WHEN` ThreadSanitizer runs a last round: always; triage, if replay leaves an outcome unresolved; or off")
	flags.StringSliceVar(&o.Transforms, "transform", nil,
		"use only these `NAMES`, which 'irsift litmus transforms' lists")
	flags.IntVar(&o.Apply, "apply", 3, "most transforms applied in one run")
	flags.StringVar(&o.Pipeline, "pipeline", "", "MLIR `PASSES` that lower to the LLVM dialect (default built in)")
	flags.StringVar(&o.TransformedPipeline, "transformed-pipeline", "", "other `PASSES` for the transformed side")
	flags.StringVar((*string)(&o.Oracle), "oracle", string(litmusrun.Auto),
		"`NAME` of the oracle: auto; exact, with no native runs; or statistical, with no checker")
	flags.IntSliceVar(&o.TeamSizes, "team-sizes", []int{2, 3, 4, 6, 8}, "numbers of threads to run under")
	flags.IntVar(&o.Reps, "reps", 5000, "executions per program and team size")
	flags.IntVar(&o.Reruns, "reruns", 5000, "executions per program in a replay round")
	flags.IntVar(&o.MaxRuns, "max-runs", 100000, "executions of the source after which replay stops")
	flags.IntVar(&o.Budget, "budget", validate.DefaultProgramOptions.Budget,
		"steps after which the checker gives up on a program in Fortran, C, C++ or LLVM IR")
	flags.Float64Var(&o.Threshold, "threshold", 5, "percentage from which a one-sided outcome is no longer rare")
}

func (a *app) printLitmus(result litmusrun.Result) {
	const mostPrograms = 6 // result.json has them all
	if len(result.Programs) <= mostPrograms {
		for _, program := range result.Programs {
			if seen := program.Outcomes; len(seen) > 0 {
				a.printf("%s, in %d executions:\n  %s\n", program.File, seen.Total(), outcomeShares(seen))
			}
		}
	}
	for _, program := range result.WholePrograms {
		if len(result.WholePrograms) <= mostPrograms && len(program.Seen) > 0 {
			a.printf("%s %v\n", program.File, program.Seen[0])
		}
	}
	if result.Emitted > 0 {
		a.printf("%s emitted\n", prose.Plural(result.Emitted, "transformed program"))
		if result.Runs.Total() == 0 {
			return
		}
	}
	a.printf("%v\n", result.Runs)
}

// outcomeShares lists the first few outcomes, each with its percentage.
func outcomeShares(seen oracle.Histogram) string {
	const most = 6
	var shares []string
	for _, c := range seen[:min(most, len(seen))] {
		percent := 100 * float64(c.Count) / float64(seen.Total())
		shares = append(shares, fmt.Sprintf("%v %.3g%%", c.Outcome, percent))
	}
	if more := len(seen) - most; more > 0 {
		shares = append(shares, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shares, "   ")
}

func (a *app) litmusTransformsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "transforms",
		Short:   "List the transforms, and how each changes a program's set of outcomes",
		Example: "  irsift litmus transforms",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return a.printJSON(struct {
					Transforms []transform.Transform `json:"transforms"`
				}{Transforms: transform.All})
			}
			table := report.Table{Columns: []string{"name", "relation", "model", "what_it_does"}}
			for _, t := range transform.All {
				table.Rows = append(table.Rows, []report.Cell{
					report.Text(t.Name), report.Text(string(t.Relation)), report.Text(t.Model), report.Text(t.Summary),
				})
			}
			a.printf("%v", table)
			return nil
		},
	}
}

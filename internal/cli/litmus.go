package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) litmusCommand() *cobra.Command {
	return group("litmus", "Find miscompilations of concurrent OpenMP programs in MLIR",
		a.litmusRunCommand(), a.litmusHuntCommand(), a.litmusReduceCommand(), a.litmusOutcomesCommand(), a.litmusTransformsCommand())
}

// litmusFlags are the flags of `litmus run` that need work before they fit the job.
type litmusFlags struct {
	transforms, modes             []string
	oracle, tsan                  string
	pipeline, transformedPipeline string
}

func (a *app) litmusRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Transform programs, lower and run both versions, and compare their outcomes",
		Long: `Change each program in a way whose effect on its outcomes is known, lower both
versions, and check that no stage and no native run adds an outcome. Paths are .mlir
or .litmus files, folders of them, or the names of built-in programs, which are the default.`,
		Example: `  irsift litmus run
  irsift litmus run my_test.mlir --iter 20
  irsift litmus run tests --llvm ~/llvm-project/build --time 10m`,
	}
	var (
		work   litmus.RunJob
		f      litmusFlags
		inputs []files.Input
	)
	flags := cmd.Flags()
	work.Given = flags.Changed
	flags.IntVar(&work.Iterations, "iter", 0, "runs per file (default 1, or as many as fit in --time)")
	flags.BoolVar(&work.Multi, "multi", false, "give each run one random file; --iter then counts all runs")
	flags.StringSliceVar(&f.modes, "mode", []string{"compare"}, "`NAMES` of what a run does: compare; legacy, which judges each team size apart; execution of the source alone; or emit the transformed program")
	flags.StringVar(&work.Model, "model", "", "add the transforms that are valid only under this `MODEL`: armv8")
	flags.StringVar(&f.tsan, "tsan", "triage", "`WHEN` ThreadSanitizer runs a last round: always; triage, if replay leaves an outcome unresolved; or off")
	flags.StringSliceVar(&f.transforms, "transform", nil, "use only these `NAMES`, which 'irsift litmus transforms' lists")
	flags.IntVar(&work.Apply, "apply", 3, "most transforms applied in one run")
	flags.StringVar(&f.pipeline, "pipeline", "", "MLIR `PASSES` that lower to the LLVM dialect (default built in)")
	flags.StringVar(&f.transformedPipeline, "transformed-pipeline", "", "other `PASSES` for the transformed side")
	flags.StringVar(&f.oracle, "oracle", "auto", "`NAME` of the judge: auto; exact, with no native runs; or statistical, with no checker")
	flags.IntSliceVar(&work.TeamSizes, "team-sizes", []int{2, 3, 4, 6, 8}, "numbers of threads to run under")
	flags.IntVar(&work.Reps, "reps", 5000, "executions per program and team size")
	flags.IntVar(&work.Reruns, "reruns", 5000, "executions per program in a replay round")
	flags.IntVar(&work.MaxRuns, "max-runs", 100000, "executions of the source after which replay stops")
	flags.Float64Var(&work.Threshold, "threshold", 5, "percentage from which a one-sided outcome is no longer rare")
	return campaignCommand[litmus.RunResult]{
		needs: litmus.Needs,
		check: func(cmd *cobra.Command, args []string) (err error) {
			if err := f.check(cmd, &work); err != nil {
				return err
			}
			inputs, err = resolveInputs("litmus", args, litmus.Extensions)
			return err
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (_ job[litmus.RunResult], err error) {
			work.Pipelines, err = f.pipelines(ctx, host.Toolchain)
			if err == nil {
				work.Programs, err = campaign.Load(ctx, host, jobs, inputs, litmus.Load)
			}
			return &work, err
		},
		tested: func(result litmus.RunResult) bool { return result.Runs.Total()+result.Emitted > 0 },
		print:  a.printLitmus,
	}.attach(a, cmd)
}

func (f litmusFlags) check(cmd *cobra.Command, work *litmus.RunJob) (err error) {
	if err := checkCounts(cmd, 1e9, "iter", "reps", "reruns", "max-runs"); err != nil {
		return err
	}
	if err := checkCounts(cmd, 1000, "apply"); err != nil {
		return err
	}
	slices.Sort(work.TeamSizes)
	work.TeamSizes, work.Oracle = slices.Compact(work.TeamSizes), litmus.Oracle(f.oracle)
	if work.Modes, err = litmus.ParseModes(f.modes); err != nil {
		return err
	}
	switch work.Sanitizer = litmus.Sanitizer(f.tsan); {
	case !slices.Contains([]litmus.Sanitizer{litmus.Always, litmus.Triage, litmus.Off}, work.Sanitizer):
		return errs.Inputf("--tsan must be always, triage or off, not %q", f.tsan)
	case work.Modes.Emit && len(f.transforms) == 0:
		return errs.Inputf("--mode emit needs --transform; 'irsift litmus transforms' lists the names")
	case work.Oracle == litmus.Exact && (work.Modes.Execution || work.Modes.Legacy || work.Sanitizer == litmus.Always):
		return errs.Inputf("--oracle exact runs nothing natively, so it goes with neither --mode execution, --mode legacy nor --tsan always")
	case len(work.TeamSizes) == 0 || work.TeamSizes[0] < 2 || slices.Max(work.TeamSizes) > native.MaxTeam:
		return errs.Inputf("--team-sizes must be from 2 to %d; a team of 1 is always probed", native.MaxTeam)
	case !(work.Threshold >= 0 && work.Threshold <= 100):
		return errs.Inputf("--threshold must be a percentage from 0 to 100")
	case !slices.Contains([]litmus.Oracle{litmus.Auto, litmus.Exact, litmus.Statistical}, work.Oracle):
		return errs.Inputf("--oracle must be auto, exact or statistical, not %q", f.oracle)
	}
	work.Transforms, err = transform.Select(f.transforms, work.Model)
	return err
}

func (f litmusFlags) pipelines(ctx context.Context, tools *toolchain.Toolchain) (map[oracle.Side]pipeline.Pipeline, error) {
	source, err := lower.ParsePipeline(ctx, tools, cmp.Or(f.pipeline, lower.DefaultPipeline))
	if err != nil {
		return nil, fmt.Errorf("--pipeline: %w", err)
	}
	transformed := source
	if f.transformedPipeline != "" {
		if transformed, err = lower.ParsePipeline(ctx, tools, f.transformedPipeline); err != nil {
			return nil, fmt.Errorf("--transformed-pipeline: %w", err)
		}
	}
	return map[oracle.Side]pipeline.Pipeline{oracle.Source: source, oracle.Transformed: transformed}, nil
}

func (a *app) printLitmus(result litmus.RunResult) {
	const most = 6 // programs, and outcomes of each
	if len(result.Programs) > most {
		result.Programs = nil // result.json has them
	}
	for _, program := range result.Programs {
		var shares []string
		for _, c := range program.Outcomes[:min(most, len(program.Outcomes))] {
			shares = append(shares, fmt.Sprintf("%v %.3g%%", c.Outcome, 100*float64(c.Count)/float64(program.Outcomes.Total())))
		}
		if more := len(program.Outcomes) - most; more > 0 {
			shares = append(shares, fmt.Sprintf("and %d more", more))
		}
		if len(shares) > 0 {
			a.printf("%s, in %d executions:\n  %s\n", program.File, program.Outcomes.Total(), strings.Join(shares, "   "))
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
				}{transform.All})
			}
			table := report.Table{Columns: []string{"name", "relation", "model", "what_it_does"}}
			for _, t := range transform.All {
				table.Rows = append(table.Rows, []report.Cell{report.Text(t.Name), report.Text(string(t.Relation)), report.Text(t.Model), report.Text(t.Summary)})
			}
			a.printf("%v", table)
			return nil
		},
	}
}

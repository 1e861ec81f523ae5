package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes"
	"github.com/irsift/irsift/internal/passes/graph"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) passesCommand() *cobra.Command {
	return group("passes", "Measure how optimisation passes interact", a.passesGraphCommand())
}

func (a *app) passesGraphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph [INPUT...] [-- COMPILER_FLAGS]",
		Short: "Measure the interaction of every ordered pair of passes",
		Long: `Measure, for every ordered pair of passes A and B, how much more or less B gains
when A has run first. Inputs are C, C++, .ll or .bc files, folders of them, or the
names of built-in programs, which are the default.`,
		Example: `  irsift passes graph
  irsift passes graph src/parser.c -- -Iinclude -DNDEBUG
  irsift passes graph src --passes sroa,gvn,licm --json`,
	}
	var (
		work      passes.GraphJob
		frontend  passes.Frontend
		passNames []string
		inputs    []files.Input
	)
	cmd.Flags().StringSliceVar(&passNames, "passes", nil, "measure only these `NAMES` of the 22 passes")
	cmd.Flags().StringVar(&frontend.Level, "frontend", "O1", "start from clang's unoptimised IR for this `LEVEL`: O1 or O0")
	cmd.Flags().Float64Var(&work.Threshold, "threshold", graph.DefaultThreshold, "size above which an interaction is a synergy or an antagonism")
	return campaignCommand[passes.GraphResult]{
		needs: passes.Needs,
		check: func(cmd *cobra.Command, args []string) (err error) {
			if !(work.Threshold >= 0) {
				return fault.Inputf("--threshold must be zero or more")
			}
			if work.Passes, err = measure.SelectPasses(passNames); err != nil {
				return err
			}
			args, frontend.Flags = splitArgs(cmd, args)
			inputs, err = resolveInputs("passes", args, passes.Extensions)
			return cmp.Or(frontend.Check(), err)
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (_ job[passes.GraphResult], err error) {
			work.Programs, err = campaign.Load(ctx, host, jobs, inputs, frontend.Load)
			return &work, err
		},
		tested: func(result passes.GraphResult) bool { return len(result.Programs) > 0 },
		print:  a.printGraphs,
	}.attach(a, cmd)
}

func (a *app) printGraphs(result passes.GraphResult) {
	for _, program := range result.Programs {
		byLabel := map[graph.Label][]graph.Pair{}
		for _, pair := range program.Pairs {
			if pair.Metric == measure.Instructions {
				byLabel[pair.Label] = append(byLabel[pair.Label], pair)
			}
		}
		a.printf("%s: %s; on instructions, %d in synergy and %d in antagonism\n", program.File,
			plural(len(program.Pairs)/int(measure.NumMetrics), "pair"), len(byLabel[graph.Synergy]), len(byLabel[graph.Antagonism]))
		shown := 3
		if len(result.Programs) > 1 {
			shown = 1
		}
		for _, label := range []graph.Label{graph.Synergy, graph.Antagonism} {
			pairs := byLabel[label]
			slices.SortStableFunc(pairs, func(x, y graph.Pair) int {
				return cmp.Compare(max(y.InteractionAbs, -y.InteractionAbs), max(x.InteractionAbs, -x.InteractionAbs))
			})
			for _, p := range pairs[:min(shown, len(pairs))] {
				a.printf("  %+.3f  %s %s after %s, and %s alone\n", *p.Interaction, p.B, describeGain(p.AfterA-p.AfterAB), p.A, describeGain(p.Base-p.AfterB))
			}
		}
		a.printf("  every pair and metric: %s\n", program.CSV)
	}
}

func describeGain(removed int) string {
	if removed < 0 {
		return fmt.Sprintf("adds %d", -removed)
	}
	return fmt.Sprintf("removes %d", removed)
}

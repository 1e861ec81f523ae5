package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) passesGraphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph [INPUT...] [-- COMPILER_FLAGS]",
		Short: "Measure the interaction of every ordered pair of passes",
		Long: `Measure, for every ordered pair of passes A and B, how much more or less B gains
when A has run first.

` + passesInputs,
		Example: `  irsift passes graph --quick
  irsift passes graph src/parser.c -- -Iinclude -DNDEBUG
  irsift passes graph -p build --stage 15 --passes sroa,gvn,licm,newgvn --json
  irsift passes graph calculator --verify-outputs`,
	}
	var work research.GraphJob
	survey := addSurveyFlags(cmd)
	survey.addPasses(cmd, "the 22 of passes list")
	survey.addStage(cmd)
	addThreshold(cmd, &work.Threshold)
	quick := cmd.Flags().Bool("quick", false, "measure only the eight passes that interact most")
	cmd.Flags().BoolVar(&work.VerifyOutputs, "verify-outputs", false,
		"run every optimised program, and report one whose output changes")
	cmd.MarkFlagsMutuallyExclusive("quick", "passes")
	return campaignCommand[research.GraphResult]{
		needs:    input.Needs,
		measures: true,
		check: func(cmd *cobra.Command, args []string) error {
			if *quick {
				survey.options.Passes = catalog.Quick
			}
			return survey.check(cmd, args)
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[research.GraphResult], error) {
			return &work, work.Load(ctx, host, jobs, survey.options)
		},
		tested: func(result research.GraphResult) bool { return len(result.Programs) > 0 },
		print:  a.printGraphs,
	}.attach(a, cmd)
}

// pairsShown is how many synergies, and how many antagonisms, a summary shows for each of so many programs.
func pairsShown(programs int) int {
	if programs > 1 {
		return 1
	}
	return 3
}

func (a *app) printGraphs(result research.GraphResult) {
	for _, program := range result.Programs {
		pairs := program.Pairs.On(measure.Instructions)
		synergies := graph.Labelled(pairs, graph.Synergy)
		antagonisms := graph.Labelled(pairs, graph.Antagonism)
		a.printf("%s: %s; on instructions, %d in synergy and %d in antagonism\n",
			program.File, prose.Plural(len(pairs), "pair"), len(synergies), len(antagonisms))
		for _, p := range graph.Strongest(pairs, pairsShown(len(result.Programs))) {
			a.printf("  %+.3f  %s\n", *p.Interaction, describePair(p))
		}
		if program.Verified > 0 {
			a.printf("  %s behaved like the original\n", prose.Plural(program.Verified, "optimised program"))
		}
		a.printf("  every pair and metric: %s\n", program.CSV)
	}
	if len(result.Programs) < 2 {
		return
	}
	a.printf("\nOn average, as average.csv and average.svg show in full:\n")
	for _, p := range graph.Strongest(result.AverageOn(measure.Instructions), pairsShown(1)) {
		a.printf("  %+.3f  %s after %s: a synergy in %d and an antagonism in %d of %s\n",
			p.Interaction, p.B, p.A, p.Synergies, p.Antagonisms, prose.Plural(p.Programs, "program"))
	}
}

func describePair(p graph.Pair) string {
	gain := func(removed int) string {
		if removed < 0 {
			return fmt.Sprintf("adds %d", -removed)
		}
		return fmt.Sprintf("removes %d", removed)
	}
	return fmt.Sprintf("%s %s after %s, and %s alone", p.B, gain(p.GainAfterA()), p.A, gain(p.GainAlone()))
}

func (a *app) passesPairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pair [FILE] [-- COMPILER_FLAGS]",
		Short: "Follow a program through two passes, step by step",
		Long: `Count a program P after pass A, after pass B, and after both in either order. Show
how the two interact, beside what the model predicts, and write the IR of each step.`,
		Example: `  irsift passes pair
  irsift passes pair src/parser.c --pass-a gvn --pass-b dse -- -Iinclude`,
	}
	var work research.PairJob
	first := cmd.Flags().String("pass-a", "gvn", "the first `PASS`")
	second := cmd.Flags().String("pass-b", "dse", "the second `PASS`")
	survey := addSurveyFlags(cmd)
	model := addModel(cmd)
	survey.addStage(cmd)
	addThreshold(cmd, &work.Threshold)
	return campaignCommand[research.PairResult]{
		needs:    input.Needs,
		measures: true,
		check: func(cmd *cobra.Command, args []string) (err error) {
			survey.options.Passes = []catalog.Entry{{Pipeline: *first}, {Pipeline: *second}}
			if err := survey.check(cmd, args); err != nil {
				return err
			}
			corpus := &survey.options.Corpus
			operands, _ := splitArgs(cmd, args)
			if len(operands) == 0 && corpus.Database == "" {
				if err := findPrograms(corpus, []string{"matrix"}); err != nil {
					return err
				}
			}
			if len(corpus.Inputs) != 1 {
				return errs.Inputf("pair takes one file; `irsift passes graph --passes %s,%s` takes many",
					*first, *second)
			}
			work.Model, err = predict.Read(*model)
			return err
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[research.PairResult], error) {
			return &work, work.Load(ctx, host, jobs, survey.options)
		},
		tested: func(result research.PairResult) bool { return len(result.Pairs) > 0 },
		print:  a.printPair,
	}.attach(a, cmd)
}

func (a *app) printPair(r research.PairResult) {
	if len(r.Steps) == 0 {
		return
	}
	a.printf("P is %s, A is %s and B is %s.\n\n", r.File, r.A, r.B)
	table := report.Table{Columns: []string{"metric"}}
	for _, step := range r.Steps {
		table.Columns = append(table.Columns, step.Name)
	}
	table.Columns = append(table.Columns, "I(A,B)", "label", "I(B,A)", "label")
	for metric := range measure.NumMetrics {
		row := []report.Cell{report.Text(metric.String())}
		for _, step := range r.Steps {
			row = append(row, report.Count(step.Counts[metric]))
		}
		for _, p := range r.Orders(metric) {
			row = append(row, report.Optional(p.Interaction, 3), report.Text(string(p.Label)))
		}
		table.Rows = append(table.Rows, row)
	}
	a.printf("%v\nOn %v:\n", table, r.Metric)
	for i, p := range r.Orders(r.Metric) {
		a.printf("  %s", describePair(p))
		if len(r.Predictions) > 0 {
			a.printf(": %+.3f, where the model predicts %+.3f", *p.Interaction, r.Predictions[i].Interaction)
		}
		a.printf("\n")
	}
	a.printf("The IR of each step is in a .ll file. `irsift passes graph` measures every pair.\n")
}

package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) passesPredictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict [INPUT...] [-- COMPILER_FLAGS]",
		Short: "Predict a program's interaction graph, without running a pass",
		Long:  "Predict the interaction of every pair of passes from the structure of a program.\n\n" + passesInputs,
		Example: `  irsift passes predict src/parser.c -- -Iinclude
  irsift passes predict -p build --model ours.json.gz --compare`,
	}
	var work research.PredictJob
	survey := addSurveyFlags(cmd)
	model := addModel(cmd)
	survey.addPasses(cmd, "the model's")
	survey.addStage(cmd)
	addThreshold(cmd, &work.Threshold)
	cmd.Flags().BoolVar(&work.Compare, "compare", false, "also measure the graph, and score the prediction")
	return campaignCommand[research.PredictResult]{
		needs:    input.Needs,
		measures: true,
		check: func(cmd *cobra.Command, args []string) (err error) {
			work.Model, err = predict.Read(*model)
			if err != nil {
				return err
			}
			survey.options.Passes = work.Model.Passes.Entries()
			return survey.check(cmd, args)
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[research.PredictResult], error) {
			return &work, work.Load(ctx, host, jobs, survey.options)
		},
		tested: func(result research.PredictResult) bool {
			return len(result.Programs) > 0 && len(result.Programs[0].Pairs) > 0
		},
		print: a.printPredictions,
	}.attach(a, cmd)
}

func (a *app) printPredictions(result research.PredictResult) {
	for _, program := range result.Programs {
		a.printf("%s: %s predicted, on %v\n", program.File, prose.Plural(len(program.Pairs), "pair"), result.Metric)
		for _, p := range graph.Strongest(program.Pairs, pairsShown(len(result.Programs))) {
			a.printf("  %+.3f  %s after %s", p.Interaction, p.B, p.A)
			if p.Measured != nil {
				a.printf(", measured as %+.3f", *p.Measured)
			}
			a.printf("\n")
		}
		a.printf("  every pair: %s\n", program.CSV)
	}
	if result.ResidualR2 != nil {
		a.printf("\nResidual R² is %.3f: that share of the mean graph's squared error is gone.\n", *result.ResidualR2)
	}
}

func (a *app) passesTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train [INPUT...] [-- COMPILER_FLAGS]",
		Short: "Fit a model that predicts interaction graphs, and test it",
		Long: `Measure the graphs of a corpus, fit boosted trees to them, and test those on programs
that they did not see, beside the mean graph and a linear model.

` + passesInputs,
		Example: `  irsift passes train -p build --output ours.json.gz
  irsift passes train corpus --stages 0 --leave-one-out`,
	}
	var work research.TrainJob
	survey := addSurveyFlags(cmd)
	survey.addPasses(cmd, "the 22 of passes list")
	flags := cmd.Flags()
	flags.IntSliceVar(&survey.options.Stages, "stages", research.StudyStages,
		"learn from each program after these `NUMBERS` of stages of the -O2 pipeline")
	metric := flags.String("metric", measure.Instructions.String(), "the `METRIC` to predict interactions on")
	flags.IntVar(&work.Trees, "trees", predict.DefaultTrees, "the most trees to fit")
	flags.BoolVar(&work.LeaveOneOut, "leave-one-out", false, "also test on each program a model of all the others")
	flags.VarP(outputFile{&work.Output, predict.ModelKind}, "output", "o", "write the model to this `FILE` too")
	return campaignCommand[research.TrainResult]{
		needs:    input.Needs,
		measures: true,
		check: func(cmd *cobra.Command, args []string) (err error) {
			work.Metric, err = measure.ParseMetric(*metric)
			return cmp.Or(err, checkCounts(cmd, predict.TreeLimit, "trees"), survey.check(cmd, args))
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[research.TrainResult], error) {
			return &work, work.Load(ctx, host, jobs, survey.options)
		},
		tested: func(result research.TrainResult) bool { return result.Model != "" },
		print:  a.printTraining,
	}.attach(a, cmd)
}

func (a *app) printTraining(r research.TrainResult) {
	if r.Model == "" {
		return
	}
	a.printf("%s, in %d families of near-duplicates. R² is residual: 0 is the mean graph, and 1 is exact.\n",
		prose.Plural(r.Programs, "program"), r.Families)
	a.printf("\nValidation, which chose %s:\n%v", prose.Plural(r.Trees, "tree"), predict.AccuracyTable(r.Validation))
	a.printf("\nTest:\n%v", predict.AccuracyTable(r.Test))
	if len(r.LeaveOneOut) > 0 {
		a.printf("\nLeaving each family out:\n%v", predict.AccuracyTable(r.LeaveOneOut))
	}
	a.printf("\n%v\n\nThe model, fitted again to all the programs, is ready:\n", r.Similarity)
	a.printf("  irsift passes predict FILE --model %s\n", shell.Join(r.Model))
}

package predict

import (
	"maps"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/report"
)

// A Score is how well an unseen sample was predicted, as sums of squared errors over its pairs.
type Score struct {
	File  string `json:"file"`
	Stage int    `json:"stage"`
	Pairs int    `json:"pairs"`
	// The errors of the mean graph of the training samples at the same stage, of ridge regression, and of the model.
	Mean   float64 `json:"mean"`
	Linear float64 `json:"linear"`
	Trees  float64 `json:"trees"`
}

// SquaredError sums over the pairs that both graphs have.
func SquaredError(measured, predicted graph.Weights) (sum float64, pairs int) {
	xs, ys := graph.Paired(measured, predicted)
	for i := range xs {
		sum += (xs[i] - ys[i]) * (xs[i] - ys[i])
	}
	return sum, len(xs)
}

// Test scores a forest on unseen samples, beside a mean graph and a linear model of its training data.
// A sample of a stage that the training data lacks has no score.
func Test(forest Forest, training, unseen Dataset) (scores []Score) {
	for _, stage := range unseen.Stages() {
		known := training.At(stage)
		if len(known) == 0 {
			continue
		}
		mean := graph.Weights{Cells: known.Mean().Cells}
		linear := fitRidge(known)
		for _, sample := range unseen.At(stage) {
			score := Score{File: sample.File, Stage: stage}
			score.Mean, score.Pairs = SquaredError(sample.Graph, mean)
			score.Linear, _ = SquaredError(sample.Graph, linear(sample.Features))
			score.Trees, _ = SquaredError(sample.Graph, forest.Predict(sample.Features))
			scores = append(scores, score)
		}
	}
	return scores
}

// ResidualR2 is the share of the mean graph's squared error that the trees remove.
func ResidualR2(scores []Score) float64 {
	total := sum(scores)
	return 1 - total.Trees/total.Mean
}

func sum(scores []Score) (total Score) {
	for _, s := range scores {
		total.Pairs += s.Pairs
		total.Mean += s.Mean
		total.Linear += s.Linear
		total.Trees += s.Trees
	}
	return total
}

// ScoresAt returns the scores of one stage.
func ScoresAt(scores []Score, stage int) []Score {
	return slices.DeleteFunc(slices.Clone(scores), func(s Score) bool { return s.Stage != stage })
}

// An Accuracy sums up the scores of one stage. The R² are residual, and null if the mean graph is exact.
type Accuracy struct {
	Stage     int      `json:"stage"`
	Programs  int      `json:"programs"`
	MeanRMSE  *float64 `json:"mean_rmse"`
	TreesRMSE *float64 `json:"trees_rmse"`
	LinearR2  *float64 `json:"linear_r2"`
	TreesR2   *float64 `json:"trees_r2"`
	Better    int      `json:"better"` // programs that the trees predict better than the mean graph does
}

// Summarise returns the accuracy at each stage.
func Summarise(scores []Score) []Accuracy {
	stages := map[int]bool{}
	for _, s := range scores {
		stages[s.Stage] = true
	}
	all := []Accuracy{}
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		some := ScoresAt(scores, stage)
		total := sum(some)
		a := Accuracy{
			Stage:     stage,
			Programs:  len(some),
			MeanRMSE:  report.Finite(math.Sqrt(total.Mean / float64(total.Pairs))),
			TreesRMSE: report.Finite(math.Sqrt(total.Trees / float64(total.Pairs))),
			LinearR2:  report.Finite(1 - total.Linear/total.Mean),
			TreesR2:   report.Finite(ResidualR2(some)),
		}
		for _, s := range some {
			if s.Trees < s.Mean {
				a.Better++
			}
		}
		all = append(all, a)
	}
	return all
}

// AccuracyTable has the columns of the accuracies' JSON.
func AccuracyTable(accuracies []Accuracy) report.Table {
	table := report.Table{Columns: []string{
		"stage", "programs", "mean_rmse", "trees_rmse", "linear_r2", "trees_r2", "better",
	}}
	for _, a := range accuracies {
		table.Rows = append(table.Rows, []report.Cell{
			report.Count(a.Stage),
			report.Count(a.Programs),
			report.Optional(a.MeanRMSE, 4),
			report.Optional(a.TreesRMSE, 4),
			report.Optional(a.LinearR2, 3),
			report.Optional(a.TreesR2, 3),
			report.Count(a.Better),
		})
	}
	return table
}

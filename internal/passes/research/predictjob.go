package research

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/report"
)

// A PredictJob predicts the graph of each program from its features.
type PredictJob struct {
	Survey
	Model     *predict.Model
	Threshold float64
	Compare   bool // whether to measure the graph too
}

// A PredictResult has a prediction for each program.
type PredictResult struct {
	Metric   measure.Metric `json:"metric"`
	Programs []Prediction   `json:"programs"`
	// ResidualR2 is the share of the mean graph's squared error that the model removes, if graphs were measured.
	ResidualR2 *float64 `json:"residual_r2"`
}

// A Prediction is one program's predicted graph.
type Prediction struct {
	File       string          `json:"file"`
	CSV        string          `json:"csv"`
	ResidualR2 *float64        `json:"residual_r2"`
	Pairs      []PredictedPair `json:"pairs"`
}

// A PredictedPair is the predicted effect of running A before B.
type PredictedPair struct {
	A           string      `json:"a"`
	B           string      `json:"b"`
	Interaction float64     `json:"interaction"`
	Label       graph.Label `json:"label"`
	Measured    *float64    `json:"measured"`
}

// Run predicts and writes the graphs.
func (j *PredictJob) Run(ctx context.Context, c *campaign.Campaign) (result PredictResult, err error) {
	result = PredictResult{Metric: j.Model.Metric, Programs: []Prediction{}}
	j.describeOnly = !j.Compare
	names := files.UniqueNames{}
	var scores []predict.Score
	graphs := &gallery{passes: j.Passes, threshold: j.Threshold}
	c.Overview = func() (string, []byte) { return result.overview(graphs) }
	err = j.Survey.Run(ctx, c, func(m *Measured) error {
		if m.Matrix.Program[j.Model.Metric] == 0 {
			c.Skip(m.File, "it has no "+j.Model.Metric.String())
			return nil
		}
		base := filepath.Join(c.Dir, "graphs", names.Take(filepath.Base(m.File)))
		predicted := j.Model.For(j.Passes, j.Model.Predict(m.Profile.Values))
		p := Prediction{File: m.File, CSV: base + ".csv"}
		var measured graph.Weights
		if j.Compare {
			var score predict.Score
			measured, _ = m.Matrix.Weights(j.Model.Metric)
			score.Trees, _ = predict.SquaredError(measured, predicted)
			score.Mean, _ = predict.SquaredError(measured, j.Model.For(j.Passes, j.Model.TypicalAt(m.Stage)))
			scores, p.ResidualR2 = append(scores, score), report.Finite(predict.ResidualR2([]predict.Score{score}))
		}
		graphs.add(m.File, predicted)
		p.Pairs = j.pairs(predicted, measured)
		result.Programs = append(result.Programs, p)
		title := fmt.Sprintf("Predicted interactions on %v in %s", j.Model.Metric, filepath.Base(m.File))
		return errors.Join(files.Write(p.CSV, p.table().CSV()), drawGraph(base, title, predicted, j.Passes, j.Threshold))
	})
	result.ResidualR2 = report.Finite(predict.ResidualR2(scores))
	return result, err
}

func (j *PredictJob) pairs(predicted, measured graph.Weights) []PredictedPair {
	pairs := []PredictedPair{}
	for a, first := range j.Passes {
		for b, second := range j.Passes {
			if value := predicted.At(a, b); a != b && value != nil {
				pairs = append(pairs, PredictedPair{first.Name, second.Name, *value, graph.Classify(*value, j.Threshold), measured.At(a, b)})
			}
		}
	}
	return pairs
}

func (p Prediction) table() report.Table {
	table := report.Table{Columns: []string{"a", "b", "interaction", "label", "measured"}}
	for _, pair := range p.Pairs {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(pair.A), report.Text(pair.B), report.Number(pair.Interaction, 6), report.Text(string(pair.Label)), report.Optional(pair.Measured, 6),
		})
	}
	return table
}

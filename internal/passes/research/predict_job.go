package research

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/toolchain"
)

// A PredictJob is `passes predict`. It predicts the graph of each program from its features.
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

// Effect implements graph.Interaction.
func (p PredictedPair) Effect() (float64, graph.Label) { return p.Interaction, p.Label }

// Load is that of the survey, and also warns if the model was trained for something else.
func (j *PredictJob) Load(ctx context.Context, host *toolchain.Host, jobs int, options SurveyOptions) error {
	return j.loadForModel(ctx, host, jobs, options, j.Model)
}

func (s *Survey) loadForModel(
	ctx context.Context, host *toolchain.Host, jobs int, options SurveyOptions, model *predict.Model,
) error {
	if err := s.Load(ctx, host, jobs, options); err != nil {
		return err
	}
	for _, caveat := range model.Caveats(host.Version, s.frontend, s.Passes) {
		slog.Warn(caveat + "; `irsift passes train` makes another")
	}
	return nil
}

// A predictRun collects the results of a PredictJob.
type predictRun struct {
	*PredictJob
	c      *campaign.Campaign
	paths  []string // of each program's graph
	result PredictResult
	graphs graphSection
	scores []predict.Score
}

// Run predicts and writes the graphs.
func (j *PredictJob) Run(ctx context.Context, c *campaign.Campaign) (PredictResult, error) {
	run := &predictRun{
		PredictJob: j,
		c:          c,
		paths:      j.graphPaths(c),
		result:     PredictResult{Metric: j.Model.Metric, Programs: []Prediction{}},
		graphs:     graphSection{passes: j.Passes, threshold: j.Threshold},
	}
	c.Overview = run.overview
	j.featuresOnly = !j.Compare
	err := j.Survey.Run(ctx, c, run.add)
	run.result.ResidualR2 = report.Finite(predict.ResidualR2(run.scores))
	return run.result, err
}

// add predicts one program's graph, and writes its files.
func (r *predictRun) add(m *Measured) error {
	metric := r.Model.Metric
	if m.Matrix.Program[metric] == 0 {
		r.c.Skip(m.File, "it has no "+metric.String())
		return nil
	}
	base := r.paths[m.Program]
	prediction := Prediction{File: m.File, CSV: base + ".csv"}
	predicted := r.Model.For(r.Passes, r.Model.Predict(m.Profile.Values))
	var measured graph.Weights
	if r.Compare {
		measured, _ = m.Matrix.Weights(metric) // it is defined, since the program has some of the metric
		mean := r.Model.For(r.Passes, r.Model.MeanGraphAt(m.Stage))
		var score predict.Score
		score.Trees, _ = predict.SquaredError(measured, predicted)
		score.Mean, _ = predict.SquaredError(measured, mean)
		r.scores = append(r.scores, score)
		prediction.ResidualR2 = report.Finite(predict.ResidualR2([]predict.Score{score}))
	}
	prediction.Pairs = predictedPairs(r.Passes, predicted, measured, r.Threshold)
	r.result.Programs = append(r.result.Programs, prediction)
	r.graphs.add(m.File, predicted)

	title := fmt.Sprintf("Predicted interactions on %v in %s", metric, filepath.Base(m.File))
	return errors.Join(
		files.Write(prediction.CSV, prediction.table().CSV()),
		writeFigures(base, title, predicted, r.Passes, r.Threshold))
}

// predictedPairs lists the pairs that the model knows. The measured graph may be empty.
func predictedPairs(passes catalog.Set, predicted, measured graph.Weights, threshold float64) []PredictedPair {
	pairs := []PredictedPair{}
	for a, first := range passes {
		for b, second := range passes {
			interaction := predicted.At(a, b)
			if a == b || interaction == nil {
				continue
			}
			pairs = append(pairs, PredictedPair{
				A:           first.Name,
				B:           second.Name,
				Interaction: *interaction,
				Label:       graph.Classify(*interaction, threshold),
				Measured:    measured.At(a, b),
			})
		}
	}
	return pairs
}

func (p Prediction) table() report.Table {
	table := report.Table{Columns: []string{"a", "b", "interaction", "label", "measured"}}
	for _, pair := range p.Pairs {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(pair.A),
			report.Text(pair.B),
			report.Number(pair.Interaction, 6),
			report.Text(string(pair.Label)),
			report.Optional(pair.Measured, 6),
		})
	}
	return table
}

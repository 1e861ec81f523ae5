package research

import (
	"context"
	"path/filepath"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/toolchain"
)

// A PairJob is `passes pair`. It follows one program through two passes, in both orders.
type PairJob struct {
	Survey
	Model     *predict.Model
	Threshold float64
}

// A PairResult has every step, and the interactions.
type PairResult struct {
	File  string       `json:"file"`
	A     string       `json:"a"`
	B     string       `json:"b"`
	Steps []PairStep   `json:"steps"`
	Pairs []graph.Pair `json:"pairs"` // A before B, and then B before A
	// Predictions has the same two orders, on the model's metric, if the model knows both passes.
	Predictions []PredictedPair `json:"predictions"`
	Metric      measure.Metric  `json:"predicted_metric"`
}

// Orders returns A before B, and then B before A, on one metric. The pair must have been measured.
func (r PairResult) Orders(metric measure.Metric) [2]graph.Pair {
	return [2]graph.Pair{r.Pairs[metric], r.Pairs[measure.NumMetrics+metric]}
}

// A PairStep is the program after none, one or both of the passes.
type PairStep struct {
	Name   string                 `json:"name"` // such as B(A(P))
	IR     string                 `json:"ir"`   // the path of its text
	Counts map[measure.Metric]int `json:"counts"`
}

// Load is that of the survey, and also warns if the model was trained for something else.
func (j *PairJob) Load(ctx context.Context, host *toolchain.Host, jobs int, options SurveyOptions) error {
	return j.loadForModel(ctx, host, jobs, options, j.Model)
}

// Run measures the pair.
func (j *PairJob) Run(ctx context.Context, c *campaign.Campaign) (PairResult, error) {
	result := PairResult{
		File:        j.Programs.Usable[0].Path,
		A:           j.Passes[0].Name,
		B:           j.Passes[1].Name,
		Steps:       []PairStep{},
		Pairs:       []graph.Pair{},
		Predictions: []PredictedPair{},
		Metric:      j.Model.Metric,
	}
	j.keepPairs = true
	var m *Measured
	err := j.Survey.Run(ctx, c, func(measured *Measured) error {
		m = measured
		return nil
	})
	if err != nil || m == nil || m.Matrix.Lost() > 0 {
		return result, err
	}
	result.Pairs = m.Matrix.Pairs(j.Threshold)
	if measured, defined := m.Matrix.Weights(j.Model.Metric); defined {
		predicted := j.Model.For(j.Passes, j.Model.Predict(m.Profile.Values))
		result.Predictions = predictedPairs(j.Passes, predicted, measured, j.Threshold)
	}
	result.Steps, err = writeSteps(ctx, c, m)
	return result, err
}

// writeSteps writes the IR of the program after each step.
func writeSteps(ctx context.Context, c *campaign.Campaign, m *Measured) ([]PairStep, error) {
	const a, b = 0, 1
	after := func(state campaign.Blob, pass int) campaign.Blob { return m.results[state][pass].State }
	wanted := []struct {
		name, file string
		state      campaign.Blob
	}{
		{name: "P", file: "p.ll", state: m.Root},
		{name: "A(P)", file: "a.ll", state: after(m.Root, a)},
		{name: "B(P)", file: "b.ll", state: after(m.Root, b)},
		{name: "B(A(P))", file: "a-then-b.ll", state: after(after(m.Root, a), b)},
		{name: "A(B(P))", file: "b-then-a.ll", state: after(after(m.Root, b), a)},
	}
	var units []applyUnit
	for _, step := range wanted {
		units = append(units, applyUnit{State: step.state, Pipelines: []string{""}, Want: measure.Want{Text: true}})
	}
	steps := []PairStep{}
	err := campaign.Round(ctx, c, applyTask, units, func(i int, results []applied) error {
		path := filepath.Join(c.Dir, wanted[i].file)
		counts := map[measure.Metric]int{}
		for metric := range measure.NumMetrics {
			counts[metric] = results[0].Counts[metric]
		}
		steps = append(steps, PairStep{Name: wanted[i].name, IR: path, Counts: counts})
		text, err := c.Blobs().Get(results[0].Text)
		if err != nil {
			return err
		}
		return files.Write(path, text)
	})
	return steps, err
}

package research

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
)

// A PairJob follows one program through two passes, in both orders.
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

// A PairStep is the program after none, one or both of the passes.
type PairStep struct {
	Name   string                 `json:"name"` // such as B(A(P))
	IR     string                 `json:"ir"`   // the path of its text
	Counts map[measure.Metric]int `json:"counts"`
}

// Run measures the pair.
func (j *PairJob) Run(ctx context.Context, c *campaign.Campaign) (result PairResult, err error) {
	result = PairResult{
		File: j.Programs.Usable[0].Path, A: j.Passes[0].Name, B: j.Passes[1].Name, Metric: j.Model.Metric,
		Steps: []PairStep{}, Pairs: []graph.Pair{}, Predictions: []PredictedPair{},
	}
	j.keepPairs = true
	var m *Measured
	if err := j.Survey.Run(ctx, c, func(measured *Measured) error { m = measured; return nil }); err != nil || m == nil || m.Matrix.Lost() > 0 {
		return result, err
	}
	result.Pairs = m.Matrix.Pairs(j.Threshold)
	if measured, defined := m.Matrix.Weights(j.Model.Metric); defined {
		predictor := PredictJob{Survey: j.Survey, Threshold: j.Threshold}
		result.Predictions = predictor.pairs(j.Model.For(j.Passes, j.Model.Predict(m.Profile.Values)), measured)
	}

	a := m.successors[m.Root][0].State
	b := m.successors[m.Root][1].State
	names := []string{"P", "A(P)", "B(P)", "B(A(P))", "A(B(P))"}
	fileNames := []string{"p", "a", "b", "a-then-b", "b-then-a"}
	var units []expansion
	for _, state := range []campaign.Blob{m.Root, a, b, m.successors[a][1].State, m.successors[b][0].State} {
		units = append(units, expansion{State: state, Pipelines: []string{""}, Want: measure.Want{Text: true}})
	}
	err = campaign.Round(ctx, c, expand, units, func(i int, printed []successor) error {
		step := PairStep{Name: names[i], IR: filepath.Join(c.Dir, fileNames[i]+".ll"), Counts: map[measure.Metric]int{}}
		for metric, count := range printed[0].Counts {
			step.Counts[measure.Metric(metric)] = count
		}
		result.Steps = append(result.Steps, step)
		text, err := c.Blobs().Get(printed[0].Text)
		return cmp.Or(err, files.Write(step.IR, text))
	})
	return result, err
}

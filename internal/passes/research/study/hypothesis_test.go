package study

import (
	"fmt"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/passes/research/search"
)

// madeUpData returns a study of so many programs, all alike. Against 100 instructions under -Oz, own-graph
// leaves 90 after one evaluation and 80 after two, greedy leaves 100, and random 125. The graph at stage 10 is
// that of stage 0, and that at stage 15 is its opposite. The model halves the error at stage 0, and doubles it at 15.
func madeUpData(t *testing.T, programs int, hypotheses ...Hypothesis) *Data {
	t.Helper()
	d := &Data{Version: Version, Plan: must.Get(ReadPlan(""))(t)}
	d.Passes = catalog.Set{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	d.Plan.Methods = []string{"own-graph", "random", "greedy"}
	d.Plan.Budgets = []int{1, 2}
	d.Plan.Hypotheses = hypotheses
	for i := range programs {
		file := fmt.Sprintf("p%d.c", i)
		d.Programs = append(d.Programs, ProgramData{
			File:     file,
			GraphCPU: 10 * time.Second,
			Levels:   []Level{madeUpLevel(120), madeUpLevel(150), madeUpLevel(100)},
			Searches: []Search{
				madeUpSearch("own-graph", 90, 80),
				madeUpSearch("random", 125),
				madeUpSearch("greedy", 100),
			},
		})
		add := func(stage int, sign float64) {
			cells := [][]float64{{0, 0.1 * sign, 0.2 * sign}, {-0.1 * sign, 0, 0}, {0, 0, 0}, {0, 0, 0}}
			sample := predict.Sample{File: file, Family: i, Stage: stage, Features: []float64{float64(i)}}
			sample.Graph = graph.Weights{Cells: cells}
			d.Samples = append(d.Samples, sample)
		}
		add(0, 1)
		add(10, 1)
		add(15, -1)
		d.Scores = append(d.Scores,
			predict.Score{File: file, Stage: 0, Pairs: 6, Mean: 6, Linear: 6, Trees: 3},
			predict.Score{File: file, Stage: 15, Pairs: 6, Mean: 6, Linear: 6, Trees: 12})
	}
	return d
}

// madeUpCode has no size for the second target.
func madeUpCode(instructions int) Code {
	return Code{Text: [len(targets)]int{4 * instructions, 0}, RunTime: time.Duration(instructions)}
}

func madeUpLevel(instructions int) Level {
	return Level{Instructions: instructions, Code: madeUpCode(instructions)}
}

func madeUpSearch(method string, costs ...int) Search {
	s := Search{Method: method, Used: len(costs), CPU: []time.Duration{time.Second, 2 * time.Second}}
	for evaluations, cost := range append([]int{200}, costs...) {
		s.Steps = append(s.Steps, search.Step{Evaluations: evaluations, Cost: cost})
	}
	s.Code = madeUpCode(s.best().Cost)
	return s
}

func beats(method, against string, budget int, effect float64) Hypothesis {
	claim := &SearchClaim{Method: method, Against: against, Budget: budget}
	return Hypothesis{Name: "H", Search: claim, Effect: &effect}
}

func changesBy(stage int, effect float64) Hypothesis {
	return Hypothesis{Name: "H", Change: &ChangeClaim{From: 0, To: stage}, Effect: &effect}
}

func predictsAt(stage int, effect float64) Hypothesis {
	return Hypothesis{Name: "H", Prediction: &PredictionClaim{Stage: stage}, Effect: &effect}
}

func TestVerdicts(t *testing.T) {
	// Each want has the outcome, the effect, and the programs for and against.
	for _, test := range []struct {
		name       string
		hypothesis Hypothesis
		want       string
	}{
		{"a better search", beats("own-graph", "greedy", 2, 0.85), "supported 0.80 8:0"},
		{"not by enough at a smaller budget", beats("own-graph", "greedy", 1, 0.85), "not supported 0.90 8:0"},
		{"a worse search", beats("greedy", "own-graph", 2, 2), "not supported 1.25 0:8"},
		{"better than the best other", beats("own-graph", bestOther, 2, 0.85), "supported 0.80 8:0"},
		{"worse than the best other", beats("greedy", bestOther, 2, 0.85), "not supported 1.25 0:8"},
		{"a graph that changes", changesBy(15, 0.5), "supported -1.00 8:0"},
		{"a graph that stays", changesBy(10, 0.5), "not supported 1.00 0:8"},
		{"a graph that does not change enough", changesBy(15, -2), "not supported -1.00 0:8"},
		{"a good model", predictsAt(0, 0.1), "supported 0.50 8:0"},
		{"a model that is not good enough", predictsAt(0, 0.6), "not supported 0.50 8:0"},
		{"a bad model", predictsAt(15, 0.1), "not supported -1.00 0:8"},
	} {
		v := madeUpData(t, 8, test.hypothesis).testHypotheses()[0]
		if got := fmt.Sprintf("%s %.2f %d:%d", v.outcome(), *v.Effect, v.For, v.Against); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestHypothesisWithoutDataIsUntested(t *testing.T) {
	for _, v := range madeUpData(t, 8, changesBy(22, 0.5), predictsAt(22, 0.1)).testHypotheses() {
		if v.outcome() != "untested" || v.Programs != 0 {
			t.Errorf("got %+v", v)
		}
	}
}

// Five programs that all agree give p = 1/32. That is significant alone, and not as one of two tests.
func TestHypothesesAreCorrectedTogether(t *testing.T) {
	h := predictsAt(0, 0.1)
	if v := madeUpData(t, 5, h).testHypotheses()[0]; !v.Supported || v.HolmP != 1.0/32 {
		t.Errorf("alone, got %+v", v)
	}
	if v := madeUpData(t, 5, h, changesBy(10, 0.5)).testHypotheses()[0]; v.Supported || v.HolmP != 1.0/16 {
		t.Errorf("beside another, got %+v", v)
	}
}

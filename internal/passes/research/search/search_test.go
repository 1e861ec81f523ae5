package search

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/research/graph"
)

// A fakeCompiler is one in which a pass gains only right after the one before it in number.
type fakeCompiler struct{ measured []string }

const fakePasses, startCost = 8, 1000

func (w *fakeCompiler) measure(pipeline string, _ bool) (Outcome, error) {
	w.measured = append(w.measured, pipeline)
	cost := startCost
	previous := -1
	for name := range strings.SplitSeq(pipeline, ",") {
		pass, _ := strconv.Atoi(name)
		if pass == previous+1 {
			cost -= 20
		}
		previous = pass
	}
	return Outcome{Cost: cost, Features: []float64{float64(cost), float64(previous)}}, nil
}

func fakeProblem() Problem {
	p := Problem{Cost: startCost, Graph: graph.NewWeights(fakePasses), Features: []float64{startCost, -1}}
	for pass := range fakePasses {
		p.Passes = append(p.Passes, fmt.Sprint(pass))
		if pass > 0 {
			p.Graph.Cells[pass-1][pass] = 0.02
		}
	}
	p.Graph.Gains()[0] = 0.02
	p.Predict = func([]float64) graph.Weights { return p.Graph }
	return p
}

func run(t *testing.T, method Method, budget int, seed uint64) (*Evaluator, []string) {
	t.Helper()
	var w fakeCompiler
	evaluator := NewEvaluator(budget, "", Outcome{Cost: startCost}, w.measure)
	must.OK(t, method.Search(fakeProblem(), evaluator, rand.New(rand.NewPCG(seed, 0))))
	return evaluator, w.measured
}

func TestMethodsKeepTheBudgetAndTheLimits(t *testing.T) {
	for _, method := range Methods {
		t.Run(method.Name, func(t *testing.T) {
			evaluator, measured := run(t, method, 60, 1)
			distinct := slices.Compact(slices.Sorted(slices.Values(measured)))
			if len(distinct) != len(measured) || len(measured) != evaluator.Used || evaluator.Used > 60 {
				t.Errorf("measured %d, %d distinct, and counted %d", len(measured), len(distinct), evaluator.Used)
			}
			for _, pipeline := range measured {
				passes := strings.Split(pipeline, ",")
				overused := slices.ContainsFunc(passes, func(p string) bool { return strings.Count(pipeline, p) > 2 })
				if len(passes) > 16 || overused || len(slices.Compact(slices.Clone(passes))) < len(passes) {
					t.Errorf("%s breaks a limit", pipeline)
				}
			}
			if evaluator.Best().Cost >= startCost {
				t.Error("it found nothing")
			}
			// The study reads smaller budgets off one search.
			if _, fewer := run(t, method, 10, 1); !slices.Equal(fewer, measured[:10]) {
				t.Errorf("under a smaller budget it tried %v, and not %v", fewer, measured[:10])
			}
			if _, reseeded := run(t, method, 60, 2); slices.Equal(reseeded, measured) == method.Random {
				t.Errorf("Random is %v, but another seed says otherwise", method.Random)
			}
		})
	}
}

func TestSynergyEdgesHelp(t *testing.T) {
	total := func(name string) (cost int) {
		method, _ := Find(name)
		for seed := range uint64(5) {
			evaluator, _ := run(t, method, 30, seed)
			cost += evaluator.Best().Cost
		}
		return cost
	}
	unguided := map[string]string{"synergy-genetic": "genetic", "chain-ensemble": "ensemble", "graph-guided": "greedy"}
	for guided, blind := range unguided {
		if total(guided) >= total(blind) {
			t.Errorf("%s reached %d, and %s %d", guided, total(guided), blind, total(blind))
		}
	}
}

func TestARepeatGainsOnlyFromThePassesSince(t *testing.T) {
	w := graph.NewWeights(3)
	w.Gains()[2] = 0.5
	w.Cells[0][2] = 0.25
	w.Cells[1][2] = 0.125
	w.Cells[2][2] = -0.0625
	first := expectedGain(w, sequence{0, 1}, 2)
	again := expectedGain(w, sequence{0, 2, 1}, 2)
	if first != 0.875 || again != 0.125 {
		t.Errorf("it gains %v at first, and %v again", first, again)
	}
}

func TestGeneticBreedsWithinTenEvaluations(t *testing.T) {
	_, bred := run(t, must.Get(Find("genetic"))(t), 10, 1)
	_, drawn := run(t, must.Get(Find("random"))(t), 10, 1)
	if slices.Equal(bred, drawn) {
		t.Errorf("both tried %v", bred)
	}
}

func TestEvaluator(t *testing.T) {
	costs := map[string]int{"a": 12, "b": 8, "crash": Failed, "c": 7, "late": 1}
	lookUp := func(pipeline string, _ bool) (Outcome, error) { return Outcome{Cost: costs[pipeline]}, nil }
	e := NewEvaluator(4, "start", Outcome{Cost: 10}, lookUp)
	for _, pipeline := range strings.Fields("start a b a crash b c late") {
		e.Evaluate(pipeline, false)
	}
	want := []Step{
		{Evaluations: 0, Cost: 10, Pipeline: "start"},
		{Evaluations: 2, Cost: 8, Pipeline: "b"},
		{Evaluations: 4, Cost: 7, Pipeline: "c"},
	}
	if !reflect.DeepEqual(e.Steps, want) || BestAfter(e.Steps, 3) != want[1] {
		t.Errorf("got %v", e.Steps)
	}

	broken := errors.New("no worker")
	fail := func(string, bool) (Outcome, error) { return Outcome{}, broken }
	e = NewEvaluator(100, "", Outcome{Cost: startCost}, fail)
	for _, method := range Methods {
		err := method.Search(fakeProblem(), e, rand.New(rand.NewPCG(1, 0)))
		if !errors.Is(err, broken) || len(e.Steps) > 1 {
			t.Errorf("%s gave %v and %v", method.Name, err, e.Steps)
		}
	}
}

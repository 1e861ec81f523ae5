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

// A world is a compiler in which a pass gains only right after the one before it in number.
type world struct{ measured []string }

const worldPasses, worldCost = 8, 1000

func (w *world) measure(pipeline string, _ bool) (Outcome, error) {
	w.measured = append(w.measured, pipeline)
	cost, previous := worldCost, -1
	for name := range strings.SplitSeq(pipeline, ",") {
		pass, _ := strconv.Atoi(name)
		if pass == previous+1 {
			cost -= 20
		}
		previous = pass
	}
	return Outcome{Cost: cost, Features: []float64{float64(cost), float64(previous)}}, nil
}

func worldProblem() Problem {
	p := Problem{Cost: worldCost, Graph: graph.NewWeights(worldPasses), Features: []float64{worldCost, -1}}
	for pass := range worldPasses {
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
	var w world
	evaluator := NewEvaluator(budget, "", Outcome{Cost: worldCost}, w.measure)
	must.OK(t, method.Search(worldProblem(), evaluator, rand.New(rand.NewPCG(seed, 0))))
	return evaluator, w.measured
}

func TestMethodsKeepTheBudgetAndTheLimits(t *testing.T) {
	for _, method := range Methods {
		t.Run(method.Name, func(t *testing.T) {
			evaluator, measured := run(t, method, 60, 1)
			if distinct := slices.Compact(slices.Sorted(slices.Values(measured))); len(distinct) != len(measured) || len(measured) != evaluator.Used || evaluator.Used > 60 {
				t.Errorf("measured %d pipelines, %d of them distinct, and counted %d", len(measured), len(distinct), evaluator.Used)
			}
			for _, pipeline := range measured {
				passes := strings.Split(pipeline, ",")
				overused := slices.ContainsFunc(passes, func(pass string) bool { return strings.Count(pipeline, pass) > 2 })
				if len(passes) > 16 || overused || len(slices.Compact(slices.Clone(passes))) < len(passes) {
					t.Errorf("%s breaks a limit", pipeline)
				}
			}
			if evaluator.Best().Cost >= worldCost {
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
	for guided, blind := range map[string]string{"synergy-genetic": "genetic", "chain-ensemble": "ensemble", "graph-guided": "greedy"} {
		if total(guided) >= total(blind) {
			t.Errorf("%s reached %d, and %s %d", guided, total(guided), blind, total(blind))
		}
	}
}

func TestEvaluator(t *testing.T) {
	costs := map[string]int{"a": 12, "b": 8, "crash": Failed, "c": 7, "late": 1}
	e := NewEvaluator(4, "start", Outcome{Cost: 10}, func(pipeline string, _ bool) (Outcome, error) { return Outcome{Cost: costs[pipeline]}, nil })
	for _, pipeline := range strings.Fields("start a b a crash b c late") {
		e.Evaluate(pipeline, false)
	}
	if want := []Step{{0, 10, "start"}, {2, 8, "b"}, {4, 7, "c"}}; !reflect.DeepEqual(e.Steps, want) || BestAfter(e.Steps, 3) != want[1] {
		t.Errorf("got %v", e.Steps)
	}

	broken := errors.New("no worker")
	e = NewEvaluator(100, "", Outcome{Cost: worldCost}, func(string, bool) (Outcome, error) { return Outcome{}, broken })
	for _, method := range Methods {
		if err := method.Search(worldProblem(), e, rand.New(rand.NewPCG(1, 0))); !errors.Is(err, broken) || len(e.Steps) > 1 {
			t.Errorf("%s gave %v and %v", method.Name, err, e.Steps)
		}
	}
}

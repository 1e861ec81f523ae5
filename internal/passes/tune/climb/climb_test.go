package climb

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/pipeline"
)

func add(passes ...string) (r config.Recipe) {
	for _, pass := range passes {
		r = append(r, config.Edit{Verb: config.Add, What: pass, At: config.End})
	}
	return r
}

// cost rewards dropping one pass, adding another, and adding two that help only together.
func cost(text string) int {
	total := 1000
	for reward, earned := range map[int]bool{10: !strings.Contains(text, "p01"), 20: strings.Contains(text, "p07"), 100: strings.Contains(text, "p20,p30")} {
		if earned {
			total -= reward
		}
	}
	return total
}

func climb(t *testing.T, opening Opening, budget int) []search.Step {
	t.Helper()
	var passes []catalog.Tunable
	for i := range 40 {
		name := fmt.Sprintf("p%02d", i)
		passes = append(passes, catalog.Pass{Name: name, Pipeline: name}.Tunable())
	}
	base := pipeline.Pipeline{{Name: "p00"}, {Name: "p01"}, {Name: "p02"}}
	space, err := config.NewSpace(base, passes)
	must.OK(t, err)
	measure := func(text string, _ bool) (search.Outcome, error) {
		return search.Outcome{Cost: cost(text), State: fmt.Sprint(cost(text))}, nil
	}
	start, _ := measure(base.String(), false)
	evaluator := search.NewEvaluator(budget, base.String(), start, measure)
	recipes, err := Climb(space, opening, evaluator, rand.New(rand.NewPCG(1, 0)))
	if err != nil || evaluator.Used != budget {
		t.Fatalf("used %d of %d evaluations: %v", evaluator.Used, budget, err)
	}
	for i, step := range evaluator.Steps {
		if got := space.Pipeline(recipes[i]).String(); got != step.Pipeline {
			t.Errorf("the recipe of %s gives %s", step.Pipeline, got)
		}
	}
	return evaluator.Steps
}

func TestOpeningFindsWhatAPlainClimbMisses(t *testing.T) {
	for name, test := range map[string]struct {
		opening      Opening
		budget, want int
	}{
		"plain":   {nil, 300, 970},
		"opening": {Opening{add("p05"), add("p20", "p30"), add("p07")}, 3, 880},
	} {
		if steps := climb(t, test.opening, test.budget); steps[len(steps)-1].Cost != test.want {
			t.Errorf("%s: got %v, want a cost of %d", name, steps, test.want)
		}
	}
}

// A campaign relies on this to take a search further from its history.
func TestLongerClimbRepeatsTheShorter(t *testing.T) {
	opening := Opening{add("p20", "p30")}
	short := climb(t, opening, 10)
	long := climb(t, opening, 300)
	if len(short) < 2 || !reflect.DeepEqual(short, long[:len(short)]) {
		t.Errorf("%v is no start of %v", short, long)
	}
}

func TestOpeningJoinsWhatHelpsAllAndSeparatesWhatConflicts(t *testing.T) {
	gains := []map[string]int{{"both": 20, "first": 50, "second": -90}, {"both": 20, "first": -90, "second": 30}}
	opening, ratios, err := LearnOpening([]config.Recipe{add("idle", "first"), add("second", "both")}, len(gains), 40, func(recipes []config.Recipe) (costs []int, _ error) {
		for program, r := range recipes {
			costs = append(costs, 1000)
			for _, edit := range r {
				costs[program] -= gains[program][edit.What]
			}
		}
		return costs, nil
	})
	want := Opening{add("first", "both"), add("second", "both")}
	if err != nil || !reflect.DeepEqual(opening, want) || !slices.Equal(ratios, []float64{0.93, 0.95}) {
		t.Errorf("got %v, %v, %v", opening, ratios, err)
	}
}

package search

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/pipeline"
)

func add(passes ...string) (edits config.Edits) {
	for _, pass := range passes {
		edits = append(edits, config.Edit{Verb: config.Add, What: pass, At: config.End})
	}
	return edits
}

// A toyEvaluator rewards dropping one pass, adding another, and adding two that help only together.
type toyEvaluator struct{ calls int }

func (e *toyEvaluator) Evaluate(_ context.Context, cfg config.Config) (evaluate.Outcome, error) {
	e.calls++
	cost := 1000
	if !strings.Contains(cfg.Pipeline, "p01") {
		cost -= 10
	}
	if strings.Contains(cfg.Pipeline, "p07") {
		cost -= 20
	}
	if strings.Contains(cfg.Pipeline, "p20,p30") {
		cost -= 100
	}
	return evaluate.Outcome{Cost: cost, State: fmt.Sprint(cost)}, nil
}

func toySpace(t *testing.T) *config.Space {
	t.Helper()
	var passes []catalog.Tunable
	for i := range 40 {
		name := fmt.Sprintf("p%02d", i)
		passes = append(passes, catalog.Pass{Name: name, Pipeline: name}.Tunable())
	}
	base := pipeline.Pipeline{{Name: "p00"}, {Name: "p01"}, {Name: "p02"}}
	return must.Get(config.NewSpace(base, passes))(t)
}

// climb returns the spent budget, and how often the evaluator was asked.
func climb(t *testing.T, seeds Seeds, limit int, history []evaluation) (*budget, int) {
	t.Helper()
	space := toySpace(t)
	evaluator := &toyEvaluator{}
	b := newBudget(limit, space.Config(nil), evaluate.Outcome{Cost: 1000}, history)
	must.OK(t, hillClimb(t.Context(), space, seeds, evaluator, b, rand.New(rand.NewPCG(1, 0))))
	if b.used != limit {
		t.Fatalf("used %d of %d evaluations", b.used, limit)
	}
	for _, step := range b.steps {
		if got := space.Config(step.Edits); got != step.Config {
			t.Errorf("the edits of %s give %s", step.Pipeline, got.Pipeline)
		}
	}
	return b, evaluator.calls
}

func TestSeedEditsFindWhatPlainHillClimbingMisses(t *testing.T) {
	if b, _ := climb(t, nil, 300, nil); b.best().Cost != 970 {
		t.Errorf("without seed edits, got %v", b.steps)
	}
	seeds := Seeds{add("p05"), add("p20", "p30"), add("p07")}
	if b, _ := climb(t, seeds, 3, nil); b.best().Cost != 880 {
		t.Errorf("with seed edits, got %v", b.steps)
	}
}

// A campaign relies on this to take a search further from its history.
func TestLongerSearchRepeatsTheShorter(t *testing.T) {
	seeds := Seeds{add("p20", "p30")}
	short, _ := climb(t, seeds, 10, nil)
	long, _ := climb(t, seeds, 300, nil)
	if len(short.steps) < 2 || !reflect.DeepEqual(short.steps, long.steps[:len(short.steps)]) {
		t.Errorf("%v is no start of %v", short.steps, long.steps)
	}
	resumed, calls := climb(t, seeds, 300, short.history)
	if calls != 290 || !reflect.DeepEqual(resumed.steps, long.steps) {
		t.Errorf("resumed, it evaluated %d times and gave %v, not %v", calls, resumed.steps, long.steps)
	}
}

func TestHistoryOfOtherConfigsIsNotBelieved(t *testing.T) {
	other, _ := climb(t, Seeds{add("p20", "p30")}, 1, nil)
	b, calls := climb(t, Seeds{add("p07")}, 1, other.history)
	if calls != 1 || b.best().Cost != 980 {
		t.Errorf("it evaluated %d times and gave %v", calls, b.steps)
	}
}

func TestPruningKeepsOnlyEditsThatHelp(t *testing.T) {
	got := must.Get(prune(t.Context(), toySpace(t), &toyEvaluator{}, add("p05", "p20", "p30", "p07"), 0))(t)
	wantEffects := []Effect{{Edit: "add p20", Saves: 100}, {Edit: "add p30", Saves: 100}, {Edit: "add p07", Saves: 20}}
	if got.Pipeline != "p00,p01,p02,p20,p30,p07" || !slices.Equal(got.Effects, wantEffects) {
		t.Errorf("got %+v", got)
	}
}

func TestLearntSeedsJoinWhatHelpsAllAndSeparateWhatConflicts(t *testing.T) {
	gains := []map[string]int{{"both": 20, "first": 50, "second": -90}, {"both": 20, "first": -90, "second": 30}}
	costsOf := func(tried []config.Edits) (costs []int, _ error) {
		for program, edits := range tried {
			costs = append(costs, 1000)
			for _, edit := range edits {
				costs[program] -= gains[program][edit.What]
			}
		}
		return costs, nil
	}
	tuned := []config.Edits{add("idle", "first"), add("second", "both")}
	seeds, ratios, err := learnSeeds(tuned, len(gains), 40, costsOf)
	want := Seeds{add("first", "both"), add("second", "both")}
	if err != nil || !reflect.DeepEqual(seeds, want) || !slices.Equal(ratios, []float64{0.93, 0.95}) {
		t.Errorf("got %v, %v, %v", seeds, ratios, err)
	}
}

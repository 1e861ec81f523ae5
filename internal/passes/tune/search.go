package tune

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune/climb"
	"github.com/irsift/irsift/internal/passes/tune/config"
)

// A searching is the unit of work that takes one file's search further. A method proposes the
// same when it is told the same, so its checkpoint is just the outcomes so far.
type searching struct {
	Subject     subject       `json:"subject"`
	Method      string        `json:"method"`
	Guide       campaign.Blob `json:"guide,omitempty"` // a climb.Opening, or the program's own graph
	Seed        uint64        `json:"seed"`
	History     campaign.Blob `json:"history,omitempty"`
	Evaluations int           `json:"evaluations"` // to reach, with those of the history
}

// An evaluation is one entry of a history. Another release may propose other pipelines, so it says which one it is of.
type evaluation struct {
	Pipeline string `json:"pipeline"` // as a hash
	search.Outcome
}

// A candidate is a pipeline that was the best for a time.
type candidate struct {
	search.Step
	Edits config.Recipe `json:"edits"` // nil if the method makes no recipes
}

type searched struct {
	History    campaign.Blob `json:"history"`
	Used       int           `json:"used"`
	Saved      int           `json:"saved"`
	Steps      []search.Step `json:"steps"`      // without their pipelines
	Candidates []candidate   `json:"candidates"` // the last few, the best first
	CPU        time.Duration `json:"cpu"`
	Crash      string        `json:"crash,omitempty"` // the first pipeline that did
	Abandoned  int           `json:"abandoned,omitempty"`
	Problem    string        `json:"problem,omitempty"` // why there was no search
}

func (s searched) ratioAfter(evaluations int) float64 {
	if len(s.Steps) == 0 {
		return 1
	}
	return float64(search.BestAfter(s.Steps, evaluations).Cost) / float64(s.Steps[0].Cost)
}

// keptCandidates leaves some to fall back on, if the best fails on the real route.
const keptCandidates = 8

var runSearch = campaign.NewTask("passes.tune.search", func(ctx context.Context, env *campaign.Env, unit searching) (found searched, err error) {
	m, err := unit.Subject.open(ctx, env)
	if errs.IsInput(err) {
		return searched{Problem: err.Error()}, nil
	}
	var history []evaluation
	if err == nil && unit.History != "" {
		history, err = campaign.GetJSON[[]evaluation](env, unit.History)
	}
	if err != nil {
		return found, err
	}
	for _, past := range history {
		m.remember(past.Outcome)
	}

	runtime.LockOSThread() // to count the method's own time
	defer runtime.UnlockOSThread()
	start := measure.ThreadTime()
	var evaluator *search.Evaluator
	evaluator = search.NewEvaluator(unit.Evaluations, unit.Subject.Base, m.Start, func(pipeline string, describe bool) (search.Outcome, error) {
		hash := cache.Hash([]byte(pipeline))[:8]
		if evaluator.Used < len(history) && history[evaluator.Used].Pipeline == hash {
			return history[evaluator.Used].Outcome, nil
		}
		outcome, err := m.evaluate(ctx, pipeline, describe)
		history = append(history[:evaluator.Used], evaluation{hash, outcome})
		return outcome, err
	})
	recipes, err := unit.run(ctx, env, m, evaluator)
	if err != nil {
		return found, err
	}

	found = searched{Used: evaluator.Used, Saved: m.Start.Cost - evaluator.Best().Cost, CPU: m.cpu + measure.ThreadTime() - start, Abandoned: m.abandoned}
	for i := len(evaluator.Steps) - 1; i > 0 && len(found.Candidates) < keptCandidates; i-- {
		found.Candidates = append(found.Candidates, candidate{Step: evaluator.Steps[i]})
		if recipes != nil {
			found.Candidates[len(found.Candidates)-1].Edits = recipes[i]
		}
	}
	for _, step := range evaluator.Steps {
		found.Steps = append(found.Steps, search.Step{Evaluations: step.Evaluations, Cost: step.Cost})
	}
	if len(m.crashes) > 0 {
		found.Crash = m.crashes[0]
	}
	found.History, err = campaign.PutJSON(env, history)
	return found, err
})

// The methods that edit clang's pipeline. Those of package search order passes from nothing.
const (
	Auto      = "auto"
	HillClimb = "hill-climb"
)

// Methods are all that tuning has.
var Methods = append([]search.Method{
	{Name: Auto, Description: "edits clang's -Oz pipeline, guided by a portfolio of edits that won elsewhere"},
	{Name: HillClimb, Description: "the same, with no guide"},
}, search.Methods...)

// CheckMethod reports a name that is no method's.
func CheckMethod(name string) error {
	if names := append([]string{Auto, HillClimb}, search.Names()...); !slices.Contains(names, name) {
		return errs.Inputf("unknown method %q; %s", name, errs.Suggest(name, names))
	}
	return nil
}

// Climbs reports whether a method edits clang's pipeline.
func Climbs(method string) bool { return method == Auto || method == HillClimb }

var builtinModel = sync.OnceValues(func() (*predict.Model, error) { return predict.Read("") })

func (unit searching) run(ctx context.Context, env *campaign.Env, m *meter, evaluator *search.Evaluator) ([]config.Recipe, error) {
	random := rand.New(rand.NewPCG(unit.Seed, 0))
	var set catalog.Set
	for _, pass := range m.space.Passes {
		set = append(set, pass.Pass)
	}
	if Climbs(unit.Method) {
		opening, err := campaign.GetJSON[climb.Opening](env, unit.Guide)
		if err != nil {
			return nil, err
		}
		return climb.Climb(m.space, opening, evaluator, random)
	}

	method, _ := search.Find(unit.Method) // the command line has checked the name
	model, err := builtinModel()
	if err != nil {
		return nil, err
	}
	problem := search.Problem{Passes: set.Pipelines(), Cost: search.Failed, Graph: model.For(set, model.TypicalAt(0))}
	switch method.Guide {
	case search.OwnGraph:
		problem.Graph, err = campaign.GetJSON[graph.Weights](env, unit.Guide)
	case search.Model:
		var state measure.State
		state, err = measure.ApplyOne(ctx, env.Session, m.bitcode, "", measure.Want{Profile: true})
		problem.Features, problem.Predict = state.Features(), func(features []float64) graph.Weights { return model.For(set, model.Predict(features)) }
	}
	if err != nil {
		return nil, err
	}
	return nil, method.Search(problem, evaluator, random)
}

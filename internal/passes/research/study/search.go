package study

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/worker"
)

// A searching is the unit of work that runs one method on one program.
type searching struct {
	Program      campaign.Blob `json:"program"`
	Instructions int           `json:"instructions"`
	Passes       []string      `json:"passes"`
	Method       string        `json:"method"`
	Budgets      []int         `json:"budgets"`
	Seed         uint64        `json:"seed"`
	Graph        campaign.Blob `json:"graph,omitempty"`
	Forest       campaign.Blob `json:"forest,omitempty"`
}

type searched struct {
	Search
	Breakdown *research.Breakdown `json:"breakdown,omitempty"` // the first
}

var runSearch = campaign.NewTask("passes.search", func(ctx context.Context, env *campaign.Env, unit searching) (found searched, err error) {
	method, err := search.Find(unit.Method)
	if err != nil {
		return found, err
	}
	bitcode, err := env.Get(unit.Program)
	if err != nil {
		return found, err
	}
	problem, inWorker, err := unit.problem(ctx, env, bitcode)
	if err != nil {
		return found, err
	}

	runtime.LockOSThread() // to count the method's own time
	defer runtime.UnlockOSThread()
	start := measure.ThreadTime()
	evaluations := 0
	spent := func() time.Duration { return inWorker + measure.ThreadTime() - start }
	var failing string
	var failure *worker.Failure
	evaluator := search.NewEvaluator(slices.Max(unit.Budgets), "", search.Outcome{Cost: unit.Instructions}, func(pipeline string, describe bool) (search.Outcome, error) {
		state, err := measure.ApplyOne(ctx, env.Session, bitcode, pipeline, measure.Want{Profile: describe})
		inWorker += state.CPU
		evaluations++
		if slices.Contains(unit.Budgets, evaluations) {
			found.CPU = append(found.CPU, spent())
		}
		if state.Failure != nil {
			failing, failure = cmp.Or(failing, pipeline), cmp.Or(failure, state.Failure)
			return search.Outcome{Cost: search.Failed}, nil
		}
		return search.Outcome{Cost: state.Counts[measure.Instructions], Features: state.Features()}, err
	})
	if err := method.Search(problem, evaluator, rand.New(rand.NewPCG(unit.Seed, 0))); err != nil {
		return found, err
	}
	for len(found.CPU) < len(unit.Budgets) {
		found.CPU = append(found.CPU, spent())
	}

	found.Method = unit.Method
	found.Steps = evaluator.Steps
	found.Used = evaluator.Used
	for i := range len(found.Steps) - 1 {
		found.Steps[i].Pipeline = ""
	}
	found.Code, err = generate(ctx, env.Session, measure.Port{Bitcode: bitcode, Pipeline: found.best().Pipeline, ForSize: true})
	if err == nil && failure != nil {
		found.Breakdown = new(research.Breakdown)
		*found.Breakdown, err = research.Blame(ctx, env, unit.Program, failing, failure)
	}
	return found, err
})

// problem also returns the time that it took to describe the program to a model.
func (unit searching) problem(ctx context.Context, env *campaign.Env, bitcode []byte) (p search.Problem, cpu time.Duration, err error) {
	p = search.Problem{Passes: unit.Passes, Cost: unit.Instructions}
	if unit.Graph != "" {
		p.Graph, err = campaign.GetJSON[graph.Weights](env, unit.Graph)
	}
	if unit.Forest == "" {
		return p, 0, err
	}
	forest, err := campaign.GetJSON[predict.Forest](env, unit.Forest)
	if err != nil {
		return p, 0, err
	}
	state, err := measure.ApplyOne(ctx, env.Session, bitcode, "", measure.Want{Profile: true})
	if state.Failure != nil {
		err = fmt.Errorf("describing a program again, the worker %s", state.Failure.Reason)
	}
	p.Predict, p.Features = forest.Predict, state.Features()
	return p, state.CPU, err
}

package search

// This file is the unit of work that takes one file's search further. A method is deterministic, given its seed and
// the sizes that it has seen. So a checkpoint is just those sizes, and each unit runs the method again from its start.

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/pipeline"
)

// A subject is what a worker needs to evaluate edits on one file.
type subject struct {
	Bitcode      campaign.Blob      `json:"bitcode"`
	BasePipeline string             `json:"base"`
	Passes       campaign.Blob      `json:"passes"`            // []catalog.Tunable
	Options      []string           `json:"options,omitempty"` // of the code generator
	Objective    evaluate.Objective `json:"objective"`
}

// open returns bad input if libLLVM cannot compile the file with clang's own pipeline.
func (s subject) open(ctx context.Context, env *campaign.Env) (*config.Space, *evaluate.Estimator, error) {
	estimator, err := evaluate.NewEstimator(ctx, env, s.Bitcode, s.BasePipeline, s.Objective)
	if err != nil {
		return nil, nil, err
	}
	passes, err := campaign.GetJSON[[]catalog.Tunable](env, s.Passes)
	if err != nil {
		return nil, nil, err
	}
	base, err := pipeline.Parse(s.BasePipeline)
	if err != nil {
		return nil, nil, err
	}
	space, err := config.NewSpace(base, passes)
	if err != nil {
		return nil, nil, err
	}
	space.CodeGenOptions = s.Options
	return space, estimator, nil
}

type searchInput struct {
	Subject     subject       `json:"subject"`
	Method      string        `json:"method"`
	Guide       campaign.Blob `json:"guide,omitempty"` // Seeds, or for a research method the file's graph
	Seed        uint64        `json:"seed"`            // of the random numbers
	History     campaign.Blob `json:"history,omitempty"`
	Evaluations int           `json:"evaluations"` // to reach, with those of the history
}

type searchOutput struct {
	History      campaign.Blob `json:"history"` // []evaluation
	Used         int           `json:"used"`
	Saved        int           `json:"saved"`
	Steps        []Step        `json:"steps"`      // without their Configs
	Proposals    []proposal    `json:"candidates"` // the last few steps, the best first
	CPU          time.Duration `json:"cpu"`
	Crash        string        `json:"crash,omitempty"` // the first pipeline that did
	CrashOptions string        `json:"crash_options,omitempty"`
	Abandoned    int           `json:"abandoned,omitempty"`
	Problem      string        `json:"problem,omitempty"` // why there was no search
}

// maxProposals leaves some to fall back on, if the best fails with the real tools.
const maxProposals = 8

var searchTask = campaign.NewTask("passes.tune.search", continueSearch)

func continueSearch(ctx context.Context, env *campaign.Env, in searchInput) (searchOutput, error) {
	space, estimator, err := in.Subject.open(ctx, env)
	if errs.IsInput(err) {
		return searchOutput{Problem: err.Error()}, nil
	}
	if err != nil {
		return searchOutput{}, err
	}
	var history []evaluation
	if in.History != "" {
		history, err = campaign.GetJSON[[]evaluation](env, in.History)
		if err != nil {
			return searchOutput{}, err
		}
	}
	for _, past := range history {
		estimator.Remember(past.Outcome)
	}

	runtime.LockOSThread() // to count the method's own time
	defer runtime.UnlockOSThread()
	start := measure.ThreadTime()
	b := newBudget(in.Evaluations, config.Config{Pipeline: in.Subject.BasePipeline}, estimator.Baseline, history)
	if err := in.runMethod(ctx, env, space, estimator, b); err != nil {
		return searchOutput{}, err
	}

	out := searchOutput{
		Used:      b.used,
		Saved:     estimator.Baseline.Cost - b.best().Cost,
		CPU:       estimator.CPU + measure.ThreadTime() - start,
		Abandoned: estimator.Abandoned,
	}
	for _, step := range b.steps {
		out.Steps = append(out.Steps, Step{Evaluations: step.Evaluations, Cost: step.Cost})
	}
	for _, step := range slices.Backward(b.steps[1:]) {
		if len(out.Proposals) < maxProposals {
			out.Proposals = append(out.Proposals, step)
		}
	}
	if len(estimator.Crashes) > 0 {
		out.Crash = estimator.Crashes[0].Pipeline
		out.CrashOptions = estimator.Crashes[0].Options
	}
	out.History, err = campaign.PutJSON(env, b.history)
	return out, err
}

func (in searchInput) runMethod(
	ctx context.Context, env *campaign.Env, space *config.Space, estimator *evaluate.Estimator, b *budget,
) error {
	random := rand.New(rand.NewPCG(in.Seed, 0))
	if !EditsPipeline(in.Method) {
		return in.runResearchMethod(ctx, env, space.Passes, estimator, b, random)
	}
	seeds, err := campaign.GetJSON[Seeds](env, in.Guide)
	if err != nil {
		return err
	}
	return hillClimb(ctx, space, seeds, estimator, b, random)
}

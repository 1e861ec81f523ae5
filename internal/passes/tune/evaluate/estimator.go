package evaluate

import (
	"context"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// An Estimator is the Evaluator of a search. It runs libLLVM in a worker, and generates code only for IR that it
// has not seen, since most edits to a pipeline change nothing.
type Estimator struct {
	Baseline Outcome // of clang's own pipeline

	// These add up over the evaluations.
	CPU       time.Duration
	Crashes   []config.Config
	Abandoned int // for their time or memory

	stages    stageCache
	objective Objective
	imports   []string       // the baseline's, which no other object may go beyond
	costs     map[string]int // by Outcome.State
	least     int            // of the costs
}

// A baselineEstimate is cached on disk, since each unit of a file's search needs it.
type baselineEstimate struct {
	Outcome Outcome `json:"Start"`
	Imports []string
}

// NewEstimator evaluates clang's own pipeline on a file's unoptimised bitcode. If that fails, the file is bad input.
func NewEstimator(
	ctx context.Context, env *campaign.Env, blob campaign.Blob, basePipeline string, objective Objective,
) (*Estimator, error) {
	bitcode, err := env.Get(blob)
	if err != nil {
		return nil, err
	}
	limit := measure.TimeLimit(bitcode) / 4 // no build would want a pipeline that slow
	e := &Estimator{
		stages:    stageCache{session: env.Session, bitcode: bitcode, limit: limit},
		objective: objective,
		costs:     map[string]int{},
		least:     Failed,
	}
	key := []string{"passes.tune.origin", string(blob), basePipeline, string(objective)}
	baseline, err := toolchain.Memo(env.Host, key, func() (baselineEstimate, error) {
		outcome, err := e.Evaluate(ctx, config.Config{Pipeline: basePipeline})
		if err == nil && outcome.Cost == Failed {
			err = errs.Inputf("libLLVM cannot compile it as clang does")
		}
		return baselineEstimate{Outcome: outcome, Imports: e.imports}, err
	})
	if err != nil {
		return nil, err
	}
	e.Baseline = baseline.Outcome
	e.imports = baseline.Imports
	e.Remember(e.Baseline)
	return e, nil
}

// Remember spares the estimator from generating code again for the IR of an outcome.
func (e *Estimator) Remember(outcome Outcome) {
	e.costs[outcome.State] = outcome.Cost
	e.least = min(e.least, outcome.Cost)
}

// Evaluate implements Evaluator.
func (e *Estimator) Evaluate(ctx context.Context, cfg config.Config) (Outcome, error) {
	return e.evaluate(ctx, cfg, measure.Want{})
}

// EvaluateWithFeatures also describes the optimised IR, for a model that predicts from it.
func (e *Estimator) EvaluateWithFeatures(ctx context.Context, cfg config.Config) (Outcome, error) {
	return e.evaluate(ctx, cfg, measure.Want{Profile: true})
}

func (e *Estimator) evaluate(ctx context.Context, cfg config.Config, want measure.Want) (Outcome, error) {
	want.Bitcode = true
	want.Nameless = true
	want.Uncounted = e.objective != IR
	state, err := e.stages.apply(ctx, cfg.Pipeline, want)
	if err != nil {
		return Outcome{}, err
	}
	e.CPU += state.CPU
	if state.Failure != nil {
		e.countFailure(cfg, state.Failure)
		return Outcome{Cost: Failed}, nil //nolint:nilerr // LLVM's failure is a result
	}
	hash := cache.Hash(append([]byte(cfg.Options), state.Bitcode...))
	outcome := Outcome{State: hash[:16], Features: state.Features()}
	if cost, seen := e.costs[outcome.State]; seen {
		outcome.Cost = cost
		return outcome, nil
	}
	outcome.Cost, err = e.cost(ctx, cfg, state)
	if err != nil {
		return Outcome{}, err
	}
	e.Remember(outcome)
	return outcome, nil
}

// cost measures optimised IR that the estimator has not seen.
func (e *Estimator) cost(ctx context.Context, cfg config.Config, state measure.State) (int, error) {
	// Where instructions count, only IR that might be kept has to pass as code too.
	if instructions := state.Counts[measure.Instructions]; e.objective == IR && instructions > e.least {
		return instructions, nil
	}
	code, err := measure.Generate(ctx, e.stages.session, state.Bitcode, e.stages.limit, cfg.OptionList()...)
	if err != nil {
		return 0, err
	}
	e.CPU += code.CPU
	if len(e.costs) == 0 { // the first to be evaluated is the baseline
		e.imports = code.Imports
	}
	if code.Failure != nil {
		e.countFailure(cfg, code.Failure)
		return Failed, nil //nolint:nilerr // LLVM's failure is a result
	}
	if !code.Within(e.imports) {
		return Failed, nil
	}
	return e.objective.cost(code.Object, state.Counts), nil
}

func (e *Estimator) countFailure(cfg config.Config, failure *worker.Failure) {
	if failure.Kind == worker.Crash {
		e.Crashes = append(e.Crashes, cfg)
		return
	}
	e.Abandoned++
	e.CPU += e.stages.limit
}

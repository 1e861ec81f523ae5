package tune

import (
	"context"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// An Objective is what tuning makes small.
type Objective string

// The objectives.
const (
	Size Objective = "size" // bytes of code and initialised data
	Text Objective = "text" // bytes of code
	IR   Objective = "ir"   // instructions
)

// ParseObjective returns the objective of that name.
func ParseObjective(name string) (Objective, error) {
	if !slices.Contains([]Objective{Size, Text, IR}, Objective(name)) {
		return "", errs.Inputf("--objective must be size, text or ir, not %q", name)
	}
	return Objective(name), nil
}

func (o Objective) of(object measure.Object, counts measure.Counts) int {
	switch o {
	case IR:
		return counts[measure.Instructions]
	case Text:
		return object.Text
	}
	return object.Text + object.Data
}

// A subject is what it takes to evaluate pipelines on one file.
type subject struct {
	Bitcode   campaign.Blob `json:"bitcode"`
	Base      string        `json:"base"`
	Passes    campaign.Blob `json:"passes"` // []catalog.Tunable
	Objective Objective     `json:"objective"`
}

// A meter evaluates pipelines in a worker, and generates code only for IR that it has not seen.
type meter struct {
	stager
	objective Objective
	space     *config.Space
	origin
	costs map[string]int // by state
	least int

	cpu       time.Duration
	crashes   []string // pipelines
	abandoned int      // for their time or memory
}

// An origin is what clang's own pipeline gives.
type origin struct {
	Start   search.Outcome
	Imports []string
}

// open evaluates clang's own pipeline. If that fails, the subject is bad input.
func (s subject) open(ctx context.Context, env *campaign.Env) (m *meter, err error) {
	m = &meter{objective: s.Objective, costs: map[string]int{}, least: search.Failed}
	if m.bitcode, err = env.Get(s.Bitcode); err != nil {
		return nil, err
	}
	m.session, m.limit = env.Session, measure.TimeLimit(m.bitcode)/4 // no build would want a pipeline that slow
	m.origin, err = toolchain.Memo(env.Host, []string{"passes.tune.origin", string(s.Bitcode), s.Base, string(s.Objective)}, func() (_ origin, err error) {
		m.Start, err = m.evaluate(ctx, s.Base, false)
		if err == nil && m.Start.Cost == search.Failed {
			err = errs.Inputf("libLLVM cannot compile it as clang does")
		}
		return m.origin, err
	})
	if err != nil {
		return nil, err
	}
	m.remember(m.Start)
	passes, err := campaign.GetJSON[[]catalog.Tunable](env, s.Passes)
	if err != nil {
		return nil, err
	}
	base, err := pipeline.Parse(s.Base)
	if err == nil {
		m.space, err = config.NewSpace(base, passes)
	}
	return m, err
}

func (m *meter) cost(ctx context.Context, r config.Recipe) (int, error) {
	outcome, err := m.evaluate(ctx, m.space.Pipeline(r).String(), false)
	return outcome.Cost, err
}

func (m *meter) evaluate(ctx context.Context, pipeline string, describe bool) (search.Outcome, error) {
	state, err := m.apply(ctx, pipeline, measure.Want{Bitcode: true, Nameless: true, Profile: describe, Uncounted: m.objective != IR})
	if err != nil {
		return search.Outcome{}, err
	}
	m.cpu += state.CPU
	if state.Failure != nil {
		return m.failed(pipeline, state.Failure), nil //nolint:nilerr // LLVM's failure is a result
	}
	outcome := search.Outcome{State: cache.Hash(state.Bitcode)[:16], Features: state.Features()}
	var seen bool
	outcome.Cost, seen = m.costs[outcome.State]
	if seen {
		return outcome, nil
	}
	// Where instructions count, only IR that might be kept has to pass as code too.
	outcome.Cost = state.Counts[measure.Instructions]
	if m.objective != IR || outcome.Cost <= m.least {
		code, err := measure.Generate(ctx, m.session, state.Bitcode, m.limit)
		if err != nil {
			return outcome, err
		}
		m.cpu += code.CPU
		if len(m.costs) == 0 {
			m.Imports = code.Imports
		}
		outcome.Cost = m.objective.of(code.Object, state.Counts)
		if code.Failure != nil {
			outcome.Cost = m.failed(pipeline, code.Failure).Cost
		} else if !code.Within(m.Imports) {
			outcome.Cost = search.Failed
		}
	}
	m.remember(outcome)
	return outcome, nil
}

func (m *meter) remember(outcome search.Outcome) {
	m.costs[outcome.State] = outcome.Cost
	m.least = min(m.least, outcome.Cost)
}

func (m *meter) failed(pipeline string, failure *worker.Failure) search.Outcome {
	if failure.Kind == worker.Crash {
		m.crashes = append(m.crashes, pipeline)
	} else {
		m.abandoned += 1
		m.cpu += m.limit
	}
	return search.Outcome{Cost: search.Failed}
}

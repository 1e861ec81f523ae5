package passes

import (
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// An expansion is the unit of work: each pipeline applied to one state.
type expansion struct {
	State     campaign.Blob `json:"state"`
	Pipelines []string      `json:"pipelines"`
	Keep      bool          `json:"keep"` // whether the resulting states are needed
}

// A successor is what one pipeline made of a state.
type successor struct {
	Counts  measure.Counts  `json:"counts"`
	State   campaign.Blob   `json:"state,omitempty"`
	Failure *worker.Failure `json:"failure,omitempty"`
}

var expand = campaign.NewTask("passes.expand", func(ctx context.Context, env *campaign.Env, unit expansion) ([]successor, error) {
	key := append([]string{"passes.expand", string(unit.State), fmt.Sprint(unit.Keep)}, unit.Pipelines...)
	states, err := toolchain.Memo(env.Host, key, func() ([]measure.State, error) {
		bitcode, err := env.Get(unit.State)
		if err != nil {
			return nil, err
		}
		states, err := measure.Apply(ctx, env.Session, bitcode, unit.Pipelines, unit.Keep)
		for _, state := range states {
			if state.Failure != nil {
				return states, cache.ErrDoNotKeep // an overloaded machine can cause one
			}
		}
		return states, err
	})
	if err != nil {
		return nil, err
	}
	successors := make([]successor, len(states))
	for i, state := range states {
		successors[i] = successor{Counts: state.Counts, Failure: state.Failure}
		if successors[i].State, err = env.Put(state.Bitcode); err != nil {
			return nil, err
		}
	}
	return successors, nil
})

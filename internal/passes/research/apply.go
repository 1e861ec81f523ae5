package research

import (
	"context"
	"fmt"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// An applyUnit is the unit of work of all measuring: each pipeline, applied to its own copy of one state.
// A state is a program's bitcode after some passes, and the root is the state before any pair.
type applyUnit struct {
	State     campaign.Blob `json:"state"`
	Pipelines []string      `json:"pipelines"`
	Want      measure.Want  `json:"want"`
	Limit     time.Duration `json:"limit,omitempty"`
}

// applied is what one pipeline made of a state. It is a measure.State, with blobs for the large parts.
type applied struct {
	Counts  measure.Counts   `json:"counts"`
	State   campaign.Blob    `json:"state,omitempty"`
	Profile *measure.Profile `json:"profile,omitempty"`
	Text    campaign.Blob    `json:"text,omitempty"`
	CPU     time.Duration    `json:"cpu"`
	Failure *worker.Failure  `json:"failure,omitempty"`
}

var applyTask = campaign.NewTask("passes.expand", runApply)

func runApply(ctx context.Context, env *campaign.Env, unit applyUnit) ([]applied, error) {
	key := append([]string{"passes.expand", string(unit.State), fmt.Sprint(unit.Want, unit.Limit)}, unit.Pipelines...)
	states, err := toolchain.Memo(env.Host, key, func() ([]measure.State, error) { return unit.apply(ctx, env) })
	if err != nil {
		return nil, err
	}
	results := make([]applied, len(states))
	for i, state := range states {
		results[i] = applied{Counts: state.Counts, Profile: state.Profile, CPU: state.CPU, Failure: state.Failure}
		results[i].State, err = env.Put(state.Bitcode)
		if err != nil {
			return nil, err
		}
		results[i].Text, err = env.Put(state.Text)
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// apply computes what the cache lacks.
func (unit applyUnit) apply(ctx context.Context, env *campaign.Env) ([]measure.State, error) {
	bitcode, err := env.Get(unit.State)
	if err != nil {
		return nil, err
	}
	request := measure.Request{Bitcode: bitcode, Pipelines: unit.Pipelines, Want: unit.Want, Limit: unit.Limit}
	states, err := measure.Apply(ctx, env.Session, request)
	for _, state := range states {
		if state.Failure != nil {
			return states, cache.ErrDoNotKeep // an overloaded machine can cause one
		}
	}
	return states, err
}

package research

import (
	"context"
	"fmt"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// An expansion is the unit of work: each pipeline applied to one state.
type expansion struct {
	State     campaign.Blob `json:"state"`
	Pipelines []string      `json:"pipelines"`
	Want      measure.Want  `json:"want"`
	Limit     time.Duration `json:"limit,omitempty"`
}

// A successor is what one pipeline made of a state.
type successor struct {
	Counts  measure.Counts   `json:"counts"`
	State   campaign.Blob    `json:"state,omitempty"`
	Profile *feature.Profile `json:"profile,omitempty"`
	Text    campaign.Blob    `json:"text,omitempty"`
	CPU     time.Duration    `json:"cpu"`
	Failure *worker.Failure  `json:"failure,omitempty"`
}

var expand = campaign.NewTask("passes.expand", func(ctx context.Context, env *campaign.Env, unit expansion) ([]successor, error) {
	key := append([]string{"passes.expand", string(unit.State), fmt.Sprint(unit.Want, unit.Limit)}, unit.Pipelines...)
	states, err := toolchain.Memo(env.Host, key, func() ([]measure.State, error) {
		bitcode, err := env.Get(unit.State)
		if err != nil {
			return nil, err
		}
		states, err := measure.Apply(ctx, env.Session, measure.Request{Bitcode: bitcode, Pipelines: unit.Pipelines, Want: unit.Want, Limit: unit.Limit})
		for _, state := range states {
			if state.Failure != nil {
				return states, cache.ErrDoNotKeep // an overloaded machine can cause one
			}
		}
		return states, err
	})
	successors := make([]successor, len(states))
	for i := 0; i < len(states) && err == nil; i++ {
		s := states[i]
		successors[i] = successor{Counts: s.Counts, Profile: s.Profile, CPU: s.CPU, Failure: s.Failure}
		successors[i].State, err = env.Put(s.Bitcode)
		if err == nil {
			successors[i].Text, err = env.Put(s.Text)
		}
	}
	return successors, err
})

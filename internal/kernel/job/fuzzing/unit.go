package fuzzing

import (
	"context"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/module"
)

// This file is the worker's side of the campaign.

// A unit is a snapshot of one kernel's corpus, and how much to fuzz from it. It becomes a fuzz.Plan.
type unit struct {
	fuzz.Settings
	module.Stored
	Seed   uint64          `json:"seed"`
	Cases  int             `json:"cases"`
	Work   uint64          `json:"work"`
	Corpus []campaign.Blob `json:"corpus"` // of fuzz.Entry
	Seeds  []campaign.Blob `json:"seeds"`
	Seen   []uint32        `json:"seen"`
	Known  []string        `json:"known"`
	Slow   []string        `json:"slow"`
}

var fuzzTask = campaign.NewTask("kernel.fuzz.2", runUnit)

func runUnit(ctx context.Context, env *campaign.Env, u unit) (fuzz.Result, error) {
	launch, err := u.Load(env)
	if err != nil {
		return fuzz.Result{}, err
	}
	plan, err := u.plan(env)
	if err != nil {
		return fuzz.Result{}, err
	}
	return launch.Fuzz(ctx, env.Session, u.Settings, plan)
}

// plan fetches the unit's blobs.
func (u unit) plan(env *campaign.Env) (fuzz.Plan, error) {
	plan := fuzz.Plan{Seed: u.Seed, Cases: u.Cases, Work: u.Work, Seen: u.Seen, Known: u.Known, Slow: u.Slow}
	for _, blob := range u.Corpus {
		entry, err := campaign.GetJSON[fuzz.Entry](env, blob)
		if err != nil {
			return plan, err
		}
		plan.Corpus = append(plan.Corpus, entry)
	}
	for _, blob := range u.Seeds {
		seed, err := env.Get(blob)
		if err != nil {
			return plan, err
		}
		plan.Seeds = append(plan.Seeds, seed)
	}
	return plan, nil
}

package kernel

import (
	"context"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
)

// A fuzzUnit is a snapshot of a kernel's corpus, and a number of cases.
type fuzzUnit struct {
	fuzz.Settings
	placement
	Seed   uint64          `json:"seed"`
	Cases  int             `json:"cases"`
	Work   uint64          `json:"work"`
	Corpus []campaign.Blob `json:"corpus"` // of fuzz.Entry
	Seeds  []campaign.Blob `json:"seeds"`
	Seen   []uint32        `json:"seen"`
	Known  []string        `json:"known"`
	Slow   []string        `json:"slow"`
}

var fuzzTask = campaign.NewTask("kernel.fuzz.2", func(ctx context.Context, env *campaign.Env, unit fuzzUnit) (fuzz.Result, error) {
	stored, err := unit.load(env)
	if err != nil {
		return fuzz.Result{}, err
	}
	plan := fuzz.Plan{
		Seed: unit.Seed, Cases: unit.Cases, Work: unit.Work, Seen: unit.Seen, Known: unit.Known, Slow: unit.Slow,
		Corpus: make([]fuzz.Entry, len(unit.Corpus)), Seeds: make([][]byte, len(unit.Seeds)),
	}
	for i := 0; i < len(unit.Corpus) && err == nil; i++ {
		plan.Corpus[i], err = campaign.GetJSON[fuzz.Entry](env, unit.Corpus[i])
	}
	for i := 0; i < len(unit.Seeds) && err == nil; i++ {
		plan.Seeds[i], err = env.Get(unit.Seeds[i])
	}
	if err != nil {
		return fuzz.Result{}, err
	}
	return stored.fuzz(ctx, env.Session, unit.Settings, plan)
})

package search

// This file explains a proposal by ablation: it undoes each kind of edit in turn, and measures what is lost.

import (
	"cmp"
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
)

// An Effect is what one kind of edit saves: how much larger the file is without it.
type Effect struct {
	Edit  string `json:"edit"`
	Saves int    `json:"saves"`
}

// SortEffects puts the largest savings first.
func SortEffects(effects []Effect) {
	slices.SortFunc(effects, func(a, b Effect) int { return cmp.Or(b.Saves-a.Saves, cmp.Compare(a.Edit, b.Edit)) })
}

type pruneInput struct {
	Subject  subject  `json:"subject"`
	Proposal proposal `json:"candidate"`
	Used     int      `json:"used"` // evaluations of the search, beside which pruning is to be cheap
}

// pruneTask returns a Candidate that has yet to be built.
var pruneTask = campaign.NewTask("passes.tune.prune", pruneProposal)

func pruneProposal(ctx context.Context, env *campaign.Env, in pruneInput) (Candidate, error) {
	if len(in.Proposal.Edits) == 0 {
		return Candidate{Config: in.Proposal.Config, Edits: in.Proposal.Edits}, nil
	}
	space, estimator, err := in.Subject.open(ctx, env)
	if err != nil {
		return Candidate{}, err
	}
	return prune(ctx, space, estimator, in.Proposal.Edits, in.Used/5)
}

// prune undoes each kind of edit in turn, and then, if at most so many are left, each single edit. What makes no
// difference stays undone. It takes no gain, which would be searching past the budget.
func prune(
	ctx context.Context, space *config.Space, evaluator evaluate.Evaluator, edits config.Edits, maxSingles int,
) (Candidate, error) {
	edits = space.Fit(edits)
	withAll, err := evaluator.Evaluate(ctx, space.Config(edits))
	if err != nil {
		return Candidate{}, err
	}
	undo := func(unwanted func(config.Edit) bool) (loss int, err error) {
		fewer := edits.Without(unwanted)
		outcome, err := evaluator.Evaluate(ctx, space.Config(fewer))
		if err != nil || outcome.Cost == evaluate.Failed {
			return 0, err
		}
		if outcome.Cost == withAll.Cost {
			edits = fewer
		}
		return outcome.Cost - withAll.Cost, nil
	}
	var effects []Effect
	for _, kind := range edits.Kinds() {
		loss, err := undo(func(e config.Edit) bool { return e.Kind() == kind })
		if err != nil {
			return Candidate{}, err
		}
		if loss > 0 {
			effects = append(effects, Effect{Edit: kind, Saves: loss})
		}
	}
	SortEffects(effects)
	if len(edits) <= maxSingles {
		for _, edit := range slices.Clone(edits) {
			if _, err := undo(func(e config.Edit) bool { return e == edit }); err != nil {
				return Candidate{}, err
			}
		}
	}
	return Candidate{Config: space.Config(edits), Edits: edits, Effects: effects}, nil
}

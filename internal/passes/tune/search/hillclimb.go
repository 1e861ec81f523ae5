package search

// This file is stochastic hill climbing over edits. It is told costs, and knows nothing of LLVM.

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
)

// Seeds are the seed edits of a search: groups of edits to try first, each on top of the best so far.
type Seeds []config.Edits

type hillClimber struct {
	space     *config.Space
	evaluator evaluate.Evaluator
	budget    *budget
	random    *rand.Rand

	current config.Edits
	cost    int // of the current edits
	length  int // of their pipeline
}

// hillClimb starts at clang's own pipeline, and runs until the budget is spent. That then has the steps.
func hillClimb(
	ctx context.Context, space *config.Space, seeds Seeds, evaluator evaluate.Evaluator, b *budget, random *rand.Rand,
) error {
	start := b.best()
	h := hillClimber{space: space, evaluator: evaluator, budget: b, random: random}
	h.cost = start.Cost
	h.length = len(start.Pipeline)
	for _, group := range seeds {
		h.try(ctx, h.current.With(group...))
	}
	for !b.spent() {
		editsBefore := h.current
		costBefore := h.cost
		h.try(ctx, space.Neighbour(h.current, random))
		if h.cost < costBefore {
			h.trim(ctx, editsBefore)
		}
	}
	return b.err
}

// trim tries a move that has helped without some of its edits. Most do nothing, and would slow every later evaluation.
func (h *hillClimber) trim(ctx context.Context, before config.Edits) {
	const tries = 3
	halfOfTheNew := func(e config.Edit) bool { return !slices.Contains(before, e) && h.random.IntN(2) == 0 }
	for range tries {
		h.try(ctx, h.current.Without(halfOfTheNew))
	}
}

// try moves to edits that are better, or as good and with a pipeline that is no longer.
func (h *hillClimber) try(ctx context.Context, edits config.Edits) {
	edits = h.space.Fit(edits)
	cfg := h.space.Config(edits)
	cost := h.budget.evaluate(ctx, h.evaluator, cfg, edits).Cost
	if cost < h.cost || cost == h.cost && len(cfg.Pipeline+cfg.Options) <= h.length {
		h.current = edits
		h.cost = cost
		h.length = len(cfg.Pipeline + cfg.Options)
	}
}

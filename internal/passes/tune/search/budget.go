package search

import (
	"context"

	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
)

// A budget counts the evaluations of a search, and keeps each new best. One evaluation is one new Config, compiled
// and measured, whether or not that succeeds. Asking again for a known one is free.
type budget struct {
	limit   int
	used    int
	steps   []proposal   // the first is the baseline, which costs no evaluation
	history []evaluation // may go beyond those used, and then answers in place of the evaluator
	err     error        // of the evaluator, which ends the search

	known   map[string]evaluate.Outcome // by Config.Hash
	repeats int                         // of known Configs, in a row
}

// An evaluation is one entry of a history. It names its Config, since another release may propose other ones.
type evaluation struct {
	ConfigHash string `json:"pipeline"`
	evaluate.Outcome
}

func newBudget(limit int, base config.Config, baseline evaluate.Outcome, history []evaluation) *budget {
	return &budget{
		limit:   limit,
		steps:   []proposal{{Step: Step{Cost: baseline.Cost, Config: base}}},
		history: history,
		known:   map[string]evaluate.Outcome{base.Hash(): baseline},
	}
}

// maxRepeats ends a search that has nothing new to propose.
const maxRepeats = 10_000

// spent reports whether the search must end.
func (b *budget) spent() bool { return b.used >= b.limit || b.repeats >= maxRepeats || b.err != nil }

func (b *budget) best() Step { return b.steps[len(b.steps)-1].Step }

// evaluate returns the outcome of a Config, which the edits give. One that the budget does not reach has failed.
func (b *budget) evaluate(
	ctx context.Context, evaluator evaluate.Evaluator, cfg config.Config, edits config.Edits,
) evaluate.Outcome {
	hash := cfg.Hash()
	if outcome, known := b.known[hash]; known {
		b.repeats++
		return outcome
	}
	if b.spent() {
		return evaluate.Outcome{Cost: evaluate.Failed}
	}
	shortHash := hash[:8]
	inHistory := b.used < len(b.history) && b.history[b.used].ConfigHash == shortHash
	if !inHistory {
		outcome, err := evaluator.Evaluate(ctx, cfg)
		if err != nil {
			b.err = err
			return evaluate.Outcome{Cost: evaluate.Failed}
		}
		b.history = append(b.history[:b.used], evaluation{ConfigHash: shortHash, Outcome: outcome})
	}
	outcome := b.history[b.used].Outcome
	b.known[hash] = outcome
	b.repeats = 0
	b.used++
	if outcome.Cost < b.best().Cost {
		step := Step{Evaluations: b.used, Cost: outcome.Cost, Config: cfg}
		b.steps = append(b.steps, proposal{Step: step, Edits: edits})
	}
	return outcome
}

package search

import (
	"cmp"
	"slices"
	"strings"
)

// A sequence is passes, by their indices in the problem.
type sequence []int

// The limits of every sequence.
const (
	maxLength = 16
	maxUses   = 2 // of one pass, and never twice in a row
)

// admits reports whether the pass may come next.
func (q sequence) admits(pass int) bool {
	uses := 0
	for _, earlier := range q {
		if earlier == pass {
			uses++
		}
	}
	justRan := len(q) > 0 && q[len(q)-1] == pass
	return len(q) < maxLength && uses < maxUses && !justRan
}

func (q sequence) then(pass int) sequence { return append(slices.Clip(q), pass) }

// legal returns the sequence without the passes that would break a limit.
func (q sequence) legal() (kept sequence) {
	for _, pass := range q {
		if kept.admits(pass) {
			kept = append(kept, pass)
		}
	}
	return kept
}

func (s *searcher) evaluate(q sequence, describe bool) Outcome {
	if len(q) == 0 {
		s.repeats++
		return Outcome{Cost: s.Cost, Features: s.Features}
	}
	pipelines := make([]string, len(q))
	for i, pass := range q {
		pipelines[i] = s.Passes[pass]
	}
	return s.Evaluate(strings.Join(pipelines, ","), describe)
}

// A candidate is a sequence that has been evaluated.
type candidate struct {
	sequence
	cost int
}

func (s *searcher) try(q sequence) candidate {
	q = q.legal()
	return candidate{sequence: q, cost: s.evaluate(q, false).Cost}
}

func byCost(a, b candidate) int { return cmp.Compare(a.cost, b.cost) }

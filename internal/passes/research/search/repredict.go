package search

// This file has the search that predicts a new graph after each pass, since a pass changes how the others interact.

import (
	"cmp"
	"slices"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

// A state is a program that the search has reached, and so has paid an evaluation for.
type state struct {
	sequence
	Outcome
	graph graph.Weights
	tried map[int]bool // the passes that have been run on it
}

func newState(q sequence, outcome Outcome, predicted graph.Weights) *state {
	return &state{sequence: q, Outcome: outcome, graph: predicted, tried: map[int]bool{}}
}

// repredict plans from each state with that state's own predicted graph, and runs only the plan's
// first pass. When it can go no further, it branches off from each state of the best path in turn.
func (s *searcher) repredict() {
	best := []*state{newState(nil, Outcome{Cost: s.Cost, Features: s.Features}, s.Graph)}
	stuck := 0 // turns in a row that evaluated nothing
	for turn := 0; !s.Spent() && stuck <= len(best); turn++ {
		used := s.Used
		prefix := best[:1+turn%len(best)]
		path := s.extend(slices.Clone(prefix))
		stuck++
		if s.Used > used {
			stuck = 0
		}
		if len(best) == 1 || lowestCost(path) < lowestCost(best) {
			best = path
		}
	}
}

func lowestCost(path []*state) int {
	return slices.MinFunc(path, func(a, b *state) int { return cmp.Compare(a.Cost, b.Cost) }).Cost
}

// extend adds states to the path, until several passes in a row change nothing.
func (s *searcher) extend(path []*state) []*state {
	const maxUnchanged = maxLength / 4
	for unchanged := 0; !s.Spent() && unchanged < maxUnchanged; {
		here := path[len(path)-1]
		plans := beam(here.graph, here.sequence, here.tried)
		if len(plans) == 0 {
			break
		}
		pass := plans[0].sequence[len(here.sequence)]
		here.tried[pass] = true
		next := here.then(pass)
		outcome := s.evaluate(next, true)
		if outcome.Cost == Failed || slices.Equal(outcome.Features, here.Features) {
			unchanged++ // the state is the same, and another pass is tried on it
			continue
		}
		path = append(path, newState(next, outcome, s.Predict(outcome.Features)))
		unchanged = 0
	}
	return path
}

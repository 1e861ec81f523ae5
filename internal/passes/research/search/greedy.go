package search

// This file has the greedy searches, which append one pass at a time and never take one back.

import "slices"

func (s *searcher) greedy() {
	s.stepwise(len(s.Passes), func(sequence, int) float64 { return 0 })
}

func (s *searcher) graphGuided() {
	s.stepwise(3, func(before sequence, pass int) float64 { return expectedGain(s.Graph, before, pass) })
}

// stepwise ranks the passes by their expected gain, measures a batch of the first, and appends the best.
// If none helps it measures the next batch, and it ends when no pass does.
func (s *searcher) stepwise(batchSize int, gain func(before sequence, pass int) float64) {
	best := candidate{cost: s.Cost}
	for {
		var options []plan
		for pass := range s.Passes {
			if best.admits(pass) {
				options = append(options, plan{sequence: best.then(pass), gain: gain(best.sequence, pass)})
			}
		}
		slices.SortStableFunc(options, byGain)
		improved := false
		for i, option := range options {
			if improved && i%batchSize == 0 {
				break
			}
			if next := s.try(option.sequence); next.cost < best.cost {
				best = next
				improved = true
			}
		}
		if !improved {
			return
		}
	}
}

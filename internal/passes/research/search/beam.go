package search

// This file has beam search over an interaction graph. It costs no evaluation, since the graph estimates each gain.

import (
	"cmp"
	"slices"
	"sort"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

const beamWidth = 16

// expectedGain is a pass's own gain, plus its interactions with the passes before it. One that has
// run already has had those, and gains only from the passes since.
func expectedGain(w graph.Weights, before sequence, pass int) float64 {
	total := w.Gains()[pass]
	if last := slices.Index(before, pass); last >= 0 { // which is the only one, by maxUses
		total = 0
		before = before[last+1:]
	}
	for _, earlier := range before {
		total += w.Cells[earlier][pass]
	}
	return total
}

// A plan is a sequence, and the gain that a graph promises for it.
type plan struct {
	sequence
	gain float64
}

func byGain(a, b plan) int { return cmp.Compare(b.gain, a.gain) }

// followGraph evaluates the beam's plans, the most promising first.
func (s *searcher) followGraph() {
	for _, p := range beam(s.Graph, nil, nil) {
		s.evaluate(p.sequence, false)
	}
}

// beam returns every continuation of done that was in the beam at some length, the most promising
// first. The graph is that of the program after done. No excluded pass comes right after done.
func beam(w graph.Weights, done sequence, excluded map[int]bool) (plans []plan) {
	type extension struct {
		from, pass int
		gain       float64
	}
	for level := []plan{{sequence: done}}; len(level) > 0; {
		var best []extension // in order, and the first of equals first
		for from, p := range level {
			added := p.sequence[len(done):]
			for pass := range w.Passes() {
				if !p.admits(pass) || len(added) == 0 && excluded[pass] {
					continue
				}
				gain := p.gain + expectedGain(w, added, pass)
				rank := sort.Search(len(best), func(i int) bool { return best[i].gain < gain })
				if rank < beamWidth {
					kept := best[:min(len(best), beamWidth-1)]
					best = slices.Insert(kept, rank, extension{from: from, pass: pass, gain: gain})
				}
			}
		}
		var next []plan
		for _, e := range best {
			next = append(next, plan{sequence: level[e.from].then(e.pass), gain: e.gain})
		}
		level = next
		plans = append(plans, next...)
	}
	slices.SortStableFunc(plans, byGain)
	return plans
}

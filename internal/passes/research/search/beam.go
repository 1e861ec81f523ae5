package search

import (
	"cmp"
	"slices"
	"sort"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

const beamWidth = 16

// score is a pass's gain, plus its interactions with the passes before it.
func score(w graph.Weights, before sequence, pass int) float64 {
	total := w.Gains()[pass]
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

// beam returns every way to continue a sequence that was in the beam at some length, the most
// promising first. The graph is that of the program after the sequence. Only open passes may come next.
func beam(w graph.Weights, done sequence, open func(pass int) bool) (plans []plan) {
	type extension struct {
		from, pass int
		gain       float64
	}
	for level := []plan{{sequence: done}}; len(level) > 0; {
		var best []extension // in order, and the first of equals first
		for from, p := range level {
			for pass := range w.Passes() {
				if !p.admits(pass) || len(p.sequence) == len(done) && !open(pass) {
					continue
				}
				gain := p.gain + score(w, p.sequence[len(done):], pass)
				if place := sort.Search(len(best), func(i int) bool { return best[i].gain < gain }); place < beamWidth {
					best = slices.Insert(best[:min(len(best), beamWidth-1)], place, extension{from, pass, gain})
				}
			}
		}
		var next []plan
		for _, e := range best {
			next = append(next, plan{level[e.from].then(e.pass), e.gain})
		}
		level = next
		plans = append(plans, next...)
	}
	slices.SortStableFunc(plans, byGain)
	return plans
}

func (s *searcher) followGraph() {
	for _, p := range beam(s.Graph, nil, func(int) bool { return true }) {
		s.evaluate(p.sequence, false)
	}
}

// A state is a program that repredict has reached, and so has paid an evaluation for.
type state struct {
	sequence
	Outcome
	graph graph.Weights
	tried map[int]bool // the passes that have been run on it
}

// repredict plans from each state with that state's own predicted graph, and runs only the plan's
// first pass. When it can go no further, it takes another way out of a state on the best path so far.
func (s *searcher) repredict() {
	best := []*state{{nil, Outcome{Cost: s.Cost, Features: s.Features}, s.Graph, map[int]bool{}}}
	for turn, stuck := 0, 0; !s.Spent() && stuck <= len(best); turn++ {
		used := s.Used
		path := s.dive(slices.Clone(best[:1+turn%len(best)]))
		stuck++
		if s.Used > used {
			stuck = 0
		}
		byCost := func(a, b *state) int { return cmp.Compare(a.Cost, b.Cost) }
		if len(best) == 1 || slices.MinFunc(path, byCost).Cost < slices.MinFunc(best, byCost).Cost {
			best = path
		}
	}
}

func (s *searcher) dive(path []*state) []*state {
	for idle := 0; !s.Spent() && idle < maxLength/4; {
		here := path[len(path)-1]
		plans := beam(here.graph, here.sequence, func(pass int) bool { return !here.tried[pass] })
		if len(plans) == 0 {
			break
		}
		next := plans[0].sequence[:len(here.sequence)+1]
		here.tried[next[len(next)-1]] = true
		// A pass that changes nothing leaves the same state, from which another is tried.
		if outcome := s.evaluate(next, true); outcome.Cost == Failed || slices.Equal(outcome.Features, here.Features) {
			idle++
		} else {
			path = append(path, &state{next, outcome, s.Predict(outcome.Features), map[int]bool{}})
			idle = 0
		}
	}
	return path
}

func (s *searcher) greedy() { s.stepwise(len(s.Passes), func(sequence, int) float64 { return 0 }) }

func (s *searcher) graphGuided() {
	s.stepwise(3, func(before sequence, pass int) float64 { return score(s.Graph, before, pass) })
}

// stepwise appends the best of a batch of passes, taken by their promise. If none
// helps it measures the next batch, and it ends when no pass does.
func (s *searcher) stepwise(batch int, promise func(before sequence, pass int) float64) {
	for here, moved := (candidate{nil, s.Cost}), true; moved; {
		var options []plan
		for pass := range s.Passes {
			if here.admits(pass) {
				options = append(options, plan{here.then(pass), promise(here.sequence, pass)})
			}
		}
		slices.SortStableFunc(options, byGain)
		moved = false
		for i := 0; i < len(options) && (!moved || i%batch != 0); i++ {
			if next := s.try(options[i].sequence); next.cost < here.cost {
				here = next
				moved = true
			}
		}
	}
}

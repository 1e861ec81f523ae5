package search

import (
	"slices"

	"gonum.org/v1/gonum/stat/sampleuv"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

// The settings of the genetic searches.
const (
	populationSize = 20
	tournamentSize = 3
	eliteSize      = 2
	mutationRate   = 0.3
)

// A supplier returns passes to put into a sequence: one, or a chain of them.
type supplier func() sequence

func (s *searcher) anyPass() sequence { return sequence{s.random.IntN(len(s.Passes))} }

// draw returns a random sequence of at least half the greatest length.
func (s *searcher) draw(supply supplier) (q sequence) {
	for length := maxLength/2 + s.random.IntN(maxLength/2+1); len(q) < length; {
		q = append(q, supply()...)
	}
	return q
}

// mutate inserts, deletes, replaces or moves at one place.
func (s *searcher) mutate(q sequence, supply supplier) sequence {
	if len(q) == 0 {
		return supply()
	}
	q, at := slices.Clone(q), s.random.IntN(len(q))
	switch s.random.IntN(4) {
	case 0:
		return slices.Insert(q, s.random.IntN(len(q)+1), supply()...)
	case 1:
		return slices.Delete(q, at, at+1)
	case 2:
		return slices.Replace(q, at, at+1, supply()...)
	}
	pass := q[at]
	return slices.Insert(slices.Delete(q, at, at+1), s.random.IntN(len(q)), pass)
}

// cross joins the start of one sequence to the end of another.
func (s *searcher) cross(a, b sequence) sequence {
	return slices.Concat(a[:s.random.IntN(len(a)+1)], b[s.random.IntN(len(b)+1):])
}

func (s *searcher) tournament(population []candidate) sequence {
	var entrants [tournamentSize]candidate
	for i := range entrants {
		entrants[i] = population[s.random.IntN(len(population))]
	}
	return slices.MinFunc(entrants[:], byCost).sequence
}

func (s *searcher) sample() {
	for !s.Spent() {
		s.try(s.draw(s.anyPass))
	}
}

func (s *searcher) genetic() { s.evolve(s.anyPass) }

func (s *searcher) synergyGenetic() { s.evolve(func() sequence { return s.walk(maxLength) }) }

func (s *searcher) evolve(seed supplier) {
	var population []candidate
	for range populationSize {
		population = append(population, s.try(s.draw(seed)))
	}
	for !s.Spent() {
		slices.SortStableFunc(population, byCost)
		next := slices.Clone(population[:eliteSize])
		for len(next) < populationSize {
			child := s.cross(s.tournament(population), s.tournament(population))
			if s.random.Float64() < mutationRate {
				child = s.mutate(child, s.anyPass)
			}
			next = append(next, s.try(child))
		}
		population = next
	}
}

// walk starts at a pass and follows up to so many synergy edges, the stronger the likelier.
func (s *searcher) walk(edges int) sequence {
	q := s.anyPass()
	for range edges {
		weights := make([]float64, len(s.Passes))
		for pass, interaction := range s.Graph.Cells[q[len(q)-1]] {
			if graph.Classify(interaction, graph.DefaultThreshold) == graph.Synergy && q.admits(pass) {
				weights[pass] = interaction
			}
		}
		next, found := sampleuv.NewWeighted(weights, s.random).Take()
		if !found {
			break
		}
		q = append(q, next)
	}
	return q
}

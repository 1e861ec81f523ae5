package search

// This file has random search, and a genetic algorithm with tournament selection and elitism.

import (
	"slices"

	"gonum.org/v1/gonum/stat/sampleuv"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

// The settings of the genetic searches.
const (
	firstPopulation = 4
	populationSize  = 20
	tournamentSize  = 3
	eliteSize       = 2
	mutationRate    = 0.3
)

// A generator returns passes to put into a sequence: one, or a chain of them.
type generator func() sequence

func (s *searcher) anyPass() sequence { return sequence{s.random.IntN(len(s.Passes))} }

// randomSequence returns one of the greatest length, as OptGraph's are, but for passes that would break a limit.
func (s *searcher) randomSequence(generate generator) (q sequence) {
	for len(q) < maxLength {
		q = append(q, generate()...)
	}
	return q
}

// mutate inserts, deletes, replaces or moves at one place.
func (s *searcher) mutate(q sequence, generate generator) sequence {
	if len(q) == 0 {
		return generate()
	}
	q = slices.Clone(q)
	at := s.random.IntN(len(q))
	switch s.random.IntN(4) {
	case 0:
		return slices.Insert(q, s.random.IntN(len(q)+1), generate()...)
	case 1:
		return slices.Delete(q, at, at+1)
	case 2:
		return slices.Replace(q, at, at+1, generate()...)
	}
	pass := q[at]
	return slices.Insert(slices.Delete(q, at, at+1), s.random.IntN(len(q)), pass)
}

// crossover joins the start of one sequence to the rest of another.
func (s *searcher) crossover(a, b sequence) sequence {
	cut := s.random.IntN(min(len(a), len(b)) + 1)
	return slices.Concat(a[:cut], b[cut:])
}

func (s *searcher) tournament(population []candidate) sequence {
	var entrants [tournamentSize]candidate
	for i := range entrants {
		entrants[i] = population[s.random.IntN(len(population))]
	}
	return slices.MinFunc(entrants[:], byCost).sequence
}

func (s *searcher) randomSearch() {
	for !s.Spent() {
		s.try(s.randomSequence(s.anyPass))
	}
}

func (s *searcher) genetic() { s.evolve(s.anyPass) }

func (s *searcher) synergyGenetic() { s.evolve(func() sequence { return s.walk(maxLength) }) }

// evolve starts with a small population, so that a small budget gets to breed too. Each generation
// brings in one more individual, until it is full.
func (s *searcher) evolve(seed generator) {
	var population []candidate
	for range firstPopulation {
		population = append(population, s.try(s.randomSequence(seed)))
	}
	for !s.Spent() {
		slices.SortStableFunc(population, byCost)
		next := slices.Clone(population[:eliteSize])
		for len(next) < len(population) {
			child := s.crossover(s.tournament(population), s.tournament(population))
			if s.random.Float64() < mutationRate {
				child = s.mutate(child, s.anyPass)
			}
			next = append(next, s.try(child))
		}
		if len(next) < populationSize {
			next = append(next, s.try(s.randomSequence(seed)))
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

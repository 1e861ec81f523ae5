package search

// This file has a search in the manner of OpenTuner: a multi-armed bandit shares the budget among techniques.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

func (s *searcher) passEnsemble() { s.ensemble(s.anyPass) }

func (s *searcher) chainEnsemble() {
	const maxEdges = 4
	s.ensemble(func() sequence { return s.walk(1 + s.random.IntN(maxEdges)) })
}

// ensemble lets all the techniques see one another's results. Those that have lately found a new best get more turns.
func (s *searcher) ensemble(generate generator) {
	population := []candidate{s.try(s.randomSequence(generate))} // the best so far, in order
	best := func() sequence { return population[0].sequence }
	mutate := func(q sequence) sequence { return s.mutate(q, generate) }
	techniques := []func() sequence{
		func() sequence { return s.randomSequence(generate) },
		func() sequence { return mutate(best()) },
		func() sequence { return mutate(mutate(mutate(best()))) },
		func() sequence { return slices.Concat(best(), generate()) },
		func() sequence { return mutate(s.tournament(population)) },
		func() sequence { return s.crossover(best(), s.tournament(population)) },
	}
	var b bandit
	for !s.Spent() {
		technique := b.choose(len(techniques))
		used := s.Used
		found := s.try(techniques[technique]())
		b.record(technique, found.cost < population[0].cost)
		if s.Used > used {
			// Before its equals, so that the search drifts across a plateau.
			place, _ := slices.BinarySearchFunc(population, found, byCost)
			population = slices.Insert(population, place, found)
			population = population[:min(len(population), populationSize)]
		}
	}
}

// A bandit chooses among arms by their recent successes, the latest counting most.
type bandit struct{ recent []pull }

type pull struct {
	arm     int
	success bool
}

func (b *bandit) record(arm int, success bool) {
	const window = 100
	b.recent = append(b.recent[max(0, len(b.recent)-window+1):], pull{arm: arm, success: success})
}

// choose scores each arm by the area under its curve of successes, plus a bonus for having had few turns.
func (b *bandit) choose(arms int) int {
	const exploration = 0.05
	pulls := make([]float64, arms)
	area := make([]float64, arms)
	for _, p := range b.recent {
		pulls[p.arm]++
		if p.success {
			area[p.arm] += pulls[p.arm]
		}
	}
	scores := make([]float64, arms)
	for arm, n := range pulls {
		if n == 0 {
			return arm
		}
		uncertainty := math.Sqrt(2 * math.Log2(float64(len(b.recent))) / n)
		scores[arm] = 2*area[arm]/(n*(n+1)) + exploration*uncertainty
	}
	return floats.MaxIdx(scores)
}

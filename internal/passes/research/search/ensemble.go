package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

func (s *searcher) passEnsemble() { s.ensemble(s.anyPass) }

func (s *searcher) chainEnsemble() {
	const mostEdges = 4
	s.ensemble(func() sequence { return s.walk(1 + s.random.IntN(mostEdges)) })
}

// ensemble shares the budget among techniques, in the manner of OpenTuner: all see
// one another's results, and those that have lately found a new best get more turns.
func (s *searcher) ensemble(supply supplier) {
	population := []candidate{s.try(s.draw(supply))} // the best so far, in order
	techniques := []func() sequence{
		func() sequence { return s.draw(supply) },
		func() sequence { return s.mutate(population[0].sequence, supply) },
		func() sequence { return s.mutate(s.mutate(s.mutate(population[0].sequence, supply), supply), supply) },
		func() sequence { return slices.Concat(population[0].sequence, supply()) },
		func() sequence { return s.mutate(s.tournament(population), supply) },
		func() sequence { return s.cross(population[0].sequence, s.tournament(population)) },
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
			population = slices.Insert(population, place, found)[:min(len(population)+1, populationSize)]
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
	b.recent = append(b.recent[max(0, len(b.recent)-window+1):], pull{arm, success})
}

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
	for arm, n := range pulls {
		if n == 0 {
			return arm
		}
		area[arm] = 2*area[arm]/(n*(n+1)) + exploration*math.Sqrt(2*math.Log2(float64(len(b.recent)))/n)
	}
	return floats.MaxIdx(area)
}

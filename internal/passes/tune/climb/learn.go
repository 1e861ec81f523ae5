package climb

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/irsift/irsift/internal/passes/tune/config"
)

// A Sweep returns the cost of each of some programs under a recipe of its own.
type Sweep func(recipes []config.Recipe) ([]int, error)

// A piece is edits that won together, and what they lately gained on each program.
type piece struct {
	edits config.Recipe
	gains []float64 // as logarithms, so that they add up
}

// The shape of an opening.
const (
	fewestTries = 4 // for one group
	// leastGain keeps out pieces that seem to help only by chance.
	leastGain = 0.0003
)

type learner struct {
	sweep   Sweep
	pieces  []piece
	recipes []config.Recipe // of each program, after the opening so far
	costs   []int
}

// LearnOpening finds the groups of edits that, tried in turn and kept where they help, shrink the programs most.
// It takes about so many sweeps: a quarter to measure pieces of the winners, and the rest to put them together.
// The ratios are what the opening leaves of each program.
func LearnOpening(winners []config.Recipe, programs, sweeps int, sweep Sweep) (opening Opening, ratios []float64, err error) {
	l := learner{sweep: sweep, recipes: make([]config.Recipe, programs)}
	before, err := sweep(l.recipes)
	if err != nil {
		return nil, nil, err
	}
	l.costs = slices.Clone(before)
	pieces := cut(winners)
	for _, edits := range pieces[:min(len(pieces), max(1, sweeps/4))] {
		gains, _, err := l.measure(edits)
		if err != nil {
			return nil, nil, err
		}
		l.pieces = append(l.pieces, piece{edits, gains})
	}
	for left := sweeps - len(l.pieces); left > 0; {
		tries := max(fewestTries, left/8) // the first groups matter most
		group, err := l.assemble(min(tries, left))
		if err != nil {
			return nil, nil, err
		}
		left -= tries
		if len(group) > 0 {
			opening = append(opening, group)
		}
	}
	for i, cost := range l.costs {
		ratios = append(ratios, float64(cost)/float64(before[i]))
	}
	return opening, ratios, nil
}

// cut returns the edits of each kind in each winner. Each prefix has the kinds in proportion to how often they won.
func cut(winners []config.Recipe) (pieces []config.Recipe) {
	byKind := map[string][]config.Recipe{}
	seen := map[string]bool{}
	var kinds []string
	for _, winner := range winners {
		for _, edit := range winner {
			kind := edit.Kind()
			if p := winner.Of(kind); !seen[fmt.Sprint(p)] {
				seen[fmt.Sprint(p)], byKind[kind] = true, append(byKind[kind], p)
				if len(byKind[kind]) == 1 {
					kinds = append(kinds, kind)
				}
			}
		}
	}
	type ranked struct {
		edits config.Recipe
		share float64
	}
	var all []ranked
	for _, kind := range kinds {
		for i, p := range byKind[kind] {
			all = append(all, ranked{p, float64(len(byKind[kind])) / float64(i+1)})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.share, a.share) })
	for _, r := range all {
		pieces = append(pieces, r.edits)
	}
	return pieces
}

// measure tries edits on top of each program's recipe.
func (l *learner) measure(edits config.Recipe) (gains []float64, costs []int, err error) {
	var recipes []config.Recipe
	for _, r := range l.recipes {
		recipes = append(recipes, r.With(edits...))
	}
	costs, err = l.sweep(recipes)
	for i, cost := range costs {
		// The bounds keep one program from deciding, as one that fails would.
		gains = append(gains, max(-0.1, min(0.1, math.Log(float64(l.costs[i]+1)/float64(cost+1)))))
	}
	return gains, costs, err
}

// worth is the mean gain where only gains are kept.
func worth(gains ...[]float64) (total float64) {
	for program := range gains[0] {
		sum := 0.0
		for _, g := range gains {
			sum += g[program]
		}
		total += max(0, sum) / float64(len(gains[0]))
	}
	return total
}

// assemble grows one group. It tries the piece that would add most if gains added up, and learns from what it really adds.
func (l *learner) assemble(tries int) (config.Recipe, error) {
	group := piece{gains: make([]float64, len(l.costs))}
	costs := l.costs
	tried := map[int]bool{}
	var members []int
	for range min(tries, len(l.pieces)) {
		next := -1
		for i, p := range l.pieces {
			if !tried[i] && (next < 0 || worth(group.gains, p.gains) > worth(group.gains, l.pieces[next].gains)) {
				next = i
			}
		}
		tried[next] = true
		edits := group.edits.With(l.pieces[next].edits...)
		gains, measured, err := l.measure(edits)
		if err != nil {
			return nil, err
		}
		floats.SubTo(l.pieces[next].gains, gains, group.gains)
		if worth(gains) > worth(group.gains)+leastGain {
			group = piece{edits, gains}
			costs = measured
			members = append(members, next)
		}
	}
	for program, cost := range costs {
		if cost < l.costs[program] {
			l.recipes[program] = l.recipes[program].With(group.edits...)
			l.costs[program] = cost
			for _, member := range members {
				l.pieces[member].gains[program] = 0
			}
		}
	}
	return group.edits, nil
}

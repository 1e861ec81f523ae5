package search

// This file picks tweaks. A trial judges hundreds of them, so the search soon learns which pay in this program.

import (
	"math/rand/v2"
	"slices"
)

// tweaks are those of one phase, and what is known of them.
type tweaks struct {
	all []*tweak
	// strength is how many more than usual a function gets at once. Most have no effect on a small function,
	// and in a large one a good tweak is lost among bad ones.
	strength map[string]int
	// runnersUp has, for each function, tweaks that helped it, though less than others of their generation.
	runnersUp map[string][][]*tweak
}

func newTweaks(all []*tweak) *tweaks {
	for _, t := range all {
		t.prior = priorOf(t.name)
		t.triesOn = map[string]int{}
	}
	return &tweaks{all: all, strength: map[string]int{}, runnersUp: map[string][][]*tweak{}}
}

// pick prefers the tweaks that have saved most for each try, and that the function has had least often.
func (ts *tweaks) pick(random *rand.Rand, function string, mayExperiment bool) (picked []*tweak) {
	const (
		priorTries    = 100 // that a prior is worth
		repeatPenalty = 4
	)
	isAllowed := func(t *tweak) bool { return mayExperiment || !t.experimental }
	if queue := ts.runnersUp[function]; len(queue) > 0 {
		ts.runnersUp[function] = queue[1:]
		return keep(queue[0], isAllowed)
	}
	gain := 1.0
	tries := 10.0
	for _, t := range ts.all {
		gain += t.gain
		tries += t.tries
	}
	weight := func(t *tweak) float64 {
		expected := (t.gain + priorTries*t.prior*gain/tries) / (t.tries + priorTries)
		return expected / (1 + repeatPenalty*float64(t.triesOn[function]))
	}
	allowed := keep(ts.all, isAllowed)
	for range min(len(allowed), 1+random.IntN(2+ts.strength[function])) {
		if next := pickWeighted(random, allowed, weight); !slices.Contains(picked, next) {
			picked = append(picked, next)
			next.triesOn[function]++
		}
	}
	return picked
}

func pickWeighted[T any](random *rand.Rand, items []T, weight func(T) float64) T {
	total := 0.0
	for _, item := range items {
		total += weight(item)
	}
	left := random.Float64() * total
	for _, item := range items {
		left -= weight(item)
		if left < 0 {
			return item
		}
	}
	return items[len(items)-1]
}

// learn credits a change's tweaks with what it saved.
func (ts *tweaks) learn(c change, saved int) {
	const maxStrength = 8
	for _, t := range c.tweaks {
		t.tries++
		t.gain += float64(max(saved, 0)) / float64(len(c.tweaks))
	}
	switch {
	case saved == 0:
		ts.strength[c.subject] = min(ts.strength[c.subject]+2, maxStrength)
	case saved < 0:
		ts.strength[c.subject] = max(ts.strength[c.subject]-1, 0)
	}
}

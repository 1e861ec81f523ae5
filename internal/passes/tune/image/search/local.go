package search

// This file has the phases that try a different change in every function at once.

import (
	"context"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/passes/tune/image/lto"
)

// A change gives some functions other settings.
type change struct {
	functions map[string]lto.Function
	// region has the functions whose code it can affect. No other change of the same trial affects them.
	region []string
	// inlined is the one function that may lose its own code by the change. If another does, its caller pays.
	inlined string
	subject string   // the function that it was made for
	tweaks  []*tweak // that made it
	from    *tweaks  // nil for a change of inlining
	saved   int      // once it is judged
}

// saving compares the sizes of the region's functions. It is not valid if code may have left the region.
func (c change) saving(before, after map[string]int) (saved int, valid bool) {
	for _, name := range c.region {
		_, had := before[name]
		_, has := after[name]
		if had && !has && name != c.inlined {
			return 0, false
		}
		saved += before[name] - after[name]
	}
	return saved, true
}

// A claims is the functions that changes have taken.
type claims map[string]bool

// take claims those functions of a change's region that have code, unless one is taken.
func (taken claims) take(c change, sizes map[string]int) bool {
	own := append(keep(c.region, hasKey(sizes)), slices.Collect(maps.Keys(c.functions))...)
	if slices.ContainsFunc(own, func(name string) bool { return taken[name] }) {
		return false
	}
	for _, name := range own {
		taken[name] = true
	}
	return true
}

// A proposer returns a random change for a function.
type proposer func(g *graph, function string) change

// propose returns settings with as many changes as do not overlap.
func (s *searcher) propose(g *graph, next proposer) (_ lto.Settings, changes []change) {
	taken := claims{}
	for _, i := range s.random.Perm(len(g.names)) {
		if taken[g.names[i]] {
			continue
		}
		if c := next(g, g.names[i]); taken.take(c, g.sizes) {
			changes = append(changes, c)
		}
	}
	return withChanges(g.settings, changes), changes
}

// judge returns the changes that helped, the best first and without overlaps.
func (s *searcher) judge(g *graph, sizes map[string]int, changes [][]change, outcomes []Candidate) []change {
	var good []change
	for i, out := range outcomes {
		if out.Functions == nil {
			continue
		}
		for _, c := range changes[i] {
			saved, valid := c.saving(sizes, out.Functions)
			if c.from != nil {
				c.from.learn(c, saved)
			} else {
				s.inliningTries[c.inlined]++
			}
			if valid && (saved > 0 || saved == 0 && g.simplifies(c)) {
				c.saved = saved
				good = append(good, c)
			}
		}
	}
	slices.SortStableFunc(good, func(a, b change) int { return b.saved - a.saved })
	taken := claims{}
	return keep(good, func(c change) bool {
		if taken.take(c, sizes) {
			return true
		}
		if c.saved > 0 && len(c.tweaks) > 0 {
			c.from.runnersUp[c.subject] = append(c.from.runnersUp[c.subject], c.tweaks)
		}
		return false
	})
}

// searchLocally measures the current settings in each generation, since changes reach a little beyond their regions,
// as through the outliner. It takes back those that then turn out not to have helped.
func (s *searcher) searchLocally(ctx context.Context, done func() bool, next proposer) error {
	current := s.best().Settings
	sizes := s.best().Functions
	var previous lto.Settings
	var accepted []change
	for !done() && s.Budget-s.Evaluations > 2 {
		g := s.newGraph(current, sizes)
		g.anticipate(accepted)
		var proposals []lto.Settings
		changes := [][]change{nil}
		for range min(s.width(6), s.Budget-s.Evaluations-1) - 1 { // the last evaluation is for the result
			settings, made := s.propose(g, next)
			proposals = append(proposals, settings)
			changes = append(changes, made)
		}
		results, err := s.evaluate(ctx, []lto.Settings{current}, proposals...)
		if results == nil || results[0].Functions == nil { // the time is up, or the changes do not compile together
			return err
		}
		undone := map[string]lto.Function{}
		for _, c := range accepted {
			if saved, valid := c.saving(sizes, results[0].Functions); !valid || saved < 0 {
				for name := range c.functions {
					undone[name] = previous.Functions[name]
				}
			}
		}
		sizes = results[0].Functions
		previous = current.With(undone)
		accepted = s.judge(g, sizes, changes, results)
		current = withChanges(previous, accepted)
		current = current.With(s.untested(current, sizes))
		s.pending = &current
		if err != nil {
			return err
		}
	}
	return s.evaluatePending(ctx)
}

func withChanges(settings lto.Settings, changes []change) lto.Settings {
	changed := map[string]lto.Function{}
	for _, c := range changes {
		maps.Copy(changed, c.functions)
	}
	return settings.With(changed)
}

func (s *searcher) searchEarly(ctx context.Context, done func() bool) error {
	clear(s.early.runnersUp)
	return s.searchLocally(ctx, done, s.earlyChange)
}

func (s *searcher) searchRewrites(ctx context.Context, done func() bool) error {
	clear(s.rewrites.runnersUp)
	return s.searchLocally(ctx, done, s.rewriteChange)
}

func (s *searcher) searchLate(ctx context.Context, done func() bool) error {
	clear(s.late.runnersUp)
	return s.searchLocally(ctx, done, s.lateChange)
}

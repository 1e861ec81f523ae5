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

// propose returns a trial with as many changes as do not overlap.
func (s *searcher) propose(g *graph, next proposer) (t trial, changes []change) {
	taken := claims{}
	changed := map[string]lto.Function{}
	for _, i := range s.random.Perm(len(g.names)) {
		if taken[g.names[i]] {
			continue
		}
		if c := next(g, g.names[i]); taken.take(c, g.sizes) {
			changes = append(changes, c)
			maps.Copy(changed, c.functions)
		}
	}
	return trial{Settings: g.settings.With(changed), Apart: true}, changes
}

// judge returns the changes that helped, the best first and without overlaps.
func (s *searcher) judge(g *graph, sizes map[string]int, changes [][]change, outcomes []outcome) []change {
	var good []change
	for i, out := range outcomes {
		if out.Functions == nil {
			continue
		}
		for _, c := range changes[i] {
			saved, valid := c.saving(sizes, out.Functions)
			s.learn(c, saved)
			if valid && (saved > 0 || saved == 0 && g.simplifies(c)) {
				c.saved = saved
				good = append(good, c)
			}
		}
	}
	slices.SortStableFunc(good, func(a, b change) int { return b.saved - a.saved })
	taken := claims{}
	return keep(good, func(c change) bool { return taken.take(c, sizes) })
}

// searchEarly measures the current settings in each generation, since a change of inlining reaches further than its
// region. It takes back the changes that then turn out not to have helped.
func (s *searcher) searchEarly(ctx context.Context, done func() bool) error {
	if done() {
		return nil
	}
	current := s.best().Settings
	sizes := s.best().Functions
	var previous lto.Settings
	var accepted []change
	for !done() {
		g := s.newGraph(current, sizes)
		g.anticipate(accepted)
		trials := []trial{{Settings: current, Apart: true}}
		changes := [][]change{nil}
		for range max(2*s.width()-1, 1) {
			t, made := s.propose(g, s.earlyChange)
			trials = append(trials, t)
			changes = append(changes, made)
		}
		outcomes, err := s.compile(ctx, trials)
		if err != nil {
			return err
		}
		measured := outcomes[0].Functions
		if measured == nil { // the changes do not compile together
			break
		}
		undone := map[string]lto.Function{}
		for _, c := range accepted {
			if saved, valid := c.saving(sizes, measured); !valid || saved < 0 {
				for name := range c.functions {
					undone[name] = previous.Functions[name]
				}
			}
		}
		sizes = measured
		previous = current.With(undone)
		accepted = s.judge(g, sizes, changes, outcomes)
		current = withChanges(previous, accepted)
		s.pending = &current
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

// searchLate needs to measure the current settings only once, since functions no longer affect one another.
func (s *searcher) searchLate(ctx context.Context, done func() bool) error {
	if done() {
		return nil
	}
	current := s.best().Settings
	outcomes, err := s.compile(ctx, []trial{{Settings: current, Apart: true}})
	if err != nil || outcomes[0].Functions == nil {
		return err
	}
	sizes := outcomes[0].Functions
	for !done() {
		g := s.newGraph(current, sizes)
		var trials []trial
		var changes [][]change
		for range s.width() {
			t, made := s.propose(g, s.lateChange)
			trials = append(trials, t)
			changes = append(changes, made)
		}
		outcomes, err := s.compile(ctx, trials)
		accepted := s.judge(g, sizes, changes, outcomes)
		for _, c := range accepted {
			sizes[c.subject] -= c.saved
		}
		current = withChanges(current, accepted)
		s.pending = &current
		if err != nil {
			return err
		}
	}
	return s.evaluatePending(ctx)
}

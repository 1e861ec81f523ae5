package search

// This file makes a random change to one function.

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/stats"
)

// The shares of changes that take choices back, and of early ones that are about inlining.
const (
	trimShare     = 0.15
	inliningShare = 0.7
)

// lateChange leaves the pipeline's result as it is.
func (s *searcher) lateChange(g *graph, name string) change { return s.lateChangeFrom(s.late, g, name) }

// rewriteChange does so too.
func (s *searcher) rewriteChange(g *graph, name string) change {
	return s.lateChangeFrom(s.rewrites, g, name)
}

func (s *searcher) lateChangeFrom(from *tweaks, g *graph, name string) change {
	f := g.settings.Functions[name]
	c := change{subject: name, region: []string{name}, from: from}
	late := keep(f.Choices(name), lto.Choice.IsLate)
	if len(late) > 0 && s.random.Float64() < trimShare {
		f = s.withoutSome(f, late)
	} else {
		c.tweaks = from.pick(s.random, name, s.mayExperiment(name, g.sizes))
	}
	for _, t := range c.tweaks {
		f = t.apply(f, g.settings.Options, s.random)
	}
	f.Experimental = s.Space.isExperimental(f)
	c.functions = map[string]lto.Function{name: f}
	return c
}

// withoutSome takes back about a third of some choices. Most that came with a good one do nothing.
func (s *searcher) withoutSome(f lto.Function, choices []lto.Choice) lto.Function {
	for range 1 + len(choices)/3 {
		f = f.WithoutChoice(stats.Pick(s.random, choices))
	}
	return f
}

// earlyChange changes what the pipeline does to a function, and to what is inlined into it.
func (s *searcher) earlyChange(g *graph, name string) change {
	if s.random.Float64() < inliningShare {
		if c, possible := s.inliningChange(g, name); possible {
			return c
		}
	}
	c := change{subject: name, region: g.onlyInlinedInto(name), functions: map[string]lto.Function{}, from: s.early}
	parts := c.region
	if s.random.IntN(2) == 0 {
		parts = []string{stats.Pick(s.random, parts)}
	}
	trim := len(g.settings.Functions[parts[0]].Skips) > 0 && s.random.Float64() < trimShare
	if !trim {
		c.tweaks = s.early.pick(s.random, name, false)
	}
	seed := s.random.Uint64()
	for _, part := range parts {
		f := g.settings.Functions[part]
		if early := keep(f.Choices(part), func(c lto.Choice) bool { return !c.IsLate() }); trim && len(early) > 0 {
			f = s.withoutSome(f, early)
		}
		same := rand.New(rand.NewPCG(seed, 0)) // so that all parts skip the same runs
		for _, t := range c.tweaks {
			f = t.apply(f, g.settings.Options, same)
		}
		c.functions[part] = f
	}
	return c
}

// inliningChange reverses the inliner's decision on a function, or on one that is inlined into it.
func (s *searcher) inliningChange(g *graph, host string) (c change, possible bool) {
	// Copies of more than this never pay. The count is of instructions before any pass.
	const maxCopied = 600
	candidates := keep(g.inlinedInto(host), func(name string) bool {
		definition := g.program.Functions[name]
		calls := len(g.callers[name])
		tooLarge := name == host && definition.Instructions*(calls-1) > maxCopied
		return definition.MayOverride && calls > 0 && !tooLarge
	})
	if len(candidates) == 0 {
		return change{}, false
	}
	// Each is tried once before any is tried often. Once all have been, other changes get most turns.
	novelty := func(name string) float64 { return math.Pow(0.1, float64(s.inliningTries[name])) }
	name := pickWeighted(s.random, candidates, novelty)
	if s.random.Float64() > math.Pow(novelty(name), 0.4) {
		return change{}, false
	}
	f := g.settings.Functions[name]
	switch {
	case f.Inline != "":
		f.Inline = ""
	case g.hasCode(name):
		f.Inline = lto.Always
	default:
		f.Inline = lto.Never
	}
	region := slices.Concat(g.hosts(name), g.inlinedInto(name))
	slices.Sort(region)
	return change{functions: map[string]lto.Function{name: f}, region: slices.Compact(region), inlined: name}, true
}

package search

// This file has the small changes that a function's settings can get.

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
)

// A tweak is one kind of small change.
type tweak struct {
	name         string
	experimental bool
	apply        func(f lto.Function, common []string, random *rand.Rand) lto.Function

	prior   float64 // how much more than an average tweak it has paid in other programs
	tries   float64
	triesOn map[string]int // by function
	gain    float64        // in bytes, shared with the tweaks that it was tried with
}

// toggleOption gives a function an option, or takes it away.
func toggleOption(option catalog.Option) *tweak {
	flag := option.Flag
	apply := func(f lto.Function, common []string, _ *rand.Rand) lto.Function {
		switch {
		case slices.Contains(common, flag):
			f.Without = toggle(f.Without, flag)
		case slices.Contains(f.Options, flag):
			f.Options = toggle(f.Options, flag)
		default:
			f.Options = catalog.WithOption(f.Options, flag)
		}
		return f
	}
	return &tweak{name: flag, experimental: option.Experimental, apply: apply}
}

// toggle returns a sorted copy of a set, with an item added or removed.
func toggle(set []string, item string) []string {
	if slices.Contains(set, item) {
		return keep(set, func(other string) bool { return other != item })
	}
	return slices.Sorted(slices.Values(append(slices.Clone(set), item)))
}

func (s *Space) earlyTweaks() (all []*tweak) {
	for _, option := range s.options {
		if option.Scope == catalog.Optimiser && !option.Experimental && !strings.HasPrefix(option.Flag, "-inline") {
			all = append(all, toggleOption(option))
		}
	}
	for _, pass := range slices.Sorted(maps.Keys(s.runs)) {
		all = append(all, &tweak{name: "skip " + pass, apply: s.toggleSkip(pass)})
	}
	return all
}

// toggleSkip has a function skip all runs of a pass, or some, or none again.
func (s *Space) toggleSkip(pass string) func(lto.Function, []string, *rand.Rand) lto.Function {
	runs := s.runs[pass]
	return func(f lto.Function, _ []string, random *rand.Rand) lto.Function {
		others := keep(f.Skips, func(skip string) bool { return skip != pass && !strings.HasPrefix(skip, pass+"#") })
		first := 1 + random.IntN(runs)
		last := first + random.IntN(runs-first+1)
		switch {
		case len(others) < len(f.Skips) && (runs == 1 || random.IntN(2) == 0):
			f.Skips = others
		case runs == 1 || random.IntN(3) == 0:
			f.Skips = toggle(others, pass)
		default:
			f.Skips = toggle(others, lto.SkipRuns(pass, first, last))
		}
		return f
	}
}

func rewriteTweaks() (all []*tweak) {
	const places = 10_000 // more than a function has instructions
	for _, kind := range lto.RewriteKinds() {
		add := func(f lto.Function, _ []string, random *rand.Rand) lto.Function {
			f.Rewrites = append(slices.Clone(f.Rewrites), lto.RewriteAt(kind, random.IntN(places)))
			return f
		}
		for range 3 { // since each try is at another place
			all = append(all, &tweak{name: "rewrite " + kind, experimental: true, apply: add})
		}
	}
	return all
}

func (s *Space) lateTweaks() (all []*tweak) {
	for _, option := range s.options {
		if option.Scope == catalog.PerFunction {
			all = append(all, toggleOption(option))
		}
	}
	reorder := func(f lto.Function, _ []string, random *rand.Rand) lto.Function {
		f.BlockOrder = 1 + random.IntN(999)
		return f
	}
	for range 6 { // since each try is another order
		all = append(all, &tweak{name: "block order", apply: reorder})
	}
	for _, pass := range s.passes {
		insert := func(f lto.Function, _ []string, random *rand.Rand) lto.Function {
			f.Passes = slices.Insert(slices.Clone(f.Passes), random.IntN(len(f.Passes)+1), pass)
			return f
		}
		all = append(all, &tweak{name: pass, experimental: !s.stock[pass], apply: insert})
	}
	return all
}

package search

// This file makes random changes to one function. A trial judges hundreds of them, so the search soon learns which
// kinds pay in this program, and makes more of those.

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/stats"
)

// A tweak is one kind of small change to a function's settings.
type tweak struct {
	name         string
	experimental bool
	apply        func(f lto.Function, common []string, random *rand.Rand) lto.Function

	prior   float64 // how much more than an average tweak it has paid in other programs
	tries   float64
	triesOn map[string]int // by function
	gain    float64        // in bytes, shared with the tweaks that it was tried with
}

type tweaks struct{ all []*tweak }

func newTweaks(all []*tweak) *tweaks {
	for _, t := range all {
		t.prior = priorOf(t.name)
		t.triesOn = map[string]int{}
	}
	return &tweaks{all: all}
}

func (ts *tweaks) dump() {
	for _, t := range ts.all {
		fmt.Fprintf(os.Stderr, "TWEAK\t%s\t%.0f\t%.2f\n", t.name, t.tries, t.gain)
	}
}

// pick prefers the tweaks that have saved most for each try, and still tries all.
func (ts *tweaks) pick(random *rand.Rand, function string, count int, mayExperiment bool) (picked []*tweak) {
	priorTries := knob("PRIOR", 100)
	tabu := knob("TABU", 4)
	gain, tries := 1.0, 10.0
	for _, t := range ts.all {
		gain += t.gain
		tries += t.tries
	}
	average := gain / tries
	allowed := keep(ts.all, func(t *tweak) bool { return mayExperiment || !t.experimental })
	for range min(count, len(allowed)) {
		next := pickWeighted(random, allowed, func(t *tweak) float64 {
			expected := (t.gain + priorTries*t.prior*average) / (t.tries + priorTries)
			return expected / (1 + tabu*float64(t.triesOn[function]))
		})
		if !slices.Contains(picked, next) {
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
		if left -= weight(item); left < 0 {
			return item
		}
	}
	return items[len(items)-1]
}

// learn credits a change's tweaks. It also adapts how many the next change of the function makes: most have no effect
// on a small function, and in a large one a good tweak is lost among bad ones.
func (s *searcher) learn(c change, saved int) {
	for _, t := range c.tweaks {
		t.tries++
		t.gain += float64(max(saved, 0)) / float64(len(c.tweaks))
	}
	if c.inlined != "" {
		s.inliningTries[c.inlined]++
	}
	most := int(knob("MOST", 8))
	switch key := s.phase + " " + c.subject; {
	case saved == 0:
		s.strength[key] = min(s.strength[key]+int(knob("UP", 2)), most)
	case saved < 0:
		s.strength[key] = max(s.strength[key]-1, 0)
	}
}

func (s *searcher) pickTweaks(from *tweaks, name string, mayExperiment bool) []*tweak {
	count := int(knob("LEAST", 1)) + s.random.IntN(2+s.strength[s.phase+" "+name])
	return from.pick(s.random, name, count, mayExperiment)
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
		if option.Scope == catalog.Optimiser && !strings.HasPrefix(option.Flag, "-inline") {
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
		others := keep(f.Skip, func(skip string) bool { return skip != pass && !strings.HasPrefix(skip, pass+"#") })
		first := 1 + random.IntN(runs)
		last := first + random.IntN(runs-first+1)
		switch {
		case len(others) < len(f.Skip) && (runs == 1 || random.IntN(2) == 0):
			f.Skip = others
		case runs == 1 || random.IntN(3) == 0:
			f.Skip = toggle(others, pass)
		default:
			f.Skip = toggle(others, lto.SkipRuns(pass, first, last))
		}
		return f
	}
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
	for range int(knob("ORDER", 6)) {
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

// lateChange leaves the pipeline's result as it is.
func (s *searcher) lateChange(g *graph, name string) change {
	f := g.settings.Functions[name]
	c := change{subject: name, region: []string{name}}
	late := keep(f.Choices(name), lto.Choice.IsLate)
	if len(late) > 0 && s.random.Float64() < knob("TRIM", 0.15) {
		f = s.withoutSome(f, late)
	} else {
		c.tweaks = s.pickTweaks(s.late, name, s.mayExperiment(name, g.sizes))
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
	if s.random.Float64() < knob("INLINE", 0.7) {
		if c, possible := s.inliningChange(g, name); possible {
			return c
		}
	}
	c := change{subject: name, region: g.onlyInlinedInto(name), functions: map[string]lto.Function{}}
	parts := c.region
	if s.random.IntN(2) == 0 {
		parts = []string{stats.Pick(s.random, parts)}
	}
	trim := len(g.settings.Functions[parts[0]].Skip) > 0 && s.random.Float64() < knob("TRIM", 0.15)
	if !trim {
		c.tweaks = s.pickTweaks(s.early, name, false)
	}
	seed := s.random.Uint64()
	for _, part := range parts {
		f := g.settings.Functions[part]
		if early := keep(f.Choices(part), func(c lto.Choice) bool { return !c.IsLate() }); trim && len(early) > 0 {
			f = s.withoutSome(f, early)
		}
		same := rand.New(rand.NewPCG(seed, 0))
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
	name := pickWeighted(s.random, candidates, func(name string) float64 { return math.Pow(0.1, float64(s.inliningTries[name])) })
	if s.random.Float64() > math.Pow(0.4, float64(s.inliningTries[name])) {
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

package search

// This file works out which functions a change can affect, from the program's calls and from what was inlined.

import (
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
)

// A graph is the program's call graph, under some settings.
type graph struct {
	program  lto.Program
	settings lto.Settings
	sizes    map[string]int // of the functions that have code of their own
	names    []string       // of those, sorted
	callers  map[string][]string
	within   map[string][]string // a cache
}

func (s *searcher) newGraph(settings lto.Settings, sizes map[string]int) *graph {
	g := &graph{
		program:  s.Program,
		settings: settings,
		sizes:    maps.Clone(sizes),
		callers:  s.callers,
		within:   map[string][]string{},
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if _, defined := s.Program.Functions[name]; defined {
			g.names = append(g.names, name)
		}
	}
	return g
}

func callersIn(program lto.Program) map[string][]string {
	callers := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(program.Functions)) {
		for _, callee := range program.Functions[name].Callees {
			callers[callee] = append(callers[callee], name)
		}
	}
	return callers
}

// anticipate allows for changes of inlining whose sizes have not been measured yet.
func (g *graph) anticipate(changes []change) {
	for _, c := range changes {
		for name, f := range c.functions {
			if f.Inline == lto.Never && !g.hasCode(name) {
				g.sizes[name] = 0
			}
		}
	}
}

func (g *graph) hasCode(name string) bool { return hasKey(g.sizes)(name) }

// inlinedInto returns a function, and those that are inlined into it.
func (g *graph) inlinedInto(name string) []string {
	if g.within[name] == nil {
		g.within[name] = g.program.Within(name, g.hasCode)
	}
	return g.within[name]
}

// hosts returns the functions with code of their own in which the calls of a function end up.
func (g *graph) hosts(name string) []string {
	reached := llvm.Reachable(g.callers[name], func(caller string) []string {
		if g.hasCode(caller) {
			return nil
		}
		return g.callers[caller]
	})
	return keep(slices.Sorted(maps.Keys(reached)), g.hasCode)
}

// onlyInlinedInto is inlinedInto without the functions that others have a copy of.
func (g *graph) onlyInlinedInto(name string) []string {
	return keep(g.inlinedInto(name), func(inlined string) bool { return inlined == name || len(g.hosts(inlined)) == 1 })
}

// simplifies reports whether a change leaves fewer choices.
func (g *graph) simplifies(c change) bool {
	more := 0
	for name, f := range c.functions {
		more += len(f.Choices(name)) - len(g.settings.Functions[name].Choices(name))
	}
	return more < 0
}

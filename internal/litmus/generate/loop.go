package generate

import (
	"fmt"
	"strings"
)

// This file writes worksharing loops and scf.parallel.

// bounds returns those of a loop of a few iterations, often at an edge of the kind.
func (g *generator) bounds(k kind, mayDescend bool) (from, to, step int64) {
	trips := pick[int64](g, 0, 1, 2, 2, 3)
	step = pick[int64](g, 1, 1, 2, 3)
	switch g.IntN(8) {
	case 0:
		to = k.largest()
		from = to - trips*step
	case 1:
		from = -k.largest() - 1
		to = from + trips*step
	case 2: // a range that is too wide for the kind
		from = -k.largest()
		to = k.largest() - 1
		step = k.largest()
	default:
		from = pick[int64](g, 0, 0, 1, -2)
		to = from + trips*step - g.Int64N(step)
	}
	if mayDescend && g.oneIn(4) {
		return to, from, -step
	}
	return from, to, step
}

func (g *generator) schedule() string {
	name := pick(g, "", "", "static", "static", "dynamic", "guided", "auto", "runtime")
	if name == "" {
		return ""
	}
	k := pick(g, i16, i32, i64)
	if name != "auto" && name != "runtime" && g.oneIn(2) {
		name += fmt.Sprintf(" = %s : %s", g.hoisted(k, pick(g, "1", "2", "5")), k)
	}
	modifier := g.sometimes(5, pick(g, ", monotonic", ", nonmonotonic", ", none, simd"))
	return " schedule(" + name + modifier + ")"
}

// loop writes a worksharing loop.
func (g *generator) loop(s scope) {
	k := pick(g, i32, i32, i32, i64, i64, i16, i8)
	nowait := g.sometimes(4, " nowait")
	bound := func(n int64) string {
		define := pick(g, g.hoisted, g.hoisted, g.opaque)
		return define(k, fmt.Sprint(n))
	}
	var indices, lower, upper, steps []string
	for range pick(g, 1, 1, 1, 1, 2) {
		from, to, step := g.bounds(k, true)
		lower = append(lower, bound(from))
		upper = append(upper, bound(to))
		steps = append(steps, bound(step))
		indices = append(indices, g.name("%i"))
	}
	collapse := ""
	if len(indices) > 1 && g.llvm >= 22 {
		collapse = " collapse(2)"
	}
	schedule := g.schedule()
	clauses := g.dataClauses(&s, !g.isLLVM19(), nowait == "")
	inclusive := g.sometimes(3, " inclusive")
	g.line("omp.wsloop%s%s%s {", nowait, schedule, clauses)
	g.line("omp.loop_nest (%s) : %s = (%s) to (%s)%s step (%s)%s {",
		list(indices), k, list(lower), list(upper), inclusive, list(steps), collapse)
	s.index = pick(g, indices...)
	if k != i64 {
		s.index = g.value("arith.extsi %s : %s to i64", s.index, k)
	}
	g.work(s)
	g.line("omp.yield\n}")
	if g.isLLVM19() {
		g.line("omp.terminator")
	}
	g.line("}")
}

func list(items []string) string { return strings.Join(items, ", ") }

// combiner returns an operator whose result does not depend on the order of its operands.
func (g *generator) combiner(k kind) operator {
	switch {
	case g.oneIn(3):
		return g.minOrMax(k)
	case k.float:
		return g.arith(pick(g, "addf", "mulf", "maximumf", "minimumf"), k)
	}
	return g.arith(pick(g, "addi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"), k)
}

// parallelLoop tests scf.parallel, which a pass turns into OpenMP.
func (g *generator) parallelLoop() {
	index := func(n int64) string { return g.value("arith.constant %d : index", n) }
	from, to, step := g.bounds(pick(g, i32, i64), false)
	first := index(from)
	i := g.name("%i")
	result := g.name("%reduced")
	var kinds []kind
	var initial, types, values []string
	for range pick(g, 1, 1, 2) {
		k := pick(g, g.number(), g.number(), g.number(), i1)
		kinds = append(kinds, k)
		initial = append(initial, g.hoisted(k, g.literal(k)))
		types = append(types, k.String())
	}
	g.line("%s:%d = scf.parallel (%s) = (%s) to (%s) step (%s) init (%s) -> (%s) {",
		result, len(kinds), i, first, index(to), index(step), list(initial), list(types))
	isFirst := g.value("arith.cmpi eq, %s, %s : index", i, first)
	for _, k := range kinds {
		ofFirst := g.hoisted(k, g.literal(k))
		ofOthers := g.hoisted(k, g.literal(k))
		values = append(values, g.value("arith.select %s, %s, %s : %s", isFirst, ofFirst, ofOthers, k))
	}
	g.line("scf.reduce(%s : %s)", list(values), list(types))
	for n, k := range kinds {
		separator := ","
		if n == len(kinds)-1 {
			separator = ""
		}
		g.line("{\n^bb0(%%a: %s, %%b: %[1]s):", k)
		combined := g.combiner(k)("%a", "%b")
		g.line("scf.reduce.return %s : %s\n}%s", combined, k, separator)
	}
	g.line("}")
	for n, k := range kinds {
		g.store(g.observedCell(k, g.literal(k)), fmt.Sprintf("%s#%d", result, n))
	}
}

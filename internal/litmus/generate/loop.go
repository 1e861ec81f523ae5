package generate

import (
	"fmt"
	"strings"
)

// bounds returns those of a loop of a few iterations, often at an edge of the kind.
func (g *generator) bounds(k kind, mayDescend bool) (from, to, step int64) {
	trips := pick[int64](g, 0, 1, 2, 2, 3)
	switch step = pick[int64](g, 1, 1, 2, 3); g.IntN(8) {
	case 0:
		from, to = k.largest()-trips*step, k.largest()
	case 1:
		from, to = -k.largest()-1, -k.largest()-1+trips*step
	case 2:
		from, to, step = -k.largest(), k.largest()-1, k.largest()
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
	if k := pick(g, i16, i32, i64); name != "auto" && name != "runtime" && g.oneIn(2) {
		name += fmt.Sprintf(" = %s : %s", g.outer(k, pick(g, "1", "2", "5")), k)
	}
	return " schedule(" + name + g.sometimes(5, pick(g, ", monotonic", ", nonmonotonic", ", none, simd")) + ")"
}

// loop writes a worksharing loop.
func (g *generator) loop(p place) {
	k := pick(g, i32, i32, i32, i64, i64, i16, i8)
	nowait := g.sometimes(4, " nowait")
	var indices []string
	var limits [3][]string
	for range pick(g, 1, 1, 1, 1, 2) {
		from, to, step := g.bounds(k, true)
		for i, limit := range []int64{from, to, step} {
			limits[i] = append(limits[i], pick(g, g.outer, g.outer, g.opaque)(k, fmt.Sprint(limit)))
		}
		indices = append(indices, g.name("%i"))
	}
	list := func(names []string) string { return strings.Join(names, ", ") }
	collapse := ""
	if len(indices) > 1 && g.llvm >= 22 {
		collapse = " collapse(2)"
	}
	g.line("omp.wsloop%s%s%s {", nowait, g.schedule(), g.dataClauses(&p, !g.old(), nowait == ""))
	g.line("omp.loop_nest (%s) : %s = (%s) to (%s)%s step (%s)%s {", list(indices), k, list(limits[0]), list(limits[1]), g.sometimes(3, " inclusive"), list(limits[2]), collapse)
	p.index = pick(g, indices...)
	if k != i64 {
		p.index = g.value("arith.extsi %s : %s to i64", p.index, k)
	}
	g.work(p)
	g.line("omp.yield\n}")
	if g.old() {
		g.line("omp.terminator")
	}
	g.line("}")
}

// combiner returns an operator whose result does not depend on the order of its operands.
func (g *generator) combiner(k kind) operator {
	switch {
	case g.oneIn(3):
		return g.extreme(k)
	case k.float:
		return g.named(pick(g, "addf", "mulf", "maximumf", "minimumf"), k)
	}
	return g.named(pick(g, "addi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"), k)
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
		kinds, initial, types = append(kinds, k), append(initial, g.outer(k, g.literal(k))), append(types, k.String())
	}
	list := strings.Join(types, ", ")
	g.line("%s:%d = scf.parallel (%s) = (%s) to (%s) step (%s) init (%s) -> (%s) {", result, len(kinds), i, first, index(to), index(step), strings.Join(initial, ", "), list)
	isFirst := g.value("arith.cmpi eq, %s, %s : index", i, first)
	for _, k := range kinds {
		values = append(values, g.value("arith.select %s, %s, %s : %s", isFirst, g.outer(k, g.literal(k)), g.outer(k, g.literal(k)), k))
	}
	g.line("scf.reduce(%s : %s)", strings.Join(values, ", "), list)
	for n, k := range kinds {
		g.line("{\n^bb0(%%a: %s, %%b: %[1]s):", k)
		g.line("scf.reduce.return %s : %s\n}%s", g.combiner(k)("%a", "%b"), k, map[bool]string{true: ","}[n < len(kinds)-1])
	}
	g.line("}")
	for n, k := range kinds {
		g.store(g.result(k, g.literal(k)), fmt.Sprintf("%s#%d", result, n))
	}
}

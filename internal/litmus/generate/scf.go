package generate

import "fmt"

// This file writes scf.parallel.

// combiner returns an operator whose result does not depend on the order of its operands.
func (g *generator) combiner(k kind) operator {
	switch {
	case k == index || k.lanes > 0 && !k.float: // which come of counting, and of vectorising sums and products
		return g.arith(pick(g, "addi", "muli"), k)
	case g.oneIn(3):
		return g.minOrMax(k)
	case k.float:
		return g.arith(pick(g, "addf", "mulf", "maximumf", "minimumf"), k)
	}
	return g.arith(pick(g, "addi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"), k)
}

// parallelLoop tests scf.parallel, which a pass turns into OpenMP.
func (g *generator) parallelLoop() {
	bound := func(n int64) string { return g.constant(index, fmt.Sprint(n)) }
	from, to, step := g.bounds(pick(g, i32, i64), false)
	first := bound(from)
	i := g.name("%i")
	result := g.name("%reduced")
	var kinds []kind
	var initial, types, values []string
	for range pick(g, 1, 1, 2) {
		k := pick(g, g.number(), g.number(), g.number(), i1, index, g.vector())
		kinds = append(kinds, k)
		initial = append(initial, g.hoisted(k, g.literal(k)))
		types = append(types, k.String())
	}
	g.line("%s:%d = scf.parallel (%s) = (%s) to (%s) step (%s) init (%s) -> (%s) {",
		result, len(kinds), i, first, bound(to), bound(step), list(initial), list(types))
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
		total := fmt.Sprintf("%s#%d", result, n)
		if k == index { // which LLVM's memory cannot hold
			total = g.widen(k, total)
			k = i64
		}
		g.store(g.observedCell(k, g.literal(k)), total)
	}
}

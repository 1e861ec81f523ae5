package generate

import (
	"fmt"
	"slices"
	"strings"
)

// This file writes worksharing loops and simd loops.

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

func (g *generator) schedule(isOrdered bool) string {
	name := pick(g, "", "", "static", "static", "dynamic", "guided", "auto", "runtime")
	if name == "" {
		return ""
	}
	k := pick(g, i16, i32, i64)
	if name != "auto" && name != "runtime" && g.oneIn(2) {
		name += fmt.Sprintf(" = %s : %s", g.hoisted(k, pick(g, "1", "2", "5")), k)
	}
	modifier := g.sometimes(5, pick(g, ", monotonic", ", nonmonotonic", ", none, simd"))
	if isOrdered && modifier == ", nonmonotonic" { // which OpenMP forbids
		modifier = ""
	}
	return " schedule(" + name + modifier + ")"
}

// A nest is the loops of an omp.loop_nest.
type nest struct {
	kind
	indices, lower, upper, steps []string
	mayBeEmpty                   bool
}

func (g *generator) nest() nest {
	n := nest{kind: pick(g, i32, i32, i32, i32, i32, i64, i64, i64, i16, i8)}
	bound := func(value int64) string {
		define := pick(g, g.hoisted, g.hoisted, g.opaque)
		return define(n.kind, fmt.Sprint(value))
	}
	for range pick(g, 1, 1, 1, 1, 2) {
		from, to, step := g.bounds(n.kind, true)
		n.lower = append(n.lower, bound(from))
		n.upper = append(n.upper, bound(to))
		n.steps = append(n.steps, bound(step))
		n.indices = append(n.indices, g.name("%i"))
		n.mayBeEmpty = n.mayBeEmpty || step > 0 && from >= to || step < 0 && from <= to
	}
	return n
}

// loopNest writes the operation. Its body gets a scope with one of the indices.
func (g *generator) loopNest(n nest, s scope, body func(scope)) {
	collapse := ""
	if len(n.indices) > 1 && g.llvm >= 22 {
		collapse = " collapse(2)"
	}
	g.line("omp.loop_nest (%s) : %s = (%s) to (%s)%s step (%s)%s {",
		list(n.indices), n.kind, list(n.lower), list(n.upper), g.sometimes(3, " inclusive"), list(n.steps), collapse)
	s.index = g.widen(n.kind, pick(g, n.indices...))
	body(s)
	g.line("omp.yield\n}")
}

// A wrapper is an operation such as omp.wsloop, which says how the loop in it is run.
type wrapper struct {
	header     string
	attributes []string
}

// wrap writes the wrappers, from the outermost in, around a loop.
func (g *generator) wrap(wrappers []wrapper, loop func()) {
	for _, w := range wrappers {
		g.line("%s {", w.header)
	}
	loop()
	for _, w := range slices.Backward(wrappers) {
		switch {
		case g.isLLVM19():
			g.line("omp.terminator\n}")
		case len(wrappers) > 1:
			g.line("} {%s}", list(append(w.attributes, "omp.composite")))
		default:
			g.line("} {%s}", list(w.attributes))
		}
	}
}

// loop writes a worksharing loop, which may be a simd loop too.
func (g *generator) loop(s scope) {
	n := g.nest()
	s.inSIMD = g.oneIn(5)
	isOrdered := !s.inSIMD && s.depth == 1 && g.oneIn(4) // several teams would race in its region
	header := "omp.wsloop" + g.sometimes(4, " nowait") + g.schedule(isOrdered)
	if isOrdered {
		header += " ordered(0)"
	}
	wrappers := []wrapper{{header: header}}
	if s.inSIMD {
		wrappers = append(wrappers, g.simd())
		s.own = nil // iterations that run at once would race on them
	}
	clauses := g.dataClauses(&s, !g.isLLVM19(), !s.inSIMD || !g.isLLVM19())
	var ofLanes dataClauses
	if s.inSIMD {
		ofLanes = g.copiesForLanes(clauses, s.own)
	}
	innermost := &wrappers[len(wrappers)-1]
	g.maybeLinear(innermost, n, &s)
	wrappers[0].header += clauses.String()
	innermost.header += ofLanes.String()
	g.wrap(wrappers, func() {
		g.loopNest(n, s, func(s scope) {
			if isOrdered {
				g.orderedRegion(s)
			}
			g.work(s)
		})
	})
}

func (g *generator) simd() wrapper {
	condition := g.sometimes(6, " if("+g.opaque(i1, g.literal(i1))+")")
	length := g.sometimes(3, pick(g, " simdlen(2)", " safelen(4)", " simdlen(2) safelen(2)"))
	return wrapper{header: "omp.simd" + condition + length}
}

// copiesForLanes repeats a worksharing loop's clauses for its omp.simd, as Flang does, and has own use the new copies.
func (g *generator) copiesForLanes(ofThread dataClauses, own []accumulator) (clauses dataClauses) {
	for i, c := range ofThread {
		c.original = c.own
		c.own.address = g.name("%lane")
		own[i].cell = c.own
		clauses = append(clauses, c)
	}
	return clauses
}

// simdLoop writes one for a thread that is alone in coming to it.
func (g *generator) simdLoop(s scope) {
	n := g.nest()
	s.inSIMD = true
	s.own = nil
	w := g.simd()
	g.maybeLinear(&w, n, &s)
	w.header += g.dataClauses(&s, !g.isLLVM19(), !g.isLLVM19()).String()
	g.wrap([]wrapper{w}, func() { g.loopNest(n, s, g.work) })
}

// maybeLinear may add a linear clause. Only one team may write its variable, which has no value after an empty loop.
func (g *generator) maybeLinear(w *wrapper, n nest, s *scope) {
	if s.depth != 1 || n.mayBeEmpty || g.llvm < 22 || !g.oneIn(3) {
		return
	}
	var items, types []string
	for range pick(g, 1, 1, 1, 2) {
		k := pick(g, i32, i32, i64, i16)
		variable := g.observedCell(k, g.smallLiteral())
		amount := pick(g, "1", "2", "5", "-3")
		step := g.hoisted(k, amount) // the clause takes only an i32
		items = append(items, fmt.Sprintf("%s = %s : !llvm.ptr", variable.address, g.hoisted(i32, amount)))
		types = append(types, k.String())
		use := func(own cell, s scope, _ string) {
			position := g.load(own)
			g.update("", s.counter, g.adding(i64, g.arith("xori", i64)(g.widen(k, position), s.index)))
			g.store(own, g.arith("addi", k)(position, step))
		}
		s.own = append(slices.Clip(s.own), accumulator{cell: variable, use: use})
	}
	w.header += " linear(" + list(items) + ")"
	w.attributes = append(w.attributes, "linear_var_types = ["+list(types)+"]")
}

// orderedRegion records the order in which the iterations come to it. Some may pass it by.
func (g *generator) orderedRegion(s scope) {
	region := func() {
		g.construct("omp.ordered.region", func() { g.scramble(g.observedCell(i64, "1"), s.index) })
	}
	if !g.oneIn(4) {
		region()
		return
	}
	inside := g.name("^inside")
	after := g.name("^after")
	g.line("llvm.cond_br %s, %s, %s\n%[2]s:", g.value("arith.trunci %s : i64 to i1", s.index), inside, after)
	region()
	g.line("llvm.br %s\n%[1]s:", after)
}

func list(items []string) string { return strings.Join(items, ", ") }

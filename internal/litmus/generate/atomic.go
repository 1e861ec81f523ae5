package generate

import "fmt"

// This file writes OpenMP's atomics, in all their forms.

// order returns a clause with one of the orders, or none.
func (g *generator) order(orders ...string) string {
	if g.relaxed {
		return ""
	}
	order := pick(g, append(orders, "relaxed", "seq_cst", "seq_cst")...)
	return g.sometimes(2, "memory_order("+order+")")
}

func (g *generator) hint() string {
	return g.sometimes(12, " hint("+pick(g, "contended", "uncontended", "speculative")+")")
}

func (g *generator) read(clauses string, from, to cell) {
	addresses := "!llvm.ptr, !llvm.ptr"
	if g.isLLVM19() {
		addresses = "!llvm.ptr"
	}
	g.line("omp.atomic.read %s = %s %s : %s, %s", to.address, from.address, clauses, addresses, from.kind)
}

func (g *generator) write(clauses string, to cell, value string) {
	g.line("omp.atomic.write %s = %s %s : !llvm.ptr, %s", to.address, value, clauses, to.kind)
}

// A change writes the new value of a cell from its old one.
type change func(old string) string

func (g *generator) update(clauses string, c cell, changed change) {
	old := g.name("%old")
	g.line("omp.atomic.update %s %s : !llvm.ptr {\n^bb0(%s: %s):", clauses, c.address, old, c.kind)
	g.line("omp.yield(%s : %s)\n}", changed(old), c.kind)
}

func (g *generator) adding(k kind, amount string) change {
	return func(old string) string { return g.arith("addi", k)(old, amount) }
}

// capture writes any of its three forms. The one that swaps stores the value.
func (g *generator) capture(c, into cell, changed change, value string) {
	g.line("omp.atomic.capture %s {", g.order("acquire", "release", "acq_rel")+g.hint())
	switch g.IntN(5) {
	case 0:
		g.read("", c, into)
		g.write("", c, value)
	case 1, 2:
		g.read("", c, into)
		g.update("", c, changed)
	default:
		g.update("", c, changed)
		g.read("", c, into)
	}
	g.line("}")
}

// anyChange writes an update's region of any shape.
func (g *generator) anyChange(k kind) change {
	return func(old string) string {
		values := []string{old, old, g.hoisted(k, g.literal(k)), g.hoisted(k, g.literal(k))}
		if g.oneIn(6) {
			values = append(values, g.constant(k, g.literal(k)))
		}
		steps := pick(g, 0, 1, 1, 1, 1, 2, 3)
		for range steps {
			operation := g.anyOperator(k)
			left := pick(g, values...)
			right := pick(g, values...)
			values = append(values, operation(left, right))
		}
		if steps == 0 || g.oneIn(8) {
			return pick(g, values...)
		}
		return values[len(values)-1]
	}
}

// anyAtomic writes one of any form.
func (g *generator) anyAtomic(c cell) {
	value := g.hoisted(c.kind, g.literal(c.kind))
	switch g.IntN(6) {
	case 0:
		g.read(g.order("acquire")+g.hint(), c, g.observedCell(c.kind, g.literal(c.kind)))
	case 1:
		g.write(g.order("release")+g.hint(), c, value)
	case 2, 3:
		g.update(g.order("release")+g.hint(), c, g.anyChange(c.kind))
	default:
		g.capture(c, g.observedCell(c.kind, g.literal(c.kind)), g.anyChange(c.kind), value)
	}
}

// atomics tests the values that atomics give.
func (g *generator) atomics() {
	k := pick(g, g.number(), g.number(), g.number(), g.number(), g.number(), c32, c64, i1)
	c := g.observedCell(k, g.literal(k))
	thread := func() {
		for range pick(g, 1, 1, 2) {
			g.anyAtomic(c)
		}
	}
	if g.oneIn(2) {
		g.sections(thread)
	} else {
		g.sections(thread, thread)
	}
}

func (g *generator) smallLiteral() string { return fmt.Sprint(1 + g.IntN(100)) }

package generate

import "fmt"

// An element is one of a memref.
type element struct {
	kind
	place  string // the memref with its index
	memref string // its type
}

// memrefAtomics tests the atomic updates of the memref dialect.
func (g *generator) memrefAtomics() {
	k := g.number()
	e := element{kind: k, memref: fmt.Sprintf("memref<2x%s>", k)}
	g.writeTo(&g.setup, func() {
		array := g.value("memref.alloca() : %s", e.memref)
		e.place = fmt.Sprintf("%s[%s]", array, g.constant(index, pick(g, "0", "1")))
		g.line("memref.store %s, %s : %s", g.constant(k, g.literal(k)), e.place, e.memref)
	})
	thread := func() { g.store(g.observedCell(k, g.literal(k)), g.memrefUpdate(e)) }
	if g.oneIn(2) {
		g.sections(thread)
	} else {
		g.sections(thread, thread)
	}
	g.store(g.observedCell(k, g.literal(k)), g.value("memref.load %s : %s", e.place, e.memref))
}

// memrefUpdate writes one of either form, and returns the old value.
func (g *generator) memrefUpdate(e element) (old string) {
	k := e.kind
	if g.oneIn(3) {
		current := g.name("%old")
		old = g.value("memref.generic_atomic_rmw %s : %s {\n^bb0(%s: %s):", e.place, e.memref, current, k)
		updated := g.anyOperator(k)(current, g.hoisted(k, g.literal(k))) // the lowering declines any from outside
		g.line("memref.atomic_yield %s : %s\n}", updated, k)
		return old
	}
	operand := g.hoisted(k, g.literal(k))
	return g.value("memref.atomic_rmw %s %s, %s : (%s, %s) -> %[4]s", g.updateKind(k), operand, e.place, k, e.memref)
}

// updateKind leaves out those that only memref-expand can lower, and those that may give either of 0 and -0.
func (g *generator) updateKind(k kind) string {
	switch {
	case !k.float:
		return pick(g, "assign", "addi", "andi", "ori", "maxs", "maxu", "mins", "minu")
	case g.isLLVM19(): // whose atomicrmw has no maximum that tells the zeros apart
		return pick(g, "assign", "addf")
	}
	return pick(g, "assign", "addf", "maximumf", "minimumf")
}

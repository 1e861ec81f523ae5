package generate

import "fmt"

// cycle tests ordering, as the classic litmus tests do. Each thread accesses its own cell
// and then the next one's, so some outcome shows whether any of them kept that order.
func (g *generator) cycle() {
	k := pick(g, i32, i64)
	cells := make([]cell, pick(g, 2, 2, 2, 3))
	for i := range cells {
		cells[i] = g.result(k, "0")
	}
	// One fence alone rules nothing out, so the threads are often alike.
	alike, common, rendezvous := !g.oneIn(3), g.link(), g.cell(k, "0")
	// A link shows best between accesses that have no order of their own.
	g.relaxed = g.oneIn(2)
	var threads []func()
	for i := range cells {
		threads = append(threads, func() {
			l := common
			if !alike {
				l = g.link()
			}
			seen := g.access(cells[i], g.outer(k, fmt.Sprint(1+2*i)))
			l(linked{seen, rendezvous, cells[(i+1)%len(cells)], g.outer(k, fmt.Sprint(2+2*i))})
		})
	}
	g.sections(threads...)
}

// access reads the cell, writes the value to it, or both. It returns what it read, or else the value.
func (g *generator) access(c cell, value string) (seen string) {
	form := g.IntN(8)
	switch {
	case form < 3:
		g.write(g.order("release"), c, value)
		return value
	case form == 3:
		g.update(g.order("release"), c, g.adding(c.kind, value))
		return value
	}
	into := g.result(c.kind, "0")
	if form == 4 {
		g.capture(c, into, g.adding(c.kind, value), value)
	} else {
		g.read(g.order("acquire"), c, into)
	}
	return g.load(into)
}

// linked is what a thread has between its two accesses.
type linked struct {
	seen             string
	rendezvous, next cell // all threads have the first
	value            string
}

// link returns one way to go on to the second access.
func (g *generator) link() func(linked) {
	second := func(l linked) { g.access(l.next, l.value) }
	after := func(between func(linked)) func(linked) { return func(l linked) { between(l); second(l) } }
	zero := func(l linked) string { return g.named("xori", l.next.kind)(l.seen, l.seen) }
	fence := pick(g, "acquire", "release", "acq_rel", "seq_cst")
	order := "memory_order(" + pick(g, "release", "seq_cst", "seq_cst") + ")"
	return pick(g,
		second,
		after(func(linked) { g.line("omp.flush") }),
		after(func(linked) { g.line("llvm.fence %s", fence) }),
		after(func(linked) { g.construct("omp.critical", func() {}) }),
		after(func(l linked) {
			g.update(order, l.rendezvous, g.adding(l.next.kind, g.outer(l.next.kind, pick(g, "0", "1"))))
		}),
		after(func(l linked) { g.update(order, l.rendezvous, g.anyChange(l.next.kind)) }),
		after(func(l linked) { g.anyAtomic(l.rendezvous) }),
		func(l linked) { g.construct("omp.critical", func() { second(l) }) },
		func(l linked) { g.access(l.next, g.named("addi", l.next.kind)(l.value, zero(l))) },
		func(l linked) {
			l.next.address = g.value("llvm.getelementptr %s[%s] : (!llvm.ptr, %[3]s) -> !llvm.ptr, %[3]s", l.next.address, zero(l), l.next.kind)
			second(l)
		},
		func(l linked) {
			g.line("scf.if %s {", g.value("arith.cmpi ne, %s, %s : %s", l.seen, g.outer(l.next.kind, "0"), l.next.kind))
			second(l)
			g.line("}")
		},
	)
}

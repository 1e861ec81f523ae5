package generate

import "fmt"

// cycle tests ordering with a critical cycle, as diy generates litmus tests. Each thread accesses its
// own cell and then the next one's, so some outcome shows whether any of them kept that order.
func (g *generator) cycle() {
	k := pick(g, i32, i64)
	cells := make([]cell, pick(g, 2, 2, 2, 3))
	for i := range cells {
		cells[i] = g.observedCell(k, "0")
	}
	// One fence alone rules nothing out, so the threads are often alike.
	alike := !g.oneIn(3)
	common := g.edge()
	shared := g.cell(k, "0")
	// An edge shows best between accesses that have no order of their own.
	g.relaxed = g.oneIn(2)
	var threads []func()
	for i := range cells {
		threads = append(threads, func() {
			finish := common
			if !alike {
				finish = g.edge()
			}
			seen := g.access(cells[i], g.hoisted(k, fmt.Sprint(1+2*i)))
			finish(edgeInputs{
				seen:   seen,
				shared: shared,
				next:   cells[(i+1)%len(cells)],
				value:  g.hoisted(k, fmt.Sprint(2+2*i)),
			})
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
	into := g.observedCell(c.kind, "0")
	if form == 4 {
		g.capture(c, into, g.adding(c.kind, value), value)
	} else {
		g.read(g.order("acquire"), c, into)
	}
	return g.load(into)
}

// edgeInputs are what a thread has between its two accesses.
type edgeInputs struct {
	seen   string // what the first access read or wrote
	shared cell   // a cell that all the threads have
	next   cell   // of the second access
	value  string // for the second access to write
}

// edge returns one way to go on to the second access: after a fence, by a dependency, and so on.
func (g *generator) edge() func(edgeInputs) {
	second := func(in edgeInputs) { g.access(in.next, in.value) }
	after := func(between func(edgeInputs)) func(edgeInputs) {
		return func(in edgeInputs) {
			between(in)
			second(in)
		}
	}
	zero := func(in edgeInputs) string { return g.arith("xori", in.next.kind)(in.seen, in.seen) }
	fence := pick(g, "acquire", "release", "acq_rel", "seq_cst")
	order := "memory_order(" + pick(g, "release", "seq_cst", "seq_cst") + ")"
	return pick(g,
		second,
		after(func(edgeInputs) { g.line("omp.flush") }),
		after(func(edgeInputs) { g.line("llvm.fence %s", fence) }),
		after(func(edgeInputs) { g.construct("omp.critical", func() {}) }),
		after(func(in edgeInputs) {
			amount := g.hoisted(in.next.kind, pick(g, "0", "1"))
			g.update(order, in.shared, g.adding(in.next.kind, amount))
		}),
		after(func(in edgeInputs) { g.update(order, in.shared, g.anyChange(in.next.kind)) }),
		after(func(in edgeInputs) { g.anyAtomic(in.shared) }),
		func(in edgeInputs) { g.construct("omp.critical", func() { second(in) }) },
		func(in edgeInputs) { // a data dependency
			g.access(in.next, g.arith("addi", in.next.kind)(in.value, zero(in)))
		},
		func(in edgeInputs) { // an address dependency
			const format = "llvm.getelementptr %s[%s] : (!llvm.ptr, %[3]s) -> !llvm.ptr, %[3]s"
			in.next.address = g.value(format, in.next.address, zero(in), in.next.kind)
			second(in)
		},
		func(in edgeInputs) { // a control dependency
			condition := g.value("arith.cmpi ne, %s, %s : %s", in.seen, g.hoisted(in.next.kind, "0"), in.next.kind)
			g.line("scf.if %s {", condition)
			second(in)
			g.line("}")
		},
	)
}

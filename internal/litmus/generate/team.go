package generate

import (
	"fmt"
	"strings"
)

// A place is what the code that is being written may do.
type place struct {
	counter, guarded cell // are added to atomically, and under the unnamed critical
	// own has cells that no other thread touches now, such as private copies.
	own []accumulator
	// index is a number that tells iterations apart, or "".
	index string
	depth int
}

// teams tests how work is shared out, by adding up what ran.
func (g *generator) teams() {
	p := place{counter: g.result(i64, "0"), guarded: g.result(i64, "0")}
	for range pick(g, 1, 1, 1, 2) {
		g.team(p)
	}
}

func (g *generator) team(p place) {
	header := "omp.parallel"
	if g.oneIn(6) {
		header += " if(" + g.opaque(i1, g.literal(i1)) + ")"
	}
	if k := pick(g, i32, i32, i64, i16); g.oneIn(3) {
		header += fmt.Sprintf(" num_threads(%s : %s)", g.outer(k, pick(g, "1", "2", "3")), k)
	}
	p.own = nil
	p.depth++
	header += g.sometimes(12, " proc_bind("+pick(g, "close", "spread")+")") + g.dataClauses(&p, true, true)
	g.construct(header, func() {
		for range pick(g, 1, 1, 2) {
			g.everyThread(p)
		}
	})
}

// opaque returns a value that no pass of MLIR can foresee.
func (g *generator) opaque(k kind, literal string) string { return g.load(g.cell(k, literal)) }

// everyThread writes what the whole team comes to.
func (g *generator) everyThread(p place) {
	nowait := g.sometimes(4, " nowait")
	pick(g,
		func() { g.work(p) },
		func() { g.loop(p) },
		func() { g.loop(p) },
		func() { g.loop(p) },
		func() { g.construct("omp.single"+nowait, func() { g.work(p) }) },
		func() { g.construct("omp.master", func() { g.work(p) }) },
		func() {
			g.construct(fmt.Sprintf("omp.masked filter(%s : i32)", g.outer(i32, pick(g, "0", "1"))), func() { g.work(p) })
		},
		func() { g.handOver(p) },
		func() { g.someSections(p, nowait) },
	)()
}

// handOver has one thread write plain memory, and after a barrier has all read it.
func (g *generator) handOver(p place) {
	if p.depth > 1 {
		return // several teams would share the message
	}
	message := g.cell(i64, "0")
	writer := pick(g, "omp.single", "omp.single nowait", "omp.master")
	g.construct(writer, func() { g.store(message, g.outer(i64, g.small())) })
	if writer != "omp.single" {
		g.line("omp.barrier")
	}
	g.update("", p.counter, g.adding(i64, g.load(message)))
}

func (g *generator) someSections(p place, nowait string) {
	var copies []string
	clauses := ""
	if nowait == "" && !g.old() {
		outer := len(p.own)
		clauses = g.dataClauses(&p, false, p.depth == 1)
		for _, a := range p.own[outer:] {
			copies = append(copies, a.address)
		}
	}
	g.construct("omp.sections"+nowait+clauses, func() {
		for range pick(g, 1, 2, 2, 3) {
			g.construct("omp.section", func() {
				inner := p
				if len(copies) > 0 { // a section has its own name for each
					inner.own = []accumulator{p.own[len(p.own)-1]}
					inner.own[0].address = g.name("%copy")
					g.line("^bb0(%s: !llvm.ptr):", inner.own[0].address)
				}
				g.work(inner)
			})
		}
	})
}

// work writes what one thread does, whatever the others are doing.
func (g *generator) work(p place) {
	amount := g.outer(i64, g.small())
	if p.index != "" {
		amount = g.named("xori", i64)(amount, p.index)
	}
	for _, a := range p.own {
		a.accumulate(p, amount)
	}
	switch form := g.IntN(10); {
	case form < 4 && len(p.own) > 0:
	case form < 6:
		g.update(g.order("release"), p.counter, g.adding(i64, amount))
	case form < 8 || p.depth > 1:
		g.construct("omp.critical", func() { g.store(p.guarded, g.adding(i64, amount)(g.load(p.guarded))) })
	case form == 8:
		g.tasks(p)
	default:
		g.team(p)
	}
}

// tasks writes some, and the wait for them.
func (g *generator) tasks(p place) {
	p.depth++
	some := func() {
		for range pick(g, 1, 2) {
			inner := p
			inner.own = nil
			clauses := []string{g.sometimes(5, "if("+g.outer(i1, g.literal(i1))+")"), g.sometimes(6, "final("+g.outer(i1, "1")+")"), g.sometimes(6, "untied")}
			g.construct("omp.task "+strings.Join(clauses, " ")+g.dataClauses(&inner, !g.old(), false), func() { g.work(inner) })
		}
	}
	if g.oneIn(2) {
		g.construct("omp.taskgroup", some)
	} else {
		some()
		g.line("omp.taskwait")
	}
}

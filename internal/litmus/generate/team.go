package generate

import (
	"fmt"
	"slices"
)

// This file writes parallel regions, and the constructs in them.

// A scope is the memory that the code being written may use.
type scope struct {
	counter cell // is added to atomically
	guarded cell // is added to under the unnamed critical
	// own has cells that no other thread touches now, such as private copies.
	own []accumulator
	// index is a number that tells iterations apart, or "".
	index  string
	depth  int  // of the parallel regions and tasks around it
	inSIMD bool // where the only construct allowed is an atomic
}

// teams tests how work is shared out, by adding up what ran.
func (g *generator) teams() {
	s := scope{counter: g.observedCell(i64, "0"), guarded: g.observedCell(i64, "0")}
	for range pick(g, 1, 1, 1, 2) {
		g.team(s)
	}
}

func (g *generator) team(s scope) {
	header := "omp.parallel"
	if g.oneIn(6) {
		header += " if(" + g.opaque(i1, g.literal(i1)) + ")"
	}
	k := pick(g, i32, i32, i64, i16)
	if g.oneIn(3) {
		header += fmt.Sprintf(" num_threads(%s : %s)", g.hoisted(k, pick(g, "1", "2", "3")), k)
	}
	s.own = nil
	s.depth++
	header += g.sometimes(12, " proc_bind("+pick(g, "close", "spread")+")")
	header += g.dataClauses(&s, true, true).String()
	g.construct(header, func() {
		for range pick(g, 1, 1, 2) {
			g.everyThread(s)
		}
	})
}

// opaque returns a value that no pass of MLIR can foresee.
func (g *generator) opaque(k kind, literal string) string { return g.load(g.cell(k, literal)) }

// everyThread writes what the whole team comes to.
func (g *generator) everyThread(s scope) {
	nowait := g.sometimes(4, " nowait")
	pick(g,
		func() { g.work(s) },
		func() { g.loop(s) },
		func() { g.loop(s) },
		func() { g.loop(s) },
		func() { g.loop(s) },
		func() { g.loop(s) },
		func() { g.copyprivate(s) },
		func() { g.threadprivate(s) },
		func() { g.construct("omp.single"+nowait, func() { g.work(s) }) },
		func() { g.construct("omp.single"+nowait, func() { g.simdLoop(s) }) },
		func() { g.construct("omp.single"+nowait, func() { g.tasks(s) }) },
		func() { g.construct("omp.master", func() { g.work(s) }) },
		func() {
			filter := g.hoisted(i32, pick(g, "0", "1"))
			g.construct("omp.masked filter("+filter+" : i32)", func() { g.work(s) })
		},
		func() { g.broadcast(s) },
		func() { g.someSections(s, nowait) },
	)()
}

// broadcast has one thread write plain memory, and after a barrier has all read it.
func (g *generator) broadcast(s scope) {
	if s.depth > 1 {
		return // several teams would share the message
	}
	message := g.cell(i64, "0")
	writer := pick(g, "omp.single", "omp.single nowait", "omp.master")
	g.construct(writer, func() { g.store(message, g.hoisted(i64, g.smallLiteral())) })
	if writer != "omp.single" {
		g.line("omp.barrier")
	}
	g.update("", s.counter, g.adding(i64, g.load(message)))
}

func (g *generator) someSections(s scope, nowait string) {
	outer := len(s.own)
	clauses := g.dataClauses(&s, false, !g.isLLVM19())
	g.construct("omp.sections"+nowait+clauses.String(), func() {
		for range pick(g, 1, 2, 2, 3) {
			g.construct("omp.section", func() {
				inner := s
				if clauses != nil { // a section has its own name for each copy
					var args []string
					inner.own = slices.Clone(s.own[outer:])
					for i := range inner.own {
						inner.own[i].address = g.name("%copy")
						args = append(args, inner.own[i].address+": !llvm.ptr")
					}
					g.line("^bb0(%s):", list(args))
				}
				g.work(inner)
			})
		}
	})
}

// work writes what one thread does, whatever the others are doing.
func (g *generator) work(s scope) {
	amount := g.hoisted(i64, g.smallLiteral())
	if s.index != "" {
		amount = g.arith("xori", i64)(amount, s.index)
	}
	for _, a := range s.own {
		a.accumulate(s, amount)
	}
	switch form := g.IntN(10); {
	case form < 4 && len(s.own) > 0:
	case form < 6 || s.inSIMD:
		g.update(g.order("release"), s.counter, g.adding(i64, amount))
	case form < 8 || s.depth > 1:
		g.construct("omp.critical", func() {
			sum := g.arith("addi", i64)(g.load(s.guarded), amount)
			g.store(s.guarded, sum)
		})
	case form == 8:
		g.tasks(s)
	default:
		g.team(s)
	}
}

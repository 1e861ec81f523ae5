package generate

import (
	"fmt"
	"slices"
)

// This file writes the private, firstprivate and reduction clauses.

// An accumulator is a thread's copy of a variable.
type accumulator struct {
	cell
	use func(own cell, s scope, amount string)
}

func (a accumulator) accumulate(s scope, amount string) { a.use(a.cell, s, amount) }

// dataClauses returns a construct's private and reduction clauses, if any, and adds their copies to the scope.
func (g *generator) dataClauses(s *scope, mayPrivatise, mayReduce bool) (clauses string) {
	add := func(clause, symbol string, original cell, use func(cell, scope, string)) {
		own := cell{address: g.name("%own"), kind: original.kind}
		s.own = append(slices.Clip(s.own), accumulator{cell: own, use: use})
		clauses += fmt.Sprintf(" %s(%s %s -> %s : !llvm.ptr)", clause, symbol, original.address, own.address)
	}
	if mayPrivatise && g.oneIn(4) {
		copies := g.oneIn(2)
		symbol := g.privatiser(copies)
		add("private", symbol, g.observedCell(i64, g.smallLiteral()), func(own cell, s scope, amount string) {
			if !copies {
				g.store(own, amount)
			}
			g.update("", s.counter, g.adding(i64, g.load(own)))
		})
	}
	// Several teams would race on the original.
	if mayReduce && s.depth == 1 && g.oneIn(3) && (clauses == "" || !g.isLLVM19()) {
		k := g.number()
		symbol, name := g.reduction(k)
		add("reduction", symbol, g.observedCell(k, g.literal(k)), func(own cell, _ scope, _ string) {
			g.store(own, g.arith(name, k)(g.load(own), g.hoisted(k, g.literal(k))))
		})
	}
	return clauses
}

// privatiser declares how an i64 is made private.
func (g *generator) privatiser(copies bool) (symbol string) {
	symbol = g.name("@private")
	g.writeTo(&g.declarations, func() {
		sharing := "private"
		if copies {
			sharing = "firstprivate"
		}
		header := fmt.Sprintf("omp.private {type = %s} %s", sharing, symbol)
		if g.isLLVM19() {
			g.line("%s : !llvm.ptr alloc {\n^bb0(%%original: !llvm.ptr):", header)
			own := g.value("llvm.alloca %s x i64 : (i64) -> !llvm.ptr", g.constant(i64, "1"))
			g.line("omp.yield(%s : !llvm.ptr)\n}", own)
		} else {
			g.line("%s : i64", header)
		}
		if copies {
			g.line("copy {\n^bb0(%%original: !llvm.ptr, %%own: !llvm.ptr):")
			original := g.load(cell{address: "%original", kind: i64})
			g.store(cell{address: "%own", kind: i64}, original)
			g.line("omp.yield(%%own : !llvm.ptr)\n}")
		}
	})
	return symbol
}

// reduction declares one, and returns the name of its operation too.
func (g *generator) reduction(k kind) (symbol, name string) {
	type monoid struct{ name, identity, atomic string } // atomic is for llvm.atomicrmw, if that has the operation
	m := pick(g,
		monoid{name: "addi", identity: "0", atomic: "add"},
		monoid{name: "muli", identity: "1"},
		monoid{name: "andi", identity: "-1", atomic: "_and"},
		monoid{name: "ori", identity: "0", atomic: "_or"},
		monoid{name: "xori", identity: "0", atomic: "_xor"},
		monoid{name: "minsi", identity: fmt.Sprint(k.largest()), atomic: "min"},
		monoid{name: "maxui", identity: "0", atomic: "umax"},
	)
	if k.float {
		m = pick(g, monoid{name: "addf", identity: "-0.0", atomic: "fadd"}, monoid{name: "mulf", identity: "1.0"})
	}
	symbol = g.name("@reduce")
	g.writeTo(&g.declarations, func() {
		g.line("omp.declare_reduction %s : %s init {\n^bb0(%%original: %[2]s):", symbol, k)
		g.line("omp.yield(%s : %s)\n} combiner {\n^bb0(%%a: %[2]s, %%b: %[2]s):", g.constant(k, m.identity), k)
		g.line("omp.yield(%s : %s)\n}", g.arith(m.name, k)("%a", "%b"), k)
		if m.atomic != "" && g.oneIn(2) {
			g.line("atomic {\n^bb0(%%total: !llvm.ptr, %%own: !llvm.ptr):")
			own := g.load(cell{address: "%own", kind: k})
			g.value("llvm.atomicrmw %s %%total, %s monotonic : !llvm.ptr, %s", m.atomic, own, k)
			g.line("omp.yield\n}")
		}
	})
	return symbol, m.name
}

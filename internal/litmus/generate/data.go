package generate

import (
	"fmt"
	"slices"
)

// This file writes the clauses that give threads copies of variables, and threadprivate.

// An accumulator is a thread's copy of a variable.
type accumulator struct {
	cell
	use func(own cell, s scope, amount string)
}

func (a accumulator) accumulate(s scope, amount string) { a.use(a.cell, s, amount) }

// A dataClause is one variable of a construct's private or reduction clause.
type dataClause struct {
	name, symbol  string
	original, own cell
}

type dataClauses []dataClause

func (all dataClauses) String() (text string) {
	for _, name := range []string{"private", "reduction"} {
		var items, types []string
		for _, c := range all {
			if c.name == name {
				items = append(items, fmt.Sprintf("%s %s -> %s", c.symbol, c.original.address, c.own.address))
				types = append(types, "!llvm.ptr")
			}
		}
		if items != nil {
			text += fmt.Sprintf(" %s(%s : %s)", name, list(items), list(types))
		}
	}
	return text
}

// dataClauses returns a construct's private and reduction clauses, if any, and adds their copies to the scope.
func (g *generator) dataClauses(s *scope, mayPrivatise, mayReduce bool) (clauses dataClauses) {
	add := func(name, symbol string, original cell, use func(cell, scope, string)) {
		own := cell{address: g.name("%own"), kind: original.kind}
		s.own = append(slices.Clip(s.own), accumulator{cell: own, use: use})
		clauses = append(clauses, dataClause{name: name, symbol: symbol, original: original, own: own})
	}
	if mayPrivatise && g.oneIn(4) {
		copies := g.oneIn(2) && !s.inSIMD // which has no firstprivate
		symbol := g.privatiser(copies)
		add("private", symbol, g.observedCell(i64, g.smallLiteral()), func(own cell, s scope, amount string) {
			if !copies {
				g.store(own, amount)
			}
			g.update("", s.counter, g.adding(i64, g.load(own)))
		})
	}
	// Several teams would race on the original.
	if !mayReduce || s.depth != 1 || !g.oneIn(3) || clauses != nil && g.isLLVM19() {
		return clauses
	}
	count := pick(g, 1, 1, 1, 2)
	if g.isLLVM19() { // whose syntax for a list is another
		count = 1
	}
	for range count {
		k := g.reductionKind(s.inSIMD)
		symbol, m := g.reduction(k)
		add("reduction", symbol, g.observedCell(k, g.literal(k)), func(own cell, _ scope, _ string) {
			g.store(own, g.arith(m.name, k)(g.load(own), g.hoisted(k, g.literal(k))))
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
			g.line("omp.yield(%s : !llvm.ptr)\n}", g.alloca(i64).address)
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

// copyprivate has one thread give the others some variables of its own.
func (g *generator) copyprivate(s scope) {
	var variables []cell
	var items []string
	for range pick(g, 1, 1, 2, 3) {
		variable := g.alloca(pick(g, i8, i32, i64))
		g.store(variable, g.hoisted(variable.kind, g.smallLiteral()))
		variables = append(variables, variable)
		items = append(items, fmt.Sprintf("%s -> %s : !llvm.ptr", variable.address, g.assignment(variable.kind)))
	}
	g.construct("omp.single copyprivate("+list(items)+")", func() {
		for _, variable := range variables {
			g.store(variable, g.hoisted(variable.kind, g.smallLiteral()))
		}
	})
	total := g.hoisted(i64, "0")
	for _, variable := range variables {
		total = g.arith("addi", i64)(total, g.widen(variable.kind, g.load(variable)))
	}
	g.update("", s.counter, g.adding(i64, total))
}

// assignment declares a function that copies a value from its second address to its first.
func (g *generator) assignment(k kind) (symbol string) {
	symbol = g.name("@assign")
	g.writeTo(&g.declarations, func() {
		g.line("llvm.func %s(%%to: !llvm.ptr, %%from: !llvm.ptr) {", symbol)
		g.store(cell{address: "%to", kind: k}, g.load(cell{address: "%from", kind: k}))
		g.line("llvm.return\n}")
	})
	return symbol
}

// threadprivate has each thread change its own copy of a global. A copy is always given a value
// first, as it would otherwise have whatever an earlier run of the program left.
func (g *generator) threadprivate(s scope) {
	// libomp remembers a variable's size by its address, which the next program in the process may use again.
	k := i64
	symbol := g.name("@variable")
	fmt.Fprintf(&g.declarations, "llvm.mlir.global internal %s(0 : %s) : %[2]s\n", symbol, k)
	ownCopy := func() cell {
		original := g.value("llvm.mlir.addressof %s : !llvm.ptr", symbol)
		return cell{address: g.value("omp.threadprivate %s : !llvm.ptr -> !llvm.ptr", original), kind: k}
	}
	if s.depth == 1 && g.oneIn(2) { // copyin, as Flang writes it
		var primary cell
		first := g.hoisted(k, g.smallLiteral())
		g.writeTo(&g.setup, func() {
			primary = ownCopy()
			g.store(primary, first)
		})
		g.copyIn(primary, ownCopy())
		g.observed = append(g.observed, primary)
	} else {
		g.store(ownCopy(), g.hoisted(k, g.smallLiteral()))
	}
	own := ownCopy()
	g.store(own, g.arith("addi", k)(g.load(own), g.hoisted(k, g.smallLiteral())))
	g.update("", s.counter, g.adding(i64, g.load(ownCopy())))
}

// copyIn copies the primary thread's variable to the others. It must not write its own, which they are reading.
func (g *generator) copyIn(primary, own cell) {
	assign := g.name("^assign")
	done := g.name("^done")
	differ := g.value(`llvm.icmp "ne" %s, %s : !llvm.ptr`, primary.address, own.address)
	g.line("llvm.cond_br %s, %s, %s\n%[2]s:", differ, assign, done)
	g.store(own, g.load(primary))
	g.line("llvm.br %s\n%[1]s:\nomp.barrier", done)
}

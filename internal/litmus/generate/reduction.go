package generate

import (
	"fmt"
)

// This file declares reductions.

// A monoid is an operation of the arith dialect that a reduction may have.
type monoid struct {
	name, identity string
	atomic         string // its name in llvm.atomicrmw, if it has one
}

// reductionKind leaves floats out of a simd loop, whose lanes would round them in ways that the checker does not try.
func (g *generator) reductionKind(inSIMD bool) kind {
	switch {
	case inSIMD:
		return pick(g, i8, i16, i32, i64)
	case g.oneIn(8):
		return g.vector()
	}
	return g.number()
}

func (g *generator) monoid(k kind) monoid {
	if k.float {
		return pick(g, monoid{name: "addf", identity: "-0.0", atomic: "fadd"}, monoid{name: "mulf", identity: "1.0"})
	}
	return pick(g,
		monoid{name: "addi", identity: "0", atomic: "add"},
		monoid{name: "muli", identity: "1"},
		monoid{name: "andi", identity: "-1", atomic: "_and"},
		monoid{name: "ori", identity: "0", atomic: "_or"},
		monoid{name: "xori", identity: "0", atomic: "_xor"},
		monoid{name: "minsi", identity: fmt.Sprint(k.largest()), atomic: "min"},
		monoid{name: "maxui", identity: "0", atomic: "umax"},
	)
}

// reduction declares one, and returns how a clause refers to it.
func (g *generator) reduction(k kind) (reference string, m monoid) {
	m = g.monoid(k)
	symbol := g.name("@reduce")
	if !g.oneIn(3) {
		g.writeTo(&g.declarations, func() { g.reductionByValue(symbol, k, m) })
		return symbol, m
	}
	onHeap := g.oneIn(3) && k.lanes == 0 // malloc does not align for every vector
	if onHeap {
		g.declareOnce("@malloc(i64) -> !llvm.ptr")
		g.declareOnce("@free(!llvm.ptr)")
	}
	g.writeTo(&g.declarations, func() { g.reductionByReference(symbol, k, m, onHeap) })
	return "byref " + symbol, m
}

func (g *generator) reductionByValue(symbol string, k kind, m monoid) {
	g.line("omp.declare_reduction %s : %s init {\n^bb0(%%original: %[2]s):", symbol, k)
	g.line("omp.yield(%s : %s)\n} combiner {\n^bb0(%%a: %[2]s, %%b: %[2]s):", g.constant(k, m.identity), k)
	g.line("omp.yield(%s : %s)\n}", g.arith(m.name, k)("%a", "%b"), k)
	if m.atomic != "" && k.lanes == 0 && g.oneIn(2) {
		g.line("atomic {\n^bb0(%%total: !llvm.ptr, %%own: !llvm.ptr):")
		own := g.load(cell{address: "%own", kind: k})
		g.value("llvm.atomicrmw %s %%total, %s monotonic : !llvm.ptr, %s", m.atomic, own, k)
		g.line("omp.yield\n}")
	}
}

// reductionByReference keeps its copies on the stack or, as Flang does those of arrays, on the heap.
func (g *generator) reductionByReference(symbol string, k kind, m monoid, onHeap bool) {
	g.line("omp.declare_reduction %s : !llvm.ptr", symbol)
	own := cell{address: "%own", kind: k}
	switch {
	case onHeap:
		g.line("init {\n^bb0(%%original: !llvm.ptr):")
		size := g.constant(i64, fmt.Sprint(k.bits/8))
		own.address = g.value("llvm.call @malloc(%s) : (i64) -> !llvm.ptr", size)
	case g.isLLVM19(): // which has no alloc region
		g.line("init {\n^bb0(%%original: !llvm.ptr):")
		own = g.alloca(k)
	default:
		g.line("alloc {")
		g.line("omp.yield(%s : !llvm.ptr)", g.alloca(k).address)
		g.line("} init {\n^bb0(%%original: !llvm.ptr, %%own: !llvm.ptr):")
	}
	g.store(own, g.constant(k, m.identity))
	g.line("omp.yield(%s : !llvm.ptr)\n} combiner {\n^bb0(%%a: !llvm.ptr, %%b: !llvm.ptr):", own.address)
	total := cell{address: "%a", kind: k}
	g.store(total, g.arith(m.name, k)(g.load(total), g.load(cell{address: "%b", kind: k})))
	g.line("omp.yield(%%a : !llvm.ptr)\n}")
	if onHeap {
		g.line("cleanup {\n^bb0(%%own: !llvm.ptr):\nllvm.call @free(%%own) : (!llvm.ptr) -> ()\nomp.yield\n}")
	}
}

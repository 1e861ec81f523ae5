// Package generate is a grammar-based fuzzer's generator of small OpenMP programs in MLIR.
//
// Each rule keeps its accesses free of races. Values come from the edges of their types,
// so a few programs divide by zero or overflow: the checker sorts those out.
//
// A campaign stores seeds, so the order in which random numbers are drawn is part of the format.
package generate

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Program returns a random program in the syntax of that major version of LLVM.
func Program(random *rand.Rand, llvm int) []byte {
	g := &generator{Rand: random, llvm: llvm, declared: map[string]bool{}}
	rule := pick(g,
		g.cycle, g.cycle, g.cycle, g.cycle,
		g.atomics, g.atomics, g.atomics,
		g.teams, g.teams, g.teams, g.teams, g.teams, g.teams,
		g.parallelLoop, g.memrefAtomics, g.taskGraph,
	)
	rule()
	return g.text()
}

// FromSeed returns the program that a seed stands for.
func FromSeed(seed uint64, llvm int) []byte { return Program(rand.New(rand.NewPCG(seed, 0)), llvm) }

// A generator writes one program. Its methods write operations, and return the names of their results.
type generator struct {
	*rand.Rand
	llvm    int
	names   int
	relaxed bool // whether accesses go without orders
	// The parts of the text: before main, at its start, and from there on.
	declarations, setup, body strings.Builder
	out                       *strings.Builder // where a declaration's region goes; otherwise nil
	observed                  []cell
	declared                  map[string]bool // the functions of libc
}

// pick returns one of the choices. To repeat one gives it more weight.
func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// sometimes returns the text once in n times, and otherwise "".
func (g *generator) sometimes(n int, text string) string {
	if g.oneIn(n) {
		return text
	}
	return ""
}

// isLLVM19 reports whether the syntax is that of LLVM 19.
func (g *generator) isLLVM19() bool { return g.llvm < 20 }

func (g *generator) name(sigil string) string {
	g.names++
	return fmt.Sprint(sigil, g.names)
}

func (g *generator) line(format string, args ...any) {
	out := g.out
	if out == nil {
		out = &g.body
	}
	fmt.Fprintf(out, format+"\n", args...)
}

// value writes an operation with one result, and returns its name.
func (g *generator) value(format string, args ...any) string {
	name := g.name("%v")
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// writeTo writes to another part of the text for a while.
func (g *generator) writeTo(part *strings.Builder, write func()) {
	outer := g.out
	g.out = part
	write()
	g.out = outer
}

// declareOnce declares a function of libc, unless the program has already.
func (g *generator) declareOnce(signature string) {
	if !g.declared[signature] {
		g.declared[signature] = true
		fmt.Fprintf(&g.declarations, "llvm.func %s\n", signature)
	}
}

// construct writes an OpenMP operation with a region.
func (g *generator) construct(header string, body func()) {
	g.line("%s {", header)
	body()
	g.line("omp.terminator\n}")
}

// sections writes a team with a section for each body.
func (g *generator) sections(bodies ...func()) {
	g.construct("omp.parallel", func() {
		g.construct("omp.sections", func() {
			for _, body := range bodies {
				g.construct("omp.section", body)
			}
		})
	})
}

// A cell is memory for one value.
type cell struct {
	address string
	kind
}

// alloca allocates one here, with no value.
func (g *generator) alloca(k kind) cell {
	return cell{address: g.value("llvm.alloca %s x %s : (i64) -> !llvm.ptr", g.constant(i64, "1"), k), kind: k}
}

// cell allocates one at the start of main.
func (g *generator) cell(k kind, initial string) (c cell) {
	g.writeTo(&g.setup, func() {
		c = g.alloca(k)
		g.store(c, g.constant(k, initial))
	})
	return c
}

// observedCell is a cell that main returns in the end.
func (g *generator) observedCell(k kind, initial string) cell {
	c := g.cell(k, initial)
	g.observed = append(g.observed, c)
	return c
}

// hoisted returns a constant that is defined at the start of main.
func (g *generator) hoisted(k kind, literal string) (name string) {
	g.writeTo(&g.setup, func() { name = g.constant(k, literal) })
	return name
}

func (g *generator) load(c cell) string {
	return g.value("llvm.load %s : !llvm.ptr -> %s", c.address, c.kind)
}

func (g *generator) store(c cell, value string) {
	g.line("llvm.store %s, %s : %s, !llvm.ptr", value, c.address, c.kind)
}

// text puts the parts together.
func (g *generator) text() []byte {
	var values, types []string
	for _, c := range g.observed {
		for _, value := range g.parts(c.kind, g.load(c)) {
			values = append(values, value)
			types = append(types, c.part().String())
		}
	}
	// LLVM's openmp-opt leaves a module alone unless it states a version.
	version := g.sometimes(2, " attributes {omp.version = #omp.version<version = 51>}")
	return fmt.Appendf(nil, "module%s {\n%sfunc.func @main() -> (%s) {\n%s%sreturn %s : %s\n}\n}\n",
		version, &g.declarations, list(types), &g.setup, &g.body, list(values), list(types))
}

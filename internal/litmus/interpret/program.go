// Package interpret turns an MLIR program into threads for the checker. One front end
// reads every stage: OpenMP and the high-level dialects, the LLVM dialect, and LLVM IR
// that was imported back, with a model of the OpenMP runtime's calls.
//
// Each function is compiled to a flat list of closures over numbered registers, so a
// thread is only a stack of program counters and registers, which is cheap to copy.
package interpret

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// Options say how to read a module.
type Options struct {
	Major int   // of the LLVM that printed it
	Teams []int // the sizes to try, for a parallel region that does not state its own
	// Names gives the name of the value that a line of the source defines, or "". It may be nil.
	Names func(line int) string
}

// A Program is a compiled module. One goroutine at a time may check it.
type Program struct {
	Options
	// DependsOnTeam is set by a check whose outcomes hold only for the sizes in Teams.
	DependsOnTeam bool

	symbols   map[string]*mlir.Op
	functions map[string]*function
	asksWho   bool // whether anything asks for a thread's number or its team's size
	heap
}

// Compile prepares the module. What it does not support is reported if a thread comes to it.
func Compile(module *mlir.Op, options Options) *Program {
	p := &Program{Options: options, symbols: map[string]*mlir.Op{}, functions: map[string]*function{}, heap: newHeap()}
	var names []string
	for op := range module.All() {
		if name := strings.Trim(op.Properties.Get("sym_name"), `"`); name != "" {
			p.symbols[name], names = op, append(names, name)
			p.asksWho = p.asksWho || strings.HasPrefix(name, "omp_get_")
		}
	}
	for _, name := range names {
		if op := p.symbols[name]; strings.HasSuffix(op.Name, ".func") && len(op.Regions[0].Blocks) > 0 {
			p.functions[name] = compileFunction(p, op)
		}
	}
	return p
}

// Start returns the thread that runs main.
func (p *Program) Start() checker.Thread {
	main := p.functions["main"]
	if main == nil {
		main = &function{code: []instruction{func(*thread) { unsupported("there is no function main") }}, lines: []int{0}}
	}
	return &thread{program: p, frames: []frame{main.newFrame(nil)}, member: member{size: 1}, tasking: tasking{alone: true}}
}

// TeamsFor returns the sizes worth trying: small ones, and one with a thread for each section.
func TeamsFor(module *mlir.Op) []int {
	teams := []int{1, 2, 3}
	for op := range module.All() {
		if op.Name == "omp.section" && len(op.Block.Ops)-1 > slices.Max(teams) {
			teams = append(teams[:3], len(op.Block.Ops)-1)
		}
	}
	return teams
}

// symbol returns the name in a reference such as @f or @"a b".
func symbol(reference string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(reference), "@"), `"`)
}

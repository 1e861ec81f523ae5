// Package semantics turns an MLIR program into threads for the checker. One front end
// reads every stage: OpenMP and the high-level dialects, the LLVM dialect, and LLVM IR
// that was imported back, with a model of the OpenMP runtime's calls.
//
// Each function is compiled to a flat list of closures over numbered registers, so a
// thread is only a stack of program counters and registers, which is cheap to copy.
package semantics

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

// A Module is a compiled module. One goroutine at a time may check it.
type Module struct {
	Options
	// DependsOnTeam is set by a check whose outcomes hold only for the sizes in Teams.
	DependsOnTeam bool
	// FreezesPoison is set by a check that took one value where llvm.freeze may give any.
	FreezesPoison bool
	// IsLLVMIR is set if it has no parallel construct of MLIR's, so that LLVM's rules say what a data race is.
	IsLLVMIR bool

	symbols   map[string]*mlir.Op
	functions map[string]*function
	asksWho   bool // whether it calls the OpenMP runtime, which can tell threads and teams apart
	heap
}

// Compile prepares what main can reach. An operation that it does not support is reported if a thread comes to it,
// and an attribute or a declaration at once.
func Compile(module *mlir.Op, options Options) *Module {
	p := &Module{
		Options: options, IsLLVMIR: true,
		symbols: map[string]*mlir.Op{}, functions: map[string]*function{}, heap: newHeap(),
	}
	reached := p.reach(module)
	for _, declaration := range reached {
		p.asksWho = p.asksWho || isRuntimeRoutine(declaration)
		for op := range declaration.All() {
			p.IsLLVMIR = p.IsLLVMIR && op.Name != "omp.parallel" && op.Name != "omp.task" && op.Name != "scf.parallel"
		}
	}
	if refusal := admit(module, reached); refusal != nil {
		p.functions["main"] = refusal
		return p
	}
	for _, declaration := range reached {
		if hasBody(declaration) {
			p.functions[nameOf(declaration)] = compileFunction(p, declaration)
		}
	}
	return p
}

func nameOf(op *mlir.Op) string { return strings.Trim(op.Properties.Get("sym_name"), `"`) }

func isFunction(op *mlir.Op) bool { return op != nil && strings.HasSuffix(op.Name, ".func") }

func hasBody(op *mlir.Op) bool { return isFunction(op) && len(op.Regions[0].Blocks) > 0 }

func isRuntimeRoutine(op *mlir.Op) bool {
	return isFunction(op) && (strings.HasPrefix(nameOf(op), "omp_get_") || strings.HasPrefix(nameOf(op), "__kmpc_"))
}

// reach notes the module's symbols. It returns main and all that it refers to,
// and the operations of the module that have no name, and so may take effect unasked.
func (p *Module) reach(module *mlir.Op) (reached []*mlir.Op) {
	for op := range module.All() {
		if op.Parent() != module {
			continue
		}
		name := nameOf(op)
		if name != "" {
			p.symbols[name] = op
		}
		if name == "" || name == "main" {
			reached = append(reached, op)
		}
	}
	for i := 0; i < len(reached); i++ {
		for op := range reached[i].All() {
			for _, name := range referencesOf(op) {
				if declaration := p.symbols[name]; declaration != nil && !slices.Contains(reached, declaration) {
					reached = append(reached, declaration)
				}
			}
		}
	}
	return reached
}

func referencesOf(op *mlir.Op) (names []string) {
	for _, a := range op.Properties {
		if strings.HasPrefix(a.Value, "@") {
			names = append(names, symbol(a.Value))
		} else if strings.HasPrefix(a.Value, "[@") {
			for _, reference := range split(inside(a.Value)) {
				names = append(names, symbol(reference))
			}
		}
	}
	return names
}

// admit returns a main that stops at once, if a declaration or an attribute is not supported.
func admit(module *mlir.Op, declarations []*mlir.Op) (refusal *function) {
	at := module
	stopped := catch(func() {
		checkAttributes(module)
		for _, declaration := range declarations {
			at = declaration
			if _, known := knownProperties[at.Name]; !known || at.Name == module.Name {
				unsupported("the operation %s is not supported", at.Name)
			}
			if isFunction(at) && !hasBody(at) {
				continue // the model of the library stands for it
			}
			for at = range declaration.All() {
				if _, known := knownProperties[at.Name]; known || operations[at.Name] != nil {
					checkAttributes(at)
				}
			}
		}
	})
	if stopped == nil {
		return nil
	}
	return stopping(*stopped, at.Line())
}

func stopping(cause stop, line int) *function {
	return &function{code: []instruction{func(*thread) { panic(cause) }}, lines: []int{line}}
}

// Start returns the thread that runs main.
func (p *Module) Start() checker.Thread {
	main := p.functions["main"]
	if main == nil {
		main = stopping(stop{checker.Unsupported, "there is no function main"}, 0)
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

// Package semantics is an interpreter of MLIR, whose threads the checker runs. It reads every
// stage of lowering: OpenMP and the high-level dialects, the LLVM dialect, and LLVM IR that was
// imported back, with a model of libomp's calls.
//
// Each function is compiled to a flat list of closures over numbered registers, so a
// thread is only a stack of program counters and registers, which is cheap to copy.
// Methods of compiler run once, and the closures that they emit, which take a *thread,
// run in each execution.
//
// Each file defines some operations in its init, and testdata has a small program for each rule.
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
	// IsProgram is set for an ordinary program, whose outcome is its exit status and what it prints. See Ending.
	IsProgram bool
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

	symbols         map[string]*mlir.Op
	functions       map[string]*function
	entry           *function // that the first thread runs
	output          output
	hasExitHandlers bool
	leftovers       []leftover
	asksDefaultTeam bool // whether it calls what may need the default size of a team, within a region
	queriesRuntime  bool // whether it calls the OpenMP runtime, which can tell threads and teams apart
	heap
}

// Compile prepares what main can reach. An operation that it does not support is reported if a thread comes to it,
// and an attribute or a declaration at once.
func Compile(module *mlir.Op, options Options) *Module {
	m := &Module{
		Options:   options,
		IsLLVMIR:  true,
		symbols:   map[string]*mlir.Op{},
		functions: map[string]*function{},
		heap:      newHeap(),
	}
	reached := m.reachable(module)
	for _, declaration := range reached {
		m.queriesRuntime = m.queriesRuntime || tellsThreadsApart(declaration)
		m.hasExitHandlers = m.hasExitHandlers || strings.HasSuffix(nameOf(declaration), "atexit") ||
			declaration.Name == "llvm.mlir.global_dtors"
		m.asksDefaultTeam = m.asksDefaultTeam || needsDefaultTeam(declaration)
		for op := range declaration.All() {
			if op.Name == "omp.parallel" || op.Name == "omp.task" || op.Name == "scf.parallel" {
				m.IsLLVMIR = false
			}
		}
	}
	if stub := m.checkSupported(module, reached); stub != nil {
		m.entry = stub
		return m
	}
	defined := slices.DeleteFunc(reached, func(op *mlir.Op) bool { return !hasBody(op) })
	for i, op := range defined {
		m.functions[nameOf(op)] = &function{id: i + 1, definition: op}
	}
	for _, op := range defined {
		newCompiler(m, m.functions[nameOf(op)]).compileBody(op)
	}
	m.entry = m.functions["main"]
	if m.IsProgram && m.entry != nil {
		m.entry = m.compileStartup(module)
	}
	return m
}

func nameOf(op *mlir.Op) string { return strings.Trim(op.Properties.Get("sym_name"), `"`) }

func isFunction(op *mlir.Op) bool { return op != nil && strings.HasSuffix(op.Name, ".func") }

func hasBody(op *mlir.Op) bool { return isFunction(op) && len(op.Regions[0].Blocks) > 0 }

func tellsThreadsApart(op *mlir.Op) bool {
	name := nameOf(op)
	isRoutine := strings.HasPrefix(name, "omp_") && !strings.Contains(name, "lock")
	return isFunction(op) && (isRoutine || strings.HasPrefix(name, "__kmpc_")) || op.Properties.Has("thread_local_")
}

// needsDefaultTeam reports whether a declaration lets a thread within a region depend on the default size of a team.
// That must then be chosen before the region, so that all of its threads agree.
func needsDefaultTeam(op *mlir.Op) bool {
	name := strings.TrimSuffix(nameOf(op), "_")
	return slices.Contains([]string{"omp_get_max_threads", "omp_set_nested", "omp_set_max_active_levels"}, name)
}

// reachable notes the module's symbols. It returns main and all that it refers to,
// and the operations of the module that have no name, since those take effect without a reference.
func (m *Module) reachable(module *mlir.Op) (reached []*mlir.Op) {
	for op := range module.All() {
		if op.Parent() != module {
			continue
		}
		name := nameOf(op)
		if name != "" {
			m.symbols[name] = op
		}
		if name == "" || name == "main" {
			reached = append(reached, op)
		}
	}
	isReached := map[*mlir.Op]bool{m.symbols["main"]: true}
	for i := 0; i < len(reached); i++ {
		for op := range reached[i].All() {
			for _, name := range referencesOf(op) {
				if declaration := m.symbols[name]; declaration != nil && !isReached[declaration] {
					isReached[declaration] = true
					reached = append(reached, declaration)
				}
			}
		}
	}
	return reached
}

func referencesOf(op *mlir.Op) (names []string) {
	for _, a := range op.Properties {
		if strings.HasPrefix(a.Value, "@") && a.Name != "comdat" && a.Name != "personality" {
			names = append(names, symbol(a.Value))
		} else if strings.HasPrefix(a.Value, "[@") {
			for _, reference := range split(inside(a.Value)) {
				names = append(names, symbol(reference))
			}
		}
	}
	return names
}

// checkSupported returns a main that stops at once if a declaration or an attribute is not supported, or else nil.
func (m *Module) checkSupported(module *mlir.Op, declarations []*mlir.Op) *function {
	at := module // the operation to blame
	stopped := catch(func() {
		checkAttributes(module)
		for _, declaration := range declarations {
			at = declaration
			needsStartup := strings.HasPrefix(at.Name, "llvm.mlir.global_") && !m.IsProgram
			if _, known := knownProperties[at.Name]; !known || at.Name == module.Name || needsStartup {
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
	return stoppingFunction(*stopped, at.Line())
}

// stoppingFunction returns a function that does nothing but stop.
func stoppingFunction(cause stop, line int) *function {
	return &function{code: []instruction{func(*thread) { panic(cause) }}, lines: []int{line}}
}

// Start returns the thread that runs main.
func (m *Module) Start() checker.Thread {
	main := m.entry
	if main == nil {
		main = stoppingFunction(stop{kind: checker.Unsupported, reason: "there is no function main"}, 0)
	}
	return &thread{
		module:      m,
		frames:      []frame{main.newFrame(nil)},
		member:      member{size: 1},
		taskContext: taskContext{alone: true},
	}
}

// TeamsFor returns the sizes worth trying: small ones, and one with a thread for each section.
func TeamsFor(module *mlir.Op) []int {
	teams := []int{1, 2, 3}
	for op := range module.All() {
		if op.Name != "omp.section" {
			continue
		}
		if sections := len(op.Block.Ops) - 1; sections > slices.Max(teams) {
			teams = append(teams[:3], sections)
		}
	}
	return teams
}

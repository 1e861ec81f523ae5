// Package litmus tests how a toolchain lowers OpenMP, by the method of
// MLIR-MRacle: change a concurrent program in a way whose effect on its outcomes
// is known, lower and run both versions, and compare.
package litmus

import (
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/toolchain"
)

// Needs is what the job asks of a toolchain. A default build tree of LLVM has only
// the MLIR tools, which are what is tested.
var Needs = toolchain.Needs{
	Job: "litmus", Oldest: 19, Newest: 22,
	Own:        []toolchain.Component{toolchain.MLIROpt, toolchain.MLIRTranslate},
	Borrowable: []toolchain.Component{toolchain.Clang, toolchain.LibLLVM, toolchain.LibOMP},
}

// Extensions are those of the files that the job reads.
var Extensions = []string{".mlir", ".litmus"}

// maxProgramSize is far above any litmus test, and keeps the analyses quick.
const maxProgramSize = 1 << 20

// A Program is a litmus test that the verifier accepts.
type Program struct {
	Source   []byte
	Generic  string
	Observed []string // the names of an outcome's values
	// Threads is the team size from which no section has to wait for another's turn.
	Threads int
	// SizesTeams is set if it asks for a number of threads anywhere.
	SizesTeams bool
}

func readProgram(input files.Input) ([]byte, error) {
	source, err := input.Read()
	if len(source) > maxProgramSize {
		return nil, errs.Inputf("%s is larger than the limit of %d MiB for a litmus program", input.Path, maxProgramSize>>20)
	}
	return source, err
}

func readAsMLIR(input files.Input) ([]byte, error) {
	if !IsHerd(input) {
		return readProgram(input)
	}
	test, err := readHerd(input)
	if err != nil {
		return nil, err
	}
	if len(test.Observed) == 0 {
		return nil, errs.Inputf("%s has no outcome to compare; name registers or locations in an `exists` or `locations` clause", input.Path)
	}
	return test.MLIR(), nil
}

// Load reads and checks a program. One of herd's tests becomes OpenMP first.
func Load(ctx context.Context, session *toolchain.Session, input files.Input) (Program, error) {
	source, err := readAsMLIR(input)
	if err != nil {
		return Program{}, err
	}
	generic, err := toolchain.Memo(session.Host, []string{"litmus.generic", string(source)}, func() (string, error) {
		return lower.Generic(ctx, session.Toolchain, input.Path, source)
	})
	if err != nil {
		return Program{}, err
	}
	module, err := mlir.Parse(generic)
	if err != nil {
		return Program{}, errs.Inputf("%s cannot be read in generic form: %w", input.Path, err)
	}
	program := Program{Source: source, Generic: generic, Threads: 2}
	for op := range module.All() {
		if op.Name == "omp.section" {
			program.Threads = max(program.Threads, len(op.Block.Ops)-1) // all but the terminator
		}
		program.SizesTeams = program.SizesTeams || sizesTeam(op)
		if retakesItsLock(op) {
			return Program{}, errs.Inputf("%s deadlocks on line %d, where a critical is inside another of the same name; OpenMP forbids that", input.Path, op.Line())
		}
	}
	main, results := lower.Entry(module)
	if main == nil {
		return Program{}, errs.Inputf("%s needs a `func.func @main()` or `llvm.func @main()` that takes nothing and returns the outcome", input.Path)
	}
	program.Observed = observed(main, len(results), source)
	return program, nil
}

func sizesTeam(op *mlir.Op) bool {
	isCount := func(v *mlir.Value) bool { return v.Type != "i1" && strings.HasPrefix(string(v.Type), "i") }
	return op.Name == "omp.parallel" && slices.ContainsFunc(op.Operands, isCount) ||
		strings.HasSuffix(op.Properties.Get("callee"), "_num_threads") && len(op.Operands) > 0
}

// retakesItsLock finds a mistake that the verifier lets through, and that would
// pass for a hang caused by the toolchain.
func retakesItsLock(op *mlir.Op) bool {
	const critical = "omp.critical"
	for outer := op.Enclosing(critical); op.Name == critical && outer != nil; outer = outer.Enclosing(critical) {
		if outer.Properties.Get("name") == op.Properties.Get("name") {
			return true
		}
	}
	return false
}

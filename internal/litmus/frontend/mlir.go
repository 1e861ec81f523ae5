package frontend

// mlir-opt parses and verifies the text. This file then reads the generic form that it prints, for
// what the verifier lets through and for what running the program needs to know.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/toolchain"
)

func parseMLIR(ctx context.Context, session *toolchain.Session, path string, text []byte) (SourceProgram, error) {
	generic, err := toolchain.Memo(session.Host, []string{"litmus.generic", string(text)}, func() (string, error) {
		return lower.Generic(ctx, session.Toolchain, path, text)
	})
	if err != nil {
		return SourceProgram{}, err
	}
	module, err := mlir.Parse(generic)
	if err != nil {
		return SourceProgram{}, errs.Inputf("%s cannot be read in generic form: %w", path, err)
	}
	program := SourceProgram{Text: text, Generic: generic, Threads: 2}
	for op := range module.All() {
		if op.Name == "omp.section" {
			program.Threads = max(program.Threads, len(op.Block.Ops)-1) // all but the terminator
		}
		if sizesTeam(op) {
			program.SizesTeams = true
		}
		if retakesItsLock(op) {
			return SourceProgram{}, errs.Inputf(
				"%s deadlocks on line %d, where a critical is inside another of the same name; OpenMP forbids that",
				path, op.Line())
		}
	}
	main, results := lower.Entry(module)
	if main == nil {
		return SourceProgram{}, errs.Inputf(
			"%s needs a `func.func @main()` or `llvm.func @main()` that takes nothing and returns the outcome", path)
	}
	program.Observed = resultNames(main, len(results), text)
	return program, nil
}

func sizesTeam(op *mlir.Op) bool {
	if op.Name == "omp.parallel" {
		isCount := func(v *mlir.Value) bool { return v.Type != "i1" && strings.HasPrefix(string(v.Type), "i") }
		return slices.ContainsFunc(op.Operands, isCount)
	}
	return strings.HasSuffix(op.Properties.Get("callee"), "_num_threads") && len(op.Operands) > 0
}

// retakesItsLock finds a mistake that the verifier lets through, and that would
// pass for a hang caused by the toolchain.
func retakesItsLock(op *mlir.Op) bool {
	const critical = "omp.critical"
	if op.Name != critical {
		return false
	}
	for outer := op.Enclosing(critical); outer != nil; outer = outer.Enclosing(critical) {
		if outer.Properties.Get("name") == op.Properties.Get("name") {
			return true
		}
	}
	return false
}

var valueName = lazy.Regexp(`%[\w$.#-]+`)

// resultNames returns the names under which main's last return has its values.
func resultNames(main *mlir.Op, count int, text []byte) (names []string) {
	lines := strings.Split(string(text), "\n")
	for op := range main.All() {
		if op.Name == "func.return" || op.Name == "llvm.return" {
			line := min(max(op.Line(), 1), len(lines))
			_, operands, _ := strings.Cut(lines[line-1], "return")
			names = valueName().FindAllString(operands, len(op.Operands))
		}
	}
	if len(names) != count {
		names = make([]string, count)
		for i := range names {
			names[i] = fmt.Sprint("result", i)
		}
	}
	return names
}

package litmus

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/exact"
	"github.com/irsift/irsift/internal/litmus/frontend/herd"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/toolchain"
)

// IsHerd reports whether the file is one of herd's tests, which can be checked with no LLVM.
func IsHerd(input files.Input) bool { return filepath.Ext(input.Path) == ".litmus" }

// A Question asks for exact outcomes.
type Question struct {
	Model  *checker.Model
	Teams  []int // nil for small ones
	Budget int
}

// An Answer is all that one program can do.
type Answer struct {
	File     string    `json:"file"`
	Observed []string  `json:"observed"`
	Outcomes [][]int64 `json:"outcomes"`
	Racy     bool      `json:"racy"`
	// Complete is set if those are all the outcomes, or a race leaves none.
	Complete bool   `json:"complete"`
	Reason   string `json:"reason,omitempty"`
	Witness  string `json:"witness,omitempty"`    // of a race, a deadlock or undefined behaviour
	Teams    []int  `json:"team_sizes,omitempty"` // if the outcomes hold only for these
}

// Answer checks one program.
func (q Question) Answer(ctx context.Context, session *toolchain.Session, input files.Input) (Answer, error) {
	check := q.checkMLIR
	if IsHerd(input) {
		check = q.checkHerd
	}
	observed, set, err := check(ctx, session, input)
	answer := Answer{
		File: input.Path, Observed: observed, Outcomes: set.Outcomes, Racy: set.Racy(),
		Complete: set.Racy() || set.Reason() == "", Reason: set.Reason(), Teams: set.Teams,
	}
	if set.Flaw != nil {
		answer.Witness = set.Flaw.Witness.String()
	}
	return answer, err
}

func (q Question) checkHerd(ctx context.Context, _ *toolchain.Session, input files.Input) ([]string, exact.Set, error) {
	test, err := readHerd(input)
	if err != nil {
		return nil, exact.Set{}, err
	}
	result, err := checker.Check(ctx, test.Start(), checker.Options{Model: q.Model, Budget: q.Budget})
	return test.Observed, exact.Set{Result: result}, err
}

func readHerd(input files.Input) (*herd.Test, error) {
	text, err := readProgram(input)
	if err != nil {
		return nil, err
	}
	return herd.Parse(input.Path, text)
}

func (q Question) checkMLIR(ctx context.Context, session *toolchain.Session, input files.Input) ([]string, exact.Set, error) {
	program, err := Load(ctx, session, input)
	if err != nil {
		return nil, exact.Set{}, err
	}
	set, err := exact.Source{Generic: program.Generic, Text: program.Source, Major: session.Major(), Teams: q.Teams, Budget: q.Budget}.Outcomes(ctx, q.Model)
	return program.Observed, set, err
}

var valueName = regexp.MustCompile(`%[\w$.#-]+`)

// observed returns the names under which main's last return has its values.
func observed(main *mlir.Op, count int, source []byte) (names []string) {
	lines := strings.Split(string(source), "\n")
	for op := range main.All() {
		if op.Name == "func.return" || op.Name == "llvm.return" {
			_, statement, _ := strings.Cut(lines[min(max(op.Line(), 1), len(lines))-1], "return")
			names = valueName.FindAllString(statement, len(op.Operands))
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

package run

// `litmus outcomes` asks the checker what a program may do, and tests no toolchain.

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/frontend"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Query asks for exact outcomes.
type Query struct {
	model  *checker.Model
	teams  []int
	budget int
	flags  []string // for the compiler of a whole program
}

// NewQuery checks the flags. With no team sizes, small ones are tried.
func NewQuery(modelName string, teams []int, budget int, compilerFlags []string) (Query, error) {
	model, err := checker.FindModel(modelName)
	if err != nil {
		return Query{}, err
	}
	if slices.ContainsFunc(teams, func(size int) bool { return size < 1 || size > native.MaxTeam }) {
		return Query{}, errs.Inputf("--team-sizes must be from 1 to %d", native.MaxTeam)
	}
	return Query{model: model, teams: teams, budget: budget, flags: compilerFlags}, nil
}

// NeedsToolchain reports whether it takes LLVM to answer for the inputs.
func (Query) NeedsToolchain(inputs []files.Input) bool {
	return slices.ContainsFunc(inputs, func(input files.Input) bool { return !frontend.IsHerd(input) })
}

// An Answer is all that one program can do.
type Answer struct {
	File     string    `json:"file"`
	Observed []string  `json:"observed"`
	Outcomes [][]int64 `json:"outcomes"`
	// A whole program has these in place of Observed and Outcomes.
	Endings []driver.Ending `json:"outputs,omitzero"`
	Racy    bool            `json:"racy"`
	// Complete is set if those are all the outcomes, or a race leaves none.
	Complete bool   `json:"complete"`
	Reason   string `json:"reason,omitempty"`
	Witness  string `json:"witness,omitempty"`    // of a race, a deadlock or undefined behaviour
	Teams    []int  `json:"team_sizes,omitempty"` // if the outcomes hold only for these
}

// Answer checks one program. One of herd's tests is checked as it is written.
func (q Query) Answer(ctx context.Context, session *toolchain.Session, input files.Input) (Answer, error) {
	if frontend.IsHerd(input) {
		return q.answerHerd(ctx, input)
	}
	if driver.LanguageOf(input.Path) != driver.MLIR {
		return q.answerProgram(ctx, session, input)
	}
	program, err := frontend.Load(ctx, session, input)
	if err != nil {
		return Answer{}, err
	}
	source := validate.Source{
		Generic: program.Generic, Text: program.Text, Major: session.Major(), Teams: q.teams, Budget: q.budget,
	}
	set, err := source.Outcomes(ctx, q.model)
	return newAnswer(input.Path, program.Observed, set), err
}

func (q Query) answerProgram(ctx context.Context, session *toolchain.Session, input files.Input) (Answer, error) {
	program, err := validate.LoadProgram(ctx, session.Toolchain, input, q.flags)
	if err != nil {
		return Answer{}, err
	}
	var set validate.Set
	err = driver.With(session.Toolchain, program, func(build *driver.Build) (err error) {
		source := validate.Source{Major: session.Major(), Teams: q.teams, Budget: q.budget}
		set, err = source.ProgramOutcomes(ctx, build, q.model)
		return err
	})
	answer := newAnswer(input.Path, []string{}, set)
	answer.Outcomes = [][]int64{}
	answer.Endings = []driver.Ending{}
	for _, outcome := range set.Outcomes {
		answer.Endings = append(answer.Endings, validate.EndingOf(outcome))
	}
	return answer, err
}

func (q Query) answerHerd(ctx context.Context, input files.Input) (Answer, error) {
	test, err := frontend.ReadHerd(input)
	if err != nil {
		return Answer{}, err
	}
	result, err := checker.Check(ctx, test.Start(), checker.Options{Model: q.model, Budget: q.budget})
	return newAnswer(input.Path, test.Observed, validate.Set{Result: result}), err
}

func newAnswer(file string, observed []string, set validate.Set) Answer {
	answer := Answer{
		File:     file,
		Observed: observed,
		Outcomes: set.Outcomes,
		Racy:     set.Racy(),
		Complete: set.Racy() || set.Reason() == "",
		Reason:   set.Reason(),
		Teams:    set.Teams,
	}
	if set.Flaw != nil {
		answer.Witness = set.Flaw.Witness.String()
	}
	return answer
}

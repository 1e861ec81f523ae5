package validate

// A whole program has no set of its own, since the checker cannot read its source. The first stage stands for that.

import (
	"context"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/semantics"
)

// EndingOf takes an outcome of a whole program.
func EndingOf(outcome []int64) driver.Ending {
	printed, status := semantics.Ending(outcome)
	return driver.Ending{Printed: printed, Status: status}
}

// Rejection is the error for a program of the user's that does not compile.
func Rejection(program driver.Program, problem *lower.Problem) error {
	return errs.Inputf("%s does not compile:\n%s", program.Name, problem.Details)
}

// ProgramOutcomes returns what a whole program may do, as the front end has compiled it at -O0. The
// source gives only the checker's settings. LLVM IR comes first, since it has the choices that libomp makes.
func (s Source) ProgramOutcomes(ctx context.Context, build *driver.Build, model *checker.Model) (set Set, err error) {
	if _, err := build.ChooseVersion(ctx); err != nil {
		return set, err
	}
	stages, err := build.Unoptimised(ctx)
	if err != nil {
		return set, err
	}
	stage := stages.Named(lower.Translated)
	if driver.IsRejection(stage.Problem) {
		return set, Rejection(build.Program, stage.Problem)
	}
	if stage.Problem != nil && stages[0].Problem == nil {
		stage = stages[0]
	}
	if stage.Problem != nil {
		set.Outcomes = [][]int64{}
		set.Incomplete = stage.Problem.Blame + " fails on it: " + stage.Problem.Message
		return set, nil
	}
	s.Generic = stage.Generic
	s.IsProgram = true
	return s.Outcomes(ctx, model)
}

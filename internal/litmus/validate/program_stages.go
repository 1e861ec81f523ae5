package validate

// A whole program has no set of its own, since the checker cannot read its source. The first stage stands for that.

import (
	"context"
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/semantics"
	"github.com/irsift/irsift/internal/toolchain"
)

// EndingOf takes an outcome of a whole program.
func EndingOf(outcome []int64) driver.Ending {
	printed, status := semantics.Ending(outcome)
	return driver.Ending{Printed: printed, Status: status}
}

func outcomeOf(ending driver.Ending) []int64 {
	outcome := []int64{int64(ending.Status)}
	for _, character := range []byte(ending.Printed) {
		outcome = append(outcome, int64(character))
	}
	return outcome
}

// rejection is the error for a program of the user's that only a later step than its check for errors turns down.
func rejection(problem *lower.Problem) error {
	if driver.FailedToLink(problem) {
		return errs.Inputf("it does not link: %s", problem.Details)
	}
	return errs.Inputf("it does not compile: %s", problem.Details)
}

// LoadProgram reads a user's file, and gives it a version of OpenMP under which its front end finds no error.
func LoadProgram(
	ctx context.Context, tools *toolchain.Toolchain, input files.Input, flags []string,
) (driver.Program, error) {
	program, err := driver.Read(input, flags)
	if err != nil {
		return program, err
	}
	err = driver.With(tools, program, func(build *driver.Build) error {
		problem, err := build.ChooseVersion(ctx)
		program = build.Program
		if driver.IsRejection(problem) {
			return errs.Inputf("%s does not compile:\n%s", input.Path, problem.Details)
		}
		return err
	})
	return program, err
}

// ProgramOutcomes returns what a whole program may do, as the front end has compiled it at -O0. The
// source gives only the checker's settings. LLVM IR comes first, since it has the choices that libomp makes.
func (s Source) ProgramOutcomes(ctx context.Context, build *driver.Build, model *checker.Model) (set Set, err error) {
	stages, err := build.Unoptimised(ctx)
	if err != nil {
		return set, err
	}
	stage := stages.Named(lower.Translated)
	if driver.IsRejection(stage.Problem) {
		return set, rejection(stage.Problem)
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

// checkStages finds the first stage that is wrong. The first that the checker can follow is the reference of
// the others.
func (c *programCheck) checkStages(ctx context.Context) error {
	stages, err := c.build.Unoptimised(ctx)
	if err != nil {
		return err
	}
	for _, stage := range stages {
		if err := c.checkStage(ctx, stage, driver.O0); err != nil || c.Failure != nil || c.IsFlawed {
			return err
		}
	}
	if c.reference == nil {
		return nil
	}
	c.IsExact = true
	optimised, err := c.build.Optimised(ctx)
	if err != nil {
		return err
	}
	if err := c.checkStage(ctx, optimised, driver.O2); err != nil || c.Failure == nil || c.IsQuick {
		return err
	}
	pass, err := c.build.BisectStage(ctx, func(stage lower.Stage) (bool, error) {
		problem, err := c.reference.compare(ctx, stage)
		return problem != nil, err
	})
	c.blameStage(c.blameAtO2(pass))
	return err
}

func (c *programCheck) blameStage(blame string) {
	c.Failure.Details = strings.ReplaceAll(c.Failure.Details, "After "+c.Failure.Blame, "After "+blame)
	c.Failure.Blame = blame
}

func (c *programCheck) checkStage(ctx context.Context, stage lower.Stage, level driver.Level) error {
	if stage.Problem != nil { // with flags that only the checker needs, since the program has linked
		c.leaveUnchecked(fmt.Sprintf("the stage %q: %s: %s", stage.Name, stage.Problem.Blame, stage.Problem.Message))
		return nil
	}
	check := c.checkAgainstReference
	if c.reference == nil {
		check = c.checkFirstStage
	}
	problem, isComplete, err := check(ctx, stage)
	if problem == nil || err != nil {
		if isComplete && level == driver.O0 {
			c.cleared = stage.Name
		}
		return err
	}
	if problem.Kind == Forbidden && problem.Outcome != nil {
		problem.Message = "gives a wrong result"
	}
	c.Failure = &ProgramFailure{Problem: *problem, Level: level, Expected: c.describeExpected()}
	c.blameStage(c.blameFor(stage))
	return nil
}

// blameFor allows for the stage before a wrong one being unchecked.
func (c *programCheck) blameFor(stage lower.Stage) string {
	if stage.Blame == driver.Translation && c.cleared != lower.Lowered {
		return "flang or its " + driver.Translation
	}
	return stage.Blame
}

func (c *programCheck) checkAgainstReference(
	ctx context.Context, stage lower.Stage,
) (problem *lower.Problem, isComplete bool, err error) {
	c.reference.Unchecked = nil
	problem, err = c.reference.compare(ctx, stage)
	for _, reason := range c.reference.Unchecked {
		c.leaveUnchecked(reason)
	}
	return problem, c.reference.Unchecked == nil, err
}

// checkFirstStage has only the expected outputs to go by. A flaw is the program's, unless that is known to have none.
func (c *programCheck) checkFirstStage(
	ctx context.Context, stage lower.Stage,
) (problem *lower.Problem, isComplete bool, err error) {
	exact, err := NewOracle(ctx, Source{Generic: stage.Generic, Major: c.major, Budget: c.Budget, IsProgram: true})
	if err != nil {
		return nil, false, err
	}
	allowed := exact.Allowed
	switch {
	case allowed.Flaw != nil && c.IsCorrect:
		return addedFlaw(stage.Blame, allowed), true, nil
	case allowed.Flaw != nil:
		c.IsFlawed = true
		c.leaveUnchecked(allowed.Reason())
		if allowed.Flaw.Kind == checker.UndefinedBehaviour {
			c.leftUndefined = c.blameFor(stage)
		}
		return nil, false, nil
	}
	for _, outcome := range allowed.Outcomes {
		if c.expected != nil && !EndingOf(outcome).IsAmong(c.expected...) {
			problem, err = c.explainUnexpected(ctx, exact, stage, outcome)
			return problem, true, err
		}
	}
	if allowed.Incomplete != "" {
		c.leaveUnchecked(fmt.Sprintf("the stage %q: %s", stage.Name, allowed.Incomplete))
		return nil, false, nil
	}
	exact.Budget *= 4 // as for any source
	c.reference = exact
	return nil, true, nil
}

func (c *programCheck) explainUnexpected(
	ctx context.Context, exact *Oracle, stage lower.Stage, outcome []int64,
) (*lower.Problem, error) {
	module, err := exact.compile(stage.Generic)
	if err != nil {
		return nil, err
	}
	options := checker.Options{Model: checker.RC11, Budget: c.Budget, UnusedReads: module.IsLLVMIR, Explain: true}
	explained, err := checker.Check(ctx, module.Start(), options)
	problem := exact.addedOutcome(stage.Blame, outcome, explained.Witness(outcome))
	_, problem.Details, _ = strings.Cut(problem.Details, "\n") // the first line has the stage's own set
	return problem, err
}

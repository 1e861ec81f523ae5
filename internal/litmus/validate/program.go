package validate

// A whole program is judged from above its front end: by its `expect:` lines, or else, if the checker finds it
// free of races, by the agreement of its stages and its native runs. GCC is only a second opinion.

import (
	"cmp"
	"context"
	"time"

	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/toolchain"
)

// ProgramOptions say how thoroughly to validate a whole program.
type ProgramOptions struct {
	Teams []int `json:"teams"` // the default sizes for native runs, of which there are none if it is empty
	// Runs is the most for each level and team size. Those after the first stop when any RunTime is spent.
	Runs      int           `json:"runs"`
	RunTime   time.Duration `json:"run_time"`
	RunLimit  time.Duration `json:"run_limit"` // after which one run hangs
	NoChecker bool          `json:"no_checker,omitempty"`
	Budget    int           `json:"budget,omitempty"`
	// IsCorrect is set for a program that is known to be valid, with no race or undefined behaviour.
	IsCorrect bool `json:"correct,omitempty"`
	// IsQuick leaves out what only narrows the blame, and the second opinion.
	IsQuick bool `json:"quick,omitempty"`
}

// DefaultProgramOptions suit a user's program. The budget is low, since each that is too large spends all of it.
var DefaultProgramOptions = ProgramOptions{
	Teams: []int{2, 3}, Runs: 100, RunTime: time.Second / 4, RunLimit: time.Minute, Budget: 1_000_000,
}

// A ProgramFailure is the first thing that goes wrong with a whole program.
type ProgramFailure struct {
	lower.Problem
	Level driver.Level `json:"level"`
	// ToolFailed is set if the compiler crashed, hung or made invalid IR.
	ToolFailed bool `json:"tool_failed,omitempty"`
	// IsDoubtful is set if the program itself, or the checker, may be at fault.
	IsDoubtful bool `json:"doubtful,omitempty"`

	Expected string `json:"expected,omitempty"` // which completes "the program"
	// Actual is a native run that went wrong, if any did, and Team its default size.
	Actual *driver.Ending `json:"actual,omitempty"`
	Team   int            `json:"team,omitempty"`
	// WrongRuns is how many were like that, among the Runs of its level and team.
	WrongRuns int `json:"wrong_runs,omitempty"`
	Runs      int `json:"runs,omitempty"`

	SecondOpinion string `json:"second_opinion,omitempty"` // a sentence
}

// An Observation is an ending that native runs had.
type Observation struct {
	driver.Ending
	Level driver.Level `json:"level"`
	Team  int          `json:"team"`
	Count int          `json:"count"`
}

// A ProgramResult is what validation found out about a whole program.
type ProgramResult struct {
	Failure *ProgramFailure `json:"failure,omitempty"`
	// Untested says why there is no verdict, and Unchecked what a verdict leaves out.
	Untested  string   `json:"untested,omitempty"`
	Unchecked []string `json:"unchecked,omitempty"`
	// IsExact is set if the checker knows all that the program can do at -O0, and IsFlawed if that is to go wrong.
	IsExact  bool          `json:"exact,omitempty"`
	IsFlawed bool          `json:"flawed,omitempty"`
	Seen     []Observation `json:"seen,omitempty"`
}

// WhyUnjudged says why nothing could tell a wrong output of the program from a right one, or returns "".
func (r ProgramResult) WhyUnjudged(program driver.Program) string {
	if r.Failure != nil || r.IsExact || program.Expected() != nil {
		return ""
	}
	if len(r.Unchecked) == 0 {
		return "it has no `expect:` line"
	}
	return "it has no `expect:` line, and the checker has no answer: " + r.Unchecked[len(r.Unchecked)-1]
}

// A programCheck is the validation of one program, as it goes on.
type programCheck struct {
	ProgramResult
	ProgramOptions
	build    *driver.Build
	major    int
	expected []string

	reference *Oracle         // of the first stage that the checker can follow
	cleared   lower.StageName // the last stage at -O0 that it has found right
	// leftUndefined is what made a first stage that has undefined behaviour, which may also be the program's own.
	leftUndefined string
}

// Program validates a whole program. One that does not compile is bad input.
func Program(
	ctx context.Context, tools *toolchain.Toolchain, program driver.Program, options ProgramOptions,
) (result ProgramResult, err error) {
	err = driver.With(tools, program, func(build *driver.Build) error {
		c := &programCheck{ProgramOptions: options, build: build, major: tools.Major(), expected: program.Expected()}
		err := c.run(ctx)
		result = c.ProgramResult
		return err
	})
	return result, err
}

func (c *programCheck) run(ctx context.Context) error {
	executables := map[driver.Level]driver.Executable{}
	for _, level := range driver.Levels {
		executable, problem, err := c.build.Link(ctx, level)
		if err != nil {
			return err
		}
		if problem != nil {
			return c.noteToolProblem(ctx, level, problem)
		}
		executables[level] = executable
	}
	if !c.NoChecker {
		if err := c.checkStages(ctx); err != nil {
			return err
		}
	}
	for _, level := range driver.Levels {
		seen, err := c.sample(ctx, executables[level], level)
		if err != nil {
			return err
		}
		c.Seen = append(c.Seen, seen...)
	}
	if err := c.judgeRuns(ctx); err != nil {
		return err
	}
	if c.IsQuick {
		return nil
	}
	return c.askGCC(ctx)
}

func (c *programCheck) frontEnd() string { return string(c.build.Language().FrontEnd()) }

// blameAtO2 takes the pass that bisecting has found. If the failure needs none, the front end is left.
func (c *programCheck) blameAtO2(pass string) string {
	return cmp.Or(pass, c.frontEnd()+" at "+string(driver.O2))
}

func (c *programCheck) noteToolProblem(ctx context.Context, level driver.Level, problem *lower.Problem) (err error) {
	switch {
	case c.IsCorrect && driver.FailedToLink(problem):
		problem.Kind = lower.InvalidIR
	case driver.IsRejection(problem):
		return rejection(problem)
	case problem.IsUnsupported():
		c.Untested = problem.Blame + " says: " + problem.Message
		return nil
	}
	c.Failure = &ProgramFailure{Problem: *problem, Level: level, ToolFailed: true, IsDoubtful: problem.IsOutOfMemory()}
	if c.IsQuick {
		return nil
	}
	if c.Failure.Blame, err = c.build.BlameToolFailure(ctx, level, problem); err != nil {
		return err
	}
	return c.askGCC(ctx)
}

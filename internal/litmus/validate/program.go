package validate

// A whole program is judged from above its front end: by its `expect:` lines, or else, if the checker finds it
// free of races, by the agreement of its stages and its native runs. GCC is only a second opinion.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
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

// DefaultProgramOptions suit a user's program.
var DefaultProgramOptions = ProgramOptions{
	Teams: []int{2, 3}, Runs: 100, RunTime: time.Second / 4, RunLimit: time.Minute,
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

func (c *programCheck) noteToolProblem(ctx context.Context, level driver.Level, problem *lower.Problem) (err error) {
	switch {
	case c.IsCorrect && driver.FailedToLink(problem):
		problem.Kind = lower.InvalidIR
	case driver.IsRejection(problem):
		return rejection(c.build.Program, problem)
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

// sample runs an executable under each size of team.
func (c *programCheck) sample(
	ctx context.Context, executable driver.Executable, level driver.Level,
) (seen []Observation, err error) {
	for _, team := range c.Teams {
		start := time.Now()
		hasTime := func() bool { return c.RunTime == 0 || time.Since(start) < c.RunTime }
		for runs := 0; runs == 0 || runs < c.Runs && hasTime(); runs++ {
			ending, err := executable.Run(ctx, driver.Run{Team: team, Limit: c.RunLimit})
			if err != nil {
				return nil, err
			}
			i := slices.IndexFunc(seen, func(o Observation) bool { return o.Team == team && o.IsLike(ending) })
			if i < 0 {
				i = len(seen)
				seen = append(seen, Observation{Ending: ending, Level: level, Team: team})
			}
			seen[i].Count++
			if ending.Failure != nil && ending.Failure.Kind != worker.Crash { // which would take as long again
				return seen, nil
			}
		}
	}
	return seen, nil
}

// forbids reports whether a native ending is known to be wrong.
func (c *programCheck) forbids(ctx context.Context, o Observation) (bool, error) {
	switch {
	case c.expected != nil:
		return !o.IsAmong(c.expected...), nil
	case c.reference == nil:
		return false, nil
	case o.Failure != nil:
		return o.Failure.Kind != worker.OutOfMemory, nil
	}
	exact, err := c.reference.oracleForTeam(ctx, c.reference.Allowed, o.Team)
	if err != nil {
		return false, err
	}
	forbidden, inconclusive, err := exact.forbids(ctx, outcomeOf(o.Ending))
	if inconclusive != "" {
		c.leaveUnchecked(fmt.Sprintf("native runs with a team of %d: %s", o.Team, inconclusive))
	}
	return forbidden, err
}

func (c *programCheck) leaveUnchecked(reason string) {
	if !slices.Contains(c.Unchecked, reason) {
		c.Unchecked = append(c.Unchecked, reason)
	}
}

// describeExpected completes "the program".
func (c *programCheck) describeExpected() string {
	const most = 8
	var allowed []string
	for _, output := range c.expected {
		allowed = append(allowed, driver.Ending{Printed: output}.String())
	}
	if c.expected == nil {
		for _, outcome := range c.reference.Allowed.Outcomes[:min(most, len(c.reference.Allowed.Outcomes))] {
			allowed = append(allowed, EndingOf(outcome).String())
		}
	}
	return strings.Join(allowed, ", or ")
}

// judgeRuns adds the first native run that went wrong to the checker's failure, or makes a failure of it.
func (c *programCheck) judgeRuns(ctx context.Context) error {
	for _, o := range c.Seen {
		forbidden, err := c.forbids(ctx, o)
		if err != nil {
			return err
		}
		if forbidden {
			return c.noteWrongRun(ctx, o)
		}
	}
	if c.expected == nil && c.reference == nil && !c.IsFlawed {
		c.compareLevels()
	}
	return nil
}

func (c *programCheck) noteWrongRun(ctx context.Context, o Observation) (err error) {
	problem := lower.Problem{Kind: Forbidden, Message: "gives a wrong result"}
	if o.Failure != nil {
		problem = lower.Problem{
			Kind: string(o.Failure.Kind), Message: "gives a program that " + o.String(), Details: o.Failure.Stderr,
		}
	}
	wrongStage := c.Failure
	c.Failure = &ProgramFailure{
		Problem: problem, Expected: c.describeExpected(), IsDoubtful: c.IsFlawed || problem.IsOutOfMemory(),
	}
	c.noteActual(o)
	if wrongStage != nil {
		c.Failure.Blame = wrongStage.Blame
		c.Failure.Details = strings.TrimSpace(wrongStage.Details + "\n\n" + problem.Details)
		c.Failure.Witness = wrongStage.Witness
		return nil
	}
	if c.IsFlawed {
		c.Failure.Details = strings.TrimSpace("As compiled, " + c.Unchecked[len(c.Unchecked)-1] + ".\n\n" + problem.Details)
	}
	c.Failure.Blame, err = c.blameRun(ctx, o)
	return err
}

// noteActual gives the failure the runs that show it.
func (c *programCheck) noteActual(wrong Observation) {
	f := c.Failure
	f.Actual = &wrong.Ending
	f.Level = wrong.Level
	f.Team = wrong.Team
	f.WrongRuns = wrong.Count
	for _, o := range c.Seen {
		if o.Level == wrong.Level && o.Team == wrong.Team {
			f.Runs += o.Count
		}
	}
}

// blameRun is for a native run that went wrong where the checker found no stage wrong.
func (c *programCheck) blameRun(ctx context.Context, o Observation) (string, error) {
	frontEnd := string(c.build.Language().FrontEnd())
	switch {
	case o.Level == driver.O0 && c.cleared == lower.Translated:
		return afterIR, nil
	case o.Level == driver.O0 && c.cleared == lower.Lowered:
		return driver.Translation + orLater, nil
	case o.Level == driver.O0 || c.IsQuick:
		return frontEnd + orLater, nil
	}
	pass, err := c.build.BisectPasses(ctx, func(flags []string) (fails bool, err error) {
		executable, problem, err := c.build.Link(ctx, o.Level, flags...)
		if problem != nil || err != nil {
			return false, err
		}
		seen, err := c.sample(ctx, executable, o.Level)
		for _, other := range seen {
			if err == nil && !fails {
				fails, err = c.forbids(ctx, other)
			}
		}
		return fails, err
	})
	if pass != "" { // which may only have uncovered what the front end left undefined
		pass += " or earlier"
	}
	return cmp.Or(pass, frontEnd+" at "+string(driver.O2)), err
}

// steadyEnding returns the one that all the runs of a level and a team had, or nil.
func (c *programCheck) steadyEnding(level driver.Level, team int) (steady *Observation) {
	for i, o := range c.Seen {
		if o.Level != level || o.Team != team {
			continue
		}
		if steady != nil {
			return nil
		}
		steady = &c.Seen[i]
	}
	return steady
}

// compareLevels is for a program that may have a race, so a difference is only suspect.
func (c *programCheck) compareLevels() {
	const fewestRuns = 3 // since an output that has a time in it may well repeat once
	for _, team := range c.Teams {
		plain := c.steadyEnding(driver.O0, team)
		optimised := c.steadyEnding(driver.O2, team)
		if plain == nil || optimised == nil || plain.Count < fewestRuns || plain.IsLike(optimised.Ending) {
			continue
		}
		c.Failure = &ProgramFailure{
			Problem: lower.Problem{
				Kind: Forbidden, Blame: driver.Optimiser + " or earlier", Message: "may change the result",
				Details: "A race or undefined behaviour in the program can also be the cause.",
			},
			IsDoubtful: true, Expected: plain.String() + ", as it does at -O0",
		}
		c.noteActual(*optimised)
		return
	}
}

// askGCC quotes its result in a failure. Without one, a program that only GCC brings to success is suspect.
func (c *programCheck) askGCC(ctx context.Context) error {
	team := 2
	var failed *Observation
	if len(c.Teams) > 0 {
		team = c.Teams[0]
		failed = c.steadyEnding(driver.O0, team)
	}
	isSuspect := failed != nil && (failed.Status != 0 || failed.Failure != nil) && !c.IsFlawed
	if c.Failure == nil && !isSuspect || len(c.Teams) == 0 {
		return nil
	}
	if c.Failure != nil {
		team = cmp.Or(c.Failure.Team, team)
	}
	executable, name, err := c.build.LinkWithGCC(ctx)
	if name == "" || err != nil {
		return err
	}
	ending, err := executable.Run(ctx, driver.Run{Team: team, Limit: c.RunLimit})
	if c.Failure == nil && ending.Status == 0 && ending.Failure == nil {
		blame := string(c.build.Language().FrontEnd()) + orLater
		c.Failure = &ProgramFailure{
			Problem:    lower.Problem{Kind: Forbidden, Blame: blame, Message: "gives a program that fails, unlike GCC's"},
			IsDoubtful: true, Expected: "succeeds",
		}
		c.noteActual(*failed)
	}
	if c.Failure != nil {
		c.Failure.SecondOpinion = fmt.Sprintf("Compiled by %s, it %v.", name, ending)
		// Two compilers seldom share a wrong result, whereas an expectation can be wrong.
		agrees := c.Failure.Actual != nil && ending.Failure == nil && ending.IsLike(*c.Failure.Actual)
		c.Failure.IsDoubtful = c.Failure.IsDoubtful || agrees
		// With the user's word for the result, and GCC's, it is the front end that has left something undefined.
		if c.leftUndefined != "" && ending.IsAmong(c.expected...) {
			c.Failure.IsDoubtful = false
			c.Failure.Blame = c.leftUndefined
		}
	}
	return err
}

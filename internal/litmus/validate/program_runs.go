package validate

// The native runs of a whole program, and what they show.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/worker"
)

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
		// The checker gives abort the status that a shell would.
		const aborted = 134
		mayAbort := slices.ContainsFunc(c.reference.Allowed.Outcomes, func(outcome []int64) bool {
			return EndingOf(outcome).Status == aborted
		})
		return o.Failure.Kind != worker.OutOfMemory && !mayAbort, nil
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
		c.Failure.Details = strings.TrimSpace("As compiled, " + c.Unchecked[len(c.Unchecked)-1] + ".\n\n" +
			problem.Details)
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
	switch {
	case o.Level == driver.O0 && c.cleared == lower.Translated:
		return afterIR, nil
	case o.Level == driver.O0 && c.cleared == lower.Lowered:
		return driver.Translation + orLater, nil
	case o.Level == driver.O0 || c.IsQuick:
		return c.frontEnd() + orLater, nil
	}
	pass, err := c.build.BisectExecutable(ctx, func(executable driver.Executable) (fails bool, err error) {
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
	return c.blameAtO2(pass), err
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
		c.Failure = &ProgramFailure{IsDoubtful: true, Expected: "succeeds"}
		c.Failure.Problem = lower.Problem{
			Kind: Forbidden, Blame: c.frontEnd() + orLater, Message: "gives a program that fails, unlike GCC's",
		}
		c.noteActual(*failed)
	}
	if c.Failure != nil {
		c.Failure.SecondOpinion = fmt.Sprintf("Compiled by %s, it %v.", name, ending)
		// Two compilers seldom share a wrong result, whereas an expectation can be wrong.
		agrees := c.Failure.Actual != nil && ending.IsLike(*c.Failure.Actual)
		failsToo := c.Failure.Actual != nil && (ending.Failure != nil || ending.Status != 0) && c.reference == nil
		c.Failure.IsDoubtful = c.Failure.IsDoubtful || agrees || failsToo && !c.IsCorrect
		// With the user's word for the result, and GCC's, it is the front end that has left something undefined.
		if c.leftUndefined != "" && ending.IsAmong(c.expected...) {
			c.Failure.IsDoubtful = false
			c.Failure.Blame = c.leftUndefined
		}
	}
	return err
}

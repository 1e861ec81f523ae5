package run

// A whole program has no transforms. It gets one run, which validates it as it is.

import (
	"context"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/job/bugreport"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

type programUnit struct {
	Program driver.Program          `json:"program"`
	Options validate.ProgramOptions `json:"options"`
}

// Demand keeps the unit beside the headers that the program includes.
func (programUnit) Demand() campaign.Demand { return campaign.Demand{Local: true} }

type programOutput struct {
	validate.ProgramResult
	Rejection string `json:"rejection,omitempty"`
}

var programTask = campaign.NewTask("litmus.program", validateProgram)

func validateProgram(ctx context.Context, env *campaign.Env, u programUnit) (out programOutput, err error) {
	out.ProgramResult, err = validate.Program(ctx, env.Toolchain, u.Program, u.Options)
	if errs.IsInput(err) { // such as one that does not link
		return programOutput{Rejection: err.Error()}, nil
	}
	return out, err
}

// loadProgram reads one, and has its front end look for errors.
func (j *Job) loadProgram(ctx context.Context, session *toolchain.Session, input files.Input) (driver.Program, error) {
	return validate.LoadProgram(ctx, session.Toolchain, input, j.CompilerFlags)
}

func hashOf(p driver.Program) string { return cache.Key(p.Text, shell.Join(p.Flags...)) }

func (j *Job) programOptions() validate.ProgramOptions {
	options := validate.DefaultProgramOptions
	options.Budget = j.Budget
	options.NoChecker = j.Oracle == Statistical
	if j.Given("team-sizes") {
		options.Teams = j.TeamSizes
	}
	if j.Given("reps") { // all of which are then wanted
		options.Runs = j.Reps
		options.RunTime = 0
	}
	if j.Oracle == Exact {
		options.Teams = nil
	}
	return options
}

// WholeProgram is what came of one.
type WholeProgram struct {
	File    string                 `json:"file"`
	Verdict oracle.Status          `json:"verdict"`
	IsExact bool                   `json:"exact"` // whether the checker knew all that it can do
	Seen    []validate.Observation `json:"outputs"`
}

func (j *Job) runPrograms(ctx context.Context, c *campaign.Campaign, rec *recorder) error {
	var units []programUnit
	for _, program := range j.wholePrograms.Usable {
		units = append(units, programUnit{Program: program.Value, Options: j.programOptions()})
	}
	done := 0
	err := campaign.Round(ctx, c, programTask, units, func(i int, out programOutput) error {
		done++
		c.Show(float64(done)/float64(len(units)), rec.result.Runs.verdicts())
		return rec.recordProgram(j.wholePrograms.Usable[i], out)
	})
	if done < len(units) {
		c.SkipMany("whole programs", campaign.EndedFirst, len(units)-done)
	}
	return err
}

func (rec *recorder) recordProgram(program campaign.Loaded[driver.Program], out programOutput) error {
	if out.Rejection != "" || out.Untested != "" {
		rec.c.Skip(program.Path, out.Rejection+out.Untested)
		return nil
	}
	switch unjudged := out.WhyUnjudged(program.Value); {
	case unjudged != "":
		rec.c.Skip("judging the output of "+program.Path, unjudged)
		if len(out.Seen) == 0 { // so it has not even run
			return nil
		}
	case len(out.Unchecked) > 0 && out.Failure == nil:
		rec.c.Skip("the exact check of "+program.Path, strings.Join(out.Unchecked, "; "))
	}
	whole := WholeProgram{File: program.Path, Verdict: oracle.OK, IsExact: out.IsExact}
	whole.Seen = append([]validate.Observation{}, out.Seen...)
	if out.Failure != nil {
		whole.Verdict = oracle.Fail
		if out.Failure.IsDoubtful {
			whole.Verdict = oracle.Warn
		}
	}
	rec.result.Runs.add(whole.Verdict)
	rec.result.WholePrograms = append(rec.result.WholePrograms, whole)
	if out.Failure == nil {
		return nil
	}
	bug := bugreport.Bug{Program: program.Value, Failure: *out.Failure}
	report := campaign.Report{
		Cause:    bug.CauseIn(program.Name),
		Title:    ", for " + program.Name,
		Location: campaign.Location{File: program.Path},
	}
	return bug.Report(rec.c, report, rec.job.programOptions())
}

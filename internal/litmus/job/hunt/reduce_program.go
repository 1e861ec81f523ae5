package hunt

// `litmus reduce` for a whole program of the user's. It has no model, so a smaller one counts as valid if what
// vouched for the original does for it too: GCC, the run at -O0, or the checker.

import (
	"cmp"
	"context"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/job/bugreport"
	"github.com/irsift/irsift/internal/litmus/reduce"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// A ReduceProgramJob finds the first failure of a whole program, and minimises that.
type ReduceProgramJob struct {
	Path    string         `json:"-"`
	Program driver.Program `json:"program"`
	// Result is the program's, once that is known.
	Result validate.ProgramResult `json:"result,omitzero"`
}

// LoadProgram returns the job for a file.
func LoadProgram(
	ctx context.Context, host *toolchain.Host, input files.Input, flags []string,
) (*ReduceProgramJob, error) {
	program, err := validate.LoadProgram(ctx, host.Toolchain, input, flags)
	return &ReduceProgramJob{Path: input.Path, Program: program}, err
}

// Demand keeps the job's units beside the headers that the program includes.
func (ReduceProgramJob) Demand() campaign.Demand { return campaign.Demand{Local: true} }

// Settings returns what the result depends on.
func (j *ReduceProgramJob) Settings() []campaign.Setting {
	return []campaign.Setting{
		{Name: "the program", Value: cache.Hash([]byte(j.Program.Text))[:12]},
		{Name: "the compiler's flags", Value: shell.Join(j.Program.Flags...)},
	}
}

var (
	programFailureTask = campaign.NewTask("litmus.program-failure",
		func(ctx context.Context, env *campaign.Env, j ReduceProgramJob) (validate.ProgramResult, error) {
			return validate.Program(ctx, env.Toolchain, j.Program, validate.DefaultProgramOptions)
		})
	minimiseProgramTask = campaign.NewTask("litmus.minimise-program",
		func(ctx context.Context, env *campaign.Env, j ReduceProgramJob) (*bugreport.Bug, error) {
			return j.minimise(ctx, env.Toolchain)
		})
)

// Run reports the first failure that the program shows, if any.
func (j *ReduceProgramJob) Run(ctx context.Context, c *campaign.Campaign) (reduction Reduction, err error) {
	c.Show(0, "reducing")
	reduction.Lines = j.Program.Lines()
	if j.Result, err = runAlone(ctx, c, programFailureTask, *j); err != nil {
		return reduction, err
	}
	if j.Result.Failure == nil {
		untested := cmp.Or(j.Result.Untested, j.Result.WhyUnjudged(j.Program))
		reduction.Tested = untested == ""
		if untested != "" {
			c.Skip(j.Path, untested)
		}
		return reduction, nil
	}
	reduction.Tested = true
	reduction.Fails = true
	original := &bugreport.Bug{Program: j.Program, Failure: *j.Result.Failure}
	report := campaign.Report{Cause: original.CauseIn(j.Program.Name)}
	small, cut := runAlone(ctx, c, minimiseProgramTask, *j)
	if small != nil {
		reduction.ReducedLines = small.Program.Lines()
	} else {
		report.Title = ", unreduced"
	}
	return reduction, cmp.Or(cmp.Or(small, original).Report(c, report, validate.DefaultProgramOptions), cut)
}

// minimise returns nil if nothing could tell a smaller program that is valid from one that is not.
func (j ReduceProgramJob) minimise(ctx context.Context, tools *toolchain.Toolchain) (*bugreport.Bug, error) {
	first := j.Result.Failure
	isVouched, err := j.gccVouchesFor(ctx, tools, j.Program)
	// Once a statement is gone, only a compiler that gets it right can tell whether an `expect:` line still holds.
	restsOnGCC := !first.ToolFailed && first.Level == driver.O0 && j.Program.Expected() != nil
	if err != nil || first.IsDoubtful || first.Kind == validate.Hang && first.ToolFailed || restsOnGCC && !isVouched {
		return nil, err
	}
	small := j.Program
	isExpectation := func(line string) bool { return driver.Program{Text: line}.Expected() != nil }
	small.Text, err = reduce.Lines(j.Program.Text, isExpectation, func(text string) (bool, error) {
		candidate := j.Program
		candidate.Text = text
		fails, err := j.failsAlike(ctx, tools, candidate)
		if !fails || !isVouched {
			return fails, err
		}
		return j.gccVouchesFor(ctx, tools, candidate)
	})
	if err != nil {
		return nil, err
	}
	result, err := validate.Program(ctx, tools, small, validate.DefaultProgramOptions)
	if result.Failure == nil || err != nil {
		return nil, err
	}
	return &bugreport.Bug{Program: small, Failure: *result.Failure}, nil
}

// gccVouchesFor reports whether GCC compiles a program, and it then prints what any `expect:` line says.
func (j ReduceProgramJob) gccVouchesFor(
	ctx context.Context, tools *toolchain.Toolchain, program driver.Program,
) (vouches bool, err error) {
	err = driver.With(tools, program, func(build *driver.Build) error {
		executable, name, err := build.LinkWithGCC(ctx)
		vouches = name != ""
		if !vouches || program.Expected() == nil {
			return err
		}
		run := driver.Run{Team: cmp.Or(j.Result.Failure.Team, 2), Limit: reproducerOptions.RunLimit}
		ending, err := executable.Run(ctx, run)
		vouches = ending.IsAmong(program.Expected()...)
		return err
	})
	return vouches, err
}

func (j ReduceProgramJob) failsAlike(
	ctx context.Context, tools *toolchain.Toolchain, program driver.Program,
) (fails bool, err error) {
	first := j.Result.Failure
	options := validate.DefaultProgramOptions
	options.IsQuick = !j.Result.IsFlawed // in which case it takes GCC to make a finding
	options.NoChecker = first.ToolFailed
	options.RunLimit = reproducerOptions.RunLimit
	if first.Actual != nil && first.WrongRuns == first.Runs {
		options.Runs = 2
	}
	result, err := validate.Program(ctx, tools, program, options)
	f := result.Failure
	if errs.IsInput(err) {
		return false, nil
	}
	if f == nil || f.IsDoubtful || f.Kind != first.Kind || f.Level != first.Level || f.ToolFailed != first.ToolFailed {
		return false, err
	}
	if f.ToolFailed {
		return bugreport.Symptom(f.Problem) == bugreport.Symptom(first.Problem), err
	}
	isUnderstood := len(result.Unchecked) <= len(j.Result.Unchecked) // so it has gained nothing that hides a flaw
	return isUnderstood && (f.Actual != nil) == (first.Actual != nil), err
}

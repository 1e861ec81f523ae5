// Package validate decides whether a toolchain compiles a program correctly, by translation validation: no stage
// may give a correct program an outcome, a race or a deadlock that its source does not have.
//
// Both `litmus run` and the hunt go through a Validator, which has four parts:
//
//	source.go  finds all that the source may do, with the checker
//	exact.go   compares each stage that package lower makes with that
//	native.go  runs the LLVM IR, which is the last stage, and compares its outcomes too
//	blame.go   narrows a wrong stage down to one pass
package validate

import (
	"cmp"
	"context"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/toolchain"
)

// The kinds of finding, besides those of package lower.
const (
	Forbidden = "forbidden-outcome"
	Race      = "data-race"
	Hang      = "hang"
)

// Executed is the stage after the last of package lower: the program as it runs.
const Executed lower.StageName = "executed"

// A Config is a pipeline configuration that may go on to run the program.
type Config struct {
	lower.Config
	Runs bool `json:"runs"`
}

// UpTo returns the configuration that ends with the stage.
func (c Config) UpTo(stage lower.StageName) Config {
	c.Runs = stage == Executed
	c.Translates = stage != lower.Lowered
	if stage == lower.Lowered || stage == lower.Translated {
		c.Optimiser = nil
	}
	return c
}

// Options say what a Validator does besides following a Config.
type Options struct {
	// Cleanup adds the stages that run canonicalize and cse before the passes.
	Cleanup bool
	// NoChecker only lowers the programs, so their results have nothing but Stages.
	NoChecker bool
	// LowerFlawed lowers even a source that has a race, a deadlock or undefined behaviour, to see if a tool fails.
	LowerFlawed bool
}

// A Failure is the first thing that goes wrong with a program.
type Failure struct {
	lower.Problem
	Stage  lower.StageName `json:"stage"`
	Output []byte          `json:"-"` // of the stage, if it has any
}

// ToolFailed reports whether a tool crashed, hung or made invalid IR, as against a wrong program.
func (f Failure) ToolFailed() bool { return f.Stage != Executed && !f.FromChecker }

// A Result is what validation found out about one program.
type Result struct {
	Oracle *Oracle // nil if the checker did not see the program
	Stages lower.Stages
	// Failure is nil if nothing was found wrong.
	Failure *Failure
	// OutOfMemory is set if a tool ran out of it. That is no Failure, since a program may well need much.
	OutOfMemory *lower.Problem
	// Inconclusive says what kept a program with no Failure from a full check.
	Inconclusive string
	// Ran is set if the program ran natively, and the source allows every outcome that it gave.
	Ran bool
}

// SourceIsCorrect reports whether the checker knows all that the source can do, and found no flaw in it.
func (r *Result) SourceIsCorrect() bool { return r.Oracle != nil && r.Oracle.Allowed.Reason() == "" }

// A Validator validates programs with one session's toolchain.
type Validator struct {
	*toolchain.Session
	options Options

	// These are lazily initialised.
	target  lower.Target
	runtime native.Runtime
}

// New returns a validator, which is for one goroutine as its session is.
func New(session *toolchain.Session, options Options) *Validator {
	return &Validator{Session: session, options: options}
}

// Validate returns a result for each source. The sources go through the tools as one batch.
func (v *Validator) Validate(ctx context.Context, config Config, sources ...Source) ([]*Result, error) {
	results := make([]*Result, len(sources))
	var wanted []*Result
	var programs []string
	for i, source := range sources {
		result, err := v.checkSource(ctx, source)
		if err != nil {
			return nil, err
		}
		results[i] = result
		// A source that the checker cannot finish has no known flaw, and may still make a tool fail.
		isFlawed := result.Oracle != nil && result.Oracle.Allowed.Flaw != nil
		if !isFlawed || v.options.LowerFlawed {
			wanted = append(wanted, result)
			programs = append(programs, source.Generic)
		}
	}
	stages, err := v.Lower(ctx, config.Config, programs...)
	if err != nil {
		return nil, err
	}
	for i, result := range wanted {
		result.Stages = stages[i]
		if err := result.checkStages(ctx); err != nil {
			return nil, err
		}
		if !config.Runs {
			continue
		}
		if err := v.CheckExecution(ctx, result); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (v *Validator) checkSource(ctx context.Context, source Source) (*Result, error) {
	if v.options.NoChecker {
		return &Result{}, nil
	}
	exact, err := NewOracle(ctx, source)
	if err != nil {
		return nil, err
	}
	exact.Budget *= 4 // lowering adds steps; zero still stands for the checker's default
	return &Result{Oracle: exact, Inconclusive: exact.Allowed.Reason()}, nil
}

// Lower returns the stages of programs in generic form, without checking them.
func (v *Validator) Lower(ctx context.Context, config lower.Config, programs ...string) ([]lower.Stages, error) {
	target, err := v.Target(ctx)
	if err != nil {
		return nil, err
	}
	if v.options.Cleanup {
		return config.LowerWithCleanup(ctx, v.Session, programs, target)
	}
	return config.Lower(ctx, v.Session, programs, target)
}

// Target returns the machine that programs are lowered for, which is the one that runs them.
func (v *Validator) Target(ctx context.Context) (target lower.Target, err error) {
	if v.target.Triple == "" {
		v.target, err = native.Target(ctx, v.Session)
	}
	return v.target, err
}

func (r *Result) checkStages(ctx context.Context) error {
	if r.Oracle == nil {
		return nil
	}
	failure, err := r.Oracle.FirstFailure(ctx, r.Stages)
	switch {
	case err != nil:
		return err
	case failure == nil:
		r.Inconclusive = cmp.Or(r.Inconclusive, cmp.Or(r.Oracle.Unchecked...))
	case failure.IsOutOfMemory():
		r.OutOfMemory = &failure.Problem
		r.Inconclusive = failure.Blame + " " + failure.Message
	default:
		r.Failure = failure
	}
	return nil
}

package validate

// A stage is made by many passes. The one to blame is the last of the shortest prefix that goes wrong.

import (
	"context"
	"strings"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/pipeline"
)

// The blame for what only native runs show. Both are part of findings' ids.
const (
	afterIR = "code generation or libomp"
	orLater = " or later"
)

// BlameIsOpen reports whether the failure showed natively where the checker could not clear the stages
// before, so that any of those may be its cause.
func (f Failure) BlameIsOpen() bool {
	return f.Stage == Executed && strings.HasSuffix(f.Blame, orLater)
}

// BlamePass narrows a result's failure to one of the MLIR passes that made its stage, by checking the program
// after each. It returns the failure as it is if that finds none.
func (v *Validator) BlamePass(ctx context.Context, r *Result) (*Failure, error) {
	stage := r.Stages.Named(r.Failure.Stage)
	if stage.Passes == nil || stage.Text == nil { // package lower has blamed a pass that failed
		return r.Failure, nil
	}
	target, err := v.Target(ctx)
	if err != nil {
		return nil, err
	}
	stages, err := lower.AfterEachPass(ctx, v.Toolchain, r.Oracle.Generic, stage.Passes, target)
	if err != nil {
		return nil, err
	}
	narrowed, err := r.Oracle.FirstFailure(ctx, stages)
	if narrowed == nil || narrowed.IsOutOfMemory() {
		return r.Failure, err
	}
	return narrowed, nil
}

// BisectPasses returns the configuration that ends with the first pass after which the program fails. It is for a
// caller that has its own idea of failing in the same way, and it takes LLVM's passes as well as MLIR's.
func (v *Validator) BisectPasses(ctx context.Context, config Config, fails func(Config) (bool, error)) (Config, error) {
	if len(config.LastPasses()) == 0 {
		return config, nil
	}
	passes, err := lower.Expand(ctx, v.Toolchain, config.LastPasses())
	if err != nil {
		return config, err
	}
	shortest := config // a level of LLVM's may fail only as a whole
	_, err = passes.ShortestPrefix(func(prefix pipeline.Pipeline) (bool, error) {
		candidate := config.WithLastPasses(prefix)
		failed, err := fails(candidate)
		if failed {
			shortest = candidate
		}
		return failed, err
	})
	return shortest, err
}

// Blame returns what to blame for a failure under a configuration that BisectPasses has shortened.
func (c Config) Blame(failure Failure) string {
	leaves := c.LastPasses().Leaves()
	if len(leaves) == 0 || leaves[0].Name == "default" { // a level that fails only as a whole
		return failure.Blame
	}
	pass := c.LastPasses().Last().Name
	if failure.Stage == Executed {
		return pass + orLater
	}
	return pass
}

// LastPasses returns those that make the last stage: LLVM's if the configuration translates, and otherwise MLIR's.
func (c Config) LastPasses() pipeline.Pipeline {
	if c.Translates {
		return c.Optimiser
	}
	return c.Passes
}

// WithLastPasses returns the configuration with others in place of its LastPasses.
func (c Config) WithLastPasses(passes pipeline.Pipeline) Config {
	if c.Translates {
		c.Optimiser = passes
	} else {
		c.Passes = passes
	}
	return c
}

package study

// This file measures the baselines of the searches: what clang's own optimisation levels make of each program.

import (
	"context"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
)

// compileLevels runs clang on each source. Passes alone cannot reproduce a level, since the front end
// already treats the levels differently.
func (r *run) compileLevels(ctx context.Context) error {
	type build struct {
		program int
		flag    string
		problem error // of a source that does not compile at this level
	}
	var builds []build
	for program := range r.programs {
		for _, level := range levels {
			builds = append(builds, build{program: program, flag: "-" + level})
		}
	}
	optimised := make([]campaign.Blob, len(builds))
	compile := func(ctx context.Context, session *toolchain.Session, i int) error {
		source := r.programs[builds[i].program].source
		flags := []string{builds[i].flag, "-emit-llvm", "-c"}
		if source.IsIR() && builds[i].flag == "-"+levels[levelOz] { // the front end would have added these
			flags = append(flags, "-mllvm", "-force-attribute=optsize", "-mllvm", "-force-attribute=minsize")
		}
		bitcode, err := source.Compile(ctx, session.Toolchain, flags...)
		if errs.IsInput(err) {
			builds[i].problem = err
			return nil
		}
		if err != nil {
			return err
		}
		optimised[i], err = r.c.Blobs().Put(bitcode)
		return err
	}
	if err := r.c.Host.Parallel(ctx, r.c.Jobs, len(builds), compile); err != nil {
		return err
	}
	return campaign.Round(ctx, r.c, levelTask, optimised, func(i int, level Level) error {
		program := &r.d.Programs[builds[i].program]
		program.Levels = append(program.Levels, level)
		if problem := builds[i].problem; problem != nil {
			r.c.Skip(builds[i].flag+" of "+program.File, problem.Error())
		}
		r.c.Show(float64(i+1)/float64(len(builds)), "compiling "+program.File)
		return nil
	})
}

var levelTask = campaign.NewTask("passes.level", measureLevel)

func measureLevel(ctx context.Context, env *campaign.Env, optimised campaign.Blob) (Level, error) {
	bitcode, err := env.Get(optimised)
	if err != nil || bitcode == nil {
		return Level{}, err
	}
	state, err := measure.ApplyOne(ctx, env.Session, bitcode, "", measure.Want{})
	if err != nil {
		return Level{}, err
	}
	code, err := measureCode(ctx, env.Session, measure.CrossCompile{Bitcode: bitcode})
	return Level{Instructions: state.Counts[measure.Instructions], Bitcode: optimised, Code: code}, err
}

// measureCode compiles for each target.
func measureCode(ctx context.Context, session *toolchain.Session, request measure.CrossCompile) (code Code, err error) {
	for i, target := range targets {
		request.Triple = target.triple
		code.Text[i], err = request.TextSize(ctx, session)
		if err != nil {
			return code, err
		}
	}
	return code, nil
}

package study

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/execute"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
)

// generate measures the code for each machine.
func generate(ctx context.Context, session *toolchain.Session, port measure.Port) (code Code, err error) {
	for i := 0; i < len(machines) && err == nil; i++ {
		port.Triple = machines[i].triple
		code.Text[i], err = port.Text(ctx, session)
	}
	return code, err
}

var measureLevel = campaign.NewTask("passes.level", func(ctx context.Context, env *campaign.Env, optimised campaign.Blob) (level Level, err error) {
	bitcode, err := env.Get(optimised)
	if err != nil || bitcode == nil {
		return level, err
	}
	state, err := measure.ApplyOne(ctx, env.Session, bitcode, "", measure.Want{})
	level = (Level{Instructions: state.Counts[measure.Instructions], Bitcode: optimised})
	if err == nil {
		level.Code, err = generate(ctx, env.Session, measure.Port{Bitcode: bitcode})
	}
	return level, err
})

// compile measures what clang itself makes of each source, which passes alone cannot
// reproduce: its front end already treats the levels differently.
func (r *run) compile(ctx context.Context) error {
	optimised := make([]campaign.Blob, len(r.subjects)*len(levels))
	problems := make([]error, len(optimised))
	err := r.c.Host.Parallel(ctx, r.c.Jobs, len(optimised), func(ctx context.Context, session *toolchain.Session, i int) error {
		bitcode, err := r.subjects[i/len(levels)].source.Compile(ctx, session.Toolchain, "-"+levels[i%len(levels)], "-emit-llvm", "-c")
		problems[i] = err
		if err == nil {
			optimised[i], err = r.c.Blobs().Put(bitcode)
		} else if errs.IsInput(err) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return campaign.Round(ctx, r.c, measureLevel, optimised, func(i int, level Level) error {
		program := &r.d.Programs[i/len(levels)]
		program.Levels = append(program.Levels, level)
		if problems[i] != nil {
			r.c.Skip("-"+levels[i%len(levels)]+" of "+program.File, problems[i].Error())
		}
		r.c.Show(float64(i+1)/float64(len(optimised)), "compiling "+program.File)
		return nil
	})
}

// A timing is the unit of work that runs one program after each of some pipelines, and clang's -O2.
type timing struct {
	Linker    execute.Linker `json:"linker"`
	O2        campaign.Blob  `json:"o2"`
	Program   campaign.Blob  `json:"program"`
	Pipelines []string       `json:"pipelines"`
	Seed      uint64         `json:"seed"`
}

// Demand keeps all other work off the machine.
func (unit timing) Demand() campaign.Demand {
	return campaign.Demand{Cores: math.MaxInt32, Home: unit.Linker.MayNameFiles()}
}

type timed struct {
	Medians []time.Duration `json:"medians"` // of -O2, and then of each pipeline; zero if it behaves otherwise
	Problem string          `json:"problem,omitempty"`
}

const timedRuns = 20

var runTiming = campaign.NewTask("passes.time", func(ctx context.Context, env *campaign.Env, unit timing) (result timed, err error) {
	result.Medians, err = unit.measure(ctx, env)
	if errs.IsInput(err) {
		return timed{Problem: err.Error()}, nil
	}
	return result, err
})

func (unit timing) measure(ctx context.Context, env *campaign.Env) ([]time.Duration, error) {
	o2, err := env.Get(unit.O2)
	if err != nil {
		return nil, err
	}
	expected, err := unit.Linker.Reference(ctx, env.Toolchain, o2)
	if err != nil {
		return nil, err
	}
	bitcode, err := env.Get(unit.Program)
	if err != nil {
		return nil, err
	}
	states, err := measure.Apply(ctx, env.Session, measure.Request{Bitcode: bitcode, Pipelines: unit.Pipelines, Want: measure.Want{Bitcode: true}})
	if err != nil {
		return nil, err
	}
	var executables []execute.Executable
	for _, state := range append([]measure.State{{Bitcode: o2}}, states...) {
		e, err := unit.Linker.Link(ctx, env.Toolchain, state.Bitcode)
		if err != nil {
			return nil, err
		}
		defer e.Remove()
		executables = append(executables, e)
	}
	return execute.Time(ctx, executables, expected, timedRuns, rand.New(rand.NewPCG(unit.Seed, 0)))
}

// time runs the programs that can be run, if the plan asks for that.
func (r *run) time(ctx context.Context) error {
	if !r.d.Plan.RunTime {
		return nil
	}
	var units []timing
	for i, program := range r.d.Programs {
		unit := timing{Linker: r.subjects[i].source.Linker(), O2: program.Levels[0].Bitcode, Program: r.subjects[i].root, Seed: r.c.SeedFor(i)}
		for _, s := range program.Searches {
			unit.Pipelines = append(unit.Pipelines, s.best().Pipeline)
		}
		units = append(units, unit)
	}
	return campaign.Round(ctx, r.c, runTiming, units, func(i int, result timed) error {
		program := &r.d.Programs[i]
		r.c.Show(float64(i+1)/float64(len(units)), "timing "+program.File)
		if result.Problem != "" {
			r.c.Skip("the run time of "+program.File, result.Problem)
			return nil
		}
		program.Levels[0].RunTime = result.Medians[0]
		for k, median := range result.Medians[1:] {
			program.Searches[k].RunTime = median
			if median == 0 {
				r.c.Skip("a run time of "+program.File, "after the passes it behaves otherwise; `irsift passes graph --verify-outputs` looks into that")
			}
		}
		return nil
	})
}

package study

// This file measures how fast each search's best program runs, against clang -O2.

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/execute"
	"github.com/irsift/irsift/internal/passes/measure"
)

// timePrograms runs the programs that can be run, if the plan asks for that.
func (r *run) timePrograms(ctx context.Context) error {
	if !r.d.Plan.RunTime {
		return nil
	}
	var units []timingUnit
	for i, program := range r.d.Programs {
		unit := timingUnit{
			Linker:  r.programs[i].source.Linker(),
			O2:      program.Levels[levelO2].Bitcode,
			Program: r.programs[i].bitcode,
			Seed:    r.c.SeedFor(i),
		}
		for _, s := range program.Searches {
			unit.Pipelines = append(unit.Pipelines, s.best().Pipeline)
		}
		units = append(units, unit)
	}
	return campaign.Round(ctx, r.c, timingTask, units, func(i int, result timingResult) error {
		program := &r.d.Programs[i]
		r.c.Show(float64(i+1)/float64(len(units)), "timing "+program.File)
		if result.Problem != "" {
			r.c.Skip("the run time of "+program.File, result.Problem)
			return nil
		}
		program.Levels[levelO2].RunTime = result.Medians[0]
		for k, median := range result.Medians[1:] {
			program.Searches[k].RunTime = median
			if median == 0 {
				r.c.Skip("a run time of "+program.File,
					"after the passes it behaves otherwise; `irsift passes graph --verify-outputs` looks into that")
			}
		}
		return nil
	})
}

// A timingUnit is the unit of work that runs one program after each of some pipelines, and clang's -O2.
type timingUnit struct {
	Linker    execute.Linker `json:"linker"`
	O2        campaign.Blob  `json:"o2"`
	Program   campaign.Blob  `json:"program"`
	Pipelines []string       `json:"pipelines"`
	Seed      uint64         `json:"seed"`
}

// Demand keeps all other work off the machine.
func (unit timingUnit) Demand() campaign.Demand {
	return campaign.Demand{Cores: math.MaxInt32, Local: unit.Linker.MayNameFiles()}
}

type timingResult struct {
	Medians []time.Duration `json:"medians"` // of -O2, and then of each pipeline; zero if it behaves otherwise
	Problem string          `json:"problem,omitempty"`
}

const timedRuns = 20

var timingTask = campaign.NewTask("passes.time", runTiming)

func runTiming(ctx context.Context, env *campaign.Env, unit timingUnit) (timingResult, error) {
	medians, err := unit.measure(ctx, env)
	if errs.IsInput(err) {
		return timingResult{Problem: err.Error()}, nil
	}
	return timingResult{Medians: medians}, err
}

func (unit timingUnit) measure(ctx context.Context, env *campaign.Env) ([]time.Duration, error) {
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
	request := measure.Request{Bitcode: bitcode, Pipelines: unit.Pipelines, Want: measure.Want{Bitcode: true}}
	states, err := measure.Apply(ctx, env.Session, request)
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

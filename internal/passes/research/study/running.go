package study

// This file runs each search's best program, for its time and its executed instructions against clang -O2.

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/execute"
	"github.com/irsift/irsift/internal/passes/measure"
)

// runPrograms runs those that can be run, for each measure that the plan asks for.
func (r *run) runPrograms(ctx context.Context) (err error) {
	if r.d.Plan.Executed {
		err = r.measureRuns(ctx, "executed instructions", true)
	}
	if r.d.Plan.RunTime && err == nil {
		err = r.measureRuns(ctx, "run time", false)
	}
	return err
}

func (r *run) measureRuns(ctx context.Context, what string, counts bool) error {
	var units []runningUnit
	for i, program := range r.d.Programs {
		unit := runningUnit{
			Linker:  r.programs[i].source.Linker(),
			O2:      program.Levels[levelO2].Bitcode,
			Program: r.programs[i].bitcode,
			Seed:    r.c.SeedFor(i),
			Counts:  counts,
		}
		for _, s := range program.Searches {
			unit.Pipelines = append(unit.Pipelines, s.best().Pipeline)
		}
		units = append(units, unit)
	}
	return campaign.Round(ctx, r.c, runningTask, units, func(i int, result runningResult) error {
		program := &r.d.Programs[i]
		r.c.Show(float64(i+1)/float64(len(units)), "running "+program.File)
		if result.Problem != "" {
			r.c.Skip("the "+what+" of "+program.File, result.Problem)
			return nil
		}
		codes := []*Code{&program.Levels[levelO2].Code}
		for k := range program.Searches {
			codes = append(codes, &program.Searches[k].Code)
		}
		for k, code := range codes {
			var isMeasured bool
			if counts {
				code.Executed = result.Executed[k]
				isMeasured = code.Executed > 0
			} else {
				code.RunTime = result.Medians[k]
				isMeasured = code.RunTime > 0
			}
			if !isMeasured {
				r.c.Skip("the "+what+" of a search's "+program.File, "after the passes it behaves otherwise, "+
					"or is too slow; `irsift passes graph --verify-outputs` looks into that")
			}
		}
		return nil
	})
}

// A runningUnit is the unit of work that runs one program after each of some pipelines, and clang's -O2.
type runningUnit struct {
	Linker    execute.Linker `json:"linker"`
	O2        campaign.Blob  `json:"o2"`
	Program   campaign.Blob  `json:"program"`
	Pipelines []string       `json:"pipelines"`
	Seed      uint64         `json:"seed"`
	Counts    bool           `json:"counts,omitempty"` // executed instructions, and not time
}

// Demand keeps all other work off a machine that measures time.
func (unit runningUnit) Demand() campaign.Demand {
	demand := campaign.Demand{Local: unit.Linker.MayNameFiles()}
	if !unit.Counts {
		demand.Cores = math.MaxInt32
	}
	return demand
}

// A runningResult has a figure for -O2, and then for each pipeline. One is zero if that program behaves otherwise.
type runningResult struct {
	Medians  []time.Duration `json:"medians"`
	Executed []uint64        `json:"executed,omitempty"`
	Problem  string          `json:"problem,omitempty"`
}

const timedRuns = 20

var runningTask = campaign.NewTask("passes.time", runProgram)

func runProgram(ctx context.Context, env *campaign.Env, unit runningUnit) (runningResult, error) {
	result, err := unit.measure(ctx, env)
	if errs.IsInput(err) {
		return runningResult{Problem: err.Error()}, nil
	}
	return result, err
}

func (unit runningUnit) measure(ctx context.Context, env *campaign.Env) (result runningResult, err error) {
	o2, err := env.Get(unit.O2)
	if err != nil {
		return result, err
	}
	expected, err := unit.Linker.Reference(ctx, env.Toolchain, o2)
	if err != nil {
		return result, err
	}
	bitcode, err := env.Get(unit.Program)
	if err != nil {
		return result, err
	}
	request := measure.Request{Bitcode: bitcode, Pipelines: unit.Pipelines, Want: measure.Want{Bitcode: true}}
	states, err := measure.Apply(ctx, env.Session, request)
	if err != nil {
		return result, err
	}
	states = append([]measure.State{{Bitcode: o2}}, states...)
	if unit.Counts {
		result.Executed, err = unit.count(ctx, env, states, expected)
	} else {
		result.Medians, err = unit.time(ctx, env, states, expected)
	}
	return result, err
}

func (unit runningUnit) count(
	ctx context.Context, env *campaign.Env, states []measure.State, expected execute.Behaviour,
) ([]uint64, error) {
	counts := make([]uint64, len(states))
	for i, state := range states {
		// Searches often end at the same program.
		isSame := func(other measure.State) bool { return bytes.Equal(other.Bitcode, state.Bitcode) }
		if same := slices.IndexFunc(states, isSame); same < i {
			counts[i] = counts[same]
			continue
		}
		var err error
		if counts[i], err = unit.Linker.Executed(ctx, env.Session, state.Bitcode, expected); err != nil {
			return nil, err
		}
	}
	if counts[0] == 0 {
		return nil, errs.Inputf("with a counter in each block, it is too slow, or ends without running destructors")
	}
	return counts, nil
}

func (unit runningUnit) time(
	ctx context.Context, env *campaign.Env, states []measure.State, expected execute.Behaviour,
) ([]time.Duration, error) {
	var executables []execute.Executable
	for _, state := range states {
		e, err := unit.Linker.Link(ctx, env.Toolchain, state.Bitcode)
		if err != nil {
			return nil, err
		}
		defer e.Remove()
		executables = append(executables, e)
	}
	return execute.Time(ctx, executables, expected, timedRuns, rand.New(rand.NewPCG(unit.Seed, 0)))
}

// Package study runs a pre-registered study of pass interactions, and reports it.
//
// A study registers its plan, measures the graphs, cross-validates a model, and runs every search method on every
// program. All of that goes into data.json. The report is made from that file alone: it tests each hypothesis with
// a signed-rank test over programs, under Holm's correction.
package study

import (
	"cmp"
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research"
)

// A Job is `passes study`. It runs a plan.
type Job struct {
	research.Survey
	Plan  Plan
	Quick bool
}

// Settings are none: a study may go on under a changed plan, and then says so.
// Units are stored under all that they depend on, so none is reused wrongly.
func (*Job) Settings() []campaign.Setting { return nil }

// A run fills in the data, phase by phase.
type run struct {
	c        *campaign.Campaign
	d        *Data
	programs []startingPoint // in the order of the data's programs
	fits     []research.Fit  // by fold
}

// A startingPoint is a program at stage 0.
type startingPoint struct {
	source       input.Source
	bitcode      campaign.Blob
	instructions int
}

// Run registers the plan, measures, and reports. A study that is cut short reports
// nothing, since the programs that it reached are no fair sample.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (Result, error) {
	d, err := j.register(c)
	if err != nil {
		return Result{}, err
	}
	if j.Quick {
		d.Plan = d.Plan.quick()
		j.keepSmallest(quickPrograms)
	}
	r := &run{c: c, d: d}
	if err := r.measureGraphs(ctx, &j.Survey); err != nil {
		return Result{}, err
	}
	phases := []func(context.Context) error{r.crossValidate, r.compileLevels, r.runSearches, r.runPrograms}
	for _, phase := range phases {
		if err := phase(ctx); err != nil {
			return Result{}, err
		}
	}
	if err := d.write(c.Dir); err != nil {
		return Result{}, err
	}
	result, err := Report(c.Dir)
	if err == nil {
		c.Overview = result.overview
	}
	return result, err
}

func (j *Job) keepSmallest(n int) {
	programs := j.Programs.Usable
	slices.SortStableFunc(programs, func(a, b campaign.Loaded[input.Program]) int {
		return cmp.Compare(a.Value.Counts[measure.Instructions], b.Value.Counts[measure.Instructions])
	})
	j.Programs.Usable = programs[:min(n, len(programs))]
}

func (r *run) measureGraphs(ctx context.Context, survey *research.Survey) (err error) {
	r.d.Samples, err = survey.Dataset(ctx, r.c, measure.Instructions, func(m *research.Measured) {
		if m.Stage != 0 {
			return
		}
		r.programs = append(r.programs, startingPoint{
			source:       survey.Programs.Usable[m.Program].Value.Source,
			bitcode:      m.Root,
			instructions: m.Matrix.Program[measure.Instructions],
		})
		r.d.Programs = append(r.d.Programs, ProgramData{File: m.File, GraphCPU: m.CPU})
	})
	return err
}

func (r *run) crossValidate(ctx context.Context) error {
	trainer, err := research.NewTrainer(r.c, r.d.Samples)
	if err != nil {
		return err
	}
	r.fits, r.d.Scores, err = trainer.CrossValidate(ctx, r.d.Plan.Trees)
	return err
}

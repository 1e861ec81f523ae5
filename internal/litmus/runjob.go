package litmus

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/pipeline"
)

// A RunJob is the metamorphic campaign. Each run transforms one program, builds
// both sides in a first round, and samples them in a second.
type RunJob struct {
	Programs   campaign.Inputs[Program]
	Transforms []transform.Transform
	Apply      int // most applications in one run
	Iterations int // runs per file; zero means one, or as many as the time limit allows
	Pipelines  map[oracle.Side]pipeline.Pipeline
	Sampling
	Threshold   float64
	Statistical bool
	// Given reports whether the user set a flag, which a finding's command must then repeat.
	Given func(flag string) bool
}

// flags returns the settings that a run depends on, as the flags that set them.
func (j *RunJob) flags() []campaign.Setting {
	oracleName := "auto"
	if j.Statistical {
		oracleName = "statistical"
	}
	return []campaign.Setting{
		{Name: "--transform", Value: strings.Join(transform.Names(j.Transforms), ",")},
		{Name: "--apply", Value: fmt.Sprint(j.Apply)},
		{Name: "--pipeline", Value: j.Pipelines[oracle.Source].String()},
		{Name: "--transformed-pipeline", Value: j.Pipelines[oracle.Transformed].String()},
		{Name: "--team-sizes", Value: strings.ReplaceAll(strings.Trim(fmt.Sprint(j.TeamSizes), "[]"), " ", ",")},
		{Name: "--reps", Value: fmt.Sprint(j.Reps)},
		{Name: "--reruns", Value: fmt.Sprint(j.Reruns)},
		{Name: "--max-runs", Value: fmt.Sprint(j.MaxRuns)},
		{Name: "--threshold", Value: fmt.Sprint(j.Threshold)},
		{Name: "--oracle", Value: oracleName},
	}
}

// Settings returns what the results depend on.
func (j *RunJob) Settings() []campaign.Setting {
	return append(j.Programs.Settings(func(p Program) string { return cache.Hash([]byte(p.Generic)) }), j.flags()...)
}

// A run is one comparison, from its plan to its result.
type run struct {
	number   int
	seed     uint64
	program  campaign.Loaded[Program]
	applied  []transform.Application
	relation transform.Relation
	builds   map[oracle.Side]build
}

// runsPerRound is small, so that a campaign cut short has finished most of what it began.
const runsPerRound = 8

// Run does the runs, and writes a folder for each.
func (j *RunJob) Run(ctx context.Context, c *campaign.Campaign) (RunResult, error) {
	j.Programs.SkipUnusable(c)
	total := max(1, j.Iterations) * len(j.Programs.Usable)
	if j.Iterations == 0 && c.Timed() {
		total = math.MaxInt
	}
	r := newRecorder(j, c, total)
	var err error
	for next := 0; next < total && err == nil; next += runsPerRound {
		err = j.round(ctx, c, r, next, min(runsPerRound, total-next))
		if total == math.MaxInt && next >= len(j.Programs.Usable) && !r.sampled {
			break // more time would only stop the same programs again
		}
	}
	result, writeErr := r.finish()
	return result, cmp.Or(writeErr, err) // a campaign that was cut short must not hide a failed write
}

func (j *RunJob) round(ctx context.Context, c *campaign.Campaign, r *recorder, first, count int) error {
	runs := make([]*run, count)
	var builds []buildUnit
	for i := range runs {
		var units []buildUnit
		var err error
		if runs[i], units, err = j.plan(c, first+i); err != nil {
			return err
		}
		builds = append(builds, units...)
	}
	err := campaign.Round(ctx, c, buildTask, builds, func(i int, b build) error {
		runs[i/len(oracle.Sides)].builds[oracle.Sides[i%len(oracle.Sides)]] = b
		return nil
	})
	if err != nil {
		return err
	}

	var sampled []*run
	var samples []sampleUnit
	for _, run := range runs {
		if stopped, ok := run.stopped(); ok {
			if err := r.record(run, stopped); err != nil {
				return err
			}
			continue
		}
		sampled, samples = append(sampled, run), append(samples, sampleUnit{
			Sampling: j.Sampling,
			Judge:    oracle.Judge{Relation: run.relation, Threshold: j.Threshold, Statistical: j.Statistical},
			Programs: map[oracle.Side]campaign.Blob{oracle.Source: run.builds[oracle.Source].Native, oracle.Transformed: run.builds[oracle.Transformed].Native},
			Threads:  run.program.Value.Threads,
			Seed:     run.seed,
		})
	}
	return campaign.Round(ctx, c, sampleTask, samples, func(i int, result comparison) error { return r.record(sampled[i], result) })
}

// plan transforms the run's program, and returns a build unit for each side.
func (j *RunJob) plan(c *campaign.Campaign, number int) (*run, []buildUnit, error) {
	r := &run{number: number, seed: c.Seed, program: j.Programs.Usable[number%len(j.Programs.Usable)], builds: map[oracle.Side]build{}}
	if number > 0 {
		// The first run has the campaign's seed, so any run's seed repeats it alone.
		r.seed = uint64(uint32(c.SeedFor(number)))
	}
	module, err := mlir.Parse(r.program.Value.Generic)
	if err != nil {
		return nil, nil, err
	}
	var units []buildUnit
	for _, side := range oracle.Sides {
		if side == oracle.Transformed {
			r.applied, r.relation = transform.Apply(module, c.Host.Major(), j.Transforms, j.Apply, rand.New(rand.NewPCG(r.seed, 0)))
		}
		generic, err := c.Blobs().Put([]byte(module.String()))
		if err != nil {
			return nil, nil, err
		}
		units = append(units, buildUnit{generic, j.Pipelines[side].String()})
	}
	return r, units, nil
}

// stopped returns the result of a run that has nothing to sample.
func (r *run) stopped() (comparison, bool) {
	for _, side := range oracle.Sides {
		if problem := r.builds[side].Problem; problem != nil {
			return comparison{Problem: problem, Side: side}, true
		}
	}
	return comparison{}, len(r.applied) == 0
}

package litmus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/prose"
)

// A RunJob is the metamorphic campaign. Each run transforms one program, builds
// and checks both sides in a first round, and samples them in a second.
type RunJob struct {
	Programs   campaign.Inputs[Program]
	Transforms []transform.Transform
	Apply      int  // most applications in one run
	Iterations int  // runs per file; zero means one, or as many as the time limit allows
	Multi      bool // each run takes a random file, and Iterations counts them all
	Modes      Modes
	Model      string // whose transforms are allowed too
	Pipelines  map[oracle.Side]pipeline.Pipeline
	Sampling
	Threshold float64
	Oracle    Oracle
	// Given reports whether the user set a flag, which a finding's command must then repeat.
	Given func(flag string) bool

	sources map[version]build[campaign.Blob] // which all runs of a file share
}

// flags returns the settings that a run depends on, as the flags that set them.
func (j *RunJob) flags() []campaign.Setting {
	return []campaign.Setting{
		{Name: "--mode", Value: j.Modes.String()},
		{Name: "--model", Value: j.Model},
		{Name: "--transform", Value: strings.Join(transform.Names(j.Transforms), ",")},
		{Name: "--apply", Value: fmt.Sprint(j.Apply)},
		{Name: "--pipeline", Value: j.Pipelines[oracle.Source].String()},
		{Name: "--transformed-pipeline", Value: j.Pipelines[oracle.Transformed].String()},
		{Name: "--team-sizes", Value: prose.Join(j.TeamSizes, ",")},
		{Name: "--reps", Value: fmt.Sprint(j.Reps)},
		{Name: "--reruns", Value: fmt.Sprint(j.Reruns)},
		{Name: "--max-runs", Value: fmt.Sprint(j.MaxRuns)},
		{Name: "--threshold", Value: fmt.Sprint(j.Threshold)},
		{Name: "--oracle", Value: string(j.Oracle)},
		{Name: "--tsan", Value: string(j.Sanitizer)},
	}
}

// Settings returns what the results depend on.
func (j *RunJob) Settings() []campaign.Setting {
	programs := j.Programs.Settings(func(p Program) string { return cache.Hash([]byte(p.Generic)) })
	return slices.Concat(programs, j.flags(), []campaign.Setting{{Name: "--multi", Value: fmt.Sprint(j.Multi)}})
}

// sizes returns the runs of a round, and the versions that are built together. Native
// rounds are small, so that a campaign cut short has finished most of what it began.
func (j *RunJob) sizes() (round, batch int) {
	if j.Oracle == Exact {
		return 256, 32
	}
	return 8, 4
}

// Run does the runs, and writes a folder for each.
func (j *RunJob) Run(ctx context.Context, c *campaign.Campaign) (RunResult, error) {
	j.Programs.SkipUnusable(c)
	total := max(1, j.Iterations)
	if !j.Multi {
		total *= len(j.Programs.Usable)
	}
	if j.Iterations == 0 && c.Timed() {
		total = math.MaxInt
	}
	r := newRecorder(j, c, total)
	runsPerRound, _ := j.sizes()
	j.sources = map[version]build[campaign.Blob]{}
	var err error
	for next := 0; next < total && err == nil; next += runsPerRound {
		err = c.Reach(fmt.Sprint("run ", next))
		if err == nil {
			err = j.round(ctx, c, r, next, min(runsPerRound, total-next))
		}
		if total == math.MaxInt && next >= len(j.Programs.Usable) && !r.fruitful {
			break // more time would only stop the same programs again
		}
	}
	r.skipUndone()
	result, writeErr := r.finish()
	return result, cmp.Or(writeErr, err) // a campaign that was cut short must not hide a failed write
}

func (j *RunJob) round(ctx context.Context, c *campaign.Campaign, r *recorder, first, count int) error {
	runs := make([]*run, count)
	for i := range runs {
		var err error
		if runs[i], err = j.plan(c, first+i); err != nil {
			return err
		}
	}
	if j.Modes.Emit {
		if err := r.emit(ctx, runs); err != nil || !j.Modes.runs() {
			return err
		}
	}
	cut := j.build(ctx, c, runs)
	var sampled []*run
	var samples []sampleUnit
	for _, run := range runs {
		if len(run.builds) < len(run.versions) && len(run.failures()) == 0 {
			continue // the round was cut short
		}
		if settled, ok := run.settled(); ok {
			if err := r.record(run, settled); err != nil {
				return err
			}
			continue
		}
		sampled, samples = append(sampled, run), append(samples, j.sampling(run))
	}
	if cut != nil {
		return cut
	}
	return campaign.Round(ctx, c, sampleTask, samples, func(i int, result comparison) error { return r.record(sampled[i], result) })
}

// build gives the runs their builds. Each distinct version is built once.
func (j *RunJob) build(ctx context.Context, c *campaign.Campaign, runs []*run) error {
	_, batch := j.sizes()
	built := maps.Clone(j.sources)
	planned := map[version]bool{}
	var units []buildUnit
	for _, side := range oracle.Sides {
		for _, run := range runs {
			v, needed := run.versions[side]
			if _, done := built[v]; done || planned[v] || !needed {
				continue
			}
			if last := len(units) - 1; last < 0 || len(units[last].Versions) == batch || !units[last].takes(v) {
				units = append(units, buildUnit{})
			}
			planned[v], units[len(units)-1].Versions = true, append(units[len(units)-1].Versions, v)
		}
	}
	err := campaign.Round(ctx, c, buildTask, units, func(i int, builds []build[campaign.Blob]) error {
		for k, v := range units[i].Versions {
			built[v] = builds[k]
		}
		return nil
	})
	for _, run := range runs {
		for side, v := range run.versions {
			if b, done := built[v]; done {
				run.builds[side] = b
				if side == oracle.Source {
					j.sources[v] = b
				}
			}
		}
	}
	return err
}

func (j *RunJob) sampling(r *run) sampleUnit {
	unit := sampleUnit{
		Sampling: j.Sampling, Sides: map[oracle.Side]sampledSide{}, Threads: r.program.Value.Threads, Seed: r.seed, Exact: r.doubt() == "",
		Judge: oracle.Judge{Relation: r.Relation, Threshold: j.Threshold, Statistical: j.Oracle == Statistical, PerTeam: j.Modes.Legacy, Hides: r.Hides},
	}
	unit.SizesTeams = r.program.Value.SizesTeams
	for _, side := range r.sides() {
		b := r.builds[side]
		unit.Sides[side] = (sampledSide{r.versions[side], b.IR, b.Native, b.Allowed})
		if b.Allowed != nil && !unit.Exact {
			for _, outcome := range b.Allowed.Outcomes {
				unit.Judge.Witnessed = append(unit.Judge.Witnessed, outcome)
			}
		}
	}
	return unit
}

// Package run is the job of `litmus run` and `litmus outcomes`.
//
// A run is a metamorphic test, by the method of MLIR-MRacle: change a concurrent program in a way whose effect
// on its outcomes is known, compile both versions, and compare. It goes through these files:
//
//	plan.go    chooses a program and transforms it
//	build.go   validates both versions, and compiles them
//	settle.go  decides the run without sampling, if the builds are enough
//	sample.go  otherwise runs them natively
//	record.go  writes the run's folder, and report.go its finding
//
// A whole program, in Fortran, C, C++ or LLVM IR, goes through programs.go instead.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/frontend"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Job is a campaign of runs.
type Job struct {
	Options
	modes      modes
	transforms []transform.Transform

	// Load sets these.
	pipelines     map[oracle.Side]pipeline.Pipeline
	programs      campaign.Inputs[frontend.SourceProgram]
	wholePrograms campaign.Inputs[driver.Program]

	sourceBuilds map[version]storedBuild // which all runs of a file share
}

// New checks the options, as far as that can be done without a toolchain.
func New(options Options) (*Job, error) {
	options.TeamSizes = slices.Compact(slices.Sorted(slices.Values(options.TeamSizes)))
	modes, err := parseModes(options.Modes)
	if err != nil {
		return nil, err
	}
	if err := options.check(modes); err != nil {
		return nil, err
	}
	transforms, err := transform.Select(options.Transforms, options.Model)
	if err != nil {
		return nil, err
	}
	return &Job{Options: options, modes: modes, transforms: transforms}, nil
}

// Load has the toolchain check the pipelines, and reads the programs.
func (j *Job) Load(ctx context.Context, host *toolchain.Host, jobs int, inputs []files.Input) error {
	source, err := lower.ParsePipeline(ctx, host.Toolchain, cmp.Or(j.Pipeline, lower.DefaultPipeline))
	if err != nil {
		return fmt.Errorf("--pipeline: %w", err)
	}
	transformed := source
	if j.TransformedPipeline != "" {
		if transformed, err = lower.ParsePipeline(ctx, host.Toolchain, j.TransformedPipeline); err != nil {
			return fmt.Errorf("--transformed-pipeline: %w", err)
		}
	}
	j.pipelines = map[oracle.Side]pipeline.Pipeline{oracle.Source: source, oracle.Transformed: transformed}
	isWhole := func(input files.Input) bool { return driver.LanguageOf(input.Path) != driver.MLIR }
	others := slices.DeleteFunc(slices.Clone(inputs), isWhole)
	whole := slices.DeleteFunc(slices.Clone(inputs), func(input files.Input) bool { return !isWhole(input) })
	if len(whole) > 0 && j.modes.has(emitMode) {
		return errs.Inputf("--mode emit writes transformed programs, and no transform applies to %s", whole[0].Path)
	}
	var wholeErr error
	if len(whole) > 0 {
		j.wholePrograms, wholeErr = campaign.Load(ctx, host, jobs, whole, j.loadProgram)
	}
	if len(others) > 0 {
		j.programs, err = campaign.Load(ctx, host, jobs, others, frontend.Load)
	}
	// Bad files of one sort are only skipped if there are good ones of the other.
	problems := []error{err, wholeErr}
	if len(j.programs.Usable)+len(j.wholePrograms.Usable) > 0 {
		problems = slices.DeleteFunc(problems, errs.IsInput)
	}
	return errors.Join(problems...)
}

// flags returns the settings that a run depends on, as the flags that set them.
func (j *Job) flags() []campaign.Setting {
	return []campaign.Setting{
		{Name: "--mode", Value: j.modes.String()},
		{Name: "--model", Value: j.Model},
		{Name: "--transform", Value: strings.Join(transform.Names(j.transforms), ",")},
		{Name: "--apply", Value: fmt.Sprint(j.Apply)},
		{Name: "--pipeline", Value: j.pipelines[oracle.Source].String()},
		{Name: "--transformed-pipeline", Value: j.pipelines[oracle.Transformed].String()},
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
func (j *Job) Settings() []campaign.Setting {
	programs := j.programs.Settings(func(p frontend.SourceProgram) string { return cache.Hash([]byte(p.Generic)) })
	programs = append(programs, j.wholePrograms.Settings(hashOf)...)
	if len(j.wholePrograms.Usable) > 0 {
		programs = append(programs, campaign.Setting{Name: "--budget", Value: fmt.Sprint(j.Budget)})
	}
	return slices.Concat(programs, j.flags(), []campaign.Setting{{Name: "--multi", Value: fmt.Sprint(j.Multi)}})
}

// sizes returns the runs of a round, and the versions that are built together. Native
// rounds are small, so that a campaign cut short has finished most of what it began.
func (j *Job) sizes() (round, batch int) {
	if j.Oracle == Exact {
		return 256, 32
	}
	return 8, 4
}

// unlimited is the number of runs in a campaign that only the time ends.
const unlimited = math.MaxInt

func (j *Job) totalRuns(c *campaign.Campaign) int {
	switch {
	case len(j.programs.Usable) == 0:
		return 0
	case j.Iterations == 0 && c.Timed():
		return unlimited
	case j.Multi:
		return max(1, j.Iterations)
	}
	return max(1, j.Iterations) * len(j.programs.Usable)
}

// Run does the runs, and writes a folder for each.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (Result, error) {
	j.programs.SkipUnusable(c)
	j.wholePrograms.SkipUnusable(c)
	j.sourceBuilds = map[version]storedBuild{}
	rec := newRecorder(j, c, j.totalRuns(c))
	cut := j.runPrograms(ctx, c, rec)
	if cut == nil {
		cut = j.runRounds(ctx, c, rec)
	}
	rec.skipUndone()
	result, err := rec.finish()
	return result, cmp.Or(err, cut) // a campaign that was cut short must not hide a failed write
}

func (j *Job) runRounds(ctx context.Context, c *campaign.Campaign, rec *recorder) error {
	runsPerRound, _ := j.sizes()
	for first := 0; first < rec.total; first += runsPerRound {
		if err := c.Reach(fmt.Sprint("run ", first)); err != nil {
			return err
		}
		if err := j.runRound(ctx, c, rec, first, min(runsPerRound, rec.total-first)); err != nil {
			return err
		}
		if rec.total == unlimited && first >= len(j.programs.Usable) && !rec.progressed {
			break // more time would only stop the same programs again
		}
	}
	return nil
}

func (j *Job) runRound(ctx context.Context, c *campaign.Campaign, rec *recorder, first, count int) error {
	runs := make([]*run, count)
	for i := range runs {
		var err error
		if runs[i], err = j.plan(c, first+i); err != nil {
			return err
		}
	}
	if j.modes.has(emitMode) {
		if err := rec.emit(ctx, runs); err != nil {
			return err
		}
	}
	if !j.modes.builds() {
		return nil
	}
	cut := j.build(ctx, c, runs)
	var unsettled []*run
	var units []sampleUnit
	for _, r := range runs {
		if r.awaitsBuild() {
			continue // the round was cut short
		}
		result, isSettled := r.settle()
		if !isSettled {
			unsettled = append(unsettled, r)
			units = append(units, j.sampleUnit(r))
		} else if err := rec.record(r, result); err != nil {
			return err
		}
	}
	if cut != nil {
		return cut
	}
	return campaign.Round(ctx, c, sampleTask, units, func(i int, result comparison) error {
		return rec.record(unsettled[i], result)
	})
}

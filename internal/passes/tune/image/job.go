// Package image tunes a linked image: it finds settings for the whole program, and for each of its functions, with
// which the user's own build gives less flash than under any stock setting.
//
//	record  package verify runs the build, and the launcher in it describes the link
//	merge   package link makes one program of the files that may be tuned
//	stock   the image is built under -O2, -Os and -Oz, with and without -flto, for the baseline
//	search  package search finds settings, which package lto carries out
//	verify  the build and the check run with the best, and a failure is bisected to one setting
//	write   package launcher stores the settings, and applies them whenever the build links the image
package image

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/passes/tune/image/search"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/verify"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Job tunes one image. Request.Load makes one.
type Job struct {
	Request
	jobs      int
	link      *link.Link // the recorded one or, for GCC, its translation
	foreign   *Foreign
	selection link.Selection
	merged    *link.Merged
	passes    []catalog.Tunable
	space     *search.Space
}

// Settings returns what the search depends on.
func (j *Job) Settings() []campaign.Setting {
	return []campaign.Setting{
		{Name: "the code of " + j.Build.Image, Value: cache.Hash(j.merged.Bitcode)[:12]},
		{Name: "--objective", Value: string(j.Objective)},
		{Name: "having a --check", Value: strconv.FormatBool(j.Build.Check != "")},
		{Name: "--deny", Value: strings.Join(j.Deny, ",")},
		{Name: "the set of passes", Value: catalog.Hash(j.passes)},
	}
}

// A run is a job at work.
type run struct {
	*Job
	campaign *campaign.Campaign
	session  *toolchain.Session
	check    *verify.ImageCheck // nil if the build cannot make the tuned image, as with GCC
	result   Result
	baseline measure.Image
	entered  map[string]bool
}

// Run tunes the image, and writes the tuning if the result is smaller. Interrupted, it writes none.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (_ Result, err error) {
	r := &run{Job: j, campaign: c, session: c.Host.NewSession(), entered: map[string]bool{}}
	defer r.session.Close()
	r.result = Result{File: j.Build.Image, Objective: j.Objective, Foreign: j.foreign}
	c.Overview = r.result.overview
	searchTime := c.TimeLimit() // --time limits nothing else
	c.Limit(0)

	if j.foreign == nil {
		r.check, err = verify.NewImageCheck(ctx, c, j.Build, j.recording, j.Earlier)
		if err != nil {
			return Result{}, err
		}
		defer func() { err = errors.Join(err, r.check.Close()) }()
	}
	if err := r.measureCoverage(ctx); err != nil {
		return Result{}, err
	}
	if err := r.measureStock(ctx); err != nil {
		return Result{}, err
	}
	problem, err := r.problem(ctx)
	if err != nil {
		return Result{}, err
	}
	c.Limit(searchTime)
	found, err := search.Run(ctx, c, problem)
	if err != nil {
		return Result{}, err
	}
	r.result.Evaluations = found.Evaluations
	r.skipFailures(found.Failures)
	err = r.finish(ctx, found.Candidates)
	return r.result, err
}

// entry returns what the tuning says of the image under some settings.
func (r *run) entry(settings lto.Settings, withCode []string) launcher.Image {
	return launcher.Image{
		File:      r.recording.Output,
		Sources:   r.link.Signature(),
		Selection: r.selection,
		Objective: string(r.Objective),
		Settings:  r.merged.Stamp(settings, withCode),
	}
}

func (r *run) problem(ctx context.Context) (search.Problem, error) {
	// Building it once teaches the link which symbols the code generator and its libraries need.
	if _, err := r.build(ctx, r.space.Base()); err != nil {
		return search.Problem{}, errs.Inputf("with clang's own pipeline over the whole program, %w", err)
	}
	program := r.merged.Program
	var err error
	program.Bitcode, err = program.WithoutDebugInfo(ctx, r.session)
	if err != nil {
		return search.Problem{}, err
	}
	// Finishing rewrites the tuning, and a campaign that goes on afterwards must plan as it did.
	earlier, err := campaign.Remember(r.campaign, "earlier tuning", func() (earlier []lto.Settings, _ error) {
		if image := r.earlierImage(); image != nil {
			earlier = append(earlier, image.Settings)
		}
		return earlier, nil
	})
	return search.Problem{
		Program:   program,
		Space:     r.space,
		Objective: r.Objective,
		Budget:    r.Budget,
		Earlier:   earlier,
		Entered:   r.entered,
		Link:      r.linkedSize,
		Observe:   func(steps []search.Step) { r.result.steps = steps },
	}, err
}

func (r *run) linkedSize(ctx context.Context, object []byte) (int, error) {
	linked, err := r.merged.Finish(ctx, object, link.Destination{})
	if isRefusal(err) {
		return evaluate.Failed, nil
	}
	if err != nil {
		return 0, err
	}
	image, err := measure.ReadImage(linked.Image)
	return r.Objective.Bytes(image.Object), err
}

// isRefusal reports whether an error is the fault of some settings, and not of the machine.
func isRefusal(err error) bool {
	_, failed := errors.AsType[*link.Failure](err)
	_, late := errors.AsType[*link.LateError](err)
	return failed || late || worker.AsFailure(err) != nil
}

// build makes the image as the launcher would, but outside the build, and with the sizes of its stack frames.
func (r *run) build(ctx context.Context, settings lto.Settings) (measure.Image, error) {
	compile := func(m *link.Merged) ([]byte, error) {
		request := m.Request(settings)
		request.Machine = append(slices.Clone(request.Machine), "-stack-size-section")
		return lto.Compile(ctx, r.session, request, request.TimeLimit())
	}
	linked, err := r.merged.Build(ctx, r.session, compile, link.Destination{Flags: settings.LinkerFlags})
	if err != nil {
		return measure.Image{}, err
	}
	return measure.ReadImage(linked.Image)
}

func (r *run) skipFailures(failures map[worker.FailureKind]int) {
	reasons := map[worker.FailureKind]string{
		worker.Crash:       "LLVM crashed or gave up",
		worker.Hang:        "it took too much time",
		worker.OutOfMemory: "it took too much memory",
	}
	for _, kind := range slices.Sorted(maps.Keys(failures)) {
		r.campaign.SkipMany("an evaluation", reasons[kind], failures[kind])
	}
}

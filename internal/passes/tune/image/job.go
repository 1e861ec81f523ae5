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
	"fmt"
	"log/slog"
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
	var pipelines []string
	for _, pass := range j.passes {
		pipelines = append(pipelines, pass.Pipeline)
	}
	return []campaign.Setting{
		{Name: "the code of " + j.Build.Image, Value: cache.Hash(j.merged.Bitcode)[:12]},
		{Name: "--objective", Value: string(j.Objective)},
		{Name: "having a --check", Value: strconv.FormatBool(j.Build.Check != "")},
		{Name: "--deny", Value: strings.Join(j.Deny, ",")},
		{Name: "the set of passes", Value: cache.Key(pipelines...)[:12]},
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

func (r *run) measureStock(ctx context.Context) error {
	r.campaign.Show(0, "building under the stock settings")
	current, err := tryLink(ctx, r.link, link.Variant{})
	if failure, failed := errors.AsType[*link.Failure](err); failed && r.foreign != nil {
		return errs.Inputf("with clang and lld in place of %s, %w", r.foreign.Compiler, failure)
	}
	if err != nil {
		return err
	}
	builder := r.stockBuilder(current)
	// The libraries and the scripts are no settings of the campaign, so the sizes are kept under the image's hash.
	stock, err := campaign.Remember(r.campaign, "stock images "+current.Hash, func() ([]stockImage, error) {
		return builder.build(ctx, r.campaign.Host, r.jobs, stockSettings)
	})
	if err != nil {
		return err
	}
	r.baseline = r.result.setStock(current, stock)
	if r.foreign != nil {
		stock, err = r.foreignStock(ctx, r.campaign.Host)
		r.result.setForeignStock(r.recording.Image, stock)
	}
	return err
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

// smallest links the candidates, whose sizes are estimates, and returns the best with the linker's flags that help it.
func (r *run) smallest(ctx context.Context, candidates []search.Candidate) (best search.Candidate, err error) {
	r.campaign.Show(1, "linking the best candidates")
	best.Size = evaluate.Failed
	try := func(candidate search.Candidate) error {
		image, err := r.build(ctx, candidate.Settings)
		if isRefusal(err) {
			slog.Debug("a candidate does not build", "error", err)
			return nil
		}
		candidate.Size = r.Objective.Bytes(image.Object)
		if err == nil && candidate.Size < best.Size {
			best = candidate
		}
		return err
	}
	const maxError = 8 // of an estimate, which lacks only the layout
	for _, candidate := range candidates {
		if best.Size == evaluate.Failed || candidate.Size-candidates[0].Size <= maxError {
			if err := try(candidate); err != nil {
				return best, err
			}
		}
	}
	for _, flag := range r.link.FlagsToTry() {
		if best.Size != evaluate.Failed {
			candidate := best
			candidate.LinkerFlags = append(slices.Clone(best.LinkerFlags), flag)
			if err := try(candidate); err != nil {
				return best, err
			}
		}
	}
	return best, nil
}

// finish tests the best candidate, and writes it to the tuning.
func (r *run) finish(ctx context.Context, candidates []search.Candidate) error {
	best, err := r.smallest(ctx, candidates)
	if err != nil {
		return err
	}
	if best.Size >= r.result.Baseline {
		return r.giveUp(ctx, Unchanged)
	}
	entry := r.entry(best.Settings, slices.Collect(maps.Keys(best.Functions)))
	if r.check != nil {
		var trial verify.ImageTrial
		entry, trial, err = r.check.Settle(ctx, entry, r.undo(best))
		if err != nil {
			return err
		}
		if trial.Problem != "" {
			return errs.Inputf("no tuning is written, since with the best settings %s", trial.Problem)
		}
		best.Size = r.Objective.Bytes(trial.Image.Object) // only the real build counts
		if !trial.Passed() || best.Size >= r.result.Baseline {
			return r.giveUp(ctx, Dropped)
		}
		r.result.setCheckTimes(r.check.FirstTime, trial.CheckTime(), r.Build.Check != "")
	}
	tuned, err := r.build(ctx, r.merged.Current(entry.Settings))
	if err != nil {
		return err
	}
	r.result.setTuned(best.Size, entry.Settings, r.baseline, tuned)
	if !r.result.Verified {
		r.campaign.Skip("testing the tuned image", r.result.WhyUnverified)
	}
	return r.write(entry)
}

func (r *run) undo(best search.Candidate) verify.Undo {
	return func(image launcher.Image, choices []lto.Choice) launcher.Image {
		settings := r.space.Without(r.merged.Current(image.Settings), choices)
		return r.entry(settings, slices.Collect(maps.Keys(best.Functions)))
	}
}

// giveUp leaves the tuning as it was, and the build with an image that no trial made.
func (r *run) giveUp(ctx context.Context, status Status) error {
	r.result.Status = status
	r.result.KeepsEarlier = r.earlierImage() != nil
	r.result.Best = r.result.Baseline
	if r.check == nil {
		return nil
	}
	return r.check.Rebuild(ctx)
}

func (r *run) write(entry launcher.Image) error {
	entry.Baseline = r.result.Baseline
	entry.Best = r.result.Best
	entry.Verified = r.result.Verified
	if err := launcher.Write(r.Output, launcher.Tuning{Images: []launcher.Image{entry}}); err != nil {
		return fmt.Errorf("%w: %w", ErrCannotWrite, err)
	}
	r.result.Hidden = r.isHidden()
	if r.check == nil {
		return nil
	}
	return r.check.Keep()
}

// isHidden reports whether, for some file of the image, the launcher would not find the tuning by itself.
func (r *run) isHidden() bool {
	return slices.ContainsFunc(r.link.Objects(), func(o *link.Object) bool {
		return o.Attachment != nil && !launcher.Finds(r.Output, o.Source(), o.Attachment.Line.Dir)
	})
}

// ErrCannotWrite is Run's if the tuning cannot be stored.
var ErrCannotWrite = errors.New("cannot write the tuning")

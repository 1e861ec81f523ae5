package tune

// This file is `passes tune` with --build and --image, which package image carries out.

import (
	"context"
	"errors"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/image"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/passes/tune/verify"
	"github.com/irsift/irsift/internal/toolchain"
)

// An ImageRequest is options that are valid, and a recording of their build.
type ImageRequest struct {
	request Request
	image   image.Request
}

// Record runs the build that the options name.
func (r Request) Record(ctx context.Context) (ImageRequest, error) {
	if r.objective == evaluate.IR {
		return ImageRequest{}, errs.Inputf("an image is measured in bytes, so --objective must be size or text")
	}
	recorded, err := image.Options{
		Build:     verify.Build{Command: r.options.Build, Image: r.options.Image, Check: r.options.Check},
		Objective: r.objective,
		Budget:    r.options.Budget,
		Exclude:   r.options.Exclude,
		Deny:      r.options.Deny,
		Output:    r.options.Output,
		Earlier:   r.earlier,
	}.Record(ctx)
	return ImageRequest{request: r, image: recorded}, err
}

// ProjectLLVM returns the prefix of the clang that the build uses, or "".
func (r ImageRequest) ProjectLLVM() string { return r.image.ProjectLLVM() }

// An ImageJob tunes an image.
type ImageJob struct{ *image.Job }

// Load resolves the passes, and merges the image's files.
func (r ImageRequest) Load(ctx context.Context, host *toolchain.Host, jobs int) (ImageJob, error) {
	passes, _, err := search.ResolvePasses(ctx, host, r.request.passes, r.request.allowed, r.request.options.Deny)
	if err != nil {
		return ImageJob{}, err
	}
	job, err := r.image.Load(ctx, host, jobs, passes)
	return ImageJob{Job: job}, err
}

// Run tunes the image.
func (j ImageJob) Run(ctx context.Context, c *campaign.Campaign) (Result, error) {
	tuned, err := j.Job.Run(ctx, c)
	if errors.Is(err, image.ErrCannotWrite) {
		err = withResumeAdvice(err, c)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{
		Objective: j.Objective,
		Compilers: []Compiler{},
		Units:     []FileResult{},
		Current:   &tuned.Current,
		Baseline:  tuned.Baseline,
		Best:      tuned.Best,
		Ratio:     new(float64(tuned.Best) / float64(tuned.Baseline)),
		Effects:   []search.Effect{},
		Foreign:   []Foreign{},
		Image:     &tuned,
		Tested:    true,
	}
	if tuned.IsTuned() {
		result.Tuning = j.Output
		result.Hidden = tuned.Hidden
	}
	return result, nil
}

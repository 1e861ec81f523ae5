package image

// This file takes the best of a search through the real build and the check, to the tuning.

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/passes/tune/image/search"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/verify"
)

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
	r.skipUntested()
	return r.write(entry)
}

// skipUntested counts as skipped the tuned code that no test is known to run.
func (r *run) skipUntested() {
	part := "testing part of " + r.Build.Image
	switch result := r.result; {
	case !result.Verified:
		r.campaign.Skip("testing the tuned image", result.WhyUnverified)
	case result.Entered == 0:
		r.campaign.Skip(part, "the check cannot show which functions it runs")
	case result.Entered < result.Defined:
		r.campaign.Skip(part, fmt.Sprintf("the check runs %d of its %d functions", result.Entered, result.Defined))
	}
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

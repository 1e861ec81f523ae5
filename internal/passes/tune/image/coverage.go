package image

// This file learns what the check can vouch for, before any time goes into a search.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/verify"
)

// measureCoverage finds the functions that the check runs. It keeps out the files with which it fails at once.
func (r *run) measureCoverage(ctx context.Context) error {
	const maxKeptOut = 4
	defer func() { r.result.setFiles(r.merged, r.entered) }()
	switch {
	case r.foreign != nil:
		r.result.WhyUnverified = "the build compiles with " + r.foreign.Compiler + ", and so cannot make it"
		return nil
	case r.Build.Check == "":
		r.result.WhyUnverified = "there is no --check"
		return nil
	}
	for range maxKeptOut {
		entered, err := r.check.Coverage(ctx, r.entry(r.space.Base(), nil))
		switch {
		case errors.Is(err, verify.ErrNoRoomForProbes), errors.Is(err, verify.ErrFailsWithProbes):
			r.result.WhyUnverified = err.Error()
			return nil
		case !errors.Is(err, verify.ErrFailsCheck):
			for _, name := range entered {
				r.entered[name] = true
			}
			return err
		}
		if err := r.keepOutCulprit(ctx); err != nil {
			return err
		}
	}
	return errs.Inputf("%w, even without %d of them; name the files at fault with --exclude",
		verify.ErrFailsCheck, maxKeptOut)
}

// keepOutCulprit finds a file that breaks the image if it is merged, as one does whose delay loop lacks a volatile.
func (r *run) keepOutCulprit(ctx context.Context) error {
	var patterns []string
	for _, source := range r.merged.Sources {
		pattern := files.Near(source)
		if filepath.IsAbs(pattern) { // which would not hold in another checkout
			pattern = filepath.Join(filepath.Base(filepath.Dir(source)), filepath.Base(source))
		}
		patterns = append(patterns, pattern)
	}
	withFirst := func(count int) launcher.Image {
		image := r.entry(r.space.Base(), nil)
		image.Exclude = slices.Concat(image.Exclude, patterns[count:])
		return image
	}
	count, failure, err := r.check.Bisect(ctx, len(patterns), withFirst)
	if errors.Is(err, verify.ErrNotReproducible) {
		return errs.Inputf("no tuning is written: once the files are optimised together, %w", err)
	}
	if err != nil {
		return err
	}
	culprit := patterns[count-1]
	err = r.check.Report(campaign.Report{
		Kind:     "breaks-under-lto",
		Title:    fmt.Sprintf("%s fails the check when %s is optimised with the other files", r.Build.Image, culprit),
		Blame:    culprit,
		Cause:    []string{"passes", culprit},
		Warning:  true,
		Location: campaign.Location{File: files.Near(r.merged.Sources[count-1])},
		Details: "That is under clang's own -Oz pipeline, so the likely cause is undefined behaviour or a missing " +
			"volatile, which separate compilation hides. The file keeps its own flags. ",
	}, withFirst(count), failure)
	if err != nil {
		return err
	}
	r.selection.Exclude = append(slices.Clone(r.selection.Exclude), culprit)
	return r.merge(ctx, r.session)
}

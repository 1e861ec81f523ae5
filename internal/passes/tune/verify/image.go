package verify

// This file tries settings on an image, with the user's own build and check.

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// An ImageCheck works in the user's build. As with the objects of a Check, the image of a trial is only linked to
// from there, and the link dangles once irsift has ended. The objects are always the project's own.
type ImageCheck struct {
	campaign *campaign.Campaign
	build    Build
	output   string          // of the link
	earlier  launcher.Tuning // which the build's other images keep
	stash    *stash
	timeout  time.Duration // of the check
	runs     int
	// FirstTime is how long the check took before anything was tuned.
	FirstTime time.Duration
}

// An ImageTrial is how one build and its check went.
type ImageTrial struct {
	Image measure.Image
	// Problem says why there is no tuned image, and so no check.
	Problem string
	check   checkRun
	entered []string // the functions whose probes left a mark
}

// Passed reports whether the image was built as asked, and passed any check.
func (t ImageTrial) Passed() bool { return t.Problem == "" && t.check.passed }

// CheckTime returns how long the check took.
func (t ImageTrial) CheckTime() time.Duration { return t.check.took }

func (t ImageTrial) failedCheck() bool { return t.Problem == "" && !t.check.passed }

// NewImageCheck tries the check on the image that the build has just made. The caller must close the ImageCheck.
func NewImageCheck(
	ctx context.Context, c *campaign.Campaign, build Build, recording Recording, earlier launcher.Tuning,
) (*ImageCheck, error) {
	run, err := runCommand(ctx, build.Check, noTimeout)
	if err != nil {
		return nil, err
	}
	if !run.passed {
		when := "before anything is tuned"
		if recording.Tuned {
			when = "with the image's present tuning; to tune afresh, set " + launcher.TuningVariable + " to nothing"
		}
		return nil, errs.Inputf("the check %s %s:\n%s", run.ending, when, run.output)
	}
	k := &ImageCheck{campaign: c, build: build, output: recording.Output, earlier: earlier}
	k.timeout = run.timeout()
	k.FirstTime = run.took
	k.stash, err = newStash()
	return k, err
}

// Close takes the image of a trial out of the build, unless it was kept.
func (k *ImageCheck) Close() error { return k.stash.close() }

// Keep makes the image of the last trial the user's own.
func (k *ImageCheck) Keep() error {
	k.stash.cleaner.markTested()
	return k.stash.keep(k.output)
}

// Rebuild leaves the build as the user's own command and tuning make it.
func (k *ImageCheck) Rebuild(ctx context.Context) error {
	if err := k.stash.restore(); err != nil || k.runs == 0 {
		return err
	}
	run, err := runCommand(ctx, k.build.Command, noTimeout)
	if run.passed {
		k.stash.cleaner.markTested()
	}
	return err
}

// Try builds the image as an entry of a tuning says, and runs the check.
func (k *ImageCheck) Try(ctx context.Context, image launcher.Image) (ImageTrial, error) {
	return k.try(ctx, image, "")
}

func (k *ImageCheck) try(ctx context.Context, image launcher.Image, probe launcher.Probe) (t ImageTrial, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return t, err
	}
	defer os.RemoveAll(dir)
	image.Trial = &launcher.Trial{Probe: probe}
	tuning := filepath.Join(dir, launcher.FileName)
	if err := launcher.Write(tuning, k.earlier.With(launcher.Tuning{Images: []launcher.Image{image}})); err != nil {
		return t, err
	}
	k.stash.cleaner.watchImage(k.output)
	k.stash.track(k.output, true)
	if err := k.stash.discard(k.output); err != nil {
		return t, err
	}
	k.runs++
	k.campaign.Show(0, fmt.Sprintf("trial build %d", k.runs))
	env := append(k.stash.trialEnvironment(tuning, dir), launcher.LinkVariable+"="+dir)
	built, err := runCommand(ctx, k.build.Command, noTimeout, env...)
	if err != nil || !built.passed {
		return ImageTrial{Problem: fmt.Sprintf("the build %s:\n%s", built.ending, built.output)}, err
	}
	recording, err := k.build.read(dir)
	if err != nil || !recording.Tuned {
		return ImageTrial{Problem: "the launcher linked it without tuning: " + recording.Problem}, err
	}
	t.Image = recording.Image
	t.check, err = runCommand(ctx, k.build.Check, k.timeout, env...)
	// A check that builds again has linked with new marks.
	if again, readErr := k.build.read(dir); readErr == nil {
		recording = again
	}
	if t.check.passed && !recording.Tuned {
		return t, errs.Inputf("the check links %s again, without tuning: %s", k.build.Image, recording.Problem)
	}
	t.entered = recording.Marks.Entered()
	return t, err
}

// Coverage returns the functions that the check runs, or none if it can only be shown to run some.
// It is bad input if the check does not run the image. The error is ErrFailsCheck if that fails even without probes.
func (k *ImageCheck) Coverage(ctx context.Context, image launcher.Image) (entered []string, err error) {
	slog.Info("running the build and the check, to learn which functions it runs")
	plain, err := k.Try(ctx, image) // since probes hinder optimisation, and so hide what it would break
	switch {
	case err != nil:
		return nil, err
	case plain.Problem != "":
		return nil, errs.Inputf("with clang's own pipeline over the whole program, %s", plain.Problem)
	case !plain.Passed():
		return nil, ErrFailsCheck
	}
	marking := launcher.Semihost
	if strings.Contains(image.Target, "-linux") {
		marking = launcher.Mark
	}
	marked, err := k.try(ctx, image, marking)
	if err != nil || marked.Passed() && len(marked.entered) > 0 {
		return marked.entered, errors.Join(err, k.stash.restore())
	}
	err = k.showByTraps(ctx, image)
	return nil, errors.Join(err, k.stash.restore())
}

// showByTraps returns nil if the check passes with probes that do nothing, and fails with the same ones when they trap.
// A failure alone would show nothing: a check of the image's size fails with any probes.
func (k *ImageCheck) showByTraps(ctx context.Context, image launcher.Image) error {
	// Two failures, and the control between them, since a check can fail by chance.
	for _, probe := range []launcher.Probe{launcher.TrapAtAny, launcher.Idle, launcher.TrapAtAny} {
		t, err := k.try(ctx, image, probe)
		switch {
		case err != nil:
			return err
		case t.Problem != "":
			return ErrNoRoomForProbes
		case probe == launcher.Idle && !t.Passed():
			return ErrFailsWithProbes
		case probe == launcher.TrapAtAny && t.Passed():
			return errs.Inputf("the check verifies nothing, so no tuning is written: it passes even if every "+
				"function of %s traps. It must run that image. Its output:\n%s", k.build.Image, t.check.output)
		}
	}
	return nil
}

// These are errors of Coverage.
var (
	ErrFailsCheck      = errors.New("the image fails the check once its files are optimised together")
	ErrNoRoomForProbes = errors.New("it does not link with the probes that would show whether the check runs it")
	ErrFailsWithProbes = errors.New("the check fails with the probes that would show whether it runs the image")
)

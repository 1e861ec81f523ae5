package verify

// This file finds what makes an image fail its check: one setting of one function, or else one file.

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/shell"
)

// Bisect returns the least count of some changes with which the check fails. It fails with all, and passes with none.
// The error is ErrNotReproducible unless it then passes with one fewer and fails with that many, twice in turn.
func (k *ImageCheck) Bisect(
	ctx context.Context, all int, withFirst func(count int) launcher.Image,
) (count int, failure ImageTrial, err error) {
	passing := 0
	count = all
	for count-passing > 1 {
		middle := (passing + count) / 2
		t, err := k.Try(ctx, withFirst(middle))
		if err != nil {
			return 0, t, err
		}
		if t.failedCheck() {
			count = middle
		} else {
			passing = middle
		}
	}
	for range 2 {
		without, err := k.Try(ctx, withFirst(count-1))
		if err != nil {
			return 0, without, err
		}
		if without.failedCheck() {
			return 0, without, flakyError(without.check)
		}
		failure, err = k.Try(ctx, withFirst(count))
		if err != nil {
			return 0, failure, err
		}
		if !failure.failedCheck() {
			return count, failure, ErrNotReproducible
		}
	}
	return count, failure, nil
}

// An Undo returns an image without some of its choices.
type Undo func(launcher.Image, []lto.Choice) launcher.Image

// Settle returns the image without the choices that make it fail the check, and its last trial. It reports those.
func (k *ImageCheck) Settle(ctx context.Context, image launcher.Image, undo Undo) (launcher.Image, ImageTrial, error) {
	const maxBlamed = 4 // each takes a dozen builds or more
	for blamed := 0; ; blamed++ {
		t, err := k.Try(ctx, image)
		choices := image.Choices()
		if err != nil || !t.failedCheck() || len(choices) == 0 || blamed == maxBlamed {
			return image, t, err
		}
		withFirst := func(count int) launcher.Image { return undo(image, choices[count:]) }
		count, failure, err := k.Bisect(ctx, len(choices), withFirst)
		switch {
		case errors.Is(err, ErrNotReproducible):
			k.campaign.Skip(describe(choices[count-1]), err.Error())
		case err != nil:
			return image, t, err
		default:
			if err := k.reportChoice(choices[count-1], withFirst(count), failure); err != nil {
				return image, t, err
			}
		}
		image = undo(image, choices[count-1:count])
	}
}

func describe(choice lto.Choice) string {
	if choice.Function == "" {
		return fmt.Sprintf("the setting %q", choice.Setting())
	}
	return fmt.Sprintf("the setting %q of %s", choice.Setting(), lto.Demangle(choice.Function))
}

func (k *ImageCheck) reportChoice(choice lto.Choice, failing launcher.Image, failure ImageTrial) error {
	report := input.Miscompile(k.build.Image, choice.Setting(), "fails the check", "")
	report.Title = fmt.Sprintf("with %s, %s fails the check, which %s",
		describe(choice), k.build.Image, failure.check.ending)
	report.Location = campaign.Location{}
	report.Details += "That setting was dropped. It may only expose the fault of another one in the tuning. "
	return k.Report(report, failing, failure)
}

// Report adds to a finding the tuning with which the check fails, and the commands that repeat that.
func (k *ImageCheck) Report(report campaign.Report, failing launcher.Image, failure ImageTrial) error {
	var tuning bytes.Buffer
	alone := launcher.Tuning{}.With(launcher.Tuning{Images: []launcher.Image{failing}})
	if err := files.EncodeJSON(&tuning, alone); err != nil {
		return err
	}
	report.Details += "The commands below build the image that fails, so build again after them."
	report.Replay = fmt.Sprintf("export %s=\"$PWD/%s\"\ncd %s\n%s\n%s",
		launcher.TuningVariable, launcher.FileName, shell.Join(files.Canonical(".")), k.build.Command, k.build.Check)
	report.Files = []campaign.File{
		{Name: launcher.FileName, Content: tuning.Bytes()},
		{Name: "check.out", Content: []byte(failure.check.output)},
	}
	return k.campaign.Report(report)
}

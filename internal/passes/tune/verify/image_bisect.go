package verify

// This file finds what makes an image fail its check: one setting of one function, or else one file.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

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
		if err != nil || !t.failedCheck() || len(image.Choices()) == 0 || blamed == maxBlamed {
			return image, t, err
		}
		culprits, err := k.blameChoices(ctx, image, undo)
		if err != nil {
			return image, t, err
		}
		image = undo(image, culprits)
	}
}

// blameChoices returns the choice with which the check begins to fail. If that is one function's, the fault may lie
// in a common choice, and so in functions that no test runs too. One that the failure needs is then returned as well.
func (k *ImageCheck) blameChoices(ctx context.Context, image launcher.Image, undo Undo) ([]lto.Choice, error) {
	choices := image.Choices()
	withFirst := func(count int) launcher.Image { return undo(image, choices[count:]) }
	count, failure, err := k.Bisect(ctx, len(choices), withFirst)
	if errors.Is(err, ErrNotReproducible) {
		k.campaign.Skip(describe(choices[count-1]), err.Error())
		return choices[count-1 : count], nil
	}
	if err != nil {
		return nil, err
	}
	culprits := []lto.Choice{choices[count-1]}
	failing := withFirst(count)
	if culprits[0].Function != "" {
		needed, err := k.neededCommonChoice(ctx, failing, undo)
		if err != nil {
			return nil, err
		}
		culprits = append(culprits, needed...)
	}
	return culprits, k.reportChoices(culprits, failing, failure)
}

// neededCommonChoice returns one without which the image passes the check, or none.
func (k *ImageCheck) neededCommonChoice(ctx context.Context, failing launcher.Image, undo Undo) ([]lto.Choice, error) {
	common := failing.CommonChoices()
	if len(common) == 0 {
		return nil, nil
	}
	withFirst := func(count int) launcher.Image { return undo(failing, common[count:]) }
	without, err := k.Try(ctx, withFirst(0))
	if err != nil || !without.Passed() {
		return nil, err
	}
	count, _, err := k.Bisect(ctx, len(common), withFirst)
	if errors.Is(err, ErrNotReproducible) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return common[count-1 : count], nil
}

func describe(choice lto.Choice) string {
	if choice.Function == "" {
		return fmt.Sprintf("the setting %q", choice.Setting())
	}
	return fmt.Sprintf("the setting %q of %s", choice.Setting(), lto.Demangle(choice.Function))
}

// reportChoices blames the last of the culprits.
func (k *ImageCheck) reportChoices(culprits []lto.Choice, failing launcher.Image, failure ImageTrial) error {
	var described []string
	for _, choice := range culprits {
		described = append(described, describe(choice))
	}
	report := input.Miscompile(k.build.Image, culprits[len(culprits)-1].Setting(), "fails the check", "")
	report.Title = fmt.Sprintf("with %s, %s fails the check, which %s",
		strings.Join(described, " and "), k.build.Image, failure.check.ending)
	report.Location = campaign.Location{}
	report.Details += "The tuning goes without what is named here. "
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

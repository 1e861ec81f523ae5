package execute

// This file is the differential test. It repeats each run, so that chance is not taken for a miscompile.

import (
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Verdict says whether optimised code behaves like its original. With neither field set, it does.
type Verdict struct {
	Undecided  string      `json:"undecided,omitempty"` // why that cannot be told
	Difference *Difference `json:"difference,omitempty"`
}

// A Difference is two behaviours, each of which was seen more than once.
type Difference struct{ Original, Optimised Behaviour }

// Reference returns what original code does, if that is fit to compare with. If not, it is bad input.
func (l Linker) Reference(ctx context.Context, tools *toolchain.Toolchain, code []byte) (Behaviour, error) {
	b, err := l.Observe(ctx, tools, code)
	if err == nil && b.Failure != "" {
		err = errs.Inputf("even the original %s", b.Ending)
	}
	return b, err
}

// Compare runs optimised code. If it does not do what is expected, the original runs again
// after it, so that a program that reads the clock is not taken for a miscompiled one.
func (l Linker) Compare(
	ctx context.Context, tools *toolchain.Toolchain, original, optimised []byte, expected Behaviour,
) (Verdict, error) {
	undecided := func(err error) (Verdict, error) {
		if errs.IsInput(err) {
			return Verdict{Undecided: err.Error()}, nil
		}
		return Verdict{}, err
	}
	got, err := l.Observe(ctx, tools, optimised)
	if err != nil || got.Same(expected) {
		return undecided(err)
	}
	again, err := l.Reference(ctx, tools, original)
	switch {
	case err != nil:
		return undecided(err)
	case !again.Same(expected):
		return Verdict{Undecided: "it does not do the same in every run"}, nil
	case got.Failure == worker.Hang && again.Duration > TimeLimit/10:
		return Verdict{Undecided: "it runs for too long to tell a hang"}, nil
	}
	return Verdict{Difference: &Difference{Original: expected, Optimised: got}}, nil
}

// String says how the optimised program differs, to follow its name.
func (d Difference) String() string {
	if d.Original.Ending != d.Optimised.Ending {
		return fmt.Sprintf("%s, where the original %s", d.Optimised.Ending, d.Original.Ending)
	}
	return "printed something else than the original"
}

// Files returns both outputs, as evidence.
func (d Difference) Files() []campaign.File {
	return []campaign.File{
		{Name: "original.out", Content: d.Original.Stdout},
		{Name: "optimised.out", Content: d.Optimised.Stdout},
	}
}

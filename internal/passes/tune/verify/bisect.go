package verify

// This file has the check test the best candidates: all at once, and if that fails by bisection over the files.

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/tune/config"
)

// Verify returns the verdicts after the check. They are of the Check's files, in order.
func (k *Check) Verify(ctx context.Context, untested []Verdict) ([]Verdict, error) {
	for i, f := range k.files {
		f.Coverage = untested[i].Coverage
		f.Candidates = untested[i].Candidates
	}
	accepted, err := k.acceptOrDrop(ctx)
	if err != nil {
		return nil, err
	}
	for f, v := range accepted {
		if f.builtAs(v) {
			f.Verified = f.Executed != ""
		} else {
			f.WhyUnverified = notRebuilt
		}
	}
	tuned := filter(k.files, (*checkedFile).Tuned)
	hadEffect := slices.ContainsFunc(k.files, func(f *checkedFile) bool { return f.Verified || f.Dropped })
	if len(tuned) > 0 && !hadEffect {
		return nil, k.verifiesNothingError(tuned)
	}
	var verdicts []Verdict
	for _, f := range k.files {
		f.dropUntested(k.campaign)
		verdicts = append(verdicts, f.Verdict)
	}
	return verdicts, nil
}

// acceptOrDrop drops each file's candidates until one passes. It ends with a run of those that it accepted.
func (k *Check) acceptOrDrop(ctx context.Context) (trial, error) {
	accepted := trial{}
	for {
		undecided := filter(k.rebuilt, func(f *checkedFile) bool { return f.Tuned() && accepted[f] == variant{} })
		if len(undecided) == 0 {
			break
		}
		if err := k.bisect(ctx, accepted, undecided); err != nil {
			return nil, err
		}
	}
	differs := func(f *checkedFile) bool { return !f.builtAs(accepted[f]) }
	if k.last.passed && !slices.ContainsFunc(k.rebuilt, differs) {
		return accepted, nil
	}
	return accepted, k.mustPass(ctx, accepted)
}

// bisect adds to the accepted trial those of the suspects' best candidates with which the check still passes.
func (k *Check) bisect(ctx context.Context, accepted trial, suspects []*checkedFile) error {
	t := maps.Clone(accepted)
	for _, f := range suspects {
		t[f] = variant{config: f.Best().Config}
	}
	passed, err := k.run(ctx, t)
	if err != nil {
		return err
	}
	if passed {
		for _, f := range suspects {
			if f.compileFailure == "" {
				accepted[f] = t[f]
				continue
			}
			f.dropBest() // the build refused it, as under -Werror -Wframe-larger-than
			k.campaign.Skip("a pipeline for "+f.File.Path, "in the check, "+f.compileFailure)
		}
		return nil
	}
	if len(suspects) == 1 {
		return k.dropAndBlame(ctx, accepted, suspects[0])
	}
	half := len(suspects) / 2
	if err := k.bisect(ctx, accepted, suspects[:half]); err != nil {
		return err
	}
	return k.bisect(ctx, accepted, suspects[half:])
}

// ErrNotReproducible is what an uninitialised value looks like, and also a flaky test.
var ErrNotReproducible = errors.New("the check failed with it, but not in every run")

// dropAndBlame is for a file whose best candidate failed the check.
func (k *Check) dropAndBlame(ctx context.Context, accepted trial, f *checkedFile) error {
	blamed, err := k.blameBest(ctx, accepted, f)
	if errors.Is(err, ErrNotReproducible) {
		f.dropBest()
		k.campaign.Skip("a pipeline for "+f.File.Path, err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	f.dropBest()
	return reportMiscompile(k.campaign, f.File, miscompile{
		blame:    blamed,
		effect:   "fails the check, which " + k.last.ending,
		evidence: []campaign.File{{Name: "check.out", Content: []byte(k.last.output)}},
	})
}

// blameBest confirms the failure, reduces the pipeline, and confirms the failure of that.
// A flaky check is unlikely to confirm both.
func (k *Check) blameBest(ctx context.Context, accepted trial, f *checkedFile) (blame, error) {
	failing := f.Best().Config
	if err := k.confirm(ctx, accepted, f, failing); err != nil {
		return blame{}, err
	}
	env := &campaign.Env{Session: k.campaign.Host.NewSession(), Blobs: k.campaign.Blobs()}
	defer env.Close()
	failsCheck := func(cfg config.Config, _ []byte) (bool, error) { return k.failsWith(ctx, accepted, f, cfg) }
	blamed, err := reduceMiscompile(ctx, env, f.File.Builder, failing, k.last.took, failsCheck)
	if err != nil {
		return blame{}, err
	}
	return blamed, k.confirm(ctx, accepted, f, blamed.Config)
}

// confirm runs the check without a Config and with it, twice each. It must pass without, and fail with.
func (k *Check) confirm(ctx context.Context, accepted trial, f *checkedFile, cfg config.Config) error {
	for range 2 {
		if err := k.mustPass(ctx, accepted); err != nil {
			return err
		}
		failed, err := k.failsWith(ctx, accepted, f, cfg)
		if err != nil {
			return err
		}
		if !failed {
			return ErrNotReproducible
		}
	}
	return nil
}

// failsWith runs the accepted trial with one more file's Config.
func (k *Check) failsWith(ctx context.Context, accepted trial, f *checkedFile, cfg config.Config) (bool, error) {
	t := maps.Clone(accepted)
	t[f] = variant{config: cfg}
	passed, err := k.run(ctx, t)
	return !passed, err
}

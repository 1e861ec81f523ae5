package verify

// This file learns which functions a check runs, by building them with probes. On this machine a probe leaves a
// mark in a file. On a board or in an emulator it can only trap, and so answers by making the check fail.

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// MeasureCoverage tries the check before time goes into a search, and returns how much of each file it runs.
// It is an error if the check fails, or runs none of them.
func (k *Check) MeasureCoverage(ctx context.Context) ([]Coverage, error) {
	if err := k.runBaseline(ctx); err != nil {
		return nil, err
	}
	tunable := filter(k.rebuilt, func(f *checkedFile) bool { return f.File.Guard.Limit != guard.NoTuning })
	if len(tunable) > 0 {
		slog.Info("running the check with probes, to learn which functions it runs")
		if err := k.probe(ctx, tunable); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(tunable, func(f *checkedFile) bool { return f.Executed != "" }) {
			return nil, k.verifiesNothingError(tunable)
		}
	}
	var coverage []Coverage
	for _, f := range k.files {
		coverage = append(coverage, f.Coverage)
		f.built = nil
	}
	return coverage, k.stash.restore() // the user may build during the search
}

// runBaseline learns how long the check takes, and which files it rebuilds.
func (k *Check) runBaseline(ctx context.Context) error {
	slog.Info("running the check, with the files at plain -Oz")
	passed, err := k.run(ctx, nil)
	if err != nil {
		return err
	}
	if !passed {
		return errs.Inputf("the check %s before anything is tuned, with the files at plain -Oz "+
			"and their objects left for it to build:\n%s", k.last.ending, k.last.output)
	}
	k.timeout = k.last.timeout()
	k.rebuilt = nil
	for _, f := range k.files {
		if f.built != nil {
			k.rebuilt = append(k.rebuilt, f)
			continue
		}
		f.WhyUnverified = cmp.Or(f.WhyUnverified, notRebuilt)
		for _, object := range f.Objects {
			if err := k.stash.keepUnchanged(object); err != nil {
				return err
			}
		}
	}
	if len(k.rebuilt) == 0 {
		return k.verifiesNothingError(k.files)
	}
	return nil
}

func withProbe(probe launcher.Probe, files ...*checkedFile) trial {
	t := trial{}
	for _, f := range files {
		t[f] = variant{probe: probe}
	}
	return t
}

// probe runs the check with probes in some files. If that fails, as when they no longer fit the flash, it halves them.
func (k *Check) probe(ctx context.Context, files []*checkedFile) error {
	control := withProbe(launcher.Mark, files...)
	passed, err := k.run(ctx, control)
	if err != nil {
		return err
	}
	if passed {
		return k.readMarks(ctx, control, files)
	}
	if err := k.mustPass(ctx, nil); err != nil {
		return err
	}
	if len(files) == 1 {
		return k.probeWithoutMemory(ctx, files[0])
	}
	half := len(files) / 2
	if err := k.probe(ctx, files[:half]); err != nil {
		return err
	}
	return k.probe(ctx, files[half:])
}

// probeWithoutMemory is the last resort, for firmware in which a probe has nowhere to write.
func (k *Check) probeWithoutMemory(ctx context.Context, f *checkedFile) error {
	control := withProbe(launcher.Idle, f)
	passed, err := k.run(ctx, control)
	if err != nil || !passed {
		f.WhyUnverified = "the check fails with the probes that would show whether it runs the file"
		return err
	}
	return k.readMarks(ctx, control, []*checkedFile{f})
}

// readMarks follows a run of the control: a trial that passed with probes that never trap.
func (k *Check) readMarks(ctx context.Context, control trial, files []*checkedFile) error {
	var unmarked []*checkedFile
	for _, f := range files {
		switch {
		case !f.builtAs(control[f]):
			f.WhyUnverified = notRebuilt
		case len(f.probed) == 0:
			f.WhyUnverified = "its functions are naked, and so take no probe"
		case len(f.entered) == 0:
			f.WhyUnverified = "the check compiled it, but never ran it"
			unmarked = append(unmarked, f)
		default:
			f.NotEntered = filter(f.probed, func(name string) bool { return !slices.Contains(f.entered, name) })
			f.Executed = launcher.AllFunctions
			if len(f.NotEntered) > 0 {
				f.Executed = launcher.SomeFunctions
			}
		}
	}
	if len(unmarked) == 0 {
		return nil
	}
	return k.probeByTraps(ctx, control, unmarked)
}

// probeByTraps is for files that left no mark on this machine, but may have run on another.
func (k *Check) probeByTraps(ctx context.Context, control trial, files []*checkedFile) error {
	trapped, err := k.traps(ctx, control, launcher.TrapAtAny, files...)
	if err != nil || !trapped {
		return err
	}
	for _, f := range files {
		if len(files) > 1 {
			trapped, err = k.traps(ctx, control, launcher.TrapAtAny, f)
			if err != nil {
				return err
			}
		}
		if !trapped {
			continue
		}
		f.Executed, err = k.coverageByTraps(ctx, control, f)
		if err != nil {
			return err
		}
	}
	return k.mustPass(ctx, control) // or the failures were not the traps'
}

// traps reports whether the check fails when the probes of some files trap.
func (k *Check) traps(ctx context.Context, control trial, probe launcher.Probe, files ...*checkedFile) (bool, error) {
	t := maps.Clone(control)
	maps.Copy(t, withProbe(probe, files...))
	passed, err := k.run(ctx, t)
	return !passed, err
}

// coverageByTraps is for a file in which the check has trapped once. A check can fail by chance,
// so the answer rests on two failures with the same probe.
func (k *Check) coverageByTraps(ctx context.Context, control trial, f *checkedFile) (launcher.Coverage, error) {
	coverage := launcher.SomeFunctions
	probe := launcher.TrapAtAny
	if control[f].probe == launcher.Mark { // which shows that the probe has memory to count in
		all, err := k.traps(ctx, control, launcher.TrapAtAll, f)
		if err != nil {
			return "", err
		}
		if all {
			coverage = launcher.AllFunctions
			probe = launcher.TrapAtAll
		}
	}
	again, err := k.traps(ctx, control, probe, f)
	if err == nil && !again {
		err = k.flakyError()
	}
	return coverage, err
}

package verify

// This file runs the user's check on trials: tunings in which some files have a candidate or a probe.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
)

// A Check is the user's command that builds through the launcher, and tests.
// It works in their build, and so is no unit of work.
type Check struct {
	campaign *campaign.Campaign
	command  string
	earlier  launcher.Tuning // of the user's tuning, which the files that are not being tuned keep
	files    []*checkedFile
	rebuilt  []*checkedFile // those whose objects it makes the build compile again
	stash    *stash
	timeout  time.Duration

	runs                        int
	last, lastFailure, lastPass checkRun
}

// A checkedFile is a verdict in the making, and what the build has of its file.
type checkedFile struct {
	Verdict
	built *variant // how the launcher last compiled it; nil if it has not since the objects were cleared

	// These are of the last run.
	compileFailure string   // why the launcher could not apply the Config
	probed         []string // the functions that had a probe
	entered        []string // those that left a mark on this machine, in any of the file's objects
}

func (f *checkedFile) builtAs(v variant) bool { return f.built != nil && *f.built == v }

// A variant is a way to compile a file: with a Config, or with a probe. The zero variant is the baseline.
type variant struct {
	config config.Config
	probe  launcher.Probe
}

// A trial says how to compile some files. The others get their baseline.
type trial map[*checkedFile]variant

// NewCheck prepares to run a shell command. The caller must close the Check.
func NewCheck(c *campaign.Campaign, command string, files []*project.File, earlier launcher.Tuning) (*Check, error) {
	stash, err := newStash()
	if err != nil {
		return nil, err
	}
	k := &Check{campaign: c, command: command, earlier: earlier, stash: stash, timeout: noTimeout}
	for _, file := range files {
		k.files = append(k.files, &checkedFile{Verdict: Verdict{File: file, Objects: slices.Clone(file.Objects)}})
	}
	k.rebuilt = filter(k.files, func(f *checkedFile) bool { return f.File.HasEntry() })
	return k, nil
}

// KeepObjects leaves the build with those objects of the last run that are as the final verdicts have them.
func (k *Check) KeepObjects(verdicts []Verdict) error {
	var err error
	allTested := true
	for i, f := range k.files {
		if !slices.Contains(k.rebuilt, f) {
			continue
		}
		if !f.builtAs(variant{config: verdicts[i].Config()}) {
			allTested = false
			continue
		}
		for _, object := range f.Objects {
			err = errors.Join(err, k.stash.keep(object))
		}
	}
	if allTested {
		k.stash.cleaner.markTested()
	}
	return err
}

// Close takes the objects of trials out of the build, unless they were kept.
func (k *Check) Close() error { return k.stash.close() }

// run runs the check on a trial.
func (k *Check) run(ctx context.Context, t trial) (passed bool, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)
	tuning := filepath.Join(dir, launcher.FileName)
	records := filepath.Join(dir, "records")
	if err := errors.Join(k.writeTuning(tuning, t), os.Mkdir(records, 0o777), k.clearStale(t)); err != nil {
		return false, err
	}
	for f := range t {
		k.stash.cleaner.watchSource(f.File.Entry.File)
	}
	k.runs++
	k.campaign.Show(0, fmt.Sprintf("run %d of the check", k.runs))
	k.last, err = runCommand(ctx, k.command, k.timeout, k.stash.trialEnvironment(tuning, records)...)
	if k.last.passed {
		k.lastPass = k.last
	} else {
		k.lastFailure = k.last
	}
	return k.last.passed, errors.Join(err, k.readRecords(records, t))
}

// mustPass runs a trial that has passed before.
func (k *Check) mustPass(ctx context.Context, t trial) error {
	passed, err := k.run(ctx, t)
	if err == nil && !passed {
		return k.flakyError()
	}
	return err
}

func (k *Check) writeTuning(path string, t trial) error {
	var entries []launcher.Entry
	for _, f := range k.files {
		if !f.File.HasEntry() {
			continue
		}
		e := f.entryWith(t[f].config)
		if slices.Contains(k.rebuilt, f) {
			e.Trial = &launcher.Trial{Probe: t[f].probe}
			e.OwnFlags = e.OwnFlags && t[f].probe == ""
		}
		entries = append(entries, e)
	}
	return launcher.Write(path, k.earlier.With(launcher.Tuning{Units: entries}))
}

// clearStale takes out of the build the objects that are not as the trial wants them.
func (k *Check) clearStale(t trial) (err error) {
	for _, f := range k.rebuilt {
		if f.builtAs(t[f]) {
			continue
		}
		f.built = nil
		for _, object := range f.Objects {
			err = errors.Join(err, k.stash.clear(object))
		}
	}
	return err
}

// readRecords learns what the launchers did in a run.
func (k *Check) readRecords(dir string, t trial) error {
	records, err := launcher.ReadRecords(dir)
	byFile := map[string][]launcher.Record{}
	for _, record := range records {
		byFile[record.File] = append(byFile[record.File], record)
	}
	for _, f := range k.rebuilt {
		f.compileFailure = ""
		f.probed = nil
		f.entered = nil
		entry := f.File.Entry
		for _, record := range byFile[entry.File] {
			switch {
			case record.Problem != "" && !record.Failed:
				f.WhyUnverified = "in the check, " + record.Problem
			case record.Identity != entry.Identity || record.Level != entry.Level: // the same source, another command
			case record.Failed:
				f.compileFailure = record.Problem
			default:
				f.built = new(t[f])
				f.probed = record.Marks.Functions
				f.entered = append(f.entered, record.Marks.Entered()...)
				k.stash.track(record.Output, true)
				if !slices.Contains(f.Objects, record.Output) {
					f.Objects = append(f.Objects, record.Output)
				}
			}
		}
	}
	return err
}

const notRebuilt = "the check did not rebuild it through the launcher"

// verifiesNothingError is for a check that passes, but says nothing about any of these files.
func (k *Check) verifiesNothingError(files []*checkedFile) error {
	const most = 5
	var reasons strings.Builder
	for _, f := range files[:min(most, len(files))] {
		fmt.Fprintf(&reasons, "  %s: %s\n", f.File.Path, f.WhyUnverified)
	}
	if len(files) > most {
		fmt.Fprintf(&reasons, "  and %d more\n", len(files)-most)
	}
	return errs.Inputf("the check verifies nothing, so no tuning is written:\n%s"+
		"It must build with `irsift cc`, and then run that code, "+
		"as in --check 'make CC=\"irsift cc clang\" all test'. Its output:\n%s", reasons.String(), k.lastPass.output)
}

func (k *Check) flakyError() error { return flakyError(k.lastFailure) }

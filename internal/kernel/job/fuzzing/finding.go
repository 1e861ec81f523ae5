package fuzzing

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/replay"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/report"
)

// This file turns bugs into findings, and leaves out those that only follow from a race.

// A bug is a failure that a unit has confirmed and minimised.
type bug struct {
	explain.Failure
	found   fuzz.Bug
	foundAt int  // the number of test cases run by then
	handled bool // reported, or found to follow from a race
}

// addBug keeps a bug unless it is known.
func (t *tracker) addBug(found fuzz.Bug) error {
	if slices.Contains(t.knownBugs, found.Key) {
		return nil
	}
	t.knownBugs = append(t.knownBugs, found.Key)
	c, err := testcase.New(t.Contract, 0).Decode(found.Case)
	if err != nil {
		return err
	}
	failure := explain.NewFailure(t.Contract, found.Verdict, c)
	t.bugs = append(t.bugs, &bug{Failure: failure, found: found, foundAt: t.cases})
	return nil
}

// lines returns the lines of the threads that are involved.
func (b *bug) lines() []abi.Frame {
	lines := []abi.Frame{b.Kernel.Site(b.Fault.Actor.Site).Frames[0]}
	if other := b.Fault.Other.Site; other != 0 {
		lines = append(lines, b.Kernel.Site(other).Frames[0])
	}
	return lines
}

// followsFrom reports whether the bug is only a symptom of another.
func (b *bug) followsFrom(cause *bug) bool {
	if b.Fault.Kind == device.RestrictInPlace && cause.Fault.Kind == device.RestrictAlias {
		return b.Fault.Object == cause.Fault.Object
	}
	return b.followsFromRace(cause)
}

// followsFromRace reports whether the bug is another symptom of a race. One missing barrier
// shows as races between several lines, and as reads of what is not yet written.
func (b *bug) followsFromRace(race *bug) bool {
	isCause := race.Fault.Kind == device.DataRace || race.Fault.Kind == device.VolatileRace
	isSymptom := b.Fault.IsRace() || b.Fault.Kind == device.UninitializedRead && !b.Fault.IsUnsetLocal()
	if race == b || !isCause || !isSymptom {
		return false
	}
	if race.IsWarning() && !b.IsWarning() { // a warning must not hide a finding
		return false
	}
	isInRace := func(line abi.Frame) bool { return slices.Contains(race.lines(), line) }
	return b.Fault.Object == race.Fault.Object || slices.ContainsFunc(b.lines(), isInRace)
}

// mayBeSymptom reports whether a bug that is found later may explain this one.
func (b *bug) mayBeSymptom() bool {
	kinds := []device.FaultKind{
		device.UninitializedRead, device.SameValueRace, device.QuietVolatileRace, device.RestrictInPlace,
	}
	return slices.Contains(kinds, b.Fault.Kind) && !b.Fault.IsUnsetLocal()
}

// raceWait is for how many test cases a bug that a race may explain waits for that race to be found.
const raceWait = 4000

// reportBugs reports the bugs that are new. At the end of the campaign, none waits any longer.
func (t *tracker) reportBugs(atEnd bool) error {
	for i, b := range t.bugs {
		if b.handled {
			continue
		}
		causes := t.bugs[:i]
		if b.mayBeSymptom() {
			if !atEnd && t.cases < b.foundAt+raceWait {
				continue
			}
			causes = t.bugs
		}
		b.handled = true
		if slices.ContainsFunc(causes, b.followsFrom) {
			continue
		}
		finding, err := t.describe(b)
		if err != nil {
			return err
		}
		line := abi.Frame{File: b.Blame().File, Line: b.Blame().Line}
		t.notes[line] = report.WithNote(t.notes[line], b.Report())
		if err := t.campaign.Report(finding); err != nil {
			return err
		}
	}
	return nil
}

// describe returns the bug's report, with the files that reproduce it.
func (t *tracker) describe(b *bug) (campaign.Report, error) {
	finding := b.Report()
	addAdvice(&finding, b.found)
	finding.Location = campaign.Location{File: b.Blame().File, Line: b.Blame().Line}
	finding.Replay = "irsift replay ."

	record, err := t.record(b)
	if err != nil {
		return finding, err
	}
	repro, err := t.repro(b, record)
	if err != nil {
		return finding, err
	}
	finding.Details += "\n\nReplay compiles the source as it is then, and so tells whether a fix works. " +
		repro.Name + " launches the case on a GPU."
	finding.Files, err = record.Files()
	finding.Files = append(finding.Files, repro)
	return finding, err
}

func (t *tracker) repro(b *bug, record replay.Record) (campaign.File, error) {
	if v, isTriton := t.Variant(); isTriton {
		return campaign.File{Name: "repro.py", Content: []byte(v.Repro(record.Source.Path, b.Contract, b.Case))}, nil
	}
	text, err := b.Repro(record.Source)
	return campaign.File{Name: "repro.cu", Content: []byte(text)}, err
}

// record returns what `irsift replay` needs to run the bug's test case again.
func (t *tracker) record(b *bug) (replay.Record, error) {
	source, err := t.OwnSource()
	if err != nil {
		return replay.Record{}, err
	}
	selection := t.job.Selection
	record := replay.Record{
		Source:         source,
		Toolkit:        selection.Toolkit.Root,
		Torch:          selection.Toolkit.Torch,
		Backend:        module.CPU,
		Kernel:         t.Kernel.Symbol,
		Spec:           *t.Spec,
		Schedule:       b.found.Schedule,
		IterationLimit: t.job.Options.IterationLimit,
		IsWarning:      b.IsWarning(),
		Case:           b.found.Case,
	}
	if b.OnGPU || !t.HasExecutable() {
		record.Backend = module.CUDA
	}
	if selection.Target != nil {
		record.Target, err = filepath.Abs(selection.Target.Dir)
	}
	return record, err
}

// addAdvice tells what a manifest should say about a failure that guesses may have caused.
func addAdvice(finding *campaign.Report, found fuzz.Bug) {
	const mostNamed = 6
	switch {
	case len(found.Suggestion) > 0:
		var lines []string
		for _, line := range found.Suggestion {
			withoutComment, _, _ := strings.Cut(line, "  #")
			lines = append(lines, withoutComment)
		}
		finding.Title += "; if callers rule that out, say so in a manifest: " + strings.Join(lines, " and ")
		finding.Details += "\n\nNo manifest says whether callers can cause this. If they cannot, add:\n  " +
			strings.Join(found.Suggestion, "\n  ") +
			"\nAn entry takes the place of one with its name. In a short trial, the failure then stayed away."
	case len(found.Guesses) > 0:
		guesses := strings.Join(found.Guesses[:min(mostNamed, len(found.Guesses))], ", ")
		if len(found.Guesses) > mostNamed {
			guesses += " and others"
		}
		finding.Title += "; it may come from what irsift guessed for " + guesses + ", so state that in a manifest"
		finding.Details += "\n\nNo manifest says whether callers can cause this, " +
			"and irsift found no plausible precondition that rules it out.\n" +
			"State " + guesses + " as callers have it. If the kernel still fails then, it is at fault."
	}
}

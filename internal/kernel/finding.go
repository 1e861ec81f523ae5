package kernel

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/report"
)

// A bug is a failure that a unit worked up.
type bug struct {
	explain.Failure
	found   fuzz.Bug
	foundAt int  // the number of cases run by then
	settled bool // reported, or found to follow from another
}

func (t *tracker) addBug(found fuzz.Bug) error {
	c, err := testcase.New(t.Contract, 0).Decode(found.Case)
	t.bugs = append(t.bugs, &bug{found: found, foundAt: t.cases, Failure: explain.Failure{Contract: t.Contract, Verdict: found.Verdict, Case: c}})
	return err
}

func (b *bug) lines() []abi.Frame {
	lines := []abi.Frame{b.Kernel.Site(b.Fault.Actor.Site).Frames[0]}
	if other := b.Fault.Other.Site; other != 0 {
		lines = append(lines, b.Kernel.Site(other).Frames[0])
	}
	return lines
}

// follows reports whether the bug is another face of a race. One missing barrier
// shows as races between several lines, and as reads of what is not yet written.
func (b *bug) follows(race *bug) bool {
	faces := []device.FaultKind{device.DataRace, device.SameValueRace, device.UninitializedRead}
	if race == b || race.Fault.Kind != device.DataRace || !slices.Contains(faces, b.Fault.Kind) || race.IsWarning() && !b.IsWarning() {
		return false
	}
	return b.Fault.Object == race.Fault.Object || slices.ContainsFunc(b.lines(), func(line abi.Frame) bool { return slices.Contains(race.lines(), line) })
}

// report writes the findings that are new. Those that a race may explain first
// wait some cases for it to show.
func (t *tracker) report(final bool) error {
	const wait = 4000
	for i, b := range t.bugs {
		mayFollow := b.Fault.Kind == device.UninitializedRead || b.Fault.Kind == device.SameValueRace
		if b.settled || mayFollow && !final && t.cases < b.foundAt+wait {
			continue
		}
		causes := t.bugs
		b.settled = true
		if !mayFollow {
			causes = t.bugs[:i]
		}
		if slices.ContainsFunc(causes, b.follows) {
			continue
		}
		report, err := t.describe(b)
		if err == nil {
			t.note(b, report)
			err = t.c.Report(report)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// note keeps a finding for the listing of its line.
func (t *tracker) note(b *bug, r campaign.Report) {
	place := abi.Frame{File: b.Blame().File, Line: b.Blame().Line}
	note := report.Note{Text: r.Kind + ": " + b.Title(), Tone: report.Bad, Finding: r.ID()}
	if r.Warning {
		note.Text = "warning, " + note.Text
		note.Tone = report.Doubtful
	}
	if !slices.ContainsFunc(t.notes[place], func(n report.Note) bool { return n.Finding == note.Finding }) {
		t.notes[place] = append(t.notes[place], note)
	}
}

// advise tells what a manifest should say about a failure that guesses may have caused.
func advise(report *campaign.Report, found fuzz.Bug) {
	const most = 6
	guesses := strings.Join(found.Guesses[:min(most, len(found.Guesses))], ", ")
	if len(found.Guesses) > most {
		guesses += " and others"
	}
	switch {
	case len(found.Remedy) > 0:
		var lines []string
		for _, line := range found.Remedy {
			line, _, _ = strings.Cut(line, "  #")
			lines = append(lines, line)
		}
		report.Title += "; if callers rule that out, say so in a manifest: " + strings.Join(lines, " and ")
		report.Details += "\n\nNo manifest says whether callers can cause this. If they cannot, add:\n  " +
			strings.Join(found.Remedy, "\n  ") +
			"\nAn entry takes the place of one with its name. In a short trial, the failure then stayed away."
	case len(found.Guesses) > 0:
		report.Title += "; it may come from what irsift guessed for " + guesses + ", so state that in a manifest"
		report.Details += "\n\nNo manifest says whether callers can cause this, " +
			"and irsift found no plausible precondition that rules it out.\n" +
			"State " + guesses + " as callers have it. If the kernel still fails then, it is at fault."
	}
}

func (t *tracker) describe(b *bug) (campaign.Report, error) {
	report := b.Report()
	advise(&report, b.found)
	report.Details += "\n\nReplay compiles the source as it is then, and so tells whether a fix works. repro.cu launches the case on a GPU."
	report.Location = campaign.Location{File: b.Blame().File, Line: b.Blame().Line}
	report.Replay = "irsift replay ."

	source, err := t.File.Absolute()
	if err != nil {
		return report, err
	}
	repro, err := b.Repro(source)
	if err != nil {
		return report, err
	}
	record := Record{
		Version: recordVersion, Source: source, Toolkit: t.job.Toolkit.Root, Kernel: t.Kernel.Symbol, Spec: *t.Spec,
		Device: CPU, Schedule: b.found.Schedule, IterationLimit: t.job.Options.IterationLimit,
	}
	if b.OnGPU || t.Executable == nil {
		record.Device = CUDA
	}
	if target := t.job.Target; target != nil {
		record.Target, err = filepath.Abs(target.dir)
	}
	var encoded bytes.Buffer
	err = errors.Join(err, files.EncodeJSON(&encoded, record))
	report.Files = []campaign.File{{Name: caseName, Content: b.found.Case}, {Name: RecordName, Content: encoded.Bytes()}, {Name: "repro.cu", Content: []byte(repro)}}
	return report, err
}

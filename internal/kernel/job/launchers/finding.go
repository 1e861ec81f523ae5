package launchers

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/hostcode"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/kernel/launcher"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/report"
)

// This file reports each bug at once. What only needs arguments that no caller may pass waits for the end, and then
// makes one warning for each file and kind.

// A confirmed bug has come again outside the fuzzer's loop.
type confirmed struct {
	launcher.Bug
	hosted.Finding
	owner     *tracker
	input     launcher.Input
	arguments string
	event     hosted.Event
}

const notReproducedReason = "a failure did not happen again in a new process"

func (r *Run) reportBugs(ctx context.Context, atEnd bool) error {
	var doubtful []confirmed
	for _, t := range r.trackers {
		var waiting []launcher.Bug
		for _, bug := range t.bugs {
			hasNeeds := len(bug.Needs) > 0
			if hasNeeds && (!atEnd || t.known.Settled[bug.Key]) {
				waiting = append(waiting, bug)
				continue
			}
			c, exists, err := r.confirm(ctx, t, bug)
			switch {
			case err != nil:
			case !exists:
				t.undecided[notReproducedReason]++
			case hasNeeds:
				doubtful = append(doubtful, c)
			case !r.races.Note(c.event):
				err = r.report(c)
			}
			if err != nil {
				return err
			}
		}
		t.bugs = waiting
	}
	return r.warn(doubtful)
}

// confirm runs a bug's case again. One that will be a finding gets a new process, where no earlier call has left state.
func (r *Run) confirm(ctx context.Context, t *tracker, bug launcher.Bug) (c confirmed, exists bool, err error) {
	c = confirmed{Bug: bug, owner: t, input: launcher.Input{Schedule: bug.Schedule}}
	if c.input.Case, err = t.decode(bug.Case); err != nil {
		return c, false, err
	}
	driver, err := r.newDriver(r.session)
	if err != nil {
		return c, false, err
	}
	if len(bug.Needs) == 0 {
		driver.Restart()
	}
	replay, err := t.Replay(ctx, driver, c.input)
	i := slices.IndexFunc(replay.Failures, func(f launcher.Failure) bool { return f.Key == bug.Key })
	if err != nil || i < 0 {
		return c, false, err
	}
	c.Finding = r.findingOf(ctx, t.Launcher, replay.Failures[i])
	c.arguments = replay.Arguments
	c.event = replay.Failures[i].Event
	return c, true, nil
}

func (b *build) findingOf(ctx context.Context, l *launcher.Launcher, f launcher.Failure) hosted.Finding {
	f.Frames = func(o *host.Operation) []abi.Frame { return b.frames(ctx, o) }
	return l.Finding(f)
}

func callOf(l *launcher.Launcher, arguments string) string {
	return fmt.Sprintf("The smallest call of %s found:\n%s", l.Function.Name, arguments)
}

// report adds the call and the files that repeat it.
func (r *Run) report(c confirmed) error {
	t := c.owner
	finding := c.Report
	finding.Details += callOf(t.Launcher, c.arguments) +
		"\nReplay compiles the source as it is then, and so tells whether a fix works."
	finding.Replay = "irsift replay ."
	record := Record{
		Request: r.Request, Dir: files.Canonical("."), Launcher: cmp.Or(t.Function.Requested, t.Function.Name),
		Symbol: t.Function.Symbol, Spec: *t.Spec, Schedule: c.Schedule, Kind: finding.Kind, IsWarning: finding.Warning,
		Case: c.Case,
	}
	var err error
	if finding.Files, err = record.files(); err != nil {
		return err
	}
	binding, _ := r.bindings.of(t.Function)
	if python := t.Python(c.input.Case, binding.imports, binding.name); python != "" && t.Function.TakesTensors {
		finding.Details += " repro.py makes the call on a GPU; run it under compute-sanitizer."
		finding.Files = append(finding.Files, campaign.File{Name: "repro.py", Content: []byte(python)})
	}
	line := abi.Frame{File: finding.Location.File, Line: finding.Location.Line}
	r.Notes[line] = report.WithNote(r.Notes[line], finding)
	return r.campaign.Report(finding)
}

// warn reports each kind once for each file, with its first failure as the example.
func (r *Run) warn(doubtful []confirmed) error {
	for len(doubtful) > 0 {
		example := doubtful[0]
		function := example.owner.Function
		isOther := func(c confirmed) bool { return c.Kind != example.Kind || c.owner.Function.File != function.File }
		list, count := listNeeds(slices.DeleteFunc(slices.Clone(doubtful), isOther))
		doubtful = slices.DeleteFunc(doubtful, func(c confirmed) bool { return !isOther(c) })

		example.Details = "Each of these failures needs arguments that callers may never pass, and that the launcher " +
			"does not reject.\n" + list + "\nThe first in full:\n\n" + example.Details
		example.Title = strings.TrimSuffix(example.Title, ".") + ". " + remedy(function, example.Needs[0])
		if count > 1 {
			example.Title += fmt.Sprintf(" The report has %d more like it.", count-1)
		}
		example.Warning = true
		example.Cause = []string{filepath.Base(function.File), "unchecked arguments"}
		if err := r.report(example); err != nil {
			return err
		}
	}
	return nil
}

// listNeeds gives each launcher a paragraph, which has each of its needs once.
func listNeeds(doubtful []confirmed) (list string, count int) {
	var text strings.Builder
	listed := map[*tracker][]launcher.Need{}
	for _, c := range doubtful {
		if listed[c.owner] == nil {
			fmt.Fprintf(&text, "\nIn %s:\n", c.owner.Function.Name)
		}
		for _, need := range c.Needs {
			if !slices.ContainsFunc(listed[c.owner], need.IsLike) {
				listed[c.owner] = append(listed[c.owner], need)
				count++
				fmt.Fprintf(&text, "  %s\n    Or else, at %s: %s\n", remedy(c.owner.Function, need), c.Blame, c.Title)
			}
		}
	}
	return text.String(), count
}

func remedy(f hostcode.Function, need launcher.Need) string {
	if need.Check == "" {
		return need.Advice
	}
	macro := "TORCH_CHECK"
	if slices.Contains(f.Given(), host.AsStableTensor) {
		macro = "STD_TORCH_CHECK"
	}
	return fmt.Sprintf("Add %s(%s).", macro, need.Check)
}

package kernel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// What a campaign without findings has not shown is told in skips. Their reasons name no kernel,
// so that a summary can give each once, however many kernels it holds for.
const (
	unlistedReason = "the manifest has no document for it, so it was not run; `irsift kernel init` drafts one"
	stoppedReason  = "no case ran to its end, so what comes after the failures was not tested; " +
		"fix those, or rule them out in a manifest"
	roomyReason  = "not checked: a buffer whose length is unknown gets 256 MiB; give it a length in a manifest"
	fittedReason = "barely checked: the lengths were guessed from how far the kernel reaches, " +
		"so an overrun that it always makes is missed; give them in a manifest"
	guessedReason   = "only irsift's guesses were tried; say in a manifest what callers really pass"
	unreachedReason = "no case that ran to its end reached them; fuzz for longer, or let the manifest allow more"
	sampledReason   = "its grid is huge, so only some blocks ran, and its outputs and unwritten memory were not checked"
	tooLargeReason  = "not compared in cases where they have more than 16 MiB; give them smaller lengths in the manifest"
)

// skipUntested tells the campaign all that it did not test, the gravest first.
func (j *FuzzJob) skipUntested(trackers []*tracker) {
	for _, skip := range []func(*tracker, string){(*tracker).skipKernel, (*tracker).skipGuesses, (*tracker).skipCases} {
		for _, t := range trackers {
			skip(t, t.nameAmong(j.Subjects))
		}
	}
}

func (t *tracker) skipKernel(name string) {
	unreached := t.neverReached()
	switch {
	case t.cases == 0:
		t.c.Skip(name, campaign.EndedFirst)
	case t.finished == 0:
		t.c.Skip(name, stoppedReason)
	case len(unreached) > 0:
		t.c.Skip(fmt.Sprintf("lines of %s (%s)", name, LineList(unreached)), unreachedReason)
	}
	t.skipParts("outputs", name, t.uncompared, tooLargeReason)
}

func (t *tracker) skipGuesses(name string) {
	var roomy, fitted []string
	for _, b := range t.Contract.Buffers {
		switch {
		case !b.Assumed || b.Object == 0:
		case t.Canonical.IsRoomy(b):
			roomy = append(roomy, b.Name)
		default:
			fitted = append(fitted, b.Name)
		}
	}
	t.skipParts("overruns", name, roomy, roomyReason)
	t.skipParts("overruns", name, fitted, fittedReason)
	t.skipParts("other inputs", name, narrowGuesses(t.Contract), guessedReason)
}

// narrowGuesses names what irsift guessed and did not let take any value.
func narrowGuesses(c *manifest.Contract) (names []string) {
	for _, slot := range c.Slots {
		if b := slot.Buffer; b != nil {
			bounded := func(p manifest.Part) bool { return p.Domain.Max != nil }
			if c.Spec.Guessed && slices.ContainsFunc(b.Parts, bounded) {
				names = append(names, slot.Name)
			}
		} else if v := c.Vars[slot.Var]; v.Assumed && v.Domains[0].Max != nil {
			names = append(names, slot.Name)
		}
	}
	for _, v := range c.AssumedVariables() {
		names = append(names, v.Name)
	}
	for i, v := range []int{c.Block[0], c.Grid[0], c.SharedBytes} {
		if c.Vars[v].Assumed {
			names = append(names, []string{"block", "grid", "shared_bytes"}[i])
		}
	}
	return names
}

// skipParts skips something about some arguments of a kernel, if there are any.
func (t *tracker) skipParts(what, kernel string, parts []string, reason string) {
	if len(parts) > 0 {
		t.c.Skip(fmt.Sprintf("%s of %s (%s)", what, kernel, strings.Join(parts, ", ")), reason)
	}
}

func (t *tracker) skipCases(name string) {
	for _, reason := range slices.Sorted(maps.Keys(t.undecided)) {
		t.c.SkipMany("a case of "+name, reason, t.undecided[reason])
	}
	if t.sampled > 0 {
		t.c.SkipMany("part of a case of "+name, sampledReason, t.sampled)
	}
	if len(t.seeds) > 0 {
		t.leftOut[campaign.EndedFirst] += len(t.seeds)
	}
	for _, reason := range slices.Sorted(maps.Keys(t.leftOut)) {
		t.c.SkipMany("a file of the corpus folder", reason, t.leftOut[reason])
	}
}

func (t *tracker) neverReached() []string {
	lines := []string{}
	for _, line := range t.Kernel.Lines {
		if !t.hasReached(line) {
			lines = append(lines, abi.Frame{File: line.File, Line: line.Line}.String())
		}
	}
	return lines
}

// LineList shortens "a.cu:3", "a.cu:4" to "a.cu:3, 4".
func LineList(lines []string) string {
	const most = 12
	var items []string
	previous := ""
	for _, line := range lines[:min(most, len(lines))] {
		file := line[:strings.LastIndexByte(line, ':')+1]
		if file == previous {
			line = line[len(file):]
		}
		items = append(items, line)
		previous = file
	}
	if len(lines) > most {
		items = append(items, fmt.Sprintf("and %d more", len(lines)-most))
	}
	return strings.Join(items, ", ")
}

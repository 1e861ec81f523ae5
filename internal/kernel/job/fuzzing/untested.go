package fuzzing

import (
	"fmt"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/job/tested"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// This file says what a campaign did not test, so that a clean result does not claim too much.

// The reasons name no kernel, so that a summary can give each once, however many kernels it holds for.
const (
	stoppedReason = "no case ran to its end, so what comes after the failures was not tested; " +
		"fix those, or rule them out in a manifest"
	guessedValuesReason   = "only irsift's guesses were tried; say in a manifest what callers really pass"
	unreachedReason       = "no case that ran to its end reached them; fuzz for longer, or let the manifest allow more"
	uncheckedFiniteReason = "not checked: this target has no CPU runtime that can; build it again, for the CPU too"
	tooLargeReason        = "not compared in cases where they have more than 16 MiB; " +
		"give them smaller lengths in the manifest"
)

// skipUntested tells the campaign all that it did not test, the gravest first.
func (co *coordinator) skipUntested() {
	for _, t := range co.trackers {
		t.skipKernel()
	}
	for _, t := range co.trackers {
		t.skipGuesses()
	}
	for _, t := range co.trackers {
		t.skipCases()
	}
}

func (t *tracker) name() string { return t.job.Selection.UniqueName(t.Entry) }

func (t *tracker) skipKernel() {
	name := t.name()
	unreached := t.coverage().NeverReached()
	switch {
	case t.cases == 0:
		t.campaign.Skip(name, campaign.EndedFirst)
	case t.finished == 0:
		t.campaign.Skip(name, stoppedReason)
	case len(unreached) > 0:
		t.campaign.Skip(fmt.Sprintf("lines of %s (%s)", name, explain.LineList(unreached)), unreachedReason)
	}
	t.skipArguments("outputs", t.uncompared, tooLargeReason)
	if !t.Kernel.ChecksFinite || !t.HasExecutable() {
		var finite []string
		for _, b := range t.Contract.Buffers {
			if b.Finite {
				finite = append(finite, b.Name)
			}
		}
		t.skipArguments("NaNs and infinities", finite, uncheckedFiniteReason)
	}
}

func (t *tracker) skipGuesses() {
	tested.SkipGuessedLengths(t.campaign, t.name(), t.Contract, t.Canonical)
	t.skipArguments("other inputs", narrowGuesses(t.Contract), guessedValuesReason)
}

// narrowGuesses names what irsift guessed and did not let take any value.
func narrowGuesses(c *manifest.Contract) (names []string) {
	for _, slot := range c.Slots {
		if b := slot.Buffer; b != nil {
			bounded := func(p manifest.Part) bool { return p.Domain.Max != nil && p.Type.Kind != abi.Pointer }
			if c.Spec.Guessed && slices.ContainsFunc(b.Parts, bounded) || b.AssumedNull {
				names = append(names, slot.Name)
			}
		} else if v := c.Vars[slot.Var]; v.Assumed && v.Domains[0].Max != nil {
			names = append(names, slot.Name)
		}
	}
	for _, v := range c.AssumedVariables() {
		names = append(names, v.Name)
	}
	if c.Vars[c.Block[0]].Assumed {
		names = append(names, "block")
	}
	if c.Vars[c.Grid[0]].Assumed {
		names = append(names, "grid")
	}
	if c.Vars[c.SharedBytes].Assumed {
		names = append(names, "shared_bytes")
	}
	return names
}

// skipArguments skips something about some of the kernel's arguments, if there are any.
func (t *tracker) skipArguments(what string, arguments []string, reason string) {
	tested.SkipArguments(t.campaign, what, t.name(), arguments, reason)
}

func (t *tracker) skipCases() {
	name := t.name()
	for _, reason := range slices.Sorted(maps.Keys(t.undecided)) {
		t.campaign.SkipMany("a case of "+name, reason, t.undecided[reason])
	}
	if t.sampled > 0 {
		t.campaign.SkipMany("part of a case of "+name, tested.SampledReason, t.sampled)
	}
	if len(t.seeds) > 0 {
		t.skippedSeeds[campaign.EndedFirst] += len(t.seeds)
	}
	for _, reason := range slices.Sorted(maps.Keys(t.skippedSeeds)) {
		t.campaign.SkipMany("a file of the corpus folder", reason, t.skippedSeeds[reason])
	}
}

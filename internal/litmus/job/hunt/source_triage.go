package hunt

// The hunt in one source language. Each reduction teaches it a set of features to leave out of later programs,
// so that a defect that is known, or a construct that is not implemented, hides no other.

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/job/bugreport"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/synth"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/worker"
)

type sourceTriage struct {
	c        *campaign.Campaign
	language driver.Language
	steering
	known   []sourceCause
	defects int // the distinct ones among known

	backlog      []*sourceSuspect // smallest first
	reducing     map[string]int   // how many reductions each symptom has under way
	symptoms     map[string]*sourceCase
	unreproduced []*sourceCase // that did not fail again
	// failingShare is that of the latest programs which did not compile.
	failingShare float64
}

func newSourceTriage(c *campaign.Campaign, language driver.Language) *sourceTriage {
	return &sourceTriage{
		c: c, language: language, steering: steering{common: map[string]synth.Features{}},
		reducing: map[string]int{}, symptoms: map[string]*sourceCase{}, failingShare: 0.1,
	}
}

type sourceSuspect struct {
	*sourceCase
	features   synth.Features
	isReducing bool
	// hasOwnCause is set once it is known not to share that of the other programs with its symptom.
	hasOwnCause bool
}

// A sourceCause tells one defect from another. It has no features if its symptom is enough for that.
type sourceCause struct {
	symptom  string
	features synth.Features
}

func (c sourceCause) same(other sourceCause) bool {
	return c.symptom == other.symptom && (c.features.Has(other.features) || other.features.Has(c.features))
}

// The numbers of programs in one compile.
const (
	smallestSearch = 12
	largestSearch  = 64
)

// planSearch takes the more programs at once the fewer fail, since each that does has the others compiled again.
func (t *sourceTriage) planSearch(random *rand.Rand, most int) *sourceSearch {
	search := &sourceSearch{Language: t.language, Avoided: t.avoided, ListsPassing: t.wantsPassing()}
	for range min(most, max(smallestSearch, int(2/max(t.failingShare, 2.0/largestSearch)))) {
		search.Seeds = append(search.Seeds, random.Uint64())
	}
	return search
}

// isBusy reports whether so much waits to be reduced that more programs would only fail in the same ways.
func (t *sourceTriage) isBusy() bool { return len(t.backlog) > 12 }

func (t *sourceTriage) recordSearch(search *sourceSearch, results *sourceResults) {
	const memory = 200 // programs
	t.passing = append(t.passing, results.Passing...)
	uncompiled := 0
	for _, c := range results.Failing {
		if c.Problem != nil {
			uncompiled++
		}
		if c.isDeclined() {
			reason := fmt.Sprintf("%s declines them, so the hunt steers around that: %s", c.Problem.Blame,
				c.Problem.Message)
			t.c.Skip("generated programs", reason)
		}
		t.symptoms[c.symptom()] = c
		t.backlog = append(t.backlog, &sourceSuspect{sourceCase: c, features: c.Model.Features()})
	}
	t.failingShare = (memory*t.failingShare + 4*float64(uncompiled)) / float64(memory+4*len(search.Seeds))
}

func (t *sourceTriage) needsNoFinding(s *sourceSuspect) bool {
	symptom := s.symptom()
	return s.isDeclined() || slices.ContainsFunc(t.known, func(c sourceCause) bool {
		return c.symptom == symptom && c.features == nil
	})
}

func (t *sourceTriage) planReductions() (units []unit) {
	t.backlog = slices.DeleteFunc(t.backlog, func(s *sourceSuspect) bool {
		if s.features.HasAny(t.avoided) {
			return true
		}
		if s.isReducing || s.hasOwnCause || !t.needsNoFinding(s) {
			return false
		}
		s.hasOwnCause = !t.infer(s.symptom(), s.features)
		return !s.hasOwnCause
	})
	slices.SortStableFunc(t.backlog, func(a, b *sourceSuspect) int {
		return cmp.Compare(len(a.features), len(b.features))
	})
	for _, s := range t.backlog {
		symptom := s.symptom()
		atOnce := 1 // since its cause may well explain the others
		if symptom == wrongRun {
			atOnce = 2
		}
		if s.isReducing || t.reducing[symptom] == atOnce {
			continue
		}
		s.isReducing = true
		t.reducing[symptom]++
		units = append(units, unit{ReduceSource: &sourceReduction{Case: s.sourceCase, OnlySteers: t.needsNoFinding(s)}})
	}
	return units
}

// recordReduction takes nil for a case that did not fail again.
func (t *sourceTriage) recordReduction(r *sourceReduction, d *sourceDefect) error {
	t.reducing[r.Case.symptom()]--
	t.backlog = slices.DeleteFunc(t.backlog, func(s *sourceSuspect) bool { return s.sourceCase == r.Case })
	if d != nil && (r.OnlySteers || d.Bug != nil) {
		t.avoid(d.Avoided)
	}
	if r.OnlySteers {
		return nil
	}
	if d == nil || d.Bug == nil {
		t.unreproduced = append(t.unreproduced, r.Case)
		return nil
	}
	t.avoid(d.Features)
	found := sourceCause{symptom: wrongRun, features: d.Essence}
	if len(found.features) == 0 { // which would stand for every program with the symptom
		found.features = synth.Features{"no OpenMP"}
	}
	if f := d.Bug.Failure; f.ToolFailed {
		found.symptom = bugreport.Symptom(f.Problem)
		if bugreport.NamesCause(f.Problem) {
			found.features = nil
		}
	}
	key := append([]string{string(t.language), found.symptom}, found.features...)
	isNew := !slices.ContainsFunc(t.known, found.same)
	t.known = append(t.known, found)
	if !isNew { // though an earlier run of the campaign may have taken it for new, past a gap
		return d.Bug.Withdraw(t.c, key)
	}
	t.defects++
	return d.Bug.Report(t.c, campaign.Report{Cause: key}, reproducerOptions)
}

// unreduced returns the bug of a case as it was found, and what identifies its finding.
func (t *sourceTriage) unreduced(c *sourceCase) (bug bugreport.Bug, cause []string) {
	output, _ := c.Model.Evaluate() // which the search has done
	bug = bugreport.Bug{Program: c.Model.Program(output), IsGenerated: true}
	bug.Failure = validate.ProgramFailure{Level: c.Level, ToolFailed: c.Problem != nil}
	if c.Problem != nil {
		bug.Failure.Problem = *c.Problem
		if driver.FailedToLink(c.Problem) {
			bug.Failure.Kind = lower.InvalidIR
		}
	} else {
		blame := string(t.language.FrontEnd()) + " or later"
		bug.Failure.Problem = lower.Problem{Kind: validate.Forbidden, Blame: blame, Message: "gives a wrong result"}
		bug.Failure.Expected = driver.Ending{Printed: output}.String()
		bug.Failure.Actual = c.Ending
		bug.Failure.WrongRuns = 1
		bug.Failure.Runs = 1
	}
	// A busy machine can keep a tool or a program from finishing once.
	hasHung := c.Ending != nil && c.Ending.Failure != nil && c.Ending.Failure.Kind == worker.Hang
	bug.Failure.IsDoubtful = hasHung || bug.Failure.Kind == validate.Hang
	return bug, []string{string(t.language), c.symptom(), "unreduced"}
}

// reportUnexplained reports the smallest program of each symptom that has no finding, and withdraws the others.
func (t *sourceTriage) reportUnexplained() error {
	for _, s := range t.backlog {
		symptom := s.symptom()
		switch {
		case s.isDeclined() || s.features.HasAny(t.avoided):
		case slices.ContainsFunc(t.known, func(c sourceCause) bool { return c.symptom == symptom }):
			t.c.Skip("reducing programs that fail much as others do", campaign.EndedFirst)
		default:
			bug, cause := t.unreduced(s.sourceCase)
			report := campaign.Report{Cause: cause, Title: ", unreduced"}
			if err := bug.Report(t.c, report, reproducerOptions); err != nil {
				return err
			}
		}
	}
	for _, c := range t.unreproduced {
		if c.Model.Features().HasAny(t.avoided) {
			continue
		}
		bug, cause := t.unreduced(c)
		bug.Failure.IsDoubtful = true // since another program of its batch, or a busy machine, may have been the cause
		report := campaign.Report{Cause: cause, Title: ", but not again"}
		if err := bug.Report(t.c, report, reproducerOptions); err != nil {
			return err
		}
	}
	for _, c := range t.symptoms {
		bug, cause := t.unreduced(c)
		if err := bug.Withdraw(t.c, cause); err != nil {
			return err
		}
	}
	return nil
}

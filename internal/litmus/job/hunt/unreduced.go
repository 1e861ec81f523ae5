package hunt

// A failure that could not be reduced is a finding all the same. It stands for all that fail in the same way,
// until a resumed campaign has reduced them and withdraws it.

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
)

// Why a failure is not reduced.
const (
	endedFirst    = "The campaign ended before it was reduced. Resume the campaign to reduce it."
	notReproduced = "It did not fail when it was tried again, so it could not be reduced. " +
		"Replay may take several tries."
)

// unreducedReport has what identifies the finding. Where a tool failed, that is what it will be once
// the failure is reduced, unless the blame narrows. So a baseline that accepts the defect still knows it.
func unreducedReport(f validate.Failure) campaign.Report {
	known := cause{Symptom: symptomOf(f), Blame: "unreduced"}
	if f.ToolFailed() && f.Stage != lower.Optimised {
		known.Blame = f.Blame
	}
	return campaign.Report{Kind: f.Kind, Cause: known.key()}
}

// withdrawUnreduced takes back what an earlier run of the campaign reported for failures like this one.
func withdrawUnreduced(c *campaign.Campaign, f validate.Failure) error {
	return c.Withdraw(unreducedReport(f), reproducerName, RecordName)
}

// reportUnreduced reports a case as it was found. It runs a tool for a moment, even after an interrupt.
func (fc failingCase) reportUnreduced(ctx context.Context, c *campaign.Campaign, why string) error {
	session := c.Host.NewSession()
	defer session.Close()
	program, err := newTester(session, searchBudget).readable(context.WithoutCancel(ctx), fc.Program)
	if err != nil {
		return err
	}
	fc.Program = string(program)
	report := unreducedReport(fc.Failure)
	report.Title = title(fc.Failure, nil) + ", unreduced"
	report.Details = fc.Failure.Details + "\n\n" + why + " Line numbers are not those of " + reproducerName + "."
	// A busy machine can keep a tool or a program from finishing once.
	timedOut := fc.Failure.Kind == validate.Hang && !fc.Failure.FromChecker
	report.Warning = timedOut && why == notReproduced
	return fc.writeFinding(c, report)
}

// unexplained returns the suspects that no finding accounts for. Those that did not fail again come last.
func (t *triage) unexplained() []*suspect {
	isExplained := func(s *suspect) bool { return t.explanation(s) != nil }
	return slices.DeleteFunc(slices.Concat(t.backlog, t.unreproduced), isExplained)
}

// withdrawExplained withdraws the unreduced findings that reduced ones have come to replace.
func (t *triage) withdrawExplained() error {
	open := map[string]bool{}
	for _, s := range t.unexplained() {
		open[s.symptom] = true
	}
	for symptom, failure := range t.symptoms {
		if open[symptom] {
			continue
		}
		if err := withdrawUnreduced(t.c, failure); err != nil {
			return err
		}
	}
	return nil
}

// reportUnexplained reports the shortest program of each symptom that no finding accounts for.
func (t *triage) reportUnexplained(ctx context.Context) error {
	reported := map[string]bool{}
	for _, s := range t.unexplained() {
		if reported[s.symptom] {
			continue
		}
		reported[s.symptom] = true
		why := endedFirst
		if slices.Contains(t.unreproduced, s) {
			why = notReproduced
		}
		if err := s.reportUnreduced(ctx, t.c, why); err != nil {
			return err
		}
	}
	return t.withdrawExplained()
}

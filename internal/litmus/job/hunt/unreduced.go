package hunt

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/worker"
)

// A failure that could not be reduced is a finding all the same. It stands for all that fail in the same way,
// until a resumed campaign has reduced them and withdraws it.

// Why a failure is not reduced.
const (
	endedFirst  = "The campaign ended before it was reduced. Resume the campaign to reduce it."
	notRepeated = "It did not fail when it was tried again, so it could not be reduced. Replay may take several tries."
)

// unreducedReport has what identifies the finding. Where a tool broke down, that is what it will be once
// the failure is reduced, unless the blame narrows. So a baseline that accepts the defect still knows it.
func (f Failure) unreducedReport() campaign.Report {
	known := cause{Symptom: f.symptom(), Blame: "unreduced"}
	if f.brokeDown() && f.Stage != lower.Optimised {
		known.Blame = f.Blame
	}
	return campaign.Report{Kind: f.Kind, Cause: known.key()}
}

// withdrawUnreduced takes back what an earlier run of the campaign reported for failures like this one.
func (f Failure) withdrawUnreduced(c *campaign.Campaign) error {
	return c.Withdraw(f.unreducedReport(), reproducerName, RecordName)
}

// reportUnreduced reports a hit as it was found. It runs a tool for a moment, even after an interrupt.
func (h hit) reportUnreduced(ctx context.Context, c *campaign.Campaign, why string) error {
	ctx = context.WithoutCancel(ctx)
	session := c.Host.NewSession()
	defer session.Close()
	e, err := newExaminer(ctx, session, searchBudget)
	if err != nil {
		return err
	}
	program, err := e.readable(ctx, h.Program)
	if err != nil {
		return err
	}
	report := h.Failure.unreducedReport()
	h.Program = string(program)
	report.Title = (&defect{hit: h}).title() + ", unreduced"
	report.Details = h.Failure.Details + "\n\n" + why + " Line numbers are not those of " + reproducerName + "."
	// A busy machine can keep a tool or a program from finishing once.
	report.Warning = why == notRepeated && h.Failure.Kind == string(worker.Hang) && !h.Failure.Judged
	return h.write(c, report)
}

// isExplained reports whether a known defect accounts for the suspect.
func (h *hunter) isExplained(s *suspect) bool {
	return slices.ContainsFunc(h.known, func(k *knownCause) bool { return k.explains(s) })
}

// unexplained returns the suspects that no finding accounts for. Those that did not fail again come last.
func (h *hunter) unexplained() []*suspect {
	return slices.DeleteFunc(slices.Concat(h.backlog, h.unrepeated), h.isExplained)
}

// withdrawExplained withdraws the unreduced findings that reduced ones have come to replace.
func (h *hunter) withdrawExplained() error {
	open := map[string]bool{}
	for _, s := range h.unexplained() {
		open[s.symptom] = true
	}
	for symptom, failure := range h.symptoms {
		if open[symptom] {
			continue
		}
		if err := failure.withdrawUnreduced(h.c); err != nil {
			return err
		}
	}
	return nil
}

// reportRest reports the shortest program of each way of failing that no finding accounts for.
func (h *hunter) reportRest(ctx context.Context) error {
	reported := map[string]bool{}
	for _, s := range h.unexplained() {
		if reported[s.symptom] {
			continue
		}
		reported[s.symptom] = true
		why := endedFirst
		if slices.Contains(h.unrepeated, s) {
			why = notRepeated
		}
		if err := s.reportUnreduced(ctx, h.c, why); err != nil {
			return err
		}
	}
	return h.withdrawExplained()
}

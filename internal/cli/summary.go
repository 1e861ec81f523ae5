package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

func (a *app) printSummary(s campaign.Summary, elapsed time.Duration) {
	a.printLists(s)
	skipped := 0
	for _, skip := range s.Skipped {
		skipped += skip.Count
	}
	a.printf("\n%s, %s, %d skipped, in %v. The report is %s\n",
		prose.Plural(len(s.Findings), "finding"), prose.Plural(len(s.Warnings), "warning"), skipped,
		elapsed.Round(100*time.Millisecond), filepath.Join(s.Campaign, report.PageName))
}

func (a *app) printLists(s campaign.Summary) {
	const most = 20 // of each list; --json has them all
	list := func(heading string, lines []string) {
		if len(lines) > 0 {
			a.printf("\n%s:\n  %s\n", heading, strings.Join(lines[:min(most, len(lines))], "\n  "))
		}
		if len(lines) > most {
			a.printf("  and %d more, which --json lists\n", len(lines)-most)
		}
	}
	describe := func(findings []campaign.Finding, accepted bool) (lines []string) {
		for _, f := range findings {
			if f.Accepted == accepted {
				lines = append(lines, fmt.Sprintf("%v\n    %s", f, filepath.Join(f.Path, campaign.ReportName)))
			}
		}
		return lines
	}
	list("Skipped", skipLines(s.Skipped))
	list("Accepted by the baseline", describe(slices.Concat(s.Findings, s.Warnings), true))
	var warnings []string
	for _, alike := range report.Alike(s.Warnings) {
		lines := describe(alike, false)
		if len(lines) > 2 {
			lines = []string{fmt.Sprintf("%s\n    and %d more of its kind in that file, which the report has",
				lines[0], len(lines)-1)}
		}
		warnings = append(warnings, lines...)
	}
	list("Warnings", warnings)
	list("Findings", describe(s.Findings, false))
}

// skipLines returns a line for each reason.
func skipLines(skips []campaign.Skip) (lines []string) {
	var reasons []string
	byReason := map[string][]campaign.Skip{}
	for _, skip := range skips {
		reason := prose.Headline(skip.Reason)
		if byReason[reason] == nil {
			reasons = append(reasons, reason)
		}
		byReason[reason] = append(byReason[reason], skip)
	}
	for _, reason := range reasons {
		lines = append(lines, skipLine(reason, byReason[reason]))
	}
	return lines
}

// skipLine names the first few things that were skipped for the reason. Each keeps its own
// count, since they may be of different kinds, such as runs and files.
func skipLine(reason string, skips []campaign.Skip) string {
	const width = 100
	if len(skips) == 1 {
		return skips[0].What + ": " + reason + skips[0].Times()
	}
	line := skips[0].What + skips[0].Times()
	rest := skips[1:]
	for len(rest) > 0 && len(line)+len(rest[0].What) < width {
		line += ", " + rest[0].What + rest[0].Times()
		rest = rest[1:]
	}
	if len(rest) > 0 {
		line += fmt.Sprintf(" and %d more that --json lists", len(rest))
	}
	return line + ": " + reason
}

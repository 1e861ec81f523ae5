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
	list("Warnings", describe(s.Warnings, false))
	list("Findings", describe(s.Findings, false))
}

// skipLines returns a line for each reason, which names the first few things that were skipped for it.
func skipLines(skips []campaign.Skip) (lines []string) {
	const width = 100
	var reasons []string
	things := map[string][]string{}
	counts := map[string]int{}
	for _, skip := range skips {
		reason := prose.Headline(skip.Reason)
		if things[reason] == nil {
			reasons = append(reasons, reason)
		}
		things[reason] = append(things[reason], skip.What)
		counts[reason] += skip.Count
	}
	for _, reason := range reasons {
		all := things[reason]
		line := all[0]
		shown := 1
		for shown < len(all) && len(line)+len(all[shown]) < width {
			line += ", " + all[shown]
			shown++
		}
		if shown < len(all) {
			line += fmt.Sprintf(" and %d more that --json lists", len(all)-shown)
		}
		line += ": " + reason
		if counts[reason] > len(all) {
			line += campaign.Skip{Count: counts[reason]}.Times()
		}
		lines = append(lines, line)
	}
	return lines
}

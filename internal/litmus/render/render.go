// Package render makes the report sections that `litmus run` and the hunt share: tables of outcomes,
// graphs of executions, and listings.
package render

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/report"
)

// Outcomes are those that were seen of a program, and what is known of them.
type Outcomes struct {
	Seen    map[oracle.Side]oracle.Histogram
	Allowed [][]int64 // all of the source's, or nil if the checker has no verdict
	Issues  []oracle.Issue
}

func (o Outcomes) status(outcome oracle.Outcome) report.Cell {
	issue := slices.IndexFunc(o.Issues, func(i oracle.Issue) bool {
		return i.Status != oracle.OK && slices.Equal(i.Outcome, outcome)
	})
	switch {
	case slices.ContainsFunc(o.Allowed, func(allowed []int64) bool { return slices.Equal(allowed, outcome) }):
		return report.Text("✓ allowed").Toned(report.Good)
	case issue >= 0 && o.Issues[issue].Status == oracle.Fail:
		return report.Text("✗ forbidden").Toned(report.Bad)
	case issue >= 0:
		return report.Text("? suspect").Toned(report.Doubtful)
	case o.Allowed != nil: // it needs another team, or load buffering
		return report.Text("tolerated")
	}
	return report.Text("not checked")
}

// Table has a row for each outcome that is at issue, was seen or is allowed, in that order.
func (o Outcomes) Table() report.Table {
	table := report.Table{Columns: []string{"outcome", "status"}}
	var all []oracle.Outcome
	for _, issue := range o.Issues {
		all = append(all, issue.Outcome)
	}
	var sides []oracle.Side
	for _, side := range oracle.Sides {
		if len(o.Seen[side]) == 0 {
			continue
		}
		sides = append(sides, side)
		table.Columns = append(table.Columns, string(side)+"_executions")
		for _, seen := range o.Seen[side] {
			all = append(all, seen.Outcome)
		}
	}
	for _, allowed := range o.Allowed {
		all = append(all, allowed)
	}
	const most = 32
	for i, outcome := range all {
		if len(table.Rows) == most {
			table.Rows = append(table.Rows, []report.Cell{report.Text("and more")})
			break
		}
		isSame := func(earlier oracle.Outcome) bool { return slices.Equal(earlier, outcome) }
		if outcome == nil || slices.ContainsFunc(all[:i], isSame) {
			continue
		}
		row := []report.Cell{report.Text(outcome.String()), o.status(outcome)}
		for _, side := range sides {
			count := o.Seen[side].Of(outcome)
			row = append(row, report.Count(count).WithBar(float64(count)/float64(o.Seen[side].Total())))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// Problem adds what the checker found wrong with a stage.
func Problem(b *report.Body, p lower.Problem) {
	if p.Outcome != nil {
		b.Subheading("Outcomes after " + p.Blame)
		added := oracle.Issue{Status: oracle.Fail, Outcome: p.Outcome}
		b.Table(Outcomes{Allowed: p.Allowed, Issues: []oracle.Issue{added}}.Table())
	}
	if len(p.Witness) > 0 {
		b.Subheading("The witness")
		b.Figure("The execution above, as a graph", graphOf(p.Witness))
	}
}

func graphOf(execution checker.Execution) report.Lanes {
	lanes := report.Lanes{
		Title: "Each thread's steps, in program order",
		Kinds: [2]string{"is read by", "misses this later write"},
	}
	for lane, strand := range execution {
		lanes.Lanes = append(lanes.Lanes, report.Lane{Name: strand.Thread})
		for index, step := range strand.Steps {
			lanes.Lanes[lane].Steps = append(lanes.Lanes[lane].Steps, step.Action)
			here := report.Step{Lane: lane, Index: index}
			if from := step.ReadsFrom; from != nil && from.Trace != lane {
				write := report.Step{Lane: from.Trace, Index: from.Step}
				lanes.Arrows = append(lanes.Arrows, report.Arrow{From: write, To: here})
			}
			if missed := step.Misses; missed != nil {
				write := report.Step{Lane: missed.Trace, Index: missed.Step}
				lanes.Arrows = append(lanes.Arrows, report.Arrow{From: here, To: write, Dashed: true})
			}
		}
	}
	return lanes
}

// Listing adds a program's text.
func Listing(b *report.Body, text string) {
	var lines []report.SourceLine
	for line := range strings.Lines(text) {
		lines = append(lines, report.SourceLine{Number: len(lines) + 1, Text: line})
	}
	b.Listing(lines)
}

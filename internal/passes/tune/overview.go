package tune

// This file shows a result: as a table, and on the campaign's page.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
)

// Table has the sizes of each file, and of all.
func (r Result) Table() report.Table {
	table := report.Table{Columns: []string{"file", "now", "clang_oz", "tuned", "saved", "result"}}
	commands := map[string]int{}
	for _, f := range r.Units {
		commands[f.File]++
	}
	for _, f := range r.Units {
		if commands[f.File] > 1 {
			f.File += " as " + f.Object
		}
		table.Rows = append(table.Rows, f.row())
	}
	if len(r.Units) > 1 {
		total := FileResult{File: "total", Current: r.Current, Baseline: r.Baseline, Best: r.Best}
		table.Rows = append(table.Rows, total.row())
	}
	if !slices.ContainsFunc(r.Units, func(f FileResult) bool { return f.Current != nil }) {
		now := slices.Index(table.Columns, "now")
		table.Columns = slices.Delete(table.Columns, now, now+1)
		for i, row := range table.Rows {
			table.Rows[i] = slices.Delete(row, now, now+1)
		}
	}
	return table
}

func (f FileResult) saved() int { return f.Baseline - f.Best }

func percentSaved(baseline, best int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(baseline-best)/float64(baseline))
}

var statusTones = map[Status]report.Tone{Verified: report.Good, Unverified: report.Doubtful, Dropped: report.Bad}

func (f FileResult) row() []report.Cell {
	var now report.Cell
	if f.Current != nil {
		now = report.Count(*f.Current)
	}
	return []report.Cell{
		report.Text(f.File),
		now,
		report.Count(f.Baseline),
		report.Count(f.Best),
		report.Text(percentSaved(f.Baseline, f.Best)),
		report.Text(string(f.Status)).Toned(statusTones[f.Status]),
	}
}

// An overview is what the campaign's page shows while the job runs, and after it.
type overview struct {
	method   string
	searches []search.Result // of each file, so far
	result   *Result         // nil until the end
}

func (o *overview) observe(file int, soFar search.Result) { o.searches[file] = soFar }

// render is a campaign.Overview.
func (o *overview) render() (answer string, html []byte) {
	var b report.Body
	answer = "No tuning has been written yet."
	if o.result != nil {
		answer = o.result.answer()
		o.result.show(&b)
	}
	b.Heading("The search")
	b.Figure("The size against the number of evaluations", o.curve())
	return answer, b.HTML()
}

func (r Result) answer() string {
	answer := fmt.Sprintf("Tuning saves %d of the %d %s that clang -Oz gives, or %s.",
		r.Baseline-r.Best, r.Baseline, r.Objective.Unit(), percentSaved(r.Baseline, r.Best))
	if _, count := r.WhyUnverified(); count > 0 {
		answer += fmt.Sprintf(" The tuned code of %s is NOT VERIFIED.", prose.Plural(count, "file"))
	}
	return answer
}

func (r Result) show(b *report.Body) {
	r.Units = slices.Clone(r.Units)
	slices.SortStableFunc(r.Units, func(x, y FileResult) int { return y.saved() - x.saved() })
	unit := r.Objective.Unit()
	b.Heading(strings.ToUpper(unit[:1]) + unit[1:])
	b.Table(r.tableWithBars())

	unverified := report.Table{Columns: []string{"file", "why"}}
	for _, f := range r.Units {
		if f.Status == Unverified {
			unverified.Rows = append(unverified.Rows, []report.Cell{report.Text(f.File), report.Text(f.WhyUnverified)})
		}
	}
	if len(unverified.Rows) > 0 {
		b.Heading("Not verified")
		b.Table(unverified)
	}

	effects := report.Table{Columns: []string{"edit", "lost_without_it"}}
	for _, effect := range r.Effects[:min(12, len(r.Effects))] {
		share := float64(effect.Saves) / float64(r.Effects[0].Saves)
		saves := report.Count(effect.Saves).WithBar(share)
		effects.Rows = append(effects.Rows, []report.Cell{report.Text(effect.Edit), saves})
	}
	if len(effects.Rows) > 0 {
		b.Heading("What mattered most")
		b.Table(effects)
	}
}

// tableWithBars gives savings as counts, and not as percentages. The first file must have the largest.
func (r Result) tableWithBars() report.Table {
	table := r.Table()
	column := slices.Index(table.Columns, "saved")
	for i, f := range r.Units {
		share := float64(f.saved()) / float64(max(1, r.Units[0].saved()))
		table.Rows[i][column] = report.Count(f.saved()).WithBar(share).Toned(report.Good)
	}
	if len(r.Units) > 1 {
		table.Rows[len(r.Units)][column] = report.Count(r.Baseline - r.Best)
	}
	return table
}

// curve shows the searches by their own estimates, before any candidate is built with the real tools.
func (o *overview) curve() report.Curves {
	most := 1
	for _, s := range o.searches {
		most = max(most, s.Evaluations)
	}
	tuned := report.Line{Name: o.method}
	for n := 1; n < most; n += 1 + n/10 { // evenly spaced on a logarithmic axis
		tuned.Points = append(tuned.Points, o.pointAt(n))
	}
	tuned.Points = append(tuned.Points, o.pointAt(most))
	baseline := report.Line{Name: "clang -Oz", Points: []report.Point{{X: 1, Y: 1}, {X: float64(most), Y: 1}}}
	return report.Curves{
		XLabel: "evaluations of each file",
		YLabel: "geometric mean against clang -Oz",
		LogX:   true,
		Panels: []report.Panel{{Lines: []report.Line{tuned, baseline}}},
	}
}

func (o *overview) pointAt(evaluations int) report.Point {
	var ratios []float64
	for _, s := range o.searches {
		ratios = append(ratios, s.RatioAfter(evaluations))
	}
	return report.Point{X: float64(evaluations), Y: stats.GeometricMean(ratios)}
}

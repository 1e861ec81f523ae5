package tune

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
)

// Unit returns what the objective counts.
func (o Objective) Unit() string {
	return map[Objective]string{Size: "bytes of code and initialised data", Text: "bytes of code", IR: "IR instructions"}[o]
}

// Table has the sizes of each file, and of all.
func (r Result) Table() report.Table {
	table := report.Table{Columns: []string{"file", "now", "clang_oz", "tuned", "saved", "result"}}
	add := func(name string, current *int, baseline, best int, standing Standing) {
		var now report.Cell
		if current != nil {
			now = report.Count(*current)
		}
		saved := report.Text(fmt.Sprintf("%.1f%%", 100*float64(baseline-best)/float64(baseline)))
		tone := map[Standing]report.Tone{Verified: report.Good, Unverified: report.Doubtful, Dropped: report.Bad}[standing]
		table.Rows = append(table.Rows, []report.Cell{report.Text(name), now, report.Count(baseline), report.Count(best), saved, report.Text(string(standing)).Toned(tone)})
	}
	configurations := map[string]int{}
	for _, u := range r.Units {
		configurations[u.File]++
	}
	for _, u := range r.Units {
		if configurations[u.File] > 1 {
			u.File += " as " + u.Object
		}
		add(u.File, u.Current, u.Baseline, u.Best, u.Standing)
	}
	if len(r.Units) > 1 {
		add("total", r.Current, r.Baseline, r.Best, "")
	}
	if !slices.ContainsFunc(r.Units, func(u UnitResult) bool { return u.Current != nil }) {
		table.Columns = slices.Delete(table.Columns, 1, 2)
		for i, row := range table.Rows {
			table.Rows[i] = slices.Delete(row, 1, 2)
		}
	}
	return table
}

func (r *run) overview() (string, []byte) {
	var b report.Body
	answer := "No tuning has been written yet."
	if r.done {
		answer = r.result().show(&b)
	}
	b.Heading("The search")
	b.Figure("The size against the number of evaluations", r.curve())
	return answer, b.HTML()
}

func (r Result) show(b *report.Body) (answer string) {
	saved := func(u UnitResult) int { return u.Baseline - u.Best }
	slices.SortStableFunc(r.Units, func(x, y UnitResult) int { return saved(y) - saved(x) })
	table := r.Table()
	doubts := report.Table{Columns: []string{"file", "why"}}
	column := slices.Index(table.Columns, "saved")
	for i, u := range r.Units {
		table.Rows[i][column] = report.Count(saved(u)).WithBar(float64(saved(u)) / float64(max(1, saved(r.Units[0])))).Toned(report.Good)
		if u.Standing == Unverified {
			doubts.Rows = append(doubts.Rows, []report.Cell{report.Text(u.File), report.Text(u.Doubt)})
		}
	}
	if len(r.Units) > 1 {
		table.Rows[len(r.Units)][column] = report.Count(r.Baseline - r.Best)
	}
	b.Heading(strings.ToUpper(r.Objective.Unit()[:1]) + r.Objective.Unit()[1:])
	b.Table(table)
	answer = fmt.Sprintf("Tuning saves %d of the %d %s that clang -Oz gives, or %.1f%%.", r.Baseline-r.Best, r.Baseline, r.Objective.Unit(), 100*float64(r.Baseline-r.Best)/float64(r.Baseline))
	if len(doubts.Rows) > 0 {
		answer += fmt.Sprintf(" The tuned code of %s is NOT VERIFIED.", prose.Plural(len(doubts.Rows), "file"))
		b.Heading("Not verified")
		b.Table(doubts)
	}
	effects := report.Table{Columns: []string{"edit", "lost_without_it"}}
	for _, effect := range r.Effects[:min(12, len(r.Effects))] {
		effects.Rows = append(effects.Rows, []report.Cell{report.Text(effect.Edit), report.Count(effect.Saves).WithBar(float64(effect.Saves) / float64(r.Effects[0].Saves))})
	}
	if len(effects.Rows) > 0 {
		b.Heading("What mattered most")
		b.Table(effects)
	}
	return answer
}

// curve shows the searches by their own measure, before any winner is replayed.
func (r *run) curve() report.Curves {
	most := 1
	line := report.Line{Name: r.Method}
	for _, f := range r.files {
		most = max(most, f.found.Used)
	}
	for n := 1; len(line.Points) == 0 || int(line.Points[len(line.Points)-1].X) < most; n = min(most, n+1+n/10) {
		var ratios []float64
		for _, f := range r.files {
			ratios = append(ratios, f.found.ratioAfter(n))
		}
		line.Points = append(line.Points, report.Point{X: float64(n), Y: stats.GeometricMean(ratios)})
	}
	oz := report.Line{Name: "clang -Oz", Points: []report.Point{{X: 1, Y: 1}, {X: float64(most), Y: 1}}}
	return report.Curves{XLabel: "evaluations of each file", YLabel: "geometric mean against clang -Oz", LogX: true, Panels: []report.Panel{{Lines: []report.Line{line, oz}}}}
}

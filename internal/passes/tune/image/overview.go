package image

// This file shows a result: as tables, and on the campaign's page.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/report"
)

// Unit returns what the sizes count.
func (r Result) Unit() string {
	if r.Objective == evaluate.Text {
		return "bytes of code"
	}
	return "bytes of flash"
}

// IsTuned reports whether a tuning was written.
func (r Result) IsTuned() bool { return r.Status == Verified || r.Status == Unverified }

// Table has the size of the image under each setting.
func (r Result) Table() report.Table { return r.table(false) }

func (r Result) table(withBars bool) report.Table {
	type row struct {
		setting string
		size    *int
		note    string
	}
	rows := []row{{setting: "now", size: &r.Current}}
	if r.Foreign != nil {
		for _, setting := range foreignSettings {
			name := filepath.Base(r.Foreign.Compiler) + " " + setting
			rows = append(rows, row{name, r.Foreign.Stock[setting], r.problems[r.Foreign.Compiler+setting]})
		}
	}
	for _, setting := range stockSettings {
		note := r.problems[setting]
		if setting == r.BaselineSetting {
			note = "the baseline"
		}
		rows = append(rows, row{setting: "clang " + setting, size: r.Stock[setting], note: note})
	}
	if r.IsTuned() {
		rows = append(rows, row{setting: "tuned", size: &r.Best, note: string(r.Status)})
	}
	largest := 1
	for _, row := range rows {
		if row.size != nil {
			largest = max(largest, *row.size)
		}
	}
	table := report.Table{Columns: []string{"setting", "bytes", "against_baseline", "note"}}
	for _, row := range rows {
		var bytes, ratio report.Cell
		if row.size != nil {
			bytes = report.Count(*row.size)
			ratio = report.Number(float64(*row.size)/float64(r.Baseline), 3)
		}
		if row.size != nil && withBars {
			bytes = bytes.WithBar(float64(*row.size) / float64(largest))
		}
		table.Rows = append(table.Rows, []report.Cell{report.Text(row.setting), bytes, ratio, report.Text(row.note)})
	}
	return table
}

// Answer says in a sentence what irsift adds to the best stock setting.
func (r Result) Answer() string {
	baseline := r.BaselineSetting
	if baseline != ownFlags {
		baseline = "clang " + baseline
	}
	switch r.Status {
	case "":
		return "No tuning has been written yet."
	case Unchanged:
		return fmt.Sprintf("Nothing smaller than %s was found, so no tuning is written.", baseline)
	case Dropped:
		return fmt.Sprintf("Nothing smaller than %s passed the build and the check, so no tuning is written.", baseline)
	}
	saved := r.Baseline - r.Best
	answer := fmt.Sprintf("Tuning saves %d %s, or %.1f%%, against %s.",
		saved, r.Unit(), 100*float64(saved)/float64(r.Baseline), baseline)
	if !r.Verified {
		answer += " The tuned image is NOT VERIFIED."
	}
	return answer
}

// mostChanged returns the functions with some change, the largest first, whichever way it goes.
func (r Result) mostChanged(change func(Function) int) []Function {
	magnitude := func(f Function) int { return max(change(f), -change(f)) }
	changed := slices.DeleteFunc(slices.Clone(r.Functions), func(f Function) bool { return change(f) == 0 })
	slices.SortStableFunc(changed, func(a, b Function) int { return magnitude(b) - magnitude(a) })
	return changed
}

// FrameTable has the functions whose stack frames change most, up to a number of them.
func (r Result) FrameTable(most int) report.Table {
	changed := r.mostChanged(Function.frameGrowth)
	table := report.Table{Columns: []string{"function", "before", "after"}}
	frame := func(bytes *int) report.Cell {
		if bytes == nil {
			return report.Text("inlined")
		}
		return report.Count(*bytes)
	}
	for _, f := range changed[:min(most, len(changed))] {
		table.Rows = append(table.Rows, []report.Cell{report.Text(f.Name), frame(f.FrameBefore), frame(f.FrameAfter)})
	}
	return table
}

func (r Result) functionTable() report.Table {
	table := report.Table{Columns: []string{"function", "before", "after", "saved", "own_settings"}}
	for _, f := range r.mostChanged(Function.saved) {
		saved := report.Count(f.saved())
		if f.saved() > 0 {
			saved = saved.WithBar(float64(f.saved()) / float64(r.Functions[0].saved())).Toned(report.Good)
		}
		settings := report.Text(strings.Join(f.Settings, ", "))
		cells := []report.Cell{report.Text(f.Name), report.Count(f.Before), report.Count(f.After), saved, settings}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

// overview is a campaign.Overview.
func (r *Result) overview() (answer string, html []byte) {
	var b report.Body
	if r.Stock != nil {
		b.Heading(r.File + ", in " + r.Unit())
		b.Table(r.table(true))
	}
	if r.IsTuned() {
		b.Heading("Code by function")
		b.Paragraph("Before is the baseline. A function has no code of its own where it is inlined.")
		b.Table(r.functionTable())
	}
	if frames := r.FrameTable(12); len(frames.Rows) > 0 {
		b.Heading("The largest changes of stack frame")
		b.Table(frames)
	}
	if len(r.KeptOut) > 0 {
		keptOut := report.Table{Columns: []string{"file", "why"}}
		for _, file := range r.KeptOut {
			keptOut.Rows = append(keptOut.Rows, []report.Cell{report.Text(file.File), report.Text(file.Reason)})
		}
		b.Heading("Files that keep their own flags")
		b.Table(keptOut)
	}
	if len(r.steps) > 0 {
		b.Heading("The search")
		b.Figure("The size against the number of evaluations", r.curve())
	}
	return r.Answer(), b.HTML()
}

func (r Result) curve() report.Curves {
	tuned := report.Line{Name: "tuned, as estimated"}
	for _, step := range r.steps {
		tuned.Points = append(tuned.Points, report.Point{X: float64(step.Evaluations), Y: float64(step.Size)})
	}
	last := float64(max(1, r.Evaluations, r.steps[len(r.steps)-1].Evaluations))
	baseline := report.Line{Name: "baseline"}
	baseline.Points = []report.Point{{X: 0, Y: float64(r.Baseline)}, {X: last, Y: float64(r.Baseline)}}
	return report.Curves{
		XLabel: "evaluations",
		YLabel: r.Unit(),
		Panels: []report.Panel{{Lines: []report.Line{tuned, baseline}}},
	}
}

package run

// What the campaign's page shows: an overview of all runs, and a section for each finding.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/render"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

// A digest is what the page shows of the runs, and does not grow with their number.
type digest struct {
	transforms map[string]*Counts
	programs   map[string]*programDigest
}

type programDigest struct {
	runs    Counts
	allowed [][]int64
	issues  []oracle.Issue // one for each outcome
	example *run           // the first
}

func (d *digest) add(r *run, info runInfo) {
	names := map[string]bool{}
	for _, applied := range info.Transforms {
		names[applied.Name] = true
	}
	for name := range names {
		if d.transforms[name] == nil {
			d.transforms[name] = &Counts{}
		}
		d.transforms[name].add(info.Verdict)
	}
	if d.programs[info.File] == nil {
		d.programs[info.File] = &programDigest{allowed: info.Allowed[oracle.Source], example: r}
	}
	p := d.programs[info.File]
	p.runs.add(info.Verdict)
	for _, issue := range info.Issues {
		p.issues = addIssue(p.issues, issue)
	}
}

func (rec *recorder) overview() (headline string, html []byte) {
	var b report.Body
	rec.showTransforms(&b)
	rec.showPrograms(&b)
	rec.showWholePrograms(&b)
	count := len(rec.digest.programs) + len(rec.result.WholePrograms)
	return fmt.Sprintf("%s, in %v.", prose.Plural(count, "program"), rec.result.Runs), b.HTML()
}

func (rec *recorder) showTransforms(b *report.Body) {
	if len(rec.digest.transforms) > 0 {
		b.Heading("Results by transform")
		b.Paragraph("A run counts for each transform that it applied.")
	}
	table := report.Table{Columns: []string{"transform", "ok", "warn", "fail"}}
	for _, name := range slices.Sorted(maps.Keys(rec.digest.transforms)) {
		c := rec.digest.transforms[name]
		bar := func(runs int, tone report.Tone) report.Cell {
			return report.Count(runs).WithBar(float64(runs) / float64(c.Total())).Toned(tone)
		}
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(name), bar(c.OK, report.Good), bar(c.Warn, report.Doubtful), bar(c.Fail, report.Bad),
		})
	}
	b.Table(table)
}

// showPrograms starts with those that failed most.
func (rec *recorder) showPrograms(b *report.Body) {
	const most = 40
	programs := rec.digest.programs
	files := slices.Sorted(maps.Keys(programs))
	slices.SortStableFunc(files, func(x, y string) int { return programs[y].runs.Fail - programs[x].runs.Fail })
	if len(files) > 0 {
		b.Heading("Programs")
	}
	for _, file := range files[:min(most, len(files))] {
		p := programs[file]
		show := func() {
			seen := map[oracle.Side]oracle.Histogram{oracle.Source: rec.outcomes[file].Histogram()}
			b.Table(render.Outcomes{Seen: seen, Allowed: p.allowed, Issues: p.issues}.Table())
			rec.showChanges(b, "What the first run changed", p.example)
		}
		label := fmt.Sprintf("%s, in %v", file, p.runs)
		if len(files) > 2 {
			b.Collapsed(label, show)
		} else {
			b.Subheading(label)
			show()
		}
	}
	if len(files) > most {
		b.Paragraph("result.json has the other %d.", len(files)-most)
	}
}

func (rec *recorder) showWholePrograms(b *report.Body) {
	table := report.Table{Columns: []string{"program", "verdict", "checked", "first run"}}
	for _, p := range rec.result.WholePrograms {
		checked, first := "by its runs", ""
		if p.IsExact {
			checked = "exactly"
		}
		if len(p.Seen) > 0 {
			first = p.Seen[0].String()
		}
		row := []report.Cell{report.Text(p.File), report.Text(string(p.Verdict)), report.Text(checked),
			report.Text(first)}
		table.Rows = append(table.Rows, row)
	}
	if table.Rows != nil {
		b.Heading("Whole programs")
		b.Table(table)
	}
}

// showChanges compares the two sides as mlir-opt prints them, so that only what the transforms did differs.
func (rec *recorder) showChanges(b *report.Body, heading string, r *run) {
	// Writing the run's folder has reported a broken store.
	source, _ := rec.c.Blobs().Get(r.builds[oracle.Source].MLIR)
	transformed, _ := rec.c.Blobs().Get(r.builds[oracle.Transformed].MLIR)
	if source == nil || transformed == nil {
		return
	}
	b.Subheading(heading)
	b.Table(changeTable(r.Applied))
	b.Diff(source, transformed)
}

func changeTable(applied []transform.Application) report.Table {
	table := report.Table{Columns: []string{"line", "transform", "change"}}
	for _, a := range applied {
		row := []report.Cell{report.Count(a.Line), report.Text(a.Name), report.Text(a.Change)}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// section illustrates a run that did not end well.
func (rec *recorder) section(r *run, result comparison, info runInfo) []byte {
	var b report.Body
	if result.Problem != nil {
		render.Problem(&b, *result.Problem)
	} else {
		b.Subheading("Outcomes")
		outcomes := render.Outcomes{Seen: info.Outcomes, Allowed: info.Allowed[oracle.Source], Issues: info.Issues}
		b.Table(outcomes.Table())
	}
	if result.Side != oracle.Source {
		rec.showChanges(&b, "From the source to the transformed program", r)
	}
	b.Collapsed("The source", func() { render.Listing(&b, string(r.program.Value.Text)) })
	return b.HTML()
}

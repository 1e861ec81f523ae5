package litmus

import (
	"fmt"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/litmus/exhibit"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

// A digest is what the page shows of the runs, and does not grow with their number.
type digest struct {
	transforms map[string]*RunCounts
	programs   map[string]*programDigest
}

type programDigest struct {
	runs    RunCounts
	allowed [][]int64
	issues  []oracle.Issue // one for each outcome
	example *run           // the first
}

func (d *digest) add(run *run, info runInfo) {
	names := map[string]bool{}
	for _, applied := range info.Transforms {
		names[applied.Name] = true
	}
	for name := range names {
		if d.transforms[name] == nil {
			d.transforms[name] = &RunCounts{}
		}
		d.transforms[name].add(info.Verdict)
	}
	if d.programs[info.File] == nil {
		d.programs[info.File] = &programDigest{allowed: info.Allowed[oracle.Source], example: run}
	}
	p := d.programs[info.File]
	p.runs.add(info.Verdict)
	for _, issue := range info.Issues {
		if !slices.ContainsFunc(p.issues, func(known oracle.Issue) bool { return slices.Equal(known.Outcome, issue.Outcome) }) {
			p.issues = append(p.issues, issue)
		}
	}
}

func (c RunCounts) String() string {
	return fmt.Sprintf("%s: %d ok, %d warn, %d fail", prose.Plural(c.Total(), "run"), c.OK, c.Warn, c.Fail)
}

func (r *recorder) overview() (string, []byte) {
	var b report.Body
	if len(r.digest.transforms) > 0 {
		b.Heading("Results by transform")
		b.Say("A run counts for each transform that it applied.")
	}
	table := report.Table{Columns: []string{"transform", "ok", "warn", "fail"}}
	for _, name := range slices.Sorted(maps.Keys(r.digest.transforms)) {
		c := r.digest.transforms[name]
		bar := func(runs int, tone report.Tone) report.Cell {
			return report.Count(runs).WithBar(float64(runs) / float64(c.Total())).Toned(tone)
		}
		table.Rows = append(table.Rows, []report.Cell{report.Text(name), bar(c.OK, report.Good), bar(c.Warn, report.Doubtful), bar(c.Fail, report.Bad)})
	}
	b.Table(table)

	const most = 40
	files := slices.Sorted(maps.Keys(r.digest.programs))
	slices.SortStableFunc(files, func(x, y string) int { return r.digest.programs[y].runs.Fail - r.digest.programs[x].runs.Fail })
	if len(files) > 0 {
		b.Heading("Programs")
	}
	for _, file := range files[:min(most, len(files))] {
		p := r.digest.programs[file]
		show := func() {
			b.Table(exhibit.Outcomes{Seen: map[oracle.Side]oracle.Histogram{oracle.Source: r.outcomes[file].Histogram()}, Allowed: p.allowed, Issues: p.issues}.Table())
			r.showChanges(&b, "What the first run changed", p.example)
		}
		if label := fmt.Sprintf("%s, in %v", file, p.runs); len(files) > 2 {
			b.Fold(label, show)
		} else {
			b.Subheading(label)
			show()
		}
	}
	if len(files) > most {
		b.Say("result.json has the other %d.", len(files)-most)
	}
	return fmt.Sprintf("%s, in %v.", prose.Plural(len(files), "program"), r.result.Runs), b.HTML()
}

// showChanges compares the two sides as mlir-opt prints them, so that only what the transforms did differs.
func (r *recorder) showChanges(b *report.Body, heading string, run *run) {
	source, _ := r.c.Blobs().Get(run.builds[oracle.Source].MLIR) // writing the run's folder reports a broken store
	transformed, _ := r.c.Blobs().Get(run.builds[oracle.Transformed].MLIR)
	if source == nil || transformed == nil {
		return
	}
	b.Subheading(heading)
	b.Table(changeTable(run.Applied))
	b.Diff(source, transformed)
}

func changeTable(applied []transform.Application) report.Table {
	table := report.Table{Columns: []string{"line", "transform", "change"}}
	for _, a := range applied {
		table.Rows = append(table.Rows, []report.Cell{report.Count(a.Line), report.Text(a.Name), report.Text(a.Change)})
	}
	return table
}

// exhibit illustrates a run that did not end well.
func (r *recorder) exhibit(run *run, result comparison, info runInfo) []byte {
	var b report.Body
	if result.Problem != nil {
		exhibit.Problem(&b, *result.Problem)
	} else {
		b.Subheading("Outcomes")
		b.Table(exhibit.Outcomes{Seen: info.Outcomes, Allowed: info.Allowed[oracle.Source], Issues: info.Issues}.Table())
	}
	if result.Side != oracle.Source {
		r.showChanges(&b, "From the source to the transformed program", run)
	}
	b.Fold("The source", func() { exhibit.Program(&b, string(run.program.Value.Source)) })
	return b.HTML()
}

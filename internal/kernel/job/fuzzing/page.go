package fuzzing

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/job/launchers"
	"github.com/irsift/irsift/internal/kernel/job/tested"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

// This file is the job's part of the HTML report: a table of the kernels, their source with
// its coverage and findings, and the history of coverage and throughput.

// A sample is the totals of all the kernels at some time.
type sample struct {
	at       time.Duration
	cases    int
	coverage int
}

// A page keeps what the report shows of a campaign.
type page struct {
	*coordinator
	history []sample
	sources map[string][]string // the lines of each file, as they were when it was first needed
}

func newPage(co *coordinator) *page {
	p := &page{coordinator: co, history: []sample{{}}, sources: map[string][]string{}}
	for place := range p.lines() {
		p.source(place.File)
	}
	return p
}

func (p *page) source(file string) []string {
	// The sources of a target may have changed since it was built.
	if _, isRead := p.sources[file]; !isRead && p.job.Selection.Target == nil {
		text, _ := files.Input{Path: file}.Read() // without it, the page has only line numbers
		p.sources[file] = slices.Collect(strings.Lines(string(text)))
	}
	return p.sources[file]
}

func (p *page) lines() abi.Coverage {
	lines := abi.Coverage{}
	for _, row := range p.tested() {
		lines.Merge(row.Lines)
	}
	return lines
}

// sample adds the present to the history. Samples are 4% apart in time, so even a long campaign has few.
func (p *page) sample(sum totals) {
	now := sample{at: p.campaign.Clock(), cases: sum.cases, coverage: sum.coverage}
	if last := p.history[len(p.history)-1]; now.at > last.at+last.at/25 {
		p.history = append(p.history, now)
	}
}

// render returns a sentence that sums up the campaign, and the HTML.
func (p *page) render() (summary string, html []byte) {
	result := p.result()
	var body report.Body
	body.Heading("What was tested")
	body.Table(tested.Table(result.Templates))
	body.Paragraph("A buffer has real bounds if its length is a tensor's or the manifest's, and no guess.")
	body.EndLead()
	if len(result.Launchers) > 0 {
		body.Heading("Launchers")
		body.Table(launchers.Table(result.Launchers))
	}
	lines := p.lines()
	p.addSources(&body, lines)
	if len(p.history) > 1 {
		body.Heading("Over time")
		body.Figure("Coverage and throughput over time", p.curves())
	}
	summary = fmt.Sprintf("%s of %s reached %d of %d lines.", prose.Plural(result.Cases, "case"),
		prose.Plural(len(result.Templates), "kernel"), len(lines)-len(lines.NeverReached()), len(lines))
	return summary, body.HTML()
}

func (p *page) curves() report.Curves {
	var coverage, throughput report.Line
	// Units end in bursts, which the throughput over a shorter span would show.
	shortestSpan := p.history[len(p.history)-1].at / 12
	start := p.history[0]
	for _, s := range p.history[1:] {
		coverage.Points = append(coverage.Points, report.Point{X: s.at.Seconds(), Y: float64(s.coverage)})
		if span := s.at - start.at; span >= shortestSpan {
			rate := float64(s.cases-start.cases) / span.Seconds()
			throughput.Points = append(throughput.Points,
				report.Point{X: start.at.Seconds(), Y: rate}, report.Point{X: s.at.Seconds(), Y: rate})
			start = s
		}
	}
	return report.Curves{XLabel: "seconds", FromZero: true, Panels: []report.Panel{
		{Title: "Features covered", Lines: []report.Line{coverage}},
		{Title: "Cases a second", Lines: []report.Line{throughput}},
	}}
}

// addSources lists each file's lines that have code or a finding.
func (p *page) addSources(body *report.Body, reached abi.Coverage) {
	const mostFiles = 12
	notes := map[abi.Frame][]report.Note{}
	if p.launchers != nil {
		maps.Copy(notes, p.launchers.Notes)
	}
	for _, t := range p.trackers {
		for place, found := range t.notes {
			notes[place] = slices.Concat(notes[place], found)
		}
	}
	shown := map[string][]int{} // line numbers, by file
	for _, place := range slices.AppendSeq(slices.Collect(maps.Keys(reached)), maps.Keys(notes)) {
		shown[place.File] = append(shown[place.File], place.Line)
	}

	body.Heading("Source")
	body.Paragraph("● is a line that was reached by a case that ran to its end, and ○ one that was not.")
	names := slices.Sorted(maps.Keys(shown))
	for _, file := range names[:min(mostFiles, len(names))] {
		lines := excerpt(p.source(file), shown[file])
		for i := range lines {
			line := &lines[i]
			place := abi.Frame{File: file, Line: line.Number}
			if isReached, hasCode := reached[place]; isReached {
				line.Sign = "●"
				line.Tone = report.Good
			} else if hasCode {
				line.Sign = "○"
				line.Tone = report.Doubtful
			}
			line.Notes = notes[place]
		}
		body.Subheading(file)
		body.Listing(lines)
	}
	if len(names) > mostFiles {
		body.Paragraph("%d more files are left out here. --json lists the lines that were never reached.",
			len(names)-mostFiles)
	}
}

// excerpt returns the lines of a text that are near the wanted ones. If the text is missing, it has just those, blank.
func excerpt(text []string, wanted []int) (lines []report.SourceLine) {
	const margin = 3
	next := 1
	for _, number := range slices.Sorted(slices.Values(wanted)) {
		first := number - margin
		last := min(number+margin, len(text))
		if number > len(text) {
			first = number
			last = number
		}
		if first > next && next > 1 {
			lines = append(lines, report.Gap)
		}
		for next = max(next, first); next <= last; next++ {
			line := report.SourceLine{Number: next}
			if next <= len(text) {
				line.Text = text[next-1]
			}
			lines = append(lines, line)
		}
	}
	return lines
}

package fuzzing

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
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
	campaign *campaign.Campaign
	trackers []*tracker
	history  []sample
	sources  map[string][]string // the lines of each file, as they were at the start
}

func newPage(j *Job, c *campaign.Campaign, trackers []*tracker) *page {
	p := &page{campaign: c, trackers: trackers, history: []sample{{}}, sources: map[string][]string{}}
	if j.Selection.Target != nil { // its sources may have changed since it was built
		return p
	}
	for _, t := range trackers {
		for _, line := range t.Kernel.Lines {
			if _, isRead := p.sources[line.File]; !isRead {
				text, _ := files.Input{Path: line.File}.Read() // without it, the page has only line numbers
				p.sources[line.File] = slices.Collect(strings.Lines(string(text)))
			}
		}
	}
	return p
}

// sample adds the present to the history. Samples are 4% apart in time, so even a long campaign has few.
func (p *page) sample() {
	now := sample{at: p.campaign.Clock()}
	last := p.history[len(p.history)-1]
	if now.at <= last.at+last.at/25 {
		return
	}
	for _, t := range p.trackers {
		now.cases += t.cases
		now.coverage += abi.CountFeatures(t.seen)
	}
	p.history = append(p.history, now)
}

// render returns a sentence that sums up the campaign, and the HTML.
func (p *page) render() (summary string, html []byte) {
	var cases, lines, reached int
	table := report.Table{Columns: []string{"kernel", "cases", "finished", "corpus", "lines", "reached"}}
	for _, t := range p.trackers {
		ownLines := len(t.Kernel.Lines)
		ownReached := ownLines - len(t.neverReached())
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(t.Kernel.Name),
			report.Count(t.cases),
			report.Count(t.finished),
			report.Count(len(t.corpus)),
			report.Count(ownLines),
			report.Count(ownReached).WithBar(float64(ownReached) / float64(max(1, ownLines))),
		})
		cases += t.cases
		lines += ownLines
		reached += ownReached
	}

	var body report.Body
	body.Heading("Kernels")
	body.Table(table)
	p.addSources(&body)
	if len(p.history) > 1 {
		body.Heading("Over time")
		body.Figure("Coverage and throughput over time", p.curves())
	}
	summary = fmt.Sprintf("%s of %s reached %d of %d lines.",
		prose.Plural(cases, "case"), prose.Plural(len(p.trackers), "kernel"), reached, lines)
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
func (p *page) addSources(body *report.Body) {
	const mostFiles = 12
	reached := map[abi.Frame]bool{} // has every line with code
	notes := map[abi.Frame][]report.Note{}
	shown := map[string][]int{} // line numbers, by file
	for _, t := range p.trackers {
		for _, line := range t.Kernel.Lines {
			place := abi.Frame{File: line.File, Line: line.Line}
			reached[place] = reached[place] || t.hasReached(line)
			shown[line.File] = append(shown[line.File], line.Line)
		}
		for place, found := range t.notes {
			notes[place] = append(notes[place], found...)
			shown[place.File] = append(shown[place.File], place.Line)
		}
	}

	body.Heading("Source")
	body.Paragraph("● is a line that was reached by a case that ran to its end, and ○ one that was not.")
	names := slices.Sorted(maps.Keys(shown))
	for _, file := range names[:min(mostFiles, len(names))] {
		lines := excerpt(p.sources[file], shown[file])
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

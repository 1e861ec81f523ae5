package kernel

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

// A moment is how far all the kernels had come at some time.
type moment struct {
	at              time.Duration
	cases, coverage int
}

// A chronicle keeps what the page shows of a campaign.
type chronicle struct {
	c        *campaign.Campaign
	trackers []*tracker
	moments  []moment
	sources  map[string][]string // the lines of each file, as they were at the start
}

func newChronicle(j *FuzzJob, c *campaign.Campaign, trackers []*tracker) *chronicle {
	h := &chronicle{c: c, trackers: trackers, moments: []moment{{}}, sources: map[string][]string{}}
	for _, t := range trackers {
		for _, line := range t.Kernel.Lines {
			// The sources of a built target may have changed since.
			if _, known := h.sources[line.File]; !known && j.Target == nil {
				text, _ := files.Input{Path: line.File}.Read() // the page then names the lines instead
				h.sources[line.File] = slices.Collect(strings.Lines(string(text)))
			}
		}
	}
	return h
}

// mark notes the present, as often as keeps the moments few however long the campaign.
func (h *chronicle) mark() {
	now := moment{at: h.c.Clock()}
	last := h.moments[len(h.moments)-1]
	if now.at <= last.at+last.at/25 {
		return
	}
	for _, t := range h.trackers {
		now.cases, now.coverage = now.cases+t.cases, now.coverage+countClasses(t.seen)
	}
	h.moments = append(h.moments, now)
}

func (h *chronicle) overview() (string, []byte) {
	var b report.Body
	var cases, lines, reached int
	table := report.Table{Columns: []string{"kernel", "cases", "finished", "corpus", "lines", "reached"}}
	coverage := map[abi.Frame]bool{}
	for _, t := range h.trackers {
		own := 0
		for _, line := range t.Kernel.Lines {
			place := abi.Frame{File: line.File, Line: line.Line}
			coverage[place] = coverage[place] || t.hasReached(line)
			if t.hasReached(line) {
				own++
			}
		}
		cases += t.cases
		lines += len(t.Kernel.Lines)
		reached += own
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(t.Kernel.Name), report.Count(t.cases), report.Count(t.finished),
			report.Count(len(t.corpus)), report.Count(len(t.Kernel.Lines)),
			report.Count(own).WithBar(float64(own) / float64(max(1, len(t.Kernel.Lines)))),
		})
	}
	b.Heading("Kernels")
	b.Table(table)
	h.showSources(&b, coverage)
	if len(h.moments) > 1 {
		b.Heading("Over time")
		b.Figure("Coverage and throughput over time", h.curves())
	}
	return fmt.Sprintf("%s of %s reached %d of %d lines.", prose.Plural(cases, "case"), prose.Plural(len(h.trackers), "kernel"), reached, lines), b.HTML()
}

func (h *chronicle) curves() report.Curves {
	coverage, throughput := report.Line{}, report.Line{}
	since := h.moments[0]
	for _, m := range h.moments[1:] {
		coverage.Points = append(coverage.Points, report.Point{X: m.at.Seconds(), Y: float64(m.coverage)})
		if m.at-since.at >= h.moments[len(h.moments)-1].at/12 { // units end in bursts, which a shorter span would show
			rate := report.Point{X: since.at.Seconds(), Y: float64(m.cases-since.cases) / (m.at - since.at).Seconds()}
			throughput.Points = append(throughput.Points, rate, report.Point{X: m.at.Seconds(), Y: rate.Y})
			since = m
		}
	}
	return report.Curves{XLabel: "seconds", FromZero: true, Panels: []report.Panel{
		{Title: "Features covered", Lines: []report.Line{coverage}}, {Title: "Cases a second", Lines: []report.Line{throughput}},
	}}
}

func (h *chronicle) showSources(b *report.Body, coverage map[abi.Frame]bool) {
	const most = 12
	notes := map[abi.Frame][]report.Note{}
	marked := map[string][]int{}
	for _, t := range h.trackers {
		for place, found := range t.notes {
			notes[place], marked[place.File] = append(notes[place], found...), append(marked[place.File], place.Line)
		}
	}
	for place := range coverage {
		marked[place.File] = append(marked[place.File], place.Line)
	}
	b.Heading("Source")
	b.Say("● is a line that was reached by a case that ran to its end, and ○ one that was not.")
	names := slices.Sorted(maps.Keys(marked))
	for _, file := range names[:min(most, len(names))] {
		lines := excerpt(h.sources[file], marked[file])
		for i := range lines {
			line := &lines[i]
			place := abi.Frame{File: file, Line: lines[i].Number}
			if reached, hasCode := coverage[place]; reached {
				line.Sign = "●"
				line.Tone = report.Good
			} else if hasCode {
				line.Sign = "○"
				line.Tone = report.Doubtful
			}
			line.Notes = notes[place]
		}
		b.Subheading(file)
		b.Listing(lines)
	}
	if len(names) > most {
		b.Say("%d more files are left out here. --json lists the lines that were never reached.", len(names)-most)
	}
}

// excerpt returns the lines of a text that are near the marked ones. Of a text that is missing, it has just those, blank.
func excerpt(text []string, marked []int) (lines []report.SourceLine) {
	const context = 3
	next := 1
	for _, mark := range slices.Sorted(slices.Values(marked)) {
		first := mark - context
		last := min(mark+context, len(text))
		if mark > len(text) {
			first = mark
			last = mark
		}
		if first > next && next > 1 {
			lines = append(lines, report.Gap)
		}
		for next = max(next, first); next <= last; next++ {
			lines = append(lines, report.SourceLine{Number: next})
			if next <= len(text) {
				lines[len(lines)-1].Text = text[next-1]
			}
		}
	}
	return lines
}

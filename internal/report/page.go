package report

import (
	"bytes"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/shell"
)

// PageName is the name of the HTML report in a campaign's folder.
const PageName = "report.html"

// maxExplained is how many findings, and how many warnings, a page has in full. It lists the rest.
const maxExplained = 40

// PageKind recognises a file that Page wrote.
var PageKind = files.Kind{Name: "a page", Matches: func(content []byte) bool {
	isHTML := bytes.HasPrefix(content, []byte("<!doctype html>"))
	return isHTML && bytes.Contains(content, []byte(`<p class="command">irsift `))
}}

// Verdict returns a campaign's outcome, in a few words.
func Verdict(s campaign.Snapshot) (words string, tone Tone) {
	unaccepted := s.New()
	accepted := len(s.Findings) - s.New()
	switch {
	case unaccepted > 0 && accepted > 0:
		words = fmt.Sprintf("%s, and %d accepted", prose.Plural(unaccepted, "new finding"), accepted)
		tone = Bad
	case unaccepted > 0:
		words = prose.Plural(unaccepted, "finding")
		tone = Bad
	case s.State == campaign.Untested && s.Error != "":
		return "Not tested in full", Doubtful
	case s.State == campaign.Untested:
		return "Nothing could be tested", Doubtful
	case accepted > 0:
		words = fmt.Sprintf("No new findings, and %d accepted", accepted)
		tone = Good
	default:
		words = "No findings"
		tone = Good
	}
	if len(s.Warnings) > 0 {
		words += "; " + prose.Plural(len(s.Warnings), "warning")
	}
	if s.State != campaign.Finished && s.State != campaign.Untested {
		words += " so far"
		if tone == Good {
			tone = Doubtful
		}
	}
	return words, tone
}

// DescribeState returns a sentence on how far a campaign has come, or how it ended.
func DescribeState(s campaign.Snapshot) string {
	after := time.Duration(s.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
	progress := strings.TrimSuffix(fmt.Sprintf("%.0f%% after %v: %s", 100*s.Done, after, s.Activity), ": ")
	switch s.State {
	case campaign.Running:
		return "It is running, at " + progress + "."
	case campaign.Interrupted, campaign.Killed:
		return fmt.Sprintf("It was %s at %s. The same command resumes it, with --campaign-dir %s.",
			s.State, progress, shell.Join(s.Campaign))
	case campaign.Failed:
		return fmt.Sprintf("It failed after %v: %s", after, s.Error)
	}
	if s.Error != "" {
		return fmt.Sprintf("It ended after %v, and %s.", after, strings.TrimSuffix(s.Error, "."))
	}
	return fmt.Sprintf("It finished after %v.", after)
}

// Replay returns the commands that repeat a finding, from the folder that its path is relative to.
func Replay(r campaign.Record) string {
	dir := r.Path
	if !filepath.IsAbs(dir) {
		dir = "./" + dir // or cd could take it for an option, or look along CDPATH
	}
	return "cd " + shell.Join(dir) + " &&\n" + r.Replay
}

// An explained finding is one that the page shows in full.
type explained struct {
	campaign.Record
	Group   string // the heading of the warnings that it is the first of, if any
	Tone    Tone
	Open    bool
	Body    template.HTML
	Command string
}

type findingList struct {
	Title     string
	Explained []explained
	Rest      template.HTML
}

// pageData is the input of templates/page.html.
type pageData struct {
	campaign.Snapshot
	Verdict, StateText      string
	Tone                    Tone
	Lists                   []findingList
	Lead, Results, Untested template.HTML
}

// Page returns a campaign's report as one file, which needs no network and runs no script.
func Page(s campaign.Snapshot) []byte {
	var skipped Body
	table := Table{Columns: []string{"what", "why", "times"}}
	for _, skip := range s.Skipped {
		table.Rows = append(table.Rows, []Cell{Text(skip.What), Text(skip.Reason), Count(skip.Count)})
	}
	skipped.Table(table)

	lead, results, hasLead := strings.Cut(string(s.Overview()), endOfLead)
	if !hasLead {
		lead, results = "", lead
	}
	verdict, tone := Verdict(s)
	var page Body
	render(&page, "page", pageData{
		Snapshot:  s,
		Verdict:   verdict,
		StateText: DescribeState(s),
		Tone:      tone,
		Lists: []findingList{
			listFindings(s, "Findings", s.Findings, Bad),
			listWarnings(s),
		},
		Lead:     template.HTML(lead),
		Results:  template.HTML(results),
		Untested: template.HTML(skipped.HTML()),
	})
	return page.HTML()
}

// listWarnings puts those that are alike together, under headings unless none are.
func listWarnings(s campaign.Snapshot) findingList {
	groups := Alike(s.Warnings)
	list := listFindings(s, "Warnings", slices.Concat(groups...), Doubtful)
	first := 0
	for _, alike := range groups {
		if first < len(list.Explained) && len(groups) < len(s.Warnings) {
			w := alike[0].Finding
			list.Explained[first].Group = fmt.Sprintf("%s in %s (%d)", w.Kind, blamedFile(w), len(alike))
		}
		first += len(alike)
	}
	return list
}

func listFindings(s campaign.Snapshot, title string, records []campaign.Record, tone Tone) findingList {
	list := findingList{Title: title}
	some, _ := truncate(records, maxExplained)
	for i, r := range some {
		var b Body
		b.Code(r.Details)
		list.Explained = append(list.Explained, explained{
			Record:  r,
			Tone:    tone,
			Open:    i < 3 && tone == Bad && !r.Accepted,
			Body:    template.HTML(append(b.HTML(), s.Section(r)...)),
			Command: Replay(r),
		})
	}
	table := Table{Columns: []string{"kind", "blame", "title", "folder"}}
	for _, r := range records[len(some):] {
		table.Rows = append(table.Rows, []Cell{Text(r.Kind), Text(r.Blame), Text(r.Title), Text(r.Path)})
	}
	var rest Body
	rest.Table(table)
	list.Rest = template.HTML(rest.HTML())
	return list
}

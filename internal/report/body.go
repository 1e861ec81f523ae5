package report

import (
	"bytes"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/irsift/irsift/internal/campaign"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(templateFiles, "templates/*"))
})

// A Body builds a part of an HTML page. Its methods escape all text, and truncate
// what is too long, so that a page opens at once however large the campaign.
type Body struct{ html bytes.Buffer }

const (
	maxRows  = 200
	maxLines = 1500
	maxWidth = 500 // characters of a line
)

// HTML returns what has been added.
func (b *Body) HTML() []byte { return b.html.Bytes() }

func render[Data any](b *Body, name string, data Data) {
	if err := templates().ExecuteTemplate(&b.html, name, data); err != nil {
		panic(err) // the templates and their data are ours
	}
}

// Heading starts a section.
func (b *Body) Heading(text string) { render(b, "heading", text) }

// Subheading starts a part of a section, or of a finding.
func (b *Body) Subheading(text string) { render(b, "subheading", text) }

// Paragraph adds a paragraph.
func (b *Body) Paragraph(format string, args ...any) {
	render(b, "paragraph", fmt.Sprintf(format, args...))
}

// Collapsed adds a collapsed section, whose content add writes.
func (b *Body) Collapsed(label string, add func()) {
	render(b, "fold", label)
	add()
	b.html.WriteString("</details>\n")
}

// truncate returns at most so many items, and the number left out.
func truncate[T any](items []T, most int) ([]T, int) {
	return items[:min(most, len(items))], max(0, len(items)-most)
}

func (b *Body) leftOut(count int, what string) {
	if count > 0 {
		b.Paragraph("%d more %s are left out here. The campaign's folder has them.", count, what)
	}
}

func clip(line string) string {
	if runes, more := truncate([]rune(line), maxWidth); more > 0 {
		return string(runes) + "…"
	}
	return strings.ToValidUTF8(line, "\uFFFD")
}

// Code adds preformatted text.
func (b *Body) Code(text string) {
	lines, more := truncate(strings.Split(strings.TrimRight(text, "\n"), "\n"), maxRows)
	for i := range lines {
		lines[i] = clip(lines[i])
	}
	render(b, "code", strings.Join(lines, "\n"))
	b.leftOut(more, "lines")
}

// A Figure can be drawn.
type Figure interface{ SVG() ([]byte, error) }

// Figure adds a figure as an image, with the label as its alternative text.
func (b *Body) Figure(label string, figure Figure) {
	svg, err := figure.SVG()
	if err != nil {
		b.Paragraph("There is nothing to draw: %v.", err)
		return
	}
	source := template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
	render(b, "figure", struct {
		Label  string
		Source template.URL
	}{Label: label, Source: source})
}

// Table adds a table, unless it is empty.
func (b *Body) Table(t Table) {
	type cell struct {
		Text   string
		Number bool
		Tone   Tone
		Bar    string // its width
	}
	if len(t.Rows) == 0 {
		return
	}
	rows, more := truncate(t.Rows, maxRows)
	var view struct {
		Head []cell
		Rows [][]cell
	}
	for _, name := range t.Columns {
		view.Head = append(view.Head, cell{Text: strings.ReplaceAll(name, "_", " ")})
	}
	for _, row := range rows {
		cells := make([]cell, len(t.Columns))
		for i, c := range row {
			cells[i] = cell{Text: clip(c.text), Number: c.number, Tone: c.tone}
			if c.bar != nil {
				cells[i].Bar = fmt.Sprintf("%.1f", 100*min(1, max(0, *c.bar)))
			}
			view.Head[i].Number = view.Head[i].Number || c.number
		}
		view.Rows = append(view.Rows, cells)
	}
	render(b, "table", view)
	b.leftOut(more, "rows")
}

// A Tone is the colour of something good or bad. Words or a sign must say the same, for the colour-blind.
type Tone string

// The tones.
const (
	Good     Tone = "good"
	Doubtful Tone = "doubtful"
	Bad      Tone = "bad"
)

// A SourceLine is a line of a listing.
type SourceLine struct {
	Number int    // zero for none
	Sign   string // in the margin
	Tone   Tone
	Text   string
	Notes  []Note
}

// A Note is shown below a line of a listing.
type Note struct {
	Text    string
	Tone    Tone
	Finding string // the id to link to
}

// WithNote returns the notes of a line, with one for the finding unless they have it.
func WithNote(notes []Note, finding campaign.Report) []Note {
	note := Note{Text: finding.Kind + ": " + finding.Title, Tone: Bad, Finding: finding.ID()}
	if finding.Warning {
		note.Text = "warning, " + note.Text
		note.Tone = Doubtful
	}
	if slices.ContainsFunc(notes, func(other Note) bool { return other.Finding == note.Finding }) {
		return notes
	}
	return append(notes, note)
}

// Listing adds source text.
func (b *Body) Listing(lines []SourceLine) {
	lines, more := truncate(lines, maxLines)
	shown := make([]SourceLine, len(lines))
	for i, line := range lines {
		line.Text = clip(strings.TrimRight(line.Text, "\r\n"))
		shown[i] = line
	}
	render(b, "listing", shown)
	b.leftOut(more, "lines")
}

// Gap stands in a listing for lines that are left out.
var Gap = SourceLine{Sign: "⋮"}

// Diff adds the lines that differ between two texts.
func (b *Body) Diff(before, after []byte) {
	var lines []SourceLine
	_, hunks, _ := strings.Cut(string(diff.Diff("before", before, "after", after)), "\n+++ after\n")
	for line := range strings.Lines(hunks) {
		listed := SourceLine{Sign: line[:1], Text: line[1:]}
		switch line[0] {
		case '-':
			listed.Tone = Doubtful
		case '+':
			listed.Tone = Good
		case '@': // a hunk begins
			if len(lines) == 0 {
				continue
			}
			listed = Gap
		}
		lines = append(lines, listed)
	}
	if len(lines) == 0 {
		b.Paragraph("The two are the same.")
		return
	}
	b.Listing(lines)
}

// endOfLead cannot come from a user's text, which is escaped.
const endOfLead = "<!-- findings -->"

// EndLead makes what an overview has so far stand before the findings.
func (b *Body) EndLead() { b.html.WriteString(endOfLead) }

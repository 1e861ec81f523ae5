// Package report turns results into tables, figures, pages, SARIF and JUnit. It knows no job, so
// that all jobs can present their results alike.
package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/irsift/irsift/internal/lazy"
)

// A Table is one set of rows for both scripts and people.
type Table struct {
	Columns []string // in snake_case, like the fields of JSON
	Rows    [][]Cell
}

// A Cell remembers whether it is a number, because -1 must stay one in a
// spreadsheet and -O2 must not become a formula. The zero Cell is blank.
type Cell struct {
	text   string
	number bool
	tone   Tone
	bar    *float64
}

// Toned returns the cell in a colour, on a page.
func (c Cell) Toned(tone Tone) Cell {
	c.tone = tone
	return c
}

// WithBar returns the cell with a bar beside it on a page, of a length from 0 to 1.
func (c Cell) WithBar(length float64) Cell {
	c.bar = Finite(length)
	return c
}

// Text returns a cell of text, which may come from the user.
func Text(text string) Cell { return Cell{text: text} }

// Number returns a rounded number; with -1 decimals it keeps every digit. NaN
// and the infinities are blank, since spreadsheets cannot read them.
func Number(value float64, decimals int) Cell {
	if !finite(value) {
		return Cell{}
	}
	return Cell{text: strconv.FormatFloat(value, 'f', decimals, 64), number: true}
}

// Significant returns a number that may be tiny, rounded to so many digits.
func Significant(value float64, digits int) Cell {
	return Cell{text: strconv.FormatFloat(value, 'g', digits, 64), number: true}
}

// Count returns a whole number.
func Count(n int) Cell { return Cell{text: strconv.Itoa(n), number: true} }

// Optional is Number for a value that may be absent.
func Optional(value *float64, decimals int) Cell {
	if value == nil {
		return Cell{}
	}
	return Number(*value, decimals)
}

// Finite returns the value, or nil for one that JSON cannot hold.
func Finite(value float64) *float64 {
	if !finite(value) {
		return nil
	}
	return &value
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// CSV returns the table, with an apostrophe before any text that a spreadsheet
// would run as a formula.
func (t Table) CSV() []byte {
	records := t.records(func(name string) string { return name }, func(c Cell) string {
		if !c.number && strings.IndexAny(c.text, "=+-@\t\r") == 0 {
			return "'" + c.text
		}
		return c.text
	})
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(records) // writing to memory cannot fail
	return out.Bytes()
}

// String returns aligned columns for a terminal. Control characters become
// spaces, or they would break the alignment.
func (t Table) String() string {
	heading := func(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "_", " ")) }
	printable := func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}
	var aligned, out strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, record := range t.records(heading, func(c Cell) string { return strings.Map(printable, c.text) }) {
		fmt.Fprintln(w, strings.Join(record, "\t"))
	}
	w.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(&out, strings.TrimRight(line, " \n"))
	}
	return out.String()
}

// Markdown returns the table for a page, on which the text of its cells is not markup.
func (t Table) Markdown() string {
	heading := func(name string) string { return strings.ReplaceAll(name, "_", " ") }
	records := t.records(heading, func(c Cell) string { return Literal(c.text) })
	var out strings.Builder
	for i, record := range records {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(record, " | "))
		if i == 0 {
			fmt.Fprintf(&out, "|%s\n", strings.Repeat("---|", len(record)))
		}
	}
	return out.String()
}

var markup = lazy.Regexp("[\\\\`*_\\[\\]<>&|~]")

// Literal returns Markdown that shows the text as it is, on one line.
func Literal(text string) string {
	return markup().ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}

// records returns the headings and the rows, with short rows filled out.
func (t Table) records(heading func(string) string, format func(Cell) string) [][]string {
	if len(t.Columns) == 0 {
		return nil
	}
	records := [][]string{nil}
	for _, name := range t.Columns {
		records[0] = append(records[0], format(Text(heading(name))))
	}
	for _, row := range t.Rows {
		record := make([]string, max(len(row), len(t.Columns)))
		for i, cell := range row {
			record[i] = format(cell)
		}
		records = append(records, record)
	}
	return records
}

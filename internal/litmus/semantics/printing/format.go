package printing

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// This file has Fortran's formatted output, for the edit descriptors I, B, O, Z, F, E, ES, G0, L, A and X,
// strings, slashes, colons and groups.

// An edit is an edit descriptor, a string or a group.
type edit struct {
	name          string // such as "I", or "'" for a string and "(" for a group
	repeat        int
	width, digits int // negative if they are not given
	text          string
	group         []edit
}

const unlimited = math.MaxInt

var (
	editStart = lazy.Regexp(`^[ ,]*(\*|\d*) *(?i:(ES|[IBOZFEGLA]) *(\d*)(?:\.(\d+))?|([X/:()'"]))`)
	errFormat = errors.New("its format has an edit descriptor that is not supported")
)

func countOf(digits string, otherwise int) int {
	if digits == "*" {
		return unlimited
	}
	if count, err := strconv.Atoi(digits); err == nil {
		return min(count, maxWidth)
	}
	return otherwise
}

// parseGroup reads up to a closing parenthesis, and returns what follows that.
func parseGroup(format string) (edits []edit, rest string, err error) {
	for {
		match := editStart().FindStringSubmatch(format)
		if match == nil {
			return nil, "", errFormat
		}
		format = format[len(match[0]):]
		e := edit{name: strings.ToUpper(match[2] + match[5]), repeat: countOf(match[1], 1)}
		e.width = countOf(match[3], -1)
		e.digits = countOf(match[4], -1)
		switch e.name {
		case ")":
			return edits, format, nil
		case "(":
			e.group, format, err = parseGroup(format)
		case "'", `"`:
			e.text, format, err = parseString(format, e.name)
			e.name = "'"
		}
		// A descriptor that goes on, such as E12.4E3, is none of those above.
		if err != nil || max(e.width, e.digits) == maxWidth || match[2] != "" && !endsEdit(format) {
			return nil, "", errFormat
		}
		edits = append(edits, e)
	}
}

func endsEdit(rest string) bool { return strings.IndexAny(strings.TrimLeft(rest, " "), `,/:)'"`) == 0 }

func parseString(format, quote string) (text, rest string, err error) {
	for {
		part, after, closed := strings.Cut(format, quote)
		if !closed {
			return "", "", errFormat
		}
		text += part
		if !strings.HasPrefix(after, quote) {
			return text, after, nil
		}
		text += quote
		format = after[1:]
	}
}

// A formatter has the records of one formatted statement.
type formatter struct {
	applied int // edits
	text    strings.Builder
	skipped int // columns, which are blank only if something follows them
	items   []Item
	done    bool
	err     error
}

// Formatted returns what a PRINT with that format prints.
func Formatted(format string, items []Item) (string, error) {
	const mostGroups = 1000
	if strings.Count(format, "(") > mostGroups {
		return "", errFormat
	}
	opened, isGroup := strings.CutPrefix(strings.TrimLeft(format, " "), "(")
	edits, _, err := parseGroup(opened)
	if err != nil || !isGroup {
		return "", errFormat
	}
	f := &formatter{}
	for _, item := range items {
		if item.Category == Complex {
			f.items = append(f.items, Item{Category: Real, Bits: item.Bits, Real: item.Real})
			item = Item{Category: Real, Bits: item.Bits, Real: item.Imaginary}
		}
		f.items = append(f.items, item)
	}
	// Items that are left start a new record, from the last group.
	again := edits
	for i, e := range edits {
		if e.name == "(" {
			again = edits[i:]
		}
	}
	f.run(edits)
	for f.newRecord(); len(f.items) > 0 && f.err == nil; f.newRecord() {
		f.consume(again)
	}
	return f.text.String(), f.err
}

func (f *formatter) newRecord() {
	f.text.WriteByte('\n')
	f.skipped = 0
}

func (f *formatter) put(text string) {
	if text != "" {
		f.text.WriteString(strings.Repeat(" ", f.skipped) + text)
		f.skipped = 0
	}
}

func (f *formatter) fail(err error) {
	f.err = err
	f.done = true
}

// consume runs edits that are repeated for as long as there are items, so they must take one.
func (f *formatter) consume(edits []edit) {
	before := len(f.items)
	f.run(edits)
	if len(f.items) == before && !f.done {
		f.fail(errFormat)
	}
}

func (f *formatter) run(edits []edit) {
	for _, e := range edits {
		for i := 0; i < e.repeat && !f.done; i++ {
			f.apply(e)
		}
	}
}

func (f *formatter) apply(e edit) {
	const maxText = 1 << 20
	f.applied++
	switch {
	case f.applied > 4*maxText: // as groups that print nothing can be repeated
		f.fail(errFormat)
	case f.text.Len()+f.skipped > maxText:
		f.fail(errors.New("one statement prints more than a megabyte"))
	case e.name == "(" && e.repeat == unlimited:
		f.consume(e.group)
	case e.name == "(":
		f.run(e.group)
	case e.name == "'":
		f.put(e.text)
	case e.name == "X":
		f.skipped++
	case e.name == "/":
		f.newRecord()
	case len(f.items) == 0:
		f.done = true
	case e.name != ":":
		text, ok := e.field(f.items[0])
		if !ok {
			f.fail(fmt.Errorf("this use of the edit descriptor %s is not supported", e.name))
		}
		f.put(text)
		f.items = f.items[1:]
	}
}

// fitted puts text at the right of its field, or fills that with stars.
func (e edit) fitted(text string) string {
	switch {
	case e.width <= 0:
		return text
	case len(text) > e.width:
		return strings.Repeat("*", e.width)
	}
	return strings.Repeat(" ", e.width-len(text)) + text
}

func (e edit) field(item Item) (text string, ok bool) {
	isGeneral := e.name == "G" && e.width == 0 && e.digits < 0
	switch item.Category {
	case Integer:
		return e.integer(item, isGeneral)
	case Logical:
		return e.fitted(item.truth()), e.name == "L" || isGeneral
	case Character:
		if e.width > 0 {
			item.Text = item.Text[:min(e.width, len(item.Text))]
		}
		return e.fitted(item.Text), e.name == "A" && e.width != 0 || isGeneral
	default:
		return e.real(item.Real)
	}
}

var bases = map[string]int{"I": 10, "B": 2, "O": 8, "Z": 16}

func (e edit) integer(item Item, isGeneral bool) (text string, ok bool) {
	base := bases[e.name]
	if isGeneral {
		base = 10
	}
	if base == 0 || base != 10 && item.Bits > 64 || e.width < 0 || e.digits == 0 {
		return "", false
	}
	x := uint64(item.Integer)
	if base != 10 {
		x = x << (64 - item.Bits) >> (64 - item.Bits)
	} else if item.Integer < 0 {
		x = -x
		text = "-"
	}
	return e.fitted(text + strings.ToUpper(atLeast(e.digits, x, base))), true
}

func (e edit) real(x float64) (text string, ok bool) {
	if math.IsNaN(x) || math.IsInf(x, 0) || e.digits < 0 {
		return "", false
	}
	switch {
	case e.name == "F":
		text = strconv.FormatFloat(math.Abs(x), 'f', e.digits, 64)
		if e.digits == 0 {
			text += "."
		}
	case e.name == "ES" && e.width > 0:
		digits, exponent := decimal(x, e.digits+1)
		text = digits[:1] + "." + digits[1:] + exponentField(exponent-1)
	case e.name == "E" && e.width > 0 && e.digits > 0:
		digits, exponent := decimal(x, e.digits)
		if x == 0 {
			exponent = 0
		}
		text = "0." + digits + exponentField(exponent)
	default:
		return "", false
	}
	// A zero before the point is printed only where there is room.
	if e.name != "ES" && e.digits > 0 && len(signOf(x)+text) > e.width {
		text = strings.TrimPrefix(text, "0")
	}
	return e.fitted(signOf(x) + text), true
}

func exponentField(exponent int) string {
	if exponent <= -100 || exponent >= 100 {
		return fmt.Sprintf("%+d", exponent)
	}
	return fmt.Sprintf("E%+03d", exponent)
}

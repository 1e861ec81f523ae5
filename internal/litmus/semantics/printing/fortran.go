package printing

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// This file has Fortran's output items, and list-directed output.

var errNaN = errors.New("it prints a NaN, whose sign is not specified")

// A Category is that of a Fortran type.
type Category uint8

// The categories that can be printed.
const (
	Integer Category = iota
	Real
	Complex
	Logical
	Character
)

// An Item is one value of an output list.
type Item struct {
	Category        Category
	Bits            int   // of an integer, a real, or each part of a complex
	Integer         int64 // or a logical, which is true unless it is zero
	Real, Imaginary float64
	Text            string
}

func (item Item) truth() string {
	if item.Integer != 0 {
		return "T"
	}
	return "F"
}

// listWidth is the column after which list-directed output goes on in a new record.
const listWidth = 79

// A listWriter has the records of one list-directed statement.
type listWriter struct {
	text   strings.Builder
	column int
}

func (w *listWriter) put(text string) {
	w.text.WriteString(text)
	w.column += len(text)
}

func (w *listWriter) newRecord() {
	w.text.WriteByte('\n')
	w.column = 0
}

// separate starts an item of that length.
func (w *listWriter) separate(length int, needsSpace bool) {
	if needsSpace {
		length++
	}
	if w.column > 0 && w.column+length > listWidth {
		w.newRecord()
	}
	if w.column == 0 || needsSpace {
		w.put(" ")
	}
}

func (w *listWriter) word(text string) {
	w.separate(len(text), true)
	w.put(text)
}

// characters may be split among records.
func (w *listWriter) characters(text string, followsCharacters bool) {
	w.separate(min(1, len(text)), !followsCharacters)
	for text != "" {
		if w.column >= listWidth {
			w.newRecord()
			w.put(" ")
		}
		fits := min(len(text), listWidth-w.column)
		w.put(text[:fits])
		text = text[fits:]
	}
}

// complex may be split after its comma.
func (w *listWriter) complex(item Item) {
	w.word("(" + shortest(item.Real, item.Bits) + ",")
	rest := shortest(item.Imaginary, item.Bits) + ")"
	w.separate(len(rest), false)
	w.put(rest)
}

// ListDirected returns what PRINT * prints.
func ListDirected(items []Item) string {
	var w listWriter
	for i, item := range items {
		switch item.Category {
		case Integer:
			w.word(strconv.FormatInt(item.Integer, 10))
		case Real:
			w.word(shortest(item.Real, item.Bits))
		case Complex:
			w.complex(item)
		case Logical:
			w.word(item.truth())
		case Character:
			w.characters(item.Text, i > 0 && items[i-1].Category == Character)
		}
	}
	w.newRecord()
	return w.text.String()
}

func signOf(x float64) string {
	if math.Signbit(x) {
		return "-"
	}
	return ""
}

// shortest returns the fewest digits that tell a real apart, with an exponent if it is small or large.
func shortest(x float64, bits int) string {
	largestFixed := 6
	if bits == 64 {
		largestFixed = 15
	}
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "+Inf"
	case math.IsInf(x, -1):
		return "-Inf"
	case x == 0:
		return signOf(x) + "0."
	}
	digits, exponent := decimal(x, 0, bits)
	if _, rounded := decimal(x, 1, bits); rounded < 0 || rounded > largestFixed {
		return fmt.Sprintf("%s%s.%sE%+03d", signOf(x), digits[:1], digits[1:], exponent-1)
	}
	if exponent <= 0 {
		return signOf(x) + "." + strings.Repeat("0", -exponent) + digits
	}
	digits += strings.Repeat("0", max(0, exponent-len(digits)))
	return signOf(x) + digits[:exponent] + "." + digits[exponent:]
}

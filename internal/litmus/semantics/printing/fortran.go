package printing

import (
	"errors"
	"fmt"
	"math"
	"math/big"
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

// fits reports whether so many more columns fit the record. If not, it starts a new one.
func (w *listWriter) fits(length int) bool {
	if w.column > 0 && w.column+length > listWidth {
		w.newRecord()
		return false
	}
	return true
}

func (w *listWriter) number(text string) {
	w.fits(1 + len(text))
	w.put(" " + text)
}

// separate starts a logical or a string. Unlike a number, one that needs a new record gets no space there.
func (w *listWriter) separate(length int, needsSpace bool) {
	space := ""
	if needsSpace || w.column == 0 {
		space = " "
	}
	if w.fits(len(space) + length) {
		w.put(space)
	}
}

// characters may be split among records.
func (w *listWriter) characters(text string, followsCharacters bool) {
	w.separate(min(1, len(text)), !followsCharacters)
	for text != "" {
		if w.column >= listWidth {
			w.newRecord()
			w.put(" ")
		}
		room := min(len(text), listWidth-w.column)
		w.put(text[:room])
		text = text[room:]
	}
}

// complex may be split after its comma.
func (w *listWriter) complex(item Item) {
	w.number("(" + shortest(item.Real, item.Bits) + ",")
	rest := shortest(item.Imaginary, item.Bits) + ")"
	w.fits(len(rest))
	w.put(rest)
}

// ListDirected returns what PRINT * prints.
func ListDirected(items []Item) string {
	var w listWriter
	for i, item := range items {
		switch item.Category {
		case Integer:
			w.number(strconv.FormatInt(item.Integer, 10))
		case Real:
			w.number(shortest(item.Real, item.Bits))
		case Complex:
			w.complex(item)
		case Logical:
			w.separate(1, true)
			w.put(item.truth())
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
	digits, exponent := minimal(math.Abs(x), bits)
	if _, rounded := decimal(x, 1); rounded < 0 || rounded > largestFixed {
		return fmt.Sprintf("%s%s.%sE%+03d", signOf(x), digits[:1], digits[1:], exponent-1)
	}
	if exponent <= 0 {
		return signOf(x) + "." + strings.Repeat("0", -exponent) + digits
	}
	digits += strings.Repeat("0", max(0, exponent-len(digits)))
	return signOf(x) + digits[:exponent] + "." + digits[exponent:]
}

// minimal returns the fewest digits that lie among the numbers which round to x, as decimal does. Of several such,
// Flang takes the middle one, which need not be the nearest.
func minimal(x float64, bits int) (digits string, exponent int) {
	const places = 1100 // after the point, which is enough to be exact
	below := math.Nextafter(x, 0)
	above := math.Nextafter(x, math.MaxFloat64)
	if bits == 32 {
		below = float64(math.Nextafter32(float32(x), 0))
		above = float64(math.Nextafter32(float32(x), math.MaxFloat32))
	}
	halfwayTo := func(neighbour float64) *big.Int {
		sum := new(big.Float).SetPrec(64).Add(big.NewFloat(x), big.NewFloat(neighbour))
		scaled, _ := new(big.Int).SetString(strings.Replace(sum.SetMantExp(sum, -1).Text('f', places), ".", "", 1), 10)
		return scaled
	}
	upper := new(big.Int).Sub(halfwayTo(above), big.NewInt(1)).String()
	lower := halfwayTo(below).String()
	lower = strings.Repeat("0", len(upper)-len(lower)) + lower
	common := 0
	for upper[common] == lower[common] {
		common++
	}
	return upper[:common] + string(upper[common]-(upper[common]-lower[common])/2), len(upper) - places
}

package printing

import (
	"strings"
	"testing"
)

// same is arguments that are all one number.
type same float64

func (s same) Integer(int) uint64 { return uint64(s) }
func (s same) Float() float64     { return float64(s) }
func (same) String(int) string    { return "text" }

func FuzzPrintf(f *testing.F) {
	f.Add("%-+8.3lld %#x %*.*e %g %c%s%%", 2.5)
	f.Fuzz(func(t *testing.T, format string, x float64) {
		text, err := Printf("<"+format, same(x))
		if err == nil && !strings.HasPrefix(text, "<") {
			t.Errorf("it prints %q", text)
		}
	})
}

func FuzzFormatted(f *testing.F) {
	f.Add("(A, 2(I4.2, 1X), 'it''s', /, *(ES12.4, :, F0.1), L2, G0)", 2.5)
	f.Add("(9999(9999(9999(X))))", 0.0)
	f.Add("(9999(9999(9999(9999()))))", 0.0)
	f.Fuzz(func(t *testing.T, format string, x float64) {
		items := []Item{
			{Category: Character, Text: "a"}, {Category: Integer, Bits: 32, Integer: int64(int32(x))},
			{Category: Real, Bits: 64, Real: x},
		}
		for i := range items {
			if text, err := Formatted(format, items[i:]); err == nil && !strings.HasSuffix(text, "\n") {
				t.Errorf("%q is no whole record", text)
			}
		}
	})
}

// Package printing turns values into text, byte for byte as glibc's printf and Flang's runtime do.
// Its errors say what is not supported.
package printing

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// Arguments are what follows the format in a call of printf. Each method takes the next.
type Arguments interface {
	Integer(bits int) uint64
	Float() float64
	// String reads at most limit bytes, unless that is negative.
	String(limit int) string
}

// maxWidth bounds the width of a field, and a count of digits.
const maxWidth = 1 << 16

var specification = lazy.Regexp(`^%([-+ #0]*)(\*|\d*)(\.\*|\.\d*)?(hh|h|ll|l|j|z|t|L)?([diuoxXcsfFeEgG%])`)

// A conversion is one specification of a format.
type conversion struct {
	flags            string
	width, precision int // the latter is negative if there is none
	length           string
	verb             byte
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

// Printf returns what printf prints.
func Printf(format string, args Arguments) (string, error) {
	var text strings.Builder
	for {
		at := strings.IndexByte(format, '%')
		if at < 0 {
			return text.String() + format, nil
		}
		text.WriteString(format[:at])
		match := specification().FindStringSubmatch(format[at:])
		if match == nil {
			return "", fmt.Errorf("the conversion at %.6q in a format of printf is not supported", format[at:])
		}
		field, err := conversionOf(match, args).apply(args)
		if err != nil {
			return "", err
		}
		text.WriteString(field)
		format = format[at+len(match[0]):]
	}
}

func conversionOf(match []string, args Arguments) conversion {
	count := func(text string) int {
		if text == "*" {
			return int(int32(args.Integer(32)))
		}
		n, _ := strconv.Atoi(text) // none is zero, and too many digits the largest int
		return n
	}
	c := conversion{flags: match[1], width: count(match[2]), precision: -1, length: match[4], verb: match[5][0]}
	if c.width < 0 {
		c.flags += "-"
		c.width = -c.width
	}
	if match[3] != "" {
		c.precision = count(match[3][1:])
	}
	return c
}

func (c conversion) apply(args Arguments) (string, error) {
	isText := c.verb == 'c' || c.verb == 's'
	switch {
	case max(c.width, c.precision) > maxWidth || isText && c.length != "":
		return "", fmt.Errorf("this use of %%%c in a format of printf is not supported", c.verb)
	case c.verb == '%':
		return "%", nil
	case c.verb == 'c':
		return c.padded("", string([]byte{byte(args.Integer(32))}), false), nil
	case c.verb == 's':
		return c.padded("", args.String(c.precision), false), nil
	case strings.IndexByte("diuoxX", c.verb) >= 0:
		return c.integer(args), nil
	}
	x := args.Float()
	if math.IsNaN(x) {
		return "", errNaN
	}
	digits := "inf"
	if !math.IsInf(x, 0) {
		digits = c.float(math.Abs(x))
	}
	if c.verb < 'a' {
		digits = strings.ToUpper(digits)
	}
	return c.padded(c.sign(math.Signbit(x)), digits, !math.IsInf(x, 0)), nil
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

func (c conversion) padded(prefix, body string, takesZeros bool) string {
	room := max(0, c.width-len(prefix)-len(body))
	switch {
	case c.has("-"):
		return prefix + body + strings.Repeat(" ", room)
	case c.has("0") && takesZeros:
		return prefix + strings.Repeat("0", room) + body
	}
	return strings.Repeat(" ", room) + prefix + body
}

func (c conversion) integer(args Arguments) string {
	bits := 64
	switch c.length {
	case "hh":
		bits = 8
	case "h":
		bits = 16
	case "":
		bits = 32
	}
	spare := 64 - bits
	x := args.Integer(max(32, bits)) << spare >> spare
	var prefix string
	base := 10
	switch c.verb {
	case 'd', 'i':
		signed := int64(x) << spare >> spare
		prefix = c.sign(signed < 0)
		x = uint64(signed)
		if signed < 0 {
			x = -x
		}
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if c.has("#") && x != 0 {
			prefix = "0" + string(c.verb)
		}
	}
	digits := atLeast(c.precision, x, base)
	if c.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	if c.verb == 'o' && c.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return c.padded(prefix, digits, c.precision < 0)
}

// atLeast returns so many digits or more. If that is none, zero has none.
func atLeast(count int, x uint64, base int) string {
	if count == 0 && x == 0 {
		return ""
	}
	digits := strconv.FormatUint(x, base)
	return strings.Repeat("0", max(0, count-len(digits))) + digits
}

// float takes a number that is finite and not negative.
func (c conversion) float(x float64) string {
	const lowerCase = 0x20
	precision := c.precision
	if precision < 0 {
		precision = 6
	}
	style := c.verb | lowerCase
	isGeneral := style == 'g'
	if isGeneral {
		style = 'e'
		precision = max(1, precision) - 1
		if _, exponent := decimal(x, precision+1); exponent > -4 && exponent <= precision+1 {
			style = 'f'
			precision -= exponent - 1
		}
	}
	number, exponent, hasExponent := strings.Cut(strconv.FormatFloat(x, style, precision, 64), "e")
	switch hasPoint := strings.Contains(number, "."); {
	case c.has("#") && !hasPoint:
		number += "."
	case !c.has("#") && hasPoint && isGeneral:
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	if hasExponent {
		return number + "e" + exponent
	}
	return number
}

// decimal rounds to so many digits. The number is 0.digits times a power of ten.
func decimal(x float64, count int) (digits string, exponent int) {
	number, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', count-1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return strings.Replace(number, ".", "", 1), exponent + 1
}

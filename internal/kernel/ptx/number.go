package ptx

import (
	"math"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// Integer reads a literal such as 12, 0xffU or 0b101.
func Integer(text string) (bits uint64, ok bool) {
	bits, err := strconv.ParseUint(strings.TrimSuffix(text, "U"), 0, 64)
	return bits, err == nil
}

var hexFloat = lazy.Regexp(`^0[fFdD]([0-9a-fA-F]{8}|[0-9a-fA-F]{16})$`)

// Float returns the bits of 0f3F800000, 0d3FF0000000000000 or 1.0 in an instruction of the type.
func Float(text, typeName string) (bits uint64, ok bool) {
	number, err := strconv.ParseFloat(text, 64)
	if match := hexFloat().FindStringSubmatch(text); match != nil {
		bits, err = strconv.ParseUint(match[1], 16, 64)
		if len(match[1]) == 8 || typeName != "f32" { // ptxas converts only a double to a float
			return bits, true
		}
		number = math.Float64frombits(bits)
	}
	switch typeName {
	case "f32":
		return uint64(math.Float32bits(float32(number))), err == nil
	case "f64":
		return math.Float64bits(number), err == nil
	default:
		return 0, false
	}
}

package semantics

import (
	"math"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// A layout is a type as it lies in the memory of a 64-bit machine.
type layout struct {
	bits        int // of a number or a pointer
	float       bool
	size, align uint64
	fields      []layout // of a struct; an array has its one element
	offsets     []uint64
	count       int // of an array
}

var word = scalar(64, false)

func scalar(bits int, float bool) layout {
	size := uint64(1)
	for 8*size < uint64(bits) {
		size *= 2
	}
	return layout{bits: bits, float: float, size: size, align: size}
}

func (l layout) length() int { return max(l.count, len(l.offsets)) }

func (l layout) member(i int) (member layout, offset uint64) {
	if l.offsets == nil {
		return l.fields[0], uint64(i) * l.fields[0].size
	}
	return l.fields[i], l.offsets[i]
}

func (l layout) wrap(bits uint64) uint64  { return bits << (64 - l.bits) >> (64 - l.bits) }
func (l layout) signed(bits uint64) int64 { return int64(bits) << (64 - l.bits) >> (64 - l.bits) }

func (l layout) real(bits uint64) float64 {
	if l.bits == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// fromReal rounds. Rounding a sum, product or quotient of floats first to a double changes nothing.
func (l layout) fromReal(x float64) uint64 {
	if l.bits == 32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func layoutOf(t mlir.Type) layout {
	text := strings.TrimPrefix(strings.TrimSpace(string(t)), "!llvm.")
	bits, err := strconv.Atoi(strings.TrimPrefix(text, "i"))
	switch {
	case text == "ptr" || text == "index":
		return word
	case text == "f32" || text == "f64":
		return scalar(map[string]int{"f32": 32, "f64": 64}[text], true)
	case err == nil && bits >= 1 && bits <= 64:
		return scalar(bits, false)
	case strings.HasPrefix(text, "array<"):
		count, element, _ := strings.Cut(text[len("array<"):len(text)-1], " x ")
		l := layout{fields: []layout{layoutOf(mlir.Type(element))}, count: integer(count)}
		l.size = uint64(l.count) * l.fields[0].size
		l.align = l.fields[0].align
		return l
	case strings.HasPrefix(text, "struct<") && strings.HasSuffix(text, ")>") && !strings.Contains(text, "packed"):
		return structOf(split(text[strings.Index(text, "(")+1 : len(text)-2]))
	}
	unsupported("the type %s is not supported", t)
	return layout{}
}

func structOf(fields []string) layout {
	l := layout{align: 1, offsets: []uint64{}}
	roundUp := func(size, align uint64) uint64 { return (size + align - 1) / align * align }
	for _, text := range fields {
		field := layoutOf(mlir.Type(text))
		offset := roundUp(l.size, field.align)
		l.fields = append(l.fields, field)
		l.offsets = append(l.offsets, offset)
		l.size = offset + field.size
		l.align = max(l.align, field.align)
	}
	l.size = roundUp(l.size, l.align)
	return l
}

// split cuts a list at the commas that are outside brackets and strings.
func split(list string) (items []string) {
	depth, start, quoted := 0, 0, false
	for i, c := range list {
		switch {
		case c == '"': // which MLIR prints as \22 inside a string
			quoted = !quoted
		case quoted:
		case strings.ContainsRune("<([{", c):
			depth++
		case strings.ContainsRune(">)]}", c):
			depth--
		case c == ',' && depth == 0:
			items = append(items, strings.TrimSpace(list[start:i]))
			start = i + 1
		}
	}
	if last := strings.TrimSpace(list[start:]); last != "" {
		items = append(items, last)
	}
	return items
}

const dynamic = -1

func isMemref(t mlir.Type) bool { return strings.HasPrefix(string(t), "memref<") }

// shapeOf takes a memref's type apart.
func shapeOf(t mlir.Type) (dimensions []int, element layout) {
	text := split(string(t[len("memref<") : len(t)-1]))[0]
	for {
		first, rest, _ := strings.Cut(text, "x")
		size, err := strconv.Atoi(first)
		if first == "?" {
			size = dynamic
		} else if err != nil {
			return dimensions, layoutOf(mlir.Type(text))
		}
		dimensions = append(dimensions, size)
		text = rest
	}
}

// integer reads an attribute such as "3 : i64".
func integer(attribute string) int {
	return int(word.signed(literal(attribute, word)))
}

// literal returns the bits of an attribute such as "1.5 : f32".
func literal(attribute string, l layout) uint64 {
	text, _, _ := strings.Cut(attribute, " :")
	if text == "true" || text == "false" {
		return map[string]uint64{"true": 1}[text]
	}
	if x, err := strconv.ParseFloat(text, l.bits); err == nil && l.float {
		return l.fromReal(x)
	}
	digits, negative := strings.CutPrefix(text, "-")
	bits, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		unsupported("the constant %.40s is not supported", attribute)
	}
	if negative {
		bits = -bits
	}
	return l.wrap(bits)
}

// elements returns the items of "array<i32: 1, 2>" or "dense<[[1], [2]]> : tensor<...>".
func elements(attribute string) []string {
	text, _, _ := strings.Cut(attribute, ">")
	if strings.HasPrefix(text, "array<") {
		_, text, _ = strings.Cut(text, ":")
	}
	return strings.FieldsFunc(strings.TrimPrefix(text, "dense<"), func(c rune) bool { return strings.ContainsRune("[], ", c) })
}

func integers(attribute string) (numbers []int) {
	for _, item := range elements(attribute) {
		numbers = append(numbers, integer(item))
	}
	return numbers
}

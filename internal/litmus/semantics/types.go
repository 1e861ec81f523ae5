package semantics

import (
	"math"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// A format is all that arithmetic needs to know of a type.
type format struct {
	bits  int // of a number or a pointer; zero for an aggregate
	float bool
}

// A layout is a type as it lies in the memory of a 64-bit machine.
type layout struct {
	format
	size, align uint64
	fields      []layout // of a struct; an array has its one element
	offsets     []uint64
	count       int // of an array
	isVector    bool
}

var (
	word        = scalar(64, false)
	byteLayout  = scalar(8, false)
	int32Layout = scalar(32, false)
)

func scalar(bits int, float bool) layout {
	size := uint64(1)
	for 8*size < uint64(bits) {
		size *= 2
	}
	return layout{format: format{bits: bits, float: float}, size: size, align: size}
}

func (l format) isAggregate() bool { return l.bits == 0 }
func (l format) isWide() bool      { return l.bits > 64 }

// storeSize returns the bytes that an access to a number covers.
func (l format) storeSize() uint64 { return uint64(l.bits+7) / 8 }

// length returns how many members an aggregate has.
func (l layout) length() int { return max(l.count, len(l.offsets)) }

// innermost returns the element of an array, through any nested arrays. Any other type is its own.
func (l layout) innermost() layout {
	for l.count > 0 {
		l = l.fields[0]
	}
	return l
}

func (l layout) member(i int) (member layout, offset uint64) {
	if l.offsets == nil {
		return l.fields[0], uint64(i) * l.fields[0].size
	}
	return l.fields[i], l.offsets[i]
}

// wrap truncates to the type's width.
func (l format) wrap(bits uint64) uint64 { return bits << (64 - l.bits) >> (64 - l.bits) }

// signed sign-extends from the type's width.
func (l format) signed(bits uint64) int64 { return int64(bits) << (64 - l.bits) >> (64 - l.bits) }

func (l format) toFloat(bits uint64) float64 {
	if l.bits == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// fromFloat rounds. Rounding a sum, product or quotient of floats first to a double changes nothing.
func (l format) fromFloat(x float64) uint64 {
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
	case text == "f32":
		return scalar(32, true)
	case text == "f64":
		return scalar(64, true)
	case text == "f80":
		return scalar(80, true)
	case text == "f128":
		return scalar(128, true)
	case err == nil && bits >= 1 && bits <= maxWideBits:
		return scalar(bits, false)
	case strings.HasPrefix(text, "array<"):
		count, element, _ := strings.Cut(text[len("array<"):len(text)-1], " x ")
		l := layout{fields: []layout{layoutOf(mlir.Type(element))}, count: integer(count)}
		l.size = uint64(l.count) * l.fields[0].size
		l.align = l.fields[0].align
		return l
	case strings.HasPrefix(text, "vector<"):
		return vectorLayout(mlir.Type(text))
	case strings.HasPrefix(text, "struct<") && strings.HasSuffix(text, ")>"):
		parts := split(text[len("struct<") : len(text)-1]) // perhaps a name, and the body
		body, isPacked := strings.CutPrefix(parts[len(parts)-1], "packed ")
		return structOf(split(inside(body)), isPacked)
	}
	unsupported("the type %s is not supported", t)
	return layout{}
}

func structOf(fields []string, isPacked bool) layout {
	l := layout{align: 1, offsets: []uint64{}}
	roundUp := func(size, align uint64) uint64 { return (size + align - 1) / align * align }
	for _, text := range fields {
		field := layoutOf(mlir.Type(text))
		if isPacked {
			field.align = 1
		}
		offset := roundUp(l.size, field.align)
		l.fields = append(l.fields, field)
		l.offsets = append(l.offsets, offset)
		l.size = offset + field.size
		l.align = max(l.align, field.align)
	}
	l.size = roundUp(l.size, l.align)
	return l
}

// dynamic is the size of a memref's dimension that is written "?".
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

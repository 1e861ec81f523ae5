package values

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// The PTX manual's arithmetic in exact numbers, sharing nothing with the runtime's. It lets an instruction be
// tested before a GPU has recorded it. Where a GPU and the manual differ, it follows the GPU.

// A reference is an instruction, taken apart.
type reference struct {
	name, to, from string
	modifiers      []string
	sources        []string // their types
}

func (r reference) has(modifiers ...string) bool {
	return slices.ContainsFunc(r.modifiers, func(m string) bool { return slices.Contains(modifiers, m) })
}

func isFloat(ptxType string) bool { return strings.ContainsAny(ptxType, "fe") }

func widthOf(ptxType string) int {
	width, _ := strconv.Atoi(ptxType[1:])
	return width
}

func integerOf(ptxType string, register uint64) *big.Int {
	spare := 64 - widthOf(ptxType)
	if ptxType[0] == 's' {
		return big.NewInt(int64(register<<spare) >> spare)
	}
	return new(big.Int).SetUint64(register << spare >> spare)
}

func lowBits(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}

func saturated(ptxType string, n *big.Int) uint64 {
	least := uint64(0)
	most := uint64(math.MaxUint64)
	if ptxType[0] == 's' {
		least = 1 << (widthOf(ptxType) - 1)
		most = least - 1
	}
	switch {
	case n.Cmp(integerOf(ptxType, least)) < 0:
		return lowBits(integerOf(ptxType, least))
	case n.Cmp(integerOf(ptxType, most)) > 0:
		return lowBits(integerOf(ptxType, most))
	default:
		return lowBits(n)
	}
}

// accepts reports whether the result is right for the sources.
func (r reference) accepts(result uint64, in [4]uint64) bool {
	if strings.HasSuffix(r.to, "x2") || strings.HasSuffix(r.from, "x2") {
		return r.acceptsPair(result, in)
	}
	switch {
	case r.name == "setp":
		return (result&1 == 1) == r.holds(in) && result != 3
	case isFloat(r.to):
		got := formatOf(r.to).value(result)
		want := r.float(in)
		return math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want)
	case r.name == "cvt": // which fills a wider register
		return uint16(result) == uint16(lowBits(integerOf(r.to, r.integer(in)))) &&
			integerOf(r.to, result).Cmp(integerOf(r.to, r.integer(in))) == 0
	default:
		return integerOf(r.to, result).Cmp(integerOf(r.to, r.integer(in))) == 0
	}
}

func (r reference) acceptsPair(result uint64, in [4]uint64) bool {
	one := r
	step := 1 // bits between the two results
	one.to = strings.TrimSuffix(r.to, "x2")
	one.from = strings.TrimSuffix(r.from, "x2")
	switch {
	case isFloat(r.to):
		step = formatOf(one.to).bits
	case r.name == "set":
		one.to = "u16"
		step = 16
	}
	shift := formatOf(one.from).bits
	low := in
	high := [4]uint64{in[0] >> shift, in[1] >> shift, in[2] >> shift}
	if one.from == r.from {
		low = [4]uint64{in[1]}
		high = in
	}
	return one.accepts(result&(1<<step-1), low) && one.accepts(result>>step, high)
}

func (r reference) holds(in [4]uint64) bool {
	relation := r.modifiers[0]
	var order int
	if isFloat(r.from) {
		x := r.operand(in[0])
		y := r.operand(in[1])
		if math.IsNaN(x) || math.IsNaN(y) {
			return relation == "nan" || strings.HasSuffix(relation, "u")
		}
		order = big.NewFloat(x).Cmp(big.NewFloat(y))
	} else {
		order = integerOf(r.from, in[0]).Cmp(integerOf(r.from, in[1]))
	}
	holding := [][]string{ // for less, equal and greater
		{"ne", "lt", "le", "lo", "ls"}, {"eq", "le", "ge", "ls", "hs"}, {"ne", "gt", "ge", "hi", "hs"},
	}
	return relation == "num" || slices.Contains(holding[order+1], strings.TrimSuffix(relation, "u"))
}

func (r reference) integer(in [4]uint64) uint64 {
	switch {
	case r.name == "set" && r.holds(in):
		return math.MaxUint64
	case r.name == "set":
		return 0
	case isFloat(r.from):
		return r.floatToInteger(r.operand(in[0]))
	}
	var x [4]*big.Int
	for i, source := range r.sources {
		x[i] = integerOf(source, in[i])
	}
	n := r.wholeNumber(x)
	switch {
	case n == nil:
		return r.bitwise(in)
	case r.has("relu") && n.Sign() < 0:
		return 0
	case r.has("sat"):
		return saturated(r.to, n)
	default:
		return lowBits(n)
	}
}

// wholeNumber returns nil for an instruction on bits.
func (r reference) wholeNumber(x [4]*big.Int) *big.Int {
	n := new(big.Int)
	width := uint(widthOf(r.from))
	product := func(a, b *big.Int, low uint) *big.Int {
		n.Mul(a, b)
		if r.has("hi") {
			n.Rsh(n, low)
		}
		return n
	}
	part := func(i int, ptxType, width string, shift int) *big.Int {
		return integerOf(ptxType[:1]+width, lowBits(x[i])>>shift)
	}
	switch r.name {
	case "cvt":
		return x[0]
	case "add":
		return n.Add(x[0], x[1])
	case "sub":
		return n.Sub(x[0], x[1])
	case "mul":
		return product(x[0], x[1], width)
	case "mad":
		return n.Add(product(x[0], x[1], width), x[2])
	case "mul24":
		return product(part(0, r.from, "24", 0), part(1, r.from, "24", 0), 16)
	case "div":
		return n.Quo(x[0], x[1])
	case "rem":
		return n.Rem(x[0], x[1])
	case "abs":
		return n.Abs(x[0])
	case "neg":
		return n.Neg(x[0])
	case "min":
		return slices.MinFunc(x[:2], (*big.Int).Cmp)
	case "max":
		return slices.MaxFunc(x[:2], (*big.Int).Cmp)
	case "sad":
		return n.Add(n.Abs(n.Sub(x[0], x[1])), x[2])
	case "shl":
		return n.Lsh(x[0], min(uint(x[1].Uint64()), width))
	case "shr":
		return n.Rsh(x[0], min(uint(x[1].Uint64()), width))
	case "dp4a":
		for i := range 4 {
			n.Add(n, new(big.Int).Mul(part(0, r.to, "8", 8*i), part(1, r.from, "8", 8*i)))
		}
		return n.Add(n, x[2])
	default:
		return nil
	}
}

func (r reference) bitwise(in [4]uint64) (result uint64) {
	a := in[0]
	width := uint64(widthOf(r.from))
	switch r.name {
	case "popc":
		return uint64(bits.OnesCount64(a))
	case "clz":
		return width - uint64(bits.Len64(a))
	case "bfind":
		n := integerOf(r.from, a)
		if n.Sign() < 0 {
			n.Not(n)
		}
		if r.has("shiftamt") && n.Sign() != 0 {
			return width - uint64(n.BitLen())
		}
		return uint64(n.BitLen() - 1)
	}
	for i := range width {
		result |= r.bit(in, i) & 1 << i
	}
	return result
}

// bit has bit i of the result as its lowest.
func (r reference) bit(in [4]uint64, i uint64) uint64 {
	a := in[0]
	b := in[1]
	c := in[2]
	last := uint64(widthOf(r.from)) - 1
	amount := func(n uint64) uint64 {
		if r.has("clamp") {
			return min(n, 32)
		}
		return n % 32
	}
	field := func(n uint64) uint64 {
		if last == 31 {
			return n % 256
		}
		return n
	}
	switch selector := c >> (i / 8 * 4); {
	case r.name == "and":
		return a & b >> i
	case r.name == "or":
		return (a | b) >> i
	case r.name == "xor":
		return (a ^ b) >> i
	case r.name == "not":
		return ^a >> i
	case r.name == "brev":
		return a >> (last - i)
	case r.name == "lop3":
		return lop3Table >> (a>>i&1<<2 | b>>i&1<<1 | c>>i&1)
	case r.name == "shf" && r.has("l"):
		return (b<<32 | a) >> (32 + i - amount(c))
	case r.name == "shf":
		return (b<<32 | a) >> (i + amount(c))
	case r.name == "prmt" && selector&8 != 0:
		return (b<<32 | a) >> (selector&7*8 + 7)
	case r.name == "prmt":
		return (b<<32 | a) >> (selector&7*8 + i%8)
	case r.name == "bmsk" && i >= amount(a) && i < amount(a)+amount(b):
		return 1
	case r.name == "bfe" && i < field(c) && field(b)+i <= last:
		return a >> (field(b) + i)
	case r.name == "bfe" && r.from[0] == 's' && field(c) > 0:
		return a >> min(field(b)+field(c)-1, last)
	case r.name == "bfi" && i >= field(c) && i < field(c)+field(in[3]):
		return a >> (i - field(c))
	case r.name == "bfi":
		return b >> i
	default:
		return 0
	}
}

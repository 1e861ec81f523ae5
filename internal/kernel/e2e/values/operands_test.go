package values

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// The operands of the tests of values. The first rows pair each edge case of a type with
// each other, and the rest are random.
const (
	operandRows = 4096
	edgeCount   = 48
	// tameCount of the edge cases of a float are those on which approximations must agree.
	tameCount = 14
)

// An operandType is an integer, a float or a pair of floats.
type operandType struct {
	name           string // in values.cuh
	bits, fraction int    // of one number; an integer has no fraction
	isPair         bool
}

var operandTypes = []operandType{
	{name: "INT16", bits: 16},
	{name: "INT32", bits: 32},
	{name: "INT64", bits: 64},
	{name: "F16", bits: 16, fraction: 10},
	{name: "BF16", bits: 16, fraction: 7},
	{name: "F32", bits: 32, fraction: 23},
	{name: "F64", bits: 64, fraction: 52},
	{name: "F16X2", bits: 16, fraction: 10, isPair: true},
	{name: "BF16X2", bits: 16, fraction: 7, isPair: true},
}

func isTame(row int) bool { return row/edgeCount < tameCount && row%edgeCount < tameCount }

// operandBytes returns four columns for each type.
func operandBytes() (data []byte) {
	for i, t := range operandTypes {
		rows := t.rows(rand.New(rand.NewPCG(1, uint64(i))))
		for column := range 4 {
			for r, row := range rows {
				value := row[column] & (1<<t.bits - 1)
				if t.isPair {
					value |= rows[(r*5+3)%operandRows][column] << 16
				}
				data = binary.LittleEndian.AppendUint64(data, value)
			}
		}
	}
	return data
}

func (t operandType) rows(r *rand.Rand) (rows [][4]uint64) {
	edges := t.integerEdges()
	random := t.randomInteger
	if t.fraction > 0 {
		edges = t.floatEdges()
		random = t.randomFloat
	}
	for _, a := range edges {
		for _, b := range edges {
			rows = append(rows, [4]uint64{a, b, edges[r.IntN(edgeCount)], edges[r.IntN(edgeCount)]})
		}
	}
	for len(rows) < operandRows {
		row := [4]uint64{random(r), random(r), random(r), random(r)}
		if t.fraction > 0 && r.IntN(8) == 0 {
			// A product that is a tie, which only a tiny addend decides.
			row[0] = t.float(0, r.Uint64()>>2|1)
			row[1] = t.float(0, 1<<63)
			row[2] = t.sign(r) | 1
		}
		rows = append(rows, row)
	}
	return rows
}

func (t operandType) integerEdges() []uint64 {
	half := uint64(1) << (t.bits - 1)
	edges := []uint64{
		0, 1, 2, 3, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 127, 128, 255, 256, 257, 0x7fff, 0x8000, 0xffff,
		65519, 65520, 1<<23 - 1, 1 << 23, 1<<24 + 1, 1<<31 - 1, 1<<32 + 1, 1<<53 + 1, 1<<60 + 1<<36 + 1,
		0x0123456789abcdef, half - 1, half, half + 1, half>>1 + half>>9 + 1,
	}
	for _, n := range []uint64{1, 2, 3, 32, 128, 129, 256, 0x8000, 0x8001, 1<<24 + 1} {
		edges = append(edges, -n)
	}
	return edges
}

func (t operandType) randomInteger(r *rand.Rand) uint64 {
	switch r.IntN(4) {
	case 0:
		return r.Uint64()
	case 1:
		return r.Uint64N(70)
	case 2:
		return uint64(int64(r.Uint64()) >> r.IntN(64))
	default: // about a tie, when it is made a float
		tie := r.Uint64N(1<<[]int{8, 11, 24, 53}[r.IntN(4)])<<1 | 1
		return tie<<r.IntN(t.bits) + r.Uint64N(3) - 1
	}
}

func (t operandType) bias() int                { return 1<<(t.bits-t.fraction-2) - 1 }
func (t operandType) infinity() uint64         { return uint64(2*t.bias()+1) << t.fraction }
func (t operandType) sign(r *rand.Rand) uint64 { return r.Uint64N(2) << (t.bits - 1) }

// float returns 1.fraction × 2^exponent, cut to fit the type.
func (t operandType) float(exponent int, fraction uint64) uint64 {
	fraction >>= 64 - t.fraction
	if exponent <= -t.bias() {
		return (1<<t.fraction | fraction) >> (1 - t.bias() - exponent)
	}
	return min(uint64(exponent+t.bias())<<t.fraction|fraction, t.infinity()-1)
}

// value is the inverse of float.
func (t operandType) value(bits uint64) float64 {
	magnitude := bits & (1<<(t.bits-1) - 1)
	exponent := int(magnitude >> t.fraction)
	fraction := magnitude & (1<<t.fraction - 1)
	if exponent > 0 {
		fraction |= 1 << t.fraction
	}
	x := math.Ldexp(float64(fraction), max(exponent, 1)-t.bias()-t.fraction)
	switch {
	case t.name == "E4M3" && x <= t.greatest(): // which has no infinity
	case magnitude > t.infinity():
		return math.NaN()
	case magnitude == t.infinity():
		x = math.Inf(1)
	}
	if bits>>(t.bits-1)&1 != 0 {
		return -x
	}
	return x
}

func (t operandType) greatest() float64 {
	if t.name == "E4M3" {
		return 448
	}
	return t.value(t.infinity() - 1)
}

func (t operandType) floatEdges() (edges []uint64) {
	const ones = math.MaxUint64
	one := t.float(0, 0)
	leastNormal := uint64(1) << t.fraction
	for _, magnitude := range []uint64{
		0, t.infinity(), t.infinity() | leastNormal>>1, one, t.float(-1, 1<<62), t.float(1, 0), t.float(1, 1<<62),
		t.infinity() + 1, t.infinity() - 1, 1, leastNormal - 1, leastNormal, leastNormal + 1, one - 1, one + 1,
		t.float(-1, 0), t.float(0, 1<<63), t.float(-t.fraction-1, 0), t.float(t.bias(), 0), t.float(15, 0),
		t.float(30, ones), t.float(31, 0), t.float(63, 0), t.float(64, 0),
	} {
		edges = append(edges, magnitude, magnitude|1<<(t.bits-1))
	}
	return edges
}

// limits are the exponents at which some narrower type ends.
var limits = []int{-150, -149, -134, -133, -127, -126, -25, -24, -17, -15, -14, -10, -7, 7, 8, 15, 16, 31, 32, 63, 127}

func (t operandType) randomFloat(r *rand.Rand) uint64 {
	if r.IntN(4) == 0 {
		return r.Uint64()
	}
	exponent := r.IntN(16) - 6
	fraction := r.Uint64()
	if r.IntN(2) == 0 {
		exponent = limits[r.IntN(len(limits))]
	}
	if r.IntN(4) == 0 {
		fraction = math.MaxUint64
	}
	// Few digits, or nearly so, make ties in a narrower type.
	fraction &^= math.MaxUint64 >> []int{1, 3, 4, 8, 11, 12, 24, 25, 64}[r.IntN(9)]
	return t.sign(r) | (max(1, t.float(exponent, fraction)) + r.Uint64N(3) - 1)
}

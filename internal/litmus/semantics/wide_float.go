package semantics

import (
	"math"
	"math/big"
)

// This file has arithmetic on f80 and f128, for numbers that are finite and not subnormal.

const (
	exponentBits = 15
	exponentBias = 1<<(exponentBits-1) - 1
)

// fractionBits returns how many are stored. Those of f80 include the leading one.
func (l format) fractionBits() int { return l.bits - exponentBits - 1 }

func (l format) precision() int {
	if l.bits == 80 {
		return l.fractionBits()
	}
	return l.fractionBits() + 1
}

// newFloat returns a number that rounds as a wide type does.
func (l format) newFloat() *big.Float { return new(big.Float).SetPrec(uint(l.precision())) }

func rejectExtreme() {
	unsupported("a NaN, an infinity or a subnormal number meets a float of more than 64 bits")
}

// toBigFloat takes a float of any width.
func (l format) toBigFloat(v value) *big.Float {
	if !l.isWide() {
		x := l.toFloat(v.Bits)
		if math.IsNaN(x) || math.IsInf(x, 0) {
			rejectExtreme()
		}
		return big.NewFloat(x)
	}
	upper, fraction := new(big.Int).DivMod(v.unsigned(), powerOfTwo(l.fractionBits()), new(big.Int))
	exponent := int(upper.Int64() % (1 << exponentBits))
	switch {
	case exponent == 1<<exponentBits-1 || exponent == 0 && fraction.Sign() != 0:
		rejectExtreme()
	case exponent != 0:
		fraction.SetBit(fraction, l.precision()-1, 1)
	}
	x := l.newFloat().SetInt(fraction)
	x.SetMantExp(x, exponent-exponentBias-l.precision()+1)
	if upper.Bit(exponentBits) != 0 {
		x.Neg(x)
	}
	return x
}

// fromBigFloat rounds to a float of any width.
func (l format) fromBigFloat(x *big.Float) value {
	switch l.bits {
	case 32:
		rounded, _ := x.Float32()
		return number(l.fromFloat(float64(rounded)))
	case 64:
		rounded, _ := x.Float64()
		return number(l.fromFloat(rounded))
	}
	bits := new(big.Int)
	if x.Sign() != 0 {
		fraction := l.newFloat().Abs(x)
		exponent := fraction.MantExp(fraction) - 1 + exponentBias
		if x.IsInf() || exponent <= 0 || exponent >= 1<<exponentBits-1 {
			rejectExtreme()
		}
		fraction.SetMantExp(fraction, l.precision()).Int(bits)
		bits.SetBit(bits, l.fractionBits(), 0)
		bits.Or(bits, new(big.Int).Lsh(big.NewInt(int64(exponent)), uint(l.fractionBits())))
	}
	if x.Signbit() {
		bits.SetBit(bits, l.bits-1, 1)
	}
	return l.fromWide(bits)
}

func onWideFloats(f func(z, x, y *big.Float) *big.Float) wideOperator {
	return func(l, _ format, a, b value) value {
		return l.fromBigFloat(f(l.newFloat(), l.toBigFloat(a), l.toBigFloat(b)))
	}
}

func pickingFloat(sign int) wideOperator {
	return onWideFloats(func(_, x, y *big.Float) *big.Float {
		if x.Cmp(y) == 0 && x.Signbit() != y.Signbit() {
			unsupported("maxnum and minnum may give either of 0 and -0")
		}
		if x.Cmp(y) == sign {
			return x
		}
		return y
	})
}

// wideToInteger gives poison for a number that is out of range.
func wideToInteger(signed bool) wideOperator {
	return func(from, to format, a, _ value) value {
		x, _ := from.toBigFloat(a).Int(nil)
		result := to.fromWide(x)
		if signed && to.signedWide(result).Cmp(x) != 0 || !signed && result.unsigned().Cmp(x) != 0 {
			return poison
		}
		return result
	}
}

func wideSaturating(signed bool) wideOperator {
	return func(from, to format, a, b value) value {
		if result := wideToInteger(signed)(from, to, a, b); !result.Poison {
			return result
		}
		beyond := new(big.Int) // the largest number, when it has wrapped round to the least
		if signed {
			beyond = powerOfTwo(to.bits - 1)
		}
		if from.toBigFloat(a).Signbit() {
			return to.fromWide(beyond)
		}
		return to.fromWide(beyond.Sub(beyond, big.NewInt(1)))
	}
}

var wideFloatOperators = byName(map[string]wideOperator{
	"fadd addf": onWideFloats((*big.Float).Add),
	"fsub subf": onWideFloats((*big.Float).Sub),
	"fmul mulf": onWideFloats((*big.Float).Mul),
	"fdiv divf": onWideFloats(func(z, x, y *big.Float) *big.Float {
		if y.Sign() == 0 {
			rejectExtreme()
		}
		return z.Quo(x, y)
	}),
	"fneg negf":     onWideFloats(func(z, x, _ *big.Float) *big.Float { return z.Neg(x) }),
	"intr.fabs":     onWideFloats(func(z, x, _ *big.Float) *big.Float { return z.Abs(x) }),
	"intr.maxnum":   pickingFloat(1),
	"intr.minnum":   pickingFloat(-1),
	"fptosi":        wideToInteger(true),
	"fptoui":        wideToInteger(false),
	"fpext fptrunc": func(from, to format, a, _ value) value { return to.fromBigFloat(from.toBigFloat(a)) },
	"sitofp": func(from, to format, a, _ value) value {
		return to.fromBigFloat(new(big.Float).SetInt(from.signedWide(a)))
	},
	"uitofp": func(_, to format, a, _ value) value { return to.fromBigFloat(new(big.Float).SetInt(a.unsigned())) },
})

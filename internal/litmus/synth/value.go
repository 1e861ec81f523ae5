package synth

// Arithmetic. A program may only compute what is exact in its types, so that the order of a reduction and the
// precision of a machine do not matter.

import (
	"math"
	"slices"
	"strings"
)

// A value is any type's. A logical is 0 or 1, and a string is a letter's number.
type value struct {
	Type
	number complex128
}

// numbered returns a value of the type that differs from its neighbours'.
func numbered(t Type, n int) value {
	switch t.Category {
	case Complex:
		return value{Type: t, number: complex(float64(n), float64(n+1))}
	case Logical:
		n &= 1
	case Character:
		n = (n%letters + letters) % letters
	}
	return value{Type: t, number: complex(float64(n), 0)}
}

const letters = 26

func (v value) text() string  { return strings.Repeat(string(rune('a'+v.integer())), v.Kind) }
func (v value) integer() int  { return int(real(v.number)) }
func (v value) isTrue() bool  { return v.number != 0 }
func (v value) size() float64 { return math.Abs(real(v.number)) + math.Abs(imag(v.number)) }

const (
	// A float holds every multiple of a sixteenth below this with bits to spare.
	largestReal = 1 << 16
	// The model's own numbers are doubles.
	widestInteger = 50
)

// fits reports whether a type holds the number exactly, in so many bits if that is not zero.
func (t Type) fits(number complex128, bits int) bool {
	isExact := func(x float64) bool { return math.Abs(x) < largestReal && 16*x == math.Trunc(16*x) }
	if !t.isIntegral() {
		return isExact(real(number)) && isExact(imag(number))
	}
	if bits == 0 {
		bits = min(8*t.Kind, widestInteger)
	}
	x := real(number)
	if t.Category == Unsigned {
		return x >= 0 && x < math.Ldexp(1, bits)
	}
	return math.Abs(x) < math.Ldexp(1, bits-1) // Fortran's integers are symmetric
}

// convert does what an assignment does.
func (v value) convert(to Part) value {
	isAlike := v.Category == to.Type.Category && (v.Category != Character || v.Kind == to.Type.Kind)
	require(isAlike || v.isNumeric() && to.Type.isNumeric(), "an assignment mixes types")
	if to.Type.Category != Complex {
		v.number = complex(real(v.number), 0)
	}
	if to.Type.isIntegral() {
		v.number = complex(math.Trunc(real(v.number)), 0)
	}
	v.Type = to.Type
	require(v.fits(v.number, to.Bits), "a value does not fit its variable")
	return v
}

var promotionOrder = []Category{Integer, Unsigned, Real, Complex}

// commonType returns that in which two operands are combined. It is never wider than C's, which promotes to int.
func commonType(a, b value) Type {
	rank := func(v value) int { return slices.Index(promotionOrder, v.Category) }
	if a.isIntegral() && b.isIntegral() && a.Kind != b.Kind {
		rank = func(v value) int { return v.Kind }
	}
	if rank(b) > rank(a) || rank(b) == rank(a) && b.Kind > a.Kind {
		return b.Type
	}
	return a.Type
}

// accepts reports whether the language has the operator for operands of those types.
func (m *Model) accepts(operator Operator, a, b Type) bool {
	areLogical := a.Category == Logical && b.Category == Logical
	areAlike := a == b || !m.isFortran() // as Fortran's intrinsics demand
	switch operator {
	case And, Or:
		return areLogical || !m.isFortran() && a.isOrdered() && b.isOrdered()
	case Eqv, Neqv:
		return areLogical && m.isFortran()
	case Min, Max:
		return a.isOrdered() && b.isOrdered() && areAlike
	case BitAnd, BitOr, BitXor:
		return a.isIntegral() && b.isIntegral() && areAlike
	case ShiftLeft, ShiftRight:
		return a.isIntegral() && b.isIntegral() && !m.isFortran()
	}
	return a.isNumeric() && b.isNumeric()
}

func truth(holds bool) complex128 {
	if holds {
		return 1
	}
	return 0
}

func (m *Model) apply(operator Operator, a, b value) value {
	require(m.accepts(operator, a.Type, b.Type), "an operator does not take its operands")
	result := value{Type: commonType(a, b)}
	require(result.fits(a.number, 0) && result.fits(b.number, 0), "an operand changes when it is converted")
	x, y := real(a.number), real(b.number)
	switch operator {
	case Add:
		result.number = a.number + b.number
	case Subtract:
		result.number = a.number - b.number
	case Multiply:
		result.number = a.number * b.number
	case Divide:
		result.number = divide(a, b, result.Type)
	case Min:
		result.number = complex(min(x, y), 0)
	case Max:
		result.number = complex(max(x, y), 0)
	case And:
		result.number = truth(a.isTrue() && b.isTrue())
	case Or:
		result.number = truth(a.isTrue() || b.isTrue())
	case Eqv:
		result.number = truth(a.isTrue() == b.isTrue())
	case Neqv:
		result.number = truth(a.isTrue() != b.isTrue())
	case ShiftLeft, ShiftRight:
		result.Type = a.Type
		fallthrough
	default:
		result.number = complex(float64(applyToBits(operator, a.integer(), b.integer())), 0)
	}
	require(result.fits(result.number, 0), "a result overflows, or is not exact")
	return result
}

func divide(a, b value, in Type) complex128 {
	// Libraries differ in how they round a quotient of complex numbers.
	require(b.number != 0 && in.Category != Complex, "a division is by zero, or is complex")
	if in.isIntegral() {
		return complex(float64(a.integer()/b.integer()), 0)
	}
	return complex(real(a.number)/real(b.number), 0)
}

func applyToBits(operator Operator, a, b int) int {
	const longestShift = 8
	switch operator {
	case BitAnd:
		return a & b
	case BitOr:
		return a | b
	case BitXor:
		return a ^ b
	}
	require(b >= 0 && b <= longestShift && (a >= 0 || operator == ShiftRight), "a shift is undefined")
	if operator == ShiftLeft {
		return a << b
	}
	return a >> b
}

// commutingAs returns the operator that an update commutes with, as with any other of its own kind, or "".
func commutingAs(s *Statement, target Type, operand value) Operator {
	isWhole := operand.number == complex(math.Trunc(real(operand.number)), math.Trunc(imag(operand.number)))
	isNarrowed := operand.Category == Complex && target.Category != Complex
	switch {
	case !isWhole || isNarrowed || s.Operator == Divide || s.Operator == ShiftLeft || s.Operator == ShiftRight:
		return ""
	case s.Operator == Subtract && s.IsReversed:
		return ""
	case s.Operator == Subtract:
		return Add
	}
	return s.Operator
}

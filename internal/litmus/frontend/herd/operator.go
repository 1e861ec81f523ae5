package herd

import "math"

type operator uint8

const (
	add operator = iota
	subtract
	multiply
	divide
	remainder
	and
	or
	xor
	shiftLeft
	shiftRight
	replace // gives its right operand, as an exchange does
	equal   // the comparisons come last
	unequal
	less
	atMost
	greater
	atLeast
)

func (o operator) compares() bool { return o >= equal }

// undefined says why C gives the operation no meaning, if it gives none.
func (o operator) undefined(a, b int32) string {
	divides := o == divide || o == remainder
	switch {
	case divides && b == 0:
		return "a division by zero"
	case divides && a == math.MinInt32 && b == -1:
		return "a division that overflows"
	case (o == shiftLeft || o == shiftRight) && (b < 0 || b > 31):
		return "a shift by a count outside 0 to 31"
	}
	return ""
}

// apply is for operands on which the operator is not undefined.
func (o operator) apply(a, b int32) int32 {
	switch o {
	case add:
		return a + b
	case subtract:
		return a - b
	case multiply:
		return a * b
	case divide:
		return a / b
	case remainder:
		return a % b
	case and:
		return a & b
	case or:
		return a | b
	case xor:
		return a ^ b
	case shiftLeft:
		return a << b
	case shiftRight:
		return a >> b
	case replace:
		return b
	}
	if o.holds(a, b) {
		return 1
	}
	return 0
}

func (o operator) holds(a, b int32) bool {
	switch o {
	case equal:
		return a == b
	case unequal:
		return a != b
	case less:
		return a < b
	case atMost:
		return a <= b
	case greater:
		return a > b
	default:
		return a >= b
	}
}

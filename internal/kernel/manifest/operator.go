package manifest

// This file has the operators of expressions. Overflow gives Undefined, which then spreads like a NaN.

import (
	"math"
	"math/bits"
)

// Undefined is the value of an expression that overflows or divides by zero.
const Undefined = math.MinInt64

type evaluator func(values []int64) int64

func constant(value int64) evaluator { return func([]int64) int64 { return value } }

func boolToInt(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func multiply(x, y int64) int64 {
	high, low := bits.Mul64(uint64(max(x, -x)), uint64(max(y, -y)))
	if high != 0 || low > math.MaxInt64 {
		return Undefined
	}
	return x * y
}

func add(x, y int64) int64 {
	if sum := x + y; (sum > x) == (y > 0) {
		return sum
	}
	return Undefined
}

func dividing(divide func(x, y int64) int64) func(x, y int64) int64 {
	return func(x, y int64) int64 {
		if y == 0 {
			return Undefined
		}
		return divide(x, y)
	}
}

func ceilDiv(x, y int64) int64 {
	roundedDown := x%y != 0 && (x < 0) == (y < 0)
	return x/y + boolToInt(roundedDown)
}

func power(base, exponent int64) int64 {
	if exponent < 0 || exponent > 64 {
		return Undefined
	}
	result := int64(1)
	for range exponent {
		result = multiply(result, base)
		if result == Undefined {
			break
		}
	}
	return result
}

func shifting(shift func(x, y int64) int64) func(x, y int64) int64 {
	return func(x, y int64) int64 {
		if y < 0 || y > 62 {
			return Undefined
		}
		return shift(x, y)
	}
}

var operators = map[string]func(x, y int64) int64{
	"+":        add,
	"-":        func(x, y int64) int64 { return add(x, -y) },
	"*":        multiply,
	"**":       power,
	"/":        dividing(func(x, y int64) int64 { return x / y }),
	"%":        dividing(func(x, y int64) int64 { return x % y }),
	"ceil_div": dividing(ceilDiv),
	"<<":       shifting(func(x, y int64) int64 { return multiply(x, 1<<y) }),
	">>":       shifting(func(x, y int64) int64 { return x >> y }),
	"&":        func(x, y int64) int64 { return x & y },
	"|":        func(x, y int64) int64 { return x | y },
	"min":      func(x, y int64) int64 { return min(x, y) },
	"max":      func(x, y int64) int64 { return max(x, y) },
	"==":       func(x, y int64) int64 { return boolToInt(x == y) },
	"!=":       func(x, y int64) int64 { return boolToInt(x != y) },
	"<":        func(x, y int64) int64 { return boolToInt(x < y) },
	"<=":       func(x, y int64) int64 { return boolToInt(x <= y) },
	">":        func(x, y int64) int64 { return boolToInt(x > y) },
	">=":       func(x, y int64) int64 { return boolToInt(x >= y) },
}

func choose(condition, then, otherwise evaluator) evaluator {
	return func(values []int64) int64 {
		switch condition(values) {
		case Undefined:
			return Undefined
		case 0:
			return otherwise(values)
		default:
			return then(values)
		}
	}
}

func apply(name string, left, right evaluator) evaluator {
	switch name {
	case "&&":
		return choose(left, apply("!=", right, constant(0)), constant(0))
	case "||":
		return choose(left, constant(1), apply("!=", right, constant(0)))
	}
	operator := operators[name]
	return func(values []int64) int64 {
		x, y := left(values), right(values)
		if x == Undefined || y == Undefined {
			return Undefined
		}
		return operator(x, y)
	}
}

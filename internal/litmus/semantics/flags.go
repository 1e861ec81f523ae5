package semantics

import (
	"math/bits"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has the flags of arithmetic operations. A result that breaks one is poison.

func rejectFastMath(op *mlir.Op) {
	flags := op.Properties.Get("fastmath") + op.Properties.Get("fastmathFlags")
	if flags != "" && !strings.Contains(flags, "<none>") {
		unsupported("fast-math flags leave a result open")
	}
}

// An overflow tells whether an operation that gave the result left the range of signed numbers, and of unsigned ones.
type overflow func(l format, a, b, result uint64) (signed, unsigned bool)

// overflows has the operators that take nsw and nuw.
var overflows = byName(map[string]overflow{
	"addi add": func(l format, a, b, sum uint64) (bool, bool) { return l.signed((a^sum)&(b^sum)) < 0, sum < a },
	"subi sub": func(l format, a, b, rest uint64) (bool, bool) { return l.signed((a^b)&(a^rest)) < 0, b > a },
	"muli mul": func(l format, a, b, product uint64) (bool, bool) {
		x := l.signed(a)
		y := l.signed(b)
		upper, lower := bits.Mul64(uint64(x), uint64(y))
		upper -= uint64(x>>63&y) + uint64(y>>63&x)
		signed := int64(lower) != l.signed(product) || int64(upper) != int64(lower)>>63
		upper, lower = bits.Mul64(a, b)
		return signed, upper != 0 || lower != product
	},
	"shli shl": func(l format, a, b, shifted uint64) (bool, bool) {
		return l.signed(shifted)>>b != l.signed(a), shifted>>b != a
	},
})

// overflowFlags reads them by name, or as the bit mask that the LLVM dialect's generic form has.
func overflowFlags(op *mlir.Op) (nsw, nuw bool) {
	flags := op.Properties.Get("overflowFlags")
	nsw = strings.Contains(flags, "nsw") || flags == "1 : i32" || flags == "3 : i32"
	nuw = strings.Contains(flags, "nuw") || flags == "2 : i32" || flags == "3 : i32"
	return nsw, nuw
}

// withPoisonFlags makes poison of a result that breaks exact, disjoint, nneg, is_int_min_poison or is_zero_poison,
// or a truncation's nsw or nuw.
func withPoisonFlags(name string, op *mlir.Op, o operator) operator {
	var holds func(l format, a, b, result uint64) bool
	nsw, nuw := overflowFlags(op)
	switch {
	case op.Properties.Has("isExact") && strings.Contains(name, "div"):
		holds = func(l format, a, b, result uint64) bool { return l.wrap(result*b) == a }
	case op.Properties.Has("isExact"):
		holds = func(l format, a, b, result uint64) bool { return l.wrap(result<<b) == a }
	case op.Properties.Has("isDisjoint"):
		holds = func(_ format, a, b, _ uint64) bool { return a&b == 0 }
	case op.Properties.Get("is_int_min_poison") == "true":
		holds = func(l format, _, _, result uint64) bool { return l.signed(result) >= 0 }
	case op.Properties.Get("is_zero_poison") == "true":
		holds = func(_ format, a, _, _ uint64) bool { return a != 0 }
	case op.Properties.Has("nonNeg"):
		holds = func(l format, a, _, _ uint64) bool { return l.signed(a) >= 0 }
	case strings.HasPrefix(name, "trunc") && (nsw || nuw):
		to := layoutOf(op.Results[0].Type)
		holds = func(l format, a, _, _ uint64) bool {
			return (!nsw || to.signed(a) == l.signed(a)) && (!nuw || to.wrap(a) == a)
		}
	default:
		return o
	}
	return func(l format, a, b uint64) (uint64, bool) {
		result, defined := o(l, a, b)
		return result, defined && holds(l, a, b, result)
	}
}

// withOverflowFlags makes poison of a result that breaks the operation's nsw or nuw.
func withOverflowFlags(name string, op *mlir.Op, o operator) operator {
	nsw, nuw := overflowFlags(op)
	overflowed := overflows[name]
	if overflowed == nil || !nsw && !nuw {
		return o
	}
	return func(l format, a, b uint64) (uint64, bool) {
		result, defined := o(l, a, b)
		signed, unsigned := overflowed(l, a, b, l.wrap(result))
		return result, defined && (!nsw || !signed) && (!nuw || !unsigned)
	}
}

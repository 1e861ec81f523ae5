package semantics

import (
	"math/big"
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

// exactOperators has the operators that take nsw and nuw, on integers that never wrap.
var exactOperators = byName(map[string]func(z, x, y *big.Int) *big.Int{
	"addi add": (*big.Int).Add,
	"subi sub": (*big.Int).Sub,
	"muli mul": (*big.Int).Mul,
	"shli shl": func(z, x, y *big.Int) *big.Int { return z.Lsh(x, uint(y.Uint64())) },
})

// overflowFlags reads them by name, or as the bit mask that the LLVM dialect's generic form has.
func overflowFlags(op *mlir.Op) (nsw, nuw bool) {
	flags := op.Properties.Get("overflowFlags")
	nsw = strings.Contains(flags, "nsw") || flags == "1 : i32" || flags == "3 : i32"
	nuw = strings.Contains(flags, "nuw") || flags == "2 : i32" || flags == "3 : i32"
	return nsw, nuw
}

// withPoisonFlags makes poison of a result that breaks exact, disjoint, nneg or is_int_min_poison,
// or a truncation's nsw or nuw.
func withPoisonFlags(name string, op *mlir.Op, o operator) operator {
	var holds func(l layout, a, b, result uint64) bool
	nsw, nuw := overflowFlags(op)
	switch {
	case op.Properties.Has("isExact") && strings.Contains(name, "div"):
		holds = func(l layout, a, b, result uint64) bool { return l.wrap(result*b) == a }
	case op.Properties.Has("isExact"):
		holds = func(l layout, a, b, result uint64) bool { return l.wrap(result<<b) == a }
	case op.Properties.Has("isDisjoint"):
		holds = func(_ layout, a, b, _ uint64) bool { return a&b == 0 }
	case op.Properties.Get("is_int_min_poison") == "true":
		holds = func(l layout, _, _, result uint64) bool { return l.signed(result) >= 0 }
	case op.Properties.Has("nonNeg"):
		holds = func(l layout, a, _, _ uint64) bool { return l.signed(a) >= 0 }
	case strings.HasPrefix(name, "trunc") && (nsw || nuw):
		to := layoutOf(op.Results[0].Type)
		holds = func(l layout, a, _, _ uint64) bool {
			return (!nsw || to.signed(a) == l.signed(a)) && (!nuw || to.wrap(a) == a)
		}
	default:
		return o
	}
	return func(l layout, a, b uint64) (uint64, bool) {
		result, defined := o(l, a, b)
		return result, defined && holds(l, a, b, result)
	}
}

// withOverflowFlags makes poison of a result that breaks the operation's nsw or nuw.
func withOverflowFlags(name string, op *mlir.Op, o operator) operator {
	nsw, nuw := overflowFlags(op)
	if exactOperators[name] == nil || !nsw && !nuw {
		return o
	}
	return func(l layout, a, b uint64) (uint64, bool) {
		result, defined := o(l, a, b)
		if !defined {
			return result, false
		}
		isExact := func(extend func(uint64) *big.Int) bool {
			exact := exactOperators[name](new(big.Int), extend(a), extend(b))
			return exact.Cmp(extend(l.wrap(result))) == 0
		}
		signExtend := func(bits uint64) *big.Int { return big.NewInt(l.signed(bits)) }
		zeroExtend := func(bits uint64) *big.Int { return new(big.Int).SetUint64(bits) }
		return result, (!nsw || isExact(signExtend)) && (!nuw || isExact(zeroExtend))
	}
}

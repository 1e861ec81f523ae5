package semantics

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has numbers of more than 64 bits, and integer arithmetic on them. Such a value has its upper word
// as its one part. Flags that make poison are ignored.

const maxWideBits = 128

func wideOf(lower, upper value) value {
	lower.parts = &[]value{upper}
	return lower
}

func (v value) upper() value {
	if v.parts != nil {
		return (*v.parts)[0]
	}
	v.Bits = 0
	return v
}

// unsigned returns the bits of a number of any width.
func (v value) unsigned() *big.Int {
	x := new(big.Int).SetUint64(v.upper().Bits)
	return x.Lsh(x, 64).Or(x, new(big.Int).SetUint64(v.Bits))
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func (l format) signedWide(v value) *big.Int {
	x := v.unsigned()
	if x.Bit(l.bits-1) != 0 {
		x.Sub(x, powerOfTwo(l.bits))
	}
	return x
}

// fromWide truncates to the type's width.
func (l format) fromWide(x *big.Int) value {
	upper, lower := new(big.Int).DivMod(new(big.Int).Mod(x, powerOfTwo(l.bits)), powerOfTwo(64), new(big.Int))
	if !l.isWide() {
		return number(lower.Uint64())
	}
	return wideOf(number(lower.Uint64()), number(upper.Uint64()))
}

// scalarOf returns the number in an attribute such as "3 : i128".
func scalarOf(attribute string, l layout) value {
	if !l.isWide() {
		return number(literal(attribute, l))
	}
	text, _, _ := strings.Cut(attribute, " :")
	if x, ok := new(big.Int).SetString(text, 0); ok {
		return l.fromWide(x)
	}
	x, ok := l.newFloat().SetString(text)
	if !ok || !l.float {
		unsupported("the constant %.40s is not supported", attribute)
	}
	return l.fromBigFloat(x)
}

// A wideOperator is an operator for numbers of any width. Its operands are defined.
type wideOperator func(from, to format, a, b value) value

func onUnsigned(f func(z, x, y *big.Int) *big.Int) wideOperator {
	return func(_, to format, a, b value) value { return to.fromWide(f(new(big.Int), a.unsigned(), b.unsigned())) }
}

func onSignedWide(f func(z, x, y *big.Int) *big.Int) wideOperator {
	return func(from, to format, a, b value) value {
		return to.fromWide(f(new(big.Int), from.signedWide(a), from.signedWide(b)))
	}
}

func nonzero(f func(z, x, y *big.Int) *big.Int) func(z, x, y *big.Int) *big.Int {
	return func(z, x, y *big.Int) *big.Int {
		if y.Sign() == 0 {
			undefined("a division is by zero, or overflows")
		}
		return f(z, x, y)
	}
}

func shiftingWide(shift func(z, x *big.Int, by uint) *big.Int, signed bool) wideOperator {
	return func(l, _ format, a, b value) value {
		x := a.unsigned()
		if signed {
			x = l.signedWide(a)
		}
		if b.upper().Bits != 0 || b.Bits >= uint64(l.bits) {
			return poison
		}
		return l.fromWide(shift(x, x, uint(b.Bits)))
	}
}

func picking(sign int) func(z, x, y *big.Int) *big.Int {
	return func(_, x, y *big.Int) *big.Int {
		if x.Cmp(y) == sign {
			return x
		}
		return y
	}
}

func identity(_, x, _ *big.Int) *big.Int { return x }

var wideOperators = merged(wideFloatOperators, byName(map[string]wideOperator{
	"zext trunc extui trunci bitcast": onUnsigned(identity),
	"sext extsi":                      onSignedWide(identity),

	"add addi":        onUnsigned((*big.Int).Add),
	"sub subi":        onUnsigned((*big.Int).Sub),
	"mul muli":        onUnsigned((*big.Int).Mul),
	"and andi":        onUnsigned((*big.Int).And),
	"or ori":          onUnsigned((*big.Int).Or),
	"xor xori":        onUnsigned((*big.Int).Xor),
	"udiv divui":      onUnsigned(nonzero((*big.Int).Quo)),
	"urem remui":      onUnsigned(nonzero((*big.Int).Rem)),
	"sdiv divsi":      onSignedWide(nonzero((*big.Int).Quo)),
	"srem remsi":      onSignedWide(nonzero((*big.Int).Rem)),
	"shl shli":        shiftingWide((*big.Int).Lsh, false),
	"lshr shrui":      shiftingWide((*big.Int).Rsh, false),
	"ashr shrsi":      shiftingWide((*big.Int).Rsh, true),
	"intr.usub.sat":   onUnsigned(func(z, x, y *big.Int) *big.Int { return z.Sub(x, picking(-1)(z, x, y)) }),
	"intr.umax maxui": onUnsigned(picking(1)),
	"intr.umin minui": onUnsigned(picking(-1)),
	"intr.smax maxsi": onSignedWide(picking(1)),
	"intr.smin minsi": onSignedWide(picking(-1)),
}))

// widthOf returns the bits of an integer type, or zero.
func widthOf(t mlir.Type) int {
	bits, _ := strconv.Atoi(strings.TrimPrefix(string(t), "i"))
	return bits
}

func isWide(v *mlir.Value) bool {
	return widthOf(v.Type) > word.bits || v.Type == "f80" || v.Type == "f128"
}

// wideOperatorOf returns nil for an operation that has none.
func wideOperatorOf(op *mlir.Op) wideOperator {
	_, name, _ := strings.Cut(op.Name, ".")
	if !slices.Contains([]string{"icmp", "fcmp", "cmpi", "cmpf"}, name) {
		return wideOperators[name]
	}
	predicate := integer(op.Properties.Get("predicate"))
	return func(l, _ format, a, b value) value {
		var order int
		switch {
		case l.float:
			order = l.toBigFloat(a).Cmp(l.toBigFloat(b))
		case predicate < firstUnsigned:
			order = l.signedWide(a).Cmp(l.signedWide(b))
		default:
			order = a.unsigned().Cmp(b.unsigned())
		}
		return number(relationsOf(predicate, l.float) >> (order + 1) & 1)
	}
}

func computesWide(op *mlir.Op) bool {
	hasWide := slices.ContainsFunc(op.Operands, isWide) || slices.ContainsFunc(op.Results, isWide)
	return hasWide && wideOperatorOf(op) != nil
}

func (c *compiler) applyWide(op *mlir.Op, apply wideOperator) {
	const cost = 20 // in operations
	rejectFastMath(op)
	left := c.reg(op.Operands[0])
	right := c.reg(op.Operands[len(op.Operands)-1])
	from := layoutOf(op.Operands[0].Type).format
	to := layoutOf(op.Results[0].Type).format
	c.result(op, func(t *thread) value {
		t.work += cost
		return apply.onValues(from, to, t.get(left), t.get(right))
	})
}

// onValues passes on poison and dependencies.
func (o wideOperator) onValues(from, to format, a, b value) value {
	var all value
	for _, v := range []value{a, a.upper(), b, b.upper()} {
		all = all.dependingOn(v)
		if v.Undef != 0 && !from.float {
			unsupported("it computes with an integer of more than 64 bits that is not wholly initialised")
		}
	}
	if all.Poison {
		return all
	}
	return o(from, to, a, b).dependingOn(all)
}

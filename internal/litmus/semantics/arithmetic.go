package semantics

import (
	"cmp"
	"math"
	"math/bits"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the arithmetic of the arith and LLVM dialects. Undefined behaviour and poison are as in LLVM IR.

// An operator takes and gives the bits of numbers of one type. Its result is poison unless it is defined.
type operator func(l format, a, b uint64) (result uint64, defined bool)

func onBits(f func(a, b uint64) uint64) operator {
	return func(_ format, a, b uint64) (uint64, bool) { return f(a, b), true }
}

func onSigned(f func(a, b int64) int64) operator {
	return func(l format, a, b uint64) (uint64, bool) { return uint64(f(l.signed(a), l.signed(b))), true }
}

func onFloats(f func(a, b float64) float64) operator {
	return func(l format, a, b uint64) (uint64, bool) { return l.fromFloat(f(l.toFloat(a), l.toFloat(b))), true }
}

func onFloat(f func(float64) float64) operator {
	return onFloats(func(a, _ float64) float64 { return f(a) })
}

func dividing(signed bool, divide operator) operator {
	return func(l format, a, b uint64) (uint64, bool) {
		overflows := signed && l.signed(b) == -1 && a == 1<<(l.bits-1)
		if b == 0 || overflows {
			undefined("a division is by zero, or overflows")
		}
		return divide(l, a, b)
	}
}

func shifting(shift operator) operator {
	return func(l format, a, b uint64) (uint64, bool) {
		if b >= uint64(l.bits) {
			return 0, false
		}
		return shift(l, a, b)
	}
}

func ignoringNaN(pick func(a, b float64) float64) operator {
	return onFloats(func(a, b float64) float64 {
		switch {
		case math.IsNaN(a):
			return b
		case math.IsNaN(b):
			return a
		case a == b && math.Signbit(a) != math.Signbit(b):
			unsupported("maxnum and minnum may give either of 0 and -0")
		}
		return pick(a, b)
	})
}

func floorDivide(a, b int64) int64 {
	if a%b != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

func ceilDivide(a, b int64) int64 {
	if a%b != 0 {
		return floorDivide(a, b) + 1
	}
	return a / b
}

func copySign(l format, a, b uint64) (uint64, bool) {
	rejectNaN(l, b)
	return l.fromFloat(math.Copysign(l.toFloat(a), l.toFloat(b))), true
}

// operators are listed under their names in arith and in the LLVM dialect, and as atomic updates.
var operators = byName(map[string]operator{
	"addi add":        onBits(func(a, b uint64) uint64 { return a + b }),
	"subi sub":        onBits(func(a, b uint64) uint64 { return a - b }),
	"muli mul":        onBits(func(a, b uint64) uint64 { return a * b }),
	"andi and":        onBits(func(a, b uint64) uint64 { return a & b }),
	"ori or":          onBits(func(a, b uint64) uint64 { return a | b }),
	"xori xor":        onBits(func(a, b uint64) uint64 { return a ^ b }),
	"nand":            onBits(func(a, b uint64) uint64 { return ^(a & b) }),
	"maxui intr.umax": onBits(func(a, b uint64) uint64 { return max(a, b) }),
	"minui intr.umin": onBits(func(a, b uint64) uint64 { return min(a, b) }),
	"intr.usub.sat":   onBits(func(a, b uint64) uint64 { return a - min(a, b) }),
	"maxsi intr.smax": onSigned(func(a, b int64) int64 { return max(a, b) }),
	"minsi intr.smin": onSigned(func(a, b int64) int64 { return min(a, b) }),
	"intr.abs":        onSigned(func(a, _ int64) int64 { return max(a, -a) }),
	"intr.bswap": func(l format, a, _ uint64) (uint64, bool) {
		return bits.ReverseBytes64(a) >> (64 - l.bits), true
	},
	"intr.ctlz": func(l format, a, _ uint64) (uint64, bool) { return uint64(l.bits - bits.Len64(a)), true },
	"intr.cttz": func(l format, a, _ uint64) (uint64, bool) {
		return uint64(min(l.bits, bits.TrailingZeros64(a))), true
	},
	"intr.bitreverse": func(l format, a, _ uint64) (uint64, bool) { return bits.Reverse64(a) >> (64 - l.bits), true },
	"intr.uadd.sat":   func(l format, a, b uint64) (uint64, bool) { return a + min(b, l.wrap(^a)), true },
	"intr.ucmp":       onBits(func(a, b uint64) uint64 { return uint64(cmp.Compare(a, b)) }),
	"intr.scmp":       onSigned(func(a, b int64) int64 { return int64(cmp.Compare(a, b)) }),
	"intr.ctpop":      onBits(func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }),

	"divui udiv": dividing(false, onBits(func(a, b uint64) uint64 { return a / b })),
	"remui urem": dividing(false, onBits(func(a, b uint64) uint64 { return a % b })),
	"ceildivui":  dividing(false, onBits(func(a, b uint64) uint64 { return a/b + min(1, a%b) })),
	"divsi sdiv": dividing(true, onSigned(func(a, b int64) int64 { return a / b })),
	"remsi srem": dividing(true, onSigned(func(a, b int64) int64 { return a % b })),
	"floordivsi": dividing(true, onSigned(floorDivide)),
	"ceildivsi":  dividing(true, onSigned(ceilDivide)),
	"shli shl":   shifting(onBits(func(a, b uint64) uint64 { return a << b })),
	"shrui lshr": shifting(onBits(func(a, b uint64) uint64 { return a >> b })),
	"shrsi ashr": shifting(func(l format, a, b uint64) (uint64, bool) { return uint64(l.signed(a) >> b), true }),

	"addf fadd":  onFloats(func(a, b float64) float64 { return a + b }),
	"subf fsub":  onFloats(func(a, b float64) float64 { return a - b }),
	"mulf fmul":  onFloats(func(a, b float64) float64 { return a * b }),
	"divf fdiv":  onFloats(func(a, b float64) float64 { return a / b }),
	"remf frem":  onFloats(math.Mod),
	"negf fneg":  onFloats(func(a, _ float64) float64 { return -a }),
	"intr.fabs":  onFloat(math.Abs),
	"intr.pow":   exactPower,
	"intr.sqrt":  onFloat(math.Sqrt),
	"intr.floor": onFloat(math.Floor),
	"intr.ceil":  onFloat(math.Ceil),
	"intr.trunc": onFloat(math.Trunc),
	"intr.round": onFloat(math.Round),
	"intr.rint intr.nearbyint intr.roundeven": onFloat(math.RoundToEven),
	"intr.copysign":         copySign,
	"maximumf intr.maximum": onFloats(func(a, b float64) float64 { return max(a, b) }),
	"minimumf intr.minimum": onFloats(func(a, b float64) float64 { return min(a, b) }),
	"maxnumf intr.maxnum":   ignoringNaN(math.Max),
	"minnumf intr.minnum":   ignoringNaN(math.Min),
})

// byName expands a table whose keys are lists of names, separated by spaces.
func byName[T any](table map[string]T) map[string]T {
	expanded := map[string]T{}
	for names, entry := range table {
		for name := range strings.FieldsSeq(names) {
			expanded[name] = entry
		}
	}
	return expanded
}

// apply passes on poison and dependencies.
func (o operator) apply(from, to layout, a, b checker.Value) checker.Value {
	result := checker.Value{Poison: true, Deps: a.Deps.With(b.Deps)}
	if !a.Poison && !b.Poison {
		bits, defined := o(from.format, a.Bits, b.Bits)
		result.Bits = to.wrap(bits)
		result.Poison = !defined
	}
	return result
}

// movesBits has the operations in which each bit of the result comes from one bit of each operand, and so is defined
// if it is the same when the undefined bits are 0 and when they are 1. Those that are false take a shift.
var movesBits = byName(map[string]bool{
	"llvm.and llvm.or llvm.xor llvm.zext llvm.sext llvm.trunc llvm.ptrtoint llvm.inttoptr": true,
	"llvm.shl llvm.lshr llvm.ashr": false,
})

// applyToUndefined is apply for one of movesBits, on operands that may be partly uninitialised.
func (o operator) applyToUndefined(from, to format, a, b *checker.Value) checker.Value {
	result := checker.Value{Poison: true, Deps: a.Deps.With(b.Deps)}
	if a.Poison && a.Undef == 0 || b.Poison && b.Undef == 0 {
		return result
	}
	least, isDefined := o(from, a.Bits&^a.Undef, b.Bits&^b.Undef)
	most, isAlsoDefined := o(from, from.wrap(a.Bits|a.Undef), from.wrap(b.Bits|b.Undef))
	if isDefined && isAlsoDefined {
		result.Bits = to.wrap(least)
		mixed, _ := o(from, from.wrap(a.Bits|a.Undef), b.Bits&^b.Undef) // since two may cancel out in an xor
		result.Undef = to.wrap((least ^ most) | (least ^ mixed))
		result.Poison = result.Undef != 0
	}
	return result
}

func (l format) isPartlyDefined(v *checker.Value) bool { return v.Undef != 0 && l.wrap(^v.Undef) != 0 }

// pure compiles an operator over an operation's first and last operands.
func (c *compiler) pure(op *mlir.Op, o operator) {
	rejectFastMath(op)
	from := narrowFormat(op)
	to := layoutOf(op.Results[0].Type).format
	if to.isAggregate() || to.isWide() {
		unsupported("%s to the type %s is not supported", op.Name, op.Results[0].Type)
	}
	left := c.reg(op.Operands[0])
	right := c.reg(op.Operands[len(op.Operands)-1])
	result := c.reg(op.Results[0])
	movesBoth, movesFirst := movesBits[op.Name]
	c.emit(func(t *thread) {
		values := t.frame().values
		a := &values[left].Value
		b := &values[right].Value
		switch {
		case !a.Poison && !b.Poison:
			bits, defined := o(from, a.Bits, b.Bits)
			values[result].Value = checker.Value{Bits: to.wrap(bits), Poison: !defined, Deps: a.Deps.With(b.Deps)}
		case movesBoth || movesFirst && !b.Poison:
			values[result].Value = o.applyToUndefined(from, to, a, b)
		case from.isPartlyDefined(a) || from.isPartlyDefined(b): // whose defined bits may be enough
			unsupported("%s is given a value that is only partly initialised", op.Name)
		default:
			values[result].Value = checker.Value{Poison: true, Deps: a.Deps.With(b.Deps)}
		}
	})
}

// multiplyAdd compiles llvm.intr.fmuladd, which clang makes of a*b+c.
// It is supported only where it does not matter whether the product is rounded.
func (c *compiler) multiplyAdd(op *mlir.Op) {
	rejectFastMath(op)
	r := c.regs(op.Operands)
	l := layoutOf(op.Results[0].Type)
	c.result(op, func(t *thread) value {
		a := t.get(r[0]).Value
		b := t.get(r[1]).Value
		product := operators["fmul"].apply(l, l, a, b)
		x := l.toFloat(a.Bits)
		y := l.toFloat(b.Bits)
		rounded := l.toFloat(product.Bits)
		underflows := x != 0 && y != 0 && math.Abs(rounded) < 0x1p-969 // and so may what was rounded off
		if !product.Poison && (underflows || math.FMA(x, y, -rounded) != 0) {
			unsupported("llvm.intr.fmuladd may or may not round its product")
		}
		return value{Value: operators["fadd"].apply(l, l, product, t.get(r[2]).Value)}
	})
}

// For each predicate, in the order of both dialects, the relations under which it holds.
var (
	integerPredicates = strings.Fields("= <> < <= > >= < <= > >=")
	floatPredicates   = strings.Fields("- = > >= < <= <> <=> ?= ?> ?>= ?< ?<= ?<> ? ?<=>")
)

const (
	firstUnsigned = 6 // of the predicates
	unordered     = 2 // beside the results of cmp.Compare
)

// relationsOf has a bit for each result of a comparison, from less to unordered, under which the predicate holds.
func relationsOf(predicate int, float bool) (holds uint64) {
	predicates := integerPredicates
	if float {
		predicates = floatPredicates
	}
	for _, relation := range strings.TrimPrefix(predicates[predicate], "-") {
		holds |= 1 << strings.IndexRune("<=>?", relation)
	}
	return holds
}

func (c *compiler) compare(op *mlir.Op) {
	predicate := integer(op.Properties.Get("predicate"))
	l := layoutOf(op.Operands[0].Type)
	holds := relationsOf(predicate, l.float)
	c.pure(op, func(l format, a, b uint64) (uint64, bool) {
		order := cmp.Compare(a, b)
		if l.float {
			order = cmp.Compare(l.toFloat(a), l.toFloat(b))
			if math.IsNaN(l.toFloat(a)) || math.IsNaN(l.toFloat(b)) {
				order = unordered
			}
		} else if predicate < firstUnsigned {
			order = cmp.Compare(l.signed(a), l.signed(b))
		}
		return holds >> (order + 1) & 1, true
	})
}

func (c *compiler) selectValue(op *mlir.Op) {
	rejectFastMath(op)
	r := c.regs(op.Operands)
	c.result(op, func(t *thread) value {
		condition := t.get(r[0])
		chosen := t.get(r[2])
		if condition.Bits&1 != 0 {
			chosen = t.get(r[1])
		}
		return chosen.dependingOn(condition)
	})
}

func init() {
	for name, o := range operators {
		define("arith."+name+" llvm."+name, func(c *compiler, op *mlir.Op) {
			c.pure(op, withPoisonFlags(name, op, withOverflowFlags(name, op, o)))
		})
	}
	define("arith.cmpi arith.cmpf llvm.icmp llvm.fcmp", (*compiler).compare)
	define("llvm.intr.fmuladd", (*compiler).multiplyAdd)
	define("arith.select llvm.select", (*compiler).selectValue)
}

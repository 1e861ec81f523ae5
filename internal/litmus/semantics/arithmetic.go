package semantics

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// An operator takes and gives the bits of numbers of one type. Its result is poison unless it is defined.
type operator func(l layout, a, b uint64) (result uint64, defined bool)

func onBits(f func(a, b uint64) uint64) operator {
	return func(_ layout, a, b uint64) (uint64, bool) { return f(a, b), true }
}

func onSigned(f func(a, b int64) int64) operator {
	return func(l layout, a, b uint64) (uint64, bool) { return uint64(f(l.signed(a), l.signed(b))), true }
}

func onReals(f func(a, b float64) float64) operator {
	return func(l layout, a, b uint64) (uint64, bool) { return l.fromReal(f(l.real(a), l.real(b))), true }
}

func dividing(signed bool, divide operator) operator {
	return func(l layout, a, b uint64) (uint64, bool) {
		if b == 0 || signed && l.signed(b) == -1 && a == 1<<(l.bits-1) {
			undefined("a division is by zero, or overflows")
		}
		return divide(l, a, b)
	}
}

func shifting(shift operator) operator {
	return func(l layout, a, b uint64) (uint64, bool) {
		if b >= uint64(l.bits) {
			return 0, false
		}
		return shift(l, a, b)
	}
}

func ignoringNaN(pick func(a, b float64) float64) operator {
	return onReals(func(a, b float64) float64 {
		if math.IsNaN(a) {
			return b
		} else if math.IsNaN(b) {
			return a
		}
		if a == b && math.Signbit(a) != math.Signbit(b) {
			unsupported("maxnum and minnum may give either of 0 and -0")
		}
		return pick(a, b)
	})
}

func floorDivide(a, b int64) int64 {
	if a%b != 0 && a < 0 != (b < 0) {
		return a/b - 1
	}
	return a / b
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
	"intr.ctpop":      onBits(func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }),

	"divui udiv": dividing(false, onBits(func(a, b uint64) uint64 { return a / b })),
	"remui urem": dividing(false, onBits(func(a, b uint64) uint64 { return a % b })),
	"ceildivui":  dividing(false, onBits(func(a, b uint64) uint64 { return a/b + min(1, a%b) })),
	"divsi sdiv": dividing(true, onSigned(func(a, b int64) int64 { return a / b })),
	"remsi srem": dividing(true, onSigned(func(a, b int64) int64 { return a % b })),
	"floordivsi": dividing(true, onSigned(floorDivide)),
	"ceildivsi":  dividing(true, onSigned(func(a, b int64) int64 { return floorDivide(a, b) + min(1, max(a%b, -(a%b))) })),
	"shli shl":   shifting(onBits(func(a, b uint64) uint64 { return a << b })),
	"shrui lshr": shifting(onBits(func(a, b uint64) uint64 { return a >> b })),
	"shrsi ashr": shifting(func(l layout, a, b uint64) (uint64, bool) { return uint64(l.signed(a) >> b), true }),

	"addf fadd":             onReals(func(a, b float64) float64 { return a + b }),
	"subf fsub":             onReals(func(a, b float64) float64 { return a - b }),
	"mulf fmul":             onReals(func(a, b float64) float64 { return a * b }),
	"divf fdiv":             onReals(func(a, b float64) float64 { return a / b }),
	"remf frem":             onReals(math.Mod),
	"negf fneg":             onReals(func(a, _ float64) float64 { return -a }),
	"intr.fabs":             onReals(func(a, _ float64) float64 { return math.Abs(a) }),
	"intr.copysign":         copySign,
	"maximumf intr.maximum": onReals(func(a, b float64) float64 { return max(a, b) }),
	"minimumf intr.minimum": onReals(func(a, b float64) float64 { return min(a, b) }),
	"maxnumf intr.maxnum":   ignoringNaN(math.Max),
	"minnumf intr.minnum":   ignoringNaN(math.Min),
})

func byName[T any](table map[string]T) map[string]T {
	spelt := map[string]T{}
	for names, entry := range table {
		for name := range strings.FieldsSeq(names) {
			spelt[name] = entry
		}
	}
	return spelt
}

// apply passes on poison and dependencies.
func (o operator) apply(from, to layout, a, b checker.Value) checker.Value {
	result := checker.Value{Poison: true, Deps: a.Deps.With(b.Deps)}
	if !a.Poison && !b.Poison {
		bits, defined := o(from, a.Bits, b.Bits)
		result.Bits = to.wrap(bits)
		result.Poison = !defined
	}
	return result
}

// pure compiles an operator over an operation's first and last operands.
func (c *compiler) pure(op *mlir.Op, o operator) {
	refuseFastMath(op)
	from := layoutOf(op.Operands[0].Type)
	to := layoutOf(op.Results[0].Type)
	a := c.reg(op.Operands[0])
	b := c.reg(op.Operands[len(op.Operands)-1])
	c.result(op, func(t *thread) value { return value{Value: o.apply(from, to, t.get(a).Value, t.get(b).Value)} })
}

func refuseFastMath(op *mlir.Op) {
	if flags := op.Properties.Get("fastmath") + op.Properties.Get("fastmathFlags"); flags != "" && !strings.Contains(flags, "<none>") {
		unsupported("fast-math flags leave a result open")
	}
}

// multiplyAdd compiles llvm.intr.fmuladd, which clang makes of a*b+c. Where it matters whether the product is rounded, the result is open.
func (c *compiler) multiplyAdd(op *mlir.Op) {
	refuseFastMath(op)
	r := c.regs(op.Operands)
	l := layoutOf(op.Results[0].Type)
	c.result(op, func(t *thread) value {
		a := t.get(r[0]).Value
		b := t.get(r[1]).Value
		product := operators["fmul"].apply(l, l, a, b)
		x := l.real(a.Bits)
		y := l.real(b.Bits)
		rounded := l.real(product.Bits)
		underflows := x != 0 && y != 0 && math.Abs(rounded) < 0x1p-969 // and so may what was rounded off
		if !product.Poison && (underflows || math.FMA(x, y, -rounded) != 0) {
			unsupported("llvm.intr.fmuladd may or may not round its product")
		}
		return value{Value: operators["fadd"].apply(l, l, product, t.get(r[2]).Value)}
	})
}

var exactly = byName(map[string]func(z, x, y *big.Int) *big.Int{
	"addi add": (*big.Int).Add, "subi sub": (*big.Int).Sub, "muli mul": (*big.Int).Mul,
	"shli shl": func(z, x, y *big.Int) *big.Int { return z.Lsh(x, uint(y.Uint64())) },
})

func overflowFlags(op *mlir.Op) (nsw, nuw bool) {
	flags := op.Properties.Get("overflowFlags")
	return strings.Contains(flags, "nsw") || flags == "1 : i32" || flags == "3 : i32", strings.Contains(flags, "nuw") || flags == "2 : i32" || flags == "3 : i32"
}

// keepingPromises makes poison of a result that breaks exact, disjoint, nneg or is_int_min_poison,
// or a truncation's nsw or nuw.
func keepingPromises(name string, op *mlir.Op, o operator) operator {
	var holds func(l layout, a, b, result uint64) bool
	switch nsw, nuw := overflowFlags(op); {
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

// withoutWrapping makes poison of a result that breaks the operation's nsw or nuw.
func withoutWrapping(name string, op *mlir.Op, o operator) operator {
	signed, unsigned := overflowFlags(op)
	if exactly[name] == nil || !signed && !unsigned {
		return o
	}
	return func(l layout, a, b uint64) (uint64, bool) {
		result, defined := o(l, a, b)
		keeps := func(widen func(uint64) *big.Int) bool {
			return exactly[name](new(big.Int), widen(a), widen(b)).Cmp(widen(l.wrap(result))) == 0
		}
		return result, defined && (!signed || keeps(func(bits uint64) *big.Int { return big.NewInt(l.signed(bits)) })) &&
			(!unsigned || keeps(func(bits uint64) *big.Int { return new(big.Int).SetUint64(bits) }))
	}
}

// A conversion gives the operator that makes a number of that type.
type conversion func(to layout) operator

func toInteger(least, beyond func(bits int) float64) conversion {
	return func(to layout) operator {
		return func(l layout, a, _ uint64) (uint64, bool) {
			x := math.Trunc(l.real(a))
			if x < 0 {
				return uint64(int64(x)), x >= least(to.bits)
			}
			return uint64(x), x < beyond(to.bits)
		}
	}
}

func toReal[Integer int64 | uint64](read func(layout, uint64) Integer) conversion {
	return func(to layout) operator {
		return func(l layout, a, _ uint64) (uint64, bool) {
			if to.bits == 32 { // straight, or it would be rounded twice
				return uint64(math.Float32bits(float32(read(l, a)))), true
			}
			return to.fromReal(float64(read(l, a))), true
		}
	}
}

// refuseNaN stops where a NaN's bits would show, since constant folding and processors make different ones.
func refuseNaN(l layout, bits uint64) {
	if l.float && math.IsNaN(l.real(bits)) {
		unsupported("it looks at the bits of a NaN, which are not specified")
	}
}

func copySign(l layout, a, b uint64) (uint64, bool) {
	refuseNaN(l, b)
	return l.fromReal(math.Copysign(l.real(a), l.real(b))), true
}

func power(bits int) float64 { return math.Ldexp(1, bits) }

var conversions = byName(map[string]conversion{
	"extui zext trunci trunc index_castui ptrtoint inttoptr": func(layout) operator { return onBits(func(a, _ uint64) uint64 { return a }) },
	"bitcast": func(layout) operator {
		return func(l layout, a, _ uint64) (uint64, bool) {
			refuseNaN(l, a)
			return a, true
		}
	},
	"extsi sext index_cast": func(layout) operator { return onSigned(func(a, _ int64) int64 { return a }) },
	"extf fpext truncf fptrunc": func(to layout) operator {
		return func(l layout, a, _ uint64) (uint64, bool) { return to.fromReal(l.real(a)), true }
	},
	"sitofp": toReal(layout.signed),
	"uitofp": toReal(layout.wrap),
	"fptosi": toInteger(func(bits int) float64 { return -power(bits - 1) }, func(bits int) float64 { return power(bits - 1) }),
	"fptoui": toInteger(func(int) float64 { return 0 }, power),
})

// saturating converts as llvm.fptosi.sat and llvm.fptoui.sat do: what is out of range becomes the nearest integer
// that is not, and NaN becomes zero.
func saturating(to layout, signed bool) operator {
	convert := conversions["fptoui"](to)
	least := uint64(0)
	largest := to.wrap(math.MaxUint64)
	if signed {
		convert = conversions["fptosi"](to)
		least = 1 << (to.bits - 1)
		largest = largest >> 1
	}
	return func(l layout, a, _ uint64) (uint64, bool) {
		switch result, inRange := convert(l, a, a); {
		case math.IsNaN(l.real(a)):
			return 0, true
		case inRange:
			return result, true
		case l.real(a) < 0:
			return least, true
		}
		return largest, true
	}
}

// intrinsic compiles a call of one that the LLVM dialect has no operation for. Its name may end with its types.
func (c *compiler) intrinsic(op *mlir.Op) {
	name := strings.Trim(op.Properties.Get("intrin"), `"`)
	signed := strings.HasPrefix(name, "llvm.fptosi.sat")
	unsigned := strings.HasPrefix(name, "llvm.fptoui.sat")
	if !signed && !unsigned || len(op.Operands) != 1 || len(op.Results) != 1 {
		unsupported("the intrinsic %s is not supported", name)
	}
	c.pure(op, saturating(layoutOf(op.Results[0].Type), signed))
}

// For each predicate, in the order of both dialects, the relations under which it holds.
var (
	integerPredicates = strings.Fields("= <> < <= > >= < <= > >=")
	floatPredicates   = strings.Fields("- = > >= < <= <> <=> ?= ?> ?>= ?< ?<= ?<> ? ?<=>")
)

func (c *compiler) compare(op *mlir.Op) {
	const firstUnsigned = 6
	predicate := integer(op.Properties.Get("predicate"))
	c.pure(op, func(l layout, a, b uint64) (uint64, bool) {
		predicates := integerPredicates
		order := cmp.Compare(a, b)
		if l.float {
			predicates, order = floatPredicates, cmp.Compare(l.real(a), l.real(b))
			if math.IsNaN(l.real(a)) || math.IsNaN(l.real(b)) {
				order = 2
			}
		} else if predicate < firstUnsigned {
			order = cmp.Compare(l.signed(a), l.signed(b))
		}
		return uint64(strings.Count(predicates[predicate], "<=>?"[order+1:order+2])), true
	})
}

func constantOf(op *mlir.Op) value {
	attribute := op.Properties.Get("value")
	result := op.Results[0]
	digits, _, _ := strings.Cut(attribute, " :")
	if x, ok := new(big.Int).SetString(digits, 10); ok && isWide(result) {
		return fromWide(x, widthOf(result.Type))
	}
	return number(literal(attribute, layoutOf(result.Type)))
}

func init() {
	for name, o := range operators {
		define("arith."+name+" llvm."+name, func(c *compiler, op *mlir.Op) {
			c.pure(op, keepingPromises(name, op, withoutWrapping(name, op, o)))
		})
	}
	for name, convert := range conversions {
		define("arith."+name+" llvm."+name, func(c *compiler, op *mlir.Op) {
			c.pure(op, keepingPromises(name, op, convert(layoutOf(op.Results[0].Type))))
		})
	}
	define("arith.cmpi arith.cmpf llvm.icmp llvm.fcmp", (*compiler).compare)
	define("llvm.intr.fmuladd", (*compiler).multiplyAdd)
	define("arith.constant", func(c *compiler, op *mlir.Op) { c.give(op, c.constant(constantOf(op))) })
	// Importing puts these at a function's start, needed or not, so one that is not supported stops only its users.
	define("llvm.mlir.constant", func(c *compiler, op *mlir.Op) {
		var constant value
		if catch(func() { constant = constantOf(op) }) == nil {
			c.result(op, func(*thread) value { return constant })
		}
	})
	define("llvm.mlir.zero", func(c *compiler, op *mlir.Op) { c.result(op, func(*thread) value { return value{} }) })
	define("llvm.mlir.poison llvm.mlir.undef ub.poison", func(c *compiler, op *mlir.Op) { c.result(op, func(*thread) value { return poison }) })
	define("llvm.freeze", func(c *compiler, op *mlir.Op) {
		from := c.reg(op.Operands[0])
		c.result(op, func(t *thread) value { return t.program.freeze(t.get(from)) })
	})
	define("llvm.call_intrinsic", (*compiler).intrinsic)
	define("arith.select llvm.select", func(c *compiler, op *mlir.Op) {
		refuseFastMath(op)
		r := c.regs(op.Operands)
		c.result(op, func(t *thread) value {
			condition := t.get(r[0])
			chosen := t.get(r[2-condition.Bits&1])
			chosen.Poison, chosen.Deps = chosen.Poison || condition.Poison, chosen.Deps.With(condition.Deps)
			return chosen
		})
	})
	define("llvm.extractvalue", func(c *compiler, op *mlir.Op) {
		whole := c.reg(op.Operands[0])
		position := integers(op.Properties.Get("position"))
		c.result(op, func(t *thread) value {
			v := t.get(whole)
			for _, i := range position {
				v = v.part(i)
			}
			return v
		})
	})
	define("llvm.insertvalue", func(c *compiler, op *mlir.Op) {
		r := c.regs(op.Operands)
		l := layoutOf(op.Results[0].Type)
		position := integers(op.Properties.Get("position"))
		c.result(op, func(t *thread) value { return inserted(t.get(r[0]), l, position, t.get(r[1])) })
	})
}

func (p *Module) freeze(v value) value {
	p.FreezesPoison = p.FreezesPoison || v.Poison
	v.Poison = false
	if v.parts != nil {
		parts := make([]value, len(*v.parts))
		for i, part := range *v.parts {
			parts[i] = p.freeze(part)
		}
		v.parts = &parts
	}
	return v
}

// maxParts keeps an aggregate in registers small.
const maxParts = 256

func inserted(whole value, l layout, position []int, part value) value {
	if len(position) == 0 {
		return part
	}
	if l.length() > maxParts {
		unsupported("an aggregate has more than %d parts", maxParts)
	}
	parts := make([]value, l.length())
	for i := range parts {
		parts[i] = whole.part(i)
	}
	member, _ := l.member(position[0])
	parts[position[0]] = inserted(parts[position[0]], member, position[1:], part)
	return aggregate(parts...)
}

package semantics

import (
	"math"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// A conversion gives the operator that makes a number of that type.
type conversion func(to format) operator

// toUnsigned converts a float. The result is poison if it is out of range.
func toUnsigned(to format) operator { return toInteger(0, math.Ldexp(1, to.bits)) }

func toSigned(to format) operator {
	limit := math.Ldexp(1, to.bits-1)
	return toInteger(-limit, limit)
}

func toInteger(least, beyond float64) operator {
	return func(l format, a, _ uint64) (uint64, bool) {
		x := math.Trunc(l.toFloat(a))
		if x < 0 {
			return uint64(int64(x)), x >= least
		}
		return uint64(x), x < beyond
	}
}

func integerToFloat[Integer int64 | uint64](read func(format, uint64) Integer) conversion {
	return func(to format) operator {
		return func(l format, a, _ uint64) (uint64, bool) {
			if to.bits == 32 { // straight, or it would be rounded twice
				return uint64(math.Float32bits(float32(read(l, a)))), true
			}
			return to.fromFloat(float64(read(l, a))), true
		}
	}
}

// rejectNaN stops where a NaN's bits would show, since constant folding and processors make different ones.
func rejectNaN(l format, bits uint64) {
	if l.float && math.IsNaN(l.toFloat(bits)) {
		unsupported("it looks at the bits of a NaN, which are not specified")
	}
}

var conversions = byName(map[string]conversion{
	"extui zext trunci trunc index_castui ptrtoint inttoptr": func(format) operator {
		return onBits(func(a, _ uint64) uint64 { return a })
	},
	"bitcast": func(format) operator {
		return func(l format, a, _ uint64) (uint64, bool) {
			rejectNaN(l, a)
			return a, true
		}
	},
	"extsi sext index_cast": func(format) operator { return onSigned(func(a, _ int64) int64 { return a }) },
	"extf fpext truncf fptrunc": func(to format) operator {
		return func(l format, a, _ uint64) (uint64, bool) { return to.fromFloat(l.toFloat(a)), true }
	},
	"sitofp": integerToFloat(format.signed),
	"uitofp": integerToFloat(format.wrap),
	"fptosi": toSigned,
	"fptoui": toUnsigned,
})

// saturating converts as llvm.fptosi.sat and llvm.fptoui.sat do: what is out of range becomes the nearest integer
// that is not, and NaN becomes zero.
func saturating(to format, signed bool) operator {
	convert := toUnsigned(to)
	least := uint64(0)
	largest := to.wrap(math.MaxUint64)
	if signed {
		convert = toSigned(to)
		least = 1 << (to.bits - 1)
		largest >>= 1
	}
	return func(l format, a, _ uint64) (uint64, bool) {
		result, inRange := convert(l, a, a)
		switch {
		case math.IsNaN(l.toFloat(a)):
			return 0, true
		case inRange:
			return result, true
		case l.toFloat(a) < 0:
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
	isUnary := len(op.Operands) == 1 && len(op.Results) == 1
	if !isUnary || !signed && !unsigned {
		unsupported("the intrinsic %s is not supported", name)
	}
	if isWide(op.Operands[0]) || isWide(op.Results[0]) {
		c.applyWide(op, wideSaturating(signed))
		return
	}
	c.pure(op, saturating(layoutOf(op.Results[0].Type).format, signed))
}

// expose notes that an address has become a number, which the program could print.
func (c *compiler) expose(pointer register) {
	c.emit(func(t *thread) {
		if id := t.get(pointer).Bits >> offsetBits; id < uint64(len(t.module.objects)) {
			t.module.objects[id].isExposed = true
		}
	})
}

func init() {
	for name, convert := range conversions {
		define("arith."+name+" llvm."+name, func(c *compiler, op *mlir.Op) {
			to := layoutOf(op.Results[0].Type).format
			if name == "ptrtoint" && c.IsProgram {
				c.expose(c.reg(op.Operands[0]))
			}
			c.pure(op, withPoisonFlags(name, op, convert(to)))
		})
	}
	define("llvm.call_intrinsic", (*compiler).intrinsic)
}

package semantics

import (
	"math"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has LLVM's intrinsics that are no operator: they take three operands, or give two results.

func init() {
	for _, name := range []string{"add", "sub", "mul"} {
		define("llvm.intr.s"+name+".with.overflow", func(c *compiler, op *mlir.Op) { c.withOverflow(op, name, true) })
		define("llvm.intr.u"+name+".with.overflow", func(c *compiler, op *mlir.Op) { c.withOverflow(op, name, false) })
	}
	defineTernary("llvm.intr.fshl", func(l format, upper, lower, by uint64) uint64 {
		by %= uint64(l.bits)
		return upper<<by | lower>>(uint64(l.bits)-by)
	})
	defineTernary("llvm.intr.fshr", func(l format, upper, lower, by uint64) uint64 {
		by %= uint64(l.bits)
		return upper<<(uint64(l.bits)-by) | lower>>by
	})
	defineTernary("llvm.intr.fma", func(l format, a, b, addend uint64) uint64 {
		if l.bits != 64 {
			unsupported("llvm.intr.fma is supported only for f64")
		}
		return l.fromFloat(math.FMA(l.toFloat(a), l.toFloat(b), l.toFloat(addend)))
	})
	define("llvm.intr.expect", func(c *compiler, op *mlir.Op) { c.setResults(op, c.reg(op.Operands[0])) })
}

// narrowFormat returns the type of an operation's first operand.
func narrowFormat(op *mlir.Op) format {
	l := layoutOf(op.Operands[0].Type)
	if l.isAggregate() || l.isWide() {
		unsupported("%s of the type %s is not supported", op.Name, op.Operands[0].Type)
	}
	return l.format
}

func defineTernary(name string, apply func(l format, a, b, c uint64) uint64) {
	define(name, func(c *compiler, op *mlir.Op) {
		rejectFastMath(op)
		l := narrowFormat(op)
		r := c.regs(op.Operands)
		c.result(op, func(t *thread) value {
			v := t.all(r)
			result := number(l.wrap(apply(l, v[0].Bits, v[1].Bits, v[2].Bits)))
			return result.dependingOn(v[0]).dependingOn(v[1]).dependingOn(v[2])
		})
	})
}

func (c *compiler) withOverflow(op *mlir.Op, name string, signed bool) {
	l := narrowFormat(op)
	r := c.regs(op.Operands)
	c.result(op, func(t *thread) value {
		a := t.get(r[0])
		b := t.get(r[1])
		result, _ := operators[name](l, a.Bits, b.Bits)
		asSigned, asUnsigned := overflows[name](l, a.Bits, b.Bits, l.wrap(result))
		overflowed := signed && asSigned || !signed && asUnsigned
		return aggregate(number(l.wrap(result)), boolean(overflowed)).dependingOn(a).dependingOn(b)
	})
}

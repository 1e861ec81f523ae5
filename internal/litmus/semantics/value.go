package semantics

import (
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has values, and the operations that make them or take them apart without computing.

// A value is a number or a pointer, or else has parts. A memref is its LLVM descriptor.
// Parts are shared, so they are never changed.
type value struct {
	checker.Value
	parts *[]value
}

func number(bits uint64) value       { return value{Value: checker.Value{Bits: bits}} }
func aggregate(parts ...value) value { return value{parts: &parts} }

func boolean(holds bool) value {
	if holds {
		return number(1)
	}
	return number(0)
}

var (
	poison = value{Value: checker.Value{Poison: true}}
	undef  = value{Value: checker.Value{Poison: true, Undef: ^uint64(0)}} // what uninitialised memory holds
)

func (v value) part(i int) value {
	if v.parts == nil {
		return v // of an aggregate that is all poison, or all zero
	}
	return (*v.parts)[i].dependingOn(v)
}

// dependingOn adds the other value's poison and dependencies.
func (v value) dependingOn(other value) value {
	if other.Poison {
		v.Poison = true
		v.Undef = 0
	}
	v.Deps = v.Deps.With(other.Deps)
	return v
}

func constantOf(op *mlir.Op) value {
	l := layoutOf(op.Results[0].Type)
	attribute := op.Properties.Get("value")
	if l.isAggregate() {
		return decoded(bytesOf(attribute, l), l)
	}
	return scalarOf(attribute, l)
}

func init() {
	define("arith.constant", func(c *compiler, op *mlir.Op) { c.preset(op, constantOf(op)) })
	// Importing puts these at a function's start, needed or not, so one that is not supported stops only its users.
	define("llvm.mlir.constant", func(c *compiler, op *mlir.Op) {
		c.unreadable[op.Results[0]] = catch(func() { c.preset(op, constantOf(op)) })
	})
	define("llvm.mlir.zero", func(c *compiler, op *mlir.Op) { c.preset(op, value{}) })
	define("llvm.mlir.poison ub.poison", func(c *compiler, op *mlir.Op) { c.preset(op, poison) })
	define("llvm.mlir.undef", func(c *compiler, op *mlir.Op) { c.preset(op, undef) })
	define("llvm.freeze", func(c *compiler, op *mlir.Op) {
		from := c.reg(op.Operands[0])
		c.result(op, func(t *thread) value { return t.module.freeze(t.get(from)) })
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

// freeze takes one value for poison, where LLVM may take any, and notes that it did.
func (m *Module) freeze(v value) value {
	m.FreezesPoison = m.FreezesPoison || v.Poison
	v.Poison = false
	v.Undef = 0
	if v.parts != nil {
		parts := make([]value, len(*v.parts))
		for i, part := range *v.parts {
			parts[i] = m.freeze(part)
		}
		v.parts = &parts
	}
	return v
}

// maxParts keeps an aggregate in registers small.
const maxParts = 2048

func partsOf(l *layout) int {
	if l.length() > maxParts {
		unsupported("an aggregate has more than %d parts", maxParts)
	}
	return l.length()
}

// inserted returns a copy of the aggregate, with the part at that position.
func inserted(whole value, l layout, position []int, part value) value {
	if len(position) == 0 {
		return part
	}
	parts := make([]value, partsOf(&l))
	for i := range parts {
		parts[i] = whole.part(i)
	}
	member, _ := l.member(position[0])
	parts[position[0]] = inserted(parts[position[0]], member, position[1:], part)
	return aggregate(parts...)
}

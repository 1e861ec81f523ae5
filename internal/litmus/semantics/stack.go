package semantics

import (
	"math"
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the variables of llvm.alloca. Unoptimised code keeps everything in those, so the ones
// that no other thread can reach live in registers, as after mem2reg.

// A stackSlot is a thread's newest variable in memory. Slots are shared, so they are never changed.
type stackSlot struct {
	pointer value
	size    uint64
	depth   int
	below   *stackSlot
}

func (s *stackSlot) height() int {
	if s == nil {
		return 0
	}
	return s.depth
}

// push returns a variable that lives until the function returns. The next call may get the same one again.
func (t *thread) push(size, element uint64) value {
	depth := t.stack.height() + 1
	pointer := t.objectFrom(origin{maker: t.id, serial: depth, size: size, line: t.line(), storage: onStack}, element)
	t.stack = &stackSlot{pointer: pointer, size: size, depth: depth, below: t.stack}
	return pointer
}

// popStack ends the variables above a slot. That counts as a write, so a task that outlives one is found to race.
func (t *thread) popStack(to *stackSlot) {
	for ; t.stack.height() > to.height(); t.stack = t.stack.below {
		t.work += int(t.stack.size / word.size * accessCost)
		t.memory.Fill(t.stack.pointer.Bits, t.stack.size, undef.Value, t.line())
	}
}

func init() {
	define("llvm.alloca", func(c *compiler, op *mlir.Op) {
		count := c.reg(op.Operands[0])
		l := layoutOf(mlir.Type(op.Properties.Get("elem_type")))
		element := l.innermost().size
		if c.promoted[op.Results[0]] {
			c.result(op, func(*thread) value { return undef })
			return
		}
		c.result(op, func(t *thread) value { return t.push(min(t.branchOn(count), math.MaxInt32)*l.size, element) })
	})
	define("llvm.intr.stacksave", func(c *compiler, op *mlir.Op) {
		c.result(op, func(t *thread) value { return number(uint64(t.stack.height())) })
	})
	define("llvm.intr.stackrestore", func(c *compiler, op *mlir.Op) {
		saved := c.reg(op.Operands[0])
		c.emit(func(t *thread) { t.popStack(&stackSlot{depth: int(uint32(t.branchOn(saved)))}) })
	})
}

// promotable returns a function's allocas of one number that are only loaded and stored, plainly and in their own
// region.
func promotable(function *mlir.Op) map[*mlir.Value]bool {
	promoted := map[*mlir.Value]bool{}
	for op := range function.All() {
		if op.Name == "llvm.alloca" && isOne(op.Operands[0]) {
			promoted[op.Results[0]] = true
		}
	}
	for op := range function.All() {
		for i, operand := range op.Operands {
			if promoted[operand] && !keepsPrivate(op, i) {
				delete(promoted, operand)
			}
		}
	}
	return promoted
}

func isOne(v *mlir.Value) bool {
	return v.Def != nil && v.Def.Name == "llvm.mlir.constant" &&
		slices.Contains([]string{"1 : i32", "1 : i64", "1 : index"}, v.Def.Properties.Get("value"))
}

// keepsPrivate reports whether a register can stand for the alloca that is the operation's operand.
func keepsPrivate(op *mlir.Op, operand int) bool {
	alloca := op.Operands[operand].Def
	var accessed mlir.Type
	switch {
	case op.Name == "llvm.intr.lifetime.start" || op.Name == "llvm.intr.lifetime.end":
		return true
	case op.Name == "llvm.load":
		accessed = op.Results[0].Type
	case op.Name == "llvm.store" && operand == 1:
		accessed = op.Operands[0].Type
	}
	return string(accessed) == alloca.Properties.Get("elem_type") && op.Block.Region == alloca.Block.Region &&
		llvmOrder(op, "ordering") == checker.Plain
}

// assign compiles a store to a promoted variable. Like any store, it uses the value.
func (c *compiler) assign(variable, stored register) {
	c.emit(func(t *thread) {
		values := t.frame().values
		values[variable] = values[stored]
		t.control.Plain |= values[stored].Deps.Plain
	})
}

// copyByValue gives a function its own copy of each parameter that is llvm.byval.
func (c *compiler) copyByValue(function *mlir.Op) {
	for i, attributes := range split(inside(function.Properties.Get("arg_attrs"))) {
		for _, entry := range split(inside(attributes)) {
			if name, passed := nameAndValue(entry); name == "llvm.byval" {
				size := layoutOf(mlir.Type(passed)).size
				param := c.params[i]
				c.emit(func(t *thread) {
					own := t.push(size, 0)
					t.copyBytes(own, t.get(param), size)
					t.set(param, own)
				})
			}
		}
	}
}

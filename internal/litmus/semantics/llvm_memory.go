package semantics

import (
	"math"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the LLVM dialect's operations on memory.

// llvmOrders are numbered as llvm::AtomicOrdering is. Unordered counts as relaxed.
var llvmOrders = []checker.Order{
	0: checker.Plain,
	1: checker.Relaxed,
	2: checker.Relaxed,
	4: checker.Acquire,
	5: checker.Release,
	6: checker.AcqRel,
	7: checker.SeqCst,
}

func llvmOrder(op *mlir.Op, property string) checker.Order {
	if !op.Properties.Has(property) || op.Properties.Get("syncscope") == `"singlethread"` {
		return checker.Plain
	}
	return llvmOrders[integer(op.Properties.Get(property))]
}

// llvmUpdates has the operator for each bin_op of llvm.atomicrmw.
var llvmUpdates = strings.Fields("xchg add sub and nand or xor maxsi minsi maxui minui fadd fsub maxnumf minnumf")

func init() {
	define("llvm.mlir.addressof", func(c *compiler, op *mlir.Op) {
		c.unreadable[op.Results[0]] = catch(func() { c.preset(op, c.global(symbol(op.Properties.Get("global_name")))) })
	})
	define("llvm.getelementptr", (*compiler).elementPointer)
	define("llvm.load", (*compiler).llvmLoad)
	define("llvm.store", (*compiler).llvmStore)
	define("llvm.fence", func(c *compiler, op *mlir.Op) {
		c.act(checker.Action{Kind: checker.Fence, Order: llvmOrder(op, "ordering")})
	})
	define("llvm.atomicrmw", (*compiler).llvmUpdate)
	define("llvm.cmpxchg", (*compiler).compareAndSwap)
	define("llvm.intr.memset", func(c *compiler, op *mlir.Op) {
		r := c.regs(op.Operands)
		c.emit(func(t *thread) { t.fill(t.get(r[0]), t.branchOn(r[2]), t.get(r[1])) })
	})
	define("llvm.intr.memcpy llvm.intr.memmove", func(c *compiler, op *mlir.Op) {
		r := c.regs(op.Operands)
		mayOverlap := op.Name == "llvm.intr.memmove"
		c.emit(func(t *thread) { t.memcpy(t.get(r[0]), t.get(r[1]), t.branchOn(r[2]), mayOverlap) })
	})
	define("llvm.intr.assume", func(c *compiler, op *mlir.Op) {
		holds := c.reg(op.Operands[0])
		c.emit(func(t *thread) {
			if v := t.get(holds); v.Bits == 0 && !v.Poison {
				undefined("what llvm.intr.assume is given does not hold")
			}
		})
	})
	define("llvm.intr.lifetime.start llvm.intr.lifetime.end llvm.intr.experimental.noalias.scope.decl "+
		"llvm.intr.dbg.declare llvm.intr.dbg.value llvm.intr.dbg.label",
		func(*compiler, *mlir.Op) {})
}

func (t *thread) memcpy(to, from value, size uint64, mayOverlap bool) {
	if apart := max(to.Bits, from.Bits) - min(to.Bits, from.Bits); !mayOverlap && apart > 0 && apart < size {
		undefined("the two ranges of a memcpy overlap")
	}
	t.copyBytes(to, from, size)
}

func (c *compiler) llvmLoad(op *mlir.Op) {
	pointer := c.reg(op.Operands[0])
	l := layoutOf(op.Results[0].Type)
	order := llvmOrder(op, "ordering")
	switch {
	case c.promoted[op.Operands[0]]:
		loaded := c.reg(op.Results[0])
		c.emit(func(t *thread) {
			values := t.frame().values
			values[loaded] = values[pointer]
		})
	case c.IsLLVMIR && order == checker.Plain && !c.used[op.Results[0]]: // it may race, so check just the address
		c.emit(func(t *thread) { t.check(checker.Read, t.get(pointer), l.size) })
	default:
		c.loadInto(c.reg(op.Results[0]), pointer, l, order)
	}
}

func (c *compiler) llvmStore(op *mlir.Op) {
	stored := c.reg(op.Operands[0])
	pointer := c.reg(op.Operands[1])
	l := layoutOf(op.Operands[0].Type)
	order := llvmOrder(op, "ordering")
	load := op.Operands[0].Def
	isCopy := order == checker.Plain && load != nil && load.Name == "llvm.load" &&
		load.Operands[0] != op.Operands[1] && !c.promoted[load.Operands[0]]
	switch {
	case c.promoted[op.Operands[1]]:
		c.assign(pointer, stored)
	case isCopy && c.IsProgram:
		// For copyin, Flang has the primary thread copy its variable onto itself, while the others read it.
		source := c.reg(load.Operands[0])
		c.emit(func(t *thread) {
			if t.get(pointer).Bits != t.get(source).Bits || !t.holds(t.get(pointer), &l, t.get(stored)) {
				t.writeAs(t.get(pointer), &l, t.get(stored))
			}
		})
	default:
		c.store(pointer, stored, l, order)
	}
}

// holds reports whether memory has that value, which counts as a use of it.
func (t *thread) holds(pointer value, l *layout, v value) bool {
	now := t.readAs(pointer, l)
	t.control = t.control.With(now.Deps)
	return now.hash(0) == v.hash(0)
}

// accumulating has the updates that give the same result in any order. Those of one number commute with each other too.
var accumulating = byName(map[string]uint8{
	"add sub": 0, "and": 1, "or": 2, "xor": 3, "maxsi": 4, "minsi": 5, "maxui": 6, "minui": 7,
})

func (c *compiler) llvmUpdate(op *mlir.Op) {
	l := layoutOf(op.Results[0].Type)
	order := max(checker.Relaxed, llvmOrder(op, "ordering"))
	name := enumCase(llvmUpdates, op.Properties.Get("bin_op"))
	pointer := c.reg(op.Operands[0])
	operand := c.reg(op.Operands[1])
	if apply := wideOperators[name]; l.isWide() && (apply != nil || name == "xchg") {
		c.setResults(op, c.updateWide(pointer, l, func(t *thread, old value) (value, bool) {
			if apply == nil {
				return t.get(operand), true
			}
			return apply.onValues(l.format, l.format, old, t.get(operand)), true
		}))
		return
	}
	changed := changeBy(name, l, operand)
	operator, accumulates := accumulating[name]
	accumulates = accumulates && c.IsProgram && order == checker.Relaxed && !c.used[op.Results[0]] && !l.isWide()
	needsAction := func(t *thread) bool {
		apply := func(old checker.Value) checker.Value {
			updated, _ := changed(t, old)
			return updated
		}
		address := t.check(checker.Update, t.get(pointer), l.size)
		if accumulates && t.memory.Accumulate(address, l.size, operator, apply, t.line()) {
			t.effects++
			return false
		}
		return true
	}
	c.when(needsAction, func() {
		old, _ := c.update(pointer, l, order, order, changed)
		c.setResults(op, old)
	})
}

// A scaledIndex is an index of llvm.getelementptr that is not a constant.
type scaledIndex struct {
	register
	format
	stride uint64
}

func (c *compiler) elementPointer(op *mlir.Op) {
	const dynamicIndex = math.MinInt32 // stands for the next operand
	base := c.reg(op.Operands[0])
	given := op.Operands[1:]
	var offset uint64
	var indices []scaledIndex
	// The first index is into an array of the element type.
	l := layout{fields: []layout{layoutOf(mlir.Type(op.Properties.Get("elem_type")))}}
	for _, index := range integers(op.Properties.Get("rawConstantIndices")) {
		if index != dynamicIndex {
			member, at := l.member(index)
			l = member
			offset += at
			continue
		}
		l = l.fields[0]
		indices = append(indices, scaledIndex{
			register: c.reg(given[0]),
			format:   layoutOf(given[0].Type).format,
			stride:   l.size,
		})
		given = given[1:]
	}
	result := c.reg(op.Results[0])
	c.emit(func(t *thread) {
		values := t.frame().values
		pointer := values[base].Value
		pointer.Bits += offset
		pointer.Undef = 0
		for _, index := range indices {
			i := &values[index.register]
			pointer.Bits += uint64(index.signed(i.Bits)) * index.stride
			pointer.Poison = pointer.Poison || i.Poison
			pointer.Deps = pointer.Deps.With(i.Deps)
		}
		values[result].Value = pointer
	})
}

func (c *compiler) compareAndSwap(op *mlir.Op) {
	pointer := c.reg(op.Operands[0])
	expected := c.reg(op.Operands[1])
	desired := c.reg(op.Operands[2])
	l := layoutOf(op.Operands[1].Type)
	if l.isWide() {
		c.compareAndSwapWide(op, l)
		return
	}
	isWeak := op.Properties.Has("weak")
	failsSpuriously := c.maybe(func(*thread) bool { return isWeak })
	swaps := func(t *thread, old checker.Value) bool {
		return haveSameBits(old, t.get(expected).Value) && t.get(failsSpuriously).Bits == 0
	}
	order := max(checker.Relaxed, llvmOrder(op, "success_ordering"))
	failure := max(checker.Relaxed, llvmOrder(op, "failure_ordering"))
	old, _ := c.update(pointer, l, order, failure, func(t *thread, old checker.Value) (checker.Value, bool) {
		return t.get(desired).Value, swaps(t, old)
	})
	if onlyRetries(op) {
		c.emit(func(t *thread) {
			if read := t.get(old); !read.Poison && !swaps(t, read.Value) {
				t.act(checker.Action{Kind: checker.Redundant}, noRegister)
			}
		})
	}
	c.result(op, func(t *thread) value {
		read := t.get(old)
		swapped := boolean(swaps(t, read.Value)).dependingOn(read).dependingOn(t.get(expected))
		if read.Undef != 0 && t.get(expected).Undef != 0 { // as the padding around a bit-field is
			swapped.Poison = false
		}
		return aggregate(read, swapped)
	})
}

func (c *compiler) compareAndSwapWide(op *mlir.Op, l layout) {
	r := c.regs(op.Operands)
	swaps := func(t *thread, old value) bool {
		expected := t.get(r[1])
		t.control = t.control.With(old.Deps).With(old.upper().Deps).With(expected.Deps)
		return haveSameBits(old.Value, expected.Value) && haveSameBits(old.upper().Value, expected.upper().Value)
	}
	old := c.updateWide(r[0], l, func(t *thread, old value) (value, bool) { return t.get(r[2]), swaps(t, old) })
	c.result(op, func(t *thread) value { return aggregate(t.get(old), boolean(swaps(t, t.get(old)))) })
}

// haveSameBits takes an uninitialised bit to equal only another such.
func haveSameBits(a, b checker.Value) bool {
	return a.Undef == b.Undef && (a.Bits^b.Bits)&^a.Undef == 0
}

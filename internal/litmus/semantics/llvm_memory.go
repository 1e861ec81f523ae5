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
	define("llvm.alloca", func(c *compiler, op *mlir.Op) {
		count := c.reg(op.Operands[0])
		l := layoutOf(mlir.Type(op.Properties.Get("elem_type")))
		element := l.innermost()
		c.result(op, func(t *thread) value {
			return t.allocate(min(t.branchOn(count), math.MaxInt32)*l.size, element.size)
		})
	})
	define("llvm.mlir.addressof", func(c *compiler, op *mlir.Op) {
		name := symbol(op.Properties.Get("global_name"))
		c.result(op, func(t *thread) value { return t.module.global(name) })
	})
	define("llvm.getelementptr", (*compiler).elementPointer)
	define("llvm.load", (*compiler).llvmLoad)
	define("llvm.store", func(c *compiler, op *mlir.Op) {
		stored := op.Operands[0]
		c.store(c.reg(op.Operands[1]), c.reg(stored), layoutOf(stored.Type), llvmOrder(op, "ordering"))
	})
	define("llvm.fence", func(c *compiler, op *mlir.Op) {
		c.act(checker.Action{Kind: checker.Fence, Order: llvmOrder(op, "ordering")})
	})
	define("llvm.atomicrmw", func(c *compiler, op *mlir.Op) {
		l := layoutOf(op.Results[0].Type)
		order := max(checker.Relaxed, llvmOrder(op, "ordering"))
		changed := changeBy(enumCase(llvmUpdates, op.Properties.Get("bin_op")), l, c.reg(op.Operands[1]))
		old, _ := c.update(c.reg(op.Operands[0]), l, order, order, changed)
		c.setResults(op, old)
	})
	define("llvm.cmpxchg", (*compiler).compareAndSwap)
	define("llvm.intr.memset", func(c *compiler, op *mlir.Op) {
		r := c.regs(op.Operands)
		size := func(t *thread) uint64 { return t.branchOn(r[2]) }
		c.fill(r[0], size, func(t *thread) checker.Value { return t.get(r[1]).Value })
	})
	define("llvm.intr.assume", func(c *compiler, op *mlir.Op) {
		holds := c.reg(op.Operands[0])
		c.emit(func(t *thread) {
			if v := t.get(holds); v.Bits == 0 && !v.Poison {
				undefined("what llvm.intr.assume is given does not hold")
			}
		})
	})
	define("llvm.intr.stacksave", func(c *compiler, op *mlir.Op) {
		c.result(op, func(*thread) value { return value{} })
	})
	define("llvm.intr.stackrestore llvm.intr.lifetime.start llvm.intr.lifetime.end "+
		"llvm.intr.experimental.noalias.scope.decl",
		func(*compiler, *mlir.Op) {})
}

func (c *compiler) llvmLoad(op *mlir.Op) {
	pointer := c.reg(op.Operands[0])
	l := layoutOf(op.Results[0].Type)
	order := llvmOrder(op, "ordering")
	if c.IsLLVMIR && order == checker.Plain && !c.used[op.Results[0]] {
		// An unused load may race. The checker tracks the uses of only 64 reads a thread, so check just the address.
		c.emit(func(t *thread) { t.access(checker.Read, order, t.get(pointer), l.size) })
		return
	}
	c.setResults(op, c.load(pointer, l, order))
}

func (c *compiler) elementPointer(op *mlir.Op) {
	const dynamicIndex = math.MinInt32 // stands for the next operand
	pointer := c.reg(op.Operands[0])
	given := op.Operands[1:]
	// The first index is into an array of the element type.
	l := layout{fields: []layout{layoutOf(mlir.Type(op.Properties.Get("elem_type")))}}
	for _, index := range integers(op.Properties.Get("rawConstantIndices")) {
		base := pointer
		if index != dynamicIndex {
			var offset uint64
			l, offset = l.member(index)
			pointer = c.compute(func(t *thread) value { return t.get(base).offsetBy(number(offset), 1) })
			continue
		}
		r := c.reg(given[0])
		width := layoutOf(given[0].Type)
		stride := l.fields[0].size
		l = l.fields[0]
		given = given[1:]
		pointer = c.compute(func(t *thread) value {
			i := t.get(r)
			i.Bits = uint64(width.signed(i.Bits))
			return t.get(base).offsetBy(i, stride)
		})
	}
	c.setResults(op, pointer)
}

func (c *compiler) compareAndSwap(op *mlir.Op) {
	pointer := c.reg(op.Operands[0])
	expected := c.reg(op.Operands[1])
	desired := c.reg(op.Operands[2])
	l := layoutOf(op.Operands[1].Type)
	isWeak := op.Properties.Has("weak")
	failsSpuriously := c.maybe(func(*thread) bool { return isWeak })
	swaps := func(t *thread, old checker.Value) bool {
		return old.Bits == t.get(expected).Bits && t.get(failsSpuriously).Bits == 0
	}
	order := max(checker.Relaxed, llvmOrder(op, "success_ordering"))
	failure := max(checker.Relaxed, llvmOrder(op, "failure_ordering"))
	old, _ := c.update(pointer, l, order, failure, func(t *thread, old checker.Value) (checker.Value, bool) {
		return t.get(desired).Value, swaps(t, old)
	})
	c.result(op, func(t *thread) value {
		read := t.get(old)
		swapped := boolean(swaps(t, read.Value)).dependingOn(read).dependingOn(t.get(expected))
		return aggregate(read, swapped)
	})
}

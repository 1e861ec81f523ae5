package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has OpenMP's atomic, critical and flush constructs.

// memoryOrders are OpenMP's, from checker.Relaxed on.
var memoryOrders = []string{
	"#omp<memoryorderkind relaxed>", "#omp<memoryorderkind acquire>", "#omp<memoryorderkind release>",
	"#omp<memoryorderkind acq_rel>", "#omp<memoryorderkind seq_cst>",
}

// openMPOrder is relaxed for an operation that states none.
func openMPOrder(op *mlir.Op) checker.Order {
	stated := property(op, "memory_order", "memory_order_val")
	return checker.Relaxed + checker.Order(max(0, slices.Index(memoryOrders, stated)))
}

// atomicUpdate compiles an omp.atomic.update, or the write of a capture, and returns the old value and the new.
func (c *compiler) atomicUpdate(op *mlir.Op, order checker.Order) (before, after register, l layout) {
	swaps := op.Name == "omp.atomic.write"
	address := c.address(op.Operands[0])
	if swaps {
		l = layoutOf(op.Operands[1].Type)
	} else {
		l = layoutOf(op.Regions[0].Blocks[0].Args[0].Type)
	}
	switch {
	case !l.fitsCell():
		c.lockingAddress(address, func() {
			before = c.load(address, l, checker.Plain)
			if swaps {
				after = c.reg(op.Operands[1])
			} else {
				after = c.inline(op.Regions[0], before)
			}
			c.store(address, after, l, checker.Plain)
		})
		return before, after, l
	case swaps:
		stored := c.pack(c.reg(op.Operands[1]), l)
		before, after = c.update(address, l.packed(), order, order, changeBy("xchg", l.packed(), stored))
	case l.isAggregate():
		before, after = c.update(address, l.packed(), order, order, c.changeOfParts(op.Regions[0], l))
	default:
		before, after = c.update(address, l, order, order, c.changeIn(op.Regions[0]))
	}
	old := before
	c.emit(func(t *thread) {
		// The update may be lowered to a loop of compare-and-swaps, which would branch on the poison.
		if t.get(old).Poison {
			undefined("an atomic update reads a value that is uninitialised, freed or poison")
		}
	})
	return c.unpack(old, l), c.unpack(after, l), l
}

func (c *compiler) atomicRead(op *mlir.Op) {
	l := layoutOf(mlir.Type(op.Properties.Get("element_type")))
	from := c.address(op.Operands[0])
	var loaded register
	if l.fitsCell() {
		loaded = c.unpack(c.load(from, l.packed(), openMPOrder(op)), l)
	} else {
		c.lockingAddress(from, func() { loaded = c.load(from, l, checker.Plain) })
	}
	c.store(c.address(op.Operands[1]), loaded, l, checker.Plain)
}

func (c *compiler) atomicWrite(op *mlir.Op) {
	l := layoutOf(op.Operands[1].Type)
	to := c.address(op.Operands[0])
	stored := c.reg(op.Operands[1])
	if l.fitsCell() {
		c.store(to, c.pack(stored, l), l.packed(), openMPOrder(op))
	} else {
		c.lockingAddress(to, func() { c.store(to, stored, l, checker.Plain) })
	}
}

func (c *compiler) capture(op *mlir.Op) {
	first := op.Regions[0].Blocks[0].Ops[0]
	second := op.Regions[0].Blocks[0].Ops[1]
	if first.Name == "omp.atomic.read" {
		before, _, l := c.atomicUpdate(second, openMPOrder(op))
		c.store(c.address(first.Operands[1]), before, l, checker.Plain)
	} else {
		_, after, l := c.atomicUpdate(first, openMPOrder(op))
		c.store(c.address(second.Operands[1]), after, l, checker.Plain)
	}
}

// lock compiles an action of the kind Lock or Unlock.
func (c *compiler) lock(kind checker.Kind, pointer register) {
	c.emit(func(t *thread) {
		if kind == checker.Lock {
			t.locks++
		} else {
			t.locks--
		}
		t.useLock(kind, t.get(pointer))
	})
}

func (t *thread) useLock(kind checker.Kind, lock value) {
	site := t.module.site(t.line(), t.objectAt(lock))
	t.act(checker.Action{Kind: kind, Address: lock.Value, Size: 1, Site: site}, noRegister)
}

// excluding compiles a body that runs under the lock of that name.
func (c *compiler) excluding(name string, body func()) {
	lock := c.constant(c.pointerTo(origin{symbol: name}, func() object { return object{name: name} }))
	c.lock(checker.Lock, lock)
	body()
	c.lock(checker.Unlock, lock)
}

func (c *compiler) critical(op *mlir.Op) {
	name := strings.TrimSpace("the critical " + op.Properties.Get("name"))
	c.excluding(name, func() { c.region(op.Regions[0], nil, nil) })
}

func (c *compiler) flush() { c.act(checker.Action{Kind: checker.Fence, Order: checker.SeqCst}) }

func init() {
	define("omp.atomic.read", (*compiler).atomicRead)
	define("omp.atomic.write", (*compiler).atomicWrite)
	define("omp.atomic.update", func(c *compiler, op *mlir.Op) { c.atomicUpdate(op, openMPOrder(op)) })
	define("omp.atomic.capture", (*compiler).capture)
	define("omp.critical", (*compiler).critical)
	define("omp.flush", func(c *compiler, op *mlir.Op) {
		rejectOperands(op)
		c.flush()
	})
}

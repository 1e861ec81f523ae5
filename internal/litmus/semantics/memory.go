package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the loads, stores and atomic updates that the operations of all dialects are made of.

// offsetBy returns the pointer to the element at that index.
func (v value) offsetBy(index value, elementSize uint64) value {
	return number(v.Bits + index.Bits*elementSize).dependingOn(v).dependingOn(index)
}

// members compiles something for each part of an aggregate in memory.
func (c *compiler) members(pointer register, l layout, each func(i int, at register, member layout)) {
	if l.length() > maxParts {
		unsupported("an aggregate has more than %d parts", maxParts)
	}
	for i := range l.length() {
		member, offset := l.member(i)
		at := c.compute(func(t *thread) value { return t.get(pointer).offsetBy(number(offset), 1) })
		each(i, at, member)
	}
}

// piecewise stands for the order of a part of an atomic access to an aggregate, which is no one cell.
// That is a plain access, for as long as threads do not compete for it.
const piecewise = checker.SeqCst + 1

func orderOfParts(whole checker.Order) checker.Order {
	if whole == checker.Plain {
		return whole
	}
	return piecewise
}

func (c *compiler) load(pointer register, l layout, order checker.Order) register {
	if l.isAggregate() {
		var parts []register
		c.members(pointer, l, func(_ int, at register, member layout) {
			parts = append(parts, c.load(at, member, orderOfParts(order)))
		})
		return c.compute(func(t *thread) value { return aggregate(t.all(parts)...) })
	}
	loaded := c.temporary()
	c.emit(func(t *thread) { t.act(t.access(checker.Read, order, t.get(pointer), l.size), loaded) })
	return loaded
}

func (c *compiler) store(pointer, stored register, l layout, order checker.Order) {
	if l.isAggregate() {
		c.members(pointer, l, func(i int, at register, member layout) {
			part := c.compute(func(t *thread) value { return t.get(stored).part(i) })
			c.store(at, part, member, orderOfParts(order))
		})
		return
	}
	c.emit(func(t *thread) {
		a := t.access(checker.Write, order, t.get(pointer), l.size)
		a.Value = t.get(stored).Value
		// Without a race, only an atomic write or one under a lock can be seen while a loop goes on.
		t.writes += mix(mix(0, a.Address.Bits), a.Value.Bits)
		if order != checker.Plain || t.locks > 0 {
			t.effects++
		}
		t.act(a, noRegister)
	})
}

// A change gives an update's new value, or false if it writes none.
type change func(t *thread, old checker.Value) (checker.Value, bool)

// update compiles a read-modify-write, and returns the old value and the new.
// If it writes nothing, it is a read of the order failure.
func (c *compiler) update(
	pointer register, l layout, order, failure checker.Order, changed change,
) (before, after register) {
	before = c.temporary()
	c.emit(func(t *thread) {
		a := t.access(checker.Update, order, t.get(pointer), l.size)
		a.Failure = failure
		a.Change = func(old checker.Value) (checker.Value, bool) { return changed(t, old) }
		t.act(a, before)
	})
	after = c.compute(func(t *thread) value {
		t.failed = nil
		updated, writes := changed(t, t.get(before).Value)
		if t.failed != nil { // only now is it known that the execution reads that value
			panic(*t.failed)
		}
		t.acting = false
		if writes && updated.Bits != t.get(before).Bits {
			t.effects++
		}
		return value{Value: updated}
	})
	return before, after
}

// changeBy returns the change of a named operator, or of "xchg".
func changeBy(name string, l layout, operand register) change {
	if name != "xchg" && operators[name] == nil {
		unsupported("this kind of atomic update is not supported")
	}
	return func(t *thread, old checker.Value) (checker.Value, bool) {
		if name == "xchg" {
			return t.get(operand).Value, true
		}
		return operators[name].apply(l, l, old, t.get(operand).Value), true
	}
}

// changeIn returns the change that a region computes from the old value.
func (c *compiler) changeIn(r *mlir.Region) change {
	for op := range r.Op.All() {
		if op != r.Op && !isPure(op) {
			unsupported("an atomic update's region has %s in it", op.Name)
		}
	}
	old := c.temporary()
	updated := c.temporary()
	loops := c.loops
	code := c.outOfLine(func() {
		c.region(r, []register{old}, c.yieldInto([]register{updated}))
		c.emit(func(t *thread) { t.acting = true })
	})
	if c.loops > loops {
		unsupported("an atomic update's region has a loop in it")
	}
	return func(t *thread, from checker.Value) (checker.Value, bool) {
		t.set(old, value{Value: from})
		t.evaluate(code)
		return t.get(updated).Value, t.failed == nil
	}
}

// isPure reports whether the operation itself only computes.
func isPure(op *mlir.Op) bool {
	dialect, name, _ := strings.Cut(op.Name, ".")
	isArithmetic := dialect == "arith" || operators[name] != nil || conversions[name] != nil
	return isArithmetic || dialect == "cf" || strings.HasPrefix(name, "mlir.") || pureOperations[op.Name]
}

var pureOperations = byName(map[string]bool{
	`llvm.icmp llvm.fcmp llvm.select llvm.extractvalue llvm.insertvalue llvm.getelementptr llvm.br llvm.cond_br
	scf.if scf.yield omp.yield omp.terminator builtin.unrealized_conversion_cast
	memref.atomic_yield memref.get_global memref.extract_aligned_pointer_as_index`: true,
})

// fill compiles a write of one byte all over a range.
func (c *compiler) fill(pointer register, size func(*thread) uint64, with func(*thread) checker.Value) {
	c.emit(func(t *thread) {
		a := t.access(checker.Fill, checker.Plain, t.get(pointer), size(t))
		a.Value = with(t)
		t.effects++
		t.act(a, noRegister)
	})
}

// free fills the object with poison, so that an access which races with it is found.
func (c *compiler) free(pointer register) {
	size := func(t *thread) uint64 { return t.objectAt(t.get(pointer)).size }
	c.fill(pointer, size, func(*thread) checker.Value { return poison.Value })
	c.emit(func(t *thread) {
		if t.get(pointer).Bits != 0 {
			t.freed = append(slices.Clip(t.freed), t.objectAt(t.get(pointer)))
		}
	})
}

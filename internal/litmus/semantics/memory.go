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

func (v value) plus(bytes uint64) value {
	v.Bits += bytes
	return v
}

// accessCost is how many operations a plain access counts for.
const accessCost = 2

// read makes a plain access of up to eight bytes.
func (t *thread) read(pointer value, size uint64) value {
	t.work += accessCost
	return value{Value: t.memory.Read(t.check(checker.Read, pointer, size), size, t.line())}
}

func (t *thread) write(pointer value, size uint64, stored value) {
	t.work += accessCost
	t.memory.Write(t.check(checker.Write, pointer, size), size, stored.Value, t.line())
	t.noteWrite(pointer, stored, t.locks > 0)
}

// noteWrite keeps what visit needs. Without a race, only an atomic write or one under a lock
// can be seen while a loop goes on.
func (t *thread) noteWrite(pointer, stored value, isVisible bool) {
	t.writes += mix(mix(0, pointer.Bits), stored.Bits)
	if isVisible {
		t.effects++
	}
}

// readAs makes a plain access to a value of any type.
func (t *thread) readAs(pointer value, l *layout) value {
	switch {
	case l.isAggregate():
		l.rejectPacked()
		parts := make([]value, partsOf(l))
		for i := range parts {
			member, offset := l.member(i)
			parts[i] = t.readAs(pointer.plus(offset), &member)
		}
		return aggregate(parts...)
	case l.isWide():
		return wideOf(t.read(pointer, word.size), t.read(pointer.plus(word.size), l.storeSize()-word.size))
	}
	v := t.read(pointer, l.storeSize())
	v.Bits = l.wrap(v.Bits)
	return v
}

func (t *thread) writeAs(pointer value, l *layout, stored value) {
	switch {
	case l.isAggregate():
		l.rejectPacked()
		for i := range partsOf(l) {
			member, offset := l.member(i)
			t.writeAs(pointer.plus(offset), &member, stored.part(i))
		}
	case l.isWide():
		t.write(pointer, word.size, stored)
		t.write(pointer.plus(word.size), l.storeSize()-word.size, stored.upper())
	default:
		t.write(pointer, l.storeSize(), stored)
	}
}

// fill writes one byte all over a range.
func (t *thread) fill(pointer value, size uint64, with value) {
	if size > 0 {
		t.work += int(size / word.size * accessCost)
		t.memory.Fill(t.check(checker.Write, pointer, size), size, with.Value, t.line())
		t.effects++
	}
}

// copyBytes is memmove. A copy of something onto itself is no access, for the reason that llvmStore gives.
func (t *thread) copyBytes(to, from value, size uint64) {
	if size > 0 && (to.Bits != from.Bits || to.Poison || from.Poison) {
		t.work += int(size / word.size * 2 * accessCost)
		t.memory.Copy(t.check(checker.Write, to, size), t.check(checker.Read, from, size), size, t.line())
		t.effects++
	}
}

func (c *compiler) load(pointer register, l layout, order checker.Order) register {
	loaded := c.temporary()
	c.loadInto(loaded, pointer, l, order)
	return loaded
}

func (c *compiler) loadInto(loaded, pointer register, l layout, order checker.Order) {
	switch {
	case order == checker.Plain:
		c.emit(func(t *thread) { t.set(loaded, t.readAs(t.get(pointer), &l)) })
	case l.isAggregate() || l.isWide():
		c.indivisibly(pointer, func(t *thread) { t.set(loaded, t.readAs(t.get(pointer), &l)) })
	default:
		c.emit(func(t *thread) { t.act(t.access(checker.Read, order, t.get(pointer), l.size), loaded) })
	}
}

func (c *compiler) store(pointer, stored register, l layout, order checker.Order) {
	switch {
	case order == checker.Plain:
		c.emit(func(t *thread) { t.writeAs(t.get(pointer), &l, t.get(stored)) })
	case l.isAggregate() || l.isWide():
		c.updateWide(pointer, l, func(t *thread, _ value) (value, bool) { return t.get(stored), true })
	default:
		c.emit(func(t *thread) { t.writeAtomically(t.get(pointer), l.size, t.get(stored), order) })
	}
}

func (t *thread) writeAtomically(pointer value, size uint64, stored value, order checker.Order) {
	a := t.access(checker.Write, order, pointer, size)
	a.Value = stored.Value
	t.noteWrite(pointer, stored, true)
	t.act(a, noRegister)
}

// A change gives an update's new value, or false if it writes none.
type change func(t *thread, old checker.Value) (checker.Value, bool)

// update compiles a read-modify-write, and returns the old value and the new.
// If it writes nothing, it is a read of the order failure.
func (c *compiler) update(
	pointer register, l layout, order, failure checker.Order, changed change,
) (before, after register) {
	if l.isWide() {
		unsupported("this atomic update of %d bits is not supported", l.bits)
	}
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
		var updated checker.Value
		t.failed = catch(func() { updated = operators[name].apply(l, l, old, t.get(operand).Value) })
		return updated, t.failed == nil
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

func (c *compiler) free(pointer register) { c.emit(func(t *thread) { t.free(t.get(pointer)) }) }

// free fills the object with poison, so that an access which races with it is found.
func (t *thread) free(pointer value) {
	o := t.objectAt(pointer)
	if pointer.Bits == 0 {
		return
	}
	if !o.isOnHeap {
		undefined("%s is freed, but is not on the heap", o.name)
	}
	t.check(checker.Write, pointer, o.size)
	t.fill(pointer, o.size, poison)
	t.work += len(t.freed) / 8
	t.freed = append(slices.Clip(t.freed), o)
	o.mayBeFreed = true
}

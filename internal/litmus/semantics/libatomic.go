package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file models libatomic's generic functions, which take a size and the addresses of their values.
// What fits a cell is one atomic access. Anything larger is copied under a lock, as libatomic may do.

// cOrders are numbered as __ATOMIC_RELAXED and the rest are. Consume counts as acquire.
var cOrders = []checker.Order{
	checker.Relaxed, checker.Acquire, checker.Acquire, checker.Release, checker.AcqRel, checker.SeqCst,
}

// cOrder takes a number that is no order for seq_cst, as libatomic does. MLIR's translation passes such numbers.
func (t *thread) cOrder(r register) checker.Order {
	return cOrders[min(t.branchOn(r), uint64(len(cOrders)-1))]
}

// An atomicCall has the arguments of one. Those that it lacks are noRegister.
type atomicCall struct {
	size, target   register
	stored         register // where the new value is
	loaded         register // where the old value goes, which for a compare-and-swap is where the expected one is
	order, failure register
}

func (a atomicCall) compares() bool { return a.failure != noRegister }

func init() {
	const none = noRegister
	defineRoutine("__atomic_load", 4, func(c *compiler, call libraryCall) {
		r := call.args
		c.libatomic(call, atomicCall{size: r[0], target: r[1], stored: none, loaded: r[2], order: r[3], failure: none})
	})
	defineRoutine("__atomic_store", 4, func(c *compiler, call libraryCall) {
		r := call.args
		c.libatomic(call, atomicCall{size: r[0], target: r[1], stored: r[2], loaded: none, order: r[3], failure: none})
	})
	defineRoutine("__atomic_exchange", 5, func(c *compiler, call libraryCall) {
		r := call.args
		c.libatomic(call, atomicCall{size: r[0], target: r[1], stored: r[2], loaded: r[3], order: r[4], failure: none})
	})
	defineRoutine("__atomic_compare_exchange", 6, func(c *compiler, call libraryCall) {
		r := call.args
		c.libatomic(call, atomicCall{size: r[0], target: r[1], loaded: r[2], stored: r[3], order: r[4], failure: r[5]})
	})
}

func (c *compiler) libatomic(call libraryCall, a atomicCall) {
	swapped := c.temporary()
	fitsCell := func(t *thread) bool {
		size := t.branchOn(a.size)
		return slices.Contains([]uint64{1, 2, 4, 8}, size) && t.get(a.target).Bits%size == 0
	}
	c.when(fitsCell, func() { c.onCell(a, swapped) })
	c.when(func(t *thread) bool { return !fitsCell(t) }, func() {
		c.indivisibly(a.target, func(t *thread) { t.set(swapped, boolean(t.exchangeBytes(a))) })
	})
	c.setReturn(call, func(t *thread) value { return t.get(swapped) })
}

// indivisibly compiles plain accesses that stand for an atomic one which no cell can hold.
func (c *compiler) indivisibly(target register, access instruction) {
	const name = "libatomic's lock"
	lock := c.compute(func(t *thread) value {
		return t.module.pointerTo(origin{symbol: name, size: t.branchOn(target)}, func() object {
			return object{name: name}
		})
	})
	// This is not c.lock, under which a write to the thread's own copy would keep a loop from being seen to spin.
	c.emit(func(t *thread) { t.useLock(checker.Lock, t.get(lock)) })
	c.emit(access)
	c.emit(func(t *thread) { t.useLock(checker.Unlock, t.get(lock)) })
}

// updateWide compiles a read-modify-write of more than 64 bits, which x86-64 leaves to libatomic. It returns the old
// value.
func (c *compiler) updateWide(pointer register, l layout, changed func(t *thread, old value) (value, bool)) register {
	old := c.temporary()
	c.indivisibly(pointer, func(t *thread) {
		t.set(old, t.readAs(t.get(pointer), &l))
		if updated, writes := changed(t, t.get(old)); writes {
			t.writeAs(t.get(pointer), &l, updated)
			t.effects++
		}
	})
	return old
}

func (c *compiler) onCell(a atomicCall, swapped register) {
	old := c.temporary()
	expected := c.temporary()
	c.emit(func(t *thread) {
		size := t.get(a.size).Bits
		action := t.access(checker.Read, t.cOrder(a.order), t.get(a.target), size)
		if a.stored == noRegister {
			t.act(action, old)
			return
		}
		stored := t.read(t.get(a.stored), size)
		if a.loaded == noRegister {
			t.writeAtomically(t.get(a.target), size, stored, action.Order)
			return
		}
		var wanted value
		if a.compares() {
			wanted = t.read(t.get(a.loaded), size)
			t.set(expected, wanted)
			t.control = t.control.With(wanted.Deps)
			action.Failure = t.cOrder(a.failure)
		}
		action.Kind = checker.Update
		action.Change = func(old checker.Value) (checker.Value, bool) {
			return stored.Value, !a.compares() || haveSameBits(old, wanted.Value)
		}
		t.act(action, old)
	})
	c.emit(func(t *thread) {
		swaps := a.compares() && haveSameBits(t.get(old).Value, t.get(expected).Value)
		t.set(swapped, value{Value: checker.Value{Bits: boolean(swaps).Bits, Deps: t.get(old).Deps}})
		if swaps || !a.compares() && a.stored != noRegister {
			t.effects++
		}
		if a.loaded != noRegister && !swaps {
			t.write(t.get(a.loaded), t.get(a.size).Bits, t.get(old))
		}
	})
}

// exchangeBytes does a call's work with plain accesses, and reports whether it stored.
func (t *thread) exchangeBytes(a atomicCall) bool {
	size := t.get(a.size).Bits
	bytesOf := func(r register) (read []value) {
		for i := range size {
			read = append(read, t.read(t.get(r).plus(i), 1))
			t.control = t.control.With(read[i].Deps)
		}
		return read
	}
	put := func(r register, bytes []value) {
		for i, v := range bytes {
			t.write(t.get(r).plus(uint64(i)), 1, v)
		}
	}
	old := bytesOf(a.target)
	isSame := func(x, y value) bool { return haveSameBits(x.Value, y.Value) }
	stores := a.stored != noRegister && (!a.compares() || slices.EqualFunc(old, bytesOf(a.loaded), isSame))
	if stores {
		put(a.target, bytesOf(a.stored))
		t.effects++
	}
	if a.loaded != noRegister && (!a.compares() || !stores) {
		put(a.loaded, old)
	}
	return stores
}

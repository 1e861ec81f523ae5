package semantics

import (
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has OpenMP's atomics on what is not one number of up to 64 bits, such as a complex number.
// A value that fits a cell is packed into an integer. A larger one is accessed under a lock, as libatomic does.

// fitsCell reports whether one atomic access can cover the type.
func (l layout) fitsCell() bool { return l.size > 0 && l.size <= word.size && l.size&(l.size-1) == 0 }

// packed returns the layout of the integer that has the same bytes.
func (l layout) packed() layout { return scalar(int(8*l.size), false) }

func pack(v value, l layout) (whole value) {
	if !l.isAggregate() {
		return v
	}
	for i := range l.length() {
		member, offset := l.member(i)
		part := pack(v.part(i), member)
		whole.Bits |= part.Bits << (8 * offset)
		whole = whole.dependingOn(part)
	}
	return whole
}

func unpack(whole value, l layout) value {
	if !l.isAggregate() {
		return whole
	}
	parts := make([]value, l.length())
	for i := range parts {
		member, offset := l.member(i)
		parts[i] = unpack(value{Value: whole.Slice(offset, member.size)}, member)
	}
	return aggregate(parts...)
}

func (c *compiler) pack(r register, l layout) register {
	return c.compute(func(t *thread) value { return pack(t.get(r), l) })
}

func (c *compiler) unpack(r register, l layout) register {
	return c.compute(func(t *thread) value { return unpack(t.get(r), l) })
}

// changeOfParts is changeIn for a region that takes and yields an aggregate, which the cell holds packed.
func (c *compiler) changeOfParts(r *mlir.Region, l layout) change {
	for op := range r.Op.All() {
		if op != r.Op && (!isPure(op) || len(op.Successors) > 0) {
			unsupported("an atomic update's region has %s in it", op.Name)
		}
	}
	old := c.temporary()
	var updated register
	code := c.outOfLine(func() {
		updated = c.pack(c.inline(r, c.unpack(old, l)), l)
		c.emit(func(t *thread) { t.acting = true })
	})
	return func(t *thread, from checker.Value) (checker.Value, bool) {
		t.set(old, value{Value: from})
		t.evaluate(code)
		return t.get(updated).Value, t.failed == nil
	}
}

// lockingAddress compiles plain accesses that make up one atomic access to an address.
func (c *compiler) lockingAddress(address register, accesses func()) {
	lock := c.compute(func(t *thread) value {
		const name = "the lock of an atomic"
		from := origin{symbol: name, size: t.branchOn(address)}
		return t.module.pointerTo(from, func() object { return object{name: name} })
	})
	c.lock(checker.Lock, lock)
	accesses()
	c.lock(checker.Unlock, lock)
}

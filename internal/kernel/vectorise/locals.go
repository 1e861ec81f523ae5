package vectorise

// The lanes' copies of a local array are interleaved, as on a GPU. So where all lanes use the same element, as they
// do in most loops over such an array, that is a plain vector in memory: a row.

import (
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// maxLocalBytes bounds all the locals of a thread, so that a warp's fit its stack.
const maxLocalBytes = 64 << 10

// A local is an array or a struct that stays in memory.
type local struct {
	unit   int // the size of the pieces that are interleaved
	memory llvm.Value
}

// localBehind returns the call of irsift_local that a uniform pointer is plainly an offset from, or else zero.
func (p *pass) localBehind(pointer llvm.Value) llvm.Value {
	offsets := []llvm.Opcode{llvm.GEP, llvm.PtrToInt, llvm.IntToPtr, llvm.AddrSpaceCast}
	for slices.Contains(offsets, pointer.Opcode()) {
		pointer = pointer.Operand(0)
	}
	if hookOf(pointer) != "local" {
		return 0
	}
	return pointer
}

// noteLocalAccess makes the unit of a local that of its narrowest load or store.
func (p *pass) noteLocalAccess(access llvm.Value) {
	call := p.localBehind(access.Operand(accessPointer))
	size := sizeOf(access)
	if call == 0 || hookOf(access) != "access" || size&(size-1) != 0 {
		return
	}
	if known := p.locals[call]; known == nil || size < known.unit {
		p.locals[call] = &local{unit: size}
	}
}

// emitLocal returns the tagged pointer of a local.
func (p *pass) emitLocal(call llvm.Value) llvm.Value {
	const usualUnit = 4
	if p.locals[call] == nil {
		p.locals[call] = &local{unit: usualUnit}
	}
	l := p.locals[call]
	size := constant(call.Operand(1))
	p.localBytes += size
	if p.localBytes > maxLocalBytes || len(p.locals) > device.MaxVectorLocals {
		unsuitable("it has too many local arrays")
	}
	l.memory = p.variable(p.Int(8).Array(uint64((size + l.unit) * lanes)))
	return p.hook("vector_local", p.i64, l.memory, p.word(size), p.word(l.unit))
}

// rowOf checks an access that is to a row, and returns its address. For any other it returns zero.
func (p *pass) rowOf(access llvm.Value) llvm.Value {
	if !isAccess(access) {
		return 0
	}
	pointer := access.Operand(accessPointer)
	call := p.localBehind(pointer)
	if call == 0 || p.varying[pointer] || sizeOf(access) != p.locals[call].unit {
		return 0
	}
	offset := p.b.Binary(llvm.Sub, p.valueOf(pointer), p.valueOf(call))
	unit := p.locals[call].unit
	alignment := p.word(max(unit, constant(access.Operand(accessAlignment))))
	return p.hook("vector_row", p.Pointer(), p.locals[call].memory, call.Operand(1), offset, p.word(unit), alignment)
}

// storeRow stores a value in the active lanes of a row.
func (p *pass) storeRow(row, value llvm.Value) {
	t := p.elementInMemory(value.Type()).Vector(lanes)
	elements := p.b.Cast(llvm.ZExt, p.vectorOf(value), t)
	if allLanes := p.vector.Params()[1]; p.mask != allLanes {
		old := p.b.Load(t, row)
		old.SetAlignment(1)
		old.MakeVolatile() // or LLVM would make a masked store, which is very slow on AMD's CPUs
		elements = p.b.Select(p.flagsOf(p.mask), elements, old)
	}
	p.storeVector(elements, row)
}

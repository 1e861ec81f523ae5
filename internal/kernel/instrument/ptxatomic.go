package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
)

// An atomicUpdate is an atom or a red. It is an atomicrmw or a cmpxchg until its access has been checked.
type atomicUpdate struct {
	opcode      opcode
	pointer     llvm.Value // tagged
	access, old llvm.Value
}

var atomicOperations = []string{"cas", "exch", "add", "and", "or", "xor", "min", "max", "inc", "dec"}

func (o opcode) atomicOperation() string { return atomicOperations[o.first(atomicOperations...)] }

var updates = map[string]llvm.Update{
	"exch": llvm.UpdateExchange, "add": llvm.UpdateAdd, "inc": llvm.UpdateIncrement, "dec": llvm.UpdateDecrement,
	"and": llvm.UpdateAnd, "or": llvm.UpdateOr, "xor": llvm.UpdateXor, "min": llvm.UpdateMin, "max": llvm.UpdateMax,
}

// emitAtomic returns the value that was at the address.
func (p *pass) emitAtomic(o opcode, address llvm.Value, operands []llvm.Value, flags uint64) llvm.Value {
	t := o.types()[0]
	integer := p.Int(t.bits)
	update := updates[o.atomicOperation()]
	switch isUnsigned := strings.HasPrefix(t.name, "u"); {
	case isUnsigned && update == llvm.UpdateMin:
		update = llvm.UpdateUnsignedMin
	case isUnsigned && update == llvm.UpdateMax:
		update = llvm.UpdateUnsignedMax
	}
	a := atomicUpdate{opcode: o, pointer: p.bits(address)}
	if o.has("cas") {
		a.access = p.b.CompareAndSwap(address, p.fromBits(operands[0], integer), p.fromBits(operands[1], integer))
		a.old = p.b.Extract(a.access, 0)
	} else {
		a.access = p.b.Update(update, address, p.fromBits(operands[0], integer))
		a.old = a.access
	}
	p.strength[a.access] = flags
	p.atomics = append(p.atomics, a)
	return p.bits(a.old)
}

// finishAtomics gives the updates, which now have their real addresses, their exact meaning.
func (p *pass) finishAtomics() {
	for _, a := range p.atomics {
		delete(p.strength, a.access) // a new instruction may get the address of an erased one
		switch {
		case p.purpose == ForGPU:
			p.nativeAtomic(a)
		case a.opcode.types()[0].float != llvm.VoidKind:
			p.addFloat(a)
		}
	}
	p.atomics = nil
}

// nativeAtomic is the instruction itself, since LLVM drops the scope of an atomicrmw, and
// makes loops of some. Any order is in the fences around it.
func (p *pass) nativeAtomic(a atomicUpdate) {
	t := a.opcode.types()[0]
	o := opcode{"atom", "relaxed", a.opcode.scope(), a.opcode.atomicOperation()}
	if a.opcode.has("noftz") {
		o = append(o, "noftz")
	}
	if t.name == "s64" && o.has("add") { // which only NVVM has
		t.name = "u64"
	}
	args := a.access.Operands()
	register := registerConstraints[t.bits]
	text := fmt.Sprintf("%v.%s $0, [$1], %s;", o, t.name, strings.Join([]string{"$2", "$3"}[:len(args)-1], ", "))
	constraints := slices.Concat([]string{"=" + register, "l"}, slices.Repeat([]string{register}, len(args)-1))
	p.b.Before(a.access)
	a.old.ReplaceWith(p.b.VolatileAssembly(a.old.Type(), text, strings.Join(constraints, ",")+",~{memory}", args...))
	if a.old != a.access {
		a.old.Erase()
	}
	a.access.Erase()
}

// addFloat adds as a GPU does, which flushes subnormal floats in global memory but not in shared.
// Threads run one at a time on the CPU, so a load and a store are atomic.
func (p *pass) addFloat(a atomicUpdate) {
	t := a.opcode.types()[0]
	address := a.access.Operand(0)
	old := p.b.Before(a.access).Load(a.old.Type(), address)
	add := func(o ...string) llvm.Value {
		sum, _ := p.emitArithmetic(o, []llvm.Value{p.bits(old), p.bits(a.access.Operand(1))})
		return sum[0]
	}
	sum := add("add", t.name)
	if t.name == "f32" {
		isGlobal := p.b.Compare(llvm.Equal, p.hook("space", p.i32, a.pointer), p.word(int(abi.Global)))
		sum = p.b.Select(isGlobal, add("add", "ftz", t.name), sum)
	}
	p.b.Store(p.fromBits(sum, old.Type()), address)
	a.access.ReplaceWith(old)
	a.access.Erase()
}

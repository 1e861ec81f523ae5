package instrument

// Small pieces of IR that the whole pass builds with. Hooks and PTX registers carry
// every value as the bits of an i64, so most of these convert to and from that.

import (
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

const hookPrefix = "irsift_"

// hook calls a function of the runtime, whose signature the arguments give.
func (p *pass) hook(name string, result llvm.Type, args ...llvm.Value) llvm.Value {
	fn := p.module.Declare(hookPrefix+name, llvm.SignatureOf(result, args))
	return p.b.Call(fn, args...)
}

// countHooks returns how many of the hooks the kernel calls.
func (p *pass) countHooks(names ...string) (count int) {
	for _, name := range names {
		if p.module.Function(hookPrefix+name) != 0 {
			count++
		}
	}
	return count
}

// stopIf ends the thread with a fault if the condition, an i1, holds.
func (p *pass) stopIf(condition llvm.Value, site int, kind device.FaultKind) {
	p.hook("stop_if", p.Void(), p.b.Cast(llvm.ZExt, condition, p.i32), p.word(site), p.word(int(kind)))
}

// abort ends the thread as a failed assertion does.
func (p *pass) abort(site int) { p.stopIf(p.Int(1).Const(1), site, device.Assertion) }

// word returns an i32 constant.
func (p *pass) word(value int) llvm.Value { return p.i32.Const(uint64(value)) }

// flag returns an i32 constant of 1 or 0.
func (p *pass) flag(on bool) llvm.Value {
	if on {
		return p.word(1)
	}
	return p.word(0)
}

// fitsBits reports whether bits can convert values of the type.
func (p *pass) fitsBits(t llvm.Type) bool {
	return t.Kind() != llvm.StructKind && t.Kind() != llvm.ArrayKind && p.module.StoreSizeOf(t) <= 8
}

// bits returns a value of up to 64 bits as an i64.
func (p *pass) bits(v llvm.Value) llvm.Value {
	switch t := v.Type(); t.Kind() {
	case llvm.PointerKind:
		return p.b.Cast(llvm.PtrToInt, v, p.i64)
	case llvm.IntegerKind:
		return p.b.Cast(llvm.ZExt, v, p.i64)
	default:
		return p.bits(p.b.Cast(llvm.BitCast, v, p.intOfSameSize(t)))
	}
}

// fromBits is the inverse of bits.
func (p *pass) fromBits(v llvm.Value, t llvm.Type) llvm.Value {
	switch t.Kind() {
	case llvm.PointerKind:
		return p.b.Cast(llvm.IntToPtr, v, t)
	case llvm.IntegerKind:
		return p.b.Cast(llvm.Trunc, v, t)
	default:
		return p.b.Cast(llvm.BitCast, p.fromBits(v, p.intOfSameSize(t)), t)
	}
}

func (p *pass) intOfSameSize(t llvm.Type) llvm.Type { return p.Int(8 * int(p.module.StoreSizeOf(t))) }

// aggregate is fromBits for all the results of a call, whose type may be a struct or void.
func (p *pass) aggregate(t llvm.Type, results []llvm.Value) llvm.Value {
	switch t.Kind() {
	case llvm.VoidKind:
		return 0
	case llvm.StructKind:
		whole := t.Zero()
		for i, field := range t.Fields() {
			whole = p.b.Insert(whole, p.fromBits(results[i], field), i)
		}
		return whole
	default:
		return p.fromBits(results[0], t)
	}
}

// predicate returns the lowest bit, as an i1.
func (p *pass) predicate(bits llvm.Value) llvm.Value { return p.b.Cast(llvm.Trunc, bits, p.Int(1)) }

// low returns the lower half of an i64, as an i32.
func (p *pass) low(bits llvm.Value) llvm.Value { return p.b.Cast(llvm.Trunc, bits, p.i32) }

// high returns the upper half of an i64, as an i64.
func (p *pass) high(bits llvm.Value) llvm.Value { return p.b.Binary(llvm.LShr, bits, p.i64.Const(32)) }

// join returns an i64 of two halves, which are i64 too.
func (p *pass) join(low, high llvm.Value) llvm.Value {
	return p.b.Binary(llvm.Or, low, p.b.Binary(llvm.Shl, high, p.i64.Const(32)))
}

// keepLow returns an i64 with only its lowest bits left.
func (p *pass) keepLow(bits llvm.Value, count int) llvm.Value {
	return p.bits(p.fromBits(bits, p.Int(count)))
}

// root returns what a pointer is an offset from.
func root(pointer llvm.Value) llvm.Value {
	for pointer.Operator() == llvm.GEP || pointer.Operator() == llvm.AddrSpaceCast {
		pointer = pointer.Operand(0)
	}
	return pointer
}

// calleeOf returns the name of the function that an instruction calls directly, or "".
func calleeOf(instruction llvm.Value) string {
	if instruction.Opcode() != llvm.Call {
		return ""
	}
	return instruction.CalleeName()
}

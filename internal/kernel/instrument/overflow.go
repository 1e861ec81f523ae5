package instrument

import (
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// An origin runs beside a value that an address is computed from. Each half is the
// site at which the arithmetic behind the value left its range, or zero. Signed
// overflow is a bug in itself; a legal wrap can only explain one.
type origin struct{ overflow, wrap llvm.Value }

// originOf follows a value back as far as memory or a call, and adds the checks.
func (p *pass) originOf(v llvm.Value) origin {
	o, known := p.origins[v]
	if known {
		return o
	}
	o = origin{p.i32.Zero(), p.i32.Zero()}
	if kind := v.Type().Kind(); kind != llvm.IntegerKind && kind != llvm.PointerKind {
		return o
	}
	switch v.Opcode() {
	case llvm.Phi:
		p.b.Before(v)
		o = origin{p.b.Phi(p.i32), p.b.Phi(p.i32)}
		p.origins[v] = o // a loop leads back here
		for i, incoming := range v.Operands() {
			from := p.originOf(incoming)
			o.overflow.AddIncoming(from.overflow, v.IncomingBlock(i))
			o.wrap.AddIncoming(from.wrap, v.IncomingBlock(i))
		}
	case llvm.Select:
		then := p.originOf(v.Operand(1))
		otherwise := p.originOf(v.Operand(2))
		p.b.Before(v)
		o = origin{p.b.Select(v.Operand(0), then.overflow, otherwise.overflow), p.b.Select(v.Operand(0), then.wrap, otherwise.wrap)}
	case llvm.GEP, llvm.AddrSpaceCast, llvm.PtrToInt, llvm.IntToPtr, llvm.Trunc, llvm.ZExt, llvm.SExt, llvm.Add, llvm.Sub, llvm.Mul,
		llvm.SDiv, llvm.UDiv, llvm.SRem, llvm.URem, llvm.Shl, llvm.LShr, llvm.AShr, llvm.And, llvm.Or, llvm.Xor:
		var inputs []origin
		for _, operand := range v.Operands() {
			inputs = append(inputs, p.originOf(operand))
		}
		if o, known := p.origins[v]; known {
			return o // a loop through a phi got here first
		}
		p.b.Before(v)
		for _, input := range append(inputs, p.ownOrigin(v)) {
			o = origin{p.earliest(o.overflow, input.overflow), p.earliest(o.wrap, input.wrap)}
		}
	}
	p.origins[v] = o
	return o
}

func (p *pass) earliest(first, second llvm.Value) llvm.Value {
	switch {
	case first.IsZero():
		return second
	case second.IsZero():
		return first
	default:
		return p.b.Select(p.b.Compare(llvm.NotEqual, first, p.i32.Zero()), first, second)
	}
}

var operations = map[llvm.Opcode]struct{ intrinsic, noun string }{
	llvm.Add: {"add", "addition"}, llvm.Sub: {"sub", "subtraction"}, llvm.Mul: {"mul", "multiplication"},
}

// ownOrigin checks the operation itself.
func (p *pass) ownOrigin(v llvm.Value) origin {
	o := origin{p.i32.Zero(), p.i32.Zero()}
	mark := func(happened llvm.Value, what string) llvm.Value {
		return p.b.Select(happened, p.word(p.site(v, what, 0)), p.i32.Zero())
	}
	overflows := func(sign, name string, x, y llvm.Value) llvm.Value {
		return p.b.Extract(p.b.Call(p.module.Intrinsic("llvm."+sign+name+".with.overflow", v.Type()), x, y), 1)
	}
	x := v.Operand(0)
	operation, arithmetic := operations[v.Opcode()]
	switch {
	case arithmetic && v.IsSigned():
		o.overflow = mark(overflows("s", operation.intrinsic, x, v.Operand(1)), "signed "+operation.noun)
	case arithmetic:
		if step, constant := v.Operand(1).Int(); !constant || step >= 0 { // adding -1 is how clang writes --
			o.wrap = mark(overflows("u", operation.intrinsic, x, v.Operand(1)), "unsigned "+operation.noun+" wraps around")
		}
	case v.Opcode() == llvm.Trunc:
		narrow := p.b.Cast(llvm.Trunc, x, v.Type())
		lost := func(extend llvm.Opcode) llvm.Value {
			return p.b.Compare(llvm.NotEqual, p.b.Cast(extend, narrow, x.Type()), x)
		}
		o.wrap = mark(p.b.Binary(llvm.And, lost(llvm.SExt), lost(llvm.ZExt)), "conversion to a narrower type loses bits")
	case v.Opcode() == llvm.SExt && (x.Opcode() == llvm.Trunc || operations[x.Opcode()].noun != "" && !x.IsSigned()):
		o.wrap = p.b.Select(p.b.Compare(llvm.SignedLess, x, x.Type().Zero()), p.word(p.site(x, "conversion to a signed type makes the value negative", 0)), p.i32.Zero())
	}
	return o
}

// defineArithmetic gives a GPU's results to what LLVM leaves undefined or x86 traps on.
func (p *pass) defineArithmetic(fn llvm.Value) {
	for _, v := range fn.Instructions() {
		switch v.Opcode() {
		case llvm.Add, llvm.Sub, llvm.Mul, llvm.GEP:
			v.AllowOverflow()
		case llvm.Shl, llvm.LShr, llvm.AShr:
			p.clampShift(v)
		case llvm.UDiv, llvm.URem, llvm.SDiv, llvm.SRem:
			p.guardDivision(v)
		}
	}
}

func (p *pass) clampShift(v llvm.Value) {
	t, x, amount := v.Type(), v.Operand(0), v.Operand(1)
	if t.Kind() != llvm.IntegerKind {
		return
	}
	p.b.Before(v)
	if t.Bits() == 64 {
		amount = p.bits(p.low(amount)) // PTX takes 32 bits of it
	}
	inRange := p.b.Compare(llvm.UnsignedLess, amount, t.Const(uint64(t.Bits())))
	beyond := t.Zero()
	if v.Opcode() == llvm.AShr {
		beyond = p.b.Binary(llvm.AShr, x, t.Const(uint64(t.Bits()-1)))
	}
	v.ReplaceWith(p.b.Select(inRange, p.b.Binary(v.Opcode(), x, amount), beyond))
	v.Erase()
}

func (p *pass) guardDivision(v llvm.Value) {
	t, divisor := v.Type(), v.Operand(1)
	if known, constant := divisor.Int(); constant && known > 0 || t.Kind() != llvm.IntegerKind {
		return
	}
	p.b.Before(v)
	p.stopIf(p.b.Compare(llvm.Equal, divisor, t.Zero()), p.site(v, "division", 0), device.DivisionByZero)
	if v.Opcode() == llvm.SDiv || v.Opcode() == llvm.SRem {
		// The least integer over -1 wraps to itself, which dividing by 1 also gives.
		least := p.b.Binary(llvm.Shl, t.Const(1), t.Const(uint64(t.Bits()-1)))
		minusOne := p.b.Binary(llvm.Sub, t.Zero(), t.Const(1))
		overflows := p.b.Binary(llvm.And, p.b.Compare(llvm.Equal, v.Operand(0), least), p.b.Compare(llvm.Equal, divisor, minusOne))
		v.SetOperand(1, p.b.Select(overflows, t.Const(1), divisor))
	}
}

func (p *pass) stopIf(condition llvm.Value, site int, kind device.FaultKind) {
	p.hook("stop_if", p.Void(), p.b.Cast(llvm.ZExt, condition, p.i32), p.word(site), p.word(int(kind)))
}

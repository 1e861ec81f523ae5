package instrument

// Integer arithmetic that LLVM leaves undefined, or that x86 traps on, gets the result that a GPU gives.

import (
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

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

// clampShift makes a shift by the type's width or more shift every bit out.
func (p *pass) clampShift(v llvm.Value) {
	t := v.Type()
	if t.Kind() != llvm.IntegerKind {
		return
	}
	x := v.Operand(0)
	amount := v.Operand(1)
	p.b.Before(v)
	if t.Bits() == 64 {
		amount = p.keepLow(amount, 32) // which is all that PTX takes
	}
	inRange := p.b.Compare(llvm.UnsignedLess, amount, t.Const(uint64(t.Bits())))
	shiftedOut := t.Zero()
	if v.Opcode() == llvm.AShr {
		shiftedOut = p.b.Binary(llvm.AShr, x, t.Const(uint64(t.Bits()-1)))
	}
	shifted := p.b.Binary(v.Opcode(), x, amount)
	v.ReplaceWith(p.b.Select(inRange, shifted, shiftedOut))
	v.Erase()
}

func (p *pass) guardDivision(v llvm.Value) {
	t := v.Type()
	divisor := v.Operand(1)
	constant, isConstant := divisor.Int()
	if isConstant && constant > 0 || t.Kind() != llvm.IntegerKind {
		return
	}
	p.b.Before(v)
	isZero := p.b.Compare(llvm.Equal, divisor, t.Zero())
	p.stopIf(isZero, p.site(v, "division"), device.DivisionByZero)
	if p.InProgram { // which goes on
		divisor = p.b.Select(isZero, t.Const(1), divisor)
		v.SetOperand(1, divisor)
	}
	if v.Opcode() == llvm.SDiv || v.Opcode() == llvm.SRem {
		// The least integer over -1 wraps to itself, which dividing by 1 also gives.
		least := p.b.Binary(llvm.Shl, t.Const(1), t.Const(uint64(t.Bits()-1)))
		minusOne := p.b.Binary(llvm.Sub, t.Zero(), t.Const(1))
		isLeast := p.b.Compare(llvm.Equal, v.Operand(0), least)
		isMinusOne := p.b.Compare(llvm.Equal, divisor, minusOne)
		overflows := p.b.Binary(llvm.And, isLeast, isMinusOne)
		v.SetOperand(1, p.b.Select(overflows, t.Const(1), divisor))
	}
}

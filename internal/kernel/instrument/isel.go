package instrument

// Early instruction selection for a few floating-point operations.
//
// LLVM leaves some results open that a GPU defines: a cast of NaN or of a number out of
// range, and the lesser of two zeros. These operations become the NVVM intrinsics of the
// instructions that nvcc emits for them, before any pass can fold them another way.

import (
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

func (p *pass) selectInstructions(fn llvm.Value) {
	for _, v := range fn.Instructions() {
		var selected llvm.Value
		switch name := calleeOf(v); {
		case v.Opcode() == llvm.FPToSI || strings.HasPrefix(name, "llvm.fptosi.sat."):
			selected = p.selectCast(v, "")
		case v.Opcode() == llvm.FPToUI || strings.HasPrefix(name, "llvm.fptoui.sat."):
			selected = p.selectCast(v, "u")
		case strings.HasPrefix(name, "llvm.minnum.") || strings.HasPrefix(name, "llvm.minimumnum."):
			selected = p.selectMinMax(v, "fmin")
		case strings.HasPrefix(name, "llvm.maxnum.") || strings.HasPrefix(name, "llvm.maximumnum."):
			selected = p.selectMinMax(v, "fmax")
		}
		if selected != 0 {
			v.ReplaceWith(selected)
			v.Erase()
		}
	}
}

// selectCast returns zero for a vector or an integer of 128 bits, which have no instruction.
func (p *pass) selectCast(cast llvm.Value, sign string) llvm.Value {
	if cast.Type().Kind() != llvm.IntegerKind || cast.Type().Bits() > 64 || !cast.Operand(0).Type().IsFloat() {
		return 0
	}
	p.b.Before(cast)
	x := cast.Operand(0)
	from := "d"
	to := "i" // char and short get the low bits of an int
	if x.Type().Kind() != llvm.DoubleKind {
		x = p.b.Cast(llvm.FPExt, x, p.Float(llvm.FloatKind))
		from = "f"
	}
	if cast.Type().Bits() > 32 {
		to = "ll"
	}
	converted := p.b.Call(p.module.Intrinsic("llvm.nvvm."+from+"2"+sign+to+".rz"), x)
	return p.b.Cast(llvm.Trunc, converted, cast.Type())
}

// selectMinMax returns zero for any type but float and double.
func (p *pass) selectMinMax(call llvm.Value, name string) llvm.Value {
	switch call.Type().Kind() {
	case llvm.FloatKind:
		name += ".f"
	case llvm.DoubleKind:
		name += ".d"
	default:
		return 0
	}
	return p.b.Before(call).Call(p.module.Intrinsic("llvm.nvvm."+name), call.Args()...)
}

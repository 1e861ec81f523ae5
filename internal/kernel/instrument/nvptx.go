package instrument

import (
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// LLVM leaves some results open that a GPU defines: a cast of NaN or of a number out of
// range, and the lesser of two zeros. These operations become the NVVM intrinsics of the
// instructions that nvcc emits for them, before any pass can fold them another way.

// selectInstructions does so in one function.
func (p *pass) selectInstructions(fn llvm.Value) {
	for _, v := range fn.Instructions() {
		var selected llvm.Value
		switch name := calleeOf(v); {
		case v.Opcode() == llvm.FPToSI || strings.HasPrefix(name, "llvm.fptosi.sat."):
			selected = p.selectCast(v, "")
		case v.Opcode() == llvm.FPToUI || strings.HasPrefix(name, "llvm.fptoui.sat."):
			selected = p.selectCast(v, "u")
		case strings.HasPrefix(name, "llvm.minnum.") || strings.HasPrefix(name, "llvm.minimumnum."):
			selected = p.selectExtreme(v, "fmin")
		case strings.HasPrefix(name, "llvm.maxnum.") || strings.HasPrefix(name, "llvm.maximumnum."):
			selected = p.selectExtreme(v, "fmax")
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

func (p *pass) selectExtreme(call llvm.Value, name string) llvm.Value {
	suffix, ok := map[llvm.TypeKind]string{llvm.FloatKind: ".f", llvm.DoubleKind: ".d"}[call.Type().Kind()]
	if !ok {
		return 0
	}
	return p.b.Before(call).Call(p.module.Intrinsic("llvm.nvvm."+name+suffix), call.Args()...)
}

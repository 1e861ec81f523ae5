package feature

import "github.com/irsift/irsift/internal/llvm"

// opcodes has counts of instructions by their kind.
type opcodes struct {
	Alloca, Load, Store, GEP, Phi, Select, Call, Br, Switch, Ret, Unreachable float64
	AddSub, Mul, DivRem, Shift, Bitwise, ICmp, FCmp, Float                    float64
	Trunc, ZExt, SExt, OtherCast, Vector, Other                               float64
}

func (c *opcodes) counter(v *value) *float64 {
	switch v.opcode {
	case llvm.Alloca:
		return &c.Alloca
	case llvm.Load:
		return &c.Load
	case llvm.Store:
		return &c.Store
	case llvm.GEP:
		return &c.GEP
	case llvm.Phi:
		return &c.Phi
	case llvm.Select:
		return &c.Select
	case llvm.Call, llvm.Invoke:
		return &c.Call
	case llvm.Br:
		return &c.Br
	case llvm.Switch:
		return &c.Switch
	case llvm.Ret:
		return &c.Ret
	case llvm.Unreachable:
		return &c.Unreachable
	case llvm.Add, llvm.Sub:
		return &c.AddSub
	case llvm.Mul:
		return &c.Mul
	case llvm.UDiv, llvm.SDiv, llvm.URem, llvm.SRem:
		return &c.DivRem
	case llvm.Shl, llvm.LShr, llvm.AShr:
		return &c.Shift
	case llvm.And, llvm.Or, llvm.Xor:
		return &c.Bitwise
	case llvm.ICmp:
		return &c.ICmp
	case llvm.FCmp:
		return &c.FCmp
	case llvm.FAdd, llvm.FSub, llvm.FMul, llvm.FDiv, llvm.FRem, llvm.FNeg:
		return &c.Float
	case llvm.Trunc:
		return &c.Trunc
	case llvm.ZExt:
		return &c.ZExt
	case llvm.SExt:
		return &c.SExt
	case llvm.ExtractElement, llvm.InsertElement, llvm.ShuffleVector:
		return &c.Vector
	}
	if v.isCast() {
		return &c.OtherCast
	}
	return &c.Other
}

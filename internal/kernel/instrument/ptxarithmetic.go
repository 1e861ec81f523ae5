package instrument

// An arithmetic instruction becomes a call to the hook irsift_ptx, with its operation,
// types and modifiers as constants. Once the hook is inlined, only that case of it is left.

import (
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

var arithmetic = map[string]device.PTXOperation{
	"add": device.OpAdd, "sub": device.OpSub, "mul": device.OpMul, "mad": device.OpMad, "fma": device.OpMad,
	"div": device.OpDiv, "rem": device.OpRem, "abs": device.OpAbs, "neg": device.OpNeg,
	"min": device.OpMin, "max": device.OpMax, "sad": device.OpSad, "dp4a": device.OpDp4a, "mul24": device.OpMul24,

	"and": device.OpAnd, "or": device.OpOr, "xor": device.OpXor, "not": device.OpNot, "lop3": device.OpLop3,
	"shl": device.OpShl, "shr": device.OpShr, "shf": device.OpShf, "prmt": device.OpPrmt,
	"popc": device.OpPopc, "clz": device.OpClz, "brev": device.OpBrev, "bfind": device.OpBfind,
	"bmsk": device.OpBmsk, "bfe": device.OpBfe, "bfi": device.OpBfi,

	"setp": device.OpSetp, "set": device.OpSet, "cvt": device.OpCvt,

	"rcp": device.OpRcp, "sqrt": device.OpSqrt, "rsqrt": device.OpRsqrt,
	"sin": device.OpSin, "cos": device.OpCos, "lg2": device.OpLg2, "ex2": device.OpEx2, "tanh": device.OpTanh,
}

// modifiers has those of every operation but the comparisons. Any other is unsupported.
var modifiers = map[string]device.Modifiers{
	"rn":  device.Modifiers(device.RoundNearest),
	"rz":  device.Modifiers(device.RoundToZero),
	"rm":  device.Modifiers(device.RoundDown),
	"rp":  device.Modifiers(device.RoundUp),
	"rni": device.Modifiers(device.RoundNearest) | device.ModToInteger,
	"rzi": device.Modifiers(device.RoundToZero) | device.ModToInteger,
	"rmi": device.Modifiers(device.RoundDown) | device.ModToInteger,
	"rpi": device.Modifiers(device.RoundUp) | device.ModToInteger,

	"sat":       device.ModSaturate,
	"ftz":       device.ModFlush,
	"relu":      device.ModRelu,
	"NaN":       device.ModKeepNaN,
	"hi":        device.ModHigh,
	"l":         device.ModLeft,
	"clamp":     device.ModClamp,
	"shiftamt":  device.ModShiftAmount,
	"satfinite": device.ModFinite,
	"approx":    device.ModApproximate,

	// These ask for what the hook does anyway.
	"full": 0, "lo": 0, "wide": 0, "r": 0, "wrap": 0,
}

// comparisonModifiers has those of set and setp, for which lo and hi mean lower and higher.
var comparisonModifiers = map[string]device.Modifiers{
	"eq":  device.ModEqual,
	"ne":  device.ModLess | device.ModGreater,
	"lt":  device.ModLess,
	"le":  device.ModLess | device.ModEqual,
	"gt":  device.ModGreater,
	"ge":  device.ModGreater | device.ModEqual,
	"lo":  device.ModLess,
	"ls":  device.ModLess | device.ModEqual,
	"hi":  device.ModGreater,
	"hs":  device.ModGreater | device.ModEqual,
	"num": device.ModLess | device.ModEqual | device.ModGreater,
	"nan": device.ModUnordered,
	"equ": device.ModUnordered | device.ModEqual,
	"neu": device.ModUnordered | device.ModLess | device.ModGreater,
	"ltu": device.ModUnordered | device.ModLess,
	"leu": device.ModUnordered | device.ModLess | device.ModEqual,
	"gtu": device.ModUnordered | device.ModGreater,
	"geu": device.ModUnordered | device.ModGreater | device.ModEqual,
	"ftz": device.ModFlush,
}

// modifiers returns those of an arithmetic instruction, or false if one is unknown.
func (o opcode) modifiers() (all device.Modifiers, ok bool) {
	known := modifiers
	if o.is("set", "setp") {
		known = comparisonModifiers
	}
	for _, part := range o[1:] {
		modifier, isModifier := known[part]
		_, isType := lookUpType(part)
		if !isModifier && !isType {
			return 0, false
		}
		all |= modifier
	}
	return all, true
}

func (p *pass) emitArithmetic(o opcode, sources []llvm.Value) (results []llvm.Value, ok bool) {
	operation, isArithmetic := arithmetic[o.name()]
	flags, ok := o.modifiers()
	if !isArithmetic || !ok {
		return nil, false
	}
	types := o.types()
	to := types[0]
	from := types[len(types)-1]
	var result llvm.Value
	if p.purpose == ForGPU && (to.isFloat || from.isFloat) {
		result = p.nativeFloat(o, to, from, sources)
	} else {
		const hookSources = 4
		args := []llvm.Value{p.word(int(operation)), p.word(int(to.code)), p.word(int(from.code)), p.word(int(flags))}
		args = append(args, sources...)
		for range hookSources - len(sources) {
			args = append(args, p.i64.Zero())
		}
		result = p.hook("ptx", p.i64, args...)
	}
	switch {
	case operation == device.OpCvt:
		return []llvm.Value{p.extend(p.fromBits(result, p.Int(to.bits)), to)}, true
	case operation == device.OpSetp && from.isPair(): // the second predicate is that of the upper halves
		return []llvm.Value{result, p.b.Binary(llvm.LShr, result, p.i64.Const(16))}, true
	case operation == device.OpSetp: // the second predicate is the negation
		return []llvm.Value{result, p.b.Binary(llvm.Xor, result, p.i64.Const(1))}, true
	default:
		return []llvm.Value{result}, true
	}
}

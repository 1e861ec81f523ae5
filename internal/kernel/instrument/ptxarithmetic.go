package instrument

// An arithmetic instruction becomes a call to the hook irsift_ptx, with its operation,
// types and modifiers as constants. Once the hook is inlined, only that case of it is left.

import (
	"slices"
	"strings"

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

	"dp2a": device.OpDp2a, "fns": device.OpFns, "copysign": device.OpCopysign,
}

// videoOperations has what each SIMD video instruction does to a pair of elements.
var videoOperations = map[string]device.PTXOperation{
	"vadd": device.OpAdd, "vsub": device.OpSub, "vavrg": device.OpAverage, "vabsdiff": device.OpSad,
	"vmin": device.OpMin, "vmax": device.OpMax, "vset": device.OpSet,
}

// permutations has the four selectors of each mode of prmt, the first lowest.
var permutations = map[string]uint64{
	"f4e": 0x6543_5432_4321_3210, "b4e": 0x0123_7012_6701_5670, "rc8": 0x3333_2222_1111_0000,
	"ecl": 0x3333_3222_3211_3210, "ecr": 0x3210_2210_1110_0000, "rc16": 0x3232_1010_3232_1010,
}

var combinations = map[string]llvm.Opcode{"and": llvm.And, "or": llvm.Or, "xor": llvm.Xor}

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
	"rna":       device.ModTiesAway,
	"add":       device.ModAccumulate,

	// These ask for what the hook does anyway.
	"full": 0, "lo": 0, "wide": 0, "r": 0, "wrap": 0, "pack": 0,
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
	"add": device.ModAccumulate,
}

// modifiers returns those of an arithmetic instruction, or false if one is unknown.
func (o opcode) modifiers() (all device.Modifiers, ok bool) {
	known := modifiers
	if o.is("set", "setp", "vset2", "vset4") {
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

// emitComputation builds on emitArithmetic for the instructions that are variants of another.
func (p *pass) emitComputation(o opcode, sources []llvm.Value) (results []llvm.Value, ok bool) {
	without := func(i int) opcode { return slices.Delete(slices.Clone(o), i, i+1) }
	if i := slices.IndexFunc(o, func(part string) bool { return permutations[part] != 0 }); i > 0 {
		shift := p.b.Binary(llvm.Shl, p.keepLow(sources[2], 2), p.i64.Const(4))
		selector := p.b.Binary(llvm.LShr, p.i64.Const(permutations[o[i]]), shift)
		return p.emitArithmetic(without(i), []llvm.Value{sources[0], sources[1], selector})
	}
	if i := slices.IndexFunc(o, func(part string) bool { return combinations[part] != 0 }); i > 0 {
		results, ok = p.emitArithmetic(without(i), sources[:2])
		for j, result := range results {
			results[j] = p.b.Binary(combinations[o[i]], result, sources[2])
		}
		return results, ok
	}
	if _, isVideo := videoOperations[strings.TrimRight(o.name(), "24")]; isVideo || o.has("pack") {
		return []llvm.Value{p.emitPacked(o, sources)}, true
	}
	return p.emitArithmetic(o, sources)
}

// emitPacked translates cvt.pack and the SIMD video instructions.
func (p *pass) emitPacked(o opcode, sources []llvm.Value) llvm.Value {
	flags, _ := o.modifiers()
	types := o.types()
	sources = append(sources, p.i64.Zero())[:3]
	if o.has("pack") {
		return p.callPTX(device.OpPack, types[0], types[1], flags, append(sources, p.i64.Const(uint64(types[0].bits))))
	}
	if types[len(types)-2].isSigned() {
		flags |= device.ModSignedFirst
	}
	operation := device.OpVideo4
	if strings.HasSuffix(o.name(), "2") {
		operation = device.OpVideo2
	}
	each := p.i64.Const(uint64(videoOperations[strings.TrimRight(o.name(), "24")]))
	return p.callPTX(operation, types[0], types[len(types)-1], flags, append(sources, each))
}

func (p *pass) callPTX(
	operation device.PTXOperation, to, from valueType, flags device.Modifiers, sources []llvm.Value,
) llvm.Value {
	const hookSources = 4
	args := []llvm.Value{p.word(int(operation)), p.word(int(to.code)), p.word(int(from.code)), p.word(int(flags))}
	args = append(args, sources...)
	for range hookSources - len(sources) {
		args = append(args, p.i64.Zero())
	}
	return p.hook("ptx", p.i64, args...)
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
		result = p.callPTX(operation, to, from, flags, sources)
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

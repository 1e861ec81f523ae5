package instrument

// When an output is not finite, the runtime runs the case again to see which operation made it so.
// For that, each operation that can make a NaN or an infinity tells a hook its operands and its result.
// Many make one harmlessly, as the exp in 1 / (1 + exp(x)) does, so only what can reach memory is told.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// maxFloatOperations bounds the calls to the hook, since a thousand in one block take seconds to compile.
const maxFloatOperations = 128

// A floatOperation is an instruction, a call to the maths library, or the arithmetic of PTX.
type floatOperation struct {
	name     string // as the C library or PTX has it
	to, from device.PTXType
	operands []llvm.Value
}

// floatNouns has what a finding calls the operations that are not functions to the user.
var floatNouns = map[string]string{
	"add": "addition", "sub": "subtraction", "mul": "multiplication", "div": "division", "rcp": "reciprocal",
	"fma": "multiply-add", "fmuladd": "multiply-add", "cvt": "conversion", "ex2": "exp2", "lg2": "log2",
}

var floatInstructions = map[llvm.Opcode]string{
	llvm.FAdd: "add", llvm.FSub: "sub", llvm.FMul: "mul", llvm.FDiv: "div", llvm.FRem: "fmod",
	llvm.FPTrunc: "cvt", llvm.SIToFP: "cvt", llvm.UIToFP: "cvt",
}

var floatFormats = map[llvm.TypeKind]device.PTXType{
	llvm.HalfKind: device.F16, llvm.BFloatKind: device.BF16, llvm.FloatKind: device.F32, llvm.DoubleKind: device.F64,
}

// What some functions do with values that are not finite.
var (
	dropsNaN      = strings.Fields("min max")
	dropsInfinity = strings.Fields("atan atan2 erf erfc rcp rsqrt tanh")
	rarelyMakes   = strings.Fields("add fma fmuladd mul")
	makesNeither  = strings.Fields("abs atan atan2 cbrt ceil copysign erf erfc fabs floor max min nearbyint neg " +
		"rint round roundeven tanh trunc")
)

// noteFloats calls the hook after each operation whose NaN or infinity may reach memory.
func (p *pass) noteFloats(fn llvm.Value) {
	instructions := fn.Instructions()
	operations := map[llvm.Value]floatOperation{}
	for _, v := range instructions {
		if o, isOne := p.floatOperationOf(v); isOne {
			operations[v] = o
		}
	}
	if len(operations) == 0 {
		return
	}
	visibleNaNs := visibleValues(instructions, operations, device.NaNMatters)
	visibleInfinities := visibleValues(instructions, operations, device.InfinityMatters)
	var likely, unlikely []llvm.Value
	for _, v := range instructions {
		switch o, isOperation := operations[v]; {
		case !isOperation || slices.Contains(makesNeither, o.name):
		case slices.Contains(rarelyMakes, o.name):
			unlikely = append(unlikely, v)
		default:
			likely = append(likely, v)
		}
	}
	for _, v := range slices.Concat(likely, unlikely) {
		matters := 0
		if visibleNaNs[v] {
			matters |= device.NaNMatters
		}
		if visibleInfinities[v] {
			matters |= device.InfinityMatters
		}
		switch {
		case matters == 0:
		case len(p.kernel.FloatOperations) == maxFloatOperations:
			p.kernel.HasMoreFloatOperations = true
		default:
			p.noteFloat(v, operations[v], matters)
		}
	}
}

func (p *pass) noteFloat(v llvm.Value, o floatOperation, matters int) {
	noun, isNamed := floatNouns[o.name]
	if !isNamed {
		noun = o.name
	}
	p.kernel.FloatOperations = append(p.kernel.FloatOperations, abi.Site{Frames: p.frames(v), What: noun})
	p.b.Before(v.Next())
	result := v
	if v.Opcode() == llvm.AtomicRMW { // which returns the old value
		result = p.b.Binary(llvm.FAdd, v, v.Operand(1))
	}
	const hookOperands = 3
	details := int(o.to) | int(o.from)<<8 | matters<<16 // as runtime/finite.c unpacks them
	args := []llvm.Value{p.word(len(p.kernel.FloatOperations)), p.word(details), p.bits(result)}
	for i := range hookOperands {
		if i < len(o.operands) {
			args = append(args, p.bits(o.operands[i]))
		} else {
			args = append(args, p.i64.Zero())
		}
	}
	p.hook("note_float", p.Void(), args...)
}

// floatOperationOf describes an instruction that computes a float.
func (p *pass) floatOperationOf(v llvm.Value) (o floatOperation, isOne bool) {
	callee := calleeOf(v)
	if callee == hookPrefix+"ptx" {
		return ptxFloatOperation(v)
	}
	o.to, isOne = floatFormats[v.Type().Kind()]
	switch {
	case !isOne:
		return o, false
	case strings.HasPrefix(callee, "llvm."):
		o.name = strings.Split(callee, ".")[1]
		o.operands = v.Args()
	case p.libcFunctions[callee]:
		o.name = callee
		if o.to == device.F32 {
			o.name = strings.TrimSuffix(callee, "f")
		}
		o.operands = v.Args()
	case v.Opcode() == llvm.AtomicRMW && v.AddsFloats():
		o.name = "add"
		o.operands = []llvm.Value{v, v.Operand(1)}
	default:
		o.name = floatInstructions[v.Opcode()]
		o.operands = v.Operands()
	}
	o.operands = slices.DeleteFunc(o.operands, func(x llvm.Value) bool { return !x.Type().IsFloat() })
	if len(o.operands) > 0 {
		o.from = floatFormats[o.operands[0].Type().Kind()]
	}
	return o, o.name != ""
}

// ptxFloatOperation describes a call that emitArithmetic has made.
func ptxFloatOperation(call llvm.Value) (o floatOperation, isOne bool) {
	args := call.Args()
	operation, _ := args[0].Int()
	to, _ := args[1].Int()
	from, _ := args[2].Int()
	o = floatOperation{to: device.PTXType(to), from: device.PTXType(from), operands: args[4:]}
	for name, candidate := range arithmetic {
		if candidate == device.PTXOperation(operation) && name != "mad" { // which is fma too
			o.name = name
		}
	}
	isFloat := slices.ContainsFunc(valueTypes, func(t valueType) bool { return t.code == o.to && t.isFloat })
	isFloat = isFloat && o.to != device.TF32
	return o, isFloat && o.name != "set" && o.name != "setp"
}

// visibleValues returns the values whose NaN, or infinity, can reach memory or another thread.
func visibleValues(
	instructions []llvm.Value, operations map[llvm.Value]floatOperation, class int,
) map[llvm.Value]bool {
	var leaving []llvm.Value
	for _, v := range instructions {
		_, isOperation := operations[v]
		switch opcode := v.Opcode(); {
		case opcode == llvm.Store:
			leaving = append(leaving, v.Operand(0))
		case opcode == llvm.AtomicRMW || opcode == llvm.AtomicCmpXchg || opcode == llvm.Ret:
			leaving = append(leaving, v)
		case opcode == llvm.Call && !isOperation && calleeOf(v) != hookPrefix+"ptx":
			leaving = append(leaving, v.Args()...)
		}
	}
	return llvm.Reachable(leaving, func(v llvm.Value) []llvm.Value {
		if o, isOperation := operations[v]; isOperation {
			return o.carriers(class)
		}
		switch v.Opcode() {
		case 0, llvm.Load, llvm.GEP, llvm.FCmp, llvm.ICmp:
			return nil
		default: // it may be moving the bits of a float
			return v.Operands()
		}
	})
}

// carriers returns the operands whose NaN, or infinity, can make the result one of the two.
func (o floatOperation) carriers(class int) []llvm.Value {
	switch {
	case class == device.NaNMatters && slices.Contains(dropsNaN, o.name):
		return nil
	case class == device.InfinityMatters && slices.Contains(dropsInfinity, o.name):
		return nil
	case class == device.InfinityMatters && o.name == "div":
		return o.operands[:1]
	default:
		return o.operands
	}
}

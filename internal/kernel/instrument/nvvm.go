package instrument

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// Most NVVM intrinsics stand for one PTX instruction, and spell it almost as PTX
// does. These tables hold the differences.
var (
	nvvmTypes = map[string]string{
		"f": "f32", "d": "f64", "h": "f16", "i": "s32", "ui": "u32", "ll": "s64", "ull": "u64", "s": "s16", "us": "u16",
		"ff": "f32", "i32": "b32", "i64": "b64", "i32p": "b32", "i64p": "b64", "f32p": "b32",
		"v2f16": "f16x2", "v2bf16": "bf16x2",
	}
	nvvmOpcodes = map[string]string{
		"fmin": "min", "fmax": "max", "fabs": "abs", "mulhi": "mul.hi", "mul24": "mul24.lo", "prmt": "prmt.b32",
		"saturate": "cvt.sat", "floor": "cvt.rmi", "ceil": "cvt.rpi", "trunc": "cvt.rzi", "round": "cvt.rni",
		"activemask": "activemask.b32", "fshl": "shf.l", "fshr": "shf.r",
	}
	nvvmConversion = regexp.MustCompile(`^(ff|f|d|i|ui|ll|ull)2(\w+)$`)
)

func ptxType(nvvm string) string {
	if t, ok := nvvmTypes[nvvm]; ok {
		return t
	}
	return nvvm
}

// lowerIntrinsic returns the value that replaces a call to llvm.nvvm.name.
func (p *pass) lowerIntrinsic(call llvm.Value, name string) llvm.Value {
	var args []llvm.Value
	for _, arg := range call.Args() {
		if !p.fitsBits(arg.Type()) {
			p.refuse(call, "it uses the intrinsic llvm.nvvm.%s", name)
		}
		args = append(args, p.bits(arg))
	}
	var results []llvm.Value
	switch register, special := strings.CutPrefix(name, "read.ptx.sreg."); {
	case special:
		results = append(results, p.special(call, register))
	case name == "d2i.lo":
		results = args
	case name == "d2i.hi":
		results = append(results, p.b.Binary(llvm.LShr, args[0], p.i64.Const(32)))
	case name == "lohi.i2d":
		results = append(results, p.b.Binary(llvm.Or, args[0], p.b.Binary(llvm.Shl, args[1], p.i64.Const(32))))
	default:
		var opcode opcode
		opcode, args = p.asPTX(call, strings.Split(name, "."), args)
		var ok bool
		if results, ok = p.emit(call, opcode, args); !ok {
			p.refuse(call, "it uses the intrinsic llvm.nvvm.%s", name)
		}
	}
	return p.aggregate(call.Type(), results)
}

// asPTX respells an intrinsic, and puts its arguments in PTX's order.
func (p *pass) asPTX(call llvm.Value, parts []string, args []llvm.Value) (opcode, []llvm.Value) {
	head, last := parts[0], len(parts)-1
	if match := nvvmConversion.FindStringSubmatch(head); match != nil {
		to, from := ptxType(match[2]), ptxType(match[1])
		return slices.Concat([]string{"cvt"}, parts[1:], []string{to, from}), args
	}
	switch head {
	case "shfl", "vote", "match": // the mask comes first in NVVM
		if slices.Contains(parts, "sync") {
			args = append(args[1:], args[0])
		}
	case "redux":
		if name, unsigned := strings.CutPrefix(parts[2], "um"); unsigned {
			return opcode{"redux", "sync", "m" + name, "u32"}, args
		}
		return append(parts, "s32"), args
	case "barrier0":
		return append(opcode{"bar", "red"}, parts[1:]...), append([]llvm.Value{p.i64.Zero()}, args...)
	case "atomic": // atomic.OP.gen.KIND.SCOPE
		t := map[bool]string{false: "s", true: "f"}[parts[3] == "f"]
		return opcode{"atom", parts[4], parts[1], t + strconv.Itoa(8*int(p.module.SizeOf(call.Type())))}, args
	case "ldu":
		return opcode{"ld", "b" + strconv.Itoa(8*int(p.module.SizeOf(call.Type())))}, args[:1]
	case "idp4a":
		return opcode{"dp4a", parts[1] + "32", parts[2] + "32"}, args
	case "fshl", "fshr":
		args[0], args[1] = args[1], args[0]
	}
	if last > 0 {
		parts[last] = ptxType(parts[last])
	}
	if respelt, ok := nvvmOpcodes[head]; ok {
		parts = append(strings.Split(respelt, "."), parts[1:]...)
	}
	return parts, args
}

package instrument

// Most NVVM intrinsics stand for one PTX instruction, and spell it almost as PTX does.
// So an intrinsic is respelt as its instruction, and then translated as inline PTX is.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
)

// These tables hold the differences in spelling. Any other part of a name is kept, so an
// unknown one makes an instruction that is not implemented.
var (
	nvvmTypes = map[string]string{
		"f": "f32", "d": "f64", "h": "f16", "ff": "f32", "v2f16": "f16x2", "v2bf16": "bf16x2",
		"i": "s32", "ui": "u32", "ll": "s64", "ull": "u64", "s": "s16", "us": "u16",
		"i32": "b32", "i64": "b64", "i32p": "b32", "i64p": "b64", "f32p": "b32",
	}
	nvvmOpcodes = map[string]string{
		"fmin": "min", "fmax": "max", "fabs": "abs", "mulhi": "mul.hi", "mul24": "mul24.lo",
		"saturate": "cvt.sat", "floor": "cvt.rmi", "ceil": "cvt.rpi", "trunc": "cvt.rzi", "round": "cvt.rni",
		"fshl": "shf.l", "fshr": "shf.r",
	}
	// impliedTypes are those that a name leaves out, by a part that it has.
	impliedTypes = map[string]string{
		"prmt": "b32", "fns": "b32", "bmsk": "b32", "activemask": "b32", "ballot": "b32",
		"full": "f32", "nanosleep": "u32",
	}
	nvvmConversion = lazy.Regexp(`^(ff|f|d|i|ui|ll|ull)2(\w+)$`)
)

func ptxType(nvvm string) string {
	if t, ok := nvvmTypes[nvvm]; ok {
		return t
	}
	return nvvm
}

// lowerIntrinsic returns the value that replaces a call to llvm.nvvm.name.
func (p *pass) lowerIntrinsic(call llvm.Value, name string) llvm.Value {
	o := respell(name, p.resultBits(call))
	unsupported := func() { p.unsupported(call, "%s", whyNotImplemented(o, "the intrinsic llvm.nvvm."+name)) }
	var args []llvm.Value
	for _, arg := range call.Args() {
		if !p.fitsBits(arg.Type()) {
			unsupported()
		}
		args = append(args, p.bits(arg))
	}
	var results []llvm.Value
	register, isSpecial := strings.CutPrefix(name, "read.ptx.sreg.")
	switch {
	case isSpecial:
		results = append(results, p.readSpecial(call, register))
	case name == "d2i.lo":
		results = args
	case name == "d2i.hi":
		results = append(results, p.high(args[0]))
	case name == "lohi.i2d":
		results = append(results, p.join(args[0], args[1]))
	default:
		sources := p.asSources(o, args)
		operation, ok := ptx.LookUp(o)
		if ok = ok && operation.Takes(o, len(sources)); ok {
			results, ok = p.emit(instruction{opcode: o, kind: operation.Kind, at: call, sources: sources})
		}
		if !ok {
			unsupported()
		}
	}
	return p.aggregate(call.Type(), results)
}

func (p *pass) resultBits(call llvm.Value) int {
	if call.Type().Kind() == llvm.VoidKind {
		return 0
	}
	return 8 * int(p.module.SizeOf(call.Type()))
}

// asSources puts an intrinsic's arguments in the order of its instruction's sources.
func (p *pass) asSources(o opcode, args []llvm.Value) []llvm.Value {
	switch o.name() {
	case "shfl", "vote", "match": // the mask comes first in NVVM
		return append(args[1:], args[0])
	case "shf":
		return []llvm.Value{args[1], args[0], args[2]}
	case "dp2a": // the third says which half of the second is taken
		shift := p.b.Binary(llvm.Shl, args[2], p.i64.Const(4))
		return []llvm.Value{args[0], p.b.Binary(llvm.LShr, args[1], shift), args[3]}
	case "ldu": // the second is the alignment
		return args[:1]
	default:
		return args
	}
}

// respell returns the instruction that an intrinsic, whose result has that many bits, stands for.
func respell(name string, resultBits int) opcode {
	o := opcode(strings.Split(name, "."))
	width := strconv.Itoa(resultBits)
	if match := nvvmConversion().FindStringSubmatch(o[0]); match != nil {
		return respellConversion(ptxType(match[2]), ptxType(match[1]), o[1:])
	}
	switch {
	case name == "sqrt.f":
		return opcode{"sqrt", "rn", "f32"}
	case name == "griddepcontrol.launch.dependents":
		return opcode{"griddepcontrol", "launch_dependents"}
	case o.is("atomic") && len(o) > 4: // atomic.OPERATION.gen.i.SCOPE, or .f. for floats
		operation := o[1]
		scope := o[4]
		return opcode{"atom", scope, operation, typeLetter(operation, o[3] == "f") + width}
	case o.is("ldu"):
		return opcode{"ldu", "b" + width}
	case o.is("idp4a"):
		return opcode{"dp4a", o[1] + "32", o[2] + "32"}
	case o.is("redux") && o.has("umin", "umax"):
		return opcode{"redux", "sync", strings.TrimPrefix(o[2], "u"), "u32"}
	case o.is("redux"):
		return append(o, typeLetter(o[2], false)+"32")
	case o.is("shfl") && o.has("f32"):
		return append(o[:len(o)-1], "b32")
	case o.is("vote") && !o.has("ballot"):
		return append(o, "pred")
	case o.is("wmma", "mma", "ldmatrix", "stmatrix", "movmatrix"):
		return respellMatrix(o)
	case o.is("mbarrier", "cp", "fence", "wgmma", "setmaxnreg", "elect", "mapa", "getctarank") || o.has("cluster"):
		return respellAsync(name)
	case o.is("idp2a"):
		return opcode{"dp2a", "lo", o[1] + "32", o[2] + "32"}
	case o.is("barrier"):
		return respellBarrier(o)
	default:
		return respellParts(o)
	}
}

func respellConversion(to, from string, modifiers []string) opcode {
	t, known := lookUpType(to)
	if known && !t.isFloat && len(modifiers) > 0 {
		modifiers[0] += "i" // rn becomes rni
	}
	return slices.Concat([]string{"cvt"}, modifiers, []string{to, from})
}

// typeLetter returns how the type of an atomic operation or a reduction begins.
func typeLetter(operation string, isFloat bool) string {
	switch {
	case isFloat:
		return "f"
	case operation == "inc" || operation == "dec":
		return "u"
	case operation == "add" || operation == "min" || operation == "max":
		return "s"
	default:
		return "b"
	}
}

func respellBarrier(o opcode) opcode {
	o = slices.DeleteFunc(o, func(part string) bool { return part == "all" || part == "count" })
	switch {
	case o.has("popc"):
		return append(o, "u32")
	case o.has("red"):
		return append(o, "pred")
	default:
		return o
	}
}

func respellParts(parts []string) opcode {
	o := opcode{parts[0]}
	if respelt, ok := nvvmOpcodes[parts[0]]; ok {
		o = strings.Split(respelt, ".")
	}
	for _, part := range parts[1:] {
		o = append(o, strings.Replace(ptxType(part), "nan", "NaN", 1))
	}
	for _, part := range parts {
		if t, ok := impliedTypes[part]; ok {
			o = append(o, t)
		}
	}
	if o.is("cvt") { // to the type that it is from
		o = append(o, o[len(o)-1])
	}
	return o
}

var overloadedPointer = lazy.Regexp(`^p\d$`)

// respellMatrix takes such as wmma.m16n16k16.load.a.row.stride.f16.p0, or mma.m16n8k16.row.col.bf16.
func respellMatrix(o opcode) opcode {
	o = slices.DeleteFunc(o, func(part string) bool {
		return overloadedPointer().MatchString(part) || slices.Contains([]string{"stride", "sync", "aligned"}, part)
	})
	if o.is("wmma") && len(o) > 2 {
		o[1], o[2] = o[2], o[1]
	}
	types := o.types()
	if !o.is("mma") && !o.has("mma") || len(types) == 0 || len(types) == 4 {
		return append(o, "sync", "aligned")
	}
	// A product names only the types that tell it from others.
	a, b := types[0].name, types[len(types)-1].name
	var all []string
	switch {
	case o.is("wmma") && (a == "f16" || a == "f32"):
		all = []string{a, b}
	case a == "f16" || a == "f32":
		all = []string{a, "f16", "f16", b}
	case a == "f64":
		all = []string{a, a, a, a}
	case types[0].isFloat:
		all = []string{"f32", a, b, "f32"}
	default:
		all = []string{"s32", a, b, "s32"}
	}
	o = slices.DeleteFunc(o, func(part string) bool { return part == a || part == b })
	return slices.Concat(o, []string{"sync", "aligned"}, all)
}

// NVVM has dots where PTX has underscores and colons.
var asyncSpellings = strings.NewReplacer(
	"commit.group", "commit_group", "wait.group", "wait_group", "wait.all", "wait_all", "arrive.drop", "arrive_drop",
	"test.wait", "test_wait", "pending.count", "pending_count", "shared.cluster", "shared::cluster",
	"shared_cta", "shared::cta", "shared_cluster", "shared::cluster",
)

func respellAsync(name string) opcode {
	o := opcode(strings.Split(asyncSpellings.Replace(name), "."))
	switch {
	case o.is("mbarrier") || o.has("mbarrier"):
		return append(o, "b64")
	case o.is("mapa", "getctarank"):
		return append(o, "u64")
	case o.is("setmaxnreg") && !o.has("u32"):
		return append(o, "u32")
	default:
		return o
	}
}

var (
	asyncCopyName = lazy.Regexp(`^llvm\.nvvm\.(cp\.async\.c[ag]\.shared\.global)\.(\d+)(\.s)?$`)
	envregName    = lazy.Regexp(`^llvm\.nvvm\.read\.ptx\.sreg\.(envreg\d+)$`)
)

// intrinsicAssembly returns inline PTX for the few intrinsics that must be translated as early as that is.
func intrinsicAssembly(name string) (piece assembly, isOne bool) {
	if match := asyncCopyName().FindStringSubmatch(name); match != nil {
		piece = assembly{text: match[1] + " [$0], [$1], " + match[2], constraints: "r,l,r"}
		if match[3] != "" {
			piece.text += ", $2"
		}
		return piece, true
	}
	if match := envregName().FindStringSubmatch(name); match != nil {
		return assembly{text: "mov.u32 $0, %" + match[1], constraints: "=r"}, true
	}
	return assembly{text: "exit"}, name == "llvm.nvvm.exit"
}

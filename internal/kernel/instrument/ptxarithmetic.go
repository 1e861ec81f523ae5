package instrument

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// A valueType is a type of PTX. Its code is a PtxType of the runtime's ptx.h.
type valueType struct {
	name       string
	code, bits int
	float      llvm.TypeKind // void for an integer
}

var valueTypes = []valueType{
	{"u8", 0, 8, 0}, {"u16", 1, 16, 0}, {"u32", 2, 32, 0}, {"u64", 3, 64, 0},
	{"b8", 0, 8, 0}, {"b16", 1, 16, 0}, {"b32", 2, 32, 0}, {"b64", 3, 64, 0},
	{"s8", 4, 8, 0}, {"s16", 5, 16, 0}, {"s32", 6, 32, 0}, {"s64", 7, 64, 0},
	{"f16", 8, 16, llvm.HalfKind}, {"bf16", 9, 16, llvm.BFloatKind}, {"f32", 10, 32, llvm.FloatKind}, {"f64", 11, 64, llvm.DoubleKind},
	{"f16x2", 14, 32, llvm.HalfKind}, {"bf16x2", 15, 32, llvm.BFloatKind},
	{"e4m3x2", 16, 16, llvm.IntegerKind}, {"e5m2x2", 17, 16, llvm.IntegerKind}, // LLVM has no floats of 8 bits
	{"pred", 18, 1, 0},
}

func lookUpType(name string) (valueType, bool) {
	i := slices.IndexFunc(valueTypes, func(t valueType) bool { return t.name == name })
	return valueTypes[max(i, 0)], i >= 0
}

// types returns the opcode's types: the result's, then the sources' if they differ.
func (o opcode) types() (types []valueType) {
	for _, part := range o[1:] {
		if t, ok := lookUpType(part); ok {
			types = append(types, t)
		}
	}
	return types
}

// arithmetic is in the order of PtxOperation.
var arithmetic = strings.Fields(`add sub mul mad div rem abs neg min max and or xor not shl shr popc clz brev bfind
	bmsk bfe bfi prmt lop3 shf sad dp4a mul24 setp set cvt rcp sqrt rsqrt sin cos lg2 ex2 tanh`)

// The modifiers' bits, as in ptx.h. Any modifier that is not here is refused.
const (
	toInteger = 1 << 2
	less      = 1 << 12
	equal     = 1 << 13
	greater   = 1 << 14
	unordered = 1 << 15
)

var (
	modifiers = map[string]int{
		"rn": 0, "rz": 1, "rm": 2, "rp": 3, "rni": toInteger, "rzi": toInteger | 1, "rmi": toInteger | 2, "rpi": toInteger | 3,
		"sat": 1 << 3, "ftz": 1 << 4, "relu": 1 << 5, "NaN": 1 << 6,
		"hi": 1 << 7, "l": 1 << 8, "clamp": 1 << 9, "shiftamt": 1 << 10,
		"satfinite": 1 << 11, "approx": 1 << 16, "full": 0, "lo": 0, "wide": 0, "r": 0, "wrap": 0,
	}
	relations = map[string]int{
		"eq": equal, "ne": less | greater, "lt": less, "le": less | equal, "gt": greater, "ge": greater | equal,
		"lo": less, "ls": less | equal, "hi": greater, "hs": greater | equal, "num": less | equal | greater, "nan": unordered, "ftz": 1 << 4,
		"equ": equal | unordered, "neu": less | greater | unordered, "ltu": less | unordered, "leu": less | equal | unordered,
		"gtu": greater | unordered, "geu": greater | equal | unordered,
	}
)

func (p *pass) emitArithmetic(o opcode, sources []llvm.Value) ([]llvm.Value, bool) {
	name := strings.Replace(o[0], "fma", "mad", 1)
	types := o.types()
	known := modifiers
	code := slices.Index(arithmetic, name)
	to := types[0]
	from := types[len(types)-1]
	if strings.HasPrefix(name, "set") {
		known = relations
	}
	bits := 0
	for _, part := range o[1:] {
		flag, isModifier := known[part]
		if _, isType := lookUpType(part); !isModifier && !isType {
			return nil, false
		}
		bits |= flag
	}
	var result llvm.Value
	if p.purpose == ForGPU && (to.float != llvm.VoidKind || from.float != llvm.VoidKind) {
		result = p.nativeFloat(o, to, from, sources)
	} else {
		args := append([]llvm.Value{p.word(code), p.word(to.code), p.word(from.code), p.word(bits)}, sources...)
		result = p.hook("ptx", p.i64, append(args, slices.Repeat([]llvm.Value{p.i64.Zero()}, 4-len(sources))...)...)
	}
	switch {
	case name == "cvt":
		result = p.extend(p.fromBits(result, p.Int(to.bits)), to)
	case name == "setp" && strings.HasSuffix(from.name, "x2"):
		return []llvm.Value{result, p.b.Binary(llvm.LShr, result, p.i64.Const(16))}, true
	case name == "setp":
		return []llvm.Value{result, p.b.Binary(llvm.Xor, result, p.i64.Const(1))}, true
	}
	return []llvm.Value{result}, true
}

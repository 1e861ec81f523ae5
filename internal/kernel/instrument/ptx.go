package instrument

// Inline PTX and NVVM intrinsics both come here as single PTX instructions, and become IR.
// Every source and result is the bits of a value, in an i64.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// An opcode is a PTX instruction's name and modifiers: {"add", "rn", "f32"}.
type opcode []string

func (o opcode) String() string { return strings.Join(o, ".") }

func (o opcode) name() string { return o[0] }

// is reports whether the instruction has one of the names.
func (o opcode) is(names ...string) bool { return slices.Contains(names, o.name()) }

// has reports whether the instruction has one of the modifiers or types.
func (o opcode) has(modifiers ...string) bool {
	return slices.ContainsFunc(o[1:], func(m string) bool { return slices.Contains(modifiers, m) })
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

// isShared reports whether an instruction's addresses are in the state space of shared memory.
func (o opcode) isShared() bool { return o.has("shared", "shared::cta", "shared::cluster") }

// pointerOf returns an instruction's address as a tagged pointer.
func (p *pass) pointerOf(o opcode, address llvm.Value) llvm.Value {
	switch {
	case o.has("shared::cluster"):
		return p.fromClusterWindow(address)
	case o.isShared():
		return p.fromWindow(address)
	default:
		return address
	}
}

// scope returns the threads for which an instruction is atomic or ordered.
func (o opcode) scope() string {
	switch {
	case o.has("cta"):
		return "cta"
	case o.has("sys"):
		return "sys"
	default:
		return "gpu"
	}
}

// A valueType is a type of PTX.
type valueType struct {
	name    string
	code    device.PTXType
	bits    int
	isFloat bool
}

var valueTypes = []valueType{
	{name: "u8", code: device.U8, bits: 8},
	{name: "u16", code: device.U16, bits: 16},
	{name: "u32", code: device.U32, bits: 32},
	{name: "u64", code: device.U64, bits: 64},
	{name: "b8", code: device.U8, bits: 8},
	{name: "b16", code: device.U16, bits: 16},
	{name: "b32", code: device.U32, bits: 32},
	{name: "b64", code: device.U64, bits: 64},
	{name: "s8", code: device.S8, bits: 8},
	{name: "s16", code: device.S16, bits: 16},
	{name: "s32", code: device.S32, bits: 32},
	{name: "s64", code: device.S64, bits: 64},
	{name: "f16", code: device.F16, bits: 16, isFloat: true},
	{name: "bf16", code: device.BF16, bits: 16, isFloat: true},
	{name: "f32", code: device.F32, bits: 32, isFloat: true},
	{name: "f64", code: device.F64, bits: 64, isFloat: true},
	{name: "f16x2", code: device.F16X2, bits: 32, isFloat: true},
	{name: "bf16x2", code: device.BF16X2, bits: 32, isFloat: true},
	{name: "e4m3x2", code: device.E4M3X2, bits: 16, isFloat: true},
	{name: "e5m2x2", code: device.E5M2X2, bits: 16, isFloat: true},
	{name: "pred", code: device.Pred, bits: 1},
	{name: "tf32", code: device.TF32, bits: 32, isFloat: true},
	{name: "e4m3", code: device.E4M3, bits: 8, isFloat: true},
	{name: "e5m2", code: device.E5M2, bits: 8, isFloat: true},
	{name: "s4", code: device.S4, bits: 4},
	{name: "u4", code: device.U4, bits: 4},
	{name: "b1", code: device.B1, bits: 1},
}

func lookUpType(name string) (valueType, bool) {
	i := slices.IndexFunc(valueTypes, func(t valueType) bool { return t.name == name })
	if i < 0 {
		return valueType{}, false
	}
	return valueTypes[i], true
}

func (t valueType) isSigned() bool { return strings.HasPrefix(t.name, "s") }

func (t valueType) isPair() bool { return strings.HasSuffix(t.name, "x2") }

// extend fills a register from a value of the type.
func (p *pass) extend(value llvm.Value, t valueType) llvm.Value {
	if t.isSigned() {
		return p.b.Cast(llvm.SExt, value, p.i64)
	}
	return p.bits(value)
}

var stateSpaces = map[string]device.Space{
	"global":          device.GlobalSpace,
	"shared":          device.SharedSpace,
	"shared::cta":     device.SharedSpace,
	"shared::cluster": device.SharedSpace,
	"const":           device.ConstantSpace,
	"local":           device.LocalSpace,
}

// isInSpace returns an i1 that tells whether a tagged pointer points into the space.
func (p *pass) isInSpace(pointer llvm.Value, space device.Space) llvm.Value {
	return p.b.Compare(llvm.Equal, p.hook("space", p.i32, pointer), p.word(int(space)))
}

// convertAddress translates cvta. In every state space but the shared one, an address is a tagged pointer.
func (p *pass) convertAddress(o opcode, address llvm.Value) llvm.Value {
	if o.isShared() && o.has("to") {
		return p.toWindow(address)
	}
	return p.pointerOf(o, address)
}

// whyNotImplemented takes the instruction as the user spelt it too.
func whyNotImplemented(o opcode, spelling string) string {
	if o.is("shfl", "vote") && !o.has("sync") {
		return "it uses a shuffle or a vote without _sync, which needs lanes to run in step, as before Volta"
	}
	return "it uses " + spelling
}

// An instruction is one that package ptx lists.
type instruction struct {
	opcode
	kind    ptx.Kind
	at      llvm.Value // the call that it comes from
	sources []llvm.Value
}

// runsOnlyOnCPU reports whether the harness lacks it.
func (in instruction) runsOnlyOnCPU() bool {
	return in.kind >= ptx.Multiply || in.has("shared::cluster", "proxy") && in.kind != ptx.Hint
}

// emit translates an instruction. It returns false if the sources do not suit it.
func (p *pass) emit(in instruction) (results []llvm.Value, ok bool) {
	if p.purpose == ForGPU && in.runsOnlyOnCPU() {
		p.unsupported(in.at, "it uses %s, which runs only on the CPU", in.opcode)
	}
	one := func(result llvm.Value) ([]llvm.Value, bool) { return []llvm.Value{result}, true }
	switch in.kind {
	case ptx.Compute:
		return p.emitComputation(in.opcode, in.sources)
	case ptx.Access:
		in.sources[0] = p.pointerOf(in.opcode, in.sources[0])
		return p.emitMemory(in.opcode, in.sources), true
	case ptx.WarpExchange:
		return p.emitWarp(in.at, in.opcode, in.sources), true
	case ptx.Barrier:
		return p.emitBarrier(in.at, in.opcode, in.sources)
	case ptx.ActiveMask:
		return one(p.bits(p.hook("active_mask", p.i32, p.word(p.site(in.at, "__activemask")))))
	case ptx.Elect:
		return p.emitElect(in), true
	case ptx.TestAddress:
		return one(p.bits(p.isInSpace(in.sources[0], stateSpaces[in.opcode[1]])))
	case ptx.ConvertAddress:
		return one(p.convertAddress(in.opcode, in.sources[0]))
	case ptx.Hint:
		return one(p.i64.Zero())
	case ptx.Multiply:
		return p.emitMultiply(in)
	case ptx.TransferRows:
		return p.emitTransferRows(in)
	case ptx.TransferTile:
		return p.emitTransferTile(in)
	case ptx.WarpgroupMultiply:
		return p.emitWarpgroupMultiply(in)
	case ptx.MBarrier:
		return one(p.emitMBarrier(in))
	case ptx.Sample:
		return p.emitSample(in)
	case ptx.AccessSurface:
		return p.emitSurface(in)
	case ptx.Cluster:
		return p.emitCluster(in), true
	default:
		return nil, p.emitWithoutResult(in)
	}
}

func (p *pass) emitWithoutResult(in instruction) (ok bool) {
	switch in.kind {
	case ptx.Trap:
		p.abort(p.site(in.at, "trap"))
	case ptx.Fence:
		p.emitFence(in.opcode)
	case ptx.CopyAsync:
		p.emitCopyAsync(in)
	case ptx.CopyBulk:
		return p.emitCopyBulk(in)
	case ptx.CopyTensor:
		return p.emitCopyTensor(in)
	case ptx.Commit:
		p.emitCommit(in.opcode)
	case ptx.Await:
		p.emitAwait(in)
	default: // only inline PTX has the others
		return false
	}
	return true
}

package vectorise

// The hooks other than those of accesses. Most have a counterpart that takes a mask.

import (
	"math"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

const hookPrefix = "irsift_"

// pureHooks depend only on their arguments, within one thread.
var pureHooks = []string{"special", "lane", "vector_first_thread", "ptx", "space"}

// calleeOf returns the name of the function that an instruction calls directly, or "".
func calleeOf(v llvm.Value) string {
	if v.Opcode() != llvm.Call {
		return ""
	}
	return v.CalleeName()
}

// hookOf returns the name of the hook that an instruction calls, without its prefix, or "".
func hookOf(v llvm.Value) string {
	name, isHook := strings.CutPrefix(calleeOf(v), hookPrefix)
	if !isHook {
		return ""
	}
	return name
}

// isArithmeticHook reports whether a call can be treated like any instruction.
func isArithmeticHook(v llvm.Value) bool { return hookOf(v) == "ptx" || hookOf(v) == "space" }

// waits reports whether an instruction may wait for other threads.
func waits(v llvm.Value) bool {
	return slices.Contains([]string{"barrier", "warp", "matrix"}, hookOf(v))
}

func constant(v llvm.Value) int {
	value, _ := v.Int()
	return int(value)
}

func (p *pass) integer(t llvm.Type, value int64) llvm.Value {
	return t.Const(uint64(value) & (math.MaxUint64 >> (64 - t.Bits())))
}

func (p *pass) word(value int) llvm.Value { return p.integer(p.i32, int64(value)) }

// hook calls a function of the runtime, whose signature the arguments give.
func (p *pass) hook(name string, result llvm.Type, args ...llvm.Value) llvm.Value {
	return p.b.Call(p.module.Declare(hookPrefix+name, llvm.SignatureOf(result, args)), args...)
}

func (p *pass) callsOf(name string) []llvm.Value {
	if fn := p.module.Function(hookPrefix + name); fn != 0 {
		return fn.Users()
	}
	return nil
}

func (p *pass) emitHook(call llvm.Value) {
	arg := call.Operand
	switch name := hookOf(call); name {
	case "edge":
		p.hook("vector_edge", p.Void(), p.mask, arg(0))
	case "loop", "skip_barrier", "print":
		p.hook("vector_"+name, p.Void(), p.mask)
	case "stop_if":
		p.hook("vector_give_up_if", p.Void(), p.lanesWhere(arg(0)))
	case "overflows": // which simplify has added
		p.noteOverflow(arg(0))
	case "compare":
		p.emitCompare(call)
	case "special":
		p.emitSpecial(call)
	case "lane":
		p.values[call] = p.multiplesOfLanes(1)
	case "vector_first_thread", "clock", "unset":
		p.copyUniform(call)
	case "local":
		p.values[call] = p.emitLocal(call)
	case "barrier":
		p.values[call] = p.hook("vector_barrier", p.i64, p.mask, p.b.Load(p.i32, p.alive), arg(0), p.lanesWhere(arg(2)))
	case "active_mask":
		p.values[call] = p.mask
	case "warp":
		p.values[call] = p.emitWarpOperation(call)
	case "fence":
		p.hook("vector_fence", p.Void(), p.mask, p.spill(arg(0), 0))
	case "synchronise":
		p.hook("vector_synchronise", p.Void(), p.mask, p.spill(arg(0), 0), arg(1), p.spill(arg(2), 1))
	case "put":
		p.emitPut(call)
	case "take":
		p.values[call] = p.reload(p.i32, p.hook("warp_register", p.Pointer(), arg(0)))
	case "matrix", "commit":
		p.hook("vector_"+name, p.Void(), p.mask, arg(0))
	case "begin_copy":
		p.hook("vector_begin_copy", p.Void(), p.mask, arg(0), p.spill(arg(1), 0), arg(2))
	case "await":
		p.hook("vector_await", p.Void(), p.mask, arg(0), p.spill(arg(1), 0))
	case "named_barrier":
		unsuitable("it has a named barrier")
	default:
		unsuitable("it needs the hook %s", call.CalleeName())
	}
}

// emitPut writes all the lanes, since the matrix operation that follows needs them all.
func (p *pass) emitPut(call llvm.Value) {
	register := p.hook("warp_register", p.Pointer(), call.Operand(0))
	p.storeVector(p.b.Freeze(p.vectorOf(call.Operand(1))), register)
}

func (p *pass) emitCompare(call llvm.Value) {
	if !p.varying[call] {
		p.copyUniform(call)
		return
	}
	arg := call.Operand
	p.emitIf(p.hook("vector_is_watched", p.i32), func() {
		p.hook("vector_compare", p.Void(), p.mask, arg(0), arg(1), p.spill(arg(2), 0), p.spill(arg(3), 1))
	})
}

func (p *pass) emitSpecial(call llvm.Value) {
	if !p.varying[call] {
		p.copyUniform(call)
		return
	}
	axis := p.word(constant(call.Operand(0)) - int(device.RegTidX))
	p.values[call] = p.reload(p.i32, p.hook("vector_thread_index", p.Pointer(), axis))
}

func (p *pass) emitWarpOperation(call llvm.Value) llvm.Value {
	args := call.Args()
	site, operation, named, value, selector, bounds := args[0], args[1], args[2], args[3], args[4], args[5]
	alive := p.b.Load(p.i32, p.alive)
	kind := device.WarpOperation(constant(operation))
	isShuffle := kind >= device.ShuffleIndex && kind <= device.ShuffleButterfly
	if !isShuffle || constant(named) != -1 || p.varying[bounds] {
		results := p.hook("vector_collective", p.Pointer(), p.mask, alive, site, operation,
			p.spill(named, 0), p.spill(value, 1), p.spill(selector, 2), p.spill(bounds, 3))
		return p.reload(p.i64, results)
	}
	words := p.i32.Vector(lanes)
	p.storeVector(p.b.Freeze(p.b.Cast(llvm.Trunc, p.vectorOf(value), words)), p.scratchSlot(0))
	results := p.hook("vector_shuffle", p.Pointer(), p.mask, alive, site, operation,
		p.scratchSlot(0), p.spill(selector, 1), p.valueOf(bounds))
	longs := p.i64.Vector(lanes)
	values := p.b.Cast(llvm.ZExt, p.reload(p.i32, results), longs)
	predicates := p.b.Cast(llvm.ZExt, p.reload(p.i32, p.b.Element(words, results, p.word(1))), longs)
	return p.b.Binary(llvm.Or, values, p.b.Binary(llvm.Mul, predicates, p.broadcast(p.i64.Const(device.WarpPredicate))))
}

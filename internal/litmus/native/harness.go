package native

// The harness rewrites a program's IR so that the runtime can call it many times, and place its memory.

import (
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// cellAlignment is LINE in runtime.h.
const cellAlignment = 128

// A harness connects a lowered program to runtime.c.
type harness struct {
	llvm.Context
	module  llvm.Module
	builder llvm.Builder
}

// connect adds the runtime's hooks, and returns the number of values that main returns.
func (h harness) connect(quickest grouping) (width int, err error) {
	main := h.module.Function("main")
	if main == 0 || main.IsDeclaration() || len(main.Params()) > 0 {
		return 0, fmt.Errorf("the lowered program has no main without arguments")
	}
	if len(main.Users()) > 0 {
		return 0, fmt.Errorf("the program calls its own main")
	}
	grouping := min(quickest, h.safeGrouping())
	h.module.AddConstant("irsift_grouping", h.Int(8).Const(uint64(grouping)))
	for _, name := range []string{"malloc", "free"} {
		if fn := h.module.Function(name); fn != 0 && fn.IsDeclaration() {
			fn.SetName("irsift_" + name)
		}
	}
	for _, instruction := range main.Instructions() {
		if instruction.Opcode() == llvm.Alloca {
			instruction.SetAlignment(max(instruction.Alignment(), cellAlignment))
			h.builder.Before(instruction.Next()).Call(h.hook("irsift_cell", h.Pointer()), instruction)
		}
	}
	h.connectTeams(main)
	return h.defineObserve(main)
}

// addJitter puts a random delay before every atomic access and lock.
func (h harness) addJitter() {
	for _, fn := range h.module.Functions() {
		for _, instruction := range fn.Instructions() {
			locks := instruction.Opcode() == llvm.Call && strings.HasPrefix(instruction.CalleeName(), critical)
			if instruction.IsAtomic() || locks {
				h.builder.Before(instruction).Call(h.hook("irsift_jitter"))
			}
		}
	}
}

func (h harness) hook(name string, params ...llvm.Type) llvm.Value {
	return h.module.Declare(name, llvm.FunctionType(h.Void(), params...))
}

// defineObserve adds irsift_observe, which is one execution: it calls main, and stores the outcome.
func (h harness) defineObserve(main llvm.Value) (width int, err error) {
	observe := h.hook("irsift_observe", h.Pointer())
	b := h.builder.AtEnd(h.AddBlock(observe))
	h.resetGlobals()
	result := b.Call(main)
	values := []llvm.Value{result}
	if result.Type().Kind() == llvm.StructKind {
		values = nil
		for i := range result.Type().Fields() {
			values = append(values, b.Extract(result, i))
		}
	}
	for i, value := range values {
		wide, err := h.widen(value)
		if err != nil {
			return 0, err
		}
		index := h.Int(64).Const(uint64(i))
		b.Store(wide, b.Element(h.Int(64), observe.Params()[0], index))
	}
	b.Return(observe)
	return len(values), nil
}

// isVariable leaves out the locks of criticals, which have common linkage and belong to libomp.
func isVariable(global llvm.Value) bool {
	linkage := global.Linkage()
	return !global.IsReadOnly() && linkage != llvm.CommonLinkage && linkage != llvm.AppendingLinkage
}

// resetGlobals makes every execution start as a new process would.
func (h harness) resetGlobals() {
	for _, global := range h.module.Globals() {
		if global.IsDeclaration() || !isVariable(global) {
			continue
		}
		size := h.Int(64).Const(h.module.SizeOf(global.ValueType()))
		h.builder.Copy(global, h.module.AddConstant("", global.Initializer()), size, 1)
	}
}

// widen turns an integer into an i64, and a float into its bits.
func (h harness) widen(value llvm.Value) (llvm.Value, error) {
	switch t := value.Type(); {
	case t.IsFloat():
		bits := h.builder.Cast(llvm.BitCast, value, h.Int(8*int(h.module.SizeOf(t))))
		return h.builder.Cast(llvm.ZExt, bits, h.Int(64)), nil
	case t.Kind() != llvm.IntegerKind || t.Bits() > 64:
		return 0, fmt.Errorf("main returns %v, and an outcome must be integers or floats of up to 64 bits", t)
	case t.Bits() == 1:
		return h.builder.Cast(llvm.ZExt, value, h.Int(64)), nil
	default:
		return h.builder.Cast(llvm.SExt, value, h.Int(64)), nil
	}
}

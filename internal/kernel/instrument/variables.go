package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
)

// NVPTX's address spaces.
const (
	sharedSpace   = 3
	constantSpace = 4
)

const (
	maxVariables   = 2048
	maxLocals      = 256      // alive in a thread, as in hooks.h
	maxSharedBytes = 64 << 10 // of static shared memory; CUDA allows 48 KiB
)

// tagVariables replaces each global variable by a tagged pointer, and lists them
// for the runtime, which allocates them.
func (p *pass) tagVariables() {
	var table []llvm.Value
	var originals []llvm.Value
	sharedBytes := 0
	for _, global := range p.module.Globals() {
		v := p.describeVariable(global)
		// All extern __shared__ arrays are one piece of memory.
		id := 1 + slices.IndexFunc(p.kernel.Variables, func(known abi.Variable) bool {
			return known.Space == abi.DynamicShared && v.Space == abi.DynamicShared
		})
		if id == 0 {
			p.kernel.Variables = append(p.kernel.Variables, v)
			originals = append(originals, global)
			id = len(originals)
		}
		if v.Space == abi.Shared {
			sharedBytes += v.Size + 16
		}
		if !global.IsDeclaration() {
			p.literals[id] = global.Initializer().Text()
		}
		global.ReplaceWith(p.Address(abi.PointerTo(id), global.Type()))
	}
	if len(originals) > maxVariables || sharedBytes > maxSharedBytes {
		panic(refusal(fmt.Sprintf("it has more than %d variables or %d KiB of static shared memory", maxVariables, maxSharedBytes>>10)))
	}
	// Only now do the initialisers hold tagged pointers to one another.
	for i, global := range originals {
		v := p.kernel.Variables[i]
		initial := p.Pointer().Zero()
		if v.Space == abi.Global || v.Space == abi.Constant {
			content := global.ValueType().Zero()
			if !global.IsDeclaration() {
				content = global.Initializer()
			}
			initial = p.module.AddConstant("", content)
			initial.SetAlignment(max(global.Alignment(), paramAlignment))
		}
		table = append(table, p.Struct(initial, p.i64.Const(uint64(v.Size)), p.i64.Const(uint64(v.Space))))
	}
	p.module.AddConstant("irsift_variables", p.Struct(p.Pointer().Zero(), p.i64.Zero(), p.i64.Zero()).Type().ConstArray(table))
}

func (p *pass) describeVariable(global llvm.Value) abi.Variable {
	name, typeInfo := p.Variable(global)
	v := abi.Variable{Name: name, Size: int(p.module.SizeOf(global.ValueType()))}
	if name == "" {
		v.Name = global.Name()
	}
	space := global.Type().AddressSpace()
	switch {
	case space == sharedSpace && global.IsDeclaration():
		v.Space = abi.DynamicShared
		v.Size = 0
	case space == sharedSpace:
		v.Space = abi.Shared
	case space == constantSpace || global.IsReadOnly():
		v.Space = abi.Constant
	}
	// threadIdx and its siblings are weak declarations, whose address is never read.
	if global.IsDeclaration() && space != sharedSpace && global.Linkage() != llvm.ExternalWeakLinkage {
		panic(refusal(fmt.Sprintf("it uses %s, which is defined in another file (%v)", v.Name, p.kernel.Site(0).Frames[0])))
	}
	if !typeInfo.Exists() {
		return v
	}
	t, err := typeOf(typeInfo, 0)
	v.Type = t
	v.Settable = name != "" && space != sharedSpace && global.IsExternallyInitialized()
	v.Unset = v.Settable && global.Initializer().IsZero()
	if err != nil && v.Unset {
		panic(refusal(fmt.Sprintf("variable %s %v (%v)", v.Name, err, p.kernel.Site(0).Frames[0])))
	}
	v.Settable = v.Settable && err == nil
	v.OnlyRead = space == constantSpace || isOnlyRead(global)
	return v
}

// isOnlyRead reports whether nothing is done with a pointer but to load, or copy, from it.
func isOnlyRead(pointer llvm.Value) bool {
	for _, user := range pointer.Users() {
		switch {
		case user.Operator() == llvm.GEP || user.Operator() == llvm.AddrSpaceCast:
			if !isOnlyRead(user) {
				return false
			}
		case user.Opcode() == llvm.Load:
		case isCopy(calleeOf(user)) && user.Operand(0) != pointer:
		default:
			return false
		}
	}
	return true
}

// literal returns the text of the string constant that a pointer is the start of.
func (p *pass) literal(pointer llvm.Value) string {
	pointer = root(pointer)
	if pointer.Operator() != llvm.IntToPtr {
		return ""
	}
	address, _ := pointer.Operand(0).Int()
	return p.literals[abi.ObjectAt(uint64(address))]
}

// localsOf returns what a function keeps on its stack.
func (p *pass) localsOf(fn llvm.Value) (locals []llvm.Value) {
	for i, param := range fn.Params() {
		if fn.ByValue(i) != 0 {
			locals = append(locals, param)
		}
	}
	for _, instruction := range fn.Instructions() {
		if instruction.Opcode() != llvm.Alloca {
			continue
		}
		if count, _ := instruction.Operand(0).Int(); count != 1 || instruction.Block() != fn.Blocks()[0] {
			p.refuse(instruction, "it uses alloca or a variable-length array")
		}
		locals = append(locals, instruction)
	}
	return locals
}

// tagLocals gives each local a tagged pointer for the length of the call.
func (p *pass) tagLocals(fn llvm.Value, locals []llvm.Value) {
	start := fn.Blocks()[0].Body()
	p.b.Before(start)
	if fn.Name() != Entry {
		depth := p.hook("enter", p.i32, p.word(p.site(start, "call", 0)))
		for _, block := range fn.Blocks() {
			if end := block.Terminator(); end.Opcode() == llvm.Ret {
				p.b.Before(end)
				p.hook("leave", p.Void(), depth)
			}
		}
	}
	for _, local := range locals {
		p.b.Before(start)
		var t llvm.Type
		if local.Kind() == llvm.ArgumentValue {
			t = fn.ByValue(slices.Index(fn.Params(), local))
		} else {
			t = local.AllocatedType()
		}
		size := p.module.SizeOf(t)
		p.stackBytes = p.stackBytes + size + paramAlignment
		p.locals += 1
		storage := p.b.Alloca(t)
		storage.SetAlignment(paramAlignment)
		tag := p.hook("local", p.i64, storage, p.word(int(size)), p.word(p.site(start, sourceName(local.Name()), size)))
		local.ReplaceWith(p.b.Cast(llvm.IntToPtr, tag, p.Pointer()))
		if local.Kind() == llvm.ArgumentValue {
			p.b.Copy(storage, local, p.i64.Const(size), 1)
		}
	}
}

// sourceName removes what inlining and SROA add to a variable's name.
func sourceName(name string) string {
	if end := strings.IndexByte(name, '.'); end > 0 {
		return name[:end]
	}
	return name
}

// stackSize returns the bytes of each thread's stack on the CPU. Only what is touched costs memory.
func (p *pass) stackSize(hasCalls bool) int {
	const spills, recursion = 128 << 10, 1 << 20
	size := spills + 2*int(p.stackBytes)
	if hasCalls {
		size += recursion
	}
	return size / 4096 * 4096
}

// limitCalls returns how deeply calls may nest on a GPU and how many bytes they may take, and notes
// the stack to ask for. The driver reserves that for every thread that the GPU can hold, so it must stay small.
func (p *pass) limitCalls(hasCalls bool) (depth, bytes int) {
	const (
		budget       = 20 << 10
		usualSpills  = 640
		largestSpill = 4 << 10
	)
	if !hasCalls {
		return 0, 0
	}
	frame := usualSpills + int(p.stackBytes)
	depth = max(1, budget/frame)
	bytes = (depth + 1) * frame // the kernel has a frame too
	// A call's frame is made before the call can check for room.
	p.kernel.CallStack = bytes + largestSpill + int(p.stackBytes)
	return depth, bytes
}

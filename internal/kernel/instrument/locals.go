package instrument

// A local that stays in memory is an object of its own, like a buffer. The runtime
// gives it a tagged pointer on entry to its function, and takes that back on return.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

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
		count, _ := instruction.Operand(0).Int() // zero unless it is constant
		if count != 1 || instruction.Block() != fn.Blocks()[0] {
			p.unsupported(instruction, "it uses alloca or a variable-length array")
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
		depth := p.hook("enter", p.i32, p.word(p.site(start, "call")))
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
		p.stackBytes += size + paramAlignment
		p.locals++
		storage := p.b.Alloca(t)
		storage.SetAlignment(paramAlignment)
		site := p.sizedSite(start, sourceName(local.Name()), int(size))
		tagged := p.hook("local", p.i64, storage, p.word(int(size)), p.word(site))
		local.ReplaceWith(p.fromBits(tagged, p.Pointer()))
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
	const (
		spills    = 128 << 10
		recursion = 1 << 20
		page      = 4 << 10
	)
	size := spills + 2*int(p.stackBytes)
	if hasCalls {
		size += recursion
	}
	return size / page * page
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

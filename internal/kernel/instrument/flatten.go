package instrument

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// flatten leaves the entry, with the kernel and all that can be inlined into it,
// and with its variables in registers wherever that hides no bug.
func (p *pass) flatten(kernel llvm.Value, machine llvm.TargetMachine) error {
	p.module.Retarget(machine)
	p.defineEntry(kernel)
	if err := p.dropUnused(); err != nil {
		return err
	}
	for i, bitcode := range [][]byte{p.Library, p.Libdevice} {
		if bitcode == nil || !slices.ContainsFunc(p.module.Functions(), IsMissingFromLibdevice) {
			break
		}
		if err := p.link(bitcode, machine, i == 0); err != nil {
			return err
		}
	}
	for _, fn := range p.module.Functions() {
		p.loosen(fn)
		p.selectInstructions(fn)
	}
	if err := p.module.RunPasses("function(mem2reg),always-inline,globaldce,function(mem2reg)", 0); err != nil {
		return err
	}
	var pins []llvm.Value
	for _, fn := range p.definitions() {
		pins = append(pins, p.pinOverrunLocals(fn)...)
	}
	if err := p.module.RunPasses("function(sroa<preserve-cfg>),globaldce", 0); err != nil {
		return err
	}
	for _, pin := range pins {
		pin.Erase()
	}
	return nil
}

// IsMissingFromLibdevice reports whether a function is one of libdevice's that is only declared.
func IsMissingFromLibdevice(fn llvm.Value) bool {
	return fn.IsDeclaration() && strings.HasPrefix(fn.Name(), "__nv_")
}

// defineEntry makes the function that calls the kernel with the case's parameters.
func (p *pass) defineEntry(kernel llvm.Value) {
	entry := p.module.Declare(Entry, llvm.FunctionType(p.Void(), p.Pointer()))
	parameters := entry.Params()[0]
	b := p.b.AtEnd(p.AddBlock(entry))
	args := kernel.Params()
	for i, param := range args {
		args[i] = b.Element(p.Int(8), parameters, p.word(p.kernel.Params[i].Offset))
		if t := kernel.ByValue(i); t != 0 {
			// Each thread may change its copy, and index it out of bounds.
			own := b.Alloca(t)
			own.SetName(param.Name())
			own.SetAlignment(paramAlignment)
			b.Copy(own, args[i], p.i64.Const(p.module.SizeOf(t)), paramAlignment)
			args[i] = own
			kernel.RemoveAttributes(llvm.OnParam(i), "byval", "nvvm.grid_constant")
		} else {
			args[i] = b.Load(param.Type(), args[i])
		}
	}
	kernel.SetCallConv(llvm.CCallConv)
	b.Call(kernel, args...)
	b.Return(entry)
}

func (p *pass) dropUnused() error {
	for _, global := range p.module.Globals() {
		if global.Linkage() == llvm.AppendingLinkage {
			global.Delete() // the lists that keep every variable alive
		}
	}
	for _, global := range slices.Concat(p.module.Globals(), p.module.Functions()) {
		if !global.IsDeclaration() && global.Name() != Entry && global.Linkage() != llvm.PrivateLinkage {
			global.Internalise()
		}
	}
	return p.module.RunPasses("globaldce", 0)
}

func (p *pass) link(bitcode []byte, machine llvm.TargetMachine, mayCallLibc bool) error {
	library, err := p.Parse("device library", bitcode)
	if err != nil {
		return err
	}
	for _, fn := range library.Functions() {
		if own := p.module.Function(fn.Name()); mayCallLibc && fn.IsDeclaration() && (own == 0 || own.IsDeclaration()) {
			p.provided[fn.Name()] = true
		}
	}
	library.Retarget(machine)
	if err := p.module.Link(library); err != nil {
		return err
	}
	return p.dropUnused()
}

// loosen removes the promises that let LLVM assume a kernel correct, or on a GPU, and
// asks for the function to be inlined.
func (p *pass) loosen(fn llvm.Value) {
	if fn.IsDeclaration() {
		return
	}
	promises := []string{"memory", "mustprogress", "willreturn", "noinline", "optnone"}
	fn.RemoveAttributes(llvm.OnFunction, append(promises, "target-cpu", "target-features", "tune-cpu", "frame-pointer")...)
	for i := range fn.Params() {
		fn.RemoveAttributes(llvm.OnParam(i), "noalias", "nonnull", "dereferenceable", "noundef")
	}
	p.AddAttribute(fn, "null_pointer_is_valid")
	p.AddAttribute(fn, "alwaysinline")
	for _, instruction := range fn.Instructions() {
		if instruction.Opcode() == llvm.Load {
			// The runtime may fill memory just before a load, and with any garbage.
			p.DropMetadata(instruction, "invariant.load", "range", "noundef", "nonnull")
		}
		if instruction.Opcode() != llvm.Call {
			continue
		}
		switch name := instruction.CalleeName(); {
		case name == "__nvvm_reflect" || name == "llvm.nvvm.reflect":
			// libdevice asks how it is compiled. No option is on, and the architecture is recent.
			answer := 0
			if query := root(instruction.Operand(0)); query.Kind() == llvm.GlobalVariableValue && query.Initializer().Text() == "__CUDA_ARCH" {
				answer = 800
			}
			instruction.ReplaceWith(p.word(answer))
			instruction.Erase()
		case asksForScratch(instruction):
			instruction.ReplaceWith(p.b.Before(instruction).Cast(llvm.PtrToInt, p.groupScratch(), p.i64))
			instruction.Erase()
		case !strings.HasPrefix(name, "llvm."):
			instruction.RemoveAttributes(llvm.OnFunction, promises...)
			for i := range instruction.Args() {
				instruction.RemoveAttributes(llvm.OnParam(i), "noalias", "nonnull", "dereferenceable", "noundef")
			}
		}
	}
}

// asksForScratch recognises the PTX by which cooperative groups find the shared
// memory that the driver reserves for tiles of several warps.
func asksForScratch(call llvm.Value) bool {
	if call.Callee().Kind() != llvm.InlineAsmValue {
		return false
	}
	text, constraints := call.Callee().Assembly()
	return strings.Contains(text, "%reserved_smem_offset_1") && constraints == "=l"
}

func (p *pass) groupScratch() llvm.Value {
	const name, bytes = "the scratch memory of cooperative groups", 1024
	if scratch := p.module.Global(name); scratch != 0 {
		return scratch
	}
	return p.module.AddVariable(name, p.Int(8).Array(bytes).Zero(), sharedSpace)
}

// pinOverrunLocals keeps in memory the locals that are accessed out of bounds at a
// constant offset, since SROA would just delete those accesses.
func (p *pass) pinOverrunLocals(fn llvm.Value) (pins []llvm.Value) {
	for _, instruction := range fn.Instructions() {
		for _, a := range p.accessesOf(instruction) {
			local := root(a.pointer())
			size, sized := a.size.Int()
			if local.Opcode() != llvm.Alloca || !sized {
				continue
			}
			if offset, known := p.constantOffset(a.pointer()); known && (offset < 0 || uint64(offset+size) > p.module.SizeOf(local.AllocatedType())) {
				p.b.Before(instruction)
				pins = append(pins, p.hook("pin", p.Void(), local))
			}
		}
	}
	return pins
}

// constantOffset returns how far a pointer is from its root.
func (p *pass) constantOffset(pointer llvm.Value) (offset int64, known bool) {
	for ; pointer != root(pointer); pointer = pointer.Operand(0) {
		if pointer.Operator() != llvm.GEP {
			continue
		}
		t := pointer.IndexedType().Array(0)
		for _, operand := range pointer.Operands()[1:] {
			index, constant := operand.Int()
			if !constant {
				return 0, false
			}
			var step int64
			t, step = p.module.Index(t, index)
			offset += step
		}
	}
	return offset, true
}

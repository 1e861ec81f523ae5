package instrument

// Flattening prepares a kernel for instrumentation. It adds the entry function, links
// libdevice, inlines all that it can, and puts locals in registers wherever that hides no bug.

import (
	"math"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

func (p *pass) flatten(kernel llvm.Value) error {
	machine, err := llvm.NewHostMachine(2)
	if err != nil {
		return err
	}
	defer machine.Dispose()
	p.module.Retarget(machine)
	p.findPointers(kernel)
	p.defineEntry(kernel)
	if err := p.dropUnused(); err != nil {
		return err
	}
	if err := p.linkLibdevice(machine); err != nil {
		return err
	}
	for _, fn := range p.definitions() {
		p.dropAssumptions(fn)
		p.answerQueries(fn)
		p.expandInlinePTX(fn)
		p.AddAttribute(fn, "alwaysinline")
		p.selectInstructions(fn)
		p.markUnsetLocals(fn)
	}
	// Once locals are in registers, a call of a function that was passed as an argument can be inlined too.
	for before := math.MaxInt; len(p.definitions()) > 1 && len(p.definitions()) < before; {
		before = len(p.definitions())
		if err := p.inlineCalls(); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) inlineCalls() error {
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
	var args []llvm.Value
	signature, _ := signatureOf(kernel)
	for i, param := range kernel.Params() {
		position := i
		if p.isTriton && i >= len(signature.Passed) {
			args = append(args, param.Type().Zero())
			continue
		} else if p.isTriton {
			position = signature.Passed[i]
		}
		address := b.Element(p.Int(8), parameters, p.word(p.kernel.Params[position].Offset))
		t := kernel.ByValue(i)
		if t == 0 {
			args = append(args, b.Load(param.Type(), address))
			continue
		}
		// Each thread may change its copy of a struct, and index it out of bounds.
		local := b.Alloca(t)
		local.SetName(param.Name())
		local.SetAlignment(paramAlignment)
		b.Copy(local, address, p.i64.Const(p.module.SizeOf(t)), paramAlignment)
		args = append(args, local)
		kernel.RemoveAttributes(llvm.OnParam(i), "byval", "nvvm.grid_constant")
	}
	kernel.SetCallConv(llvm.CCallConv)
	b.Call(kernel, args...)
	b.Return(entry)
}

// dropUnused removes all that the entry does not lead to.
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

// linkLibdevice links our part of libdevice, and then the toolkit's for what is still missing.
func (p *pass) linkLibdevice(machine llvm.TargetMachine) error {
	isIncomplete := func() bool { return slices.ContainsFunc(p.module.Functions(), IsMissingFromLibdevice) }
	if p.Library == nil || !isIncomplete() {
		return nil
	}
	library, err := p.Parse("device library", p.Library)
	if err != nil {
		return err
	}
	for _, fn := range library.Functions() {
		namesake := p.module.Function(fn.Name())
		userDefinesIt := namesake != 0 && !namesake.IsDeclaration()
		if fn.IsDeclaration() && !userDefinesIt {
			p.libcFunctions[fn.Name()] = true
		}
	}
	library.Retarget(machine)
	if err := p.module.Link(library); err != nil {
		return err
	}
	if err := p.dropUnused(); err != nil {
		return err
	}
	if p.Libdevice == nil || !isIncomplete() {
		return nil
	}
	if err := p.module.LinkBitcode(p.Libdevice, machine); err != nil {
		return err
	}
	return p.dropUnused()
}

// The attributes that let LLVM assume that a kernel is correct, or that keep it from inlining.
var (
	functionAssumptions = []string{"memory", "mustprogress", "willreturn", "noinline", "optnone"}
	paramAssumptions    = []string{"noalias", "nonnull", "dereferenceable", "noundef"}
)

// dropAssumptions removes what lets LLVM assume that a function is correct, or that it runs on a GPU.
func (p *pass) dropAssumptions(fn llvm.Value) {
	fn.RemoveAttributes(llvm.OnFunction, functionAssumptions...)
	fn.RemoveAttributes(llvm.OnFunction, "target-cpu", "target-features", "tune-cpu", "frame-pointer")
	for i := range fn.Params() {
		fn.RemoveAttributes(llvm.OnParam(i), paramAssumptions...)
	}
	p.AddAttribute(fn, "null_pointer_is_valid")
	for _, v := range fn.Instructions() {
		switch opcode := v.Opcode(); {
		case opcode == llvm.Load:
			// The runtime may fill memory just before a load, and with any garbage.
			p.DropMetadata(v, "invariant.load", "range", "noundef", "nonnull")
		case opcode == llvm.Call && !strings.HasPrefix(v.CalleeName(), "llvm."):
			v.RemoveAttributes(llvm.OnFunction, functionAssumptions...)
			for i := range v.Args() {
				v.RemoveAttributes(llvm.OnParam(i), paramAssumptions...)
			}
		}
	}
}

// answerQueries replaces the calls by which NVIDIA's libraries ask about the compiler.
func (p *pass) answerQueries(fn llvm.Value) {
	for _, call := range fn.Instructions() {
		if call.Opcode() != llvm.Call {
			continue
		}
		if name := call.CalleeName(); name == "__nvvm_reflect" || name == "llvm.nvvm.reflect" {
			call.ReplaceWith(p.word(reflectAnswer(call)))
			call.Erase()
		}
	}
}

// reflectAnswer tells libdevice how it is compiled: for a recent architecture, and with no option on.
func reflectAnswer(call llvm.Value) int {
	query := root(call.Operand(0))
	if query.Kind() == llvm.GlobalVariableValue && query.Initializer().Text() == "__CUDA_ARCH" {
		return 800
	}
	return 0
}

// pinOverrunLocals keeps in memory the locals that are accessed out of bounds at a
// constant offset, since SROA would just delete those accesses. It returns
// the calls that make them escape, for the caller to erase afterwards.
func (p *pass) pinOverrunLocals(fn llvm.Value) (pins []llvm.Value) {
	for _, instruction := range fn.Instructions() {
		for _, a := range p.accessesOf(instruction) {
			local := root(a.pointer())
			size, sized := a.size.Int()
			if local.Opcode() != llvm.Alloca || !sized {
				continue
			}
			offset, known := p.constantOffset(a.pointer())
			overruns := offset < 0 || uint64(offset+size) > p.module.SizeOf(local.AllocatedType())
			if known && overruns {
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

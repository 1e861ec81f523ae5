package feature

// This file copies a module from LLVM into the types of ir.go.

import "github.com/irsift/irsift/internal/llvm"

type copier struct {
	values  map[llvm.Value]*value
	blocks  map[llvm.Block]*block
	bits    map[llvm.Type]int
	markers map[llvm.Value]bool
}

// snapshot copies the functions that the module defines.
func snapshot(module llvm.Module) (functions []*function) {
	c := copier{
		values:  map[llvm.Value]*value{},
		blocks:  map[llvm.Block]*block{},
		bits:    map[llvm.Type]int{},
		markers: module.Markers(),
	}
	for _, fn := range module.Functions() {
		c.value(fn).function = &function{name: fn.Name()}
	}
	for _, fn := range module.Functions() {
		if !fn.IsDeclaration() {
			functions = append(functions, c.function(fn))
		}
	}
	return functions
}

// function copies a definition, and runs the analyses that all the counts need.
func (c copier) function(fn llvm.Value) *function {
	f := c.value(fn).function
	all := c.body(fn)
	for _, param := range fn.Params() {
		f.params = append(f.params, c.value(param))
	}
	f.uses = len(fn.Users())
	f.discardable = fn.Linkage() != llvm.ExternalLinkage
	f.local = fn.Linkage() == llvm.InternalLinkage
	f.inlineHint = fn.HasAttribute("inlinehint") || fn.HasAttribute("alwaysinline")
	f.noInline = fn.HasAttribute("noinline")
	f.blocks = reversePostorder(all[0])
	for _, b := range all {
		if b.order < 0 {
			f.unreachable += len(b.instructions)
		}
	}
	findDominators(f)
	f.rebuildUses()
	f.slots = findSlots(f)
	estimateFrequencies(f)
	return f
}

func (c copier) value(from llvm.Value) *value {
	v := c.values[from]
	if v == nil {
		v = &value{kind: from.Kind()}
		if v.kind == llvm.ConstantIntValue {
			v.number, _ = from.Int()
			v.bits = c.width(from.Type())
		}
		c.values[from] = v
	}
	return v
}

// width returns 64 for a type that is no integer.
func (c copier) width(t llvm.Type) int {
	if c.bits[t] == 0 {
		c.bits[t] = 64
		if t.Kind() == llvm.IntegerKind {
			c.bits[t] = t.Bits()
		}
	}
	return c.bits[t]
}

func (c copier) body(fn llvm.Value) (all []*block) {
	originals := fn.Blocks()
	for _, from := range originals {
		c.blocks[from] = &block{order: -1}
	}
	for _, from := range originals {
		b := c.blocks[from]
		for _, target := range from.Targets() {
			b.successors = append(b.successors, c.blocks[target])
		}
		for _, instruction := range from.Instructions() {
			if v := c.instruction(instruction); v != nil {
				v.block = b
				b.instructions = append(b.instructions, v)
			}
		}
		all = append(all, b)
	}
	return all
}

// instruction returns nil for a marker.
func (c copier) instruction(from llvm.Value) *value {
	opcode := from.Opcode()
	operands := from.Operands()
	if opcode == llvm.Call && c.markers[operands[len(operands)-1]] {
		return nil
	}
	v := c.value(from)
	v.opcode = opcode
	for _, operand := range operands {
		v.operands = append(v.operands, c.value(operand))
	}
	if v.isPure() || opcode == llvm.Load || opcode == llvm.Phi {
		v.bits = c.width(from.Type())
	}
	switch {
	case opcode == llvm.Phi:
		for i := range operands {
			v.incoming = append(v.incoming, c.blocks[from.IncomingBlock(i)])
		}
	case opcode == llvm.Switch:
		for _, label := range from.Cases() {
			number, _ := label.Int()
			v.cases = append(v.cases, number)
		}
	case v.isAccess():
		v.volatile = from.IsVolatile()
	case v.isCast():
		v.detail = uintptr(from.Type())
	case opcode == llvm.GEP:
		v.detail = uintptr(from.IndexedType())
	case opcode == llvm.ICmp:
		v.detail = uintptr(from.Predicate())
	}
	return v
}

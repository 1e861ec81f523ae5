package feature

import (
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// A value is a copy in Go of an instruction or an operand. A call into LLVM
// costs too much for analyses that come back to each value many times.
type value struct {
	kind     llvm.ValueKind
	opcode   llvm.Opcode // zero unless it is an instruction
	operands []*value
	users    []*value
	block    *block
	incoming []*block  // of a phi
	cases    []int64   // of a switch
	function *function // if it is one
	detail   uintptr   // what tells apart instructions with the same opcode and operands
	number   int64     // of an integer constant
	bits     int       // of an integer
	volatile bool
	slot     *slot
}

func (v *value) isInstruction() bool { return v.kind == llvm.InstructionValue }
func (v *value) isConstant() bool    { return !v.isInstruction() && v.kind != llvm.ArgumentValue }
func (v *value) isCall() bool        { return v.opcode == llvm.Call || v.opcode == llvm.Invoke }
func (v *value) isAccess() bool      { return v.opcode == llvm.Load || v.opcode == llvm.Store }
func (v *value) isCast() bool        { return v.opcode >= llvm.Trunc && v.opcode <= llvm.BitCast }
func (v *value) isNumber(n int64) bool {
	return v.kind == llvm.ConstantIntValue && v.number == n
}

// isPure reports whether the instruction only computes a value from its operands.
func (v *value) isPure() bool {
	return v.opcode >= llvm.Add && v.opcode <= llvm.Xor || v.opcode >= llvm.GEP && v.opcode <= llvm.FCmp || v.opcode == llvm.Select
}

// last returns the address of an access, or what a call calls.
func (v *value) last() *value { return v.operands[len(v.operands)-1] }

// callee returns the function that the instruction calls directly, or nil.
func (v *value) callee() *function {
	if !v.isCall() {
		return nil
	}
	return v.last().function
}

type block struct {
	instructions             []*value
	successors, predecessors []*block
	order                    int     // in reverse postorder; -1 if it cannot be reached
	dominator                *block  // the immediate one
	depth                    int     // of loops
	frequency                float64 // against the function's entry
}

func (b *block) terminator() *value { return b.instructions[len(b.instructions)-1] }

type function struct {
	name        string
	params      []*value
	blocks      []*block // those that can be reached, in reverse postorder
	size        int      // instructions
	unreachable int      // instructions of the other blocks
	slots       []*slot
	uses        int
	// discardable is set if the function may go once nothing uses it, and local if no other file has it.
	discardable, local          bool
	hinted, noInline, recursive bool
}

// instructions yields the function's instructions, each after those that dominate it.
func (f *function) instructions(yield func(*value) bool) {
	for _, b := range f.blocks {
		for _, v := range b.instructions {
			if !yield(v) {
				return
			}
		}
	}
}

// link makes each instruction known to those that it uses.
func (f *function) link() {
	f.size = 0
	for v := range f.instructions {
		v.users = nil
	}
	for v := range f.instructions {
		f.size++
		if callee := v.callee(); callee != nil {
			f.recursive, f.noInline = f.recursive || callee == f, f.noInline || strings.HasPrefix(callee.name, "llvm.va_start")
		}
		for _, operand := range v.operands {
			if operand.isInstruction() {
				operand.users = append(operand.users, v)
			}
		}
	}
}

type copier struct {
	values  map[llvm.Value]*value
	blocks  map[llvm.Block]*block
	bits    map[llvm.Type]int
	markers map[llvm.Value]bool
}

// snapshot copies the functions that the module defines.
func snapshot(module llvm.Module) (functions []*function) {
	c := copier{map[llvm.Value]*value{}, map[llvm.Block]*block{}, map[llvm.Type]int{}, module.Markers()}
	for _, fn := range module.Functions() {
		c.value(fn).function = &function{name: fn.Name()}
	}
	for _, fn := range module.Functions() {
		if fn.IsDeclaration() {
			continue
		}
		f := c.value(fn).function
		all := c.body(fn)
		for _, param := range fn.Params() {
			f.params = append(f.params, c.value(param))
		}
		f.uses, f.discardable, f.local = len(fn.Users()), fn.Linkage() != llvm.ExternalLinkage, fn.Linkage() == llvm.InternalLinkage
		f.hinted, f.noInline = fn.HasAttribute("inlinehint") || fn.HasAttribute("alwaysinline"), fn.HasAttribute("noinline")
		f.blocks = orderBlocks(all)
		for _, b := range all {
			if b.order < 0 {
				f.unreachable += len(b.instructions)
			}
		}
		f.link()
		f.slots = findSlots(f)
		estimateFrequencies(f)
		functions = append(functions, f)
	}
	return functions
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
	originals, copies := fn.Blocks(), c.blocks
	for _, from := range originals {
		copies[from] = &block{order: -1}
	}
	for _, from := range originals {
		b := copies[from]
		for _, target := range from.Targets() {
			b.successors = append(b.successors, copies[target])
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

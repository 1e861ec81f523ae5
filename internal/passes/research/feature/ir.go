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
	arithmetic := v.opcode >= llvm.Add && v.opcode <= llvm.Xor
	addressCastOrComparison := v.opcode >= llvm.GEP && v.opcode <= llvm.FCmp
	return arithmetic || addressCastOrComparison || v.opcode == llvm.Select
}

// last returns the address of an access, or what a call calls.
func (v *value) last() *value { return v.operands[len(v.operands)-1] }

// arguments returns those of a call.
func (v *value) arguments() []*value { return v.operands[:len(v.operands)-1] }

// allMatch reports whether the condition holds for each item.
func allMatch[T any](items []T, condition func(T) bool) bool {
	for _, item := range items {
		if !condition(item) {
			return false
		}
	}
	return true
}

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
	discardable bool // it may be deleted once nothing uses it
	local       bool // it has internal linkage
	inlineHint  bool
	noInline    bool
	recursive   bool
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

// rebuildUses gives each instruction its users, and brings up to date what the function knows of its body.
func (f *function) rebuildUses() {
	f.size = 0
	for v := range f.instructions {
		v.users = nil
	}
	for v := range f.instructions {
		f.size++
		if callee := v.callee(); callee != nil {
			f.recursive = f.recursive || callee == f
			f.noInline = f.noInline || strings.HasPrefix(callee.name, "llvm.va_start")
		}
		for _, operand := range v.operands {
			if operand.isInstruction() {
				operand.users = append(operand.users, v)
			}
		}
	}
}

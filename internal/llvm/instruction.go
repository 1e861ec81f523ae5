package llvm

import "github.com/ebitengine/purego"

// A Block is a basic block.
type Block uintptr

// An Opcode is an LLVMOpcode.
type Opcode int32

// The opcodes that irsift tells apart.
const (
	Ret           Opcode = 1
	Br            Opcode = 2
	Switch        Opcode = 3
	Invoke        Opcode = 5
	Unreachable   Opcode = 7
	Alloca        Opcode = 26
	Load          Opcode = 27
	Store         Opcode = 28
	ZExt          Opcode = 31
	SExt          Opcode = 32
	BitCast       Opcode = 41
	Phi           Opcode = 44
	Call          Opcode = 45
	AtomicCmpXchg Opcode = 56
	AtomicRMW     Opcode = 57

	// LLVM 23 split Br into these two, which Opcode folds back.
	uncondBr Opcode = 70
	condBr   Opcode = 71
)

var instructions = bind[struct {
	GetFirstBasicBlock         func(Value) Block
	GetNextBasicBlock          func(Block) Block
	AppendBasicBlockInContext  func(Context, Value, string) Block
	GetNumSuccessors           func(Value) uint32
	GetCalledValue             func(Value) Value
	GetOrdering                func(Value) int32
	GetAllocatedType           func(Value) Type
	InstructionEraseFromParent func(Value)
}]()

// A hotCall is made once per instruction of every module that is measured. It
// skips the reflection of the other calls, and is several times faster for it.
type hotCall uintptr

var getFirstInstruction, getNextInstruction, getInstructionOpcode hotCall

func bindHotCalls() {
	getFirstInstruction = hotCall(symbol("GetFirstInstruction"))
	getNextInstruction = hotCall(symbol("GetNextInstruction"))
	getInstructionOpcode = hotCall(symbol("GetInstructionOpcode"))
}

func (fn hotCall) on(handle uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(fn), handle)
	return result
}

// Blocks returns a function's basic blocks, the entry first.
func (v Value) Blocks() []Block {
	return list(instructions.GetFirstBasicBlock(v), instructions.GetNextBasicBlock)
}

// AddBlock appends an empty block to a function.
func (c Context) AddBlock(fn Value) Block { return instructions.AppendBasicBlockInContext(c, fn, "") }

// Instructions returns the block's instructions.
func (b Block) Instructions() []Value {
	return list(Value(getFirstInstruction.on(uintptr(b))), Value.Next)
}

// Instructions returns all the instructions of a function.
func (v Value) Instructions() []Value {
	var all []Value
	for _, block := range v.Blocks() {
		all = append(all, block.Instructions()...)
	}
	return all
}

// Next returns the following instruction of the block, or zero.
func (v Value) Next() Value { return Value(getNextInstruction.on(uintptr(v))) }

// Opcode returns an instruction's opcode, or zero for any other value.
func (v Value) Opcode() Opcode {
	opcode := Opcode(getInstructionOpcode.on(uintptr(v)))
	if opcode == uncondBr || opcode == condBr {
		return Br
	}
	return opcode
}

// Successors returns the number of a terminator's targets.
func (v Value) Successors() int { return int(instructions.GetNumSuccessors(v)) }

// Callee returns what a call calls: a function, a pointer or inline assembly.
func (v Value) Callee() Value { return instructions.GetCalledValue(v) }

// CalleeName returns the name of the function that a direct call calls, or "".
func (v Value) CalleeName() string {
	if callee := v.Callee(); callee.Kind() == FunctionValue {
		return callee.Name()
	}
	return ""
}

// IsAtomic reports whether the instruction is an atomic memory access.
func (v Value) IsAtomic() bool {
	switch v.Opcode() {
	case Load, Store:
		return instructions.GetOrdering(v) != 0
	case AtomicRMW, AtomicCmpXchg:
		return true
	default:
		return false
	}
}

// AllocatedType returns the type that an alloca makes room for.
func (v Value) AllocatedType() Type { return instructions.GetAllocatedType(v) }

// Erase deletes an instruction that nothing uses.
func (v Value) Erase() { instructions.InstructionEraseFromParent(v) }

package llvm

// A Block is a basic block.
type Block uintptr

// An Opcode is an LLVMOpcode.
type Opcode int32

// The opcodes that irsift tells apart.
const (
	Ret            Opcode = 1
	Br             Opcode = 2
	Switch         Opcode = 3
	Invoke         Opcode = 5
	Unreachable    Opcode = 7
	Add            Opcode = 8
	FAdd           Opcode = 9
	Sub            Opcode = 10
	FSub           Opcode = 11
	Mul            Opcode = 12
	FMul           Opcode = 13
	UDiv           Opcode = 14
	SDiv           Opcode = 15
	FDiv           Opcode = 16
	URem           Opcode = 17
	SRem           Opcode = 18
	FRem           Opcode = 19
	Shl            Opcode = 20
	LShr           Opcode = 21
	AShr           Opcode = 22
	And            Opcode = 23
	Or             Opcode = 24
	Xor            Opcode = 25
	Alloca         Opcode = 26
	Load           Opcode = 27
	Store          Opcode = 28
	GEP            Opcode = 29
	Trunc          Opcode = 30
	ZExt           Opcode = 31
	SExt           Opcode = 32
	FPToUI         Opcode = 33
	FPToSI         Opcode = 34
	UIToFP         Opcode = 35
	SIToFP         Opcode = 36
	FPTrunc        Opcode = 37
	FPExt          Opcode = 38
	PtrToInt       Opcode = 39
	IntToPtr       Opcode = 40
	BitCast        Opcode = 41
	ICmp           Opcode = 42
	FCmp           Opcode = 43
	Phi            Opcode = 44
	Call           Opcode = 45
	Select         Opcode = 46
	ExtractElement Opcode = 50
	InsertElement  Opcode = 51
	ShuffleVector  Opcode = 52
	ExtractValue   Opcode = 53
	InsertValue    Opcode = 54
	Fence          Opcode = 55
	AtomicCmpXchg  Opcode = 56
	AtomicRMW      Opcode = 57
	LandingPad     Opcode = 59
	AddrSpaceCast  Opcode = 60
	FNeg           Opcode = 66
	CallBr         Opcode = 67
	Freeze         Opcode = 68

	// LLVM 23 split Br into these two, both of which Opcode reports as Br.
	uncondBr Opcode = 70
	condBr   Opcode = 71
)

var instructions = bind[struct {
	MoveBasicBlockAfter          func(moved, after Block)
	GetPreviousInstruction       func(Value) Value
	GetFirstBasicBlock           func(Value) Block
	AppendBasicBlockInContext    func(Context, Value, string) Block
	GetSuccessor                 func(Value, uint32) Block
	GetInstructionParent         func(Value) Block
	BasicBlockAsValue            func(Block) Value
	GetBasicBlockTerminator      func(Block) Value
	GetNumArgOperands            func(Value) uint32
	GetInlineAsmAsmString        func(Value, *int) *byte
	GetInlineAsmConstraintString func(Value, *int) *byte
	GetMDKindIDInContext         func(c Context, name string, length uint32) uint32
	SetMetadata                  func(v Value, kind uint32, node Value)
	GetVolatile                  func(Value) bool
	SetVolatile                  func(Value, bool)
	GetBasicBlockParent          func(Block) Value
	GetNSW                       func(Value) bool
	SetNSW                       func(Value, bool)
	SetNUW                       func(Value, bool)
	GEPSetNoWrapFlags            func(Value, uint32)
	GetGEPSourceElementType      func(Value) Type
	GetICmpPredicate             func(Value) Predicate
	GetSwitchCaseValue           func(Value, uint32) Value
	GetIncomingBlock             func(Value, uint32) Block
	AddIncoming                  func(phi Value, values []Value, blocks []Block, count uint32)
	GetTailCallKind              func(Value) int32
	GetOrdering                  func(Value) ordering
	GetAllocatedType             func(Value) Type
	InstructionRemoveFromParent  func(Value)
	InstructionEraseFromParent   func(Value)
}]()

// Blocks returns a function's basic blocks, the entry first.
func (v Value) Blocks() []Block {
	return list(instructions.GetFirstBasicBlock(v), Block.Next)
}

// Next returns the following block of the function, or zero.
func (b Block) Next() Block { return Block(getNextBasicBlock.on(uintptr(b))) }

// AddBlock appends an empty block to a function.
func (c Context) AddBlock(fn Value) Block { return instructions.AppendBasicBlockInContext(c, fn, "") }

// MoveAfter changes where the block stands in its function.
func (b Block) MoveAfter(other Block) { instructions.MoveBasicBlockAfter(b, other) }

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

// Previous returns the preceding instruction of the block, or zero.
func (v Value) Previous() Value { return instructions.GetPreviousInstruction(v) }

// Opcode returns an instruction's opcode, or zero for any other value.
func (v Value) Opcode() Opcode {
	opcode := Opcode(getInstructionOpcode.on(uintptr(v)))
	if opcode == uncondBr || opcode == condBr {
		return Br
	}
	return opcode
}

// Successors returns the number of a terminator's targets.
func (v Value) Successors() int { return int(uint32(getNumSuccessors.on(uintptr(v)))) }

// Callee returns what a call calls: a function, a pointer or inline assembly.
func (v Value) Callee() Value { return Value(getCalledValue.on(uintptr(v))) }

// IsCall reports whether the instruction is a call, an invoke or a callbr.
func (v Value) IsCall() bool {
	opcode := v.Opcode()
	return opcode == Call || opcode == Invoke || opcode == CallBr
}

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
		return instructions.GetOrdering(v) != notAtomic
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

// Block returns the block that an instruction is in.
func (v Value) Block() Block { return instructions.GetInstructionParent(v) }

// Function returns the function that the block is in.
func (b Block) Function() Value { return instructions.GetBasicBlockParent(b) }

// Terminator returns the block's last instruction.
func (b Block) Terminator() Value { return instructions.GetBasicBlockTerminator(b) }

// Body returns the block's first instruction that is no phi and no alloca.
func (b Block) Body() Value {
	first := Value(getFirstInstruction.on(uintptr(b)))
	for first.Opcode() == Phi || first.Opcode() == Alloca {
		first = first.Next()
	}
	return first
}

// Targets returns the blocks that the block branches to.
func (b Block) Targets() []Block {
	targets := make([]Block, b.Terminator().Successors())
	for i := range targets {
		targets[i] = instructions.GetSuccessor(b.Terminator(), uint32(i))
	}
	return targets
}

// Predecessors returns the blocks that branch to the block.
func (b Block) Predecessors() (sources []Block) {
	for _, branch := range instructions.BasicBlockAsValue(b).Users() {
		sources = append(sources, branch.Block())
	}
	return sources
}

// IsMustTail reports whether an instruction is a musttail call.
func (v Value) IsMustTail() bool {
	const mustTail = 2
	return v.Opcode() == Call && instructions.GetTailCallKind(v) == mustTail
}

// Args returns a call's arguments.
func (v Value) Args() []Value { return v.Operands()[:instructions.GetNumArgOperands(v)] }

// Assembly returns the text and the constraints of inline assembly.
func (v Value) Assembly() (text, constraints string) {
	var textLength, constraintsLength int
	textStart := instructions.GetInlineAsmAsmString(v, &textLength)
	constraintsStart := instructions.GetInlineAsmConstraintString(v, &constraintsLength)
	return sized(textStart, textLength), sized(constraintsStart, constraintsLength)
}

// DropMetadata removes those kinds of metadata from an instruction.
func (c Context) DropMetadata(v Value, kinds ...string) {
	for _, kind := range kinds {
		instructions.SetMetadata(v, instructions.GetMDKindIDInContext(c, kind, uint32(len(kind))), 0)
	}
}

// IsVolatile reports whether a load or store is volatile.
func (v Value) IsVolatile() bool { return instructions.GetVolatile(v) }

// MakeVolatile makes a load or store volatile.
func (v Value) MakeVolatile() { instructions.SetVolatile(v, true) }

// IsSigned reports whether an add, sub, mul or shl is marked as never overflowing
// as signed, which clang does for the signed arithmetic of C++.
func (v Value) IsSigned() bool { return instructions.GetNSW(v) }

// AllowOverflow makes an add, sub, mul, shl or getelementptr wrap where it gave poison.
func (v Value) AllowOverflow() {
	if v.Opcode() == GEP {
		instructions.GEPSetNoWrapFlags(v, 0)
		return
	}
	instructions.SetNSW(v, false)
	instructions.SetNUW(v, false)
}

// IndexedType returns the type that a getelementptr steps over.
func (v Value) IndexedType() Type { return instructions.GetGEPSourceElementType(v) }

// A Predicate is an LLVMIntPredicate.
type Predicate int32

// The predicates that irsift tells apart.
const (
	Equal        Predicate = 32
	NotEqual     Predicate = 33
	UnsignedLess Predicate = 36
	SignedLess   Predicate = 40
)

// Inverse returns the predicate that holds when this one does not.
func (p Predicate) Inverse() Predicate {
	// They come as eq and ne, and then as gt, ge, lt and le, first unsigned and then signed.
	switch {
	case p <= NotEqual:
		return Equal + NotEqual - p
	case p <= UnsignedLess+1:
		return 2*UnsignedLess - 1 - p
	}
	return 2*SignedLess - 1 - p
}

// Predicate returns what an icmp tests.
func (v Value) Predicate() Predicate { return instructions.GetICmpPredicate(v) }

// Cases returns the constants of a switch.
func (v Value) Cases() (cases []Value) {
	operands := v.Operands()
	for i := 1; i < v.Successors(); i++ {
		if len(operands) == 2*v.Successors() { // before LLVM 22, they are among its operands
			cases = append(cases, operands[2*i])
		} else {
			cases = append(cases, instructions.GetSwitchCaseValue(v, uint32(i)))
		}
	}
	return cases
}

// IncomingBlock returns the block that a phi's operand comes from.
func (v Value) IncomingBlock(index int) Block { return instructions.GetIncomingBlock(v, uint32(index)) }

// AddIncoming gives a phi another operand.
func (v Value) AddIncoming(value Value, from Block) {
	instructions.AddIncoming(v, []Value{value}, []Block{from}, 1)
}

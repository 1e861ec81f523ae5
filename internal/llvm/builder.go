package llvm

// A Builder inserts instructions.
type Builder uintptr

var builders = bind[struct {
	CreateBuilderInContext   func(Context) Builder
	DisposeBuilder           func(Builder)
	PositionBuilderBefore    func(Builder, Value)
	PositionBuilderAtEnd     func(Builder, Block)
	BuildCall2               func(b Builder, signature Type, fn Value, args []Value, count uint32, name string) Value
	BuildCast                func(Builder, Opcode, Value, Type, string) Value
	BuildExtractValue        func(Builder, Value, uint32, string) Value
	BuildGEP2                func(b Builder, element Type, base Value, indices []Value, count uint32, name string) Value
	BuildStore               func(b Builder, value, address Value) Value
	BuildBinOp               func(Builder, Opcode, Value, Value, string) Value
	BuildICmp                func(Builder, Predicate, Value, Value, string) Value
	BuildSelect              func(b Builder, condition, then, otherwise Value, name string) Value
	BuildPhi                 func(Builder, Type, string) Value
	BuildAlloca              func(Builder, Type, string) Value
	BuildLoad2               func(Builder, Type, Value, string) Value
	BuildInsertValue         func(b Builder, aggregate, member Value, index uint32, name string) Value
	BuildMemMove             func(b Builder, to Value, toAlign uint32, from Value, fromAlign uint32, size Value) Value
	BuildMemSet              func(b Builder, to, fill, size Value, align uint32) Value
	SetCurrentDebugLocation2 func(Builder, Metadata)
	BuildRet                 func(Builder, Value) Value
	BuildRetVoid             func(Builder) Value

	BuildAtomicRMW     func(b Builder, update Update, address, value Value, order ordering, singleThread bool) Value
	BuildAtomicCmpXchg func(b Builder, address, old, value Value, success, failure ordering, singleThread bool) Value
	GetInlineAsm       func(signature Type, text string, textSize int, constraints string, constraintsSize int,
		sideEffects, alignStack bool, dialect int32, canThrow bool) Value
}]()

// NewBuilder returns a builder, which the caller must dispose of.
func (c Context) NewBuilder() Builder { return builders.CreateBuilderInContext(c) }

// Dispose frees the builder.
func (b Builder) Dispose() { builders.DisposeBuilder(b) }

// Before makes the builder insert before the instruction, at its source location.
func (b Builder) Before(instruction Value) Builder {
	builders.PositionBuilderBefore(b, instruction)
	builders.SetCurrentDebugLocation2(b, debugInfo.InstructionGetDebugLoc(instruction))
	return b
}

// AtEnd makes the builder append to the block.
func (b Builder) AtEnd(block Block) Builder {
	builders.PositionBuilderAtEnd(b, block)
	return b
}

// Move takes an instruction from where it is.
func (b Builder) Move(instruction Value) {
	instructions.InstructionRemoveFromParent(instruction)
	vectors.InsertIntoBuilder(b, instruction)
}

// Call calls a function directly.
func (b Builder) Call(fn Value, args ...Value) Value {
	return builders.BuildCall2(b, fn.ValueType(), fn, args, uint32(len(args)), "")
}

// Cast converts the value, or returns it if it has the type already.
func (b Builder) Cast(opcode Opcode, value Value, to Type) Value {
	return builders.BuildCast(b, opcode, value, to, "")
}

// Extract takes a member out of an aggregate.
func (b Builder) Extract(aggregate Value, index int) Value {
	return builders.BuildExtractValue(b, aggregate, uint32(index), "")
}

// Element returns the address of base[index].
func (b Builder) Element(element Type, base, index Value) Value {
	return builders.BuildGEP2(b, element, base, []Value{index}, 1, "")
}

// Store writes the value to memory.
func (b Builder) Store(value, address Value) Value { return builders.BuildStore(b, value, address) }

// Copy is memmove, between two addresses of that alignment.
func (b Builder) Copy(to, from, size Value, alignment int) {
	builders.BuildMemMove(b, to, uint32(alignment), from, uint32(alignment), size)
}

// Fill is memset.
func (b Builder) Fill(to, fill, size Value, alignment int) {
	builders.BuildMemSet(b, to, fill, size, uint32(alignment))
}

// Return ends the function, with zero if it has a result.
func (b Builder) Return(from Value) {
	result := from.ValueType().Result()
	if result.Kind() == VoidKind {
		builders.BuildRetVoid(b)
	} else {
		builders.BuildRet(b, result.Zero())
	}
}

// ReturnValue ends the function with a result, or with none if that is zero.
func (b Builder) ReturnValue(result Value) {
	if result == 0 {
		builders.BuildRetVoid(b)
	} else {
		builders.BuildRet(b, result)
	}
}

// Assembly runs inline assembly that has no effect but its result.
func (b Builder) Assembly(result Type, text, constraints string, args ...Value) Value {
	return b.assembly(result, text, constraints, false, args)
}

// VolatileAssembly runs inline assembly that has other effects.
func (b Builder) VolatileAssembly(result Type, text, constraints string, args ...Value) Value {
	return b.assembly(result, text, constraints, true, args)
}

func (b Builder) assembly(result Type, text, constraints string, volatile bool, args []Value) Value {
	signature := SignatureOf(result, args)
	code := builders.GetInlineAsm(signature, text, len(text), constraints, len(constraints), volatile, false, 0, false)
	return builders.BuildCall2(b, signature, code, args, uint32(len(args)), "")
}

// Binary applies an operator such as Add.
func (b Builder) Binary(opcode Opcode, x, y Value) Value {
	return builders.BuildBinOp(b, opcode, x, y, "")
}

// Compare compares two integers.
func (b Builder) Compare(predicate Predicate, x, y Value) Value {
	return builders.BuildICmp(b, predicate, x, y, "")
}

// Select chooses one of two values.
func (b Builder) Select(condition, then, otherwise Value) Value {
	return builders.BuildSelect(b, condition, then, otherwise, "")
}

// Phi adds a phi with no operands yet.
func (b Builder) Phi(t Type) Value { return builders.BuildPhi(b, t, "") }

// Alloca makes room on the stack.
func (b Builder) Alloca(t Type) Value { return builders.BuildAlloca(b, t, "") }

// Load reads a value from memory.
func (b Builder) Load(t Type, address Value) Value { return builders.BuildLoad2(b, t, address, "") }

// Insert returns the aggregate with one member replaced.
func (b Builder) Insert(aggregate, member Value, index int) Value {
	return builders.BuildInsertValue(b, aggregate, member, uint32(index), "")
}

// An Update is an LLVMAtomicRMWBinOp.
type Update int32

// The atomic updates.
const (
	UpdateExchange    Update = 0
	UpdateAdd         Update = 1
	UpdateAnd         Update = 3
	UpdateOr          Update = 5
	UpdateXor         Update = 6
	UpdateMax         Update = 7
	UpdateMin         Update = 8
	UpdateUnsignedMax Update = 9
	UpdateUnsignedMin Update = 10
	UpdateIncrement   Update = 15
	UpdateDecrement   Update = 16
)

// An ordering is an LLVMAtomicOrdering.
type ordering int32

const (
	notAtomic ordering = 0
	monotonic ordering = 2
)

// Update is a relaxed atomicrmw.
func (b Builder) Update(update Update, address, value Value) Value {
	return builders.BuildAtomicRMW(b, update, address, value, monotonic, false)
}

// CompareAndSwap is a relaxed cmpxchg.
func (b Builder) CompareAndSwap(address, expected, value Value) Value {
	return builders.BuildAtomicCmpXchg(b, address, expected, value, monotonic, monotonic, false)
}

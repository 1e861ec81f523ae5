package llvm

// A Builder inserts instructions.
type Builder uintptr

var builders = bind[struct {
	CreateBuilderInContext func(Context) Builder
	DisposeBuilder         func(Builder)
	PositionBuilderBefore  func(Builder, Value)
	PositionBuilderAtEnd   func(Builder, Block)
	BuildCall2             func(b Builder, signature Type, fn Value, args []Value, count uint32, name string) Value
	BuildCast              func(Builder, Opcode, Value, Type, string) Value
	BuildExtractValue      func(Builder, Value, uint32, string) Value
	BuildGEP2              func(b Builder, element Type, base Value, indices []Value, count uint32, name string) Value
	BuildStore             func(b Builder, value, address Value) Value
	BuildMemCpy            func(b Builder, to Value, toAlign uint32, from Value, fromAlign uint32, size Value) Value
	BuildRetVoid           func(Builder) Value
}]()

// NewBuilder returns a builder, which the caller must dispose of.
func (c Context) NewBuilder() Builder { return builders.CreateBuilderInContext(c) }

// Dispose frees the builder.
func (b Builder) Dispose() { builders.DisposeBuilder(b) }

// Before makes the builder insert before the instruction, at its source location.
func (b Builder) Before(instruction Value) Builder {
	builders.PositionBuilderBefore(b, instruction)
	return b
}

// AtEnd makes the builder append to the block.
func (b Builder) AtEnd(block Block) Builder {
	builders.PositionBuilderAtEnd(b, block)
	return b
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

// Copy is memcpy with no promise of alignment.
func (b Builder) Copy(to, from, size Value) { builders.BuildMemCpy(b, to, 1, from, 1, size) }

// Return ends a function that returns nothing.
func (b Builder) Return() { builders.BuildRetVoid(b) }

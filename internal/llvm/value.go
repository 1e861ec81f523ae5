package llvm

// A Value is an instruction, a constant, an argument, a function or a global variable.
type Value uintptr

// A ValueKind is an LLVMValueKind.
type ValueKind int32

// The kinds of value that irsift tells apart.
const (
	FunctionValue ValueKind = 5
)

var values = bind[struct {
	TypeOf             func(Value) Type
	GetValueKind       func(Value) ValueKind
	GetValueName2      func(Value, *int) *byte
	SetValueName2      func(Value, string, int)
	ReplaceAllUsesWith func(old, replacement Value)
	GetOperand         func(Value, uint32) Value
	SetOperand         func(Value, uint32, Value)
	GetAlignment       func(Value) uint32
	SetAlignment       func(Value, uint32)
	ConstInt           func(t Type, value uint64, signExtend bool) Value
}]()

// Type returns the value's type.
func (v Value) Type() Type { return values.TypeOf(v) }

// Kind tells what sort of value this is.
func (v Value) Kind() ValueKind { return values.GetValueKind(v) }

// Name returns the value's name, which may be empty.
func (v Value) Name() string {
	var length int
	name := values.GetValueName2(v, &length)
	return sized(name, length)
}

// SetName renames the value.
func (v Value) SetName(name string) { values.SetValueName2(v, name, len(name)) }

// ReplaceWith makes every user of the value use the replacement.
func (v Value) ReplaceWith(replacement Value) { values.ReplaceAllUsesWith(v, replacement) }

// Operand returns the operand at the index.
func (v Value) Operand(index int) Value { return values.GetOperand(v, uint32(index)) }

// SetOperand replaces the operand at the index.
func (v Value) SetOperand(index int, operand Value) { values.SetOperand(v, uint32(index), operand) }

// Alignment returns the alignment of a global, an alloca or a memory access.
func (v Value) Alignment() int { return int(values.GetAlignment(v)) }

// SetAlignment sets the alignment of a global, an alloca or a memory access.
func (v Value) SetAlignment(bytes int) { values.SetAlignment(v, uint32(bytes)) }

// Const returns a constant of an integer type.
func (t Type) Const(value uint64) Value { return values.ConstInt(t, value, false) }

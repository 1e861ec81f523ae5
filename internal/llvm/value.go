package llvm

import "strings"

// A Value is an instruction, a constant, an argument, a function or a global variable.
type Value uintptr

// A ValueKind is an LLVMValueKind.
type ValueKind int32

// The kinds of value that irsift tells apart.
const (
	ArgumentValue       ValueKind = 0
	BlockValue          ValueKind = 1
	FunctionValue       ValueKind = 5
	GlobalVariableValue ValueKind = 8
	ConstantExprValue   ValueKind = 10
	ConstantIntValue    ValueKind = 18
	InlineAsmValue      ValueKind = 23
	InstructionValue    ValueKind = 24
	OtherValue          ValueKind = -1
)

type use uintptr

var values = bind[struct {
	TypeOf               func(Value) Type
	GetValueName2        func(Value, *int) *byte
	SetValueName2        func(Value, string, int)
	ReplaceAllUsesWith   func(old, replacement Value)
	SetOperand           func(Value, uint32, Value)
	GetAlignment         func(Value) uint32
	SetAlignment         func(Value, uint32)
	GetFirstUse          func(Value) use
	GetNextUse           func(use) use
	GetUser              func(use) Value
	PrintValueToString   func(Value) message
	ConstNull            func(Type) Value
	IsNull               func(Value) bool
	ConstIntGetSExtValue func(Value) int64
	ConstIntToPtr        func(Value, Type) Value
	ConstPointerCast     func(Value, Type) Value
	ConstStructInContext func(c Context, fields []Value, count uint32, packed bool) Value
	ConstArray2          func(element Type, items []Value, count int) Value
	GetConstOpcode       func(Value) Opcode
	IsAConstantDataArray func(Value) Value
	GetAsString          func(Value, *int) *byte
	ConstInt             func(t Type, value uint64, signExtend bool) Value
}]()

// Type returns the value's type.
func (v Value) Type() Type { return values.TypeOf(v) }

// Kind tells what sort of value this is.
func (v Value) Kind() ValueKind {
	kind := ValueKind(getValueKind.on(uintptr(v)))
	// LLVM 23 put a new kind after ConstantIntValue, so the numbers above it depend on the version.
	switch {
	case kind <= ConstantIntValue:
		return kind
	case isAInstruction.on(uintptr(v)) != 0:
		return InstructionValue
	case isAInlineAsm.on(uintptr(v)) != 0:
		return InlineAsmValue
	default:
		return OtherValue
	}
}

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
func (v Value) Operand(index int) Value { return Value(getOperand.on(uintptr(v), uintptr(index))) }

// SetOperand replaces the operand at the index.
func (v Value) SetOperand(index int, operand Value) { values.SetOperand(v, uint32(index), operand) }

// Alignment returns the alignment of a global, an alloca or a memory access.
func (v Value) Alignment() int { return int(values.GetAlignment(v)) }

// SetAlignment sets the alignment of a global, an alloca or a memory access.
func (v Value) SetAlignment(bytes int) { values.SetAlignment(v, uint32(bytes)) }

// Const returns a constant of an integer type.
func (t Type) Const(value uint64) Value { return values.ConstInt(t, value, false) }

// Zero returns the type's constant of all zero bits.
func (t Type) Zero() Value { return values.ConstNull(t) }

// Address returns the constant of a pointer type with that address.
func (c Context) Address(address uint64, t Type) Value {
	return values.ConstPointerCast(values.ConstIntToPtr(c.Int(64).Const(address), c.Pointer()), t)
}

// Struct returns a constant struct.
func (c Context) Struct(fields ...Value) Value {
	return values.ConstStructInContext(c, fields, uint32(len(fields)), false)
}

// ConstArray returns a constant array of this type of element.
func (t Type) ConstArray(items []Value) Value { return values.ConstArray2(t, items, len(items)) }

// IsZero reports whether the value is a constant of all zero bits.
func (v Value) IsZero() bool { return values.IsNull(v) }

// Int returns the value of an integer constant of up to 64 bits.
func (v Value) Int() (value int64, ok bool) {
	if v.Kind() != ConstantIntValue || v.Type().Kind() != IntegerKind || v.Type().Bits() > 64 {
		return 0, false
	}
	return values.ConstIntGetSExtValue(v), true
}

// Text returns the content of a constant C string, or "".
func (v Value) Text() string {
	if values.IsAConstantDataArray(v) == 0 {
		return ""
	}
	var length int
	text := values.GetAsString(v, &length)
	return strings.TrimRight(sized(text, length), "\x00")
}

// Operator returns the opcode of an instruction or of a constant expression, or zero.
func (v Value) Operator() Opcode {
	if v.Kind() == ConstantExprValue {
		return values.GetConstOpcode(v)
	}
	return v.Opcode()
}

// Operands returns the operands of an instruction or a constant.
func (v Value) Operands() []Value {
	operands := make([]Value, int32(getNumOperands.on(uintptr(v))))
	for i := range operands {
		operands[i] = v.Operand(i)
	}
	return operands
}

// Users returns what has the value as an operand, once for each use.
func (v Value) Users() (users []Value) {
	for _, u := range list(values.GetFirstUse(v), values.GetNextUse) {
		users = append(users, values.GetUser(u))
	}
	return users
}

func (v Value) String() string { return takeMessage(values.PrintValueToString(v)) }

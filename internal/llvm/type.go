package llvm

// A Type is a type of the IR.
type Type uintptr

// A TypeKind is an LLVMTypeKind.
type TypeKind int32

// The kinds of type that irsift tells apart.
const (
	VoidKind    TypeKind = 0
	HalfKind    TypeKind = 1
	FloatKind   TypeKind = 2
	DoubleKind  TypeKind = 3
	IntegerKind TypeKind = 8
	StructKind  TypeKind = 10
	ArrayKind   TypeKind = 11
	PointerKind TypeKind = 12
	BFloatKind  TypeKind = 18
)

var types = bind[struct {
	GetTypeKind             func(Type) TypeKind
	PrintTypeToString       func(Type) message
	VoidTypeInContext       func(Context) Type
	IntTypeInContext        func(Context, uint32) Type
	PointerTypeInContext    func(c Context, addressSpace uint32) Type
	FunctionType            func(result Type, params []Type, count uint32, variadic bool) Type
	GetIntTypeWidth         func(Type) uint32
	CountStructElementTypes func(Type) uint32
	GetPointerAddressSpace  func(Type) uint32
	HalfTypeInContext       func(Context) Type
	BFloatTypeInContext     func(Context) Type
	FloatTypeInContext      func(Context) Type
	DoubleTypeInContext     func(Context) Type
	ArrayType2              func(Type, uint64) Type
	GetReturnType           func(Type) Type
	GetElementType          func(Type) Type
	GetStructElementTypes   func(Type, []Type)
}]()

// Void returns the type of no value.
func (c Context) Void() Type { return types.VoidTypeInContext(c) }

// Int returns the integer type of that many bits.
func (c Context) Int(bits int) Type { return types.IntTypeInContext(c, uint32(bits)) }

// Pointer returns the pointer type of address space 0.
func (c Context) Pointer() Type { return types.PointerTypeInContext(c, 0) }

// FunctionType returns a function's signature.
func FunctionType(result Type, params ...Type) Type {
	return types.FunctionType(result, params, uint32(len(params)), false)
}

// SignatureOf returns the signature of a function that takes those arguments.
func SignatureOf(result Type, args []Value) Type {
	params := make([]Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type()
	}
	return FunctionType(result, params...)
}

// Result returns what a function of this signature returns.
func (t Type) Result() Type { return types.GetReturnType(t) }

// Kind tells what sort of type this is.
func (t Type) Kind() TypeKind { return types.GetTypeKind(t) }

// IsFloat reports whether this is a floating-point type of at most 64 bits.
func (t Type) IsFloat() bool {
	kind := t.Kind()
	return kind == HalfKind || kind == BFloatKind || kind == FloatKind || kind == DoubleKind
}

func (t Type) String() string { return takeMessage(types.PrintTypeToString(t)) }

// Bits returns the width of an integer type.
func (t Type) Bits() int { return int(types.GetIntTypeWidth(t)) }

// Fields returns the members of a struct type.
func (t Type) Fields() []Type {
	fields := make([]Type, types.CountStructElementTypes(t))
	types.GetStructElementTypes(t, fields)
	return fields
}

// Float returns the floating-point type of that kind.
func (c Context) Float(kind TypeKind) Type {
	switch kind {
	case HalfKind:
		return types.HalfTypeInContext(c)
	case BFloatKind:
		return types.BFloatTypeInContext(c)
	case FloatKind:
		return types.FloatTypeInContext(c)
	case DoubleKind:
		return types.DoubleTypeInContext(c)
	default:
		panic("not a kind of floating-point type")
	}
}

// Array returns the type of count such elements in memory.
func (t Type) Array(count uint64) Type { return types.ArrayType2(t, count) }

// AddressSpace returns the address space of a pointer type.
func (t Type) AddressSpace() int { return int(types.GetPointerAddressSpace(t)) }

package llvm

// A Linkage is an LLVMLinkage.
type Linkage int32

// The linkages that irsift tells apart.
const (
	ExternalLinkage  Linkage = 0
	AppendingLinkage Linkage = 7
	InternalLinkage  Linkage = 8
	PrivateLinkage   Linkage = 9
	CommonLinkage    Linkage = 14
)

var globals = bind[struct {
	GetLinkage         func(Value) Linkage
	SetLinkage         func(Value, Linkage)
	IsDeclaration      func(Value) bool
	GlobalGetValueType func(Value) Type
	GetInitializer     func(Value) Value
	SetInitializer     func(global, content Value)
	IsGlobalConstant   func(Value) bool
	SetGlobalConstant  func(Value, bool)
	CountParams        func(Value) uint32
	GetParams          func(Value, []Value)
}]()

// Linkage returns the linkage of a function or a global variable.
func (v Value) Linkage() Linkage { return globals.GetLinkage(v) }

// SetLinkage sets the linkage of a function or a global variable.
func (v Value) SetLinkage(linkage Linkage) { globals.SetLinkage(v, linkage) }

// IsDeclaration reports whether a function or global variable is defined elsewhere.
func (v Value) IsDeclaration() bool { return globals.IsDeclaration(v) }

// ValueType returns a function's signature, or the type of a global variable's content.
func (v Value) ValueType() Type { return globals.GlobalGetValueType(v) }

// Initializer returns a global variable's first content, or zero.
func (v Value) Initializer() Value { return globals.GetInitializer(v) }

// IsReadOnly reports whether a global variable is marked constant.
func (v Value) IsReadOnly() bool { return globals.IsGlobalConstant(v) }

// Params returns a function's parameters.
func (v Value) Params() []Value {
	params := make([]Value, globals.CountParams(v))
	globals.GetParams(v, params)
	return params
}

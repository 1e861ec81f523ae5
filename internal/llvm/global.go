package llvm

// A Linkage is an LLVMLinkage.
type Linkage int32

// The linkages that irsift tells apart.
const (
	ExternalLinkage     Linkage = 0
	AvailableExternally Linkage = 1
	WeakODRLinkage      Linkage = 6
	AppendingLinkage    Linkage = 7
	InternalLinkage     Linkage = 8
	PrivateLinkage      Linkage = 9
	ExternalWeakLinkage Linkage = 12
	CommonLinkage       Linkage = 14
)

var globals = bind[struct {
	GetLinkage              func(Value) Linkage
	SetLinkage              func(Value, Linkage)
	IsDeclaration           func(Value) bool
	GlobalGetValueType      func(Value) Type
	GetInitializer          func(Value) Value
	SetInitializer          func(global, content Value)
	IsGlobalConstant        func(Value) bool
	SetGlobalConstant       func(Value, bool)
	GetSection              func(Value) string
	SetSection              func(Value, string)
	SetComdat               func(Value, uintptr)
	SetVisibility           func(Value, int32)
	DeleteGlobal            func(Value)
	GetFunctionCallConv     func(Value) CallConv
	SetFunctionCallConv     func(Value, CallConv)
	IsExternallyInitialized func(Value) bool
	CountParams             func(Value) uint32
	GetParams               func(Value, []Value)
}]()

// Linkage returns the linkage of a function or a global variable.
func (v Value) Linkage() Linkage { return globals.GetLinkage(v) }

// IsLocal reports whether a function or a global variable is private to its module.
func (v Value) IsLocal() bool { return v.Linkage() == InternalLinkage || v.Linkage() == PrivateLinkage }

// HasCode reports whether a function is defined, and is not just a copy for inlining.
func (v Value) HasCode() bool { return !v.IsDeclaration() && v.Linkage() != AvailableExternally }

// SetLinkage sets the linkage of a function or a global variable.
func (v Value) SetLinkage(linkage Linkage) { globals.SetLinkage(v, linkage) }

// IsDeclaration reports whether a function or global variable is defined elsewhere.
func (v Value) IsDeclaration() bool { return globals.IsDeclaration(v) }

// Section returns the section that a function or a global variable asks for, or "".
func (v Value) Section() string { return globals.GetSection(v) }

// SetSection puts a function or a global variable into a section.
func (v Value) SetSection(name string) { globals.SetSection(v, name) }

// ValueType returns a function's signature, or the type of a global variable's content.
func (v Value) ValueType() Type { return globals.GlobalGetValueType(v) }

// Initializer returns a global variable's first content, or zero.
func (v Value) Initializer() Value { return globals.GetInitializer(v) }

// IsReadOnly reports whether a global variable is marked constant.
func (v Value) IsReadOnly() bool { return globals.IsGlobalConstant(v) }

// IsExternallyInitialized reports whether a loader may change a global variable's first content.
func (v Value) IsExternallyInitialized() bool { return globals.IsExternallyInitialized(v) }

// Params returns a function's parameters.
func (v Value) Params() []Value {
	params := make([]Value, globals.CountParams(v))
	globals.GetParams(v, params)
	return params
}

// Internalise makes a definition private to its module.
func (v Value) Internalise() {
	globals.SetComdat(v, 0)
	globals.SetVisibility(v, 0)
	v.SetLinkage(InternalLinkage)
}

// Hide keeps a symbol within its executable or library, so that code can reach it directly.
func (v Value) Hide() {
	const hidden = 1
	globals.SetVisibility(v, hidden)
}

// Delete removes a global variable that nothing uses.
func (v Value) Delete() { globals.DeleteGlobal(v) }

// A CallConv is a calling convention.
type CallConv uint32

// The calling conventions that irsift tells apart.
const (
	CCallConv CallConv = 0
	PTXKernel CallConv = 71
)

// CallConv returns a function's calling convention.
func (v Value) CallConv() CallConv { return globals.GetFunctionCallConv(v) }

// SetCallConv sets a function's calling convention.
func (v Value) SetCallConv(convention CallConv) { globals.SetFunctionCallConv(v, convention) }

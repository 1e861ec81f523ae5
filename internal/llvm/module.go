package llvm

import (
	"errors"
	"slices"
	"strings"
)

// A Context owns modules and all that is in them.
type Context uintptr

// A Module is one translation unit of IR.
type Module uintptr

var modules = bind[struct {
	ContextCreate               func() Context
	ContextDispose              func(Context)
	ContextSetDiscardValueNames func(Context, bool)
	ParseIRInContext            func(Context, buffer, *Module, *message) bool
	GetModuleContext            func(Module) Context
	VerifyModule                func(m Module, action int32, problem *message) bool
	WriteBitcodeToMemoryBuffer  func(Module) buffer
	PrintModuleToString         func(Module) message
	GetTarget                   func(Module) string
	GetModuleFlag               func(m Module, key string, length int) Metadata
	GetModuleInlineAsm          func(m Module, length *int) *byte
	GetFirstGlobalAlias         func(Module) Value
	GetNextGlobalAlias          func(Value) Value
	SetTarget                   func(Module, string)
	SetDataLayout               func(Module, string)
	LinkModules2                func(into, from Module) bool
	StripModuleDebugInfo        func(Module) bool
	GetFirstFunction            func(Module) Value
	GetNextFunction             func(Value) Value
	GetNamedFunction            func(Module, string) Value
	AddFunction                 func(Module, string, Type) Value
	GetFirstGlobal              func(Module) Value
	GetNextGlobal               func(Value) Value
	GetNamedGlobal              func(Module, string) Value
	AddGlobalInAddressSpace     func(Module, Type, string, uint32) Value
	AddGlobal                   func(Module, Type, string) Value
	LookupIntrinsicID           func(name string, length int) uint32
	GetIntrinsicDeclaration     func(m Module, id uint32, overloads []Type, count int) Value
}]()

// NewContext returns a context, which the caller must dispose of.
func NewContext() Context { return modules.ContextCreate() }

// Dispose frees the context and its modules.
func (c Context) Dispose() { modules.ContextDispose(c) }

// DiscardNames leaves local values nameless, as clang does. The context then reads only bitcode.
func (c Context) DiscardNames() { modules.ContextSetDiscardValueNames(c, true) }

// Parse reads IR as text or bitcode. Errors refer to it by name.
func (c Context) Parse(name string, ir []byte) (Module, error) {
	var module Module
	var problem message
	if modules.ParseIRInContext(c, newBuffer(name, ir), &module, &problem) {
		return 0, messageError(problem)
	}
	return module, nil
}

// Context returns the owner of the module.
func (m Module) Context() Context { return modules.GetModuleContext(m) }

// Verify returns the verifier's complaints, if it has any.
func (m Module) Verify() error {
	const returnStatus = 2 // the other actions abort or print
	var problem message
	broken := modules.VerifyModule(m, returnStatus, &problem)
	err := messageError(problem) // which must be freed either way
	if !broken {
		return nil
	}
	return err
}

// Bitcode serialises the module.
func (m Module) Bitcode() []byte { return modules.WriteBitcodeToMemoryBuffer(m).take() }

func (m Module) String() string { return takeMessage(modules.PrintModuleToString(m)) }

// Triple returns the target triple, which may be empty.
func (m Module) Triple() string { return modules.GetTarget(m) }

// HasFlag reports whether the module has a flag, such as "PIC Level".
func (m Module) HasFlag(key string) bool { return modules.GetModuleFlag(m, key, len(key)) != 0 }

// IntFlag returns the value of a module flag that is a number.
func (m Module) IntFlag(key string) (value int64, ok bool) {
	flag := modules.GetModuleFlag(m, key, len(key))
	if flag == 0 {
		return 0, false
	}
	var constant [1]Value
	debugInfo.GetMDNodeOperands(debugInfo.MetadataAsValue(m.Context(), flag), constant[:])
	return constant[0].Int()
}

// StringFlag returns the value of a module flag that is a string, or "".
func (m Module) StringFlag(key string) string {
	flag := modules.GetModuleFlag(m, key, len(key))
	if flag == 0 {
		return ""
	}
	var length uint32
	text := debugInfo.GetMDString(debugInfo.MetadataAsValue(m.Context(), flag), &length)
	return sized(text, int(length))
}

// Assembly returns the module's assembly that is outside any function.
func (m Module) Assembly() string {
	var length int
	text := modules.GetModuleInlineAsm(m, &length)
	return sized(text, length)
}

// Retarget gives the module the machine's triple and data layout.
func (m Module) Retarget(machine TargetMachine) {
	modules.SetTarget(m, machine.Triple())
	modules.SetDataLayout(m, machine.DataLayout())
}

// Link moves other, of the same context, into the module and destroys it.
func (m Module) Link(other Module) error {
	if modules.LinkModules2(m, other) {
		return errors.New("the modules cannot be linked")
	}
	return nil
}

// LinkBitcode links a library into the module, whatever machine it was compiled for.
func (m Module) LinkBitcode(bitcode []byte, machine TargetMachine) error {
	library, err := m.Context().Parse("library", bitcode)
	if err != nil {
		return err
	}
	library.Retarget(machine)
	return m.Link(library)
}

// StripDebugInfo removes all debug information.
func (m Module) StripDebugInfo() { modules.StripModuleDebugInfo(m) }

// Functions returns definitions and declarations alike.
func (m Module) Functions() []Value {
	return list(modules.GetFirstFunction(m), modules.GetNextFunction)
}

// Markers returns the module's intrinsics that generate no code.
func (m Module) Markers() map[Value]bool {
	prefixes := []string{"llvm.lifetime.", "llvm.dbg.", "llvm.experimental.noalias.scope.decl", "llvm.pseudoprobe"}
	markers := map[Value]bool{}
	for _, fn := range m.Functions() {
		name := fn.Name()
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			markers[fn] = true
		}
	}
	return markers
}

// Function returns the named function, or zero.
func (m Module) Function(name string) Value { return modules.GetNamedFunction(m, name) }

// Declare returns the named function, and adds it if there is none.
func (m Module) Declare(name string, signature Type) Value {
	if fn := m.Function(name); fn != 0 {
		return fn
	}
	return modules.AddFunction(m, name, signature)
}

// Intrinsic declares an intrinsic, given the types that it is overloaded on.
func (m Module) Intrinsic(name string, overloads ...Type) Value {
	return modules.GetIntrinsicDeclaration(m, modules.LookupIntrinsicID(name, len(name)), overloads, len(overloads))
}

// Globals returns the global variables.
func (m Module) Globals() []Value { return list(modules.GetFirstGlobal(m), modules.GetNextGlobal) }

// Aliases returns the second names of functions and variables. The only operand of each is what it stands for.
func (m Module) Aliases() []Value {
	return list(modules.GetFirstGlobalAlias(m), modules.GetNextGlobalAlias)
}

// Global returns the named global variable, or zero.
func (m Module) Global(name string) Value { return modules.GetNamedGlobal(m, name) }

// AddVariable defines a global variable that is private to the module.
func (m Module) AddVariable(name string, content Value, addressSpace int) Value {
	global := modules.AddGlobalInAddressSpace(m, content.Type(), name, uint32(addressSpace))
	globals.SetInitializer(global, content)
	global.SetLinkage(InternalLinkage)
	return global
}

// AddConstant defines a read-only global variable. It is private if it has no name.
func (m Module) AddConstant(name string, content Value) Value {
	global := modules.AddGlobal(m, content.Type(), name)
	globals.SetInitializer(global, content)
	globals.SetGlobalConstant(global, true)
	if name == "" {
		global.SetLinkage(PrivateLinkage)
	}
	return global
}

// WithModule parses bitcode into a context that lasts as long as use does. Without local names, passes run faster.
func WithModule(bitcode []byte, nameless bool, use func(Module) error) error {
	context := NewContext()
	defer context.Dispose()
	if nameless {
		context.DiscardNames()
	}
	module, err := context.Parse("input", bitcode)
	if err != nil {
		return err
	}
	return use(module)
}

package llvm

// A TargetMachine gives passes their cost model, and generates code.
type TargetMachine uintptr

type (
	target      uintptr
	targetData  uintptr
	passOptions uintptr
)

var targets = bind[struct {
	GetDefaultTargetTriple          func() message
	GetTargetFromTriple             func(string, *target, *message) bool
	DisposeTargetMachine            func(TargetMachine)
	GetTargetMachineTriple          func(TargetMachine) message
	CreateTargetDataLayout          func(TargetMachine) targetData
	CopyStringRepOfTargetData       func(targetData) message
	DisposeTargetData               func(targetData)
	GetModuleDataLayout             func(Module) targetData
	StoreSizeOfType                 func(targetData, Type) uint64
	OffsetOfElement                 func(targetData, Type, uint32) int64
	ABISizeOfType                   func(targetData, Type) uint64
	TargetMachineEmitToMemoryBuffer func(TargetMachine, Module, fileType, *message, *buffer) bool
	CreatePassBuilderOptions        func() passOptions
	DisposePassBuilderOptions       func(passOptions)
	RunPasses                       func(Module, string, TargetMachine, passOptions) errorRef
	RunPassesOnFunction             func(Value, string, TargetMachine, passOptions) errorRef

	CreateTargetMachine func(t target, triple, cpu, features string, level, relocation, codeModel int32) TargetMachine
}]()

// HostTriple returns the triple of this machine.
func HostTriple() string { return takeMessage(targets.GetDefaultTargetTriple()) }

// A MachineSpec describes a target machine.
type MachineSpec struct {
	Triple    string
	Processor string // empty for the generic one
	Features  string // such as "+avx"
	Level     int    // of code generation, from 0 to 3
	Fixed     bool   // whether code is placed as the target does by default, and not position-independent
}

// New returns the machine, which the caller must dispose of.
func (s MachineSpec) New() (TargetMachine, error) {
	const (
		relocationDefault = 0
		relocationPIC     = 2
		codeModel         = 0 // the default
	)
	relocation := int32(relocationPIC)
	if s.Fixed {
		relocation = relocationDefault
	}
	var found target
	var problem message
	if targets.GetTargetFromTriple(s.Triple, &found, &problem) {
		return 0, messageError(problem)
	}
	level := int32(s.Level)
	return targets.CreateTargetMachine(found, s.Triple, s.Processor, s.Features, level, relocation, codeModel), nil
}

// NewHostMachine returns this machine, at a level of code generation.
func NewHostMachine(level int) (TargetMachine, error) {
	return MachineSpec{Triple: HostTriple(), Level: level}.New()
}

// Dispose frees the machine.
func (t TargetMachine) Dispose() { targets.DisposeTargetMachine(t) }

// Triple returns the machine's target triple.
func (t TargetMachine) Triple() string { return takeMessage(targets.GetTargetMachineTriple(t)) }

// DataLayout returns the machine's data layout string.
func (t TargetMachine) DataLayout() string {
	data := targets.CreateTargetDataLayout(t)
	defer targets.DisposeTargetData(data)
	return takeMessage(targets.CopyStringRepOfTargetData(data))
}

// Emit compiles the module, which it changes, to an object file.
func (t TargetMachine) Emit(m Module) ([]byte, error) { return t.emit(m, objectFile) }

// EmitAssembly is Emit for text.
func (t TargetMachine) EmitAssembly(m Module) ([]byte, error) { return t.emit(m, assemblyFile) }

// A fileType is an LLVMCodeGenFileType.
type fileType int32

const (
	assemblyFile fileType = 0
	objectFile   fileType = 1
)

func (t TargetMachine) emit(m Module, kind fileType) ([]byte, error) {
	var problem message
	var code buffer
	if targets.TargetMachineEmitToMemoryBuffer(t, m, kind, &problem, &code) {
		return nil, messageError(problem)
	}
	return code.take(), nil
}

// RunPasses runs a pipeline in the syntax of `opt -passes=`. The machine may be zero.
func (m Module) RunPasses(pipeline string, machine TargetMachine) error {
	options := targets.CreatePassBuilderOptions()
	defer targets.DisposePassBuilderOptions(options)
	return targets.RunPasses(m, pipeline, machine, options).take()
}

// RunPasses runs a pipeline of function passes on one function. It needs LLVM 20.
func (v Value) RunPasses(pipeline string, machine TargetMachine) error {
	options := targets.CreatePassBuilderOptions()
	defer targets.DisposePassBuilderOptions(options)
	return targets.RunPassesOnFunction(v, pipeline, machine, options).take()
}

// SizeOf returns the bytes that a value of the type takes in an array.
func (m Module) SizeOf(t Type) uint64 {
	return targets.ABISizeOfType(targets.GetModuleDataLayout(m), t)
}

// StoreSizeOf returns the bytes that a load or store of the type touches.
func (m Module) StoreSizeOf(t Type) uint64 {
	return targets.StoreSizeOfType(targets.GetModuleDataLayout(m), t)
}

// Index returns the type and the offset of a member of a struct, an array or a vector.
func (m Module) Index(t Type, index int64) (member Type, offset int64) {
	if t.Kind() == StructKind {
		return t.Fields()[index], targets.OffsetOfElement(targets.GetModuleDataLayout(m), t, uint32(index))
	}
	member = types.GetElementType(t)
	return member, index * int64(m.SizeOf(member))
}

package llvm

// Metadata is a node of metadata, such as debug information.
type Metadata uintptr

var debugInfo = bind[struct {
	InstructionGetDebugLoc                func(Value) Metadata
	DILocationGetLine                     func(Metadata) uint32
	DILocationGetScope                    func(Metadata) Metadata
	DILocationGetInlinedAt                func(Metadata) Metadata
	DIScopeGetFile                        func(Metadata) Metadata
	DIFileGetFilename                     func(Metadata, *uint32) *byte
	GetSubprogram                         func(Value) Metadata
	DISubprogramGetLine                   func(Metadata) uint32
	GetDINodeTag                          func(Metadata) Tag
	DITypeGetSizeInBits                   func(Metadata) uint64
	DITypeGetOffsetInBits                 func(Metadata) uint64
	DITypeGetAlignInBits                  func(Metadata) uint32
	DITypeGetFlags                        func(Metadata) uint32
	DIGlobalVariableExpressionGetVariable func(Metadata) Metadata
	GlobalCopyAllMetadata                 func(Value, *int) uintptr
	ValueMetadataEntriesGetKind           func(entries uintptr, index uint32) uint32
	ValueMetadataEntriesGetMetadata       func(entries uintptr, index uint32) Metadata
	DisposeValueMetadataEntries           func(uintptr)
	MetadataAsValue                       func(Context, Metadata) Value
	ValueAsMetadata                       func(Value) Metadata
	GetMDNodeNumOperands                  func(Value) uint32
	GetMDNodeOperands                     func(Value, []Value)
	GetMDString                           func(Value, *uint32) *byte
}]()

// A Tag is a DWARF tag.
type Tag uint16

// The tags that irsift tells apart.
const (
	TagArray           Tag = 0x01
	TagClass           Tag = 0x02
	TagEnumeration     Tag = 0x04
	TagMember          Tag = 0x0d
	TagPointer         Tag = 0x0f
	TagReference       Tag = 0x10
	TagStruct          Tag = 0x13
	TagTypedef         Tag = 0x16
	TagUnion           Tag = 0x17
	TagInheritance     Tag = 0x1c
	TagBase            Tag = 0x24
	TagConst           Tag = 0x26
	TagSubprogram      Tag = 0x2e
	TagVolatile        Tag = 0x35
	TagRestrict        Tag = 0x37
	TagNamespace       Tag = 0x39
	TagRvalueReference Tag = 0x42
	TagAtomic          Tag = 0x47
)

// A Node is a node of debug information. The C API has no getter for most of its
// fields, so they are read as operands, at the positions that LLVM 22 has them.
type Node struct {
	context Context
	Metadata
}

func (c Context) node(metadata Metadata) Node { return Node{context: c, Metadata: metadata} }

// Exists reports whether there is a node. A missing type is void.
func (n Node) Exists() bool { return n.Metadata != 0 }

// Items returns the members of a list.
func (n Node) Items() []Node {
	if !n.Exists() {
		return nil
	}
	value := debugInfo.MetadataAsValue(n.context, n.Metadata)
	operands := make([]Value, debugInfo.GetMDNodeNumOperands(value))
	debugInfo.GetMDNodeOperands(value, operands)
	nodes := make([]Node, len(operands))
	for i, operand := range operands {
		nodes[i].context = n.context
		if operand != 0 {
			nodes[i].Metadata = debugInfo.ValueAsMetadata(operand)
		}
	}
	return nodes
}

func (n Node) text(operand int) string {
	field := n.Items()[operand]
	if !field.Exists() {
		return ""
	}
	var length uint32
	text := debugInfo.GetMDString(debugInfo.MetadataAsValue(n.context, field.Metadata), &length)
	return sized(text, int(length))
}

func (n Node) String() string { return debugInfo.MetadataAsValue(n.context, n.Metadata).String() }

// Tag returns the node's DWARF tag.
func (n Node) Tag() Tag { return debugInfo.GetDINodeTag(n.Metadata) }

// Name returns the name of a type, a subprogram or a namespace.
func (n Node) Name() string { return n.text(2) }

// Scope returns what a subprogram, a block or a namespace is in.
func (n Node) Scope() Node { return n.Items()[1] }

// Base returns the type that a derived, array or enumeration type is made from.
func (n Node) Base() Node { return n.Items()[5] }

// Elements returns the members of a struct, or the enumerators of an enumeration.
func (n Node) Elements() []Node { return n.Items()[6].Items() }

// ParamTypes returns the types of a subprogram's parameters.
func (n Node) ParamTypes() []Node {
	signature := n.Items()[4]
	types := signature.Items()[5].Items() // the result's comes first, but a lone void reads as nothing
	return types[min(1, len(types)):]
}

// Layout returns a type's or a member's size, offset and explicit alignment, in bytes.
func (n Node) Layout() (size, offset, align int) {
	size = int(debugInfo.DITypeGetSizeInBits(n.Metadata) / 8)
	offset = int(debugInfo.DITypeGetOffsetInBits(n.Metadata) / 8)
	align = int(debugInfo.DITypeGetAlignInBits(n.Metadata) / 8)
	return size, offset, align
}

// Bits of LLVMDIFlags.
const (
	flagDeclaration     = 1 << 2
	flagStaticMember    = 1 << 12
	flagBitField        = 1 << 19
	flagPassByReference = 1 << 23
)

// IsStatic reports whether a member is static.
func (n Node) IsStatic() bool { return debugInfo.DITypeGetFlags(n.Metadata)&flagStaticMember != 0 }

// IsBitField reports whether a member is a bit field.
func (n Node) IsBitField() bool { return debugInfo.DITypeGetFlags(n.Metadata)&flagBitField != 0 }

// IsPlain reports whether a class is defined, and can be copied byte by byte.
func (n Node) IsPlain() bool {
	return debugInfo.DITypeGetFlags(n.Metadata)&(flagDeclaration|flagPassByReference) == 0
}

// ResultType returns that of a subprogram, which does not exist if it is void.
func (n Node) ResultType() Node {
	if types := n.Items()[4].Items()[5].Items(); len(types) > 0 {
		return types[0]
	}
	return Node{}
}

// File returns the name of a scope's file.
func (n Node) File() string {
	file := debugInfo.DIScopeGetFile(n.Metadata)
	if file == 0 {
		return ""
	}
	var length uint32
	name := debugInfo.DIFileGetFilename(file, &length)
	return sized(name, int(length))
}

// Line returns the line of a subprogram.
func (n Node) Line() int { return int(debugInfo.DISubprogramGetLine(n.Metadata)) }

// Subprogram returns a function's debug information, which may not exist.
func (c Context) Subprogram(fn Value) Node { return c.node(debugInfo.GetSubprogram(fn)) }

// Variable returns the source name and the type of a global variable, if it has them.
func (c Context) Variable(global Value) (name string, t Node) {
	const debugKind = 0
	var count int
	entries := debugInfo.GlobalCopyAllMetadata(global, &count)
	defer debugInfo.DisposeValueMetadataEntries(entries)
	for i := range uint32(count) {
		if debugInfo.ValueMetadataEntriesGetKind(entries, i) == debugKind {
			expression := debugInfo.ValueMetadataEntriesGetMetadata(entries, i)
			variable := c.node(debugInfo.DIGlobalVariableExpressionGetVariable(expression))
			return variable.text(1), variable.Items()[3]
		}
	}
	return "", Node{}
}

// A Location is a place in the source, perhaps within an inlined call.
type Location Node

// Location returns where an instruction comes from, which may not exist.
func (c Context) Location(instruction Value) Location {
	return Location(c.node(debugInfo.InstructionGetDebugLoc(instruction)))
}

// Exists reports whether there is a location.
func (l Location) Exists() bool { return l.Metadata != 0 }

// Line returns the line, or zero.
func (l Location) Line() int { return int(debugInfo.DILocationGetLine(l.Metadata)) }

// Scope returns the innermost block or subprogram.
func (l Location) Scope() Node { return l.context.node(debugInfo.DILocationGetScope(l.Metadata)) }

// InlinedAt returns the location of the call that this one was inlined into.
func (l Location) InlinedAt() Location {
	return Location(l.context.node(debugInfo.DILocationGetInlinedAt(l.Metadata)))
}

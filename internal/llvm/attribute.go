package llvm

type attribute uintptr

var attributes = bind[struct {
	GetEnumAttributeKindForName  func(name string, length int) uint32
	CreateEnumAttribute          func(c Context, kind uint32, value uint64) attribute
	CreateStringAttribute        func(c Context, name string, nameLen uint32, value string, valueLen uint32) attribute
	AddAttributeAtIndex          func(Value, AttributeIndex, attribute)
	GetEnumAttributeAtIndex      func(Value, AttributeIndex, uint32) attribute
	GetStringAttributeAtIndex    func(v Value, at AttributeIndex, name string, length uint32) attribute
	GetStringAttributeValue      func(attribute, *uint32) *byte
	GetEnumAttributeValue        func(attribute) uint64
	GetTypeAttributeValue        func(attribute) Type
	RemoveEnumAttributeAtIndex   func(Value, AttributeIndex, uint32)
	RemoveStringAttributeAtIndex func(v Value, at AttributeIndex, name string, length uint32)
	GetCallSiteEnumAttribute     func(Value, AttributeIndex, uint32) attribute
	GetCallSiteStringAttribute   func(v Value, at AttributeIndex, name string, length uint32) attribute
	RemoveCallSiteEnumAttribute  func(Value, AttributeIndex, uint32)
}]()

// An AttributeIndex says what an attribute of a function or a call is on.
type AttributeIndex uint32

// OnFunction is the index of the function itself.
const OnFunction AttributeIndex = 1<<32 - 1

// OnParam returns the index of a parameter, counted from zero.
func OnParam(i int) AttributeIndex { return AttributeIndex(i + 1) }

// attributeKind is zero for a name that is not built in, which makes a string attribute.
func attributeKind(name string) uint32 {
	kind, known := attributeKinds[name]
	if !known {
		kind = attributes.GetEnumAttributeKindForName(name, len(name))
		attributeKinds[name] = kind
	}
	return kind
}

var attributeKinds = map[string]uint32{} // a worker makes one call at a time

// AddAttribute gives a function an attribute that has no value, whether or not it is built into this version.
func (c Context) AddAttribute(fn Value, name string) {
	if attributeKind(name) == 0 {
		c.SetStringAttribute(fn, name, "")
		return
	}
	attributes.AddAttributeAtIndex(fn, OnFunction, attributes.CreateEnumAttribute(c, attributeKind(name), 0))
}

// SetStringAttribute gives a function a string attribute.
func (c Context) SetStringAttribute(fn Value, name, value string) {
	created := attributes.CreateStringAttribute(c, name, uint32(len(name)), value, uint32(len(value)))
	attributes.AddAttributeAtIndex(fn, OnFunction, created)
}

// RemoveAttributes removes attributes from a function, or built-in ones from a call.
func (v Value) RemoveAttributes(at AttributeIndex, names ...string) {
	for _, name := range names {
		switch kind := attributeKind(name); {
		case kind == 0:
			attributes.RemoveStringAttributeAtIndex(v, at, name, uint32(len(name)))
		case v.Kind() == FunctionValue:
			attributes.RemoveEnumAttributeAtIndex(v, at, kind)
		default:
			attributes.RemoveCallSiteEnumAttribute(v, at, kind)
		}
	}
}

// StringAttribute returns the value of a function's string attribute, or "".
func (v Value) StringAttribute(name string) string {
	found := attributes.GetStringAttributeAtIndex(v, OnFunction, name, uint32(len(name)))
	if found == 0 {
		return ""
	}
	var length uint32
	value := attributes.GetStringAttributeValue(found, &length)
	return sized(value, int(length))
}

// HasAttribute reports whether a function or a call has an attribute, built in or not.
func (v Value) HasAttribute(name string) bool {
	builtIn := attributes.GetCallSiteEnumAttribute
	byName := attributes.GetCallSiteStringAttribute
	if v.Kind() == FunctionValue {
		builtIn = attributes.GetEnumAttributeAtIndex
		byName = attributes.GetStringAttributeAtIndex
	}
	if kind := attributeKind(name); kind != 0 {
		return builtIn(v, OnFunction, kind) != 0
	}
	return byName(v, OnFunction, name, uint32(len(name))) != 0
}

// ByValue returns the type that a function or a call copies through a pointer parameter, or zero.
func (v Value) ByValue(param int) Type {
	get := attributes.GetCallSiteEnumAttribute
	if v.Kind() == FunctionValue {
		get = attributes.GetEnumAttributeAtIndex
	}
	if found := get(v, OnParam(param), attributeKind("byval")); found != 0 {
		return attributes.GetTypeAttributeValue(found)
	}
	return 0
}

// ParamAlignment returns the alignment that a call promises of a pointer argument.
func (v Value) ParamAlignment(param int) int {
	if found := attributes.GetCallSiteEnumAttribute(v, OnParam(param), attributeKind("align")); found != 0 {
		return int(attributes.GetEnumAttributeValue(found))
	}
	return 1
}

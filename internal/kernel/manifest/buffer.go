package manifest

// This file binds a pointer or an array. Its length, its offset, and whether it is null or an alias are variables.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

const (
	// MaxBufferBytes is the largest buffer. Only what a kernel touches costs memory.
	MaxBufferBytes = 1 << 36
	// MaxDense is the size beyond which a buffer holds a repeating pattern.
	MaxDense = 64 << 10
	// OversizedBytes is the size of a buffer whose length nothing states.
	OversizedBytes = 1 << 28
)

// elementTypes are the types that a manifest may name.
var elementTypes = byName(
	abi.Scalar(abi.Bool, "bool", 1),
	abi.Scalar(abi.Signed, "char", 1),
	abi.Scalar(abi.Signed, "int", 4),
	abi.Scalar(abi.Unsigned, "unsigned", 4),
	abi.Scalar(abi.Float, "half", 2),
	abi.Scalar(abi.BFloat, "bfloat16", 2),
	abi.Scalar(abi.Float, "float", 4),
	abi.Scalar(abi.Float, "double", 8),
	abi.Scalar(abi.Signed, "int8_t", 1),
	abi.Scalar(abi.Signed, "int16_t", 2),
	abi.Scalar(abi.Signed, "int32_t", 4),
	abi.Scalar(abi.Signed, "int64_t", 8),
	abi.Scalar(abi.Unsigned, "uint8_t", 1),
	abi.Scalar(abi.Unsigned, "uint16_t", 2),
	abi.Scalar(abi.Unsigned, "uint32_t", 4),
	abi.Scalar(abi.Unsigned, "uint64_t", 8),
)

func byName(types ...*abi.Type) map[string]*abi.Type {
	named := map[string]*abi.Type{}
	for _, t := range types {
		named[t.Name] = t
	}
	return named
}

func (b *binder) declareBuffer(slot Slot, arg Arg) *Buffer {
	buffer := &Buffer{
		Name:  slot.Name,
		Line:  cmp.Or(arg.Name.Line, b.Spec.Line),
		Index: len(b.Buffers),
		Elem:  slot.Type.Elem,
	}
	switch {
	case b.isTorchTensor(slot.Name):
		buffer.Elem = numbersOf(arg)
	case len(arg.Types) > 0:
		failf(buffer.Line, "%s takes one type, since it is no tensor of a launcher; "+
			"for several, give each instance of the template a document", slot.Name)
	case arg.Type.Given():
		buffer.Elem = b.elementType(arg.Type)
	}
	if buffer.Elem.Size == 0 {
		buffer.Elem = abi.Byte
	}
	for _, number := range buffer.Elem.Numbers() {
		buffer.Parts = append(buffer.Parts, Part{Field: number})
		maps.Copy(b.constants, number.Type.Enum)
	}
	if slot.Type.Kind == abi.Pointer {
		buffer.Object = len(b.Kernel.Variables) + 1 + buffer.Index
	}
	buffer.Length = b.declare("len(" + slot.Name + ")")
	buffer.Offset = b.declare("the offset of " + slot.Name)
	buffer.Null = b.declare("whether " + slot.Name + " is null")
	buffer.Aliased = b.declare("whether " + slot.Name + " is an alias")
	b.Buffers = append(b.Buffers, buffer)
	return buffer
}

// elementType returns the type of that name, or else that of the elements of the buffer of that name.
func (b *binder) elementType(name Text) *abi.Type {
	if t := elementTypes[name.Value]; t != nil {
		return t
	}
	if t := b.declaredElements[name.Value]; t != nil {
		if stated := b.args[name.Value].Type; stated.Given() {
			t = elementTypes[stated.Value]
		}
		if t == nil || t.Name == abi.Byte.Name || t.Name == "const "+abi.Byte.Name {
			failf(name.Line, "%s has no type of its own to share", name.Value)
		}
		return t
	}
	names := slices.Sorted(maps.Keys(elementTypes))
	failf(name.Line, "unknown type %q; %s", name.Value, errs.Suggest(name.Value, names))
	return nil
}

func (b *binder) buffer(name Text) *Buffer {
	var names []string
	for _, buffer := range b.Buffers {
		names = append(names, buffer.Name)
		if buffer.Name == name.Value {
			return buffer
		}
	}
	failf(name.Line, "%s has no buffer %q; %s", b.Kernel.Name, name.Value, errs.Suggest(name.Value, names))
	return nil
}

// convertRange changes the unit of a range. The two formats take an expression and the size of an element.
// The first is for the minimum and for values, and the second for the maximum.
func convertRange(r Range, least, greatest string, size int) Range {
	apply := func(format string, t Text) Text {
		if t.Given() {
			t.Value = fmt.Sprintf(format, t.Value, size)
		}
		return t
	}
	rewritten := Range{Min: apply(least, r.Min), Max: apply(greatest, r.Max)}
	for _, value := range r.Values {
		rewritten.Values = append(rewritten.Values, apply(least, value))
	}
	return rewritten
}

func (b *binder) defineBuffer(slot Slot, arg Arg) {
	buffer := slot.Buffer
	line := slot.Buffer.Line
	b.defineMemory(buffer, arg)
	arg = b.completeTensor(slot, arg)
	buffer.Out = arg.Role.Value == "out"
	buffer.Order = arg.Order
	buffer.Finite = arg.Finite
	if arg.Finite && !slices.ContainsFunc(buffer.Parts, func(p Part) bool { return p.Type.IsFloat() }) {
		failf(line, "%s cannot be finite: its elements (%s) hold no floats", buffer.Name, buffer.Elem.Name)
	}
	buffer.Tolerance = cmp.Or(arg.Tolerance, b.Spec.Tolerance)
	if len(arg.Content) > 0 {
		buffer.Content = arg.Content
	}
	if arg.Except.Given() {
		buffer.Except = b.compile(arg.Except)
	}
	length, given := b.lengthDomain(slot, arg)
	buffer.Assumed = b.Spec.Guessed || !given || !arg.Name.Given()
	buffer.AssumedContents = b.Spec.Guessed || buffer.Assumed && !buffer.Out && !arg.describesElements()
	lengthAssumed := buffer.Assumed && buffer.Object != 0
	b.define(buffer.Length, line, lengthAssumed, length)

	offset := Exactly("0", line)
	buffer.OffsetStep = 1
	switch {
	case arg.OffsetBytes.Given():
		offset = arg.OffsetBytes
	case arg.Offset.Given():
		offset = convertRange(arg.Offset, "(%s) * %d", "(%s) * %d", buffer.Elem.Size)
		buffer.OffsetStep = buffer.Elem.Size
	case arg.Strides.Value == anyStrides:
		offset = constantRange(0, int64(mostPadding*buffer.Elem.Size))
		buffer.OffsetStep = buffer.Elem.Size
	}
	b.define(buffer.Offset, line, lengthAssumed, b.bounded(offset, 0, MaxBufferBytes))

	choice := func(always, maybe bool) Domain {
		return b.domain(countType, constantRange(boolToInt(always), boolToInt(always || maybe)))
	}
	// A pointer in memory has a choice of its own, in its Part.
	mayBeNull := arg.Null.Given() && buffer.Parent == nil
	b.define(buffer.Null, line, false, choice(arg.Null.Value == "always" || buffer.AssumedNull, mayBeNull))
	b.define(buffer.Aliased, line, false, choice(arg.Alias.Given(), arg.MayAlias.Given()))
	if target := cmp.Or(arg.Alias.Value, arg.MayAlias.Value); target != "" {
		b.defineAlias(buffer, arg, target)
	}
	b.defineParts(buffer, arg)
}

func (b *binder) defineAlias(buffer *Buffer, arg Arg, target string) {
	buffer.Alias = b.buffer(Text{Value: target, Line: buffer.Line})
	other := b.args[target]
	sameType := buffer.Elem.Size == buffer.Alias.Elem.Size && sameElements(buffer.Elem, buffer.Alias.Elem)
	alike := sameType && sameBounds(arg, other)
	switch {
	case buffer.Alias.Parent != nil && buffer.Alias.Parent != buffer.Parent:
		failf(buffer.Line, "%s cannot alias %s, which is many buffers; only a pointer beside it can",
			buffer.Name, target)
	case buffer.Alias == buffer.Parent:
		failf(buffer.Line, "%s cannot alias the buffer that holds it", buffer.Name)
	case arg.Strides.Value == anyStrides || other.Strides.Value == anyStrides:
		failf(buffer.Line, "%s can alias %s only if both are contiguous", buffer.Name, target)
	case buffer.Elem.HasPointer() && !buffer.Out && !sameStruct(buffer.Elem, buffer.Alias.Elem):
		failf(buffer.Line, "%s holds pointers, so it can alias only a buffer of the same type", buffer.Name)
	case buffer.Alias.Object == 0 || other.Alias.Given() || other.MayAlias.Given() || other.Null.Given():
		failf(buffer.Line, "%s can alias only a pointer that always has a buffer of its own, which %s has not",
			buffer.Name, target)
	case other.Role.Value == "out" && !buffer.Out:
		failf(buffer.Line, "%s is read, so it cannot alias %s, which starts unwritten; put the alias on %s",
			buffer.Name, target, target)
	case len(arg.Content) > 0 || arg.describesElements() && !alike:
		failf(buffer.Line, "as an alias %s holds what %s holds, so describe the contents on %s, or alike on both",
			buffer.Name, target, target)
	case arg.Finite && !other.Finite && (!sameType || arg.Offset.Given() || arg.OffsetBytes.Given()):
		failf(buffer.Line, "%s is a part or another view of %s, so it can be finite only if %s is",
			buffer.Name, target, target)
	}
}

// sameBounds reports whether any run of the target's elements satisfies what the alias's entry says.
func sameBounds(alias, target Arg) bool {
	same := func(a, b Text) bool { return a.Value == b.Value }
	a, b := alias.Range, target.Range
	sameRange := same(a.Min, b.Min) && same(a.Max, b.Max) && slices.EqualFunc(a.Values, b.Values, same) &&
		a.NaN == b.NaN
	// A run of sorted or unique elements is so too. A run of offsets lacks the ends.
	sameOrder := alias.Order == target.Order && same(alias.Except, target.Except)
	inheritsOrder := alias.Order == "" && !target.Except.Given() || sameOrder && alias.Order != Offsets
	sameFields := slices.EqualFunc(alias.Fields, target.Fields, func(a, b Arg) bool {
		if a.describesBuffer() || b.describesBuffer() {
			return a.yaml() == b.yaml()
		}
		return same(a.Name, b.Name) && sameBounds(a, b)
	})
	sameEach := alias.Each == nil || target.Each != nil && alias.Each.valueYAML() == target.Each.valueYAML()
	return sameRange && inheritsOrder && sameFields && sameEach && !alias.OffsetBytes.Given()
}

// lengthDomain returns the domain of a buffer's length in elements, and whether the manifest settles it.
func (b *binder) lengthDomain(slot Slot, arg Arg) (d Domain, given bool) {
	buffer := slot.Buffer
	if i := slices.IndexFunc(b.accessors, func(a accessor) bool { return a.Name == slot.Name }); i >= 0 {
		return b.defineTensor(b.accessors[i], buffer, arg), len(arg.Shape) > 0 || arg.Null.Value == "always"
	}
	if arg.describesTensor() {
		failNoAccessor(arg)
	}
	length, given := b.lengthOf(slot, arg)
	buffer.UnknownLength = !given
	if buffer.Parent != nil {
		b.measuring = buffer
	}
	d = b.bounded(length, 0, MaxBufferBytes/int64(buffer.Elem.Size))
	b.measuring = nil
	checkSiblings(buffer, arg, d)
	return d, given
}

// lengthOf returns the range of a buffer's length in elements, and whether the manifest settles it.
func (b *binder) lengthOf(slot Slot, arg Arg) (length Range, given bool) {
	size := slot.Buffer.Elem.Size
	line := slot.Buffer.Line
	elements := func(bytes int) Range { return Exactly(fmt.Sprint(bytes/size), line) }
	switch {
	case slot.Type.Kind == abi.Array:
		if arg.describesPointer() {
			failf(line, "%s is an array of %d elements, not a pointer, so only its contents can be described",
				slot.Name, slot.Type.Size/size)
		}
		return elements(slot.Type.Size), true
	case arg.Length.Given():
		return arg.Length, true
	case arg.Bytes.Given():
		return convertRange(arg.Bytes, "ceil_div(%s, %d)", "(%s) / %d", size), true
	case len(arg.Content)%size != 0:
		failf(line, "the file of %s has %d bytes, which is no whole number of elements of %d",
			slot.Name, len(arg.Content), size)
	case len(arg.Content) > 0:
		return elements(len(arg.Content)), true
	case arg.Alias.Given() || arg.Null.Value == "always":
		return elements(0), true
	case arg.Order != "":
		failf(line, "%s is %s, so it needs a length", slot.Name, arg.Order)
	}
	return elements(OversizedBytes), false
}

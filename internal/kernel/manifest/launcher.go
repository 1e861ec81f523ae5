package manifest

// This file binds what only a launcher has: PyTorch's tensors, lists of sizes, and the host's own memory.
//
// A launcher is described as if it were a kernel. A tensor is then an accessor with two more members, its rank and its
// type. Its buffer holds numbers, which are converted to that type when the call is made.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// MaxTorchRank is the most dimensions of a launcher's tensor, and the most items of a list.
const MaxTorchRank = 5

// A TorchTensor has the further variables of a launcher's tensor.
type TorchTensor struct {
	Rank, Type int
	// AssumedLayout is set if the manifest says nothing of its strides, and so they vary.
	AssumedLayout bool
}

// A DType is a type of a tensor's elements.
type DType struct {
	*abi.Type
	Number int64  // of its at::ScalarType
	Torch  string // its name in Python
	ATen   string
}

// DTypes are those that a tensor can have. Floats of eight bits are taken for bytes.
var DTypes = []DType{
	{Type: elementTypes["float"], Number: 6, Torch: "float32", ATen: "kFloat"},
	{Type: elementTypes["half"], Number: 5, Torch: "float16", ATen: "kHalf"},
	{Type: elementTypes["bfloat16"], Number: 15, Torch: "bfloat16", ATen: "kBFloat16"},
	{Type: elementTypes["int64_t"], Number: 4, Torch: "int64", ATen: "kLong"},
	{Type: elementTypes["int32_t"], Number: 3, Torch: "int32", ATen: "kInt"},
	{Type: elementTypes["double"], Number: 7, Torch: "float64", ATen: "kDouble"},
	{Type: elementTypes["uint8_t"], Number: 0, Torch: "uint8", ATen: "kByte"},
	{Type: elementTypes["int8_t"], Number: 1, Torch: "int8", ATen: "kChar"},
	{Type: elementTypes["int16_t"], Number: 2, Torch: "int16", ATen: "kShort"},
	{Type: elementTypes["bool"], Number: 11, Torch: "bool", ATen: "kBool"},
	{Type: abi.Scalar(abi.Unsigned, "float8_e4m3fn", 1), Number: 24, Torch: "float8_e4m3fn", ATen: "kFloat8_e4m3fn"},
	{Type: abi.Scalar(abi.Unsigned, "float8_e5m2", 1), Number: 23, Torch: "float8_e5m2", ATen: "kFloat8_e5m2"},
}

// DTypeOf returns the type with that number. One that is not among DTypes is taken for bytes.
func DTypeOf(number int64) DType {
	if i := slices.IndexFunc(DTypes, func(t DType) bool { return t.Number == number }); i >= 0 {
		return DTypes[i]
	}
	return DType{Type: abi.Byte, Number: number}
}

// DTypeNamed takes a name in C++ or in Python.
func DTypeNamed(name string) (t DType, found bool) {
	if name == "int" {
		name = "int32_t"
	}
	i := slices.IndexFunc(DTypes, func(t DType) bool { return t.Name == name || t.Torch == name })
	return DTypes[max(i, 0)], i >= 0
}

// The names of the types that stand for a launcher's parameters.
const (
	tensorName         = "Tensor"
	optionalTensorName = "optional<Tensor>"
	listName           = "IntArrayRef"
)

func isTorchType(t *abi.Type) bool {
	return (t.Name == tensorName || t.Name == optionalTensorName) && len(t.Fields) > 0 && t.Fields[0].Name == "_data"
}

func structOf(name string, fields ...abi.Field) *abi.Type {
	t := &abi.Type{Kind: abi.Struct, Name: name, Align: 8}
	for _, field := range fields {
		field.Offset = t.Size
		t.Size += field.Type.Size
		t.Fields = append(t.Fields, field)
	}
	return t
}

// TensorType returns the type that stands for a tensor.
func TensorType(isOptional bool) *abi.Type {
	name := tensorName
	if isOptional {
		name = optionalTensorName
	}
	numbers := &abi.Type{Kind: abi.Array, Name: "int64_t[]", Size: 8 * MaxTorchRank, Align: 8, Elem: letType}
	return structOf(name,
		abi.Field{Name: "_data", Type: &abi.Type{Kind: abi.Pointer, Name: "void *", Size: 8, Align: 8, Elem: abi.Byte}},
		abi.Field{Name: "sizes", Type: numbers},
		abi.Field{Name: "strides", Type: numbers},
		abi.Field{Name: "rank", Type: letType},
		abi.Field{Name: "type", Type: letType})
}

// ListType returns the type that stands for a list of integers: its size, and then its items.
func ListType() *abi.Type {
	size := abi.Scalar(abi.Signed, "size_t", 8)
	size.Enum = map[string]int64{}
	fields := []abi.Field{{Name: "size", Type: size}}
	for i := range int64(MaxTorchRank) {
		size.Enum[fmt.Sprint(i+1)] = i + 1
		fields = append(fields, abi.Field{Name: fmt.Sprintf("items[%d]", i), Type: letType})
	}
	return structOf(listName, fields...)
}

// IsList reports whether a parameter's type is that of ListType.
func IsList(t *abi.Type) bool { return t.Name == listName }

func checkLauncherKeys(n node) {
	for _, key := range []string{"kernel", "block", "grid", "shared_bytes", "variables", "same_output"} {
		if value := n.get(key); value.given() {
			failf(value.Line, "a launcher chooses its kernels and their launches itself, so it takes no %s", key)
		}
	}
	if reference := n.get("reference"); reference.isMap {
		failf(reference.Line, "a launcher's reference is the name of a host function")
	}
}

// The values of `memory`.
const (
	deviceMemory = "device"
	hostMemory   = "host"
)

func readMemory(n node) Text {
	memory := n.text()
	if !memory.Given() {
		return Text{} // with no line, so that it is not stored
	}
	if memory.Value != deviceMemory && memory.Value != hostMemory {
		failf(memory.Line, "memory is %s or %s, not %q", deviceMemory, hostMemory, memory.Value)
	}
	return memory
}

// defineMemory lets a buffer be on either side if the manifest does not give its size.
func (b *binder) defineMemory(buffer *Buffer, arg Arg) {
	if !b.Spec.IsLauncher || buffer.Object == 0 {
		if arg.Memory.Given() {
			failf(arg.Memory.Line, "only a launcher's pointers and tensors have a memory, and %s is none", buffer.Name)
		}
		return
	}
	isStated := arg.Memory.Given() || arg.Length.Given() || arg.Bytes.Given() || len(arg.Shape) > 0 ||
		len(arg.Content) > 0 || arg.Alias.Given() || buffer.Parent != nil
	isHost := arg.Memory.Value == hostMemory
	buffer.OnHost = b.declare("whether " + buffer.Name + " is on the host")
	sides := constantRange(boolToInt(isHost), boolToInt(isHost || !isStated))
	b.define(buffer.OnHost, buffer.Line, !isStated, b.domain(countType, sides))
	b.Unpassed = append(b.Unpassed, buffer.OnHost)
}

func (b *binder) isTorchTensor(name string) bool {
	return slices.ContainsFunc(b.accessors, func(a accessor) bool { return a.Name == name && isTorchType(a.Type) })
}

func (a Arg) typeChoices() []Text {
	if a.Type.Given() {
		return []Text{a.Type}
	}
	return a.Types
}

// numbersOf returns the type of the numbers that a tensor's buffer holds. Only integers have expressions for bounds.
func numbersOf(arg Arg) *abi.Type {
	isExpression := func(bound Text) bool {
		_, err := strconv.ParseFloat(bound.Value, 64)
		return bound.Given() && err != nil
	}
	mayBeFloat := func(name Text) bool {
		t, isType := DTypeNamed(name.Value)
		return !isType || t.IsFloat()
	}
	types := arg.typeChoices()
	bounds := append([]Text{arg.Range.Min, arg.Range.Max}, arg.Range.Values...)
	if len(types) > 0 && !slices.ContainsFunc(types, mayBeFloat) || arg.Order == Unique || arg.Order == Offsets ||
		len(types) == 0 && slices.ContainsFunc(bounds, isExpression) {
		return elementTypes["int64_t"]
	}
	return elementTypes["double"]
}

// completeTensor adds what a tensor's type implies, and what irsift tries where the manifest is silent.
func (b *binder) completeTensor(slot Slot, arg Arg) Arg {
	if !b.isTorchTensor(slot.Name) {
		return arg
	}
	line := slot.Buffer.Line
	if len(arg.Content) > 0 || arg.Each != nil || len(arg.Fields) > 0 || arg.OffsetBytes.Given() {
		failf(line, "%s is a tensor, so it takes none of file, each, fields and offset_bytes", slot.Name)
	}
	isOptional := func(a accessor) bool { return a.Name == slot.Name && a.Type.Name == optionalTensorName }
	if !arg.Null.Given() && slices.ContainsFunc(b.accessors, isOptional) {
		arg.Null = Text{Value: "maybe"}
	}
	isAliased := arg.Alias.Given() || arg.MayAlias.Given() || slices.ContainsFunc(b.Spec.Args, func(a Arg) bool {
		return cmp.Or(a.Alias.Value, a.MayAlias.Value) == slot.Name
	})
	if !arg.describesTensor() && arg.Order == "" && !isAliased {
		arg.Strides = Text{Value: anyStrides}
		arg.Role.Value = cmp.Or(arg.Role.Value, "inout") // so it is never broadcast
	}
	return arg
}

// defineTorchTensor defines the rank, the type and the sizes. A size beyond the rank is 1.
func (b *binder) defineTorchTensor(buffer *Buffer, arg Arg) {
	line := buffer.Line
	member := func(name string) int { return b.variable(Text{Value: buffer.Name + "." + name}) }
	torch := &TorchTensor{Rank: member("rank"), Type: member("type")}
	torch.AssumedLayout = buffer.Tensor.AnyStrides && !b.args[buffer.Name].Strides.Given()
	buffer.Tensor.Torch = torch
	rank := int64(len(arg.Shape))
	switch {
	case arg.Length.Given() || arg.Bytes.Given():
		failf(line, "%s is a tensor, so it takes a shape in place of a length", buffer.Name)
	case rank > MaxTorchRank:
		failf(line, "%s has more than %d dimensions", buffer.Name, MaxTorchRank)
	case rank > 0:
		b.define(torch.Rank, line, false, b.domain(countType, constantRange(rank, rank)))
	default:
		b.define(torch.Rank, line, true, b.domain(countType, constantRange(0, MaxTorchRank)))
	}
	const largest = MaxBufferBytes / 8
	for i, v := range buffer.Tensor.Sizes {
		size := Exactly("1", line)
		if rank == 0 {
			ifPresent := fmt.Sprintf("%s.rank > %d ? ", buffer.Name, i)
			size = Range{
				Min: Text{Value: ifPresent + "0 : 1"},
				Max: Text{Value: fmt.Sprint(ifPresent, largest, " : 1")},
			}
		} else if i < len(arg.Shape) {
			size = arg.Shape[i]
		}
		b.define(v, line, rank == 0, b.bounded(size, 0, largest))
	}
	b.define(torch.Type, line, len(arg.typeChoices()) == 0, b.domain(countType, b.typesOf(buffer, arg)))
}

// typesOf returns the numbers of the types that a tensor may have.
func (b *binder) typesOf(buffer *Buffer, arg Arg) (types Range) {
	var names []string
	for _, t := range DTypes {
		names = append(names, t.Name)
		isIndex := t.Kind == abi.Signed && t.Size >= 4
		if len(arg.typeChoices()) == 0 && (buffer.Elem.IsFloat() || isIndex) {
			types.Values = append(types.Values, Text{Value: fmt.Sprint(t.Number)})
		}
	}
	for _, name := range arg.typeChoices() {
		t, isType := DTypeNamed(name.Value)
		switch {
		case isType:
			name.Value = fmt.Sprint(t.Number)
		case b.isTorchTensor(name.Value):
			name.Value += ".type"
		default:
			failf(name.Line, "%q is no type of a tensor, and no other tensor; %s",
				name.Value, errs.Suggest(name.Value, names))
		}
		types.Values = append(types.Values, name)
	}
	return types
}

package instrument

// A kernel's name and the C++ types of its parameters come from debug information, since the IR has lost them.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
)

const (
	paramAlignment = 16
	maxParamBytes  = 1 << 15 // CUDA's own limit
	// A linked type would never end, so pointers are followed only so deep, and less if that takes too many structs.
	maxPointerDepth   = 6
	maxLinkedStructs  = 256
	maxPointersInside = 1024 // of one element of a buffer
)

// Describe returns the module's kernels, with their parameters.
func Describe(module llvm.Module) (kernels []abi.Kernel) {
	for _, fn := range module.Functions() {
		if fn.CallConv() == llvm.PTXKernel && !fn.IsDeclaration() {
			kernel, err := describe(module, fn, false)
			_ = recordUnsupported(&kernel, err) // describe has no other errors
			kernels = append(kernels, kernel)
		}
	}
	return kernels
}

// describe returns as much of a kernel's signature as it can, even if that is unsupported. A program makes
// the arguments itself, so there only a pointer to code is, since each kernel has its own copy of each function.
func describe(module llvm.Module, fn llvm.Value, inProgram bool) (k abi.Kernel, _ error) {
	if signature, exists := signatureOf(fn); exists {
		return signature.Kernel, nil
	}
	var unsupported unsupportedError
	k = abi.Kernel{Name: fn.Name(), Symbol: fn.Name(), MaxThreads: device.MaxBlockThreads}
	info := module.Context().Subprogram(fn)
	if !info.Exists() || len(info.ParamTypes()) != len(fn.Params()) {
		return k, unsupportedf("its parameters have no debug information")
	}
	k.Name = QualifiedName(info)
	k.File = info.File()
	k.Line = info.Line()
	if bound, err := strconv.Atoi(fn.StringAttribute("nvvm.maxntid")); err == nil {
		k.MaxThreads = min(bound, device.MaxBlockThreads)
	}
	k.TemplateArguments = templateArguments(info)
	for i, param := range fn.Params() {
		name := param.Name()
		if name == "" {
			name = fmt.Sprint("arg", i)
		}
		t, err := TypeOf(info.ParamTypes()[i])
		if err != nil && (!inProgram || errors.Is(err, errPointerToCode)) {
			unsupported.note(unsupportedAt(firstLine(&k), "parameter %s %v", name, err))
		}
		k.Params = append(k.Params, abi.Field{Name: name, Offset: k.ParamBytes, Type: t})
		k.ParamBytes += (t.Size + paramAlignment - 1) / paramAlignment * paramAlignment
	}
	if k.ParamBytes > maxParamBytes {
		unsupported.note(unsupportedf("its parameters take more than %d bytes", maxParamBytes))
	}
	return k, unsupported.orNil()
}

const annotationList = "llvm.global.annotations"

// clusterOf returns a kernel's __cluster_dims__, or else ones.
func clusterOf(module llvm.Module, fn llvm.Value) [3]int {
	shape := [3]int{1, 1, 1}
	annotations := module.Global(annotationList)
	if annotations == 0 {
		return shape
	}
	for _, annotation := range annotations.Initializer().Operands() {
		// It has the function, a text, a file, a line, and the numbers, of which our header adds the first.
		if root(annotation.Operand(0)) != fn || root(annotation.Operand(1)).Initializer().Text() != "cluster_dims" {
			continue
		}
		numbers := root(annotation.Operand(4)).Initializer().Operands()
		for axis := 0; axis < len(shape) && axis+1 < len(numbers); axis++ {
			size, _ := numbers[axis+1].Int()
			shape[axis] = max(1, int(size))
		}
	}
	return shape
}

// QualifiedName returns the name of a function or a type, with its namespaces.
func QualifiedName(node llvm.Node) string {
	name := node.Name()
	for scope := node.Scope(); scope.Exists() && scope.Tag() == llvm.TagNamespace; scope = scope.Scope() {
		if scope.Name() != "" {
			name = scope.Name() + "::" + name
		}
	}
	return name
}

// templateArguments returns the integers that a kernel's template was instantiated with, if expressions can hold them.
func templateArguments(kernel llvm.Node) (arguments map[string]int64) {
	for _, argument := range kernel.TemplateValues() {
		t, _ := TypeOf(argument.Type)
		value := t.Wrap(argument.Value)
		if t.Kind == abi.Bool {
			value &= 1
		}
		if argument.Name == "" || !t.IsInteger() || t.Kind == abi.Unsigned && value < 0 {
			continue
		}
		if arguments == nil {
			arguments = map[string]int64{}
		}
		arguments[argument.Name] = value
	}
	return arguments
}

// TypeOf reads a type from debug information. An error is what follows "parameter x" in a message.
// Even with one, the type has its name and size.
func TypeOf(node llvm.Node) (*abi.Type, error) {
	for deepest := maxPointerDepth; ; deepest-- {
		r := typeReader{deepest: deepest}
		t, err := r.read(node, 0)
		if r.linkedStructs <= maxLinkedStructs {
			return t, err
		}
	}
}

var errPointerToCode = errors.New("is or holds a pointer to code")

type typeReader struct {
	deepest       int // the most pointers to follow
	linkedStructs int // those read so far that are behind more than one pointer
}

// read takes the number of pointers that led to the type.
func (r *typeReader) read(node llvm.Node, depth int) (*abi.Type, error) {
	if !node.Exists() {
		return abi.Byte, nil
	}
	size, _, align := node.Layout()
	switch node.Tag() {
	case llvm.TagTypedef, llvm.TagConst, llvm.TagVolatile, llvm.TagRestrict, llvm.TagAtomic:
		base, err := r.read(node.Base(), depth)
		t := *base
		if node.Tag() == llvm.TagTypedef {
			t.Name = node.Name()
		} else if node.Tag() == llvm.TagConst && t.Kind != abi.Pointer {
			t.Name = "const " + t.Name
		}
		return &t, err
	case llvm.TagPointer, llvm.TagReference, llvm.TagRvalueReference:
		return r.pointerTo(node.Base(), depth)
	case llvm.TagBase:
		return baseType(node, size), nil
	case llvm.TagEnumeration:
		return r.enumType(node, size, depth), nil
	case llvm.TagArray:
		elem, err := r.read(node.Base(), depth)
		name := elem.Name + strings.Repeat("[]", len(node.Elements()))
		return &abi.Type{Kind: abi.Array, Name: name, Size: size, Align: elem.Align, Elem: elem}, err
	case llvm.TagStruct, llvm.TagClass, llvm.TagUnion:
		return r.recordType(node, size, align, depth)
	default:
		return bytesOf("function", size, 1), errPointerToCode
	}
}

func bytesOf(name string, size, align int) *abi.Type {
	return &abi.Type{Kind: abi.Array, Name: name, Size: size, Align: align, Elem: abi.Byte}
}

func (r *typeReader) pointerTo(pointee llvm.Node, depth int) (t *abi.Type, err error) {
	t = &abi.Type{Kind: abi.Pointer, Name: "void *", Size: 8, Align: 8, Elem: abi.Byte}
	if depth >= r.deepest || r.linkedStructs > maxLinkedStructs {
		t.Opaque = true
		return t, nil
	}
	t.Elem, err = r.read(pointee, depth+1)
	t.Name = strings.ReplaceAll(t.Elem.Name+" *", "* *", "**")
	if t.Elem.Size == 0 {
		t.Elem = abi.Byte
	}
	if err == nil && countPointers(t.Elem) > maxPointersInside {
		err = fmt.Errorf("points to elements that hold more than %d pointers each", maxPointersInside)
	}
	return t, err
}

func countPointers(t *abi.Type) (count int) {
	switch {
	case t.Kind == abi.Pointer:
		return 1
	case t.Kind == abi.Array && t.Elem.Size > 0:
		return t.Size / t.Elem.Size * countPointers(t.Elem)
	}
	for _, field := range t.Fields {
		count += countPointers(field.Type)
	}
	return count
}

// enumerator matches the text of one, for which the C API has no getters.
var enumerator = lazy.Regexp(`name: "(\w+)", value: (-?\d+)`)

func (r *typeReader) enumType(node llvm.Node, size, depth int) *abi.Type {
	t := abi.Scalar(abi.Signed, node.Name(), size)
	if base, err := r.read(node.Base(), depth); err == nil && base != abi.Byte {
		t.Kind = base.Kind
	}
	t.Enum = map[string]int64{}
	for _, element := range node.Elements() {
		if match := enumerator().FindStringSubmatch(element.String()); match != nil {
			t.Enum[match[1]], _ = strconv.ParseInt(match[2], 10, 64) // clamps what is beyond int64
		}
	}
	return t
}

func baseType(node llvm.Node, size int) *abi.Type {
	// The C API has no getter for the encoding.
	text := node.String()
	kind := abi.Signed
	switch {
	case size > 8 || size == 0:
		return bytesOf(node.Name(), size, max(1, size))
	case node.Name() == "__bf16":
		kind = abi.BFloat
	case strings.Contains(text, "DW_ATE_float"):
		kind = abi.Float
	case strings.Contains(text, "DW_ATE_boolean"):
		kind = abi.Bool
	case strings.Contains(text, "DW_ATE_unsigned"), strings.Contains(text, "DW_ATE_UTF"):
		kind = abi.Unsigned
	}
	return abi.Scalar(kind, node.Name(), size)
}

// floatStructs are the structs of CUDA's headers that stand for a number.
var floatStructs = map[string]abi.Kind{"__half": abi.Float, "__nv_bfloat16": abi.BFloat}

func (r *typeReader) recordType(node llvm.Node, size, align, depth int) (*abi.Type, error) {
	if kind, ok := floatStructs[node.Name()]; ok && size == 2 {
		return abi.Scalar(kind, node.Name(), size), nil
	}
	if depth > 1 {
		r.linkedStructs++
	}
	t := &abi.Type{Kind: abi.Struct, Name: node.Name(), Size: size, Align: max(1, align)}
	members := slices.DeleteFunc(node.Elements(), func(m llvm.Node) bool {
		return m.Tag() != llvm.TagMember && m.Tag() != llvm.TagInheritance || m.IsStatic()
	})
	for _, member := range members {
		memberType, err := r.read(member.Base(), depth)
		if err != nil {
			return t, err
		}
		_, offset, _ := member.Layout()
		t.Fields = append(t.Fields, abi.Field{Name: member.Name(), Offset: offset, Type: memberType})
		t.Align = max(t.Align, memberType.Align)
	}
	overlaps := node.Tag() == llvm.TagUnion || slices.ContainsFunc(members, llvm.Node.IsBitField)
	switch {
	case !overlaps:
		return t, nil
	case !t.HasPointer():
		return bytesOf(t.Name, size, t.Align), nil
	default:
		return t, errors.New("has a pointer in a union or beside bit fields")
	}
}

package hostcode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
)

// A Function is one of the host. Its Kernel has its name, its place and the parameters that a test case gives it.
type Function struct {
	abi.Kernel
	Thunk string
	// Passings has one for every parameter.
	Passings     []Passing
	Result       host.Passing
	ResultCount  int // of a tuple
	TakesTensors bool
	// IsKept is set if the frontend was asked to keep it.
	IsKept bool
	// Launches has the symbols of the kernels that it may launch, itself or through other functions.
	Launches []string
}

// A Passing is how a parameter is passed.
type Passing struct {
	host.Passing
	// IsStream is set for one that is always the default stream, and so is not among the Kernel's Params.
	IsStream bool
}

// describe gives the function its thunk too, unless it is unsupported.
func (p preparer) describe(fn llvm.Value, info llvm.Node) Function {
	const alignment = 16
	f := Function{Thunk: "irsift.call." + p.symbolOf(fn)}
	f.Kernel = abi.Kernel{
		Name: instrument.QualifiedName(info), Symbol: p.symbolOf(fn), File: info.File(), Line: info.Line(),
		MaxThreads: 1,
	}
	f.IsKept = slices.ContainsFunc(fn.Users(), func(user llvm.Value) bool {
		return user.Kind() == llvm.GlobalVariableValue && strings.Contains(user.Name(), frontend.KeptPrefix)
	})
	f.Result, f.ResultCount = resultOf(info.ResultType())
	types := info.ParamTypes()
	lowered, matches := lower(fn, types)
	if !matches {
		f.UnsupportedReason = "it takes an empty struct, or any number of arguments"
		return f
	}
	for i, node := range types {
		name := lowered[i].name
		if name == "" {
			name = fmt.Sprint("arg", i)
		}
		t, passing, err := paramOf(node)
		if err != nil {
			f.UnsupportedReason = fmt.Sprintf("parameter %s %v", name, err)
			return f
		}
		f.Passings = append(f.Passings, passing)
		f.TakesTensors = f.TakesTensors || passing.Passing >= host.AsTensor
		if !passing.IsStream {
			f.Params = append(f.Params, abi.Field{Name: name, Offset: f.ParamBytes, Type: t})
			f.ParamBytes += (t.Size + alignment - 1) / alignment * alignment
		}
	}
	p.addThunk(f.Thunk, fn, lowered)
	return f
}

// underlying looks through typedefs and qualifiers.
func underlying(node llvm.Node) llvm.Node {
	for node.Exists() {
		switch node.Tag() {
		case llvm.TagTypedef, llvm.TagConst, llvm.TagVolatile, llvm.TagRestrict:
			node = node.Base()
		default:
			return node
		}
	}
	return node
}

func hasTag(node llvm.Node, tags ...llvm.Tag) bool {
	for _, tag := range tags {
		if node.Exists() && node.Tag() == tag {
			return true
		}
	}
	return false
}

func isReference(node llvm.Node) bool {
	return hasTag(node, llvm.TagReference, llvm.TagRvalueReference)
}
func isClass(node llvm.Node) bool { return hasTag(node, llvm.TagClass, llvm.TagStruct, llvm.TagUnion) }

// className leaves out the namespaces that only tell versions of a library apart.
func className(node llvm.Node) string {
	if !isClass(node) {
		return ""
	}
	return strings.NewReplacer("__cxx11::", "", "__1::", "").Replace(instrument.QualifiedName(node))
}

// classes has those that the driver can make, by how their names begin.
var classes = []struct {
	prefix  string
	passing host.Passing
	t       *abi.Type
}{
	{"at::Tensor;", host.AsTensor, manifest.TensorType(false)},
	{"torch::stable::Tensor;", host.AsStableTensor, manifest.TensorType(false)},
	{"std::optional<at::Tensor>", host.AsOptionalTensor, manifest.TensorType(true)},
	{"std::optional<torch::stable::Tensor>", host.AsOptionalStableTensor, manifest.TensorType(true)},
	{"c10::ArrayRef<long>", host.AsIntArrayRef, manifest.ListType()},
	{"c10::HeaderOnlyArrayRef<long>", host.AsIntArrayRef, manifest.ListType()},
	{"std::vector<long,", host.AsIntVector, manifest.ListType()},
	{"std::basic_string<char,", host.AsString, abi.Scalar(abi.Signed, "std::string", 8)},
}

// optionalNumbers are laid out as the number, and then a flag.
var optionalNumbers = map[string]*abi.Type{
	"std::optional<long>":   abi.Scalar(abi.Signed, "int64_t", 8),
	"std::optional<int>":    abi.Scalar(abi.Signed, "int", 4),
	"std::optional<double>": abi.Scalar(abi.Float, "double", 8),
	"std::optional<float>":  abi.Scalar(abi.Float, "float", 4),
	"std::optional<bool>":   abi.Scalar(abi.Bool, "bool", 1),
}

// paramOf returns the type of what a test case gives a parameter. An error follows "parameter x" in a message.
func paramOf(node llvm.Node) (*abi.Type, Passing, error) {
	if isReference(underlying(node)) {
		node = underlying(node).Base()
	}
	name := className(underlying(node))
	for _, class := range classes {
		if strings.HasPrefix(name+";", class.prefix) {
			return class.t, Passing{Passing: class.passing}, nil
		}
	}
	if number := optionalNumbers[name]; number != nil {
		flag := abi.Field{Name: "has_value", Offset: number.Size, Type: abi.Scalar(abi.Bool, "bool", 1)}
		t := &abi.Type{Kind: abi.Struct, Name: name, Size: 2 * number.Size, Align: number.Size}
		t.Fields = []abi.Field{{Name: "value", Type: number}, flag}
		return t, Passing{}, nil
	}
	class := underlying(node)
	for hasTag(class, llvm.TagPointer) {
		class = underlying(class.Base())
	}
	if className(class) == "CUstream_st" && underlying(underlying(node).Base()) == class {
		return nil, Passing{IsStream: true}, nil
	}
	if isClass(class) && (!class.IsPlain() || strings.HasPrefix(className(class), "std::basic")) {
		return nil, Passing{}, fmt.Errorf("has the type %s, which irsift cannot make", className(class))
	}
	t, err := instrument.TypeOf(node)
	return t, Passing{}, err
}

var tupleOfTensors = lazy.Regexp(`^std::tuple<at::Tensor(, at::Tensor)*>$`)

// resultOf returns how a result is passed. One that irsift does not know is ignored.
func resultOf(node llvm.Node) (passing host.Passing, count int) {
	node = underlying(node)
	switch name := className(node); {
	case hasTag(node, llvm.TagEnumeration) && node.Name() == "cudaError":
		return host.AsError, 0
	case name == "at::Tensor":
		return host.AsTensor, 0
	case name == "torch::stable::Tensor":
		return host.AsStableTensor, 0
	case strings.HasPrefix(name, "std::vector<at::Tensor,"):
		return host.AsTensorVector, 0
	case tupleOfTensors().MatchString(name):
		return host.AsTensorTuple, strings.Count(name, "Tensor")
	}
	return host.AsBytes, 0
}

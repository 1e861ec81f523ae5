package manifest

// This file binds tensor accessors, such as PyTorch's PackedTensorAccessor32. A manifest gives one a shape, and its
// sizes, its strides and the length of its data follow from that.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// The values of `strides`.
const (
	contiguousStrides = "contiguous"
	anyStrides        = "any"
)

const (
	maxRank = 16
	// mostPadding is the most elements that a view skips before its first, and after each row.
	mostPadding = 8
	// mostStep is the greatest stride of a view's innermost dimension.
	mostStep = 3
)

// A Tensor has the variables that are an accessor's members.
type Tensor struct {
	Sizes, Strides []int
	AnyStrides     bool // then its data may have gaps
	Layout         Layout
	// Torch is set for a launcher's tensor, whose rank and type vary too.
	Torch *TorchTensor
}

// An accessor is a struct of a pointer and two arrays of integers, which are named data, sizes and strides.
type accessor struct {
	abi.Field
	sizes, strides []abi.Field
	hasShape       bool // in the manifest
}

func asAccessor(value abi.Field) (a accessor, is bool) {
	a.Field = value
	members := value.Flatten(func(*abi.Type) bool { return false })
	hasData := false
	for _, member := range members {
		name := strings.Trim(strings.TrimPrefix(member.Name, value.Name+"."), "_")
		t := member.Type
		isSmallArray := t.Kind == abi.Array && t.Elem.IsInteger() && t.Size <= maxRank*t.Elem.Size
		switch {
		case name == "data":
			hasData = t.Kind == abi.Pointer
		case name == "sizes" && isSmallArray:
			a.sizes = member.Flatten(func(*abi.Type) bool { return true })
		case name == "strides" && isSmallArray:
			a.strides = member.Flatten(func(*abi.Type) bool { return true })
		}
	}
	hasNoOthers := len(members) == 3 || isTorchType(value.Type)
	return a, hasNoOthers && hasData && len(a.sizes) > 0 && len(a.sizes) == len(a.strides)
}

// accessorsIn returns the accessors that a value is or holds.
func accessorsIn(value abi.Field) (found []accessor) {
	t := value.Type
	if !t.HasPointer() {
		return nil
	}
	if a, is := asAccessor(value); is {
		return []accessor{a}
	}
	for _, member := range t.Fields {
		member.Name = strings.TrimSuffix(value.Name+"."+member.Name, ".") // a base class has no name
		found = append(found, accessorsIn(member)...)
	}
	for i := 0; t.Kind == abi.Array && i*t.Elem.Size < t.Size; i++ {
		found = append(found, accessorsIn(abi.Field{Name: fmt.Sprintf("%s[%d]", value.Name, i), Type: t.Elem})...)
	}
	return found
}

// AsTensors returns an entry for each accessor among the kernel's parameters, which says only that it is a tensor.
func AsTensors(kernel *abi.Kernel) (args []Arg) {
	for _, param := range kernel.Params {
		for _, a := range accessorsIn(param) {
			args = append(args, Arg{Name: Text{Value: a.Name}})
		}
	}
	return args
}

// takeAccessors notes the accessors in a value that are described as a whole. Any other is a plain struct.
// It returns entries for their sizes and strides, so that each of those gets a slot.
func (b *binder) takeAccessors(value abi.Field, described []Arg) (members []Arg) {
	for _, a := range accessorsIn(value) {
		i := slices.IndexFunc(described, func(arg Arg) bool { return arg.Name.Value == a.Name })
		if !isTorchType(a.Type) && (i < 0 || len(described[i].Fields) > 0 && !described[i].describesTensor()) {
			continue
		}
		a.hasShape = isTorchType(a.Type) || len(described[i].Shape) > 0 || described[i].Null.Value == "always"
		b.accessors = append(b.accessors, a)
		for _, member := range slices.Concat(a.sizes, a.strides) {
			members = append(members, Arg{Name: Text{Value: member.Name}})
		}
	}
	return members
}

// accessorOf returns the tensor that a path is a member of, or nil.
func (b *binder) accessorOf(path string) *accessor {
	for i, a := range b.accessors {
		if strings.HasPrefix(path, a.Name+".") {
			return &b.accessors[i]
		}
	}
	return nil
}

func failNoAccessor(arg Arg) {
	failf(arg.Name.Line, "%s has no shape or strides, since it is no tensor accessor: a struct, passed by value, "+
		"of a pointer data and the arrays sizes and strides", arg.Name.Value)
}

// assumedTensorSize keeps a tensor of the highest rank small. It allows for an index that is a small constant.
func (b *binder) assumedTensorSize() Range {
	const least = 8
	rank := 0
	for _, a := range b.accessors {
		rank = max(rank, len(a.sizes))
	}
	byRank := []int64{2048, 300, 40, 16, 8, 4}
	greatest := byRank[min(rank, len(byRank))-1]
	return constantRange(min(least, greatest), greatest)
}

// defineTensor defines an accessor's sizes and strides, and returns the domain of the length of its data.
func (b *binder) defineTensor(a accessor, buffer *Buffer, arg Arg) Domain {
	line := buffer.Line
	tensor := &Tensor{AnyStrides: arg.Strides.Value == anyStrides}
	buffer.Tensor = tensor
	if tensor.AnyStrides && arg.Order != "" {
		failf(line, "%s can be %s only if it is contiguous", a.Name, arg.Order)
	}
	// As PyTorch does, keep all offsets within the type of the indices.
	_, greatest := a.strides[0].Type.Range()
	for i, size := range a.sizes {
		tensor.Sizes = append(tensor.Sizes, b.variable(Text{Value: size.Name}))
		tensor.Strides = append(tensor.Strides, b.variable(Text{Value: a.strides[i].Name}))
	}
	uses := slices.Clone(tensor.Sizes)
	if isTorchType(a.Type) {
		b.defineTorchTensor(buffer, arg)
		uses = append(uses, tensor.Torch.Rank)
	} else {
		for i, size := range b.shapeOf(a, arg) {
			_, greatestSize := a.sizes[i].Type.Range()
			b.define(tensor.Sizes[i], line, false, b.bounded(size, 0, greatestSize))
		}
	}
	derived := func(uses []int, greatest int64, eval evaluator) Domain {
		d := b.bounded(Range{}, 0, greatest)
		d.Free = false
		d.Values = []*Expr{{Uses: uses, Eval: eval}}
		return d
	}
	tensor.Layout = b.declareLayout(buffer, arg)
	for i, v := range tensor.Strides {
		b.define(v, line, false, derived(slices.Concat(uses, tensor.Layout[:]), greatest, func(values []int64) int64 {
			return tensor.Layout.stride(i, tensor.Dimensions(values), values)
		}))
	}
	greatest = min(greatest, MaxBufferBytes/int64(buffer.Elem.Size))
	return derived(slices.Concat(tensor.Sizes, tensor.Strides), greatest, tensor.length)
}

func (b *binder) shapeOf(a accessor, arg Arg) []Range {
	line := arg.Name.Line
	rank := len(a.sizes)
	switch {
	case arg.Length.Given() || arg.Bytes.Given():
		failf(line, "%s is a tensor accessor, so it takes a shape in place of a length", a.Name)
	case arg.Null.Value == "always":
		return slices.Repeat([]Range{Exactly("0", line)}, rank)
	case len(arg.Shape) == 0:
		return slices.Repeat([]Range{Exactly(b.TensorSize, line)}, rank)
	case len(arg.Shape) != rank:
		failf(line, "%s has %d dimensions, but its shape has %d", a.Name, rank, len(arg.Shape))
	}
	return arg.Shape
}

// Dimensions returns the variables of the sizes that the tensor has in a case.
func (t *Tensor) Dimensions(values []int64) []int {
	if t.Torch == nil {
		return t.Sizes
	}
	return t.Sizes[:max(0, min(values[t.Torch.Rank], int64(len(t.Sizes))))]
}

// length returns the elements from the tensor's first to its last.
func (t *Tensor) length(values []int64) int64 {
	length := int64(1)
	for i, size := range t.Sizes {
		if values[size] == 0 {
			return 0
		}
		length = multiplyAdd(values[size]-1, values[t.Strides[i]], length)
	}
	return length
}

func multiplyAdd(x, y, z int64) int64 {
	product := multiply(x, y)
	if x == Undefined || product == Undefined || z == Undefined {
		return Undefined
	}
	return add(product, z)
}

// A Layout has the variables that choose a tensor's strides. With the least value of each, it is contiguous.
type Layout [4]int

// The variables of a layout.
const (
	LayoutOrder     = iota // numbers a permutation of the dimensions
	LayoutStep             // the innermost stride
	LayoutPadding          // after each run of a dimension
	LayoutBroadcast        // a bit for each dimension whose stride is 0
)

func (b *binder) declareLayout(buffer *Buffer, arg Arg) (l Layout) {
	least := [...]int64{LayoutStep: 1, LayoutBroadcast: 0}
	greatest := least
	if buffer.Tensor.AnyStrides {
		permutations := int64(1)
		for i := range buffer.Tensor.Sizes {
			permutations *= int64(i + 1)
		}
		greatest = [...]int64{permutations - 1, mostStep, mostPadding, 1<<len(buffer.Tensor.Sizes) - 1}
	}
	if arg.Role.Given() && arg.Role.Value != "in" { // what is written must not overlap itself
		greatest[LayoutBroadcast] = 0
	}
	for i, name := range []string{"order", "step", "padding", "broadcasting"} {
		l[i] = b.declare("the " + name + " of " + buffer.Name)
		b.define(l[i], buffer.Line, false, b.domain(countType, constantRange(least[i], greatest[i])))
		b.Vars[l[i]].IsLayout = true
		if buffer.Tensor.AnyStrides {
			b.Unpassed = append(b.Unpassed, l[i])
		}
	}
	return l
}

// stride lays out the dimensions from the innermost, until it comes to the one that is wanted.
func (l Layout) stride(wanted int, sizes []int, values []int64) int64 {
	if wanted >= len(sizes) {
		return 1
	}
	var storage [maxRank]int
	left := storage[:len(sizes)]
	for i := range left {
		left[i] = len(sizes) - 1 - i
	}
	order := values[l[LayoutOrder]]
	stride := values[l[LayoutStep]]
	for {
		next := int(uint64(order) % uint64(len(left)))
		order /= int64(len(left))
		dimension := left[next]
		left = slices.Delete(left, next, next+1)
		isBroadcast := values[l[LayoutBroadcast]]>>dimension&1 != 0
		switch {
		case dimension == wanted && isBroadcast:
			return 0
		case dimension == wanted:
			return stride
		case !isBroadcast:
			stride = multiplyAdd(stride, max(1, values[sizes[dimension]]), values[l[LayoutPadding]])
		}
	}
}

package testcase

// This file mutates the arguments of a launcher. Its checks mostly ask that sizes and types be equal, so most
// mutations change all the numbers that are equal together, and a mutant of an accepted call is accepted too.

import (
	"math/bits"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/stats"
)

// A CallMutator is a Mutator for a launcher's contract.
type CallMutator struct {
	*Mutator
	Tensors []*manifest.Buffer
	// Integers are the arguments and free variables that may be sizes, and Lists the variables of each list: its
	// size, and then its items.
	Integers []int
	Lists    [][]int

	others []int // the variables that leave a choice, and are neither sizes nor a tensor's
	isFree []bool
}

// NewCallMutator returns one whose choices follow from the seed.
func NewCallMutator(contract *manifest.Contract, seed uint64) *CallMutator {
	m := &CallMutator{Mutator: New(contract, seed), isFree: make([]bool, len(contract.Vars))}
	for _, v := range m.free {
		m.isFree[v] = true
	}
	for _, param := range contract.Kernel.Params {
		if manifest.IsList(param.Type) {
			m.Lists = append(m.Lists, m.VariablesOf(param))
		}
	}
	for _, slot := range contract.Slots {
		switch b, t := slot.Buffer, slot.Type; {
		case b != nil && b.Tensor != nil && b.Tensor.Torch != nil:
			m.Tensors = append(m.Tensors, b)
			m.others = append(m.others, b.Null, b.Aliased)
		case b != nil:
			m.others = append(m.others, b.Length, b.Offset, b.Null, b.Aliased)
		case slices.Contains(slices.Concat(m.Lists...), slot.Var):
		case t.IsInteger() && t.Size >= 4 && len(t.Enum) == 0 && m.isFree[slot.Var]:
			m.Integers = append(m.Integers, slot.Var)
		default:
			m.others = append(m.others, slot.Var)
		}
	}
	m.others = slices.DeleteFunc(m.others, func(v int) bool { return !m.isFree[v] })
	return m
}

// VariablesOf returns those of the numbers in a parameter, in order.
func (m *CallMutator) VariablesOf(param abi.Field) (variables []int) {
	for _, slot := range m.Fills {
		if slot.Buffer == nil && slot.Offset >= param.Offset && slot.Offset < param.Offset+param.Type.Size {
			variables = append(variables, slot.Var)
		}
	}
	return variables
}

// Present returns the tensors that a case passes.
func (m *CallMutator) Present(values []int64) []*manifest.Buffer {
	return slices.DeleteFunc(slices.Clone(m.Tensors), func(b *manifest.Buffer) bool { return values[b.Null] != 0 })
}

// Sizes returns the variables that are sizes in a case, or may be, and that leave a choice.
func (m *CallMutator) Sizes(values []int64) []int {
	sizes := append(make([]int, 0, len(m.free)), m.Integers...)
	for _, b := range m.Tensors {
		if values[b.Null] == 0 {
			sizes = append(sizes, b.Tensor.Dimensions(values)...)
		}
	}
	for _, list := range m.Lists {
		sizes = append(sizes, list[1:][:max(0, min(values[list[0]], manifest.MaxTorchRank))]...)
	}
	return slices.DeleteFunc(sizes, func(v int) bool { return !m.isFree[v] })
}

// Resize changes every size that has the old value.
func (m *CallMutator) Resize(values []int64, old, size int64) {
	for _, v := range m.Sizes(values) {
		if values[v] == old {
			values[v] = size
		}
	}
}

// Shape returns a tensor's sizes.
func Shape(values []int64, b *manifest.Buffer) []int64 {
	return valuesOf(values, b.Tensor.Dimensions(values))
}

// Strides returns a tensor's, in elements.
func Strides(values []int64, b *manifest.Buffer) []int64 {
	return valuesOf(values, b.Tensor.Strides[:len(b.Tensor.Dimensions(values))])
}

func valuesOf(values []int64, variables []int) []int64 {
	own := make([]int64, len(variables))
	for i, v := range variables {
		own[i] = values[v]
	}
	return own
}

// SetShape sets a tensor's rank and sizes, as far as a tensor can have them.
func SetShape(values []int64, b *manifest.Buffer, shape []int64) {
	shape = shape[:min(len(shape), manifest.MaxTorchRank)]
	values[b.Tensor.Torch.Rank] = int64(len(shape))
	for i, size := range shape {
		values[b.Tensor.Sizes[i]] = size
	}
}

// MakeContiguous gives a tensor the plainest strides, and no offset.
func MakeContiguous(values []int64, b *manifest.Buffer) {
	for _, v := range append(b.Tensor.Layout[:], b.Offset) {
		values[v] = 0 // which is clamped to the least
	}
}

// Seeds returns cases in which all tensors are alike, and all sizes equal. Those pass most checks.
func (m *CallMutator) Seeds(canonical *Case) (seeds []*Case) {
	for _, rank := range []int{2, 1, 3, 4} {
		for i, size := range []int64{4, 8, 32} {
			seed := m.With(canonical, func(values []int64) {
				for _, b := range m.Tensors {
					SetShape(values, b, make([]int64, rank))
					values[b.Tensor.Torch.Type] = manifest.DTypes[i%2].Number
					values[b.Null] = 1
				}
				for _, v := range m.Sizes(values) {
					values[v] = size
				}
			})
			isKnown := func(c *Case) bool { return slices.Equal(c.Values, seed.Values) }
			if seed != nil && m.CallCost(seed) < 1<<18 && !slices.ContainsFunc(seeds, isKnown) {
				seeds = append(seeds, seed)
			}
		}
	}
	return append(seeds, canonical)
}

// Elements returns about how many the largest buffer of a case has. For one of unknown length, the product of the
// integers has to do.
func (m *CallMutator) Elements(c *Case) (most int64) {
	for _, b := range m.Buffers {
		if !c.Owns(b) {
			continue
		}
		length := c.Values[b.Length]
		if b.UnknownLength && b.Parent == nil {
			length = m.ProductOfIntegers(c)
		}
		most = max(most, length*c.Instances(b))
	}
	return most
}

// ProductOfIntegers bounds the length of a buffer whose shape they give.
func (m *CallMutator) ProductOfIntegers(c *Case) int64 {
	const largest = manifest.MaxBufferBytes / 8
	product := int64(1)
	for _, v := range m.Integers {
		factor := max(1, c.Values[v])
		if factor > largest/product {
			return largest
		}
		product *= factor
	}
	return product
}

// CallCost estimates the work of a call, in loop iterations. A huge grid is only sampled.
func (m *CallMutator) CallCost(c *Case) uint64 {
	const workPerElement, sampledElements = 4, 1 << 20
	return workPerElement * uint64(min(m.Elements(c), sampledElements))
}

// drawSize favours small sizes, and those around the powers of two that kernels are tiled by.
func (m *CallMutator) drawSize(old int64) int64 {
	r := m.random
	switch r.IntN(16) {
	case 0, 1, 2:
		return 1 + r.Int64N(4)
	case 3, 4, 5:
		return 1 << r.IntN(13)
	case 6, 7:
		return 1<<(2+r.IntN(11)) + 2*r.Int64N(2) - 1
	case 8:
		return 8 * (1 + r.Int64N(40))
	case 9:
		return old * stats.Pick(r, []int64{2, 2, 3, 4, 8})
	case 10:
		return old / 2
	case 11:
		return old + r.Int64N(9) - 4
	case 12:
		return old + 8*(r.Int64N(5)-2)
	case 13:
		return r.Int64N(1 << r.IntN(18))
	default:
		return 1 + r.Int64N(1<<r.IntN(10))
	}
}

func (m *CallMutator) drawType() int64 {
	if m.random.IntN(4) == 0 {
		return stats.Pick(m.random, manifest.DTypes).Number
	}
	return stats.Pick(m.random, manifest.DTypes[:5]).Number
}

// MutateCall returns a case like its parent, or nil if the attempt could not be repaired or afforded.
func (m *CallMutator) MutateCall(parent, other *Case, hints []Hint, affordable func(cost uint64) bool) *Case {
	r := m.random
	c := parent.Clone()
	if r.IntN(4) == 0 { // only a failure on plain tensors is a finding
		for _, b := range m.Tensors {
			MakeContiguous(c.Values, b)
		}
	}
	edits := 0
	for range 1 + bits.TrailingZeros32(r.Uint32()|4) {
		switch way := r.IntN(32); {
		case way < 12:
			m.mutateSize(c.Values)
		case way < 22 && len(m.Tensors) > 0:
			m.mutateTensors(c.Values)
		case way < 24 && len(hints) > 0:
			m.followHint(c.Values, stats.Pick(r, hints))
		case way < 28 && len(m.others) > 0:
			m.change(stats.Pick(r, m.others), c.Values)
		case way == 28:
			m.mutateRarely(c.Values)
		default:
			edits++
		}
	}
	isChanged := !slices.Equal(c.Values, parent.Values)
	if isChanged && m.solve(c.Values, repairTries).exists() || !affordable(m.CallCost(c)) {
		return nil
	}
	if isChanged {
		m.fitContents(c)
	}
	for ; edits > 0 && len(m.mutable) > 0; edits-- {
		b := stats.Pick(r, m.mutable)
		if r.IntN(2) == 0 {
			m.editContent(c, b, other.Contents[b.Index].Data, hints)
		} else {
			c = m.Rewrite(c, b, m.indices())
		}
	}
	return c
}

// indices returns contents that are often valid as indices or lengths.
func (m *CallMutator) indices() NumberFunc {
	period := stats.Pick(m.random, []int{1, 2, 4, 1 << 30, 1 << 30})
	first := stats.Pick(m.random, []int{0, 0, 0, 1, -1})
	return func(t *abi.Type, index int, _ int64) int64 { return numberOf(t, float64(first+index%period)) }
}

func (m *CallMutator) mutateSize(values []int64) {
	r := m.random
	sizes := m.Sizes(values)
	if len(sizes) == 0 {
		return
	}
	v := stats.Pick(r, sizes)
	old := values[v]
	size := m.drawSize(old)
	if r.IntN(6) == 0 {
		size = values[stats.Pick(r, sizes)]
	}
	switch way := r.IntN(8); {
	case way == 0 && !m.Vars[v].Assumed:
		m.change(v, values)
	case way == 0 && slices.Contains(m.Integers, v):
		values[v] = r.Int64N(3) - 1
	case way < 2:
		values[v] = size
	case way < 5 && len(m.Tensors) > 0:
		m.resizeDimension(values, size)
	default:
		m.Resize(values, old, size)
	}
}

// resizeDimension changes one size of a tensor, and the equal size at that place in others. So sizes that are equal
// only by chance come apart.
func (m *CallMutator) resizeDimension(values []int64, size int64) {
	r := m.random
	shape := Shape(values, stats.Pick(r, m.Tensors))
	if len(shape) == 0 {
		return
	}
	i := r.IntN(len(shape))
	way := r.IntN(3)
	for _, b := range m.Tensors {
		own := Shape(values, b)
		at := i
		if way == 1 {
			at = i + len(own) - len(shape) // counting from the last
		}
		if at >= 0 && at < len(own) && own[at] == shape[i] && (way > 0 || slices.Equal(own, shape)) {
			values[b.Tensor.Sizes[at]] = size
		}
	}
	for _, list := range m.Lists {
		if at := int(values[list[0]]) + i - len(shape); way == 1 && at >= 0 && at < manifest.MaxTorchRank {
			values[list[1+at]] = size
		}
	}
}

// mutateTensors changes one tensor, or all that are like it.
func (m *CallMutator) mutateTensors(values []int64) {
	r := m.random
	b := stats.Pick(r, m.Tensors)
	if values[b.Null] != 0 { // then little else about it matters
		if values[b.Null] = r.Int64N(2); values[b.Null] == 0 {
			m.imitate(values, b)
			return
		}
		b = stats.Pick(r, m.Tensors)
	}
	shape := Shape(values, b)
	ownType := values[b.Tensor.Torch.Type]
	isAlone := r.IntN(3) == 0
	group := func(isAlike func(other *manifest.Buffer) bool) []*manifest.Buffer {
		return slices.DeleteFunc(slices.Clone(m.Tensors), func(other *manifest.Buffer) bool {
			return other != b && (isAlone || !isAlike(other))
		})
	}
	hasShape := func(other *manifest.Buffer) bool { return slices.Equal(Shape(values, other), shape) }
	switch way := r.IntN(10); {
	case way < 3:
		wanted := m.drawType()
		if r.IntN(3) == 0 {
			wanted = values[stats.Pick(r, m.Tensors).Tensor.Torch.Type]
		}
		hasType := func(other *manifest.Buffer) bool { return values[other.Tensor.Torch.Type] == ownType }
		for _, b := range group(hasType) {
			values[b.Tensor.Torch.Type] = wanted
		}
	case way < 5:
		wanted := m.changeRank(shape)
		for _, b := range group(hasShape) {
			SetShape(values, b, wanted)
		}
	case way < 7:
		m.mutateLayout(values, group(hasShape))
	case way < 8:
		m.imitate(values, b)
	default:
		if values[b.Null] ^= 1; values[b.Null] == 0 {
			m.imitate(values, b)
		}
	}
}

// imitate makes a tensor like another.
func (m *CallMutator) imitate(values []int64, b *manifest.Buffer) {
	present := m.Present(values)
	if len(present) == 0 {
		return
	}
	model := stats.Pick(m.random, present)
	SetShape(values, b, Shape(values, model))
	if m.random.IntN(4) > 0 {
		values[b.Tensor.Torch.Type] = values[model.Tensor.Torch.Type]
	}
	for i, v := range b.Tensor.Layout {
		values[v] = values[model.Tensor.Layout[i]]
	}
}

func (m *CallMutator) changeRank(shape []int64) []int64 {
	r := m.random
	shape = slices.Clone(shape)
	if len(shape) > 1 && r.IntN(2) == 0 {
		i := r.IntN(len(shape))
		return slices.Delete(shape, i, i+1)
	}
	return slices.Insert(shape, r.IntN(len(shape)+1), stats.Pick(r, append([]int64{1, 2, 4}, shape...)))
}

func (m *CallMutator) mutateLayout(values []int64, tensors []*manifest.Buffer) {
	if m.random.IntN(3) == 0 { // the commonest view has its last two dimensions swapped
		for _, b := range tensors {
			MakeContiguous(values, b)
			values[b.Tensor.Layout[manifest.LayoutOrder]] = 1
		}
		return
	}
	variables := func(b *manifest.Buffer) []int { return append(b.Tensor.Layout[:], b.Offset) }
	which := m.random.IntN(len(variables(tensors[0])))
	first := variables(tensors[0])[which]
	m.change(first, values)
	for _, b := range tensors {
		values[variables(b)[which]] = values[first]
	}
}

// mutateRarely makes the changes that few launchers accept.
func (m *CallMutator) mutateRarely(values []int64) {
	r := m.random
	if len(m.Lists) > 0 && len(m.Tensors) > 0 && r.IntN(4) > 0 { // mostly the last sizes of a tensor
		list := stats.Pick(r, m.Lists)
		shape := Shape(values, stats.Pick(r, m.Tensors))
		shape = shape[r.IntN(max(1, len(shape))):]
		values[list[0]] = int64(len(shape))
		for i, size := range shape {
			values[list[1+i]] = size
		}
		return
	}
	side := r.Int64N(2)
	isAll := r.IntN(2) == 0
	for _, b := range m.Buffers {
		if b.Object != 0 && (isAll || r.IntN(len(m.Buffers)) == 0) {
			values[b.OnHost] = side
		}
	}
}

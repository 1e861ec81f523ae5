package testcase

// This file keeps the contents of buffers valid: of the right size, within their bounds, and in their order.
// A large buffer holds a short repeating pattern, so that a case stays cheap however much memory it has.

import (
	"cmp"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// patternElements is prime, so that the pattern does not line up with rows or tiles.
const patternElements = 1021

// tensorElements is the pattern of a launcher's tensor, whatever its size, since that changes in most mutants.
const tensorElements = 251

// contentBytes returns the size of what the buffer's data repeats to fill. The instances of a pointee take
// their elements from it one after another.
func contentBytes(c *Case, b *manifest.Buffer) int64 {
	return c.Values[b.Offset] + contentLength(c, b)*int64(b.Elem.Size)
}

func contentLength(c *Case, b *manifest.Buffer) int64 {
	length := c.Values[b.Length]
	if b.Parent == nil {
		return length
	}
	if len(b.Siblings) > 0 {
		length = max(1, length) // it is only an estimate
	}
	return length * c.Instances(b)
}

func dataSize(c *Case, b *manifest.Buffer) int {
	size := int(contentBytes(c, b))
	if b.Tensor != nil && b.Tensor.Torch != nil && b.Order == "" {
		return tensorElements * b.Elem.Size
	}
	if size <= manifest.MaxDense || b.Order != "" {
		return size
	}
	return min(size, patternElements*b.Elem.Size)
}

// fitContents gives each buffer data of its size and within its bounds.
func (m *Mutator) fitContents(c *Case) {
	for _, b := range m.Buffers {
		content := &c.Contents[b.Index]
		if b.Out || !c.Owns(b) || contentBytes(c, b) == 0 {
			*content = Content{}
			continue
		}
		hash := m.constraintsHash(c, b)
		size := dataSize(c, b)
		switch {
		case content.validFor == hash && !resizable(c, b):
		case content.validFor == hash && size <= len(content.Data):
			content.Data = content.Data[:size]
		case b.Content != nil:
			*content = Content{Data: fixedData(c, b), validFor: hash}
		default:
			*content = Content{Data: m.refit(c, b, *content, hash), validFor: hash}
		}
	}
}

// resizable reports whether the buffer's data stays valid when it is cut short or repeated.
func resizable(c *Case, b *manifest.Buffer) bool {
	return b.Order == "" && b.Content == nil && c.Values[b.Offset] == 0
}

// fixedData repeats the manifest's contents so that they start at the pointer.
func fixedData(c *Case, b *manifest.Buffer) []byte {
	size := dataSize(c, b)
	period := len(b.Content)
	if int64(size) < contentBytes(c, b) {
		wholePeriods := max(size/period, 1) * period
		size = int(min(contentBytes(c, b), int64(wholePeriods)))
	}
	data := make([]byte, size)
	shift := period - int(c.Values[b.Offset])%period
	tile(data, slices.Concat(b.Content[shift:], b.Content[:shift]))
	return data
}

// refit returns valid data that keeps what it can of the old.
func (m *Mutator) refit(c *Case, b *manifest.Buffer, old Content, hash uint64) []byte {
	data := make([]byte, dataSize(c, b))
	pattern := old.Data
	valid := old.validFor == hash
	// What a file gave is only ever repeated, so that it decodes to one case.
	fromFile := old.validFor == 0
	if len(pattern) == 0 || !fromFile && len(pattern) < len(data) && m.random.IntN(4) == 0 {
		pattern = m.fill(c, b, min(len(data), patternElements*b.Elem.Size), len(pattern) == 0)
		valid = false
	}
	if !resizable(c, b) || len(pattern)%b.Elem.Size != 0 {
		tile(data, pattern)
		m.constrain(c, b, data)
		return data
	}
	first := data[:copy(data, pattern)]
	if !valid {
		m.constrain(c, b, first)
	}
	tile(data, first)
	return data
}

// constraintsHash hashes all that the validity of a buffer's data depends on.
func (m *Mutator) constraintsHash(c *Case, b *manifest.Buffer) uint64 {
	mix := func(hash uint64, value int64) uint64 { return (hash^uint64(value))*0x9e3779b97f4a7c15 + hash>>29 }
	hash := uint64(0x243f6a8885a308d3)
	if !resizable(c, b) {
		hash = mix(hash, contentLength(c, b))
		hash = mix(hash, c.Values[b.Offset])
	}
	if b.Except != nil {
		hash = mix(hash, b.Except.Eval(c.Values))
	}
	for i := range b.Parts {
		if domain := &b.Parts[i].Domain; !domain.Free {
			bounds, _ := domain.In(c.Values, m.scratch)
			hash = mix(hash, bounds.Least)
			hash = mix(hash, bounds.Greatest)
			for _, choice := range bounds.Choices {
				hash = mix(hash, choice)
			}
		}
	}
	return hash | 1 // never zero
}

// elements returns the part of the data that the pointer points to, as whole elements.
func elements(c *Case, b *manifest.Buffer, data []byte) []byte {
	skip := int(c.Values[b.Offset])
	if int64(len(data)) < contentBytes(c, b) {
		skip %= b.Elem.Size
	}
	data = data[min(skip, len(data)):]
	return data[:len(data)/b.Elem.Size*b.Elem.Size]
}

// constrain brings each element within its bounds, and the whole into its order.
func (m *Mutator) constrain(c *Case, b *manifest.Buffer, data []byte) {
	whole := elements(c, b, data)
	if len(whole) == 0 {
		return
	}
	padding := paddingOf(c, b)
	for i := range b.Parts {
		part := &b.Parts[i]
		if part.Domain.Free && part.Type.Kind != abi.Bool {
			continue
		}
		bounds, _ := part.Domain.In(c.Values, m.scratch)
		span := bounds.Greatest - bounds.Least + 1
		for at := part.Offset; at < len(whole); at += b.Elem.Size {
			value := part.Type.Load(whole[at:])
			if padding.is(value) {
				continue
			}
			if span > 0 && value > bounds.Greatest && value-bounds.Least > 0 {
				value = bounds.Least + (value-bounds.Least)%span // clamping would make them all alike
			}
			part.Type.Store(whole[at:], bounds.Nearest(value))
		}
	}
	if b.Order != "" && b.Parent == nil { // each instance of a pointee is arranged as it is made
		arrange(c, b, whole)
	}
	// Behind an odd offset, one element lies across the seam of a repeating pattern.
	if head := int(c.Values[b.Offset]) % b.Elem.Size; head > 0 && int64(len(data)) < contentBytes(c, b) {
		tail := copy(data[head+len(whole):], whole)
		copy(data[:head], whole[tail:])
	}
}

// A padding is the value that may repeat in a unique buffer, if it has one.
type padding struct {
	exists bool
	value  int64
}

func paddingOf(c *Case, b *manifest.Buffer) padding {
	if b.Except == nil {
		return padding{}
	}
	return padding{exists: true, value: b.Parts[0].Type.Wrap(b.Except.Eval(c.Values))}
}

func (p padding) is(value int64) bool { return p.exists && p.value == value }

// makeUnique replaces each repeated value by the least that is free, or by padding once none is.
func makeUnique(values []int64, bounds manifest.Bounds, padding padding) {
	taken := make(map[int64]bool, len(values))
	next := bounds.Least
	exhausted := false
	for i := range values {
		for taken[values[i]] && !padding.is(values[i]) {
			values[i] = next
			if exhausted && padding.exists {
				values[i] = padding.value
			}
			exhausted = exhausted || next == bounds.Greatest
			next++
		}
		taken[values[i]] = true
	}
}

// arrange puts the numbers into the buffer's order.
func arrange(c *Case, b *manifest.Buffer, data []byte) {
	order := b.Order
	bounds, _ := b.Parts[0].Domain.In(c.Values, nil)
	t := bounds.Type
	values := make([]int64, len(data)/t.Size)
	for i := range values {
		values[i] = t.Load(data[i*t.Size:])
	}
	switch {
	case order == manifest.Unique:
		makeUnique(values, bounds, paddingOf(c, b))
	case t.IsFloat():
		for i, value := range values {
			if math.IsNaN(t.Real(value)) {
				values[i] = bounds.Nearest(0) // NaN has no place in an order
			}
		}
		slices.SortFunc(values, func(x, y int64) int { return cmp.Compare(t.Real(x), t.Real(y)) })
	case t.Kind == abi.Unsigned:
		slices.SortFunc(values, func(x, y int64) int { return cmp.Compare(uint64(x), uint64(y)) })
	default:
		slices.Sort(values)
	}
	if order == manifest.Offsets {
		values[0] = bounds.Least
		values[len(values)-1] = bounds.Greatest
	}
	for i, value := range values {
		t.Store(data[i*t.Size:], value)
	}
}

// fill returns new data, which may be out of bounds. Plain data counts up, and other data is in a random style.
func (m *Mutator) fill(c *Case, b *manifest.Buffer, size int, plain bool) []byte {
	const (
		counting = iota
		constant
		small
		arbitrary
		styles
	)
	data := make([]byte, max(size, b.Elem.Size))
	style := counting
	if !plain {
		style = m.random.IntN(styles)
	}
	for i := range b.Parts {
		part := &b.Parts[i]
		bounds, _ := part.Domain.In(c.Values, m.scratch)
		value := int64(0)
		for n, at := 0, part.Offset; at+part.Type.Size <= len(data); n, at = n+1, at+b.Elem.Size {
			switch {
			case style == counting:
				value = numberOf(part.Type, float64(n%64+i))
			case style == small:
				value = numberOf(part.Type, m.random.Float64()*16-8)
			case style == arbitrary || style == constant && n == 0:
				value = m.draw(&bounds, value)
			}
			part.Type.Store(data[at:], value)
		}
	}
	return data
}

func numberOf(t *abi.Type, value float64) int64 {
	if t.IsFloat() {
		return t.Bits(value)
	}
	return int64(value)
}

// A NumberFunc gives the new value of a number in the element at that index.
type NumberFunc func(t *abi.Type, index int, old int64) int64

// Rewrite returns the case with a function applied to every number of a buffer, and the
// results brought back within the buffer's bounds. Fixed contents stay as they are.
func (m *Mutator) Rewrite(c *Case, b *manifest.Buffer, number NumberFunc) *Case {
	changed := c.Clone()
	if b.Content != nil {
		return changed
	}
	data := slices.Clone(c.Contents[b.Index].Data)
	mapNumbers(c, b, data, number)
	m.constrain(c, b, data)
	changed.Contents[b.Index].Data = data
	return changed
}

// Overwrite returns the case with new contents for a buffer, whatever the manifest says of them.
func (m *Mutator) Overwrite(c *Case, b *manifest.Buffer, number NumberFunc) *Case {
	const distinct = 1 << 14 // elements, so that counting up gives each thread its own
	data := make([]byte, min(contentBytes(c, b), distinct*int64(b.Elem.Size)))
	mapNumbers(c, b, data, number)
	changed := c.Clone()
	changed.Contents[b.Index] = Content{Data: data}
	return changed
}

func mapNumbers(c *Case, b *manifest.Buffer, data []byte, number NumberFunc) {
	whole := elements(c, b, data)
	for _, part := range b.Parts {
		for at := part.Offset; at < len(whole); at += b.Elem.Size {
			old := part.Type.Load(whole[at:])
			part.Type.Store(whole[at:], number(part.Type, at/b.Elem.Size, old))
		}
	}
}

// MutableBuffers returns the buffers whose contents a case chooses.
func (m *Mutator) MutableBuffers() []*manifest.Buffer { return m.mutable }

package mutate

import (
	"cmp"
	"slices"

	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/manifest"
)

// patternElements is prime, so that the pattern does not line up with rows or tiles.
const patternElements = 1021

func dataSize(c *Case, b *manifest.Buffer) int {
	size := int(c.Bytes(b))
	if size <= manifest.MaxDense || b.Order != "" {
		return size
	}
	return min(size, patternElements*b.Elem.Size)
}

// fitContents gives each buffer data of its size and within its bounds.
func (m *Mutator) fitContents(c *Case) {
	for _, b := range m.Buffers {
		content := &c.Contents[b.Index]
		if b.Out || !c.Owns(b) || c.Bytes(b) == 0 {
			*content = Content{}
			continue
		}
		stamp := m.stamp(c, b)
		if content.fitted == stamp {
			continue
		}
		old, size := content.Data, dataSize(c, b)
		if b.Content != nil {
			// The offset comes before the contents.
			shift := len(b.Content) - int(c.Values[b.Offset])%len(b.Content)
			old, size = slices.Concat(b.Content[shift:], b.Content[:shift]), min(int(c.Bytes(b)), max(size/len(b.Content), 1)*len(b.Content))
		} else if len(old) < b.Elem.Size || len(old) < size && m.random.IntN(4) == 0 {
			old = m.fill(c, b, min(size, patternElements*b.Elem.Size), len(old) < b.Elem.Size)
		} else {
			old = old[:len(old)/b.Elem.Size*b.Elem.Size]
		}
		*content = Content{make([]byte, size), stamp}
		if tile(content.Data, old); b.Content == nil {
			m.constrain(c, b, content.Data)
		}
	}
}

// stamp hashes all that the validity of a buffer's data depends on.
func (m *Mutator) stamp(c *Case, b *manifest.Buffer) uint64 {
	mix := func(hash uint64, value int64) uint64 { return (hash^uint64(value))*0x9e3779b97f4a7c15 + hash>>29 }
	hash := mix(mix(1, c.Values[b.Length]), c.Values[b.Offset])
	for i := range b.Parts {
		if domain := &b.Parts[i].Domain; !domain.Free {
			bounds, _ := domain.In(c.Values, m.scratch)
			hash = mix(mix(hash, bounds.Least), bounds.Greatest)
			for _, choice := range bounds.Choices {
				hash = mix(hash, choice)
			}
		}
	}
	return hash | 1
}

// elements returns the part of the data that the pointer points to, as whole elements.
func elements(c *Case, b *manifest.Buffer, data []byte) []byte {
	skip := int(c.Values[b.Offset])
	if int64(len(data)) < c.Bytes(b) {
		skip %= b.Elem.Size
	}
	data = data[min(skip, len(data)):]
	return data[:len(data)/b.Elem.Size*b.Elem.Size]
}

// constrain brings each element within its bounds, and the whole into its order.
func (m *Mutator) constrain(c *Case, b *manifest.Buffer, data []byte) {
	data = elements(c, b, data)
	for i := range b.Parts {
		part := &b.Parts[i]
		if part.Domain.Free && part.Type.Kind != abi.Bool {
			continue
		}
		bounds, _ := part.Domain.In(c.Values, m.scratch)
		for at := part.Offset; at < len(data); at += b.Elem.Size {
			value := part.Type.Load(data[at:])
			if span := bounds.Greatest - bounds.Least + 1; span > 0 && value > bounds.Greatest && value-bounds.Least > 0 {
				value = bounds.Least + (value-bounds.Least)%span // clamping would make them all alike
			}
			part.Type.Store(data[at:], bounds.Nearest(value))
		}
	}
	if b.Order != "" && len(data) > 0 {
		bounds, _ := b.Parts[0].Domain.In(c.Values, m.scratch)
		arrange(b.Order, &bounds, data)
	}
}

func arrange(order manifest.Order, bounds *manifest.Bounds, data []byte) {
	t := bounds.Type
	values := make([]int64, len(data)/t.Size)
	for i := range values {
		values[i] = t.Load(data[i*t.Size:])
	}
	switch {
	case order == manifest.Unique:
		taken, next := make(map[int64]bool, len(values)), bounds.Least
		for i := range values {
			for taken[values[i]] {
				values[i], next = next, next+1
			}
			taken[values[i]] = true
		}
	case t.IsFloat():
		for i, value := range values {
			if real := t.Real(value); real != real {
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
		values[0], values[len(values)-1] = bounds.Least, bounds.Greatest
	}
	for i, value := range values {
		t.Store(data[i*t.Size:], value)
	}
}

// fill returns new data. Plain data counts up from the least value, and the rest
// is in a random style.
func (m *Mutator) fill(c *Case, b *manifest.Buffer, size int, plain bool) []byte {
	const counting, constant, small, styles = 0, 1, 2, 4
	data, style := make([]byte, max(size, b.Elem.Size)), counting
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
			case style != constant || n == 0:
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

// Rewrite returns the case with a function applied to every number of a buffer. If
// force is not set, the result is then brought back within the buffer's bounds.
func (m *Mutator) Rewrite(c *Case, b *manifest.Buffer, force bool, number func(t *abi.Type, index int, old int64) int64) *Case {
	changed := c.Clone()
	data := slices.Clone(c.Contents[b.Index].Data)
	if force {
		const distinct = 1 << 14 // elements, so that counting up gives each thread its own
		data = make([]byte, min(c.Bytes(b), distinct*int64(b.Elem.Size)))
	}
	whole := elements(c, b, data)
	for _, part := range b.Parts {
		for at := part.Offset; at < len(whole); at += b.Elem.Size {
			part.Type.Store(whole[at:], number(part.Type, at/b.Elem.Size, part.Type.Load(whole[at:])))
		}
	}
	if !force {
		m.constrain(c, b, data)
	}
	changed.Contents[b.Index].Data = data
	return changed
}

// Varied returns the buffers whose contents a case chooses.
func (m *Mutator) Varied() []*manifest.Buffer { return m.varied }

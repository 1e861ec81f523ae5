package testcase

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// A Hint is the operands of a comparison that a case reached.
type Hint struct {
	Operands [2]uint64 `json:"operands"`
	Size     int       `json:"size"`
	Float    bool      `json:"float,omitempty"`
}

var specialFloats = []float64{0, 1, -1, 0.5, 2, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), 65504, 3e38, -3e38, 1e-40, 0x1p31, 0x1p24}

// draw returns a value within the bounds, favouring small ones, edges, and the
// neighbours of old and of powers of two.
func (m *Mutator) draw(b *manifest.Bounds, old int64) int64 {
	r := m.random
	if len(b.Choices) > 0 {
		return pick(r, b.Choices)
	}
	if b.Type.IsFloat() {
		return m.drawFloat(b, old)
	}
	span := uint64(b.Greatest - b.Least)
	var value int64
	switch r.IntN(8) {
	case 0:
		value = pick(r, []int64{b.Least, b.Least + 1, b.Greatest - 1, b.Greatest})
	case 1:
		value = old + r.Int64N(9) - 4
	case 2:
		value = 1<<r.IntN(1+bits.Len64(uint64(b.Greatest)&math.MaxInt64)) + r.Int64N(3) - 1
	case 3:
		value = 32*r.Int64N(9) + r.Int64N(3) - 1
	case 4:
		value = b.Least + int64(r.Uint64N(max(span, span+1)))
	case 5:
		value = old ^ 1<<r.IntN(max(1, bits.Len64(span)))
	default:
		value = b.Nearest(0) + int64(r.Uint64()>>(64-min(r.IntN(1+bits.Len64(span)), r.IntN(24))))*pick(r, []int64{1, 1, 1, -1})
	}
	if value < b.Least || value > b.Greatest {
		value = b.Least + int64(uint64(value-b.Least)%max(span, span+1))
	}
	return value
}

func (m *Mutator) drawFloat(b *manifest.Bounds, old int64) int64 {
	r, t := m.random, b.Type
	var value float64
	switch way := r.IntN(8); {
	case way == 0:
		value = pick(r, specialFloats)
	case way == 1:
		return b.Nearest(old ^ 1<<r.IntN(8*t.Size))
	case way == 2:
		value = float64(r.IntN(33) - 16)
	case way == 3:
		value = math.Ldexp(2*r.Float64()-1, r.IntN(48)-16)
	case way == 4 || b.Free:
		value = 2*r.Float64() - 1
	default:
		share := r.Float64()
		value = (1-share)*b.Low + share*b.High
	}
	return b.Nearest(t.Bits(value))
}

func (m *Mutator) isShape(v int) bool {
	return v == m.Shape || slices.Contains(m.Block[:], v) || slices.Contains(m.Grid[:], v)
}

// keeps reports whether the variable must not be chosen anew.
func (m *Mutator) keeps(v int) bool { return m.KeepShape && m.isShape(v) }

func (m *Mutator) change(v int, values []int64) {
	if bounds, ok := m.Domain(v, values).In(values, m.scratch); ok && !m.keeps(v) {
		values[v] = m.draw(&bounds, values[v])
	}
}

// redraw draws every variable, within the bounds that follow from those before it.
func (m *Mutator) redraw(values []int64) {
	for _, v := range m.Order {
		switch bounds, ok := m.Domain(v, values).In(values, m.scratch); {
		case !ok:
		case m.keeps(v) || bounds.IsFixed() || bounds.Least == bounds.Greatest:
			values[v] = bounds.Nearest(values[v])
		default:
			values[v] = m.draw(&bounds, values[v])
		}
	}
}

// Mutate returns a case like parent, perhaps with parts of other, or nil if the
// attempt could not be repaired. The hints are the parent's.
func (m *Mutator) Mutate(parent, other *Case, hints []Hint, affordable func(cost uint64) bool) *Case {
	c, r := parent.Clone(), m.random
	edits := 0
	for range 1 + bits.TrailingZeros32(r.Uint32()|8) {
		switch way := r.IntN(16); {
		case way == 0 && len(m.free) > 0:
			m.redraw(c.Values)
		case way == 1 && len(m.free) > 0:
			if v := pick(r, m.free); !m.keeps(v) {
				c.Values[v] = other.Values[v]
			}
		case way < 4 && len(m.free) > 0 && len(hints) > 0:
			m.hintVariable(c, pick(r, hints))
		case len(m.free) > 0 && (way < 9 || len(m.varied) == 0):
			m.change(pick(r, m.free), c.Values)
		default:
			edits++
		}
	}
	if !slices.Equal(c.Values, parent.Values) && m.solve(c.Values, repairTries).exists() || !affordable(c.Cost(m.Contract)) {
		return nil
	}
	m.fitContents(c)
	for ; edits > 0 && len(m.varied) > 0; edits-- {
		b := pick(r, m.varied)
		m.editContent(c, b, other.Contents[b.Index].Data, hints)
	}
	return c
}

// follow returns what value should become for the hint's comparison to go the other
// way, and whether value is the very operand that was compared.
func (m *Mutator) follow(h Hint, t *abi.Type, value int64) (wanted int64, matches bool) {
	operand := abi.Type{Kind: abi.Signed, Size: h.Size}
	had := operand.Wrap(int64(h.Operands[0]))
	want := operand.Wrap(int64(h.Operands[1]))
	if operand.Wrap(value) == want || operand.Wrap(value) != had && m.random.IntN(4) == 0 {
		had, want = want, had
	}
	matches = operand.Wrap(value) == had
	operand.Kind = abi.Float
	if h.Float {
		return numberOf(t, operand.Real(want)) + m.random.Int64N(3) - 1, matches
	} else if t.IsFloat() && t.Size != h.Size {
		return t.Bits(float64(want)), false
	}
	switch way := m.random.IntN(8); {
	case way == 0:
		want += 2*m.random.Int64N(2) - 1
	case way == 1 && !matches:
		want += value - had
	case way == 2 && !matches:
		want ^= value ^ had
	case way == 3 && had != 0 && !matches:
		want = int64(float64(value) * float64(want) / float64(had))
	}
	return t.Wrap(want), matches
}

func (m *Mutator) hintVariable(c *Case, h Hint) {
	// Any variable may lie behind an operand, but one that equals it is the best bet.
	for try := range 4 {
		v := pick(m.random, m.free)
		if wanted, matches := m.follow(h, m.Domain(v, c.Values).Type, c.Values[v]); (matches || try == 3) && !m.keeps(v) {
			c.Values[v] = wanted
			return
		}
	}
}

func (m *Mutator) editContent(c *Case, b *manifest.Buffer, donor []byte, hints []Hint) {
	r, size := m.random, b.Elem.Size
	data := slices.Clone(c.Contents[b.Index].Data)
	whole := elements(c, b, data)
	count := len(whole) / size
	if count == 0 {
		return
	}
	part := &b.Parts[r.IntN(len(b.Parts))]
	bounds, _ := part.Domain.In(c.Values, m.scratch)
	at := pick(r, []int{0, count - 1, r.IntN(count), r.IntN(count), r.IntN(min(count, 32))})*size + part.Offset
	reconstrain := b.Order != "" || c.Values[b.Offset]%int64(size) != 0
	switch way := r.IntN(16); {
	case way == 0:
		tile(whole, m.fill(c, b, min(len(whole), (1+r.IntN(96))*size), false))
		reconstrain = true
	case way == 1 && len(donor) >= size:
		from := r.IntN(len(donor)/size) * size
		copy(whole[at-part.Offset:], donor[from:from+(1+r.IntN((len(donor)-from)/size))*size])
		reconstrain = true
	case way == 2:
		tile(whole[at-part.Offset:][:(1+r.IntN(count-at/size))*size], whole[at-part.Offset:][:size])
	case way == 3:
		other := r.IntN(count)*size + part.Offset
		first := part.Type.Load(whole[at:])
		second := part.Type.Load(whole[other:])
		part.Type.Store(whole[at:], second)
		part.Type.Store(whole[other:], first)
	case way < 9 && len(hints) > 0:
		h := pick(r, hints)
		at = locate(whole, part, size, h, at)
		wanted, _ := m.follow(h, part.Type, part.Type.Load(whole[at:]))
		part.Type.Store(whole[at:], bounds.Nearest(wanted))
	default:
		part.Type.Store(whole[at:], m.draw(&bounds, part.Type.Load(whole[at:])))
	}
	if reconstrain {
		m.constrain(c, b, data)
	}
	c.Contents[b.Index].Data = data
}

// locate returns the place of an element that equals the hint's first operand,
// searching from a place that it returns if there is none.
func locate(data []byte, part *manifest.Part, stride int, h Hint, from int) int {
	var operand [8]byte
	order.PutUint64(operand[:], h.Operands[0])
	const reach = 4096 // bytes
	for _, start := range [...]int{from, part.Offset} {
		if found := bytes.Index(data[start:min(start+reach, len(data))], operand[:part.Type.Size]); found >= 0 && found%stride == 0 {
			return start + found
		}
	}
	return from
}

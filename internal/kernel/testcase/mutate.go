package testcase

// This file has the mutations. They follow libFuzzer's: interesting values, small steps, bit flips, crossover with
// another case, and the operands of comparisons. Each works on typed numbers rather than on bytes.

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/stats"
)

// A Hint is the operands of a comparison that a case reached.
type Hint struct {
	Operands [2]uint64 `json:"operands"`
	Size     int       `json:"size"`
	Float    bool      `json:"float,omitempty"`
}

var interestingFloats = []float64{
	0, 1, -1, 0.5, 2, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(),
	65504, 3e38, -3e38, 1e-40, 0x1p31, 0x1p24,
}

// draw returns a value within the bounds, favouring small ones, edges, and the
// neighbours of old and of powers of two.
func (m *Mutator) draw(b *manifest.Bounds, old int64) int64 {
	r := m.random
	if len(b.Choices) > 0 {
		return stats.Pick(r, b.Choices)
	}
	if b.Type.IsFloat() {
		return m.drawFloat(b, old)
	}
	span := uint64(b.Greatest - b.Least)
	count := max(span, span+1) // of the values within the bounds, short of overflow
	var value int64
	switch r.IntN(8) {
	case 0: // an edge
		value = stats.Pick(r, []int64{b.Least, b.Least + 1, b.Greatest - 1, b.Greatest})
	case 1: // a small step
		value = old + r.Int64N(9) - 4
	case 2: // near a power of two
		exponent := r.IntN(1 + bits.Len64(uint64(b.Greatest)&math.MaxInt64))
		value = 1<<exponent + m.jitter()
	case 3: // near a whole number of warps
		value = device.WarpSize*r.Int64N(9) + m.jitter()
	case 4: // uniform
		value = b.Least + int64(r.Uint64N(count))
	case 5: // a bit flip
		value = old ^ 1<<r.IntN(max(1, bits.Len64(span)))
	default: // small, and mostly positive
		randomBits := r.Uint64()
		width := min(r.IntN(1+bits.Len64(span)), r.IntN(24))
		sign := stats.Pick(r, []int64{1, 1, 1, -1})
		value = b.Nearest(0) + sign*int64(randomBits>>(64-width))
	}
	if value < b.Least || value > b.Greatest {
		value = b.Least + int64(uint64(value-b.Least)%count)
	}
	return value
}

// jitter returns -1, 0 or 1.
func (m *Mutator) jitter() int64 { return m.random.Int64N(3) - 1 }

func (m *Mutator) drawFloat(b *manifest.Bounds, old int64) int64 {
	r := m.random
	t := b.Type
	var value float64
	switch way := r.IntN(8); {
	case way == 0:
		value = stats.Pick(r, interestingFloats)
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

// isFrozen reports whether the variable must not be chosen anew.
func (m *Mutator) isFrozen(v int) bool { return m.KeepShape && m.isShape(v) }

func (m *Mutator) change(v int, values []int64) {
	if bounds, ok := m.Domain(v, values).In(values, m.scratch); ok && !m.isFrozen(v) {
		values[v] = m.draw(&bounds, values[v])
	}
}

// redraw draws every variable, within the bounds that follow from those before it.
func (m *Mutator) redraw(values []int64) {
	for _, v := range m.Order {
		bounds, ok := m.Domain(v, values).In(values, m.scratch)
		switch {
		case !ok:
		case m.isFrozen(v) || bounds.IsFixed() || bounds.Least == bounds.Greatest:
			values[v] = bounds.Nearest(values[v])
		default:
			values[v] = m.draw(&bounds, values[v])
		}
	}
}

// Mutate returns a case like parent, perhaps with parts of other, or nil if the
// attempt could not be repaired or afforded. The hints are the parent's.
func (m *Mutator) Mutate(parent, other *Case, hints []Hint, affordable func(cost uint64) bool) *Case {
	r := m.random
	c := parent.Clone()
	edits := 0                                          // of contents, which wait until their sizes are known
	mutations := 1 + bits.TrailingZeros32(r.Uint32()|8) // one to four
	for range mutations {
		switch way := r.IntN(16); {
		case way == 0 && len(m.free) > 0:
			m.redraw(c.Values)
		case way == 1 && len(m.free) > 0:
			if v := stats.Pick(r, m.free); !m.isFrozen(v) {
				c.Values[v] = other.Values[v]
			}
		case way < 4 && len(m.free) > 0 && len(hints) > 0:
			m.hintVariable(c, stats.Pick(r, hints))
		case len(m.free) > 0 && (way < 9 || len(m.mutable) == 0):
			m.change(stats.Pick(r, m.free), c.Values)
		default:
			edits++
		}
	}
	if !slices.Equal(c.Values, parent.Values) && m.solve(c.Values, repairTries).exists() {
		return nil
	}
	if !affordable(c.Cost(m.Contract)) {
		return nil
	}
	m.fitContents(c)
	for ; edits > 0 && len(m.mutable) > 0; edits-- {
		b := stats.Pick(r, m.mutable)
		m.editContent(c, b, other.Contents[b.Index].Data, hints)
	}
	return c
}

// applyHint returns what value should become for the hint's comparison to go the other
// way, and whether value is the very operand that was compared.
func (m *Mutator) applyHint(h Hint, t *abi.Type, value int64) (wanted int64, matches bool) {
	operand := abi.Type{Kind: abi.Signed, Size: h.Size}
	had := operand.Wrap(int64(h.Operands[0]))
	want := operand.Wrap(int64(h.Operands[1]))
	if operand.Wrap(value) == want || operand.Wrap(value) != had && m.random.IntN(4) == 0 {
		had, want = want, had
	}
	matches = operand.Wrap(value) == had
	operand.Kind = abi.Float
	if h.Float {
		return numberOf(t, operand.Real(want)) + m.jitter(), matches
	}
	if t.IsFloat() && t.Size != h.Size {
		return t.Bits(float64(want)), false
	}
	// If the value is not the operand itself, the operand may be the value plus, xor or times something.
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
	const tries = 4
	for try := range tries {
		v := stats.Pick(m.random, m.free)
		wanted, matches := m.applyHint(h, m.Domain(v, c.Values).Type, c.Values[v])
		if (matches || try == tries-1) && !m.isFrozen(v) {
			c.Values[v] = wanted
			return
		}
	}
}

// editContent makes one change to a buffer. donor is the same buffer in another case.
func (m *Mutator) editContent(c *Case, b *manifest.Buffer, donor []byte, hints []Hint) {
	r := m.random
	size := b.Elem.Size
	data := slices.Clone(c.Contents[b.Index].Data)
	whole := elements(c, b, data)
	count := len(whole) / size
	if count == 0 {
		return
	}
	part := &b.Parts[r.IntN(len(b.Parts))]
	bounds, _ := part.Domain.In(c.Values, m.scratch)
	index := stats.Pick(r, []int{0, count - 1, r.IntN(count), r.IntN(count), r.IntN(min(count, 32))})
	rest := whole[index*size:]
	at := index*size + part.Offset
	reconstrain := b.Order != "" || c.Values[b.Offset]%int64(size) != 0
	switch way := r.IntN(16); {
	case way == 0: // a new pattern
		period := (1 + r.IntN(96)) * size
		tile(whole, m.fill(c, b, min(len(whole), period), false))
		reconstrain = true
	case way == 1 && len(donor) >= size: // crossover
		from := r.IntN(len(donor)/size) * size
		length := 1 + r.IntN((len(donor)-from)/size)
		copy(rest, donor[from:][:length*size])
		reconstrain = true
	case way == 2: // a run of equal elements
		length := 1 + r.IntN(count-index)
		tile(rest[:length*size], rest[:size])
	case way == 3: // a swap
		other := r.IntN(count)*size + part.Offset
		first := part.Type.Load(whole[at:])
		second := part.Type.Load(whole[other:])
		part.Type.Store(whole[at:], second)
		part.Type.Store(whole[other:], first)
	case way >= 12 && b.Except != nil: // a run of padding
		length := stats.Pick(r, []int{1, min(2, count-index), 1 + r.IntN(count-index), count - index})
		part.Type.Store(rest, paddingOf(c, b).value)
		tile(rest[:length*size], rest[:size])
	case way < 9 && len(hints) > 0:
		h := stats.Pick(r, hints)
		at = findOperand(whole, part, size, h, at)
		wanted, _ := m.applyHint(h, part.Type, part.Type.Load(whole[at:]))
		part.Type.Store(whole[at:], bounds.Nearest(wanted))
	default:
		part.Type.Store(whole[at:], m.draw(&bounds, part.Type.Load(whole[at:])))
	}
	if reconstrain {
		m.constrain(c, b, data)
	}
	c.Contents[b.Index].Data = data
}

// findOperand returns the place of an element that equals the hint's first operand.
// The search starts at from, which is also the result if there is none.
func findOperand(data []byte, part *manifest.Part, stride int, h Hint, from int) int {
	var operand [8]byte
	order.PutUint64(operand[:], h.Operands[0])
	const reach = 4096 // bytes
	for _, start := range [...]int{from, part.Offset} {
		window := data[start:min(start+reach, len(data))]
		found := bytes.Index(window, operand[:part.Type.Size])
		if found >= 0 && found%stride == 0 {
			return start + found
		}
	}
	return from
}

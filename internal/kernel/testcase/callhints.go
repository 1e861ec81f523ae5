package testcase

import (
	"math/bits"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/stats"
)

// This file changes a launcher's arguments towards a goal: to pass a check, to suit a kernel, or to be huge.

// followHint changes a number that equals one operand to the other. It reports whether there was one.
func (m *CallMutator) followHint(values []int64, h Hint) bool {
	r := m.random
	had, want := int64(h.Operands[0]), int64(h.Operands[1])
	if want == 0 && had > 0 && r.IntN(4) > 0 && m.roundUp(values, had) {
		return true
	}
	if r.IntN(3) == 0 {
		had, want = want, had
	}
	candidates := slices.Concat(m.Sizes(values), m.others)
	for _, b := range m.Present(values) {
		candidates = append(candidates, b.Tensor.Torch.Rank, b.Tensor.Torch.Type)
	}
	for _, list := range m.Lists {
		candidates = append(candidates, list[0])
	}
	candidates = slices.DeleteFunc(candidates, func(v int) bool { return values[v] != had || !m.isFree[v] })
	if len(candidates) == 0 {
		return false
	}
	v := stats.Pick(r, candidates)
	if r.IntN(8) == 0 { // for an ordering
		want += 2*r.Int64N(2) - 1
	}
	isRank := func(b *manifest.Buffer) bool { return b.Tensor.Torch.Rank == v }
	switch i := slices.IndexFunc(m.Tensors, isRank); {
	case i >= 0:
		shape := Shape(values, m.Tensors[i])
		for int64(len(shape)) != max(1, min(want, manifest.MaxTorchRank)) {
			shape = m.changeRank(shape)
			shape = shape[:min(len(shape), manifest.MaxTorchRank)]
		}
		SetShape(values, m.Tensors[i], shape)
	case r.IntN(4) == 0 && slices.Contains(m.Sizes(values), v):
		m.Resize(values, had, want)
	default:
		values[v] = want
	}
	return true
}

// roundUp looks for a size that leaves a remainder by some power of two, and makes it a multiple of that.
func (m *CallMutator) roundUp(values []int64, remainder int64) bool {
	r := m.random
	least := bits.Len64(uint64(remainder))
	divisor := int64(1) << (least + r.IntN(max(1, 11-least)))
	sizes := slices.DeleteFunc(m.Sizes(values), func(v int) bool { return values[v]%divisor != remainder })
	if len(sizes) == 0 {
		return false
	}
	v := stats.Pick(r, sizes)
	old := values[v]
	if r.IntN(2) == 0 {
		m.Resize(values, old, old-remainder+divisor)
	} else {
		values[v] = old - remainder + divisor
	}
	return true
}

// Appease returns a rejected case with one change that may get it further, or nil. The hints are its last
// comparisons, the latest first.
func (m *CallMutator) Appease(c *Case, hints []Hint) *Case {
	r := m.random
	return m.With(c, func(values []int64) {
		if r.IntN(4) > 0 {
			for _, h := range hints {
				if r.IntN(6) == 0 {
					continue
				}
				for range 2 { // since each try takes one operand or the other
					if m.followHint(values, h) {
						return
					}
				}
			}
		}
		switch way := r.IntN(6); {
		case way < 3 && len(m.Tensors) > 0:
			m.mutateTensors(values)
		case way == 3 && len(m.others) > 0:
			m.change(stats.Pick(r, m.others), values)
		case way == 4:
			m.mutateRarely(values)
		default:
			m.mutateSize(values)
		}
	})
}

// Refit returns a case with one change that may give a tensor the size or the layout that a kernel needs, or nil.
func (m *CallMutator) Refit(c *Case, b *manifest.Buffer) *Case {
	r := m.random
	return m.With(c, func(values []int64) {
		shape := Shape(values, b)
		sizes := m.Sizes(values)
		switch way := r.IntN(5); {
		case way == 0 || way == 4 || len(shape) == 0 || len(sizes) == 0:
			m.imitate(values, b)
		case way == 1:
			values[b.Tensor.Sizes[r.IntN(len(shape))]] *= 2 << r.IntN(4)
		case way == 2:
			SetShape(values, b, append(shape, values[stats.Pick(r, sizes)]))
		default:
			v := b.Tensor.Sizes[r.IntN(len(shape))]
			values[v] = max(values[v], values[stats.Pick(r, sizes)])
		}
	})
}

// Extreme returns a case like one that has finished, or nil. One of its sizes is as large as the manifest allows, or
// is beyond the limits of a grid, or so large that 32 bits cannot count the elements.
func (m *CallMutator) Extreme(c *Case) *Case {
	sizes := m.Sizes(c.Values)
	if len(sizes) == 0 {
		return nil
	}
	elements := stats.Pick(m.random, []int64{m.Elements(c) << 8, m.Elements(c) << 17, 1<<31 + 1<<24, 1<<32 + 1<<24})
	return m.grownTo(c, c.Values[stats.Pick(m.random, sizes)], min(elements, 1<<33))
}

// grownTo doubles a size, which keeps it a multiple of whatever it was, until the case has so many elements.
func (m *CallMutator) grownTo(c *Case, old, elements int64) (grown *Case) {
	largest := stats.Pick(m.random, []int64{1 << 30, 1 << 30, 1 << 30, 1 << 34})
	for size := 2 * old; size > 0 && size < largest; size *= 2 {
		next := m.With(c, func(values []int64) { m.Resize(values, old, size+size/old/128*old) })
		if next == nil || grown != nil && slices.Equal(next.Values, grown.Values) {
			break
		}
		if grown = next; m.Elements(grown) >= elements {
			break
		}
	}
	return grown
}

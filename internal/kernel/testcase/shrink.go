package testcase

import (
	"bytes"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// Shrink returns the plainest case it can find that still fails: small numbers,
// then zeroed contents. fails may give up by returning false from then on.
func (m *Mutator) Shrink(c *Case, fails func(*Case) bool) *Case {
	adopt := func(candidate *Case) bool {
		// A smaller argument can mean a larger grid.
		if candidate == nil || candidate.Cost(m.Contract) > c.Cost(m.Contract) || !fails(candidate) {
			return false
		}
		c = candidate
		return true
	}
	for range 2 {
		for _, v := range m.free {
			m.shrinkVariable(v, &c, adopt)
		}
	}
	for _, b := range m.varied {
		// Halves that can be zeroed are, and those that cannot are halved again.
		const mostSplits = 24
		spans := [][2]int{{0, len(c.Contents[b.Index].Data)/b.Elem.Size + 1}}
		for i := 0; i < len(spans) && i < mostSplits; i++ {
			from, to := spans[i][0], spans[i][1]
			candidate := m.Rewrite(c, b, false, func(_ *abi.Type, index int, old int64) int64 {
				if index >= from && index < to {
					return 0
				}
				return old
			})
			if !bytes.Equal(candidate.Contents[b.Index].Data, c.Contents[b.Index].Data) && !adopt(candidate) && to-from > 1 {
				spans = append(spans, [2]int{from, (from + to) / 2}, [2]int{(from + to) / 2, to})
			}
		}
	}
	return c
}

func (m *Mutator) shrinkVariable(v int, c **Case, adopt func(*Case) bool) {
	try := func(value int64) bool {
		candidate := m.With(*c, func(values []int64) { values[v] = value })
		return candidate != nil && candidate.Values[v] != (*c).Values[v] && adopt(candidate)
	}
	bounds, _ := m.Domain(v, (*c).Values).In((*c).Values, nil)
	// Zero comes second, because a failure at 1 says more than one on no data.
	plain := bounds.Nearest(numberOf(bounds.Type, 1))
	if v == m.Shape || bounds.Greatest <= 1 {
		plain = bounds.Nearest(0)
	}
	if (*c).Values[v] == plain || try(plain) || bounds.Type.IsFloat() {
		return
	}
	for _, choice := range bounds.Choices {
		if choice < (*c).Values[v] && choice > plain && try(choice) {
			return
		}
	}
	// Powers of two and their neighbours catch what bisection steps over.
	for power := int64(2); len(bounds.Choices) == 0 && power > 0 && power < (*c).Values[v]; power *= 2 {
		if try(power) || try(power+1) {
			break
		}
	}
	for passing := plain; len(bounds.Choices) == 0; {
		failing := (*c).Values[v]
		middle := passing>>1 + failing>>1 + passing&failing&1
		if middle == passing || middle == failing {
			return
		}
		if !try(middle) || (*c).Values[v] != middle {
			passing = middle
		}
	}
}

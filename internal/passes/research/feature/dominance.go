package feature

import (
	"cmp"
	"slices"
)

// orderBlocks returns the blocks that the first can reach, in reverse postorder,
// and gives them their predecessors and dominators.
func orderBlocks(all []*block) (ordered []*block) {
	var visit func(*block)
	visit = func(b *block) {
		b.order = 0
		for _, next := range b.successors {
			next.predecessors = append(next.predecessors, b)
			if next.order < 0 {
				visit(next)
			}
		}
		ordered = append(ordered, b)
	}
	visit(all[0])
	slices.Reverse(ordered)
	for i, b := range ordered {
		b.order = i
	}
	// The algorithm of Cooper, Harvey and Kennedy.
	for changed := true; changed; {
		changed = false
		for _, b := range ordered[1:] {
			var dominator *block
			for _, from := range b.predecessors {
				if from.dominator != nil || from.order == 0 {
					dominator = commonDominator(cmp.Or(dominator, from), from)
				}
			}
			changed = changed || dominator != b.dominator
			b.dominator = dominator
		}
	}
	return ordered
}

func commonDominator(a, b *block) *block {
	for a != b {
		if a.order > b.order {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	return a
}

func (b *block) dominates(other *block) bool {
	for other.order > b.order {
		other = other.dominator
	}
	return other == b
}

// frontiers returns, for each block, those where its dominance ends.
func frontiers(f *function) map[*block][]*block {
	ends := map[*block][]*block{}
	for _, join := range f.blocks {
		for _, b := range join.predecessors {
			for ; b != join.dominator && (len(ends[b]) == 0 || ends[b][len(ends[b])-1] != join); b = b.dominator {
				ends[b] = append(ends[b], join)
			}
		}
	}
	return ends
}

// closure returns the blocks that next leads to from those given, and those too.
func closure(start []*block, next func(*block) []*block) map[*block]bool {
	reached := map[*block]bool{}
	for pending := slices.Clone(start); len(pending) > 0; {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !reached[b] {
			reached[b], pending = true, append(pending, next(b)...)
		}
	}
	return reached
}

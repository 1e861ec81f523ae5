package feature

// This file analyses a function's control-flow graph: the order of its blocks, dominators and dominance frontiers.

import (
	"slices"

	"gonum.org/v1/gonum/graph/flow"
	"gonum.org/v1/gonum/graph/simple"
)

// reversePostorder returns the blocks that the entry can reach, and gives them their order and their predecessors.
func reversePostorder(entry *block) (ordered []*block) {
	var visit func(*block)
	visit = func(b *block) {
		b.order = 0 // marks it as visited
		for _, next := range b.successors {
			next.predecessors = append(next.predecessors, b)
			if next.order < 0 {
				visit(next)
			}
		}
		ordered = append(ordered, b)
	}
	visit(entry)
	slices.Reverse(ordered)
	for i, b := range ordered {
		b.order = i
	}
	return ordered
}

// ID makes a reachable block a node of gonum's graphs.
func (b *block) ID() int64 { return int64(b.order) }

// findDominators gives each block but the entry its immediate dominator.
func findDominators(f *function) {
	cfg := simple.NewDirectedGraph()
	for _, b := range f.blocks {
		for _, next := range b.successors {
			if next != b { // a simple graph takes no self-loop, and dominance does not depend on one
				cfg.SetEdge(simple.Edge{F: b, T: next})
			}
		}
	}
	tree := flow.Dominators(f.blocks[0], cfg)
	for _, b := range f.blocks[1:] {
		b.dominator = f.blocks[tree.DominatorOf(b.ID()).ID()]
	}
}

func (b *block) dominates(other *block) bool {
	for other.order > b.order {
		other = other.dominator
	}
	return other == b
}

// dominanceFrontiers returns, for each block, the joins where its dominance ends.
func dominanceFrontiers(f *function) map[*block][]*block {
	frontiers := map[*block][]*block{}
	for _, join := range f.blocks {
		for _, predecessor := range join.predecessors {
			for b := predecessor; b != join.dominator; b = b.dominator {
				if known := frontiers[b]; len(known) > 0 && known[len(known)-1] == join {
					break // an earlier predecessor led here, and so to all the blocks above
				}
				frontiers[b] = append(frontiers[b], join)
			}
		}
	}
	return frontiers
}

// closure returns the blocks that next leads to from those given, and those too.
func closure(start []*block, next func(*block) []*block) map[*block]bool {
	reached := map[*block]bool{}
	for pending := slices.Clone(start); len(pending) > 0; {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !reached[b] {
			reached[b] = true
			pending = append(pending, next(b)...)
		}
	}
	return reached
}

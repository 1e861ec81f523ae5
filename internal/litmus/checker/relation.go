package checker

import (
	"iter"
	"math/bits"
)

// This file is the relational algebra that the models are written in, after herd's cat language, on bit matrices.

// maxGraph is the most atomic accesses and fences of one execution.
const maxGraph = 256

// A Set is some of a graph's events.
type Set [maxGraph / 64]uint64

func (s *Set) add(i int)     { s[i/64] |= 1 << (i % 64) }
func (s Set) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }

// Or returns the union.
func (s Set) Or(t Set) Set { return Set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }

// And returns the intersection.
func (s Set) And(t Set) Set { return s.Minus(s.Minus(t)) }

// Minus returns the difference.
func (s Set) Minus(t Set) Set { return Set{s[0] &^ t[0], s[1] &^ t[1], s[2] &^ t[2], s[3] &^ t[3]} }

func (s Set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for word, left := range s {
			for ; left != 0; left &= left - 1 {
				if !yield(64*word + bits.TrailingZeros64(left)) {
					return
				}
			}
		}
	}
}

// A Relation has, for each event, those that it leads to. Its methods return new ones.
type Relation []Set

func (r Relation) mapped(row func(i int) Set) Relation {
	result := make(Relation, len(r))
	for i := range result {
		result[i] = row(i)
	}
	return result
}

// Or returns the union.
func (r Relation) Or(others ...Relation) Relation {
	return r.mapped(func(i int) Set {
		row := r[i]
		for _, other := range others {
			row = row.Or(other[i])
		}
		return row
	})
}

// And returns the intersection.
func (r Relation) And(other Relation) Relation {
	return r.mapped(func(i int) Set { return r[i].And(other[i]) })
}

// Minus returns the difference.
func (r Relation) Minus(other Relation) Relation {
	return r.mapped(func(i int) Set { return r[i].Minus(other[i]) })
}

// From keeps the pairs that start in the set.
func (r Relation) From(s Set) Relation {
	return r.mapped(func(i int) Set {
		if s.has(i) {
			return r[i]
		}
		return Set{}
	})
}

// To keeps the pairs that end in the set.
func (r Relation) To(s Set) Relation { return r.mapped(func(i int) Set { return r[i].And(s) }) }

// Then returns the composition, r ; other in cat: a step of this relation, and then one of the other.
func (r Relation) Then(other Relation) Relation {
	return r.mapped(func(i int) (row Set) {
		for via := range r[i].all() {
			row = row.Or(other[via])
		}
		return row
	})
}

// Maybe returns the reflexive closure, r? in cat.
func (r Relation) Maybe() Relation {
	return r.mapped(func(i int) Set {
		row := r[i]
		row.add(i)
		return row
	})
}

// Plus returns the transitive closure, r+ in cat.
func (r Relation) Plus() Relation {
	closure := r.Or()
	for via := range closure {
		for i := range closure {
			if closure[i].has(via) {
				closure[i] = closure[i].Or(closure[via])
			}
		}
	}
	return closure
}

// Irreflexive reports whether no event leads to itself in one step.
func (r Relation) Irreflexive() bool {
	for i, row := range r {
		if row.has(i) {
			return false
		}
	}
	return true
}

// Acyclic reports whether no event leads to itself in any number of steps.
func (r Relation) Acyclic() bool { return r.Plus().Irreflexive() }

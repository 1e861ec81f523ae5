package feature

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// A Sketch is a MinHash of a program's runs of opcodes. The share of places at which two
// sketches agree estimates the share of runs that their programs have in common.
type Sketch [64]uint32

const (
	runLength = 8
	// minOverlap is the share of runs from which two programs are near-duplicates.
	minOverlap = 0.5
	// Only sketches that agree on a whole band are compared, which keeps grouping linear.
	// At the threshold, one of the 21 bands agrees 94 times in 100.
	band = 3
)

func sketch(functions []*function) (s Sketch) {
	for i := range s {
		s[i] = math.MaxUint32
	}
	seen := map[uint64]bool{}
	for _, f := range functions {
		var run uint64 // one opcode in each byte
		for v := range f.instructions {
			run = run<<(64/runLength) | uint64(v.opcode)
			if seen[run] {
				continue
			}
			seen[run] = true
			hashes := rand.NewPCG(run, 0)
			for i := range s {
				s[i] = min(s[i], uint32(hashes.Uint64()))
			}
		}
	}
	return s
}

// overlap estimates the share of runs that two programs have in common.
func (s Sketch) overlap(other Sketch) (share float64) {
	for i := range s {
		share += count(s[i] == other[i]) / float64(len(s))
	}
	return share
}

// Families numbers the programs from zero, so that near-duplicates, and theirs in turn, have one number.
// The families are numbered in the order of their first members.
func Families(sketches []Sketch) []int {
	componentOf := make([]int, len(sketches))
	for component, members := range topo.ConnectedComponents(nearDuplicates(sketches)) {
		for _, member := range members {
			componentOf[member.ID()] = component
		}
	}
	// The components come in no fixed order.
	familyOf := map[int]int{}
	families := make([]int, len(sketches))
	for i, component := range componentOf {
		if _, seen := familyOf[component]; !seen {
			familyOf[component] = len(familyOf)
		}
		families[i] = familyOf[component]
	}
	return families
}

// nearDuplicates joins the sketches that overlap. It finds the candidates by locality-sensitive hashing.
func nearDuplicates(sketches []Sketch) *simple.UndirectedGraph {
	type key struct {
		start  int
		hashes [band]uint32
	}
	const maxCompared = 16 // in one bucket
	g := simple.NewUndirectedGraph()
	buckets := map[key][]int{}
	for i, s := range sketches {
		g.AddNode(simple.Node(i))
		for start := 0; start+band <= len(s); start += band {
			k := key{start: start, hashes: [band]uint32(s[start:])}
			bucket := buckets[k]
			for _, j := range bucket[max(0, len(bucket)-maxCompared):] {
				if s.overlap(sketches[j]) >= minOverlap {
					g.SetEdge(simple.Edge{F: simple.Node(i), T: simple.Node(j)})
				}
			}
			buckets[k] = append(bucket, i)
		}
	}
	return g
}

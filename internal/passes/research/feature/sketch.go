package feature

import (
	"math"
	"math/rand/v2"
)

// A Sketch is a MinHash of a program's runs of opcodes. The share of places at which two
// sketches agree estimates the share of runs that their programs have in common.
type Sketch [64]uint32

const (
	runLength = 8
	// alike is the share of runs from which two programs are near-duplicates.
	alike = 0.5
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

// Overlap estimates the share of runs that two programs have in common.
func (s Sketch) Overlap(other Sketch) (share float64) {
	for i := range s {
		share += count(s[i] == other[i]) / float64(len(s))
	}
	return share
}

// Families numbers the programs from zero, so that near-duplicates, and theirs in turn, have one number.
func Families(sketches []Sketch) []int {
	parent := make([]int, len(sketches))
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	type key struct {
		start  int
		hashes [band]uint32
	}
	const mostCompared = 16 // in one bucket
	buckets := map[key][]int{}
	for i, s := range sketches {
		parent[i] = i
		for start := 0; start+band <= len(s); start += band {
			k := key{start, [band]uint32(s[start:])}
			for _, j := range buckets[k][max(0, len(buckets[k])-mostCompared):] {
				if s.Overlap(sketches[j]) >= alike {
					a, b := root(i), root(j)
					parent[max(a, b)] = min(a, b)
				}
			}
			buckets[k] = append(buckets[k], i)
		}
	}
	families := make([]int, len(sketches))
	next := 0
	for i := range families {
		families[i] = families[root(i)]
		if root(i) == i {
			families[i] = next
			next += 1
		}
	}
	return families
}

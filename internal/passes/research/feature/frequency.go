package feature

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/irsift/irsift/internal/llvm"
)

// LLVM takes a loop to run 32 times when it knows no better, and never more than 4,096.
const loopWeight, mostTrips = 32, 4096

// estimateFrequencies guesses how often each block runs in one call, from the shape of the code alone.
func estimateFrequencies(f *function) {
	findLoops(f)
	chances := branchChances(f)
	// Each sweep settles the trips of one more level of loops, from the inside.
	const deepest = 4
	trips := map[*block]float64{}
	for range deepest + 1 {
		entering := map[*block]float64{f.blocks[0]: 1}
		returning := map[*block]float64{}
		for _, b := range f.blocks {
			b.frequency = entering[b] * max(1, trips[b])
			for i, next := range b.successors {
				if next.order > b.order {
					entering[next] += b.frequency * chances[b][i]
				} else {
					returning[next] += b.frequency * chances[b][i]
				}
			}
		}
		for header, flow := range returning {
			if flow > 0 {
				trips[header] = 1 / max(1.0/mostTrips, 1-flow/header.frequency)
			}
		}
		if len(returning) == 0 {
			break
		}
	}
}

func branchChances(f *function) map[*block][]float64 {
	chances := map[*block][]float64{}
	doomed := map[*block]bool{} // every way on from those is unreachable
	for _, b := range slices.Backward(f.blocks) {
		doomed[b] = b.terminator().opcode == llvm.Unreachable ||
			len(b.successors) > 0 && !slices.ContainsFunc(b.successors, func(next *block) bool { return !doomed[next] })
		for i, next := range b.successors {
			weight := b.hunch(i)
			if doomed[next] {
				weight = 1e-6
			} else if next.depth < b.depth {
				weight = 1.0 / (loopWeight - 1)
			}
			chances[b] = append(chances[b], weight)
		}
		floats.Scale(1/floats.Sum(chances[b]), chances[b])
	}
	return chances
}

// hunch weighs a successor of the block. A value is taken to be other than zero five times in eight.
func (b *block) hunch(successor int) float64 {
	if end := b.terminator(); end.opcode == llvm.Br && len(b.successors) == 2 {
		test := end.operands[0]
		if test.opcode == llvm.ICmp && test.last().isConstant() && test.last().number == 0 && llvm.Predicate(test.detail) == llvm.Equal+llvm.Predicate(successor) {
			return 3.0 / 5 // the way taken if it is zero
		}
	}
	return 1
}

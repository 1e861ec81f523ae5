package feature

// This file estimates block frequencies from static branch probabilities, as LLVM's BlockFrequencyInfo does.

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/irsift/irsift/internal/llvm"
)

// LLVM takes a loop to run 32 times when it knows no better, and never more than 4,096.
const (
	loopWeight = 32
	maxTrips   = 4096
)

// estimateFrequencies guesses how often each block runs in one call, from the shape of the code alone.
func estimateFrequencies(f *function) {
	findLoops(f)
	probabilities := branchProbabilities(f)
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
					entering[next] += b.frequency * probabilities[b][i]
				} else {
					returning[next] += b.frequency * probabilities[b][i]
				}
			}
		}
		for header, repeats := range returning {
			if repeats > 0 {
				trips[header] = 1 / max(1.0/maxTrips, 1-repeats/header.frequency)
			}
		}
		if len(returning) == 0 {
			break
		}
	}
}

func branchProbabilities(f *function) map[*block][]float64 {
	probabilities := map[*block][]float64{}
	deadEnd := map[*block]bool{} // every path from those ends in `unreachable`
	for _, b := range slices.Backward(f.blocks) {
		onlyDeadEnds := allMatch(b.successors, func(next *block) bool { return deadEnd[next] })
		deadEnd[b] = b.terminator().opcode == llvm.Unreachable || len(b.successors) > 0 && onlyDeadEnds
		for i, next := range b.successors {
			weight := b.zeroHeuristic(i)
			if deadEnd[next] {
				weight = 1e-6
			} else if next.depth < b.depth {
				weight = 1.0 / (loopWeight - 1)
			}
			probabilities[b] = append(probabilities[b], weight)
		}
		floats.Scale(1/floats.Sum(probabilities[b]), probabilities[b])
	}
	return probabilities
}

// zeroHeuristic weighs a successor of the block. A value is taken to be other than zero five times in eight.
func (b *block) zeroHeuristic(successor int) float64 {
	end := b.terminator()
	if end.opcode != llvm.Br || len(b.successors) != 2 || end.operands[0].opcode != llvm.ICmp {
		return 1
	}
	test := end.operands[0]
	comparesWithZero := test.last().isConstant() && test.last().number == 0
	// That is the first successor of an `eq`, and the second of an `ne`, which is the next predicate.
	takenIfZero := llvm.Predicate(test.detail) == llvm.Equal+llvm.Predicate(successor)
	if comparesWithZero && takenIfZero {
		return 3.0 / 5
	}
	return 1
}

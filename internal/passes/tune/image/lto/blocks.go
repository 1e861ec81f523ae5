package lto

import (
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/llvm"
)

// reorderBlocks puts a function's blocks in a reverse post-order that the seed picks. Zero leaves them as they are.
func reorderBlocks(fn llvm.Value, seed int) {
	if seed == 0 {
		return
	}
	random := rand.NewPCG(uint64(seed), 0) // whose numbers, unlike those of rand.Rand's methods, Go keeps the same
	var order []llvm.Block
	seen := map[llvm.Block]bool{}
	var visit func(llvm.Block)
	visit = func(block llvm.Block) {
		seen[block] = true
		targets := block.Targets()
		if random.Uint64()%2 == 0 {
			slices.Reverse(targets)
		}
		for _, target := range targets {
			if !seen[target] {
				visit(target)
			}
		}
		order = append(order, block)
	}
	visit(fn.Blocks()[0])
	slices.Reverse(order)
	for i := 1; i < len(order); i++ {
		order[i].MoveAfter(order[i-1])
	}
}

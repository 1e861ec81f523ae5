package reduce

import (
	"slices"

	"github.com/irsift/irsift/internal/mlir"
)

// dropBranch has a conditional branch always go one way. A construct can be unwrapped once it has only one block.
func dropBranch(op *mlir.Op) (changes []change) {
	if op.Name != "llvm.cond_br" && op.Name != "cf.cond_br" || len(op.Operands) > 1 {
		return nil
	}
	for _, target := range op.Successors {
		changes = append(changes, func() {
			op.Name = "llvm.br"
			op.Operands = nil
			op.Properties = nil
			op.Successors = []*mlir.Block{target}
			region := op.Block.Region
			for changed := true; changed; {
				changed = simplifyOneBlock(region)
			}
		})
	}
	return changes
}

func terminatorOf(block *mlir.Block) *mlir.Op { return block.Ops[len(block.Ops)-1] }

// simplifyOneBlock removes a block that nothing branches to, or joins one to the only block that leads to it.
// It reports whether there was any.
func simplifyOneBlock(region *mlir.Region) bool {
	for i := 1; i < len(region.Blocks); i++ {
		block := region.Blocks[i]
		var branches []*mlir.Op
		for _, other := range region.Blocks {
			if slices.Contains(terminatorOf(other).Successors, block) {
				branches = append(branches, terminatorOf(other))
			}
		}
		if len(branches) == 1 && len(branches[0].Operands) == 0 && branches[0].Block != block {
			for _, op := range slices.Clone(block.Ops) {
				op.MoveBefore(branches[0])
			}
			branches[0].Remove()
		} else if len(branches) > 0 {
			continue
		}
		region.Blocks = slices.Delete(region.Blocks, i, i+1)
		return true
	}
	return false
}

package feature

import "github.com/irsift/irsift/internal/llvm"

// controlFlow has counts of what passes over the control-flow graph look for.
type controlFlow struct {
	Blocks              float64
	ConditionalBranches float64
	SwitchCases         float64
	MergeableBlocks     float64 // the only successor of their only predecessor
	ForwardingBlocks    float64 // nothing but a jump
	SmallArms           float64 // of an if, that could become a select
	CriticalEdges       float64
	BranchesOnPhis      float64 // which jumps could be threaded through
	Phis                float64
}

func (c *controlFlow) add(b *block) {
	c.Blocks++
	end := b.terminator()
	effects := 0.0
	for _, v := range b.instructions[:len(b.instructions)-1] {
		effects += count(!v.isPure())
		c.Phis += count(v.opcode == llvm.Phi)
	}
	switch {
	case len(b.successors) > 1:
		c.ConditionalBranches++
		c.SwitchCases += count(end.opcode == llvm.Switch) * float64(len(b.successors)-1)
		for _, next := range b.successors {
			c.CriticalEdges += count(len(next.predecessors) > 1)
		}
		c.BranchesOnPhis += count(b.branchesOnPhi())
	case len(b.successors) == 0:
	case len(b.successors[0].predecessors) == 1:
		c.MergeableBlocks++
	default:
		c.ForwardingBlocks += count(len(b.instructions) == 1)
		c.SmallArms += count(len(b.predecessors) == 1 && effects == 0 && len(b.instructions) <= 3)
	}
}

// branchesOnPhi reports whether the block's condition is a phi, or compares one of the block's own.
func (b *block) branchesOnPhi() bool {
	condition := b.terminator().operands[0]
	if condition.opcode == llvm.ICmp {
		compared := condition.operands[0]
		return compared.opcode == llvm.Phi && compared.block == b
	}
	return condition.opcode == llvm.Phi
}

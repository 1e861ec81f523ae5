package feature

import "github.com/irsift/irsift/internal/llvm"

// flow has counts of what passes over the control-flow graph look for.
type flow struct {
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

func (c *flow) add(b *block) {
	c.Blocks++
	end, effects := b.terminator(), 0.0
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
		condition := end.operands[0]
		c.BranchesOnPhis += count(condition.opcode == llvm.Phi ||
			condition.opcode == llvm.ICmp && condition.operands[0].opcode == llvm.Phi && condition.operands[0].block == b)
	case len(b.successors) == 0:
	case len(b.successors[0].predecessors) == 1:
		c.MergeableBlocks++
	default:
		c.ForwardingBlocks += count(len(b.instructions) == 1)
		c.SmallArms += count(len(b.predecessors) == 1 && effects == 0 && len(b.instructions) <= 3)
	}
}

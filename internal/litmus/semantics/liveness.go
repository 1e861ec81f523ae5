package semantics

import (
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/mlir"
)

// This file finds the registers that a function will still read. Two threads that differ only in
// the others have the same future, which is how a spin is noticed early, and executions merge at a barrier.

type valueSet map[*mlir.Value]bool

// liveness is that of a function's values and promoted variables. Its methods allow nil, for which nothing is known.
type liveness struct {
	compiler *compiler
	body     *mlir.Region
	atStart  map[*mlir.Block]valueSet // nil until it is first needed
}

// A liveSet is the registers that are live at one place. It is worked out only if a thread asks.
type liveSet struct {
	compute func() valueSet
	of      *compiler
	list    []register
}

func (s *liveSet) registers() []register {
	if s.compute != nil {
		s.list = s.of.regs(slices.Collect(maps.Keys(s.compute())))
		slices.Sort(s.list)
		s.compute = nil
	}
	return s.list
}

// newLiveness returns nil if the body has nested regions, whose operations keep registers of their own.
func newLiveness(c *compiler, body *mlir.Region) *liveness {
	for op := range body.Op.All() {
		if op != body.Op && len(op.Regions) > 0 {
			return nil
		}
	}
	return &liveness{compiler: c, body: body}
}

// atStartOf includes the block's arguments.
func (l *liveness) atStartOf(block *mlir.Block) *liveSet {
	if l == nil || block == nil {
		return nil
	}
	return &liveSet{of: l.compiler, compute: func() valueSet { return l.before(block, 0) }}
}

func (l *liveness) after(op *mlir.Op) *liveSet {
	if l == nil {
		return nil
	}
	return &liveSet{of: l.compiler, compute: func() valueSet {
		live := l.before(op.Block, min(slices.Index(op.Block.Ops, op)+1, len(op.Block.Ops)-1))
		for _, result := range op.Results {
			delete(live, result)
		}
		return live
	}}
}

// before returns what is live before a block's operation.
func (l *liveness) before(block *mlir.Block, first int) valueSet {
	if l.atStart == nil {
		l.solve()
	}
	live := valueSet{}
	for _, next := range block.Ops[len(block.Ops)-1].Successors {
		for v := range l.atStart[next] {
			if !slices.Contains(next.Args, v) {
				live[v] = true
			}
		}
	}
	for _, op := range slices.Backward(block.Ops[first:]) {
		l.stepBack(op, live)
	}
	return live
}

func (l *liveness) stepBack(op *mlir.Op, live valueSet) {
	for _, result := range op.Results {
		delete(live, result)
	}
	for i, operand := range op.Operands {
		isConstant := operand.Def != nil && len(operand.Def.Operands) == 0 && isPure(operand.Def)
		switch {
		case l.compiler.promoted[operand] && op.Name == "llvm.store" && i == 1:
			delete(live, operand)
		case l.compiler.promoted[operand] && op.Name != "llvm.load", isConstant:
		default:
			live[operand] = true
		}
	}
}

func (l *liveness) solve() {
	l.atStart = map[*mlir.Block]valueSet{}
	for changed := true; changed; {
		changed = false
		for _, block := range slices.Backward(l.body.Blocks) {
			live := l.before(block, 0)
			changed = changed || len(live) != len(l.atStart[block])
			l.atStart[block] = live
		}
	}
}

// noteLive records what is live where the last instruction leaves a thread.
func (c *compiler) noteLive(live *liveSet) {
	if c.liveAt == nil {
		c.liveAt = map[int]*liveSet{}
	}
	c.liveAt[len(c.code)] = live
}

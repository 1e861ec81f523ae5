package feature

// This file finds natural loops from back edges, and counts what loop passes would do to them.

import (
	"maps"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/llvm"
)

type loop struct {
	header  *block
	latches []*block
	has     map[*block]bool
	blocks  []*block // in the function's order
	exits   []*block // outside it
}

// findLoops also gives each block its depth.
func findLoops(f *function) (found []*loop) {
	for _, b := range f.blocks {
		b.depth = 0
	}
	for _, header := range f.blocks {
		l := &loop{header: header}
		for _, b := range header.predecessors {
			if header.dominates(b) {
				l.latches = append(l.latches, b)
			}
		}
		if len(l.latches) == 0 {
			continue
		}
		l.has = closure(l.latches, func(b *block) []*block {
			if b == header {
				return nil
			}
			return b.predecessors
		})
		l.blocks = slices.SortedFunc(maps.Keys(l.has), func(a, b *block) int { return a.order - b.order })
		for _, b := range l.blocks {
			b.depth++
			for _, next := range b.successors {
				if !l.has[next] && !slices.Contains(l.exits, next) {
					l.exits = append(l.exits, next)
				}
			}
		}
		found = append(found, l)
	}
	return found
}

func (l *loop) isOutside(b *block) bool { return !l.has[b] }

func (l *loop) exitsAt(b *block) bool { return slices.ContainsFunc(b.successors, l.isOutside) }

// trips returns how often the loop runs if it counts between constants, and else zero.
func (l *loop) trips() float64 {
	for _, b := range []*block{l.header, l.latches[0]} {
		end := b.terminator()
		if end.opcode != llvm.Br || !l.exitsAt(b) || end.operands[0].opcode != llvm.ICmp {
			continue
		}
		test := end.operands[0]
		bound := test.last()
		start, step := l.inductionVariable(test.operands[0])
		if step != 0 && bound.kind == llvm.ConstantIntValue {
			return math.Abs(float64(bound.number-start) / float64(step))
		}
	}
	return 0
}

// inductionVariable returns a step of zero unless the value starts at a constant and changes by a constant.
func (l *loop) inductionVariable(v *value) (start, step int64) {
	for v.isCast() || v.opcode == llvm.Add && v.last().isConstant() {
		v = v.operands[0]
	}
	if v.opcode != llvm.Phi || v.block != l.header || len(v.operands) != 2 {
		return 0, 0
	}
	first, next := v.operands[0], v.operands[1]
	if next.isConstant() {
		first, next = next, first
	}
	for next.isCast() {
		next = next.operands[0]
	}
	if first.kind != llvm.ConstantIntValue || next.opcode != llvm.Add {
		return 0, 0
	}
	return first.number, next.last().number
}

// loops has counts of loops, and of the instructions that loop passes would add, move or delete.
type loops struct {
	Loops, Innermost                      float64
	Inside, InsideInnermost, InsideNested float64
	ExtraExits                            float64
	MissingBlocks                         float64 // preheaders, single latches and exits of their own
	MissingPhis                           float64 // one at each exit for a value that is used after the loop
	Unrotated                             float64
	UnrotatedHeaders                      float64 // which rotation copies
	Invariant                             float64
	InvariantSlotLoads                    float64
	CarriedSlotAccesses                   float64
	SunkStores                            float64 // one at each exit for a slot that the loop writes
	WideningCasts                         float64
	Counted                               float64
	UnrollGrowth                          float64 // from unrolling the small counted ones
	WithoutEffects                        float64
	Straight                              float64 // in innermost loops that could be vectorised: no call, no branch
	StraightAndRotated                    float64
}

func (c *loops) add(f *function) {
	for _, l := range findLoops(f) {
		c.addShape(l)
		c.addBody(l)
	}
}

func (c *loops) addShape(l *loop) {
	c.Loops++
	entries := len(l.header.predecessors) - len(l.latches)
	enteredFromBranch := l.header.dominator != nil && len(l.header.dominator.successors) > 1
	c.MissingBlocks += count(len(l.latches) > 1)
	c.MissingBlocks += count(entries > 1 || enteredFromBranch)
	for _, exit := range l.exits {
		c.MissingBlocks += count(slices.ContainsFunc(exit.predecessors, l.isOutside))
	}
	c.ExtraExits += float64(max(0, len(l.exits)-1))
	if l.exitsAt(l.header) && !l.exitsAt(l.latches[0]) {
		c.Unrotated++
		c.UnrotatedHeaders += float64(len(l.header.instructions))
	}
}

// body sums up the instructions of a loop.
type body struct {
	size, work, calls, stores, branches float64
	innermost                           bool
	written                             map[*slot]bool
}

func (l *loop) body() body {
	b := body{innermost: true, written: map[*slot]bool{}}
	for _, block := range l.blocks {
		b.innermost = b.innermost && block.depth == l.header.depth
		b.branches += count(len(block.successors) > 1)
		for _, v := range block.instructions {
			b.size++
			b.work += count(v.opcode != llvm.Phi && v.opcode != llvm.Br)
			b.calls += count(v.isCall())
			b.stores += count(v.opcode == llvm.Store)
			if v.opcode == llvm.Store && v.usesSlot() {
				b.written[v.last().slot] = true
			}
		}
	}
	return b
}

func (c *loops) addBody(l *loop) {
	b := l.body()
	c.Inside += b.size * count(l.header.depth == 1)
	c.InsideNested += b.size * count(l.header.depth == 2)
	c.WithoutEffects += b.size * count(b.calls+b.stores == 0)
	c.SunkStores += float64(len(b.written) * len(l.exits))
	c.addMovable(l, b)
	if !b.innermost {
		return
	}
	c.Innermost++
	c.InsideInnermost += b.size
	if b.calls == 0 && b.branches == 1 {
		c.Straight += b.work
		c.StraightAndRotated += b.work * count(l.exitsAt(l.latches[0]))
	}
	const unrollLimit = 200 // instructions; about LLVM's own
	if trips := l.trips(); trips > 0 {
		c.Counted++
		unrolled := trips * max(0, b.work-2) // without the increment and the comparison
		if unrolled <= unrollLimit {
			c.UnrollGrowth += unrolled - b.work
		}
	}
}

func (c *loops) addMovable(l *loop, b body) {
	invariant := map[*value]bool{}
	varies := func(v *value) bool { return l.has[v.block] && !invariant[v] }
	needsExitPhi := func(user *value) bool {
		isExitPhi := user.opcode == llvm.Phi && !slices.ContainsFunc(user.incoming, l.isOutside)
		return l.isOutside(user.block) && !isExitPhi
	}
	for _, block := range l.blocks {
		for _, v := range block.instructions {
			unwritten := v.opcode == llvm.Load && v.usesSlot() && !b.written[v.last().slot]
			invariant[v] = unwritten || v.isPure() && !slices.ContainsFunc(v.operands, varies)
			if block.depth == l.header.depth {
				c.InvariantSlotLoads += count(unwritten)
				c.Invariant += count(invariant[v] && !unwritten)
				c.CarriedSlotAccesses += count(v.usesSlot() && !unwritten)
				c.WideningCasts += count(v.opcode == llvm.SExt || v.opcode == llvm.ZExt)
			}
			if slices.ContainsFunc(v.users, needsExitPhi) {
				for _, exit := range l.exits {
					c.MissingPhis += count(slices.ContainsFunc(exit.predecessors, block.dominates))
				}
			}
		}
	}
}

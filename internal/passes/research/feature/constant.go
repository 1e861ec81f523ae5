package feature

// This file propagates constants and prunes branches, as SCCP does, and counts what that would remove.

import (
	"cmp"
	"slices"

	"github.com/irsift/irsift/internal/llvm"
)

// A constant is an integer, or some other value that is known before the program runs.
type constant struct {
	number    int64
	isInteger bool
}

type edge struct{ from, to *block }

// A propagation has the instructions of a function that are constant, and the blocks that can then be reached.
type propagation struct {
	known   map[*value]constant
	live    map[*block]bool
	taken   map[edge]bool
	varying map[*value]bool // phis that a loop has been seen to change
}

// propagate takes the arguments of a call, if it is for one. It assumes that a loop changes
// nothing, and goes back to its header when that proves wrong.
func propagate(f *function, arguments []*value) propagation {
	p := propagation{
		known:   map[*value]constant{},
		live:    map[*block]bool{f.blocks[0]: true},
		taken:   map[edge]bool{},
		varying: map[*value]bool{},
	}
	for i, argument := range arguments[:min(len(arguments), len(f.params))] {
		if k, known := p.of(argument); known {
			p.known[f.params[i]] = k
		}
	}
	for next := 0; next < len(f.blocks); {
		b := f.blocks[next]
		next++
		if !p.live[b] {
			continue
		}
		for _, v := range b.instructions {
			if k, known := p.evaluate(v); known && !p.varying[v] {
				p.known[v] = k
			} else {
				delete(p.known, v)
			}
		}
		for _, target := range p.targets(b) {
			p.live[target] = true
			p.taken[edge{from: b, to: target}] = true
			if target.order < next && p.markVaryingPhis(target) {
				next = target.order
			}
		}
	}
	return p
}

// markVaryingPhis finds the phis of the header that were wrongly taken for constants, and reports whether there is one.
func (p propagation) markVaryingPhis(header *block) (wrong bool) {
	for _, v := range header.instructions {
		assumed, known := p.known[v]
		if !known || v.opcode != llvm.Phi || p.varying[v] {
			continue
		}
		if k, still := p.evaluate(v); !still || k != assumed {
			p.varying[v] = true
			wrong = true
		}
	}
	return wrong
}

func (p propagation) of(v *value) (constant, bool) {
	if v.isConstant() {
		return constant{number: v.number, isInteger: v.kind == llvm.ConstantIntValue}, true
	}
	k, known := p.known[v]
	return k, known
}

func (p propagation) isKnown(v *value) bool {
	_, known := p.of(v)
	return known
}

func (p propagation) is(v *value, k constant) bool {
	actual, known := p.of(v)
	return known && actual == k
}

// folds reports whether the instruction is constant, or is a branch that always goes one way.
func (p propagation) folds(v *value) bool {
	if v.opcode == llvm.Br || v.opcode == llvm.Switch {
		return len(p.targets(v.block)) < len(v.block.successors)
	}
	_, known := p.known[v]
	return known
}

// targets returns the successors that the block can branch to.
func (p propagation) targets(b *block) []*block {
	end := b.terminator()
	if len(b.successors) < 2 || end.opcode != llvm.Br && end.opcode != llvm.Switch {
		return b.successors
	}
	switch k, known := p.of(end.operands[0]); {
	case !known:
		return b.successors
	case end.opcode == llvm.Br && k.isInteger && k.number == 0:
		return b.successors[1:]
	default:
		// The first successor is the default of a switch, and the true side of a br.
		taken := 1 + slices.Index(end.cases, k.number)
		return b.successors[taken : taken+1]
	}
}

func (p propagation) evaluate(v *value) (result constant, known bool) {
	if v.opcode == llvm.Phi {
		return p.evaluatePhi(v)
	}
	if v.opcode == llvm.And || v.opcode == llvm.Mul {
		zero := constant{number: 0, isInteger: true}
		if p.is(v.operands[0], zero) || p.is(v.last(), zero) {
			return zero, true
		}
	}
	if !v.isPure() || !allMatch(v.operands, p.isKnown) {
		return result, false
	}
	a, _ := p.of(v.operands[0])
	b, _ := p.of(v.last())
	if !a.isInteger || !b.isInteger {
		return constant{}, true
	}
	number, isInteger := compute(v, a.number, b.number)
	spare := 64 - min(64, v.bits)
	return constant{number: number << spare >> spare, isInteger: isInteger}, true
}

// evaluatePhi finds a constant if all the edges that are taken bring the same one.
func (p propagation) evaluatePhi(phi *value) (result constant, known bool) {
	for i, from := range phi.incoming {
		if phi.operands[i] == phi || !p.taken[edge{from: from, to: phi.block}] {
			continue
		}
		k, isConstant := p.of(phi.operands[i])
		mayDiffer := known && (k != result || !k.isInteger)
		if !isConstant || mayDiffer {
			return result, false
		}
		result = k
		known = true
	}
	return result, known
}

// compute takes integers with their signs extended.
func compute(v *value, a, b int64) (result int64, isInteger bool) {
	unsigned := func() uint64 {
		spare := 64 - min(64, cmp.Or(v.operands[0].bits, 64))
		return uint64(a) << spare >> spare
	}
	switch v.opcode {
	case llvm.Add:
		return a + b, true
	case llvm.Sub:
		return a - b, true
	case llvm.Mul:
		return a * b, true
	case llvm.And:
		return a & b, true
	case llvm.Or:
		return a | b, true
	case llvm.Xor:
		return a ^ b, true
	case llvm.Shl:
		return a << (b & 63), true
	case llvm.AShr:
		return a >> (b & 63), true
	case llvm.LShr:
		return int64(unsigned() >> (b & 63)), true
	case llvm.Trunc, llvm.SExt:
		return a, true
	case llvm.ZExt:
		return int64(unsigned()), true
	case llvm.ICmp:
		// In the order of LLVM's predicates.
		ua, ub := uint64(a), uint64(b)
		holds := [...]bool{a == b, a != b, ua > ub, ua >= ub, ua < ub, ua <= ub, a > b, a >= b, a < b, a <= b}
		return int64(count(holds[llvm.Predicate(v.detail)-llvm.Equal])), true
	}
	return 0, false
}

// constants has counts of what propagating constants would remove.
type constants struct {
	Foldable, FoldableBranches float64
	Behind                     float64 // instructions that those branches never lead to
	BehindLiterals             float64 // the same, for branches on a constant as it stands
}

func (c *constants) add(f *function) {
	folded := propagate(f, nil)
	literal := closure(f.blocks[:1], propagation{}.targets)
	for v := range f.instructions {
		c.Behind += count(!folded.live[v.block])
		c.BehindLiterals += count(!literal[v.block])
		if folded.live[v.block] && folded.folds(v) {
			c.Foldable++
			c.FoldableBranches += count(v == v.block.terminator())
		}
	}
}

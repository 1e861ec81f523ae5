package feature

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

// A folding has the instructions of a function that are constant, and the blocks that can then be reached.
type folding struct {
	known   map[*value]constant
	live    map[*block]bool
	taken   map[[2]*block]bool
	varying map[*value]bool // phis that a loop has been seen to change
}

// fold takes the arguments of a call, if it is for one. It assumes that a loop changes
// nothing, and goes back to its header when that proves wrong.
func fold(f *function, arguments []*value) folding {
	c := folding{map[*value]constant{}, map[*block]bool{f.blocks[0]: true}, map[[2]*block]bool{}, map[*value]bool{}}
	for i, argument := range arguments[:min(len(arguments), len(f.params))] {
		if k, known := c.of(argument); known {
			c.known[f.params[i]] = k
		}
	}
	for next := 0; next < len(f.blocks); {
		b := f.blocks[next]
		next++
		if !c.live[b] {
			continue
		}
		for _, v := range b.instructions {
			if k, known := c.evaluate(v); known && !c.varying[v] {
				c.known[v] = k
			} else {
				delete(c.known, v)
			}
		}
		for _, target := range c.targets(b) {
			c.live[target] = true
			c.taken[[2]*block{b, target}] = true
			if target.order < next && c.doubt(target) {
				next = target.order
			}
		}
	}
	return c
}

// doubt reports whether a phi of the header was wrongly taken for a constant.
func (c folding) doubt(header *block) (wrong bool) {
	for _, v := range header.instructions {
		if assumed, known := c.known[v]; known && v.opcode == llvm.Phi && !c.varying[v] {
			if k, still := c.evaluate(v); !still || k != assumed {
				c.varying[v] = true
				wrong = true
			}
		}
	}
	return wrong
}

func (c folding) of(v *value) (constant, bool) {
	if v.isConstant() {
		return constant{v.number, v.kind == llvm.ConstantIntValue}, true
	}
	k, known := c.known[v]
	return k, known
}

func (c folding) is(v *value, k constant) bool {
	actual, known := c.of(v)
	return known && actual == k
}

// folds reports whether the instruction goes, or is a branch that always goes one way.
func (c folding) folds(v *value) bool {
	if v.opcode == llvm.Br || v.opcode == llvm.Switch {
		return len(c.targets(v.block)) < len(v.block.successors)
	}
	_, known := c.known[v]
	return known
}

func (c folding) targets(b *block) []*block {
	end := b.terminator()
	if len(b.successors) < 2 || end.opcode != llvm.Br && end.opcode != llvm.Switch {
		return b.successors
	}
	switch k, known := c.of(end.operands[0]); {
	case !known:
		return b.successors
	case end.opcode == llvm.Br && k.isInteger && k.number == 0:
		return b.successors[1:]
	default:
		return b.successors[1+slices.Index(end.cases, k.number):][:1]
	}
}

func (c folding) evaluate(v *value) (result constant, known bool) {
	if v.opcode == llvm.Phi {
		for i, from := range v.incoming {
			if v.operands[i] == v || !c.taken[[2]*block{from, v.block}] {
				continue
			}
			k, isConstant := c.of(v.operands[i])
			if !isConstant || known && (k != result || !k.isInteger) {
				return result, false
			}
			result = k
			known = true
		}
		return result, known
	}
	if v.opcode == llvm.And || v.opcode == llvm.Mul {
		if zero := (constant{0, true}); c.is(v.operands[0], zero) || c.is(v.last(), zero) {
			return zero, true
		}
	}
	if !v.isPure() || slices.ContainsFunc(v.operands, func(operand *value) bool { _, known := c.of(operand); return !known }) {
		return result, false
	}
	a, _ := c.of(v.operands[0])
	b, _ := c.of(v.last())
	if !a.isInteger || !b.isInteger {
		return constant{}, true
	}
	number, isInteger := compute(v, a.number, b.number)
	spare := 64 - min(64, v.bits)
	return constant{number << spare >> spare, isInteger}, true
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
	folded := fold(f, nil)
	literal := closure(f.blocks[:1], folding{}.targets)
	for v := range f.instructions {
		c.Behind += count(!folded.live[v.block])
		c.BehindLiterals += count(!literal[v.block])
		if folded.live[v.block] && folded.folds(v) {
			c.Foldable++
			c.FoldableBranches += count(v == v.block.terminator())
		}
	}
}

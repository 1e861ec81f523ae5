package feature

// This file finds redundant instructions by value numbering, as EarlyCSE and GVN do.

import (
	"cmp"
	"slices"

	"github.com/irsift/irsift/internal/llvm"
)

// redundancy has counts of instructions that need not be there. They are
// estimates: different addresses are taken to be different places.
type redundancy struct {
	RepeatedLoads       float64 // with no write and no join since an access to the address
	ForwardableLoads    float64 // with no call since one, in the same block
	UnclobberedLoads    float64 // with no call and no join since one
	DominatedLoads      float64 // with one on every path to them
	RepeatedExpressions float64
	RepeatedAddresses   float64
	Identities          float64 // such as x + 0, or an offset of zero
	CastsOfCasts        float64
	ComparedCasts       float64
	NestedOffsets       float64
	NestedArithmetic    float64 // such as (x + 1) + 2
	Unused              float64
	Total               float64
}

// A numbering finds the instructions of a function that repeat an earlier one.
type numbering struct {
	*redundancy
	same        map[*value]*value // an earlier value that an instruction equals
	computed    map[expression][]*value
	accessed    map[*value][]*value   // by address
	generations map[*value]generation // just after each access
}

type expression struct {
	opcode   llvm.Opcode
	detail   uintptr
	operands [3]*value
}

// A generation names the last write, and the last call, on the way to an instruction. A join counts as both.
type generation struct{ write, call int }

func (c *redundancy) add(f *function) {
	n := numbering{
		redundancy:  c,
		same:        map[*value]*value{},
		computed:    map[expression][]*value{},
		accessed:    map[*value][]*value{},
		generations: map[*value]generation{},
	}
	ends := map[*block]generation{}
	clock := 0
	for _, b := range f.blocks {
		clock++
		now := generation{write: clock, call: clock}
		if len(b.predecessors) == 1 {
			now = ends[b.predecessors[0]]
		}
		for _, v := range b.instructions {
			clock++
			switch {
			case v.opcode == llvm.Store:
				now.write = clock
				n.access(v, now)
			case v.opcode == llvm.Load:
				n.access(v, now)
			case v.isCall():
				now = generation{write: clock, call: clock}
			case v.isPure():
				n.compute(v)
			}
		}
		ends[b] = now
	}
	unused := countUnused(f)
	c.Unused += unused
	c.Total += unused
}

func (n numbering) leader(v *value) *value { return cmp.Or(n.same[v], v) }

// dominating returns the latest of the candidates that is on every path to the instruction, or nil.
func dominating(candidates []*value, v *value) *value {
	const maxTried = 16
	for _, earlier := range slices.Backward(candidates[max(0, len(candidates)-maxTried):]) {
		if earlier.block.dominates(v.block) {
			return earlier
		}
	}
	return nil
}

func (n numbering) access(v *value, now generation) {
	address := n.leader(v.last())
	earlier := dominating(n.accessed[address], v)
	n.accessed[address] = append(n.accessed[address], v)
	n.generations[v] = now
	if v.opcode == llvm.Store || v.volatile || earlier == nil {
		return
	}
	n.DominatedLoads++
	if n.generations[earlier].call != now.call {
		return
	}
	n.UnclobberedLoads++
	n.Total++
	n.ForwardableLoads += count(earlier.block == v.block)
	n.RepeatedLoads += count(n.generations[earlier] == now)
	n.same[v] = n.leader(earlier)
	if earlier.opcode == llvm.Store {
		n.same[v] = n.leader(earlier.operands[0])
	}
}

func (n numbering) compute(v *value) {
	key := expression{opcode: v.opcode, detail: v.detail}
	for i, operand := range v.operands[:min(len(v.operands), len(key.operands))] {
		key.operands[i] = n.leader(operand)
	}
	first := key.operands[0]
	last := n.leader(v.last())
	switch earlier := dominating(n.computed[key], v); {
	case isIdentity(v, last):
		n.same[v] = first
		n.Identities++
		n.Total++
	case earlier != nil && len(v.operands) <= len(key.operands):
		n.same[v] = earlier
		n.RepeatedExpressions++
		n.RepeatedAddresses += count(v.opcode == llvm.GEP)
		n.Total++
	default:
		n.computed[key] = append(n.computed[key], v)
		n.CastsOfCasts += count(v.isCast() && first.isCast())
		n.ComparedCasts += count(v.opcode == llvm.ICmp && first.isCast())
		n.NestedOffsets += count(v.opcode == llvm.GEP && first.opcode == llvm.GEP)
		sameOperator := v.opcode <= llvm.Xor && first.opcode == v.opcode
		n.NestedArithmetic += count(sameOperator && last.isConstant() && first.last().isConstant())
	}
}

func isIdentity(v, last *value) bool {
	switch v.opcode {
	case llvm.GEP:
		return allMatch(v.operands[1:], func(index *value) bool { return index.isNumber(0) })
	case llvm.Add, llvm.Sub, llvm.Or, llvm.Xor, llvm.Shl, llvm.LShr, llvm.AShr:
		return last.isNumber(0)
	case llvm.Mul, llvm.UDiv, llvm.SDiv:
		return last.isNumber(1)
	}
	return false
}

// countUnused counts the instructions that no effect depends on.
func countUnused(f *function) (unused float64) {
	used := map[*value]bool{}
	var use func(*value)
	use = func(v *value) {
		if !used[v] && v.isInstruction() {
			used[v] = true
			for _, operand := range v.operands {
				use(operand)
			}
		}
	}
	for v := range f.instructions {
		plainLoad := v.opcode == llvm.Load && !v.volatile
		removable := v.isPure() || plainLoad || v.opcode == llvm.Phi || v.opcode == llvm.Alloca
		if !removable {
			use(v)
		}
	}
	for v := range f.instructions {
		unused += count(!used[v])
	}
	return unused
}

package instrument

import (
	"cmp"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
)

// The 65,536 features are shared out so. Below these numbers nothing collides.
const (
	maxEdges       = 1 << 15
	maxAccesses    = 3 << 13
	maxComparisons = 1 << 13
)

// sharedEdges is how many features are left to the blocks of a kernel that has too many for one each.
const sharedEdges = 1 << 10

// numberEdges gives each block a feature, and lists the lines in it. With critical
// edges split, the blocks' counts determine the edges'.
func (p *pass) numberEdges(functions []llvm.Value) map[llvm.Block]int {
	const ownEdges = maxEdges - sharedEdges
	edges := map[llvm.Block]int{}
	lines := map[abi.Frame][]int{}
	for _, fn := range functions {
		for _, block := range fn.Blocks() {
			edge := len(edges)
			if edge >= ownEdges {
				edge = ownEdges + edge%sharedEdges
			}
			edges[block] = edge
			for _, line := range p.linesOf(block) {
				known := lines[line]
				// A shared feature does not tell which of its blocks ran.
				if edge < ownEdges && (len(known) == 0 || known[len(known)-1] != edge) {
					known = append(known, edge)
				}
				lines[line] = known
			}
		}
	}
	p.kernel.Edges = min(len(edges), maxEdges)
	for frame, edges := range lines {
		p.kernel.Lines = append(p.kernel.Lines, abi.Line{File: frame.File, Line: frame.Line, Edges: edges})
	}
	slices.SortFunc(p.kernel.Lines, func(a, b abi.Line) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return edges
}

// linesOf returns the lines that have run if a case has entered the block, and then finished.
func (p *pass) linesOf(block llvm.Block) (lines []abi.Frame) {
	for _, instruction := range block.Instructions() {
		if instruction.Opcode() == llvm.Phi {
			continue // which may have the line of an assignment on a path that was not taken
		}
		for _, frame := range p.chain(p.Location(instruction)) {
			frame.Function = ""
			lines = append(lines, frame)
		}
	}
	return lines
}

// dropFatalLines forgets the lines that only lead to a failed assertion or a trap.
// No case can run them and finish, so they are not there to be reached.
func (p *pass) dropFatalLines(edges map[llvm.Block]int) {
	stop := p.module.Function("irsift_stop_if")
	if stop == 0 {
		return
	}
	fatal := make([]bool, p.kernel.Edges)
	for _, call := range stop.Users() {
		if condition, constant := call.Operand(0).Int(); constant && condition != 0 {
			fatal[edges[call.Block()]] = true
		}
	}
	p.kernel.Lines = slices.DeleteFunc(p.kernel.Lines, func(line abi.Line) bool {
		return len(line.Edges) > 0 && !slices.ContainsFunc(line.Edges, func(edge int) bool { return !fatal[edge] })
	})
}

func (p *pass) accessFeature() int {
	p.accesses++
	return p.kernel.Edges + (p.accesses-1)%maxAccesses
}

// inputComparisons returns the comparisons and switches that a case's values reach.
func (p *pass) inputComparisons(functions []llvm.Value) (comparisons []llvm.Value) {
	for _, fn := range functions {
		reached := map[llvm.Value]bool{}
		instructions := fn.Instructions()
		frontier := append(fn.Params(), slices.DeleteFunc(slices.Clone(instructions), func(v llvm.Value) bool { return v.Opcode() != llvm.Load })...)
		for len(frontier) > 0 {
			last := frontier[len(frontier)-1]
			frontier = frontier[:len(frontier)-1]
			if !reached[last] {
				reached[last], frontier = true, append(frontier, last.Users()...)
			}
		}
		for _, v := range instructions {
			if opcode := v.Opcode(); reached[v] && (opcode == llvm.ICmp || opcode == llvm.FCmp || opcode == llvm.Switch) && p.operandType(v) != nil {
				comparisons = append(comparisons, v)
			}
		}
	}
	return comparisons
}

// operandType returns the type that is compared, if a mutator could use its values.
func (p *pass) operandType(comparison llvm.Value) *abi.Type {
	switch t := comparison.Operand(0).Type(); {
	case t.Kind() == llvm.FloatKind || t.Kind() == llvm.DoubleKind:
		return abi.Scalar(abi.Float, "", int(p.module.SizeOf(t)))
	case t.Kind() == llvm.IntegerKind && t.Bits() >= 8 && t.Bits() <= 64:
		return abi.Scalar(abi.Signed, "", int(p.module.SizeOf(t)))
	default:
		return nil
	}
}

func (p *pass) addFeedback(functions []llvm.Value, edges map[llvm.Block]int, comparisons []llvm.Value) {
	for _, comparison := range comparisons {
		others := []llvm.Value{comparison.Operand(1)}
		equality := 0
		if comparison.Opcode() == llvm.Switch {
			others = comparison.Cases()
			equality = 1
		} else if comparison.Opcode() == llvm.ICmp && comparison.Predicate() <= llvm.NotEqual {
			equality = 1
		}
		p.b.Before(comparison)
		for _, other := range others[:min(len(others), maxComparisons-len(p.kernel.Comparisons))] {
			p.hook("compare", p.Void(), p.word(len(p.kernel.Comparisons)), p.word(equality), p.bits(comparison.Operand(0)), p.bits(other))
			p.kernel.Comparisons = append(p.kernel.Comparisons, p.operandType(comparison))
		}
	}
	for _, fn := range functions {
		for _, block := range fn.Blocks() {
			p.b.Before(block.Body())
			p.hook("edge", p.Void(), p.word(edges[block]))
		}
		p.meterLoops(fn)
	}
	p.dropFatalLines(edges)
	for i, block := range p.siteBlocks {
		p.kernel.Sites[i].Edge = edges[block]
	}
	p.kernel.Features = p.kernel.Edges + min(p.accesses, maxAccesses) + len(p.kernel.Comparisons)
}

// meterLoops makes each back edge use fuel. Every cycle has an edge to a block
// that a depth-first search has not left yet.
func (p *pass) meterLoops(fn llvm.Value) {
	open := map[llvm.Block]bool{}
	seen := map[llvm.Block]bool{}
	var visit func(llvm.Block)
	visit = func(block llvm.Block) {
		open[block] = true
		seen[block] = true
		for _, target := range block.Targets() {
			if open[target] {
				p.b.Before(block.Terminator())
				p.hook("loop", p.Void(), p.word(p.site(target.Terminator(), "loop", 0)))
			} else if !seen[target] {
				visit(target)
			}
		}
		open[block] = false
	}
	visit(fn.Blocks()[0])
}

package vectorise

// Divergence analysis, as in LLVM's UniformityAnalysis. A value is varying if an operand is. So is a phi where lanes
// meet again after a varying branch, or after a loop that they may leave in different iterations.

import (
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

type divergence struct {
	*graph
	varying map[llvm.Value]bool
	queue   []llvm.Value
}

// findVarying returns the varying instructions, and marks the joins.
func findVarying(g *graph) map[llvm.Value]bool {
	d := &divergence{graph: g, varying: map[llvm.Value]bool{}}
	for _, n := range g.nodes {
		for _, v := range n.instructions {
			if differsByLane(v) {
				d.mark(v)
			}
			if hookOf(v) == "local" {
				d.markAccessesTo(v)
			}
		}
	}
	for len(d.queue) > 0 {
		v := d.queue[0]
		d.queue = d.queue[1:]
		if n := g.nodeOf[v.Block()]; n != nil && v.Opcode() == llvm.Br {
			d.followBranch(n)
		}
		if hookOf(v) == "barrier" { // whose result is a count of all the votes
			continue
		}
		for _, user := range v.Users() {
			d.mark(user)
		}
	}
	for v := range d.varying {
		if hookOf(v) == "barrier" {
			delete(d.varying, v)
		}
	}
	return d.varying
}

// differsByLane reports whether an instruction is varying whatever its operands are.
func differsByLane(v llvm.Value) bool {
	switch hookOf(v) {
	case "special":
		return device.SpecialRegister(constant(v.Operand(0))) <= device.RegTidZ
	case "lane", "warp", "take":
		return true
	default:
		return isAccess(v) && isStrong(v)
	}
}

// markAccessesTo marks what may access a local. Its tagged pointer is the same in all lanes, but not its memory.
func (d *divergence) markAccessesTo(local llvm.Value) {
	for v := range dependants(local) {
		if isAccess(v) {
			d.mark(v)
		}
	}
}

// dependants returns a value, and all that are computed from it.
func dependants(v llvm.Value) map[llvm.Value]bool {
	return llvm.Reachable([]llvm.Value{v}, llvm.Value.Users)
}

func (d *divergence) mark(v llvm.Value) {
	if !d.varying[v] {
		d.varying[v] = true
		d.queue = append(d.queue, v)
	}
}

func (d *divergence) markJoin(n *node) {
	n.isJoin = true
	for _, phi := range n.phis() {
		d.mark(phi)
	}
}

// followBranch finds the joins of a varying branch, up to where its lanes have all met again. The blocks that they are
// on their way to are labelled with the last target or join that they went through. One that gets two is a join.
func (d *divergence) followBranch(branch *node) {
	labels := map[*node]*node{}
	reach := func(target, label *node) {
		if known := labels[target]; known != nil && known != label {
			d.markJoin(target)
			label = target
		}
		labels[target] = label
	}
	for _, n := range d.nodes[branch.position:] {
		label := labels[n]
		switch {
		case n == branch:
			for _, target := range n.targets {
				reach(target, target)
			}
		case label == nil:
			continue
		case allAre(labels, label):
			return
		default:
			if n.splitBy == nil || n.splitBy.position < branch.position {
				n.splitBy = branch
			}
			if len(n.targets) > 0 { // lanes that end keep their label, since they meet no others
				delete(labels, n)
			}
			for _, target := range n.targets {
				reach(target, label)
			}
		}
		if n.loop != nil && n == n.loop.latch {
			d.leaveLoop(n.loop, branch, labels)
		}
	}
}

func allAre(labels map[*node]*node, label *node) bool {
	for _, other := range labels {
		if other != label {
			return false
		}
	}
	return true
}

// leaveLoop takes the lanes that go round a loop again to its exits.
func (d *divergence) leaveLoop(l *loop, branch *node, labels map[*node]*node) {
	delete(labels, l.header)
	if !l.contains(branch) {
		return
	}
	// The lanes have not met by the latch, so some have left.
	l.diverges = true
	for _, exit := range l.exits {
		d.markJoin(exit)
		labels[exit] = exit
	}
}

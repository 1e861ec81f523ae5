package semantics

import "github.com/irsift/irsift/internal/litmus/checker"

// This file detects spin loops, by hashing a thread's state at each loop head. Without it, a
// thread that waits for another would have executions of every length.

// A visit is the state of a thread at the head of a loop.
type visit struct {
	state           uint64 // a hash of the registers
	writes          uint64
	iterationWrites uint64 // the part of writes since the visit before
	effects         int
}

func mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32 + 1
}

func hashOf(hash uint64, values []value) uint64 {
	for _, v := range values {
		hash = mix(hash, v.Bits)
		if v.parts != nil {
			hash = hashOf(hash, *v.parts)
		}
	}
	return hash
}

// visit notices a spin: an iteration that leaves the registers as they were, does nothing that
// another thread could count, and writes only what the iteration before it wrote.
func (t *thread) visit(loop int) {
	last := &t.frame().visits[loop]
	now := visit{
		state:           hashOf(1, t.frame().values),
		writes:          t.writes,
		iterationWrites: t.writes - last.writes,
		effects:         t.effects,
	}
	writesNothingNew := now.iterationWrites == 0 || now.iterationWrites == last.iterationWrites
	if now.state == last.state && now.effects == last.effects && writesNothingNew {
		t.act(checker.Action{Kind: checker.Spin}, noRegister)
	}
	*last = now
}

package semantics

import "github.com/irsift/irsift/internal/litmus/checker"

// This file detects spin loops, by hashing a thread's state at each loop head. Without it, a
// thread that waits for another would have executions of every length.

// A visit is the state of a thread at the head of a loop.
type visit struct {
	state                   uint64 // a hash of the registers, or zero
	writes                  uint64
	iterationWrites         uint64 // the part of writes since the visit before
	effects, actions, count int
}

func mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32 + 1
}

func hashOf(hash uint64, values []value) uint64 {
	for i := range values {
		hash = values[i].hash(hash)
	}
	return hash
}

func (v *value) hash(hash uint64) uint64 {
	hash = mix(hash, v.Bits)
	if v.Poison {
		hash = mix(hash, ^v.Undef)
	}
	if v.parts != nil {
		return hashOf(hash, *v.parts)
	}
	return hash
}

// hash covers the registers that are live, or all of them if that is nil.
func (f *frame) hash(hash uint64, live *liveSet) uint64 {
	if live == nil {
		return hashOf(hash, f.values)
	}
	for _, r := range live.registers() {
		hash = f.values[r].hash(hash)
	}
	return hash
}

// visit notices a spin: an iteration that leaves the registers as they were, does nothing that
// another thread could count, and writes only what the iteration before it wrote.
func (t *thread) visit(loop int, live *liveSet) {
	// A loop without actions leads to no new executions, so it is enough to look at it now and then.
	const period, looks = 256, 4
	last := &t.frame().visits[loop]
	now := visit{
		count:           last.count + 1,
		actions:         t.actions,
		writes:          t.writes,
		iterationWrites: t.writes - last.writes,
		effects:         t.effects,
	}
	if now.actions != last.actions || last.count%period < looks {
		now.state = t.frame().hash(t.hashOfControls(), live)
	}
	writesNothingNew := now.iterationWrites == 0 || now.iterationWrites == last.iterationWrites
	if now.state != 0 && now.state == last.state && now.effects == last.effects && writesNothingNew {
		t.act(checker.Action{Kind: checker.Spin}, noRegister)
	}
	*last = now
}

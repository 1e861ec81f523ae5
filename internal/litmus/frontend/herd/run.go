package herd

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file interprets a test's code, as threads for the checker.

const cellSize = 4

// Start returns the test's main thread, which spawns the others and then reads the outcome.
func (t *Test) Start() checker.Thread { return &mainThread{test: t} }

type mainThread struct {
	test    *Test
	steps   int
	outcome []int64
}

func (m *mainThread) Step(result checker.Value) checker.Action {
	t := m.test
	m.steps++
	switch m.steps {
	case 1:
		threads := make([]thread, len(t.threads))
		team := make([]checker.Thread, len(t.threads))
		for i := range threads {
			threads[i] = thread{test: t, code: t.threads[i].code, awaiting: noRegister}
			threads[i].allocate(len(t.threads[i].registers))
			team[i] = &threads[i]
		}
		return checker.Action{Kind: checker.Spawn, Team: team}
	case 2:
		m.outcome = make([]int64, 0, len(t.outcome))
	default:
		m.outcome = append(m.outcome, int64(int32(result.Bits)))
	}
	if len(m.outcome) >= len(t.outcome) {
		return checker.Action{Kind: checker.Finish, Outcome: m.outcome}
	}
	return t.access(checker.Read, &t.outcome[len(m.outcome)], checker.Deps{})
}

func (m *mainThread) Clone() checker.Thread {
	clone := *m
	clone.outcome = slices.Clip(m.outcome) // so that its first append copies
	return &clone
}

// access returns the action with the cell's initial value, which a write replaces.
func (t *Test) access(kind checker.Kind, in *instruction, control checker.Deps) checker.Action {
	return checker.Action{
		Kind:    kind,
		Order:   in.order,
		Failure: in.failure,
		Control: control,
		Site:    in.site,
		Address: checker.Value{Bits: uint64(in.cell+1) * cellSize},
		Size:    cellSize,
		Value:   word{bits: t.cells[in.cell].initial}.value(),
	}
}

// A word is what a register holds.
type word struct {
	bits int32
	deps checker.Deps
}

func wordOf(v checker.Value) word { return word{bits: int32(v.Bits), deps: v.Deps} }

func (w word) value() checker.Value { return checker.Value{Bits: uint64(uint32(w.bits)), Deps: w.deps} }

// A change holds no thread's state, since the checker may call it after the thread has moved on.
type change = func(old checker.Value) (updated checker.Value, writes bool)

func updateBy(o operator, by word) change {
	if o == replace { // what it writes does not depend on what it reads
		return func(checker.Value) (checker.Value, bool) { return by.value(), true }
	}
	return func(old checker.Value) (checker.Value, bool) {
		updated := word{bits: o.apply(int32(old.Bits), by.bits), deps: old.Deps.With(by.deps)}
		return updated.value(), true
	}
}

func swapIf(expected int32, desired word) change {
	return func(old checker.Value) (checker.Value, bool) { return desired.value(), int32(old.Bits) == expected }
}

type thread struct {
	test      *Test
	code      []instruction
	next      int
	awaiting  register // where the result of the last action goes
	control   checker.Deps
	registers []word
	few       [3]word // backs the registers of most threads, so a clone is one allocation
}

func (t *thread) allocate(count int) {
	if count <= len(t.few) {
		t.registers = t.few[:count]
	} else {
		t.registers = make([]word, count)
	}
}

func (t *thread) Clone() checker.Thread {
	clone := *t
	clone.allocate(len(t.registers))
	copy(clone.registers, t.registers)
	return &clone
}

func (t *thread) get(o operand) word {
	if o.register == noRegister {
		return word{bits: o.constant}
	}
	return t.registers[o.register]
}

func (t *thread) Step(result checker.Value) checker.Action {
	if t.awaiting != noRegister {
		t.registers[t.awaiting] = wordOf(result)
		t.awaiting = noRegister
	}
	for t.next < len(t.code) {
		in := &t.code[t.next]
		t.next++
		switch in.opcode {
		case opMove:
			t.registers[in.result] = t.get(in.a)
		case opCompute:
			a := t.get(in.a)
			b := t.get(in.b)
			if reason := in.operator.undefined(a.bits, b.bits); reason != "" {
				return checker.Action{Kind: checker.Undefined, Reason: reason, Control: t.control, Site: in.site}
			}
			t.registers[in.result] = word{bits: in.operator.apply(a.bits, b.bits), deps: a.deps.With(b.deps)}
		case opIf:
			condition := t.get(in.a)
			t.control = t.control.With(condition.deps)
			if condition.bits == 0 {
				t.next = in.target
			}
		case opElse:
			t.next = in.target
		case opFence:
			return checker.Action{Kind: checker.Fence, Order: in.order, Control: t.control, Site: in.site}
		case opRead:
			t.awaiting = in.result
			return t.test.access(checker.Read, in, t.control)
		case opWrite:
			action := t.test.access(checker.Write, in, t.control)
			action.Value = t.get(in.a).value()
			return action
		case opUpdate, opCompareSwap:
			t.awaiting = in.result
			action := t.test.access(checker.Update, in, t.control)
			action.Change = t.change(in)
			return action
		}
	}
	return checker.Action{Kind: checker.Finish, Control: t.control}
}

func (t *thread) change(in *instruction) change {
	switch {
	case in.change != nil:
		return in.change
	case in.opcode == opCompareSwap:
		return swapIf(t.get(in.b).bits, t.get(in.a))
	}
	return updateBy(in.operator, t.get(in.a))
}

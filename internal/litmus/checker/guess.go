package checker

import "slices"

// This file finds the executions with load buffering, in which a read takes its value from a write that
// comes later. The read guesses a value that earlier executions wrote, and the write justifies it.

// noteValues remembers what a finished execution wrote, for reads to guess.
func (e *explorer) noteValues() {
	var fresh []*event
	for id := range e.events {
		w := &e.events[id]
		isAtomicWrite := w.kind == Write && w.order != Plain && !w.lock
		if isAtomicWrite && !slices.Contains(e.written[w.cell.address], w.value.Bits) {
			fresh = append(fresh, w)
		}
	}
	if len(fresh) == 0 || !e.allowed() {
		return
	}
	for _, w := range fresh {
		if values := e.written[w.cell.address]; !slices.Contains(values, w.value.Bits) {
			e.written[w.cell.address] = append(values, w.value.Bits)
			e.newValues = true
		}
	}
}

// guess lets each sleeping read go on with a value that a later write may have. Only
// a relaxed one can be overtaken by the writes that follow it.
func (e *explorer) guess() {
	for i := range e.threads {
		a := e.threads[i].next
		if e.threads[i].state != running || a.Kind != Read || a.Order != Relaxed {
			continue
		}
		for _, bits := range e.written[a.Address.Bits] {
			e.branch(func() {
				e.prepare(i)
				e.guesses = append(e.guesses, len(e.events))
				value := e.read(i, e.threads[i].cell, guessed, Value{Bits: bits}, a.Order, false)
				e.advance(i, value)
			})
		}
	}
}

// justify tries every later write of the guessed value as the source of each guess, and accepts the results.
func (e *explorer) justify(guesses []int) {
	if len(guesses) == 0 {
		e.accept()
		return
	}
	read := &e.events[guesses[0]]
	for _, id := range read.cell.writes {
		write := &e.events[id]
		mayJustify := id > guesses[0] && write.thread != read.thread && write.order != Plain
		if mayJustify && write.value.Bits == read.value.Bits {
			read.source = id
			e.justify(guesses[1:])
		}
	}
	read.source = guessed
}

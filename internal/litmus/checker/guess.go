package checker

import "slices"

// noteValues remembers what a finished execution wrote, for reads to guess.
func (e *explorer) noteValues() {
	var fresh []*event
	for id := range e.events {
		if w := &e.events[id]; w.kind == Write && w.order != Plain && !w.lock && !slices.Contains(e.written[w.cell.address], w.value.Bits) {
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
				e.guesses = append(e.guesses, len(e.events))
				e.advance(i, e.read(i, e.cells[a.Address.Bits], guessed, Value{Bits: bits}, a.Order, false))
			})
		}
	}
}

// bearOut gives each guess, in turn, every later write of its value.
func (e *explorer) bearOut(guesses []int) {
	if len(guesses) == 0 {
		e.accept()
		return
	}
	read := &e.events[guesses[0]]
	for _, id := range read.cell.writes {
		if write := &e.events[id]; id > guesses[0] && write.value.Bits == read.value.Bits && write.thread != read.thread && write.order != Plain {
			read.source = id
			e.bearOut(guesses[1:])
		}
	}
	read.source = guessed
}

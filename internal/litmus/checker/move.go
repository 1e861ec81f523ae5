package checker

import "slices"

// This file lists the moves that a thread's next action allows, and performs one.
// Happens-before is tracked on the way, with vector clocks.

// listMoves adds the ways of carrying out a thread's next action. It returns false
// if the execution ends there.
func (e *explorer) listMoves(i int) bool {
	t := &e.threads[i]
	switch a := &t.next; a.Kind {
	case Read, Write, Update, Lock, Unlock:
		c := e.cellFor(a)
		if c == nil {
			return e.reportOverlap(a)
		}
		e.steps += len(c.accesses) / 16
		e.listAccesses(i, c)
	case Fill:
		if e.splitsCell(a) {
			return e.reportOverlap(a)
		}
		e.moves = append(e.moves, 0)
	case Choose:
		for choice := range a.Count {
			e.moves = append(e.moves, move(choice))
		}
	case Take:
		e.listPieces(i)
	case Undefined:
		e.report(func() { e.flaw(UndefinedBehaviour, a.Site.prefix()+a.Reason) })
		return false
	case Unsupported:
		e.report(func() { e.giveUp("%s%s", a.Site.prefix(), a.Reason) })
		return false
	case Spin:
		if len(e.result.Outcomes) == 0 {
			// No execution is known to end, so the other threads must run: the loop may be waiting by a race.
			e.moves = append(e.moves, 0)
		} else {
			e.reportRaces()
		}
	default:
		e.moves = append(e.moves, 0)
	}
	return true
}

func (e *explorer) reportOverlap(a *Action) (continues bool) {
	e.report(func() { e.giveUp("%saccesses of different sizes overlap", a.Site.prefix()) })
	return false
}

// listAccesses adds a move for each write that the access may read or follow, and one that waits for a newer write.
func (e *explorer) listAccesses(i int, c *cell) {
	t := &e.threads[i]
	a := &t.next
	oldest := e.oldestReadable(c, int32(i), t.before)
	switch {
	case a.Kind == Unlock || a.Kind == Write && a.Order == Plain:
		e.moves = append(e.moves, move(len(c.writes)))
		return
	case a.Kind == Read && a.Order == Plain: // any later write races with it
		e.moves = append(e.moves, move(oldest))
		return
	}
	for rank := oldest; rank <= len(c.writes); rank++ {
		if e.canFollow(t, c, rank) {
			e.moves = append(e.moves, move(rank))
		}
	}
	if a.Kind != Write && (e.othersMayWrite(i) || a.Kind == Lock && e.held(c)) {
		e.moves = append(e.moves, sleep)
	}
}

// canFollow reports whether the thread's atomic access can read, or come right after, the write of that rank.
func (e *explorer) canFollow(t *threadState, c *cell, rank int) bool {
	a := &t.next
	id, old := e.writeAt(c, rank, a)
	switch {
	case t.asleepSince > 0 && id+1 < t.asleepSince: // it passed over this write before it slept
		return false
	case a.Kind == Lock:
		return rank == len(c.writes) && !e.held(c)
	case a.Kind == Read || !e.readByUpdate(c, rank):
		return true
	case a.Kind == Update:
		_, writes := a.Change(old)
		return !writes
	default:
		return false
	}
}

// held reports whether a lock's last write is the update that locks it.
func (e *explorer) held(lock *cell) bool {
	return len(lock.writes) > 0 && e.events[lock.writes[len(lock.writes)-1]].update
}

// othersMayWrite reports whether a thread that sleeps could ever be woken.
func (e *explorer) othersMayWrite(i int) bool {
	for j := range e.threads {
		t := &e.threads[j]
		if j == i || t.state != running {
			continue
		}
		if t.asleepSince == 0 || e.guessing || e.hasNewerWrite(t) {
			return true
		}
	}
	return false
}

// perform carries out a thread's next action.
func (e *explorer) perform(i int, m move) {
	t := &e.threads[i]
	a := &t.next
	if m == sleep {
		t.asleepSince = len(e.events) + 1
		return
	}
	var result Value
	switch a.Kind {
	case Read, Write, Update, Lock, Unlock:
		result = e.access(i, e.cells[a.Address.Bits], int(m))
	case Fence:
		e.fence(i)
	case Fill:
		f := fill{event: e.newEvent(i, Write, Plain), start: a.Address.Bits, end: a.Address.Bits + a.Size}
		f.value = a.Value
		e.fill(f)
	case Choose:
		result.Bits = uint64(m)
	case Take:
		result.Bits = uint64(m)
		e.take(i, int(m))
	case Spin:
		t.state = spinning
		return
	default:
		e.synchronise(i)
		return
	}
	e.advance(i, result)
}

// access reads, or writes right after, the write of that rank. It returns that write's value.
func (e *explorer) access(i int, c *cell, rank int) Value {
	a := &e.threads[i].next
	source, old := e.writeAt(c, rank, a)
	switch a.Kind {
	case Write:
		e.write(i, c, rank+1, a.Value, a.Order, nil)
	case Unlock:
		e.write(i, c, rank+1, Value{}, Release, nil)
	case Lock:
		e.read(i, c, source, old, Acquire, true)
		e.write(i, c, rank+1, Value{Bits: 1}, Acquire, &e.events[len(e.events)-1])
	case Read:
		return e.read(i, c, source, old, a.Order, false)
	default:
		old.Deps = Deps{}
		updated, writes := a.Change(old)
		if !writes {
			return e.read(i, c, source, old, a.Failure, false)
		}
		old = e.read(i, c, source, old, a.Order, true)
		e.threads[i].used |= updated.Deps.Plain
		e.write(i, c, rank+1, updated, a.Order, &e.events[len(e.events)-1])
	}
	return old
}

func (e *explorer) newEvent(i int, kind Kind, order Order) event {
	t := &e.threads[i]
	t.serial++
	return event{
		kind:        kind,
		order:       order,
		lock:        t.next.Kind == Lock || t.next.Kind == Unlock,
		piecewise:   t.next.Piecewise,
		thread:      int32(i),
		serial:      t.serial,
		before:      t.before,
		teamSync:    t.teamSync,
		site:        t.next.Site,
		addressDeps: t.next.Address.Deps.Atomic,
		controlDeps: t.next.Control.Atomic,
	}
}

// read adds a read of the write source, and returns the value with its dependencies.
func (e *explorer) read(i int, c *cell, source int, value Value, order Order, update bool) Value {
	t := &e.threads[i]
	var deps Deps
	if source >= 0 {
		write := &e.events[source]
		switch {
		case order.acquires():
			t.before = t.before.join(write.released)
		case order != Plain:
			t.unacquired = t.unacquired.join(write.released)
		case write.thread == int32(i): // a value may pass through a thread's own variables
			deps.Atomic = write.value.Deps.Atomic
		}
	}
	r := e.newEvent(i, Read, order)
	if order == Plain {
		r.bit = 1 << (t.plainReads % 64)
		t.plainReads++
		deps.Plain = r.bit
	} else {
		r.bit = 1 << (t.atomicReads % 64)
		t.atomicReads++
		deps.Atomic = r.bit
	}
	value.Deps = deps
	r.cell = c
	r.source = source
	r.value = value
	r.update = update
	e.add(r)
	return value
}

// write adds a write of that rank. If it is the second half of an update, read is the first.
func (e *explorer) write(i int, c *cell, rank int, value Value, order Order, read *event) {
	t := &e.threads[i]
	w := e.newEvent(i, Write, order)
	w.cell = c
	w.rank = rank
	w.value = value
	w.update = read != nil
	if order.releases() {
		w.ownRelease = t.before.with(w.thread, w.serial)
	} else if order != Plain {
		w.ownRelease = t.fenced
		// A thread's later writes to a cell continue its release sequence.
		for _, id := range slices.Backward(c.accesses) {
			earlier := &e.events[id]
			if earlier.thread == w.thread && earlier.kind == Write && earlier.order != Plain {
				w.ownRelease = w.ownRelease.join(earlier.ownRelease)
				break
			}
		}
	}
	w.released = w.ownRelease
	if read != nil && read.source >= 0 {
		w.released = w.released.join(e.events[read.source].released)
	}
	e.add(w)
}

func (e *explorer) fence(i int) {
	t := &e.threads[i]
	order := t.next.Order
	if order.acquires() {
		t.before = t.before.join(t.unacquired)
		t.unacquired = nil
	}
	if order > Relaxed {
		e.add(e.newEvent(i, Fence, order))
	}
	if order.releases() {
		t.fenced = t.before.with(int32(i), t.serial)
	}
}

package checker

import "slices"

// This file lists the moves that a thread's next action allows, and performs one.
// Happens-before is tracked on the way, with vector clocks.

// listMoves adds the ways of carrying out a thread's next action. It returns false
// if the execution ends there.
func (e *explorer) listMoves(i int) bool {
	t := &e.threads[i]
	e.prepare(i)
	switch a := t.next; a.Kind {
	case Read, Write, Update, Lock, Unlock, Wait:
		if t.cell == nil && !a.isPlain() {
			e.report(func() { e.giveUp("%san atomic access is not aligned", a.Site.prefix()) })
			return false
		}
		e.listAccesses(i)
	case Barrier, Finish:
		if e.isRepeat(i) {
			return false
		}
		e.moves = append(e.moves, 0)
	case Pause:
		if len(e.memory.races) > 2*e.racesLooked {
			e.racesLooked = len(e.memory.races)
			e.reportRaces()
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
	case Redundant:
		e.reportRaces()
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

func (a *Action) isPlain() bool { return a.Order == Plain && (a.Kind == Read || a.Kind == Write) }

// prepare finds the cell of a thread's next action, if that is an aligned atomic access.
func (e *explorer) prepare(i int) {
	t := &e.threads[i]
	a := t.next
	t.cell = nil
	if a.Kind > Wait || a.Kind == Fence {
		return
	}
	address := a.Address.Bits
	if e.names != nil && a.Site != nil && e.names[address] == "" {
		e.names[address] = a.Site.Cell
	}
	if !fitsWord(address, a.Size) {
		return
	}
	w := e.memory.word(address)
	if e.names != nil && (a.Kind == Read || a.Kind == Update) {
		e.initialise(w, a)
	}
	if !a.isPlain() {
		t.cell = e.cellHolding(location{address: address, size: a.Size}, w.get(address, a.Size))
	}
}

// initialise gives a cell the first value that a read of it states.
func (e *explorer) initialise(w *word, read *Action) {
	if w.get(read.Address.Bits, read.Size).Undef != 0 {
		e.memory.put(w, read.Address.Bits, read.Size, read.Value)
	}
}

// listAccesses adds a move for each write that the access may read or follow, and one that waits for a newer write.
func (e *explorer) listAccesses(i int) {
	t := &e.threads[i]
	a := t.next
	c := t.cell
	switch {
	case a.isPlain():
		e.moves = append(e.moves, 0)
		return
	case a.Kind == Unlock || a.Kind == Wait:
		e.moves = append(e.moves, move(len(c.writes)))
		return
	}
	oldest, cost := e.oldestReadable(c, int32(i), t.before)
	e.steps += cost / 16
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
	a := t.next
	id := c.writes[rank-1]
	switch {
	case t.asleepSince > 0 && id+1 < t.asleepSince: // it passed over this write before it slept
		return false
	case a.Kind == Lock:
		return rank == len(c.writes) && !e.held(c)
	case a.Kind == Read || !e.readByUpdate(c, rank):
		return true
	case a.Kind == Update:
		_, writes := a.Change(e.valueFor(a, id))
		return !writes
	default:
		return false
	}
}

// valueFor returns what an action reads from a write.
func (e *explorer) valueFor(a *Action, write int) Value {
	v := e.events[write].value
	if e.names != nil && v.Undef != 0 { // the first access was a write, which did not state the initial value
		return a.Value
	}
	v.Deps = Deps{}
	return v
}

// held reports whether a lock's last write is the update that locks it.
func (e *explorer) held(lock *cell) bool { return e.lastWrite(lock).update }

// othersMayWrite reports whether a thread that sleeps could ever be woken.
func (e *explorer) othersMayWrite(i int) bool {
	for j := range e.threads {
		t := &e.threads[j]
		if j != i && (e.canGoOn(t) || e.guessing && t.state == running) {
			return true
		}
	}
	return false
}

// perform carries out a thread's next action.
func (e *explorer) perform(i int, m move) {
	t := &e.threads[i]
	a := t.next
	e.path = append(e.path, turn{thread: i, move: m})
	if m == sleep {
		t.asleepSince = len(e.events) + 1
		return
	}
	var result Value
	switch a.Kind {
	case Read, Write, Update, Lock, Unlock, Wait:
		result = e.access(i, int(m))
	case Fence:
		e.fence(i)
	case Choose:
		result.Bits = uint64(m)
	case Take:
		result.Bits = uint64(m)
		e.take(i, int(m))
	case Start:
		result.Bits = uint64(e.startTask(i))
	case Await:
		e.await(i)
	case Pause:
	case Spin:
		t.state = spinning
		return
	case Exit:
		t.state = exited
		return
	default:
		e.synchronise(i)
		return
	}
	e.advance(i, result)
}

// access reads, or writes right after, the write of that rank. It returns that write's value.
func (e *explorer) access(i, rank int) Value {
	a := e.threads[i].next
	if a.isPlain() {
		return e.plainAccess(i)
	}
	c := e.threads[i].cell
	source := c.writes[rank-1]
	old := e.valueFor(a, source)
	switch a.Kind {
	case Write:
		e.write(i, c, rank+1, a.Value, a.Order, nil)
	case Unlock:
		e.write(i, c, rank+1, Value{}, Release, nil)
	case Lock:
		e.read(i, c, source, old, Acquire, true)
		e.write(i, c, rank+1, Value{Bits: 1}, Acquire, &e.events[len(e.events)-1])
	case Wait:
		return e.read(i, c, source, old, Acquire, false)
	case Read:
		return e.read(i, c, source, old, a.Order, false)
	default:
		updated, writes := a.Change(old)
		if !writes {
			return e.read(i, c, source, old, a.Failure, false)
		}
		old = e.read(i, c, source, old, a.Order, true)
		e.memory.used |= updated.Deps.Plain
		e.write(i, c, rank+1, updated, a.Order, &e.events[len(e.events)-1])
	}
	return old
}

func (e *explorer) plainAccess(i int) Value {
	a := e.threads[i].next
	e.enterSegment(i)
	if a.Kind == Read {
		return e.memory.Read(a.Address.Bits, a.Size, a.Site.line())
	}
	e.memory.Write(a.Address.Bits, a.Size, a.Value, a.Site.line())
	return Value{}
}

// newEvent returns a thread's next event, which is a segment of its own.
func (e *explorer) newEvent(i int, kind Kind, order Order) event {
	e.enterSegment(i)
	t := &e.threads[i]
	return event{
		kind:        kind,
		order:       order,
		lock:        t.next.Kind == Lock || t.next.Kind == Unlock,
		thread:      int32(i),
		serial:      t.serial,
		teamSync:    t.teamSync,
		addressDeps: t.next.Address.Deps.Atomic,
		controlDeps: t.next.Control.Atomic,
	}
}

// commit adds an event to the log, and shows it to memory.
func (e *explorer) commit(added event) {
	line := e.threads[added.thread].next.Site.line()
	logged := access{kind: added.kind, order: added.order, value: added.value, line: line, event: len(e.events)}
	e.add(added)
	if c := added.cell; c != nil {
		logged.address = c.address
		logged.size = c.size
		w := e.memory.word(c.address)
		r := record{class: atomicRead, order: added.order, bytes: bytesAt(c.address, c.size), line: int32(line)}
		if added.kind == Write {
			r.class = atomicWrite
			r.deps = added.value.Deps.Atomic
			e.memory.put(w, c.address, c.size, e.lastWrite(c).value)
		}
		e.memory.note(w, c.address, r)
	}
	e.memory.log(logged)
}

// read adds an atomic read of the write source, and returns the value with its dependencies.
func (e *explorer) read(i int, c *cell, source int, value Value, order Order, update bool) Value {
	t := &e.threads[i]
	switch {
	case source == guessed:
	case order.acquires():
		t.before = t.before.join(e.events[source].released)
	default:
		t.unacquired = t.unacquired.join(e.events[source].released)
	}
	r := e.newEvent(i, Read, order)
	r.bit = 1 << (t.atomicReads % 64)
	t.atomicReads++
	value.Deps = Deps{Atomic: r.bit}
	r.cell = c
	r.source = source
	r.value = value
	r.update = update
	e.commit(r)
	return value
}

// write adds an atomic write of that rank. If it is the second half of an update, read is the first.
func (e *explorer) write(i int, c *cell, rank int, value Value, order Order, read *event) {
	t := &e.threads[i]
	w := e.newEvent(i, Write, order)
	w.cell = c
	w.rank = rank
	w.value = value
	w.update = read != nil
	if order.releases() {
		w.ownRelease = t.before.with(w.thread, w.serial)
	} else {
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
	if read != nil {
		w.released = w.released.join(e.events[read.source].released)
	}
	e.commit(w)
}

func (e *explorer) fence(i int) {
	t := &e.threads[i]
	order := t.next.Order
	if order.acquires() {
		t.before = t.before.join(t.unacquired)
		t.unacquired = nil
	}
	if order > Relaxed {
		e.commit(e.newEvent(i, Fence, order))
	}
	if order.releases() {
		t.fenced = t.before.with(int32(i), t.serial)
	}
}

package checker

import "slices"

// This file keeps the atomic accesses and the fences of an execution, and each cell's coherence order.

// guessed is the source of a read whose write is yet to come.
const guessed = -1

// An event is a read, a write or a fence. The only plain ones are writes that stand for what a cell
// held when an atomic access came to it.
type event struct {
	kind           Kind
	order          Order
	update, lock   bool
	thread, serial int32
	teamSync       clock // what happens before it by teams, tasks and barriers

	cell   *cell
	value  Value
	source int // of a read
	rank   int // of a write, among its cell's, from 1

	// What a write gives to a read that acquires it, and the part that its own thread released.
	released, ownRelease clock

	bit                      uint64 // of a read, among its thread's Deps
	addressDeps, controlDeps uint64
}

// precedes reports whether the event happens before the next one of that thread, whose clock is before.
func (e *event) precedes(thread int32, before clock) bool {
	return e.order == Plain || e.thread == thread || before.covers(e)
}

// A location is the bytes of a cell.
type location struct{ address, size uint64 }

// A cell is a location that is accessed atomically. Its accesses and writes are the ids of events.
type cell struct {
	location
	accesses []int
	writes   []int // in coherence order
}

// An eventLog is the events of the execution so far. It grows and shrinks like a stack.
type eventLog struct {
	events []event
	cells  map[location]*cell
	tally
}

// A tally is what the model needs to know of the events, short of their graph.
type tally struct {
	settled   int  // how many are known to be allowed, and come before all later ones
	reordered bool // since then, an access has not taken the last place in its cell's order
	seqCst    bool // since then, an event has been sequentially consistent
	fenced    bool // there has been a fence
}

// rank returns the place in coherence order of a write, or of the one that a read reads.
func (l *eventLog) rank(e *event) int {
	switch {
	case e.kind == Write:
		return e.rank
	case e.source == guessed:
		return 0
	default:
		return l.events[e.source].rank
	}
}

// oldestReadable returns the rank of the oldest write that the thread may still read, and how many accesses it
// looked at.
func (l *eventLog) oldestReadable(c *cell, thread int32, before clock) (rank, cost int) {
	for _, id := range slices.Backward(c.accesses) {
		e := &l.events[id]
		if e.precedes(thread, before) {
			rank = max(rank, l.rank(e))
		}
		if rank == len(c.writes) || e.order == Plain {
			break
		}
		cost++
	}
	return rank, cost
}

// readByUpdate reports whether an update has read the write of that rank, so that none may come between.
func (l *eventLog) readByUpdate(c *cell, rank int) bool {
	return rank < len(c.writes) && l.events[c.writes[rank]].update
}

func (l *eventLog) lastWrite(c *cell) *event { return &l.events[c.writes[len(c.writes)-1]] }

func (l *eventLog) add(e event) {
	id := len(l.events)
	l.events = append(l.events, e)
	l.seqCst = l.seqCst || e.order == SeqCst
	c := e.cell
	if c == nil {
		l.fenced = true
		return
	}
	c.accesses = append(c.accesses, id)
	if e.kind == Write {
		c.writes = slices.Insert(c.writes, e.rank-1, id)
		l.renumber(c, e.rank)
	}
	l.reordered = l.reordered || l.rank(&e) != len(c.writes)
}

func (l *eventLog) renumber(c *cell, from int) {
	for i := from; i < len(c.writes); i++ {
		l.events[c.writes[i]].rank = i + 1
	}
}

// truncate takes back all but the first so many events.
func (l *eventLog) truncate(count int) {
	for id := len(l.events) - 1; id >= count; id-- {
		e := &l.events[id]
		if c := e.cell; c != nil {
			c.accesses = c.accesses[:len(c.accesses)-1]
			if e.kind == Write {
				c.writes = slices.Delete(c.writes, e.rank-1, e.rank)
				l.renumber(c, e.rank-1)
			}
		}
	}
	l.events = l.events[:count]
}

// cellHolding returns the cell at a location, whose last write has the value that memory has.
// If that came from other accesses, they either race with the next one or happen before it.
func (l *eventLog) cellHolding(at location, v Value) *cell {
	c := l.cells[at]
	if c == nil {
		c = &cell{location: at}
		l.cells[at] = c
	}
	if len(c.writes) == 0 || !l.lastWrite(c).value.sameAs(v) {
		l.add(event{kind: Write, cell: c, rank: len(c.writes) + 1, value: v})
	}
	return c
}

func (v Value) sameAs(other Value) bool {
	hasNoBits := v.Poison && v.Undef == 0
	return v.Poison == other.Poison && v.Undef == other.Undef && (hasNoBits || v.Bits&^v.Undef == other.Bits)
}

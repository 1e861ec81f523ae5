package checker

import "slices"

// This file keeps the events of an execution, each cell's coherence order, and the races among them.

// What a read's source is, if not an event.
const (
	initial = -1
	guessed = -2 // a write that is yet to come
)

// An event is a read, a write or a fence.
type event struct {
	kind           Kind
	order          Order
	update, lock   bool
	piecewise      bool
	thread, serial int32
	before         clock // what happens before it, in other threads
	teamSync       clock // the part of that which teams and barriers order
	site           *Site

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
	return e.thread == thread || before.covers(e)
}

func (e *event) isAtomic() bool { return e.order != Plain || e.piecewise }

// A cell is a memory location. Its accesses and writes are the ids of events.
type cell struct {
	address, size uint64
	accesses      []int
	writes        []int // in coherence order
}

// A fill is a write to a range, which reaches a cell only when something else first does.
type fill struct {
	event
	start, end uint64
}

// splits reports whether the fill covers only some of the bytes at an address.
func (f *fill) splits(address, size uint64) bool {
	return address < f.start && f.start < address+size || address < f.end && f.end < address+size
}

// memory is the events of the execution so far. It grows and shrinks like a stack.
type memory struct {
	events []event
	fills  []fill
	cells  map[uint64]*cell
	races  [][2]int // pairs of events
}

// rank returns the place in coherence order of a write, or of the one that a read reads.
func (m *memory) rank(e *event) int {
	switch {
	case e.kind == Write:
		return e.rank
	case e.source < 0:
		return 0
	default:
		return m.events[e.source].rank
	}
}

// oldestReadable returns the rank of the oldest write that the thread may still read.
func (m *memory) oldestReadable(c *cell, thread int32, before clock) (rank int) {
	for _, id := range c.accesses {
		if e := &m.events[id]; e.precedes(thread, before) {
			rank = max(rank, m.rank(e))
		}
	}
	return rank
}

// readByUpdate reports whether an update has read the write of that rank, so that none may come between.
func (m *memory) readByUpdate(c *cell, rank int) bool {
	return rank < len(c.writes) && m.events[c.writes[rank]].update
}

// writeAt returns the write of that rank, and the value that the action reads from it.
func (m *memory) writeAt(c *cell, rank int, a *Action) (id int, value Value) {
	if rank == 0 {
		return initial, a.Value
	}
	return c.writes[rank-1], m.events[c.writes[rank-1]].value
}

// add appends an event, and notes the races that it is in.
func (m *memory) add(e event) {
	id := len(m.events)
	m.events = append(m.events, e)
	c := e.cell
	if c == nil {
		return
	}
	for _, other := range c.accesses {
		o := &m.events[other]
		conflicts := (o.kind == Write || e.kind == Write) && (o.order == Plain || e.order == Plain)
		if conflicts && !o.precedes(e.thread, e.before) {
			m.races = append(m.races, [2]int{other, id})
		}
	}
	c.accesses = append(c.accesses, id)
	if e.kind == Write {
		c.writes = slices.Insert(c.writes, e.rank-1, id)
		m.renumber(c, e.rank)
	}
}

func (m *memory) renumber(c *cell, from int) {
	for i := from; i < len(c.writes); i++ {
		m.events[c.writes[i]].rank = i + 1
	}
}

// A mark is a state of memory to go back to.
type mark struct{ events, fills, races int }

func (m *memory) mark() mark {
	return mark{events: len(m.events), fills: len(m.fills), races: len(m.races)}
}

func (m *memory) rewind(to mark) {
	for id := len(m.events) - 1; id >= to.events; id-- {
		e := &m.events[id]
		if c := e.cell; c != nil {
			c.accesses = c.accesses[:len(c.accesses)-1]
			if e.kind == Write {
				c.writes = slices.Delete(c.writes, e.rank-1, e.rank)
				m.renumber(c, e.rank-1)
			}
		}
	}
	m.events = m.events[:to.events]
	m.fills = m.fills[:to.fills]
	m.races = m.races[:to.races]
}

const maxCellSize = 8 // bytes of a cell

// cellFor returns the cell that an action accesses, or nil if it overlaps another.
func (m *memory) cellFor(a *Action) *cell {
	address := a.Address.Bits
	c := m.cells[address]
	if c != nil && len(c.accesses) > 0 {
		if c.size != a.Size {
			return nil
		}
		return c
	}
	for near := address - maxCellSize + 1; near != address+a.Size; near++ {
		if other := m.cells[near]; other != nil && len(other.accesses) > 0 && near+other.size > address {
			return nil
		}
	}
	if slices.ContainsFunc(m.fills, func(f fill) bool { return f.splits(address, a.Size) }) {
		return nil
	}
	if c == nil {
		c = &cell{address: address}
		m.cells[address] = c
	}
	c.size = a.Size
	for _, f := range m.fills {
		m.apply(f, c)
	}
	return c
}

// splitsCell reports whether a Fill would write only part of some cell.
func (m *memory) splitsCell(a *Action) bool {
	f := fill{start: a.Address.Bits, end: a.Address.Bits + a.Size}
	for id := range m.events {
		if c := m.events[id].cell; c != nil && f.splits(c.address, c.size) {
			return true
		}
	}
	return false
}

// fill adds a fill, and applies it to the cells that are in use.
func (m *memory) fill(f fill) {
	m.fills = append(m.fills, f)
	for id := range m.events {
		if c := m.events[id].cell; c != nil && c.accesses[0] == id {
			m.apply(f, c)
		}
	}
}

// apply writes the fill's byte all over the cell, if that is in its range.
func (m *memory) apply(f fill, c *cell) {
	if c.address >= f.start && c.address < f.end {
		f.cell = c
		f.rank = len(c.writes) + 1
		f.value.Bits = f.value.Bits * 0x0101010101010101 >> (64 - 8*c.size)
		m.add(f.event)
	}
}

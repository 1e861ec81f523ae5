package synth

// Memory, and the detection of races. The model runs all that is concurrent in some order, and keeps
// happens-before as a set of segments for each, so it rejects a race that any other order would have.

import "math/big"

// A segment is a stretch of one task's execution in which it synchronises with nothing.
type segment struct {
	id     int
	before *big.Int // a bit for each segment that happens before it, and for itself
}

const maxSegments = 2000

// after returns a new segment that follows the others.
func (e *evaluator) after(earlier ...segment) segment {
	e.segments++
	require(e.segments < maxSegments, "it is too long")
	next := segment{id: e.segments, before: new(big.Int)}
	for _, s := range earlier {
		next.before.Or(next.before, s.before)
	}
	next.before.SetBit(next.before, next.id, 1)
	return next
}

func (s segment) follows(id int) bool { return s.before.Bit(id) == 1 }

// An access is a read, a write or an update.
type access struct {
	segment int
	writes  bool
	// Updates do not race if they hold one lock, and give one result in any order if they have one operator.
	lock     string
	operator Operator
}

func (a access) mayMeet(b access) bool {
	return !a.writes && !b.writes || a.lock != "" && a.lock == b.lock && a.operator != "" && a.operator == b.operator
}

// A cell is one element.
type cell struct {
	value
	isDefined bool
	bound     float64 // on its size, in whatever order the updates since its last write come
	accesses  []access

	// These are for a copy that serves several pieces of work; see nextPiece.
	isWritten, isReadFirst   bool // in this piece
	wasWritten, wasReadFirst bool // in an earlier one
}

func (c *cell) record(at segment, a access) {
	a.segment = at.id
	for _, earlier := range c.accesses {
		require(at.follows(earlier.segment) || a.mayMeet(earlier), "two accesses race")
	}
	c.accesses = append(c.accesses, a)
	c.isWritten = c.isWritten || a.writes
}

func (c *cell) read(at segment) value {
	require(c.isDefined, "it reads a value that is unspecified")
	c.isReadFirst = c.isReadFirst || !c.isWritten
	c.record(at, access{})
	return c.value
}

func (c *cell) set(v value) {
	c.value = v
	c.isDefined = true
	c.bound = v.size()
}

func (c *cell) write(at segment, v value) {
	c.record(at, access{writes: true})
	c.set(v)
}

// spoil is a write of a value that is unspecified.
func (c *cell) spoil(at segment) {
	c.record(at, access{writes: true})
	c.isDefined = false
}

// An instance is the original of a variable, or one copy.
type instance struct {
	*Variable
	cells   []cell
	sharers []segment // the ends of the explicit tasks that share it
}

// newInstance returns one as its declaration leaves it.
func newInstance(v *Variable) *instance {
	in := &instance{Variable: v, cells: make([]cell, v.offsetOf(len(v.Parts)))}
	for i, part := range v.Parts {
		for k := range part.size() {
			if part.HasDefault {
				in.cells[v.offsetOf(i)+k].set(numbered(part.Type, componentDefault))
			}
		}
	}
	return in
}

// copied returns a new instance with the same values.
func (in *instance) copied(at segment) *instance {
	duplicate := newInstance(in.Variable)
	for i := range in.cells {
		duplicate.cells[i].set(in.cells[i].read(at))
	}
	return duplicate
}

func (in *instance) assign(at segment, from *instance) {
	for i := range in.cells {
		require(from.cells[i].isDefined, "it copies a value that is unspecified")
		in.cells[i].write(at, from.cells[i].value)
	}
}

func (in *instance) spoil(at segment) {
	for i := range in.cells {
		in.cells[i].spoil(at)
	}
}

// release ends an instance's life, which no task that shares it or uses it may outlast.
func (in *instance) release(at segment) {
	for _, end := range in.sharers {
		require(at.follows(end.id), "a task outlives a variable")
	}
	for i := range in.cells {
		for _, a := range in.cells[i].accesses {
			require(at.follows(a.segment), "a task outlives a variable")
		}
	}
}

// nextPiece hands a thread's copy from one piece of work to another. Which pieces share a thread, and in what
// order, is unspecified. So none may see what another wrote.
func (in *instance) nextPiece() {
	for i := range in.cells {
		c := &in.cells[i]
		require(!c.isWritten || !c.wasReadFirst, "a piece of work may see what another wrote to its thread's copy")
		c.wasReadFirst = c.wasReadFirst || c.isReadFirst
		c.wasWritten = c.wasWritten || c.isWritten
		c.isDefined = c.isDefined && !c.wasWritten
		c.isWritten = false
		c.isReadFirst = false
		c.accesses = nil
	}
}

package checker

import "slices"

// This file finds data races. As in FastTrack (Flanagan and Freund, PLDI 2009), each word keeps only those of its
// accesses that a later one does not stand for. Words that were accessed alike share one list of them.

// A class is what matters of an access to whether it races.
type class uint8

const (
	plainRead class = iota
	plainWrite
	atomicRead
	atomicWrite
	accumulation // and those after it, one for each operator
)

func (c class) writes() bool   { return c&1 != 0 || c >= accumulation }
func (c class) isAtomic() bool { return c >= atomicRead }

// standsFor reports whether all that conflicts with an earlier access of the other class conflicts with this one too.
func (c class) standsFor(other class) bool {
	return c == other || c == plainWrite || c == atomicWrite && other == atomicRead
}

// A record is an access in the history of a word.
type record struct {
	thread, serial int32
	line           int32
	next           int32 // the rest of the list, or zero
	class          class
	order          Order
	bytes          uint8
	deps           uint64 // the atomic reads that a written value depends on
}

// A race is two accesses to a word.
type race struct {
	address        uint64
	earlier, later record
}

// maxRaces is how many are kept of one execution.
const maxRaces = 1024

// A segment is what a thread does between two actions.
type segment struct {
	thread, serial int32
	before         clock
	id             uint64 // no other segment of the search has it
}

func (s *segment) follows(r *record) bool {
	return r.thread == s.thread || s.before.has(r.thread, r.serial)
}

// A transition remembers what an access that did not race made of a history.
type transition struct {
	segment  uint64
	access   record // whose next is the history before
	after    int32
	readDeps uint64
}

// A watchedRead is a racing read whose uses are tracked.
type watchedRead struct {
	word           uint64
	thread, serial int32
	bytes          uint8
}

// histories has the accesses of all words.
type histories struct {
	segment
	records     []record // the first is not used
	kept        []record // a buffer
	transitions [128]transition
	races       []race

	// keepsReads stops a read from standing for an earlier one, which may be used where it is not.
	keepsReads bool
	watched    []watchedRead // each has a bit in Deps.Plain
	used       uint64        // those whose value has mattered

	// Threads compete for a cell in a way that the search cannot order.
	mixesSizes bool
	needsOrder uint64 // a word that was accumulated in, or zero
}

// note adds an access of the current segment to a word's history. It returns what a plain read's value depends on.
func (m *Memory) note(w *word, address uint64, r record) (deps Deps) {
	r.next = w.history
	t := &m.transitions[uint32(r.next*31+r.line*7+int32(r.bytes)*3+int32(r.class))%uint32(len(m.transitions))]
	if t.segment != m.id || t.access != r {
		*t = m.transitionOf(address, r)
	}
	if t.after != w.history {
		m.save(w)
		w.history = t.after
	}
	for i, read := range m.watched {
		isOwn := read.thread == m.thread && read.serial == m.serial
		if isOwn && read.word == address/wordSize && read.bytes&r.bytes != 0 {
			deps.Plain |= 1 << i
		}
	}
	deps.Atomic = t.readDeps
	return deps
}

func (h *histories) transitionOf(address uint64, r record) transition {
	t := transition{segment: h.id, access: r, after: r.next}
	r.thread = h.thread
	r.serial = h.serial
	isKnown := false
	changed := 0 // how many records lead up to the last one that changes
	h.kept = h.kept[:0]
	for at := r.next; at != 0; at = h.records[at].next {
		old := h.records[at]
		switch {
		case old.bytes&r.bytes == 0:
		case !h.follows(&old):
			if h.compete(address, old, r) {
				t.segment = 0 // so that each word's race is noted
			}
		case old.repeatedBy(&r):
			isKnown = true
		case r.class.standsFor(old.class) && (r.class != plainRead || !h.keepsReads):
			old.bytes &^= r.bytes
			changed = len(h.kept) + 1
		case old.thread == r.thread && old.class.writes(): // a value may pass through a thread's own variables
			t.readDeps |= old.deps
		}
		h.kept = append(h.kept, old)
	}
	if changed > 0 {
		t.after = h.kept[changed-1].next
		for _, old := range slices.Backward(h.kept[:changed]) {
			t.after = h.prepend(old, t.after)
		}
	}
	if !isKnown {
		t.after = h.prepend(r, t.after)
	}
	return t
}

// repeatedBy reports whether a later access adds nothing to this one.
func (r *record) repeatedBy(later *record) bool {
	isSameSegment := r.thread == later.thread && r.serial == later.serial
	return isSameSegment && r.class == later.class && r.deps == later.deps && later.bytes&^r.bytes == 0
}

func (h *histories) prepend(r record, list int32) int32 {
	if r.bytes == 0 {
		return list
	}
	r.next = list
	h.records = append(h.records, r)
	return int32(len(h.records) - 1)
}

// compete looks at two overlapping accesses that nothing orders, and reports whether they race.
func (h *histories) compete(address uint64, earlier, later record) bool {
	switch {
	case !earlier.class.writes() && !later.class.writes():
		return false
	case earlier.class.isAtomic() && later.class.isAtomic():
		if max(earlier.class, later.class) >= accumulation && earlier.class != later.class {
			h.needsOrder = address / wordSize
		}
		h.mixesSizes = h.mixesSizes || earlier.bytes != later.bytes
		return false
	}
	found := race{address: address - address%wordSize, earlier: earlier, later: later}
	found.earlier.next = 0
	found.later.next = 0
	isRepeated := slices.Contains(h.races[max(0, len(h.races)-8):], found)
	if len(h.races) < maxRaces && !isRepeated {
		h.races = append(h.races, found)
	}
	return true
}

// readFirst returns the two accesses. If one is a plain read, it is the first.
func (r *race) readFirst() (first, second record) {
	if r.later.class == plainRead {
		return r.later, r.earlier
	}
	return r.earlier, r.later
}

// findRace reports whether the execution has a race that counts, and makes it the program's flaw.
func (e *explorer) findRace() bool {
	races := e.memory.races
	for batch := range slices.Chunk(races, 64) {
		if r := e.firstThatCounts(batch); r != nil {
			e.reportRace(r)
			return true
		}
	}
	switch {
	case len(races) == 0:
		return false
	case !e.memory.keepsReads:
		e.restart(func(s *strategy) { s.keepsReads = true })
	case len(races) == maxRaces:
		e.giveUp("more than %d reads race, which is too many to tell whether one is used", maxRaces)
	}
	return e.stopped
}

func (e *explorer) reportRace(r *race) {
	first, second := r.readFirst()
	reason := e.describe(r, first) + ", and nothing orders that with " + e.describe(r, second)
	if e.doubt != "" {
		e.giveUp("%s, so this may or may not be a race: %s", e.doubt, reason)
		return
	}
	e.flaw(DataRace, reason)
}

// firstThatCounts returns one of at most 64 races, or nil. To find which reads are used, it repeats the execution.
func (e *explorer) firstThatCounts(races []race) *race {
	var watched []watchedRead
	for i, r := range races {
		read, _ := r.readFirst()
		if !e.UnusedReads || read.class != plainRead {
			if i == 0 {
				return &races[0]
			}
			break
		}
		bytes := r.earlier.bytes & r.later.bytes
		watched = append(watched, watchedRead{
			word:   r.address / wordSize,
			thread: read.thread,
			serial: read.serial,
			bytes:  bytes,
		})
	}
	used := e.replay(watched)
	for i := range races {
		if i == len(watched) || used>>i&1 != 0 {
			return &races[i]
		}
	}
	return nil
}

// replay repeats the execution so far, and returns which of the reads it uses.
func (e *explorer) replay(watched []watchedRead) (used uint64) {
	again := newExplorer(e.search, e.strategy)
	again.memory.watched = watched
	again.begin()
	for _, past := range e.path {
		again.prepare(past.thread)
		again.perform(past.thread, past.move)
	}
	return again.memory.used
}

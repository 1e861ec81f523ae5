package checker

import "slices"

// synchronise starts a team, ends a thread, or brings it to a barrier.
func (e *explorer) synchronise(i int) {
	t := &e.threads[i]
	switch t.next.Kind {
	case Spawn:
		first, team := len(e.threads), t.next.Team
		before, structure := e.gather(i, 1)
		t.state = joining
		for _, code := range team {
			e.threads = append(e.threads, runner{code: code, shared: true, before: before, structure: structure, parent: i, team: first, teamSize: len(team)})
		}
		for member := range team {
			e.advance(first+member, Value{})
		}
	case Barrier:
		t.state = atBarrier
		if e.wholeTeamIs(t, atBarrier) {
			before, structure := e.gather(t.team, t.teamSize)
			for member := range t.teamSize {
				e.resume(t.team+member, before, structure)
			}
		}
	default:
		t.state = finished
		if t.parent >= 0 && e.wholeTeamIs(t, finished) {
			before, structure := e.gather(t.team, t.teamSize)
			e.resume(t.parent, before, structure)
		}
	}
}

func (e *explorer) wholeTeamIs(t *runner, s state) bool {
	for member := range t.teamSize {
		if e.threads[t.team+member].state != s {
			return false
		}
	}
	return true
}

// gather returns the clocks of what comes after all that those threads have done.
func (e *explorer) gather(first, count int) (before, structure clock) {
	own := make(clock, first+count)
	for i := first; i < first+count; i++ {
		t := &e.threads[i]
		own[i], before, structure = t.serial, before.join(t.before), structure.join(t.structure)
	}
	return before.join(own), structure.join(own)
}

func (e *explorer) resume(i int, before, structure clock) {
	t := &e.threads[i]
	t.state = running
	t.before = before
	t.structure = structure
	e.advance(i, Value{})
}

// MaxPieces is the most pieces of work that a team can share out.
const MaxPieces = 64

// A work is pieces that a team shares out. Each thread comes to its team's works in the same order.
type work struct {
	team, number int
	taken        uint64
	left         int // the threads that want no more
}

func (e *explorer) workOf(t *runner) (int, work) {
	at := slices.IndexFunc(e.works, func(w work) bool { return w.team == t.team && w.number == t.works })
	if at < 0 {
		return len(e.works), work{team: t.team, number: t.works}
	}
	return at, e.works[at]
}

// listPieces lets a thread take any pieces, in their order. The last thread must take the rest.
func (e *explorer) listPieces(i int) {
	t := &e.threads[i]
	_, w := e.workOf(t)
	last := w.left == t.teamSize-1
	for piece := range t.next.Count {
		if w.taken>>piece&1 == 0 && (last || piece >= t.nextPiece) {
			e.moves = append(e.moves, move(piece))
			if last {
				return
			}
		}
	}
	e.moves = append(e.moves, move(t.next.Count))
}

func (e *explorer) take(i, piece int) {
	t := &e.threads[i]
	at, w := e.workOf(t)
	if piece == t.next.Count {
		w.left += 1
		t.works += 1
		t.nextPiece = 0
	} else {
		w.taken = w.taken | 1<<piece
		t.nextPiece = piece + 1
	}
	// Executions that are set aside share the old list.
	e.works = slices.Replace(slices.Clone(e.works), at, min(at+1, len(e.works)), w)
}

package checker

import "slices"

// This file has what a team of threads does together: fork, join, barriers and worksharing.

// synchronise starts a team, ends a thread, or brings it to a barrier.
func (e *explorer) synchronise(i int) {
	t := &e.threads[i]
	switch t.next.Kind {
	case Spawn:
		first := len(e.threads)
		team := t.next.Team
		before, teamSync := e.joinClocks(i, 1)
		t.state = joining
		for _, code := range team {
			e.threads = append(e.threads, threadState{
				code:     code,
				shared:   true,
				before:   before,
				teamSync: teamSync,
				parent:   i,
				team:     first,
				teamSize: len(team),
			})
		}
		for member := range team {
			e.advance(first+member, Value{})
		}
	case Barrier:
		t.state = atBarrier
		if e.wholeTeamIs(t, atBarrier) {
			before, teamSync := e.joinClocks(t.team, t.teamSize)
			for member := range t.teamSize {
				e.resume(t.team+member, before, teamSync)
			}
		}
	default:
		t.state = finished
		if t.parent >= 0 && e.wholeTeamIs(t, finished) {
			before, teamSync := e.joinClocks(t.team, t.teamSize)
			e.resume(t.parent, before, teamSync)
		}
	}
}

func (e *explorer) wholeTeamIs(t *threadState, s status) bool {
	for member := range t.teamSize {
		if e.threads[t.team+member].state != s {
			return false
		}
	}
	return true
}

// joinClocks returns the clocks of what comes after all that those threads have done.
func (e *explorer) joinClocks(first, count int) (before, teamSync clock) {
	own := make(clock, first+count)
	for i := first; i < first+count; i++ {
		t := &e.threads[i]
		own[i] = t.serial
		before = before.join(t.before)
		teamSync = teamSync.join(t.teamSync)
	}
	return before.join(own), teamSync.join(own)
}

func (e *explorer) resume(i int, before, teamSync clock) {
	t := &e.threads[i]
	t.state = running
	t.before = before
	t.teamSync = teamSync
	e.advance(i, Value{})
}

// MaxPieces is the most pieces of work that a team can share out.
const MaxPieces = 64

// A workshare is one worksharing construct of a team. Each thread comes to its team's in the same order.
type workshare struct {
	team, number int
	taken        uint64 // a bit for each piece
	left         int    // the number of threads that take no more
}

// workshareOf returns the construct that the thread is in, and its index, which is past the end for a new one.
func (e *explorer) workshareOf(t *threadState) (int, workshare) {
	isCurrent := func(w workshare) bool { return w.team == t.team && w.number == t.worksharesDone }
	at := slices.IndexFunc(e.workshares, isCurrent)
	if at < 0 {
		return len(e.workshares), workshare{team: t.team, number: t.worksharesDone}
	}
	return at, e.workshares[at]
}

// listPieces lets a thread take any pieces, in their order. The last thread must take the rest.
func (e *explorer) listPieces(i int) {
	t := &e.threads[i]
	_, w := e.workshareOf(t)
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
	at, w := e.workshareOf(t)
	if piece == t.next.Count {
		w.left++
		t.worksharesDone++
		t.nextPiece = 0
	} else {
		w.taken |= 1 << piece
		t.nextPiece = piece + 1
	}
	// Saved states share the old list.
	e.workshares = slices.Replace(slices.Clone(e.workshares), at, min(at+1, len(e.workshares)), w)
}

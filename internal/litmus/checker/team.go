package checker

import "slices"

// This file has what a team of threads does together: fork, join, barriers and worksharing.

// synchronise starts a team, ends a thread, or brings it to a barrier.
func (e *explorer) synchronise(i int) {
	t := &e.threads[i]
	if t.next.Kind == Spawn {
		e.spawn(i)
		return
	}
	meeting := e.meetingAfter(i)
	t.state = stateAfter(t.next)
	if t.isTask {
		e.finishTask(i)
	}
	if meeting == running {
		return
	}
	before, teamSync := e.joinClocks(t.team, t.teamSize)
	if meeting == finished {
		e.endTeam(e.threads[t.team].parent, before, teamSync)
		return
	}
	first := t.team
	for member := range t.teamSize {
		e.resume(first+member, before, teamSync)
	}
}

func stateAfter(a *Action) status {
	if a.Kind == Barrier {
		return atBarrier
	}
	return finished
}

// meetingAfter returns the state that the whole team is in once the thread has finished or come to its barrier.
// That is running if the team has to wait for another thread or task.
func (e *explorer) meetingAfter(i int) status {
	t := &e.threads[i]
	tasks := 0
	meeting := running
	for member := t.team; member < t.team+t.teamSize; member++ {
		state := e.threads[member].state
		if member == i {
			state = stateAfter(t.next)
		}
		if state != atBarrier && state != finished || member > t.team && state != meeting {
			return running
		}
		meeting = state
		tasks += e.threads[member].unfinished
	}
	if t.isTask {
		tasks--
	}
	if tasks > 0 || t.team == 0 && meeting == finished {
		return running
	}
	return meeting
}

func (e *explorer) spawn(i int) {
	t := &e.threads[i]
	first := len(e.threads)
	team := t.next.Team
	before, teamSync := e.clocksAfter(i)
	t.state = joining
	if i == 0 {
		e.reached = map[uint64]bool{}
	}
	for _, code := range team {
		e.addThread(threadState{
			code:     code,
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
}

// addThread gives a new thread the next number. If an earlier one had that, its segments go on from that one's.
func (e *explorer) addThread(t threadState) {
	if number := len(e.threads); number < len(t.before) {
		t.serial = t.before[number]
	}
	t.shared = true
	e.threads = append(e.threads, t)
}

// endTeam lets the thread that spawned a team go on. If it is now the only one, what is past need not slow it down.
func (e *explorer) endTeam(parent int, before, teamSync clock) {
	const manyThreads, manyEvents = 16, 64
	if parent == 0 && e.threads[0].unfinished == 0 {
		if len(e.threads) > manyThreads && !e.threads[0].hasStarted {
			e.threads = e.threads[:1]
			e.workshares = nil
		}
		if len(e.events)-e.settled > manyEvents && e.isPlainlyAllowed() {
			e.tally = tally{settled: len(e.events), fenced: e.fenced}
		}
	}
	e.resume(parent, before, teamSync)
}

// clocksAfter returns the clocks of what comes after all that a thread has done.
func (e *explorer) clocksAfter(i int) (before, teamSync clock) {
	t := &e.threads[i]
	return t.before.with(int32(i), t.serial), t.teamSync.with(int32(i), t.serial)
}

// joinClocks returns the clocks of what comes after all that those threads and their tasks have done.
func (e *explorer) joinClocks(first, count int) (before, teamSync clock) {
	own := make(clock, first+count)
	for i := first; i < first+count; i++ {
		t := &e.threads[i]
		own[i] = t.serial
		before = before.join(t.before).join(t.afterTasks)
		teamSync = teamSync.join(t.teamSync).join(t.teamSyncAfterTasks)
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

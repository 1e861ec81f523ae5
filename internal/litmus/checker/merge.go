package checker

// This file merges executions. When the main thread's team ends or passes a barrier, all that has happened comes before
// all that will. The future then depends only on memory and on the threads' own states, so it is explored once for
// each. A program with several regions costs the sum of their executions, and not the product.

// isRepeat reports whether the thread is the last to finish or to come to a barrier,
// and the team has been in the same state there before.
func (e *explorer) isRepeat(i int) bool {
	t := &e.threads[i]
	isOutermost := e.threads[t.team].parent == 0 && e.threads[0].unfinished == 0
	if !isOutermost || len(e.memory.races) > 0 || len(e.guesses) > 0 {
		return false
	}
	state := e.memory.hash
	switch e.meetingAfter(i) {
	case finished: // the main thread is as it was when it spawned the team, which is when reached was made
	case atBarrier:
		for _, member := range e.threads[t.team:][:t.teamSize] {
			if member.next.State == 0 {
				return false
			}
			state = (state^state>>29)*0x9e3779b97f4a7c15 + member.next.State
		}
	default:
		return false
	}
	if !e.reached[state] {
		e.reached[state] = e.isPlainlyAllowed() && e.doubt == ""
		return false
	}
	if e.Model.LoadBuffering {
		e.noteValues()
	}
	return true
}

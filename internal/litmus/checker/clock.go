package checker

import "slices"

// A clock is a vector clock: it has, for each thread, how many of its events and segments come before something.
// Clocks are shared, so none is ever changed.
type clock []int32

func (c clock) has(thread, serial int32) bool { return int(thread) < len(c) && serial <= c[thread] }

func (c clock) covers(e *event) bool { return c.has(e.thread, e.serial) }

func (c clock) join(other clock) clock {
	if len(c) < len(other) {
		c, other = other, c
	}
	if len(other) == 0 {
		return c
	}
	joined := slices.Clone(c)
	for thread, count := range other {
		joined[thread] = max(joined[thread], count)
	}
	return joined
}

func (c clock) with(thread, count int32) clock {
	raised := make(clock, max(len(c), int(thread)+1))
	copy(raised, c)
	raised[thread] = count
	return raised
}

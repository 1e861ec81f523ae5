package campaign

import (
	"context"
	"errors"
	"time"
)

// A stopwatch keeps the time of a campaign's rounds apart from that of its preparation.
type stopwatch struct {
	limit    time.Duration // zero for none
	deadline time.Time
	origin   time.Time     // when the rounds would have begun, had they never been stopped
	clock    time.Duration // see Clock

	preparation time.Duration // so far, in this process
	allowance   time.Duration // how much more of that the limit counts
	isPreparing bool
}

// Limit ends the campaign's rounds that long from now. Zero lifts the limit.
func (c *Campaign) Limit(d time.Duration) {
	c.limit = d
	c.deadline = time.Now().Add(d)
}

// CountPreparation makes the limit count the loading of input and Prepare, as far as that leaves
// the rounds the given time. It returns how much more preparation it will count.
func (c *Campaign) CountPreparation(forRounds time.Duration) time.Duration {
	c.allowance = max(0, c.limit-forRounds-c.preparation)
	c.deadline = time.Now().Add(forRounds + c.allowance)
	return c.allowance
}

// Prepare does work that the time limit neither cuts short nor, except after CountPreparation, counts.
func (c *Campaign) Prepare(work func() error) error {
	start := time.Now()
	c.isPreparing = true
	err := work()
	c.isPreparing = false
	spent := time.Since(start)
	counted := min(spent, c.allowance)
	c.allowance -= counted
	c.preparation += spent
	c.deadline = c.deadline.Add(spent - counted)
	c.origin = c.origin.Add(spent)
	return err
}

// TimeLimit returns what Limit was last given.
func (c *Campaign) TimeLimit() time.Duration { return c.limit }

// Timed reports whether the campaign has a time limit.
func (c *Campaign) Timed() bool { return c.limit > 0 }

// Elapsed returns the time of the rounds up to the last commit, over all the processes
// that have run the campaign. So units that were cut short do not count.
func (c *Campaign) Elapsed() time.Duration { return time.Duration(c.store.elapsed.Load()) }

// Clock returns what Elapsed was when the units collected so far were committed. It is the same on resume.
func (c *Campaign) Clock() time.Duration { return c.clock }

// ErrTimeUp ends a round that the time limit cut short.
var ErrTimeUp = errors.New("the time limit was reached")

func (c *Campaign) withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	if !c.Timed() || c.isPreparing {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, c.deadline, ErrTimeUp)
}

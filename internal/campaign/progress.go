package campaign

import (
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/prose"
)

// Progress shows the user how far a job has come.
type Progress interface {
	// Update gives the share of the work that is done, from 0 to 1, and a few
	// words on it. It is cheap enough to call for every unit.
	Update(done float64, status string)
}

// Show updates the progress, by the job's measure or by the time limit,
// whichever is further along.
func (c *Campaign) Show(done float64, status string) {
	if c.Timed() {
		done = max(done, 1-float64(time.Until(c.deadline))/float64(c.limit))
	}
	if c.Progress != nil {
		c.Progress.Update(done, status)
	}
	c.status.Done = min(done, 1)
	c.status.Activity = status
	c.publishIfDue()
}

// A Tally logs now and then how far work has come that precedes a campaign. Any goroutine may use it.
type Tally struct {
	verb, noun string
	count      int
	mu         sync.Mutex
	done       int
	last       time.Time
}

// LogInterval is the least time between two lines of progress.
const LogInterval = 5 * time.Second

// NewTally returns one whose lines are like "built 3 of 8 kernels".
func NewTally(verb string, count int, noun string) *Tally {
	return &Tally{verb: verb, noun: noun, count: count, last: time.Now()}
}

// Add counts one more as done.
func (t *Tally) Add() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done++
	if time.Since(t.last) >= LogInterval && t.done < t.count {
		t.last = time.Now()
		slog.Info(fmt.Sprintf("%s %d of %s", t.verb, t.done, prose.Plural(t.count, t.noun)))
	}
}

package campaign

import (
	"context"
	"sync"
	"time"
)

// A batch hands the units of one round to the executor, which runs them in the background.
type batch struct {
	store      *store
	cancel     context.CancelFunc
	units      chan<- Unit
	closeUnits func()          // may be called twice
	committed  <-chan string   // the keys of finished units; closed once the executor has returned
	err        error           // what the executor returned
	pending    map[string]bool // the keys of units that were added, and are not known to be committed
}

func (c *Campaign) startBatch(ctx context.Context) *batch {
	ctx, cancel := c.withTimeLimit(ctx)
	units, waiting := unbounded[Unit]()
	keys, committed := unbounded[string]()
	b := &batch{
		store:      c.store,
		cancel:     cancel,
		units:      units,
		closeUnits: sync.OnceFunc(func() { close(units) }),
		committed:  committed,
		pending:    map[string]bool{},
	}
	go func() {
		b.err = c.executor.Run(ctx, waiting, func(unit Unit, output []byte) error {
			if err := c.store.commit(unit, output, time.Since(c.origin)); err != nil {
				return err
			}
			keys <- unit.Key
			return nil
		})
		close(keys)
		drain(waiting)
	}()
	return b
}

// add runs a unit, unless the store or the batch has it.
func (b *batch) add(unit Unit) error {
	done, err := b.store.committed(unit.Key)
	if err == nil && !done && !b.pending[unit.Key] {
		b.pending[unit.Key] = true
		b.units <- unit
	}
	return err
}

// await waits for a unit that was added to be committed. It returns false if the executor stops first.
func (b *batch) await(key string) bool {
	for b.pending[key] {
		next, running := <-b.committed
		if !running {
			return false
		}
		delete(b.pending, next)
	}
	return true
}

// finish waits for the executor, and says why some units were not committed.
func (b *batch) finish() error {
	b.closeUnits()
	drain(b.committed)
	if len(b.pending) == 0 {
		return nil
	}
	return b.err
}

func (b *batch) abandon() {
	b.cancel()
	_ = b.finish() // the caller has its own error to return
}

// unbounded returns the two ends of a channel whose sender never waits.
// The caller must close the first and drain the second.
func unbounded[T any]() (chan<- T, <-chan T) {
	in, out := make(chan T), make(chan T)
	go func() {
		defer close(out)
		var queued []T
		source := in // nil once it is closed
		for source != nil || len(queued) > 0 {
			var sink chan<- T // nil while there is nothing to send
			var first T
			if len(queued) > 0 {
				sink = out
				first = queued[0]
			}
			select {
			case value, open := <-source:
				if open {
					queued = append(queued, value)
				} else {
					source = nil
				}
			case sink <- first:
				queued = queued[1:]
			}
		}
	}()
	return in, out
}

func drain[T any](values <-chan T) {
	for range values { //nolint:revive // they are not wanted
	}
}

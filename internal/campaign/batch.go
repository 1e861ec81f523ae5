package campaign

import (
	"context"
	"sync"
	"time"
)

// A batch is the units of one round, which the executor runs in the background.
type batch struct {
	store     *store
	cancel    context.CancelFunc
	units     chan<- Unit
	end       func()        // of the units
	committed <-chan string // keys; closed once the executor has returned
	err       error         // that it returned
	pending   map[string]bool
}

func (c *Campaign) startBatch(ctx context.Context) *batch {
	ctx, cancel := c.limited(ctx)
	units, waiting := unbounded[Unit]()
	keys, committed := unbounded[string]()
	b := &batch{store: c.store, cancel: cancel, units: units, end: sync.OnceFunc(func() { close(units) }), committed: committed, pending: map[string]bool{}}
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

// await reports whether a unit that was added is committed. If not, the executor has stopped.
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
	b.end()
	drain(b.committed)
	if len(b.pending) == 0 {
		return nil
	}
	return b.err
}

func (b *batch) abandon() {
	b.cancel()
	_ = b.finish() // whoever abandons a batch has a better error
}

// unbounded returns the ends of a channel on which no sender waits. The one must be closed, and the other drained.
func unbounded[T any]() (chan<- T, <-chan T) {
	in, out := make(chan T), make(chan T)
	go func() {
		defer close(out)
		var held []T
		for from := in; from != nil || len(held) > 0; {
			var to chan<- T
			var first T
			if len(held) > 0 {
				to = out
				first = held[0]
			}
			select {
			case value, open := <-from:
				if open {
					held = append(held, value)
				} else {
					from = nil
				}
			case to <- first:
				held = held[1:]
			}
		}
	}()
	return in, out
}

func drain[T any](values <-chan T) {
	for range values { //nolint:revive // they are not wanted
	}
}

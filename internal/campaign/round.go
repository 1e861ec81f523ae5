package campaign

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Round runs one unit for each input, and calls fold with their outputs in the
// order of the inputs. Units that the store has, and equal inputs, run only once.
//
// If ctx or the time limit ends the round early, fold still sees every unit that
// finished, and the error says why the rest did not. The job should then write
// out what it has, and plan no further round.
func Round[Input, Output any](ctx context.Context, c *Campaign, task Task[Input, Output], inputs []Input, fold func(index int, output Output) error) error {
	keys := make([]string, len(inputs))
	pending := map[string]bool{}
	var units []Unit
	for i, input := range inputs {
		unit, err := task.unit(input)
		if err != nil {
			return err
		}
		keys[i] = unit.Key
		done, err := c.store.committed(unit.Key)
		if err != nil {
			return err
		}
		if !done && !pending[unit.Key] {
			pending[unit.Key] = true
			units = append(units, unit)
		}
	}

	limited, cancel := c.limited(ctx)
	committed, wait := c.execute(limited, units)
	defer func() {
		cancel()
		_ = wait() // its error is either returned below or the cancellation itself
	}()
	for i, key := range keys {
		for pending[key] {
			next, running := <-committed
			if !running {
				break
			}
			delete(pending, next)
		}
		if pending[key] {
			continue
		}
		// Reading the output back means that a fresh run and a resumed one fold
		// the same bytes, and that early finishers do not pile up in memory.
		encoded, elapsed, err := c.store.output(key)
		if err != nil {
			return err
		}
		c.clock = max(c.clock, elapsed)
		var output Output
		if err := json.Unmarshal(encoded, &output); err != nil {
			return c.store.explain(fmt.Errorf("a result of %s is damaged: %w", task.name, err))
		}
		if err := fold(i, output); err != nil {
			return err
		}
	}
	if len(pending) > 0 {
		return wait()
	}
	// The time limit spares stored rounds, so that a resumed campaign counts all of them.
	return context.Cause(ctx)
}

// execute runs the units in the background, and sends the key of each once it is committed.
func (c *Campaign) execute(ctx context.Context, units []Unit) (committed <-chan string, wait func() error) {
	keys := make(chan string, len(units))
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer close(keys)
		err = c.executor.Run(ctx, units, func(unit Unit, output []byte) error {
			if err := c.store.commit(unit, output, time.Since(c.origin)); err != nil {
				return err
			}
			keys <- unit.Key
			return nil
		})
	}()
	return keys, func() error {
		<-done
		return err
	}
}

// Remember returns what compute returned when the campaign first asked for name.
// It is for input that may change under a campaign, and must not change its plan.
func Remember[T any](c *Campaign, name string, compute func() (T, error)) (value T, err error) {
	unit := Unit{Key: name, Task: "remembered"}
	known, err := c.store.committed(unit.Key)
	if err != nil {
		return value, err
	}
	var encoded []byte
	if known {
		if encoded, _, err = c.store.output(unit.Key); err == nil {
			err = json.Unmarshal(encoded, &value)
		}
		return value, err
	}
	if value, err = compute(); err == nil {
		encoded, err = json.Marshal(value)
	}
	if err != nil {
		return value, err
	}
	return value, c.store.commit(unit, encoded, c.Elapsed())
}

// Reach returns ErrTimeUp once the time is over, unless an earlier process got as far as the milestone.
// A loop needs it if its rounds may all be stored or empty, since the time limit spares those.
func (c *Campaign) Reach(milestone string) error {
	_, err := Remember(c, milestone, func() (bool, error) {
		if c.Timed() && time.Now().After(c.deadline) {
			return false, ErrTimeUp
		}
		return true, nil
	})
	return err
}

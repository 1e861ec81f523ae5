package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Round runs one unit for each input, and calls collect with their outputs in the
// order of the inputs. Units that the store has, and equal inputs, run only once.
//
// If ctx or the time limit ends the round early, collect still sees every unit that
// finished, and the error says why the rest did not. The job should then write
// out what it has, and plan no further round. HasGap tells collect when it is past
// a unit that did not finish.
func Round[Input, Output any](ctx context.Context, c *Campaign, task Task[Input, Output], inputs []Input,
	collect func(index int, output Output) error,
) error {
	return Stream(ctx, c, task, inputs, func(index int, _ Input, output Output) ([]Input, error) {
		return nil, collect(index, output)
	})
}

// Stream is a round to whose end collect may add inputs. Between two rounds, cores idle
// until the slowest unit ends; here they start on the added inputs.
func Stream[Input, Output any](ctx context.Context, c *Campaign, task Task[Input, Output], inputs []Input,
	collect func(index int, input Input, output Output) (more []Input, err error),
) error {
	b := c.startBatch(ctx)
	defer b.abandon()

	type submitted struct {
		input Input
		key   string
	}
	var queue []submitted // not yet collected, in order
	submit := func(inputs []Input) error {
		for _, input := range inputs {
			unit, err := task.unit(input)
			if err != nil {
				return err
			}
			if err := b.add(unit); err != nil {
				return err
			}
			queue = append(queue, submitted{input: input, key: unit.Key})
		}
		return nil
	}

	if err := submit(inputs); err != nil {
		return err
	}
	for index := 0; len(queue) > 0; index++ {
		next := queue[0]
		queue = queue[1:]
		if !b.await(next.key) {
			c.hasGap = true
			continue // later units may have finished
		}
		output, err := task.storedOutput(c, next.key)
		if err != nil {
			return err
		}
		more, err := collect(index, next.input, output)
		if err != nil {
			return err
		}
		if err := submit(more); err != nil {
			return err
		}
	}
	// A round that is all stored succeeds even past the time limit, so that a resumed campaign counts all of it.
	return cmp.Or(b.finish(), context.Cause(ctx))
}

// HasGap reports whether a round has ended early and passed over a unit that did not finish. A resumed
// campaign collects that unit first, and may then make something else of the later ones. So from
// here on, a job should write only files that a resumed campaign will write again, or withdraw.
func (c *Campaign) HasGap() bool { return c.hasGap }

// storedOutput reads a unit's output back, and advances the campaign's Clock to its commit. Going through the store
// means that a fresh run and a resumed one see the same bytes, and that early finishers do not pile up in memory.
func (t Task[Input, Output]) storedOutput(c *Campaign, key string) (output Output, err error) {
	encoded, elapsed, err := c.store.output(key)
	if err != nil {
		return output, err
	}
	c.clock = max(c.clock, elapsed)
	if err := json.Unmarshal(encoded, &output); err != nil {
		return output, c.store.explain(fmt.Errorf("a result of %s is damaged: %w", t.name, err))
	}
	return output, nil
}

// Remember returns what compute returned when the campaign first asked for name.
// It is for input that may change under a campaign, and must not change its plan.
func Remember[T any](c *Campaign, name string, compute func() (T, error)) (value T, err error) {
	unit := Unit{Key: name, Task: "remembered"}
	known, err := c.store.committed(unit.Key)
	if err != nil {
		return value, err
	}
	if known {
		encoded, _, err := c.store.output(unit.Key)
		if err != nil {
			return value, err
		}
		err = json.Unmarshal(encoded, &value)
		return value, err
	}
	if value, err = compute(); err != nil {
		return value, err
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return value, err
	}
	return value, c.store.commit(unit, encoded, c.Elapsed())
}

// Reach returns ErrTimeUp once the time is over, unless an earlier run of the campaign got as far as the milestone.
// A loop needs it if its rounds may all be stored or empty, since such rounds ignore the time limit.
func (c *Campaign) Reach(milestone string) error {
	_, err := Remember(c, milestone, func() (bool, error) {
		if c.Timed() && time.Now().After(c.deadline) {
			return false, ErrTimeUp
		}
		return true, nil
	})
	return err
}

package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Round runs one unit for each input, and calls fold with their outputs in the
// order of the inputs. Units that the store has, and equal inputs, run only once.
//
// If ctx or the time limit ends the round early, fold still sees every unit that
// finished, and the error says why the rest did not. The job should then write
// out what it has, and plan no further round.
func Round[Input, Output any](ctx context.Context, c *Campaign, task Task[Input, Output], inputs []Input, fold func(index int, output Output) error) error {
	return Roll(ctx, c, task, inputs, func(index int, _ Input, output Output) ([]Input, error) { return nil, fold(index, output) })
}

// Roll is a round that goes on for as long as fold adds inputs to its end. Cores would
// idle behind the last unit of each round; here they take what the earlier folds planned.
func Roll[Input, Output any](ctx context.Context, c *Campaign, task Task[Input, Output], inputs []Input,
	fold func(index int, input Input, output Output) (more []Input, err error),
) error {
	b := c.startBatch(ctx)
	defer b.abandon()
	inputs = slices.Clone(inputs)
	var keys []string // of the first inputs
	for index := 0; len(inputs) > 0; index, inputs, keys = index+1, inputs[1:], keys[1:] {
		for _, input := range inputs[len(keys):] {
			unit, err := task.unit(input)
			if err == nil {
				err = b.add(unit)
			}
			keys = append(keys, unit.Key)
			if err != nil {
				return err
			}
		}
		if !b.await(keys[0]) {
			continue
		}
		// Reading the output back means that a fresh run and a resumed one fold
		// the same bytes, and that early finishers do not pile up in memory.
		encoded, elapsed, err := c.store.output(keys[0])
		if err != nil {
			return err
		}
		c.clock = max(c.clock, elapsed)
		var output Output
		if err := json.Unmarshal(encoded, &output); err != nil {
			return c.store.explain(fmt.Errorf("a result of %s is damaged: %w", task.name, err))
		}
		more, err := fold(index, inputs[0], output)
		inputs = append(inputs, more...)
		if err != nil {
			return err
		}
	}
	// The time limit spares stored rounds, so that a resumed campaign counts all of them.
	return cmp.Or(b.finish(), context.Cause(ctx))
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
		encoded, _, err = c.store.output(unit.Key)
		if err == nil {
			err = json.Unmarshal(encoded, &value)
		}
		return value, err
	}
	value, err = compute()
	if err == nil {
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

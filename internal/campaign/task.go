package campaign

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/toolchain"
)

// An Env is all that a unit may use besides its input, so that it can run anywhere.
type Env struct {
	*toolchain.Session
	Blobs
}

// A Task is a kind of unit. Input and Output are stored as JSON. A failure of
// tested code belongs in the Output; an error ends the campaign.
type Task[Input, Output any] struct{ name string }

// A Demand is what a unit needs of the machine that runs it.
// The zero Demand is one core and the campaign's toolchain.
type Demand struct {
	Cores    int    // how many it needs to itself
	Local    bool   // whether it uses the user's files, and so must run on the campaign's own machine
	Prebuilt bool   // whether it needs no toolchain
	Machine  string // the architecture of what is prebuilt; empty for any
	GPU      int    // the lowest compute capability of the GPU that it needs to itself; zero for no GPU
}

// Demanding is implemented by inputs whose unit has another Demand.
type Demanding interface{ Demand() Demand }

// A Unit is a task's input in the form that executors carry.
type Unit struct {
	Key   string
	Task  string
	Input []byte
	Demand
}

// tasks has every task's function by name, so that another machine can run a unit.
var tasks = map[string]func(context.Context, *Env, []byte) ([]byte, error){}

// NewTask registers run. Call it from a package-level variable's initialiser.
func NewTask[Input, Output any](name string, run func(context.Context, *Env, Input) (Output, error),
) Task[Input, Output] {
	tasks[name] = func(ctx context.Context, env *Env, encoded []byte) ([]byte, error) {
		var input Input
		if err := json.Unmarshal(encoded, &input); err != nil {
			return nil, err
		}
		output, err := run(ctx, env, input)
		if err != nil {
			return nil, err
		}
		return json.Marshal(output)
	}
	return Task[Input, Output]{name: name}
}

func (t Task[Input, Output]) unit(input Input) (Unit, error) {
	encoded, err := json.Marshal(input)
	if err != nil {
		return Unit{}, fmt.Errorf("encoding a unit of %s: %w", t.name, err)
	}
	unit := Unit{Key: cache.Key(t.name, string(encoded)), Task: t.name, Input: encoded}
	if demanding, ok := any(input).(Demanding); ok {
		unit.Demand = demanding.Demand()
	}
	return unit, nil
}

// Run does the unit's work here and returns its output.
func (u Unit) Run(ctx context.Context, env *Env) (output []byte, err error) {
	err = errs.Recover(u.Task, func() (err error) {
		output, err = tasks[u.Task](ctx, env, u.Input)
		return err
	})
	return output, err
}

// Package evaluate gives the size of a file under a Config, in two ways.
//
// An Estimator runs libLLVM in a worker and caches what it can. It is quick enough for a search, but may be a few
// bytes out. A Builder runs the real opt and clang, as the launcher will, and only its sizes are reported.
package evaluate

import (
	"context"
	"math"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/config"
)

// An Evaluator gives the size of one file under a Config.
// A Config that does not compile has the cost Failed. An error means that the machine is at fault.
type Evaluator interface {
	Evaluate(context.Context, config.Config) (Outcome, error)
}

// A Func is an Evaluator.
type Func func(context.Context, config.Config) (Outcome, error)

// Evaluate calls the function.
func (f Func) Evaluate(ctx context.Context, cfg config.Config) (Outcome, error) { return f(ctx, cfg) }

// An Outcome is what became of one Config.
type Outcome struct {
	Cost int `json:"cost"` // the size, in the objective's unit
	// State, if set, is a hash of the optimised IR, and of the code generator's options.
	State string `json:"state,omitempty"`
	// Features describe that IR, if they were asked for.
	Features []float64 `json:"features,omitempty"`
}

// Failed is the cost of a Config that gives no usable object.
const Failed = math.MaxInt32

// An Objective is what tuning makes small.
type Objective string

// The objectives.
const (
	Size Objective = "size" // bytes of code and initialised data
	Text Objective = "text" // bytes of code
	IR   Objective = "ir"   // instructions
)

// ParseObjective returns the objective of that name.
func ParseObjective(name string) (Objective, error) {
	switch objective := Objective(name); objective {
	case Size, Text, IR:
		return objective, nil
	}
	return "", errs.Inputf("--objective must be size, text or ir, not %q", name)
}

// Unit returns what the objective counts.
func (o Objective) Unit() string {
	switch o {
	case IR:
		return "IR instructions"
	case Text:
		return "bytes of code"
	}
	return "bytes of code and initialised data"
}

func (o Objective) cost(object measure.Object, counts measure.Counts) int {
	if o == IR {
		return counts[measure.Instructions]
	}
	return o.Bytes(object)
}

// Bytes returns the size of an object or an image, for an objective other than IR.
func (o Objective) Bytes(object measure.Object) int {
	if o == Text {
		return object.Text
	}
	return object.Text + object.Data
}

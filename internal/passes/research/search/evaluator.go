// Package search looks for the order of passes that makes a program smallest, by random, greedy, beam and
// genetic search.
//
// A method proposes pipelines, and sees only their costs. It is deterministic, given its seed and those costs.
package search

import (
	"crypto/sha256"
	"math"
	"sort"
)

// An Outcome is what became of one pipeline.
type Outcome struct {
	Cost int `json:"cost"` // Failed if there is none
	// State, if set, is equal for outcomes with equal IR.
	State string `json:"state,omitempty"`
	// Features describe the resulting program, if they were asked for.
	Features []float64 `json:"features,omitempty"`
}

// Failed is the cost of a pipeline that did not finish, or that the budget did not reach.
const Failed = math.MaxInt32

// A Step is a pipeline that was better than all before it.
type Step struct {
	Evaluations int    `json:"evaluations"` // spent so far, this one included
	Cost        int    `json:"cost"`
	Pipeline    string `json:"pipeline"`
}

// A MeasureFunc compiles a pipeline. With describe, the outcome has the features of the result too.
type MeasureFunc func(pipeline string, describe bool) (Outcome, error)

// An Evaluator keeps the budget of any method. One evaluation is one new pipeline, compiled
// and measured, whether or not that succeeds. Asking again for a known one is free.
type Evaluator struct {
	budget  int
	measure MeasureFunc
	known   map[[sha256.Size]byte]Outcome // by hash, since a pipeline can take kilobytes
	repeats int                           // of known pipelines, in a row
	err     error

	Used  int
	Steps []Step // the first is the start, which costs no evaluation
}

// NewEvaluator returns one for a search that has to beat a pipeline, whose outcome is the start.
func NewEvaluator(budget int, pipeline string, start Outcome, measure MeasureFunc) *Evaluator {
	return &Evaluator{
		budget:  budget,
		measure: measure,
		known:   map[[sha256.Size]byte]Outcome{sha256.Sum256([]byte(pipeline)): start},
		Steps:   []Step{{Cost: start.Cost, Pipeline: pipeline}},
	}
}

// maxRepeats ends a search that has nothing new to propose.
const maxRepeats = 10_000

// Spent reports whether the search must end.
func (e *Evaluator) Spent() bool {
	return e.Used >= e.budget || e.repeats >= maxRepeats || e.err != nil
}

// Err returns the error of a measurement that ended the search.
func (e *Evaluator) Err() error { return e.err }

// Best returns the last step.
func (e *Evaluator) Best() Step { return e.Steps[len(e.Steps)-1] }

// Evaluate returns the outcome of a pipeline.
func (e *Evaluator) Evaluate(pipeline string, describe bool) Outcome {
	key := sha256.Sum256([]byte(pipeline))
	if outcome, known := e.known[key]; known {
		e.repeats++
		return outcome
	}
	if e.Spent() {
		return Outcome{Cost: Failed}
	}
	outcome, err := e.measure(pipeline, describe)
	if err != nil {
		e.err = err
		return Outcome{Cost: Failed}
	}
	e.known[key] = outcome
	e.repeats = 0
	e.Used++
	if outcome.Cost < e.Best().Cost {
		e.Steps = append(e.Steps, Step{Evaluations: e.Used, Cost: outcome.Cost, Pipeline: pipeline})
	}
	return outcome
}

// BestAfter returns the last of the steps that so many evaluations reached.
func BestAfter(steps []Step, evaluations int) Step {
	beyond := sort.Search(len(steps), func(i int) bool { return steps[i].Evaluations > evaluations })
	return steps[beyond-1]
}

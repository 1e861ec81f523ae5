// Package checker is a stateless model checker. It computes every outcome of a bounded
// concurrent program under an axiomatic memory model, and finds its data races.
//
// It builds each execution as a graph, always running the first thread that can go on.
// An atomic read takes any write that coherence allows, or else sleeps until there is a
// newer one; a write takes any place in the coherence order of its cell (its memory
// location). That reaches each graph without a cycle of program order and reads-from
// once, and never enumerates interleavings. The cycles are where every thread sleeps: for
// a model that allows them, a read then guesses its value, and a later write must justify it.
//
// Plain accesses are no events. They go straight to one copy of memory, which finds their races.
// Executions that come to the same state at the end of a team, or at a barrier, go on as one.
//
// A front end implements Thread. The search is in explore.go, and each model_*.go is one memory model.
package checker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// DefaultBudget is the steps that one check may take: a few seconds' worth.
const DefaultBudget = 5_000_000

// Options say how to check a program.
type Options struct {
	Model  *Model
	Budget int // zero for the default
	// UnusedReads lets a plain read race if nothing uses its value, as a compiler's speculated load may.
	UnusedReads bool
	// Explain keeps a witness of each outcome.
	Explain bool
}

// A FlawKind is a reason why a program's outcomes mean nothing.
type FlawKind string

// The kinds of flaw, each of which completes "it has".
const (
	DataRace           FlawKind = "a data race"
	UndefinedBehaviour FlawKind = "undefined behaviour"
	Deadlock           FlawKind = "a deadlock"
)

// A Flaw is something that a correct program never does.
type Flaw struct {
	Kind    FlawKind  `json:"kind"`
	Reason  string    `json:"reason"`
	Witness Execution `json:"witness"`
}

// A Result is what a program can do. With a flaw, it has no outcomes.
type Result struct {
	Outcomes [][]int64 `json:"outcomes"` // sorted
	Flaw     *Flaw     `json:"flaw,omitempty"`
	// Incomplete is why there may be more outcomes, or a flaw that was not found.
	Incomplete string `json:"incomplete,omitempty"`

	witnesses map[string]Execution
}

// Racy reports whether the program has a data race.
func (r *Result) Racy() bool { return r.Flaw != nil && r.Flaw.Kind == DataRace }

// Has reports whether the program can give the outcome.
func (r *Result) Has(outcome []int64) bool {
	_, found := slices.BinarySearchFunc(r.Outcomes, outcome, slices.Compare)
	return found
}

// Witness returns an execution that gives the outcome.
func (r *Result) Witness(outcome []int64) Execution { return r.witnesses[string(keyOf(nil, outcome))] }

// Check explores the program that starts as one thread. Whatever the model, flaws
// are those that the program has under RC11, by which the language defines them.
// The only error is the end of ctx.
func Check(ctx context.Context, start Thread, options Options) (Result, error) {
	options.Budget = cmp.Or(options.Budget, DefaultBudget)
	if options.Model != RC11 {
		language := options
		language.Model = RC11
		if result, err := Check(ctx, start, language); result.Flaw != nil || err != nil {
			return result, err
		}
	}
	s := &search{Options: options, start: start, cancelled: ctx.Err}
	for next := (&strategy{accumulates: options.Model.IsLanguage}); next != nil; next = s.next {
		s.run(*next)
	}
	r := s.result
	if len(r.Outcomes) == 0 && r.Flaw == nil && r.Incomplete == "" {
		r.Flaw = &Flaw{Kind: Deadlock, Reason: "no execution ends: a loop waits for something that never happens"}
	}
	slices.SortFunc(r.Outcomes, slices.Compare)
	if r.Flaw != nil {
		r.Outcomes = [][]int64{}
		r.Incomplete = ""
	}
	return r, context.Cause(ctx)
}

// A search is what all the explorations of one check share.
type search struct {
	Options
	start     Thread
	cancelled func() error

	guessing  bool
	written   map[uint64][]uint64 // the values to guess, by address
	newValues bool

	steps   int // counted against the budget
	stopped bool
	next    *strategy // to start again with, if any
	result  Result
}

// A strategy has the shortcuts that a search takes until one proves wrong for the program.
type strategy struct {
	accumulates bool     // see Memory.Accumulate
	ordered     []uint64 // the words whose updates must be ordered all the same
	keepsReads  bool     // see histories
}

func (s *search) run(by strategy) {
	s.guessing = false
	s.written = map[uint64][]uint64{}
	s.stopped = false
	s.next = nil
	s.result = Result{Outcomes: [][]int64{}, witnesses: map[string]Execution{}}
	newExplorer(s, by).explore()
	// A guess can lead to a new value, which another read may then guess.
	const maxRounds = 4
	for round := 0; s.Model.LoadBuffering && s.newValues && !s.stopped; round++ {
		s.guessing = true
		s.newValues = false
		if round == maxRounds {
			s.giveUp("load buffering keeps leading to new values")
		}
		newExplorer(s, by).explore()
	}
}

// giveUp ends the search, and marks its result incomplete.
func (s *search) giveUp(format string, args ...any) {
	if !s.stopped {
		s.result.Incomplete = fmt.Sprintf(format, args...)
	}
	s.stopped = true
}

// Package measure runs passes on IR and measures the result, as counts of instructions or as the size of an object.
//
// It calls libLLVM in a worker process, which is much faster than starting opt for each pipeline, and lets a
// pass crash or hang without harm. The functions that take an llvm.Module run in that worker.
package measure

import (
	"errors"
	"time"

	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/worker"
)

// A State is a program after some passes. Equal bitcode means equal states.
type State struct {
	Counts  Counts
	Bitcode []byte
	Profile *Profile
	Text    []byte
	CPU     time.Duration   // that it took to make and measure
	Failure *worker.Failure // if set, LLVM crashed or hung, and the rest is empty
}

// Features returns the values of the profile, if there is one.
func (s State) Features() []float64 {
	if s.Profile == nil {
		return nil
	}
	return s.Profile.Values
}

// A Profile describes a program to a model.
type Profile struct {
	Values []float64  `json:"values"` // one for each feature
	Sketch [64]uint32 `json:"sketch"` // a MinHash, to find near-duplicates
}

// Profiler computes a profile in the worker. Package feature sets it when it is imported, so that
// code that only measures does not depend on the research packages.
var Profiler func(llvm.Module) Profile

// Want says which parts of a state are needed, beside its counts.
type Want struct {
	Bitcode bool `json:"bitcode,omitempty"`
	Profile bool `json:"profile,omitempty"`
	Text    bool `json:"text,omitempty"`
	// Uncounted leaves out the counts too.
	Uncounted bool `json:"uncounted,omitempty"`
	// Nameless drops the names of local values, which can be all that tells two states apart.
	Nameless bool `json:"nameless,omitempty"`
}

func stateOf(module llvm.Module, want Want) (state State, err error) {
	if !want.Uncounted {
		state.Counts = count(module)
	}
	if want.Bitcode {
		state.Bitcode = module.Bitcode()
	}
	if want.Profile {
		if Profiler == nil {
			return State{}, errors.New("a profile was asked for, but package feature is not linked in")
		}
		state.Profile = new(Profiler(module))
	}
	if want.Text {
		state.Text = []byte(module.String())
	}
	return state, nil
}

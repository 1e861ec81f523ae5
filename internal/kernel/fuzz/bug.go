package fuzz

import (
	"context"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A Bug is a failure, made as small as it can be.
type Bug struct {
	Verdict
	Key      string `json:"key"` // of the failures that it stands for
	Case     []byte `json:"case"`
	Schedule uint32 `json:"schedule"`
	// Remedy has lines for the manifest that rule out a failure which guesses may have caused, if any were found.
	Remedy []string `json:"remedy,omitempty"`
}

// workUp shrinks a failing case, and decides whether the kernel is to blame. The
// result has no fault if the case was only slow, or does not fail again.
func (j *Oracle) workUp(ctx context.Context, t trial, first Verdict) (bug Bug, err error) {
	const effort = 1 << 25
	if gpu := j.GPU; !first.OnGPU {
		j.GPU = nil // which could only slow the search down
		defer func() { j.GPU = gpu }()
	}
	key := Key(j.Contract, first.Fault)
	scope := j.scope(first.Fault)
	limit := j.spent + effort
	t.Case = j.mutator.Shrink(t.Case, func(c *testcase.Case) bool {
		if err != nil || j.spent > limit {
			return false
		}
		var v Verdict
		v, err = j.verdict(ctx, trial{c, t.schedule}, j.patience/screening)
		return err == nil && j.scope(v.Fault) == scope
	})
	if err != nil {
		return bug, err
	}
	// Shrinking brings a long loop to the edge of the fuzzer's patience, so with more it ends.
	bug = Bug{Key: key, Case: t.Encode(j.Contract), Schedule: t.schedule}
	bug.Verdict, err = j.verdict(ctx, t, j.patience)
	if err != nil || Key(j.Contract, bug.Fault) != key {
		return Bug{Key: key}, err
	}
	p, suspects, err := j.doubt(ctx, t, &bug.Verdict)
	if err != nil || len(bug.Guesses) == 0 {
		return bug, err
	}
	bug.Key = scope
	proposals := p.proposals(ctx, suspects)
	if len(suspects) == 0 {
		proposals = [][]manifest.Spec{p.proposeTolerances()}
	}
	if remedy := p.firstRemedy(ctx, proposals); remedy != nil {
		bug.Remedy = j.Lines(*remedy)
	}
	return bug, p.err
}

// doubt gives a failure's verdict its guesses. There are no suspects if the only one is the tolerance.
func (j *Oracle) doubt(ctx context.Context, t trial, v *Verdict) (*prober, []guess, error) {
	if v.rounding {
		exact, err := j.onWholeNumbers(ctx, t)
		if err != nil || Key(j.Contract, exact.Fault) != Key(j.Contract, v.Fault) {
			v.Guesses = []string{"tolerance"}
			return &prober{Oracle: j, failing: t, fault: v.Fault}, nil, err
		}
	}
	p, suspects, err := j.suspectGuesses(ctx, t, v.Fault)
	for _, g := range suspects {
		if !slices.Contains(v.Guesses, g.name) {
			v.Guesses = append(v.Guesses, g.name)
		}
	}
	return p, suspects, err
}

// onWholeNumbers judges the case with small whole numbers for its floats, whose sums are exact in any order.
func (j *Oracle) onWholeNumbers(ctx context.Context, t trial) (Verdict, error) {
	for _, b := range j.mutator.Varied() {
		t.Case = j.mutator.Rewrite(t.Case, b, false, func(number *abi.Type, _ int, old int64) int64 {
			if !number.IsFloat() {
				return old
			}
			value := number.Real(old)
			if math.IsNaN(value) {
				return 0
			}
			return number.Bits(math.Copysign(math.Ceil(min(4, math.Abs(value))), value))
		})
	}
	return j.verdict(ctx, t, j.patience/screening)
}

package fuzz

import (
	"context"
	"math"

	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/mutate"
)

// A Bug is a failure, made as small as it can be.
type Bug struct {
	Verdict
	Key      string `json:"key"` // of the failures that it stands for
	Case     []byte `json:"case"`
	Schedule uint32 `json:"schedule"`
	// Remedy, if set, is the line of a manifest that rules the failure out. The
	// kernel is then at fault only if its callers do not keep to that.
	Remedy string `json:"remedy,omitempty"`
}

// workUp shrinks a failing case, and decides whether the kernel is to blame. The
// result has no fault if the case was only slow, or does not fail again.
func (j *Judge) workUp(ctx context.Context, t trial, first Verdict) (bug Bug, err error) {
	const effort = 1 << 25
	if gpu := j.GPU; !first.OnGPU {
		j.GPU = nil // which could only slow the search down
		defer func() { j.GPU = gpu }()
	}
	key, scope := Key(j.Contract, first.Fault), j.scope(first.Fault)
	limit := j.spent + effort
	t.Case = j.mutator.Shrink(t.Case, func(c *mutate.Case) bool {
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
	if bug.Verdict, err = j.verdict(ctx, t, j.patience); err != nil || Key(j.Contract, bug.Fault) != key {
		return Bug{Key: key}, err
	}
	if bug.rounding {
		bug.Remedy, err = j.blameRounding(ctx, t, key)
	}
	if err == nil && bug.Remedy == "" {
		bug.Remedy, err = j.blameAssumptions(ctx, t, bug)
	}
	if bug.Remedy != "" {
		bug.Key = scope
	}
	return bug, err
}

// onWholeNumbers judges the case with small whole numbers for its floats, whose sums are exact in any order.
func (j *Judge) onWholeNumbers(ctx context.Context, t trial) (Verdict, error) {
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

// blameRounding returns the remedy for a mismatch that only rounding causes.
func (j *Judge) blameRounding(ctx context.Context, t trial, key string) (remedy string, err error) {
	v, err := j.onWholeNumbers(ctx, t)
	if Key(j.Contract, v.Fault) != key {
		remedy = "tolerance: 1e-4  # as the outputs need; and give the float inputs a min and a max"
	}
	return remedy, err
}

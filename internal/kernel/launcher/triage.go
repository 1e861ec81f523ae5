package launcher

import (
	"context"
	"errors"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// This file decides which failures to look into, and minimises them.

// A Bug is a failure, minimised.
type Bug struct {
	Key      string `json:"key"`
	Case     []byte `json:"case"`
	Schedule uint32 `json:"schedule"`
	// Needs has what the failure takes that callers may never pass. With none, the launcher is at fault.
	Needs []Need `json:"needs,omitempty"`
}

// mayTriage looks again and again into a failure that has had Needs, since its line may hide a bug as well.
func (f *fuzzer) mayTriage(ctx context.Context, in Input, failure Failure) error {
	const firstTriages, triageShare = 2, 4
	key := failure.Key
	done := f.known.Triages[key]
	isHang := failure.isFault(device.Hang)
	isDue := done < firstTriages ||
		!isHang && f.triageWork*triageShare < f.work && f.corpus.random.IntN(1+done/8) == 0
	if f.known.Settled[key] {
		return nil
	}
	if isHang && (!isDue || f.mutator.Elements(in.Case) > 1<<16) {
		f.Undecided[slowReason]++
		return nil
	}
	if !isDue {
		return nil
	}
	f.known.Triages[key]++
	f.Triages[key]++
	before := f.work
	p := &prober{fuzzer: f, ctx: ctx, key: key}
	bug, exists := p.triage(in)
	f.triageWork += f.work - before
	if exists && p.err == nil && f.known.Add(bug) {
		f.Bugs = append(f.Bugs, bug)
	}
	return p.err
}

// A prober runs variants of a failing case. After an error, each of them is unclear.
type prober struct {
	*fuzzer
	ctx context.Context //nolint:containedctx // it lives for one call of mayTriage
	err error
	key string

	best       Input   // the plainest case that is known to fail
	failure    Failure // of that
	needs      []Need
	lastEffect effect // of the latest change that keeps has tried
	// isBlind is set once a variant that matters could not run, and so a need may have gone unseen.
	isBlind bool
	// minimisingWork is what it has cost so far to lower one size, or all that are left.
	minimisingWork uint64
}

// An effect is what a variant does.
type effect int

const (
	unclear   effect = iota // it was rejected, or could not run
	fails                   // in the same way
	failsElse               // it was stopped by another failure
	passes
)

func (p *prober) verdictOf(c *testcase.Case) (v verdict) {
	v.Ending = host.CallAbandoned
	if c == nil || p.err != nil {
		return v
	}
	in := p.best.with(c)
	call := p.encode(in, host.TellAll)
	if p.failure.Fault.ReadsGarbage() || p.failure.Fault.IsRace() || p.failure.Kind == host.Leak {
		call.Options |= host.ExamineLaunches
	}
	v, p.err = p.checkCall(p.ctx, in, call)
	return v
}

// try runs a variant, which may be nil.
func (p *prober) try(c *testcase.Case) (effect, Failure) {
	v := p.verdictOf(c)
	failure, found := v.find(p.key)
	switch {
	case found:
		return fails, failure
	case v.Ending == host.CallLacksKernel:
		p.isBlind = true
		p.noteLack(c, v.Outcome)
	case v.hasPassed():
		return passes, failure
	case v.Ending == host.CallFaulted || v.Ending == host.CallFinished:
		return failsElse, failure
	}
	return unclear, failure
}

// isCure reports whether the variant gets past the failure.
func (e effect) isCure() bool { return e == passes || e == failsElse }

func (p *prober) cures(c *testcase.Case) bool {
	result, _ := p.try(c)
	return result.isCure()
}

// adopt makes a variant the best case, if it fails.
func (p *prober) adopt(c *testcase.Case) effect {
	result, failure := p.try(c)
	if result == fails {
		p.best = p.best.with(c)
		p.failure = failure
	}
	return result
}

// adoptSmaller is adopt within a budget, since each variant of a huge case is slow. It reports whether that fails.
func (p *prober) adoptSmaller(c *testcase.Case) bool {
	const mostWork = 1 << 25
	if p.minimisingWork > mostWork {
		return false
	}
	before := p.work
	result := p.adopt(c)
	p.minimisingWork += p.work - before
	return result == fails
}

// vary returns the best case with a change, or nil if the manifest forbids that.
func (p *prober) vary(change func(values []int64)) *testcase.Case {
	return p.mutator.With(p.best.Case, change)
}

// changed is vary, but also returns nil if the change is none.
func (p *prober) changed(change func(values []int64)) *testcase.Case {
	if c := p.vary(change); c != nil && !slices.Equal(c.Values, p.best.Values) {
		return c
	}
	return nil
}

func (p *prober) triage(in Input) (bug Bug, exists bool) {
	v, err := p.check(p.ctx, in)
	p.err = err
	p.best = in
	if p.failure, exists = v.find(p.key); !exists {
		return bug, false
	}
	if p.mutator.Elements(in.Case) > 1<<12 { // or each probe would be slow
		p.shrink()
	}
	needs, isSure := p.findNeeds(p.best.Case)
	if !isSure || len(needs) > 0 && p.failure.IsHarmless() || !p.known.isNew(p.key, needs) {
		return bug, false
	}
	needs = p.minimise(needs)
	if p.failure.isFault(device.Hang) && !p.hangs() {
		p.Undecided[slowReason]++
		return bug, false
	}
	return Bug{Key: p.key, Case: p.best.Encode(p.Contract), Schedule: in.Schedule, Needs: needs}, true
}

// minimise makes the best case small, but never so that it has further needs. It returns those that are left.
func (p *prober) minimise(needs []Need) []Need {
	candidates := []*testcase.Case{p.best.Case}
	p.shrink()
	candidates = append(candidates, p.best.Case)
	p.simplify()
	candidates = append(candidates, p.best.Case)
	const mostTries = 200
	tries := 0
	candidates = append(candidates, p.mutator.Minimise(p.best.Case, func(c *testcase.Case) bool {
		tries++
		return tries < mostTries && p.adoptSmaller(c)
	}))
	isFurther := func(need Need) bool { return !slices.ContainsFunc(needs, need.IsLike) }
	for _, c := range slices.Backward(slices.Compact(candidates)[1:]) {
		own, isSure := p.findNeeds(c)
		if isSure && !slices.ContainsFunc(own, isFurther) && p.known.isNew(p.key, own) {
			return own
		}
	}
	p.best.Case = candidates[0]
	return needs
}

// shrink lowers the sizes that are equal together, which keeps to most of a launcher's checks.
func (p *prober) shrink() {
	tryResize := func(old, size int64) bool {
		return p.adoptSmaller(p.changed(func(values []int64) { p.mutator.Resize(values, old, size) }))
	}
	for _, size := range slices.Backward(p.distinctSizes()) {
		p.minimisingWork = 0
		for _, small := range []int64{1, 2, 3, 4, 8, 16, 32, 33, 64, 65, 128, 129, 256, 257, 1024, 1025, 1 << 16} {
			if small < size && tryResize(size, small) {
				size = 0
			}
		}
		for size > 1 && tryResize(size, size/2) {
			size /= 2
		}
	}
}

// distinctSizes returns those of the best case, the smallest first.
func (p *prober) distinctSizes() (sizes []int64) {
	for _, v := range p.mutator.Sizes(p.best.Values) {
		sizes = append(sizes, p.best.Values[v])
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

// simplify leaves out the optional tensors, the last dimensions and the contents that the failure can do without.
func (p *prober) simplify() {
	for _, b := range p.mutator.Present(p.best.Values) {
		if c := p.vary(func(values []int64) { values[b.Null] = 1 }); c != nil && c.Values[b.Null] != 0 {
			p.adopt(c)
		}
	}
	for _, b := range p.mutator.Present(p.best.Values) {
		shape := testcase.Shape(p.best.Values, b)
		for len(shape) > 1 && shape[len(shape)-1] == 1 && p.isAssumed(b.Tensor.Torch.Rank) {
			shape = shape[:len(shape)-1]
			if p.adopt(p.vary(func(values []int64) { testcase.SetShape(values, b, shape) })) != fails {
				break
			}
		}
	}
	if p.isHuge(p.best.Case) && p.passesWhenSmall(p.best.Case) {
		p.dropDimensions()
	}
	for _, b := range p.mutator.MutableBuffers() {
		_ = p.adopt(p.mutator.Rewrite(p.best.Case, b, zeros)) == fails ||
			p.adopt(p.mutator.Rewrite(p.best.Case, b, counting)) == fails
	}
}

// dropDimensions takes from each tensor of a huge case those that it has only from its like, as a weight with a row
// for each token. They would cost a GPU gigabytes.
func (p *prober) dropDimensions() {
	for _, b := range p.mutator.Present(p.best.Values) {
		drops := func(shape []int64) bool {
			c := p.changed(func(values []int64) { testcase.SetShape(values, b, shape) })
			// The failure may come before an overrun of what is now too small, which a small case shows.
			return c != nil && p.areAlike(p.launchesOf(p.best.Case), p.launchesOf(c)) && p.passesWhenSmall(c) &&
				p.adopt(c) == fails
		}
		for p.isAssumed(b.Tensor.Torch.Rank) {
			shape := testcase.Shape(p.best.Values, b)
			if len(shape) < 2 || !drops(shape[1:]) && !drops(shape[:len(shape)-1]) {
				break
			}
		}
	}
}

// passesWhenSmall runs a case with one round size in place of each that is large.
func (p *prober) passesWhenSmall(c *testcase.Case) bool {
	const small = 128
	result, _ := p.try(p.mutator.With(c, func(values []int64) {
		for _, v := range p.mutator.Sizes(c.Values) {
			if c.Values[v] > 8*small {
				p.mutator.Resize(values, c.Values[v], small)
			}
		}
	}))
	return result == passes
}

// hangs reports whether the best case does so with the whole of the timeout.
func (p *prober) hangs() bool {
	call := p.encode(p.best, host.TellAll)
	call.IterationLimit = p.IterationLimit
	v, err := p.checkCall(p.ctx, p.best, call)
	p.err = errors.Join(p.err, err)
	_, found := v.find(p.key)
	return found
}

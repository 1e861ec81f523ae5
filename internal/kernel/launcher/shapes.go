package launcher

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// This file tells whether a failure needs tensors whose sizes do not fit together.

// launches are those that a case makes.
type launches struct {
	*testcase.Case
	list []*host.Operation
}

// launchesOf runs none of them. A case that is rejected has none.
func (p *prober) launchesOf(c *testcase.Case) launches {
	made := launches{Case: c}
	if c == nil || p.err != nil {
		return made
	}
	call := p.encode(p.best.with(c), host.TellAll|host.SkipKernels)
	if isTooLarge(call) {
		return made
	}
	outcomes, err := p.run(p.ctx, call)
	p.err = err
	switch {
	case err != nil:
	case outcomes[0].Ending == host.CallSkipsKernels:
		made.list = outcomes[0].Launches
	case outcomes[0].Ending == host.CallLacksKernel: // which may come after the one that fails
		p.isBlind = true
		p.noteLack(c, outcomes[0])
	}
	return made
}

// areAlike reports whether two cases launch the same, but for addresses and for the strides of some tensors.
func (p *prober) areAlike(a, b launches, tensors ...*manifest.Buffer) bool {
	areEqualOrStrides := func(x, y int64) bool {
		return x == y || slices.ContainsFunc(tensors, func(t *manifest.Buffer) bool {
			return slices.Contains(testcase.Strides(a.Values, t), x) &&
				slices.Contains(testcase.Strides(b.Values, t), y)
		})
	}
	return len(a.list) > 0 && slices.EqualFunc(a.list, b.list, func(x, y *host.Operation) bool {
		return haveOneGrid(x, y) && slices.EqualFunc(p.integersOf(x), p.integersOf(y), areEqualOrStrides)
	})
}

// haveOneGrid reports whether two launches are of the same kernel, with the same grid and block.
func haveOneGrid(x, y *host.Operation) bool {
	return x.Kernel == y.Kernel && x.Launch.Grid == y.Launch.Grid && x.Launch.Block == y.Launch.Block
}

// integersOf returns those among a launch's arguments, but for the sizes that an accessor has whether it needs them
// or not.
func (p *prober) integersOf(o *host.Operation) (integers []int64) {
	k := p.driver.Kernels.At(o.Kernel)
	if k == nil {
		return nil
	}
	for _, part := range k.Arguments(o.Launch) {
		if part.Type.IsInteger() && !strings.Contains(part.Name, ".sizes_[") {
			integers = append(integers, part.Type.Load(o.Launch.Parameters[part.Offset:]))
		}
	}
	return integers
}

// A dimension is one of a tensor's.
type dimension struct {
	tensor *manifest.Buffer
	index  int
}

func (d dimension) variable() int  { return d.tensor.Tensor.Sizes[d.index] }
func (d dimension) String() string { return fmt.Sprintf("%s.size(%d)", d.tensor.Name, d.index) }

// dimensions returns those of the best case, starting with those of the tensor that the failure is in.
func (p *prober) dimensions() (all []dimension) {
	for _, b := range p.mutator.Present(p.best.Values) {
		var own []dimension
		for i := range b.Tensor.Dimensions(p.best.Values) {
			own = append(own, dimension{tensor: b, index: i})
		}
		if b == p.failure.buffer {
			all = append(own, all...)
		} else {
			all = append(all, own...)
		}
	}
	return all
}

func (p *prober) sizeOf(d dimension) int64 { return p.best.Values[d.variable()] }

func (p *prober) haveOneShape(a, b *manifest.Buffer) bool {
	return slices.Equal(testcase.Shape(p.best.Values, a), testcase.Shape(p.best.Values, b))
}

// resized returns the best case with a new size for some dimensions, or nil.
func (p *prober) resized(group []dimension, size int64) *testcase.Case {
	return p.vary(func(values []int64) {
		for _, d := range group {
			values[d.variable()] = size
		}
	})
}

// unusedGroup returns a dimension with those that the launcher's checks tie to it, if it can take a size and the
// launches stay the same.
func (p *prober) unusedGroup(d dimension, size int64, before launches) []dimension {
	for _, isTied := range []func(other dimension) bool{
		func(other dimension) bool { return other == d },
		func(other dimension) bool { return other.index == d.index && p.haveOneShape(other.tensor, d.tensor) },
		func(other dimension) bool { return p.sizeOf(other) == p.sizeOf(d) },
	} {
		group := slices.DeleteFunc(p.dimensions(), func(other dimension) bool { return !isTied(other) })
		after := p.launchesOf(p.resized(group, size))
		if len(after.list) == 0 {
			continue
		}
		var tensors []*manifest.Buffer
		for _, member := range group {
			tensors = append(tensors, member.tensor)
		}
		if p.areAlike(before, after, tensors...) {
			return group
		}
		break
	}
	return nil
}

// mostEnlarged is in elements, of which only those that are touched cost anything.
const mostEnlarged = 1 << 28

// probeUnusedSizes enlarges, one after another, the tensors of which the launcher ignores a size.
func (p *prober) probeUnusedSizes() {
	plainest, failure := p.best, p.failure
	defer func() { p.best, p.failure = plainest, failure }()
	isEnlarged := map[*manifest.Buffer]bool{}
	for _, d := range p.dimensions() {
		if !p.isAssumed(d.variable()) || isEnlarged[d.tensor] || len(p.needs) > 0 {
			continue
		}
		before, failureBefore := p.best, p.failure
		group, result := p.enlarge(d, 1<<20)
		if result == fails && p.failure.buffer == d.tensor && p.failure.isOverrun() { // the kernel may reach very far
			p.best, p.failure = before, failureBefore
			if group, result = p.enlarge(d, mostEnlarged); result == unclear {
				group, result = p.enlarge(d, 1<<20)
			}
		}
		switch result {
		case fails:
			// An inner size may still be too small, if the kernel is given its stride.
			isEnlarged[d.tensor] = d.index == len(testcase.Shape(p.best.Values, d.tensor))-1
			if !isEnlarged[d.tensor] && p.failure.buffer == d.tensor {
				p.best, p.failure = before, failureBefore
			}
		case passes, failsElse:
			if !p.hasRightShape(d.tensor) {
				p.needSize(group)
			}
		case unclear:
			p.isBlind = p.isBlind || group != nil && d.tensor == p.failure.buffer
		}
	}
}

// probeLikeness gives each tensor the shape of another, and perhaps its type, if the launcher ignores that. So it sees
// a wrong rank, and a tensor that is wrong in several ways at once.
func (p *prober) probeLikeness() {
	before := p.launchesOf(p.best.Case)
	tensors := p.mutator.Present(p.best.Values)
	for _, b := range tensors {
		var tried [][]int64
		for _, model := range tensors {
			if !p.isAssumed(b.Tensor.Torch.Rank) || p.haveOneShape(b, model) {
				continue
			}
			for _, dtype := range []int64{p.typeOf(b), p.typeOf(model), manifest.DTypes[0].Number} {
				c := p.vary(func(values []int64) {
					testcase.SetShape(values, b, testcase.Shape(values, model))
					values[b.Tensor.Torch.Type] = dtype
				})
				if c == nil || slices.ContainsFunc(tried, func(v []int64) bool { return slices.Equal(v, c.Values) }) {
					continue
				}
				tried = append(tried, c.Values)
				if p.areAlike(before, p.launchesOf(c), b) && p.cures(c) && !p.hasRightShape(b) {
					p.needLikeness(c, b, model)
					return
				}
			}
		}
	}
}

// needLikeness takes a case in which a tensor has its model's shape. It may need less: one row, as a weight does,
// or half of each row, as the output of a gated activation does.
func (p *prober) needLikeness(alike *testcase.Case, b, model *manifest.Buffer) {
	const rows = 4
	old := testcase.Shape(alike.Values, model)
	shape := append([]int64{rows}, old[min(len(old), 1):]...)
	if len(old) == 1 {
		shape = append(shape, old[0])
	}
	last := len(shape) - 1
	wider := slices.Clone(shape)
	wider[last] *= 2
	passesWith := func(own, others []int64) bool {
		v := p.verdictOf(p.mutator.With(alike, func(values []int64) {
			for _, other := range p.mutator.Present(values) {
				if slices.Equal(testcase.Shape(values, other), old) {
					testcase.SetShape(values, other, others)
				}
			}
			testcase.SetShape(values, b, own)
		}))
		return len(old) > 0 && b == p.failure.buffer && v.hasPassed()
	}
	switch {
	case passesWith(shape[last:], shape):
		p.needCheck(Size, b.Name, "%s.numel() == %s.size(-1)", b.Name, model.Name)
	case passesWith(shape, wider):
		p.needCheck(Size, b.Name, "%s.numel() >= %s.numel() / 2", b.Name, model.Name)
	default:
		p.needCheck(Size, b.Name, "%s.sizes() == %s.sizes()", b.Name, model.Name)
	}
}

// overrunSuspects returns the failure's tensor. If the launcher has made a copy, that may be of any.
func (p *prober) overrunSuspects() []*manifest.Buffer {
	suspects := []*manifest.Buffer{p.failure.buffer}
	if p.failure.buffer == nil && p.failure.isOverrun() {
		suspects = p.mutator.Present(p.best.Values)
	}
	return slices.DeleteFunc(suspects, func(b *manifest.Buffer) bool {
		return b == nil || !isTensor(b) || !p.isAssumed(b.Tensor.Torch.Rank)
	})
}

// probeRowWidth looks for rows whose width only the kernel knows, as the five numbers of a box.
func (p *prober) probeRowWidth() {
	if !p.failure.isOverrun() || p.failure.Kind != host.KernelFault || p.isHuge(p.best.Case) {
		return
	}
	// A width that stays when the sizes change, and come in the opposite order, is a constant.
	sizes := p.distinctSizes()
	other := p.vary(func(values []int64) {
		for _, v := range p.mutator.Sizes(values) {
			size := 4 * int64(len(sizes)-slices.Index(sizes, values[v]))
			if size == values[v] {
				size += 4 * int64(len(sizes))
			}
			values[v] = size
		}
	})
	for _, b := range p.overrunSuspects() {
		if !p.takesElementsOf(elementType(p.best.Case, b)) { // or the width would only make up for the type
			continue
		}
		rank := len(testcase.Shape(p.best.Values, b))
		for rows := max(1, rank-1); rows <= rank && other != nil; rows++ {
			if width := p.leastWidth(p.best.Case, b, rows); width > 1 && width == p.leastWidth(other, b, rows) {
				p.needCheck(Size, b.Name, "%s.dim() == %d && %[1]s.size(%[3]d) == %d", b.Name, rows+1, rows, width)
				return
			}
		}
	}
}

// leastWidth returns the last size with which a tensor that keeps so many of its first is not overrun, or zero.
func (p *prober) leastWidth(c *testcase.Case, b *manifest.Buffer, rows int) int {
	const widest = 32
	pointer := p.failure.Problem().Buffer.Name
	overruns := func(f Failure) bool {
		return f.isOverrun() && f.Kind == host.KernelFault && f.Problem().Buffer.Name == pointer
	}
	widened := func(width int) *testcase.Case {
		shape := slices.Concat(testcase.Shape(c.Values, b)[:rows], []int64{int64(width)})
		return p.mutator.With(c, func(values []int64) { testcase.SetShape(values, b, shape) })
	}
	fits := func(width int) bool {
		v := p.verdictOf(widened(width))
		hasLaunched := v.Ending == host.CallFinished || v.Ending == host.CallFaulted
		return hasLaunched && !slices.ContainsFunc(v.failures, overruns)
	}
	if !p.areAlike(p.launchesOf(c), p.launchesOf(widened(widest)), b) || !fits(widest) {
		return 0
	}
	return 1 + sort.Search(widest-1, func(i int) bool { return fits(1 + i) })
}

// probeRank looks for a last dimension that the failure's tensor lacks, and whose size the kernel knows.
func (p *prober) probeRank() {
	for _, b := range p.overrunSuspects() {
		if p.lacksDimension(b) {
			p.needCheck(Size, b.Name, "%s.dim() > %d", b.Name, len(testcase.Shape(p.best.Values, b)))
			return
		}
	}
}

func (p *prober) lacksDimension(b *manifest.Buffer) bool {
	size := p.unusedRoundSize()
	shape := testcase.Shape(p.best.Values, b)
	isGivenStride := func(launch *host.Operation) bool { return slices.Contains(p.integersOf(launch), size) }
	twins := slices.DeleteFunc(p.mutator.Present(p.best.Values), func(other *manifest.Buffer) bool {
		return !p.haveOneShape(b, other)
	})
	before := p.launchesOf(p.best.Case)
	for _, group := range [][]*manifest.Buffer{{b}, twins} { // which the launcher's checks may tie to it
		c := p.vary(func(values []int64) {
			for _, member := range group {
				testcase.SetShape(values, member, append(shape, size))
			}
		})
		after := p.launchesOf(c)
		if p.areAlike(before, after, group...) && p.cures(c) {
			return slices.ContainsFunc(after.list, isGivenStride) ||
				p.failure.isOverrun() && !p.isHuge(p.best.Case) && !p.needsJustItsShape(b)
		}
	}
	return false
}

// unusedRoundSize returns one that ties no sizes together.
func (p *prober) unusedRoundSize() int64 {
	size := int64(1024)
	for slices.Contains(p.distinctSizes(), size) {
		size *= 2
	}
	return size
}

func (p *prober) typeOf(b *manifest.Buffer) int64 { return p.best.Values[b.Tensor.Torch.Type] }

// enlarge grows a dimension until its tensor has so many elements, unless that changes the launches.
func (p *prober) enlarge(d dimension, elements int64) (group []dimension, result effect) {
	const round = 16 // a factor that makes a stride suit any vector
	length := max(1, p.best.Values[d.tensor.Length])
	factor := max(elements, 4*p.failure.Offset) / length
	if d.tensor == p.failure.buffer { // the kernel may take any other size for this one
		factor = max(factor, min(round+slices.Max(p.distinctSizes())/max(1, p.sizeOf(d)), mostEnlarged/length))
	}
	size := p.sizeOf(d) * round * max(1, factor/round)
	if p.failure.Kind == host.UnwrittenResult { // which is too large, not too small
		size = 1
	}
	// The full size may be more than a GPU holds, and that must not pass for a size that the launcher uses.
	if group = p.unusedGroup(d, min(size, p.sizeOf(d)*round), p.launchesOf(p.best.Case)); group == nil {
		return nil, unclear
	}
	return group, p.adopt(p.resized(group, size))
}

// hasRightShape reports whether a tensor has the shape of another, and needs just that.
func (p *prober) hasRightShape(b *manifest.Buffer) bool {
	isTwin := func(other *manifest.Buffer) bool { return other != b && p.haveOneShape(b, other) }
	return slices.ContainsFunc(p.mutator.Present(p.best.Values), isTwin) && p.needsJustItsShape(b)
}

// needsJustItsShape reports whether a call passes at a round size, and not with one less in the tensor.
func (p *prober) needsJustItsShape(b *manifest.Buffer) bool {
	const largest = 1 << 22
	round := p.unusedRoundSize()
	last := dimension{tensor: b, index: len(testcase.Shape(p.best.Values, b)) - 1}
	if last.index < 0 {
		return false
	}
	scaled := p.vary(func(values []int64) { p.mutator.Resize(values, p.sizeOf(last), round) })
	if scaled == nil || p.mutator.Elements(scaled) > largest {
		return false
	}
	if result, _ := p.try(scaled); result != passes {
		return false
	}
	v := p.verdictOf(p.mutator.With(scaled, func(values []int64) { values[last.variable()]-- }))
	return v.Ending == host.CallRejected ||
		slices.ContainsFunc(v.failures, func(f Failure) bool { return f.buffer == b && f.isOverrun() })
}

// needSize looks for another size that would do for a group of dimensions.
func (p *prober) needSize(group []dimension) {
	d := group[0]
	others := slices.DeleteFunc(p.dimensions(), func(other dimension) bool {
		return other.tensor == d.tensor || p.sizeOf(other) <= p.sizeOf(d)
	})
	slices.SortStableFunc(others, func(a, b dimension) int { return cmp.Compare(p.sizeOf(a), p.sizeOf(b)) })
	for _, other := range slices.CompactFunc(others, func(a, b dimension) bool { return p.sizeOf(a) == p.sizeOf(b) }) {
		if p.cures(p.resized(group, p.sizeOf(other))) {
			p.needCheck(Size, d.tensor.Name, "%v >= %v", d, other)
			return
		}
	}
	p.needAdvice(Size, d.tensor.Name, "Check that %s is large enough: the launcher ignores %v.", d.tensor.Name, d)
}

// probeUnequalSizes tries each size that the failure's tensor lacks as one that it has, and the other way round.
func (p *prober) probeUnequalSizes() {
	all := p.dimensions()
	b := p.failure.buffer
	for _, own := range all {
		for _, other := range all {
			isShared := func(d dimension) bool { return d.tensor == own.tensor && p.sizeOf(d) == p.sizeOf(other) }
			// Sizes at one place of like tensors belong together, whatever else is equal to them by chance.
			isCounterpart := own.index == other.index &&
				len(testcase.Shape(p.best.Values, own.tensor)) == len(testcase.Shape(p.best.Values, other.tensor))
			if b != nil && own.tensor != b || slices.ContainsFunc(all, isShared) && !isCounterpart {
				continue
			}
			if p.curesByResizing(own, other) || p.curesByResizing(other, own) {
				p.needCheck(Size, own.tensor.Name, "%v == %v", own, other)
				return
			}
		}
	}
}

// curesByResizing gives a dimension, and those of its size, the size of another. It keeps that if it still fails.
func (p *prober) curesByResizing(d, model dimension) bool {
	if !p.isAssumed(d.variable()) || p.sizeOf(d) == p.sizeOf(model) {
		return false
	}
	c := p.vary(func(values []int64) { p.mutator.Resize(values, p.sizeOf(d), p.sizeOf(model)) })
	if c == nil || p.mutator.Elements(c) > max(1<<22, p.mutator.Elements(p.best.Case)) {
		return false
	}
	return p.adopt(c).isCure()
}

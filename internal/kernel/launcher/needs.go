package launcher

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// Where the manifest is silent, irsift passes whatever the launcher does not reject, and much of that no caller would.
// This file makes a failing case plain, one aspect at a time. Whatever cannot be made so is a need of the failure.

// A Need is something about the arguments that a failure takes, and what would rule that out.
type Need struct {
	Aspect   Aspect `json:"aspect"`
	Argument string `json:"argument,omitempty"`
	// Check is a condition in C++ for the launcher to test. Where there is none, Advice is a sentence.
	Check  string `json:"check,omitempty"`
	Advice string `json:"advice,omitempty"`
}

// An Aspect is a sort of need.
type Aspect string

// The aspects.
const (
	Layout    Aspect = "layout"
	Emptiness Aspect = "emptiness"
	Contents  Aspect = "contents"
	Type      Aspect = "type"
	Value     Aspect = "value"
	Size      Aspect = "size"
	Rounding  Aspect = "rounding"
)

// IsLike reports whether two needs are about the same thing.
func (n Need) IsLike(other Need) bool {
	return n.Aspect == other.Aspect && n.Argument == other.Argument
}

func (p *prober) needCheck(aspect Aspect, argument, format string, args ...any) {
	// If the launcher has rejected the plainer case, the check would be bad advice.
	p.isBlind = p.isBlind || p.lastEffect == unclear
	p.needs = append(p.needs, Need{Aspect: aspect, Argument: argument, Check: fmt.Sprintf(format, args...)})
}

func (p *prober) needAdvice(aspect Aspect, argument, format string, args ...any) {
	p.needs = append(p.needs, Need{Aspect: aspect, Argument: argument, Advice: fmt.Sprintf(format, args...)})
}

// findNeeds leaves the plainest form of a case as the best. It is not sure if that does not fail, or if it was blind.
func (p *prober) findNeeds(c *testcase.Case) (needs []Need, isSure bool) {
	p.needs = nil
	p.isBlind = false
	p.lastEffect = fails
	if p.adopt(c) != fails {
		return nil, false
	}
	if p.failure.Kind == host.Leak {
		return nil, true
	}
	steps := []func(){p.probeContents, p.probeSigns, p.probeRounding, p.probeOwnChecks, p.probePlainArguments}
	if p.Function.TakesTensors {
		steps = []func(){
			p.probeDevices, p.probeContents, p.probeSigns, p.probeEmptiness, p.probeLayouts, p.probeContents,
			p.probeFloats, p.probeRounding, p.probeOwnChecks, p.probeOptionals, p.probeTypes, p.probeRowWidth,
			p.probeLikeness, p.probeUnusedSizes, p.probeRank, p.probeOffsets, p.probeIntegers, p.probeUnequalSizes,
		}
	}
	// A later probe may make sizes equal, which an earlier one has then to see.
	const mostPasses = 4
	for range mostPasses {
		sizes := p.distinctSizes()
		for _, step := range steps {
			// The first need is enough, since the later probes would only see its effects.
			if len(p.needs) == 0 && !p.isBlind {
				step()
			}
		}
		if len(p.needs) > 0 || p.isBlind || !p.Function.TakesTensors || slices.Equal(sizes, p.distinctSizes()) {
			return p.needs, !p.isBlind && p.err == nil
		}
	}
	return nil, false
}

// keeps adopts a change, and reports whether the case still fails. So it does if the change is none, or is forbidden.
func (p *prober) keeps(change func(values []int64)) bool {
	c := p.changed(change)
	if c == nil {
		return true
	}
	p.lastEffect = p.adopt(c)
	return p.lastEffect == fails
}

// probeDevices leaves a tensor on the host only if the launcher wants it there.
func (p *prober) probeDevices() {
	tensors := slices.DeleteFunc(p.mutator.Present(p.best.Values), func(b *manifest.Buffer) bool {
		return !p.isAssumed(b.OnHost)
	})
	moved := func(b *manifest.Buffer) *testcase.Case {
		return p.changed(func(values []int64) { values[b.OnHost] = 0 })
	}
	for _, b := range tensors {
		p.adopt(moved(b))
	}
	for _, b := range tensors {
		if p.cures(moved(b)) {
			p.needCheck(Layout, b.Name+" device", "%s.is_cuda()", b.Name)
			return
		}
	}
}

func (p *prober) probeLayouts() {
	tensors := slices.DeleteFunc(p.mutator.Present(p.best.Values), func(b *manifest.Buffer) bool {
		return !b.Tensor.Torch.AssumedLayout
	})
	makeContiguous := func(tensors ...*manifest.Buffer) func([]int64) {
		return func(values []int64) {
			for _, b := range tensors {
				testcase.MakeContiguous(values, b)
			}
		}
	}
	if p.keeps(makeContiguous(tensors...)) {
		return
	}
	for _, b := range tensors {
		if p.keeps(makeContiguous(b)) {
			continue
		}
		onlyOffset := func(values []int64) {
			offset := values[b.Offset]
			makeContiguous(b)(values)
			values[b.Offset] = offset
		}
		if p.best.Values[b.Offset] != 0 && p.keeps(onlyOffset) && !p.keeps(makeContiguous(b)) {
			p.isBlind = p.isBlind || !p.failure.isFault(device.Misaligned) // or it has only moved the contents
			p.needCheck(Layout, b.Name+" offset", "uintptr_t(%s.data_ptr()) %% 16 == 0", b.Name)
		} else if !p.keeps(makeContiguous(b)) {
			p.needCheck(Layout, b.Name, "%s.is_contiguous()", b.Name)
		}
	}
}

func (p *prober) isAssumed(v int) bool { return p.Vars[v].Assumed }

func (p *prober) probeEmptiness() {
	for _, b := range p.mutator.Present(p.best.Values) {
		shape := testcase.Shape(p.best.Values, b)
		switch {
		case !p.isAssumed(b.Tensor.Torch.Rank):
		case len(shape) == 0 && !p.keeps(func(values []int64) { testcase.SetShape(values, b, []int64{1}) }):
			p.needCheck(Emptiness, b.Name+" rank", "%s.dim() > 0", b.Name)
		case slices.Contains(shape, 0) && !p.keeps(func(values []int64) { p.mutator.Resize(values, 0, 1) }):
			p.needCheck(Emptiness, "", "%s.numel() > 0", b.Name)
			return
		case slices.Contains(testcase.Shape(p.best.Values, b), 0): // it would be too large otherwise
			p.isBlind = true
		}
	}
}

func (p *prober) assumedIntegers() []int {
	return slices.DeleteFunc(slices.Clone(p.mutator.Integers), func(v int) bool { return !p.isAssumed(v) })
}

func (p *prober) probeSigns() {
	for _, v := range p.assumedIntegers() {
		for least, comparison := range []string{">=", ">"} {
			if len(p.needs) == 0 && p.best.Values[v] < int64(least) &&
				!p.keeps(func(values []int64) { values[v] = int64(least) }) {
				p.needCheck(Value, p.Vars[v].Name, "%s %s 0", p.Vars[v].Name, comparison)
			}
		}
	}
	// Few launchers without tensors check that a size is positive, and none of their callers needs to be told.
	p.isBlind = p.isBlind || len(p.needs) > 0 && !p.Function.TakesTensors
}

func (p *prober) probeRounding() {
	if p.failure.output == nil || !p.failure.output.mayBeRounding {
		return
	}
	c := p.vary(func(values []int64) {
		for _, slot := range p.Slots {
			if slot.Buffer == nil {
				values[slot.Var] = fuzz.SmallWholeNumber(slot.Type, 0, values[slot.Var])
			}
		}
	})
	c = cmp.Or(c, p.best.Case)
	for _, b := range p.mutator.MutableBuffers() {
		if elementType(c, b).IsFloat() {
			c = p.mutator.Rewrite(c, b, fuzz.SmallWholeNumber)
		}
	}
	if p.adopt(c) != fails {
		p.needAdvice(Rounding, "", "The outputs agree for small whole numbers, so this may be rounding, "+
			"or a NaN among the inputs. Bound the inputs in the manifest, and state a tolerance.")
	}
}

// probeOptionals looks for a tensor that may be left out only with some flag. If no flag lets a call do without it,
// then the launcher is at fault for calling it optional.
func (p *prober) probeOptionals() {
	if !p.failure.isFault(device.OutOfBounds) || p.failure.Allocation != nil ||
		len(p.mutator.Present(p.best.Values)) == len(p.mutator.Tensors) {
		return
	}
	for _, slot := range p.Slots {
		if slot.Buffer != nil || slot.Type.Kind != abi.Bool || !p.isAssumed(slot.Var) {
			continue
		}
		if p.cures(p.vary(func(values []int64) { values[slot.Var] ^= 1 })) {
			p.needAdvice(Value, slot.Name, "Check that the optional tensors are given that are needed if %s is %t.",
				slot.Name, p.best.Values[slot.Var] != 0)
			return
		}
	}
}

// probeTypes looks for a tensor whose type the launcher ignores, and that passes with another.
func (p *prober) probeTypes() {
	launches := p.launchesOf(p.best.Case)
	tensors := p.mutator.Present(p.best.Values)
	for _, b := range tensors {
		v := b.Tensor.Torch.Type
		own := elementType(p.best.Case, b)
		if !p.isAssumed(v) || b == p.failure.buffer && p.failure.isOverrun() && p.takesElementsOf(own) {
			continue
		}
		for _, t := range p.likelyTypes(tensors) {
			c := p.vary(func(values []int64) { values[v] = t.Number })
			if c == nil || t.Type == own || !p.areAlike(launches, p.launchesOf(c)) {
				continue
			}
			if !t.IsFloat() { // then it may hold indices
				c = p.mutator.Rewrite(c, b, zeros)
			}
			result, _ := p.try(c)
			p.isBlind = p.isBlind || result == unclear && b == p.failure.buffer
			if result.isCure() {
				p.needType(b, t, tensors)
				break
			}
		}
	}
}

// takesElementsOf reports whether the kernel's pointer to the failure's buffer is to elements of the type's size.
func (p *prober) takesElementsOf(t *abi.Type) bool {
	return p.failure.Kind == host.KernelFault && p.failure.Problem().Buffer.ElementSize == int64(t.Size)
}

// likelyTypes returns those of the tensors, and then those of indices and of statistics.
func (p *prober) likelyTypes(tensors []*manifest.Buffer) (types []manifest.DType) {
	for _, b := range tensors {
		types = append(types, manifest.DTypeOf(p.typeOf(b)))
	}
	for _, t := range manifest.DTypes {
		if slices.Contains([]string{"float32", "int64", "int32"}, t.Torch) {
			types = append(types, t)
		}
	}
	seen := map[int64]bool{}
	return slices.DeleteFunc(types, func(t manifest.DType) bool {
		defer func() { seen[t.Number] = true }()
		return seen[t.Number]
	})
}

func (p *prober) needType(b *manifest.Buffer, t manifest.DType, tensors []*manifest.Buffer) {
	for _, other := range tensors {
		if other != b && t.IsFloat() && p.typeOf(other) == t.Number {
			p.needCheck(Type, b.Name, "%s.scalar_type() == %s.scalar_type()", b.Name, other.Name)
			return
		}
	}
	p.needAdvice(Type, b.Name, "Check the type of %s: it is %s here, and %s passes.",
		b.Name, manifest.DTypeOf(p.typeOf(b)).Torch, t.Torch)
}

// probeIntegers looks for one that may have to fit the tensors, as the size of a head does.
func (p *prober) probeIntegers() {
	for _, v := range p.assumedIntegers() {
		for _, size := range append(p.distinctSizes(), 1, 2*p.best.Values[v]) {
			if size == p.best.Values[v] || size <= 0 {
				continue
			}
			c := p.vary(func(values []int64) { values[v] = size })
			if p.cures(c) {
				name := p.Vars[v].Name
				p.needAdvice(Value, name, "Check that %s fits the tensors: it is %d here, and %d gets past this.",
					name, p.best.Values[v], size)
				break
			}
		}
	}
}

// probePlainArguments is for a launcher with no tensors, whose checks are seldom its whole contract. A bug is then
// what fails for small and for large sizes, all of them round and equal.
func (p *prober) probePlainArguments() {
	f := p.failure
	if b := f.buffer; b != nil && b.Assumed && f.isOverrun() {
		p.needAdvice(Size, b.Name, "irsift guessed the length of %s. If callers give it no more, this is a bug; "+
			"state it in a manifest.", b.Name)
		return
	}
	integers := p.assumedIntegers()
	for _, size := range []int64{128, 8} {
		round := func(values []int64) {
			for _, v := range integers {
				values[v] = size
			}
		}
		if p.keeps(round) {
			continue
		}
		p.needAdvice(Value, "", "It does not fail if every integer is %d. Say in a manifest what callers pass.", size)
		return
	}
	if f.buffer != nil && f.isFault(device.DataRace) {
		p.probeStrides(integers)
	}
}

// probeStrides looks for rows that overlap, as they do if a stride in bytes equals a size. An integer that leaves
// the launches as large as they are may be a stride, so each is made larger than the one before.
func (p *prober) probeStrides(integers []int) {
	before := p.launchesOf(p.best.Case)
	spread := p.best.Case
	factor := int64(16)
	for _, v := range integers {
		c := p.mutator.With(spread, func(values []int64) { values[v] *= factor })
		if !slices.EqualFunc(before.list, p.launchesOf(c).list, haveOneGrid) {
			continue
		}
		if result, _ := p.try(c); result != fails {
			p.needAdvice(Value, p.Vars[v].Name, "It does not fail if %s is larger, as a stride would be. "+
				"Say in a manifest what callers pass.", p.Vars[v].Name)
			return
		}
		spread = c
		factor *= 16
	}
}

// probeOwnChecks is for failures that amount to rejecting the arguments, as long as irsift has guessed any.
func (p *prober) probeOwnChecks() {
	const mostElements = math.MaxInt32 / 32 // since a launcher may count them in bytes, or in warps
	f := p.failure
	hasGuesses := slices.ContainsFunc(p.mutator.Sizes(p.best.Values), p.isAssumed) ||
		slices.ContainsFunc(p.Buffers, func(b *manifest.Buffer) bool { return b.AssumedContents })
	switch {
	case !hasGuesses:
	case f.isFault(device.Assertion):
		p.needAdvice(Value, "assertion", "The kernel's assertion is the only check. Test that in the launcher too.")
	case f.isEmptyLaunch():
		p.needAdvice(Emptiness, "", "Return early if the launch would be empty.")
	case f.Kind == host.IgnoredLaunchError && p.mutator.Elements(p.best.Case) > mostElements,
		slices.ContainsFunc(p.distinctSizes(), func(size int64) bool { return size > math.MaxInt32 }):
		p.needAdvice(Size, "", "Reject sizes that an int cannot hold.")
	case f.Kind == host.HostCrash && f.Allocation == nil:
		p.needAdvice(Value, "crash", "Reject these arguments, or rule them out in a manifest.")
	}
}

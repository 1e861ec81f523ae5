package launcher

// This file tells whether a failure needs contents that no caller would pass.

import (
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

func zeros(*abi.Type, int, int64) int64 { return 0 }

func counting(t *abi.Type, index int, _ int64) int64 {
	if t.IsFloat() {
		return t.Bits(float64(index))
	}
	return int64(index)
}

// probeContents takes integers for indices or lengths. Zeros are in range, and counting repeats none. A bug fails
// with both.
func (p *prober) probeContents() {
	const mostCounted = 1 << 14 // as Overwrite does
	buffers := p.guessedContents(true)
	failsWith := func(number testcase.NumberFunc, buffers ...*manifest.Buffer) bool {
		c := p.best.Case
		for _, b := range buffers {
			c = p.mutator.Overwrite(c, b, number)
		}
		result, _ := p.try(c)
		return result == fails
	}
	repeats := func(b *manifest.Buffer) bool { // even when it counts
		_, greatest := elementType(p.best.Case, b).Numbers()[0].Type.Range()
		return p.failure.Fault.IsRace() && isTensor(b) && p.best.Values[b.Length] > min(mostCounted, greatest)
	}
	isClear := func(buffers ...*manifest.Buffer) bool {
		return failsWith(zeros, buffers...) && failsWith(counting, buffers...) && !slices.ContainsFunc(buffers, repeats)
	}
	if len(buffers) == 0 || isClear(buffers...) {
		p.makePlain(buffers)
		return
	}
	culprits := slices.DeleteFunc(slices.Clone(buffers), func(b *manifest.Buffer) bool { return isClear(b) })
	if len(culprits) == 0 {
		culprits = buffers
	}
	for _, b := range culprits {
		p.needContents(b)
	}
}

// makePlain gives buffers contents that are valid as indices, so that a later probe sees no failure of theirs.
func (p *prober) makePlain(buffers []*manifest.Buffer) {
	number := zeros
	if p.failure.Fault.IsRace() {
		number = counting
	}
	c := p.best.Case
	for _, b := range buffers {
		c = p.mutator.Rewrite(c, b, number)
	}
	if len(buffers) > 0 {
		p.adopt(c)
	}
}

// guessedContents returns the buffers that hold integers, or else the others, whose contents no manifest states.
func (p *prober) guessedContents(integers bool) []*manifest.Buffer {
	isInteger := func(part abi.Field) bool { return part.Type.IsInteger() }
	return slices.DeleteFunc(slices.Clone(p.mutator.MutableBuffers()), func(b *manifest.Buffer) bool {
		return !b.AssumedContents || !p.best.Owns(b) ||
			slices.ContainsFunc(elementType(p.best.Case, b).Numbers(), isInteger) != integers
	})
}

func (p *prober) needContents(b *manifest.Buffer) {
	p.needAdvice(Contents, b.Name, "Say in a manifest what %s holds, as in `%[1]s: {min: 0, max: ...}`.", b.Name)
}

// probeOffsets takes tensors of integers for the offsets of segments, which rise from zero to some size. Neither
// zeros nor counting are that.
func (p *prober) probeOffsets() {
	tensors := slices.DeleteFunc(p.guessedContents(true), func(b *manifest.Buffer) bool { return !isTensor(b) })
	withSegment := p.vary(func(values []int64) {
		for _, b := range tensors {
			// A launcher counts the segments by the first size.
			shape := append(testcase.Shape(values, b), 0)
			if values[b.Length] == 1 || len(shape) > 2 {
				testcase.SetShape(values, b, []int64{max(2, shape[0])})
			}
		}
	})
	if len(tensors) == 0 || withSegment == nil || p.isHuge(p.best.Case) {
		return
	}
	for _, total := range p.distinctSizes() {
		c := withSegment
		for _, b := range tensors {
			segments := max(1, c.Values[b.Length]-1)
			c = p.mutator.Overwrite(c, b, func(t *abi.Type, index int, _ int64) int64 {
				return counting(t, int((int64(index)*total+segments-1)/segments), 0)
			})
		}
		if result, _ := p.try(c); result == passes {
			p.needAdvice(Contents, tensors[0].Name, "It passes if %s holds offsets from 0 to %d. "+
				"Say in a manifest what that holds.", tensors[0].Name, total)
			return
		}
	}
}

// probeFloats looks for ordinary floats that decide an address, as the number of an image among a box's coordinates.
// What only a NaN or an infinity causes stays a bug, since callers cannot rule those out.
func (p *prober) probeFloats() {
	if !p.failure.isFault(device.OutOfBounds) || p.isHuge(p.best.Case) {
		return
	}
	finite := func(t *abi.Type, _ int, old int64) int64 {
		if value := t.Real(old); t.IsFloat() && (math.IsNaN(value) || math.Abs(value) > largestHalf) {
			return 0
		}
		return old
	}
	for _, b := range p.guessedContents(false) {
		// As indices these are all zero, but they take either side of a test for the sign.
		stillFails := func(value float64) bool {
			fill := func(t *abi.Type, _ int, _ int64) int64 { return t.Bits(value) }
			return !p.cures(p.mutator.Overwrite(p.best.Case, b, fill))
		}
		if slices.ContainsFunc([]float64{0, 0.5, -0.5}, stillFails) {
			continue
		}
		if ifFinite, _ := p.try(p.mutator.Rewrite(p.best.Case, b, finite)); ifFinite == fails {
			p.needContents(b)
			return
		}
	}
}

// largestHalf is where a tensor's numbers begin to turn into infinities.
const largestHalf = 65504

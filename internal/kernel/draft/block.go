package draft

import (
	"context"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/lazy"
)

// This file corrects a guessed block size by running the kernel with it.

var blockAxis = lazy.Regexp(`blockDim\.([xyz])`)

// tryBlock returns the fault of one block of that shape, if it has one.
func (d *drafter) tryBlock(ctx context.Context, block device.Dim3) (device.Fault, error) {
	e := d.design(0, 32, true)
	e.block = block
	e.grid = device.Dim3{1, 1, 1}
	if _, isConstant := d.sharedBytes.number(); isConstant {
		e.sharedBytes = d.sharedBytes
	}
	err := d.run(ctx, e)
	return e.fault, err
}

// obeyAssertions changes a guessed block until the kernel's assertions about it hold.
func (d *drafter) obeyAssertions(ctx context.Context) error {
	failing := func(block device.Dim3) (site uint32, err error) {
		fault, err := d.tryBlock(ctx, block)
		if fault.Kind == device.Assertion {
			site = fault.Actor.Site
		}
		return site, err
	}
	for range len(d.blocks[0]) { // each pass settles one axis
		site, err := failing(d.blocks[0])
		axis := blockAxis().FindStringSubmatch(d.kernel.Site(site).Assertion)
		if err != nil || axis == nil {
			return err
		}
		block := d.blocks[0]
		i := int(axis[1][0] - 'x')
		if d.blockIsFixed[i] {
			return nil
		}
		for later := i + 1; later < len(block); later++ {
			if !d.blockIsFixed[later] {
				block[later] = min(block[later], 2) // leaves room to grow
			}
		}
		for block[i] = 1; block.Count() <= uint64(d.kernel.MaxThreads); block[i] *= 2 {
			next, err := failing(block)
			if err != nil {
				return err
			}
			if next != site {
				d.blocks[0] = block
				break
			}
		}
	}
	return nil
}

// fitBlock replaces a guessed block that fails in shared memory, since that would hide every fault behind it.
// A single warp hides races too, so it takes the first larger block that runs cleanly. Failing that, a block
// that overruns shared memory gives way to the first that does not.
func (d *drafter) fitBlock(ctx context.Context) error {
	if !d.blockIsGuess || d.kernel.Dimensions[0] == 0 {
		return nil
	}
	overruns := func(f device.Fault) bool { return f.Kind == device.OutOfBounds && fuzz.IsShared(d.kernel, f.Object) }
	first, err := d.tryBlock(ctx, d.blocks[0])
	if err != nil || !fuzz.IsShared(d.kernel, first.Object) {
		return err
	}
	mustShrink := overruns(first)
	for _, block := range fuzz.BlockShapes(d.kernel, d.fixedAxes(d.blocks[0]), nil) {
		if block.Count() < device.WarpSize {
			continue
		}
		fault, err := d.tryBlock(ctx, block)
		if err != nil {
			return err
		}
		if fault.Kind == device.NoFault && block.Count() > device.WarpSize {
			d.blocks[0] = block
			return nil
		}
		if mustShrink && !overruns(fault) && block.Count() < d.blocks[0].Count() {
			d.blocks[0] = block
			mustShrink = false
		}
	}
	return nil
}

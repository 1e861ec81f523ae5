package manifest

// This file binds the launch configuration: the block, the grid and the dynamic shared memory.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// CUDA's limits.
var (
	maxBlock = [3]int64{1024, 1024, 64}
	maxGrid  = [3]int64{math.MaxInt32, 65535, 65535}
)

const (
	// MaxSharedBytes is the most that any GPU gives a block.
	MaxSharedBytes = 227 << 10
	// DefaultSharedBytes is what any GPU gives a block without being asked for more.
	DefaultSharedBytes = 48 << 10
)

func (b *binder) defineLaunch(stated Launch) {
	hasDynamicShared := slices.ContainsFunc(b.Kernel.Variables, func(v abi.Variable) bool {
		return v.Space == abi.DynamicShared
	})
	launch := b.withDefaults(stated, hasDynamicShared)
	blockLine := lineOf(launch.Blocks[0][0])
	blockAssumed := b.assumedLaunch("block", stated.Blocks != nil)
	gridAssumed := b.assumedLaunch("grid", stated.Grid != nil)
	sharedAssumed := hasDynamicShared && b.assumedLaunch("shared_bytes", stated.SharedBytes.Given())

	b.define(b.Shape, blockLine, false, b.domain(countType, constantRange(0, int64(len(launch.Blocks)-1))))
	shared := b.launchDomain(b.SharedBytes, launch.SharedBytes, 0, MaxSharedBytes)
	b.define(b.SharedBytes, lineOf(launch.SharedBytes), sharedAssumed, shared)
	for axis := range 3 {
		var blocks []Domain
		for _, shape := range launch.Blocks {
			blocks = append(blocks, b.launchDomain(b.Block[axis], axisOf(shape, axis), 1, maxBlock[axis]))
		}
		b.define(b.Block[axis], blockLine, blockAssumed, blocks...)
		grid := b.launchDomain(b.Grid[axis], axisOf(launch.Grid, axis), 1, maxGrid[axis])
		b.define(b.Grid[axis], lineOf(launch.Grid[0]), gridAssumed, grid)
	}
	if b.unlimited {
		return
	}
	threadLimit := Text{
		Value: fmt.Sprint("blockDim.x * blockDim.y * blockDim.z <= ", b.Kernel.MaxThreads),
		Line:  cmp.Or(blockLine, b.Spec.Line),
	}
	b.Require = append(b.Require, b.compile(threadLimit))
}

// withDefaults fills in what the manifest leaves out.
func (b *binder) withDefaults(launch Launch, hasDynamicShared bool) Launch {
	if b.Spec.IsLauncher { // which chooses its launches itself
		launch.Blocks = [][]Range{{Exactly("1", 0)}}
		launch.Grid = launch.Blocks[0]
	}
	if launch.Blocks == nil {
		for _, size := range []int{32, 64, 128, 256} {
			threads := min(size, b.Kernel.MaxThreads)
			launch.Blocks = append(launch.Blocks, []Range{Exactly(fmt.Sprint(threads), 0)})
		}
	}
	if launch.Grid == nil {
		launch.Grid = []Range{constantRange(1, 4)}
	}
	if !launch.SharedBytes.Given() {
		launch.SharedBytes = Exactly("0", 0)
		if hasDynamicShared {
			launch.SharedBytes = Exactly(fmt.Sprint(DefaultSharedBytes), 0)
		}
	}
	return launch
}

// axisOf returns x, y or z of a shape. One that is left out is 1.
func axisOf(shape []Range, axis int) Range {
	if axis >= len(shape) {
		return Exactly("1", 0)
	}
	return shape[axis]
}

// launchDomain is like bounded, but rejects a stated size that could never be tried.
func (b *binder) launchDomain(v int, r Range, least, greatest int64) Domain {
	if b.unlimited && (len(r.Values) > 0 || r.Min.Given()) {
		return b.domain(countType, r)
	}
	if b.unlimited {
		return b.bounded(r, least, math.MaxInt64)
	}
	d := b.bounded(r, least, greatest)
	for _, e := range d.Values {
		if len(e.Uses) == 0 && (e.Eval(nil) < least || e.Eval(nil) > greatest) {
			failf(e.Line, "%s cannot be %s: CUDA allows %d to %d", b.Vars[v].Name, e.Value, least, greatest)
		}
	}
	return d
}

package manifest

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

func (b *binder) defineLaunch(launch Launch) {
	between := func(least, greatest int) Range {
		return Range{Min: Text{Value: fmt.Sprint(least)}, Max: Text{Value: fmt.Sprint(greatest)}}
	}
	axis := func(shape []Range, i int) Range {
		return append(slices.Clone(shape), Exactly("1", 0), Exactly("1", 0))[i]
	}
	blocks := launch.Blocks
	grid := launch.Grid
	shared := launch.SharedBytes
	if blocks == nil {
		for _, size := range []int{32, 64, 128, 256} {
			blocks = append(blocks, []Range{Exactly(fmt.Sprint(min(size, b.Kernel.MaxThreads)), 0)})
		}
	}
	if grid == nil {
		grid = []Range{between(1, 4)}
	}
	dynamic := slices.ContainsFunc(b.Kernel.Variables, func(v abi.Variable) bool { return v.Space == abi.DynamicShared })
	if !shared.Given() {
		shared = Exactly(fmt.Sprint(DefaultSharedBytes*truth(dynamic)), 0)
	}
	blockLine := lineOf(blocks[0][0])
	blockAssumed := b.assumedLaunch("block", launch.Blocks != nil)
	b.define(b.Shape, blockLine, false, b.domain(count, between(0, len(blocks)-1)))
	gridAssumed := b.assumedLaunch("grid", launch.Grid != nil)
	sharedAssumed := dynamic && b.assumedLaunch("shared_bytes", launch.SharedBytes.Given())
	b.define(b.SharedBytes, lineOf(shared), sharedAssumed, b.launchDomain("shared_bytes", shared, 0, MaxSharedBytes))
	for i := range 3 {
		var domains []Domain
		for _, shape := range blocks {
			domains = append(domains, b.launchDomain(b.Vars[b.Block[i]].Name, axis(shape, i), 1, maxBlock[i]))
		}
		b.define(b.Block[i], blockLine, blockAssumed, domains...)
		b.define(b.Grid[i], lineOf(grid[0]), gridAssumed,
			b.launchDomain(b.Vars[b.Grid[i]].Name, axis(grid, i), 1, maxGrid[i]))
	}
	threads := b.compile(Text{fmt.Sprint("blockDim.x * blockDim.y * blockDim.z <= ", b.Kernel.MaxThreads), cmp.Or(blockLine, b.Spec.Line)})
	b.Require = append(b.Require, threads)
}

// launchDomain is bounded, but refuses a stated size that could never be tried.
func (b *binder) launchDomain(name string, r Range, least, greatest int64) Domain {
	d := b.bounded(r, least, greatest)
	for _, e := range d.Values {
		if len(e.Uses) == 0 && (e.Eval(nil) < least || e.Eval(nil) > greatest) {
			failf(e.Line, "%s cannot be %s: CUDA allows %d to %d", name, e.Value, least, greatest)
		}
	}
	return d
}

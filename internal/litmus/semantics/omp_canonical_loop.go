package semantics

import (
	"math"
	"slices"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has omp.canonical_loop and its transformations. Those are operations of their own, which
// name a loop by a handle from omp.new_cli. So a loop looks for them, and they themselves do nothing.

func init() {
	define("omp.canonical_loop", (*compiler).canonicalLoop)
	define("omp.new_cli omp.unroll_heuristic", func(*compiler, *mlir.Op) {})
	define("omp.tile", func(_ *compiler, op *mlir.Op) { tilingOf(op) })
}

// A tiling is the operands of an omp.tile.
type tiling struct{ generated, loops, sizes []*mlir.Value }

func tilingOf(op *mlir.Op) tiling {
	groups := op.Segments()
	if len(groups) != 3 || len(groups[1]) != len(groups[2]) {
		unsupported("the operands of this omp.tile are not supported")
	}
	return tiling{generated: groups[0], loops: groups[1], sizes: groups[2]}
}

// tilingFor returns the one that applies to the loop with that handle, if any does.
func tilingFor(handle *mlir.Value) (found tiling, isTiled bool) {
	for op := range handle.Def.Parent().All() {
		if op.Name == "omp.tile" && slices.Contains(tilingOf(op).loops, handle) {
			return tilingOf(op), true
		}
	}
	return tiling{}, false
}

// handleOf returns the operand that follows a loop's trip count, or nil.
func handleOf(loop *mlir.Op) *mlir.Value {
	if loop.Name != "omp.canonical_loop" || len(loop.Operands) != 2 || loop.Operands[1].Def == nil {
		return nil
	}
	return loop.Operands[1]
}

func (c *compiler) canonicalLoop(op *mlir.Op) {
	if handle := handleOf(op); handle != nil {
		if tiles, isTiled := tilingFor(handle); isTiled {
			c.tiledLoops(op, tiles)
			return
		}
	} else if len(op.Operands) != 1 {
		unsupported("the operands of this omp.canonical_loop are not supported")
	}
	c.inSequence(c.reg(op.Operands[0]), func(i register) { c.region(op.Regions[0], []register{i}, nil) })
}

// perfectNest returns the loops that are tiled, from the outermost on.
func (tiles tiling) perfectNest(outermost *mlir.Op) (loops []*mlir.Op) {
	for _, handle := range tiles.generated {
		if _, isTiled := tilingFor(handle); isTiled {
			unsupported("a tiling of a tiling's loops is not supported")
		}
	}
	loop := outermost
	for depth, handle := range tiles.loops {
		if handleOf(loop) != handle || depth > 0 && len(loop.Block.Ops) != 2 {
			unsupported("a tiling is supported only of loops that are perfectly nested")
		}
		loops = append(loops, loop)
		loop = wrappedOp(loop)
	}
	for _, size := range tiles.sizes {
		if size.Def != nil && size.Def.Block == outermost.Block &&
			slices.Index(outermost.Block.Ops, size.Def) > slices.Index(outermost.Block.Ops, outermost) {
			unsupported("a tile's size that is computed after its loop is not supported")
		}
	}
	return loops
}

// tiledLoops compiles a loop over the tiles of each dimension, and inside those a loop over each tile's iterations.
func (c *compiler) tiledLoops(outermost *mlir.Op, tiles tiling) {
	loops := tiles.perfectNest(outermost)
	chunks := make([]func(*thread) chunking, len(loops))
	for d, loop := range loops {
		trips := c.reg(loop.Operands[0])
		size := c.positive(tiles.sizes[d], "a tile's size")
		chunks[d] = func(t *thread) chunking {
			return chunking{iterations: min(t.branchOn(trips), math.MaxInt32), size: t.get(size).Bits}
		}
	}
	var inTile func(tile []register, d int)
	inTile = func(tile []register, d int) {
		start := func(later uint64) register {
			return c.compute(func(t *thread) value { return number(chunks[d](t).start(t.get(tile[d]).Bits + later)) })
		}
		c.countTo(start(0), start(1), func(i register) {
			if d == len(loops)-1 {
				c.region(loops[d].Regions[0], []register{i}, nil)
				return
			}
			c.move(c.regs(loops[d].Regions[0].Blocks[0].Args), []register{i})
			inTile(tile, d+1)
		})
	}
	var overTiles func(tile []register)
	overTiles = func(tile []register) {
		if len(tile) == len(loops) {
			inTile(tile, 0)
			return
		}
		count := c.compute(func(t *thread) value { return number(chunks[len(tile)](t).count()) })
		c.inSequence(count, func(next register) { overTiles(append(slices.Clip(tile), next)) })
	}
	overTiles(nil)
}

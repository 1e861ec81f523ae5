package cuda

// A plain launch runs one case on a grid of its own, with a physical block for each logical one as far as the GPU
// can hold them. It is slow, but suits cases that are large, or whose blocks wait for one another.

import (
	"errors"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

// plainLaunch runs the case, with a larger arena until it fits. It stays too large if no memory can be had.
func (g *gpu) plainLaunch(b *pinnedBatch, i int) error {
	defer trace("plain launch")()
	if err := g.halt(); err != nil {
		return err
	}
	o := &b.outcomes[i]
	needed := g.current.plainArenaBytes
	for needed <= g.arenaLimit {
		err := g.reserveArena(needed)
		if errors.Is(err, errOutOfMemory) {
			break
		}
		if err != nil {
			return err
		}
		g.current.plainArenaBytes = needed
		if err := g.launchPhases(b, i); err != nil {
			return err
		}
		if o.loadStatus() != statusTooLarge {
			return nil
		}
		needed = o.work
	}
	o.status.Store(uint32(statusTooLarge))
	return nil
}

// launchPhases launches each phase of the case in turn, and waits for them.
func (g *gpu) launchPhases(b *pinnedBatch, i int) error {
	const (
		helperThreads = 256     // of each block that is not running the kernel
		bytesToFill   = 1 << 20 // by each such block
	)
	threads := wholeWarps(b.spans[i].Threads)
	capacity, err := g.capacity(threads)
	if err != nil {
		return err
	}
	team := uint32(min(uint64(capacity), b.spans[i].Blocks))
	mostFillers := uint64(2 * blocksPerMultiprocessor * g.Multiprocessors)
	fillers := min(mostFillers, max(1, g.current.plainArenaBytes/bytesToFill))
	for _, l := range []struct {
		phase           phases
		blocks, threads uint32
	}{
		{phase: phaseLayOut, blocks: 1, threads: helperThreads},
		{phase: phaseFill, blocks: uint32(fillers), threads: helperThreads},
		{phase: phaseRun, blocks: team, threads: threads},
		{phase: phaseReport, blocks: 1, threads: helperThreads},
	} {
		j := job{phases: l.phase, team: team, caseBytes: g.arenaBytes, ticket: b.tickets[i]}
		if err := g.launch(j, l.blocks, l.threads); err != nil {
			return err
		}
	}
	return g.await(g.idle)
}

func wholeWarps(threads uint32) uint32 {
	return (threads + device.WarpSize - 1) / device.WarpSize * device.WarpSize
}

package cuda

import "errors"

// launchPlainly runs one case on a grid of its own, with a physical block for each
// logical one as far as the GPU can hold them. It stays too large if no memory can be had.
func (g *gpu) launchPlainly(f *flight, i int) error {
	defer trace("plain launch")()
	if err := g.halt(); err != nil {
		return err
	}
	result := &f.outcomes[i]
	for room := g.current.plainRoom; room <= g.budget; room = result.work {
		if err := g.reserve(room); errors.Is(err, errOutOfMemory) {
			break
		} else if err != nil {
			return err
		}
		g.current.plainRoom = room
		if err := g.takeSteps(f, i); err != nil || result.loadStatus() != statusTooLarge {
			return err
		}
	}
	result.status.Store(uint32(statusTooLarge))
	return nil
}

func (g *gpu) takeSteps(f *flight, i int) error {
	const helperThreads, bytesToFill = 256, 1 << 20 // of each block that is not running the kernel
	threads := wholeWarps(f.spans[i].Threads)
	team, err := g.capacity(threads)
	team = uint32(min(uint64(team), f.spans[i].Blocks))
	fillers := min(uint64(2*blocksEach*g.Multiprocessors), max(1, g.current.plainRoom/bytesToFill))
	step := func(step phases, blocks, threads uint32) func() error {
		return func() error {
			return g.launch(job{phases: step, team: team, room: g.arenaSize, ticket: f.tickets[i]}, blocks, threads)
		}
	}
	if err != nil {
		return err
	}
	return inTurn(
		step(phaseLayOut, 1, helperThreads), step(phaseFill, uint32(fillers), helperThreads),
		step(phaseRun, team, threads), step(phaseReport, 1, helperThreads),
		func() error { return g.await(g.idle) })
}

func wholeWarps(threads uint32) uint32 { return (threads + 31) &^ 31 }

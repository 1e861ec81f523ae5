package cuda

import (
	"slices"
	"time"
	"unsafe"
)

const (
	// silence is how long the harness outlives a worker that has stopped tending it.
	silence = time.Second
	// residentRoom is each physical block's part of the arena. A larger case gets a plain launch.
	residentRoom = 2 << 20
	// blocksEach is enough blocks on a multiprocessor to outrun any host.
	blocksEach = 4
)

// A harness is the host's side of the resident kernel.
type harness struct {
	mailbox   *mailbox
	mapped    address
	running   bool
	threads   uint32 // of each physical block, which grows to fit the cases
	published uint64 // tickets, since the launch
}

func (h *harness) open() error {
	memory, err := pin(int(unsafe.Sizeof(mailbox{})))
	if err == nil {
		h.mailbox = (*mailbox)(unsafe.Pointer(&memory.bytes[0]))
		h.mapped = memory.mapped
	}
	return err
}

// halt lets the harness finish the tickets that it has, and waits for it to end.
func (g *gpu) halt() error {
	h := &g.harness
	if !h.running {
		return nil
	}
	defer trace("drain")()
	h.running = false
	h.mailbox.published.Store(h.published | queueClosed)
	return g.await(g.idle)
}

// tend keeps the harness alive, with a ticket for every case that awaits it. It
// starts one if need be: there may be none yet, or it may have given the host up.
func (g *gpu) tend() error {
	h := &g.harness
	h.mailbox.heartbeat.Add(1)
	if h.running {
		ended, err := g.idle()
		h.running = !ended
		if err != nil {
			return err
		}
	}
	if h.running && !h.canTake(g.flights) {
		if err := g.halt(); err != nil {
			return err
		}
	}
	if !h.running {
		h.published = 0
	}
	for _, f := range g.flights {
		if f.resident && (!f.published || !h.running) {
			h.publish(f)
		}
	}
	h.mailbox.published.Store(h.published)
	if h.running || h.published == 0 {
		return nil
	}
	return g.startHarness()
}

// canTake reports whether the running harness has the threads for the new flights,
// and the ring has room for them behind the oldest ticket that may still be unread.
func (h *harness) canTake(flights []*flight) bool {
	oldest, next := h.published, h.published
	for _, f := range flights {
		if f.published {
			oldest = min(oldest, f.firstTicket)
		} else if f.resident {
			next += uint64(len(f.tickets))
		}
	}
	return next-oldest <= ringSize && !slices.ContainsFunc(flights, func(f *flight) bool { return f.resident && f.threads > h.threads })
}

func (h *harness) publish(f *flight) {
	f.published, f.firstTicket, h.threads = true, h.published, max(h.threads, f.threads)
	for i, t := range f.tickets {
		if f.outcomes[i].loadStatus() == statusPending {
			h.mailbox.ring[h.published%ringSize] = t
			h.published++
		}
	}
}

func (g *gpu) startHarness() error {
	h := &g.harness
	blocks, err := g.capacity(h.threads)
	if err != nil {
		return err
	}
	blocks = max(1, min(blocks, uint32(blocksEach*g.Multiprocessors), uint32(g.budget/residentRoom)))
	resident := job{
		phases: phaseTake | phaseLayOut | phaseFill | phaseRun | phaseReport, team: 1,
		mailbox: h.mapped, room: residentRoom, silence: uint64(silence),
	}
	err = inTurn(
		func() error { return g.reserve(uint64(blocks) * residentRoom) },
		func() error { return driver.MemsetD8Async(g.hub, 0, hubCounterBytes, g.stream) },
		func() error { return g.launch(resident, blocks, h.threads) })
	h.running = err == nil
	return err
}

// The hub is two counters, and then the classes seen of each feature.
const (
	hubCounterBytes = 16
	hubBytes        = hubCounterBytes + 4<<16
)

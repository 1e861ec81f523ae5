package cuda

// The resident harness is a persistent kernel. The host publishes a ticket for each case in a ring buffer, the
// mailbox, and the harness's blocks take them from there. This file is the host's side; runtime/queue.c is the other.

import (
	"time"
	"unsafe"
)

const (
	// heartbeatTimeout is how long the harness outlives a worker that has stopped feeding it.
	heartbeatTimeout = time.Second
	// residentCaseBytes is each physical block's part of the arena. A larger case gets a plain launch.
	residentCaseBytes = 2 << 20
	// blocksPerMultiprocessor is enough to outrun any host.
	blocksPerMultiprocessor = 4
)

// The hub, which the blocks share in device memory, is two counters and then the classes seen of each feature.
const (
	hubCounterBytes = 16
	hubBytes        = hubCounterBytes + 4<<16
)

// A harness is the state of the resident harness.
type harness struct {
	mailbox   *mailbox
	mapped    address // of the mailbox
	running   bool
	threads   uint32 // of each physical block, which grows to fit the cases
	published uint64 // tickets, since the launch
}

func (h *harness) open() error {
	memory, err := pin(int(unsafe.Sizeof(mailbox{})))
	if err != nil {
		return err
	}
	h.mailbox = (*mailbox)(unsafe.Pointer(&memory.bytes[0]))
	h.mapped = memory.mapped
	return nil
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

// feedHarness sends a heartbeat, and publishes a ticket for every case that awaits one.
// It starts the harness if need be: there may be none yet, or its heartbeat may have timed out.
func (g *gpu) feedHarness() error {
	h := &g.harness
	h.mailbox.heartbeat.Add(1)
	if h.running {
		ended, err := g.idle()
		h.running = !ended
		if err != nil {
			return err
		}
	}
	if h.running && !h.canTake(g.inFlight) {
		if err := g.halt(); err != nil {
			return err
		}
	}
	if !h.running {
		h.published = 0
	}
	for _, b := range g.inFlight {
		if b.resident && (!b.published || !h.running) {
			h.publish(b)
		}
	}
	h.mailbox.published.Store(h.published)
	if h.running || h.published == 0 {
		return nil
	}
	return g.startHarness()
}

// canTake reports whether the running harness has the threads for the new batches,
// and the ring has room for them behind the oldest ticket that may still be unread.
func (h *harness) canTake(batches []*pinnedBatch) bool {
	oldest := h.published
	next := h.published
	for _, b := range batches {
		if b.resident && b.threads > h.threads {
			return false
		}
		if b.published {
			oldest = min(oldest, b.firstTicket)
		} else if b.resident {
			next += uint64(len(b.tickets))
		}
	}
	return next-oldest <= ringSize
}

func (h *harness) publish(b *pinnedBatch) {
	b.published = true
	b.firstTicket = h.published
	h.threads = max(h.threads, b.threads)
	for i, t := range b.tickets {
		if b.outcomes[i].loadStatus() == statusPending {
			h.mailbox.ring[h.published%ringSize] = t
			h.published++
		}
	}
}

func (g *gpu) startHarness() error {
	h := &g.harness
	capacity, err := g.capacity(h.threads)
	if err != nil {
		return err
	}
	useful := uint32(blocksPerMultiprocessor * g.Multiprocessors)
	affordable := uint32(g.arenaLimit / residentCaseBytes)
	blocks := max(1, min(capacity, useful, affordable))
	if err := g.reserveArena(uint64(blocks) * residentCaseBytes); err != nil {
		return err
	}
	if err := driver.MemsetD8Async(g.hub, 0, hubCounterBytes, g.stream); err != nil {
		return err
	}
	resident := job{
		phases:           phaseTake | phaseLayOut | phaseFill | phaseRun | phaseReport,
		team:             1,
		mailbox:          h.mapped,
		caseBytes:        residentCaseBytes,
		heartbeatTimeout: uint64(heartbeatTimeout),
	}
	if err := g.launch(resident, blocks, h.threads); err != nil {
		return err
	}
	h.running = true
	return nil
}

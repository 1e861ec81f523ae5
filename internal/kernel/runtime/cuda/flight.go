package cuda

import (
	"cmp"
	"errors"
	"math/bits"
	"os"
	"slices"
	"time"
	"unsafe"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/worker"
)

// A submission is a batch on its way to the worker.
type submission struct {
	ID             int
	Program        string
	Request        worker.Attachment
	Spans          []device.Span
	IterationLimit uint64
	Limit          time.Duration // of any one wait for the GPU, from now on
	// Forget is set on a device's first batch: what others have seen is not its concern.
	Forget, Resident, Fresh bool
}

// A landing is a batch that has finished.
type landing struct {
	ID      int
	Totals  device.Totals
	Reports []byte
	Unfit   []int // the cases that no memory could be had for
	Plain   map[device.PlainReason]int
	Waited  time.Duration // by the worker for the GPU, in collecting it
}

// A flight is a batch in pinned memory: the request, each case's outcome, and room for its report.
type flight struct {
	id       int
	memory   pinned
	spans    []device.Span
	tickets  []ticket
	outcomes []outcome
	threads  uint32 // of the largest block, in whole warps
	fresh    bool
	patience uint64

	resident    bool               // whether it is for the harness
	reason      device.PlainReason // if not, and its engine would have it be
	published   bool
	firstTicket uint64
	back        int // the cases before this one have an outcome
}

var errForgotten = errors.New("was restarted, and lost its work")

func (g *gpu) submit(s submission) error {
	defer trace("submit")()
	p := g.programs[s.Program]
	if p == nil {
		return errForgotten
	}
	g.limit = s.Limit
	if s.Forget || p != g.current {
		if err := inTurn(g.halt, func() error { return driver.MemsetD8Async(g.hub, 0, hubBytes, g.stream) }); err != nil {
			return err
		}
		g.current = p
		g.harness.threads = 0
	}
	f, err := g.board(s)
	if err != nil {
		return err
	}
	if s.Resident {
		f.reason = g.obstacle()
		f.resident = f.reason == ""
	}
	g.flights = append(g.flights, f)
	return g.tend()
}

// obstacle returns why the current program cannot be resident, or "".
func (g *gpu) obstacle() device.PlainReason {
	switch {
	case g.Watchdog:
		return device.Watchdog
	case os.Getenv("CUDA_LAUNCH_BLOCKING") == "1":
		return device.LaunchBlocking
	case g.current.blocksWait:
		return device.BlocksWait
	default:
		return ""
	}
}

func (g *gpu) board(s submission) (*flight, error) {
	outcomesAt := s.Request.Size
	repliesAt := outcomesAt + len(s.Spans)*int(unsafe.Sizeof(outcome{}))
	size := repliesAt
	for _, span := range s.Spans {
		size += span.ReportBytes
	}
	memory, err := g.takePinned(size)
	if err != nil {
		return nil, err
	}
	f := &flight{
		id: s.ID, memory: memory, spans: s.Spans, fresh: s.Fresh, patience: s.IterationLimit, tickets: make([]ticket, len(s.Spans)),
		outcomes: unsafe.Slice((*outcome)(unsafe.Pointer(&memory.bytes[outcomesAt])), len(s.Spans)),
	}
	clear(memory.bytes[outcomesAt:repliesAt])
	at := func(offset int) address { return memory.mapped + address(offset) }
	for i, span := range s.Spans {
		f.tickets[i] = ticket{at(0), at(span.Start), at(repliesAt), at(outcomesAt + i*int(unsafe.Sizeof(outcome{}))), uint32(span.Bytes), uint32(i)}
		f.threads = max(f.threads, wholeWarps(span.Threads))
		repliesAt += span.ReportBytes
	}
	request, err := s.Request.Bytes()
	copy(memory.bytes, request)
	return f, err
}

// takePinned returns a spare buffer of at least that size, or replaces one that is too small.
func (g *gpu) takePinned(size int) (pinned, error) {
	const least = 4 << 20
	if i := slices.IndexFunc(g.spare, func(p pinned) bool { return len(p.bytes) >= size }); i >= 0 {
		memory := g.spare[i]
		g.spare = slices.Delete(g.spare, i, i+1)
		return memory, nil
	}
	err := g.halt()
	if err == nil && len(g.spare) > 0 {
		err = g.spare[0].free()
		g.spare = g.spare[1:]
	}
	if err != nil {
		return pinned{}, err
	}
	return pin(max(least, 1<<bits.Len(uint(size))))
}

// ready reports whether the harness is done with the flight.
func (f *flight) ready() bool {
	for f.back < len(f.outcomes) && f.outcomes[f.back].loadStatus() != statusPending {
		f.back++
	}
	return !f.resident || f.back == len(f.outcomes)
}

// collect waits for whichever flight finishes first.
func (g *gpu) collect() (landing, error) {
	defer trace("collect")()
	if len(g.flights) == 0 {
		return landing{}, errForgotten
	}
	var i int
	g.waited = 0
	err := g.await(func() (bool, error) {
		i = slices.IndexFunc(g.flights, (*flight).ready)
		if i >= 0 {
			return true, nil
		}
		return false, g.tend()
	})
	if err != nil {
		return landing{}, err
	}
	f := g.flights[i]
	g.flights = slices.Delete(g.flights, i, i+1)
	g.spare = append(g.spare, f.memory)
	l := landing{ID: f.id, Plain: map[device.PlainReason]int{}}
	for i := range f.outcomes {
		if err := g.finishCase(f, i, &l); err != nil {
			return l, err
		}
	}
	l.Waited = g.waited
	if f.fresh {
		err = inTurn(g.halt, g.release)
	}
	return l, err
}

// finishCase gives a case a plain launch if the harness has not run it, and adds it to the landing.
func (g *gpu) finishCase(f *flight, i int, l *landing) error {
	result := &f.outcomes[i]
	if status := result.loadStatus(); status != statusPassed && status != statusReported {
		if err := g.launchPlainly(f, i); err != nil {
			return err
		}
		if reason := cmp.Or(f.reason, plainReasons[status]); reason != "" {
			l.Plain[reason]++
		}
		if f.hung(i) {
			g.shortenHangs(f)
		} else if status == statusBlocksWaited {
			g.current.blocksWait = true
		}
	}
	switch result.loadStatus() {
	case statusTooLarge:
		l.Unfit = append(l.Unfit, i)
		return nil
	case statusReported:
		l.Reports = append(l.Reports, f.report(i)...)
		l.Totals.Reports++
	}
	l.Totals.Sampled += result.sampled
	l.Totals.Work += result.work
	// Cases begin nearly in order, so this adds up the time in which any was running.
	if result.ended > g.busyUntil {
		l.Totals.Execution += time.Duration(result.ended - max(result.began, g.busyUntil))
		g.busyUntil = result.ended
	}
	return nil
}

// shortenHangs lowers the iteration limit of all that is in flight. Plain launches run one at a time,
// and a thread that spins takes over a second to reach the limit, so a few hangs would use up a campaign.
// The fuzzer lowers the limit too, but only once it has collected these cases and confirmed the hang.
func (g *gpu) shortenHangs(current *flight) {
	const divisor, least = 256, 1024
	for _, f := range slices.Concat(g.flights, []*flight{current}) {
		device.SetIterationLimit(f.memory.bytes, min(f.patience, max(least, f.patience/divisor)))
	}
}

var plainReasons = map[status]device.PlainReason{statusTooLarge: device.LargeCase, statusBlocksWaited: device.BlocksWait}

func (f *flight) report(i int) []byte {
	return f.memory.bytes[f.tickets[i].reply-f.memory.mapped:][:f.spans[i].ReportBytes]
}

func (f *flight) hung(i int) bool {
	return f.outcomes[i].loadStatus() == statusReported && device.FaultOf(f.report(i)) == device.Hang
}

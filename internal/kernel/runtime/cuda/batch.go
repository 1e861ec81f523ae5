package cuda

// This file is the worker's side of a batch: submit copies it to pinned memory, and collect gathers its outcomes.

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
	Module         string // its key
	Request        worker.Attachment
	Spans          []device.Span
	IterationLimit uint64
	WaitTimeout    time.Duration // of any one wait for the GPU, from now on
	ResetCoverage  bool          // on a client's first batch, since the features that others saw are new to it
	Resident       bool          // whether to use the resident harness, if that is possible
	Fresh          bool          // whether to free the device memory afterwards
}

// A batchResult is a finished batch on its way back.
type batchResult struct {
	ID          int
	Totals      device.Totals
	Reports     []byte
	OutOfMemory []int // the cases that no memory could be had for
	Plain       map[device.PlainReason]int
	Waited      time.Duration // by the worker for the GPU, in collecting it
}

// A pinnedBatch is a batch in flight. Its memory has the request, each case's outcome, and room for each report.
type pinnedBatch struct {
	id             int
	memory         pinned
	spans          []device.Span
	tickets        []ticket
	outcomes       []outcome
	threads        uint32 // of the largest block, in whole warps
	fresh          bool
	iterationLimit uint64

	resident    bool               // whether it is for the resident harness
	plainReason device.PlainReason // why not, if it was meant to be
	published   bool               // whether its tickets are in the mailbox
	firstTicket uint64
	finished    int // the cases before this one have an outcome
}

var errRestarted = errors.New("was restarted, and lost its work")

func (g *gpu) submit(s submission) error {
	defer trace("submit")()
	module := g.modules[s.Module]
	if module == nil {
		return errRestarted
	}
	g.waitTimeout = s.WaitTimeout
	if s.ResetCoverage || module != g.current {
		if err := g.switchTo(module); err != nil {
			return err
		}
	}
	b, err := g.pinBatch(s)
	if err != nil {
		return err
	}
	if s.Resident {
		b.plainReason = g.whyNotResident()
		b.resident = b.plainReason == ""
	}
	g.inFlight = append(g.inFlight, b)
	return g.feedHarness()
}

// switchTo makes the module the current one, with no features seen.
func (g *gpu) switchTo(module *loadedModule) error {
	if err := g.halt(); err != nil {
		return err
	}
	if err := driver.MemsetD8Async(g.hub, 0, hubBytes, g.stream); err != nil {
		return err
	}
	g.current = module
	g.harness.threads = 0
	return nil
}

// whyNotResident returns why the current module needs plain launches, or "".
func (g *gpu) whyNotResident() device.PlainReason {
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

// pinBatch copies the batch to pinned memory, and makes a ticket for each case.
func (g *gpu) pinBatch(s submission) (*pinnedBatch, error) {
	const outcomeBytes = int(unsafe.Sizeof(outcome{}))
	outcomesAt := s.Request.Size
	replyAt := outcomesAt + len(s.Spans)*outcomeBytes
	size := replyAt
	for _, span := range s.Spans {
		size += span.ReportBytes
	}
	memory, err := g.takePinned(size)
	if err != nil {
		return nil, err
	}
	b := &pinnedBatch{
		id:             s.ID,
		memory:         memory,
		spans:          s.Spans,
		tickets:        make([]ticket, len(s.Spans)),
		outcomes:       unsafe.Slice((*outcome)(unsafe.Pointer(&memory.bytes[outcomesAt])), len(s.Spans)),
		fresh:          s.Fresh,
		iterationLimit: s.IterationLimit,
	}
	clear(memory.bytes[outcomesAt:replyAt])
	for i, span := range s.Spans {
		b.tickets[i] = ticket{
			batch:       memory.mapped,
			launch:      memory.mapped + address(span.Start),
			reply:       memory.mapped + address(replyAt),
			outcome:     memory.mapped + address(outcomesAt+i*outcomeBytes),
			launchBytes: uint32(span.Bytes),
			index:       uint32(i),
		}
		b.threads = max(b.threads, wholeWarps(span.Threads))
		replyAt += span.ReportBytes
	}
	request, err := s.Request.Bytes()
	copy(memory.bytes, request)
	return b, err
}

// takePinned returns a spare buffer of at least that size, or replaces one that is too small.
func (g *gpu) takePinned(size int) (pinned, error) {
	const least = 4 << 20
	if i := slices.IndexFunc(g.spare, func(p pinned) bool { return len(p.bytes) >= size }); i >= 0 {
		memory := g.spare[i]
		g.spare = slices.Delete(g.spare, i, i+1)
		return memory, nil
	}
	if err := g.halt(); err != nil {
		return pinned{}, err
	}
	if len(g.spare) > 0 {
		tooSmall := g.spare[0]
		g.spare = g.spare[1:]
		if err := tooSmall.free(); err != nil {
			return pinned{}, err
		}
	}
	return pin(max(least, 1<<bits.Len(uint(size))))
}

// ready reports whether the resident harness has no more to do for the batch.
func (b *pinnedBatch) ready() bool {
	for b.finished < len(b.outcomes) && b.outcomes[b.finished].loadStatus() != statusPending {
		b.finished++
	}
	return !b.resident || b.finished == len(b.outcomes)
}

// collect waits for whichever batch finishes first.
func (g *gpu) collect() (batchResult, error) {
	defer trace("collect")()
	if len(g.inFlight) == 0 {
		return batchResult{}, errRestarted
	}
	var first int
	g.waited = 0
	err := g.await(func() (bool, error) {
		first = slices.IndexFunc(g.inFlight, (*pinnedBatch).ready)
		if first >= 0 {
			return true, nil
		}
		return false, g.feedHarness()
	})
	if err != nil {
		return batchResult{}, err
	}
	b := g.inFlight[first]
	g.inFlight = slices.Delete(g.inFlight, first, first+1)
	g.spare = append(g.spare, b.memory)
	result := batchResult{ID: b.id, Plain: map[device.PlainReason]int{}}
	for i := range b.outcomes {
		if err := g.runIfUnfinished(b, i, &result); err != nil {
			return result, err
		}
		g.addOutcome(b, i, &result)
	}
	result.Waited = g.waited
	if b.fresh {
		err = inOrder(g.halt, g.freeArena)
	}
	return result, err
}

var plainReasons = map[status]device.PlainReason{
	statusTooLarge:     device.LargeCase,
	statusBlocksWaited: device.BlocksWait,
}

// runIfUnfinished gives a case a plain launch, unless the resident harness has run it.
func (g *gpu) runIfUnfinished(b *pinnedBatch, i int, result *batchResult) error {
	before := b.outcomes[i].loadStatus()
	if before == statusPassed || before == statusReported {
		return nil
	}
	if err := g.plainLaunch(b, i); err != nil {
		return err
	}
	if reason := cmp.Or(b.plainReason, plainReasons[before]); reason != "" {
		result.Plain[reason]++
	}
	if b.hung(i) {
		g.lowerIterationLimits(b)
	} else if before == statusBlocksWaited {
		g.current.blocksWait = true
	}
	return nil
}

// addOutcome adds a finished case to the result.
func (g *gpu) addOutcome(b *pinnedBatch, i int, result *batchResult) {
	o := &b.outcomes[i]
	switch o.loadStatus() {
	case statusTooLarge:
		result.OutOfMemory = append(result.OutOfMemory, i)
		return
	case statusReported:
		result.Reports = append(result.Reports, b.report(i)...)
		result.Totals.Reports++
	}
	result.Totals.Sampled += o.sampled
	result.Totals.Work += o.work
	// Cases begin nearly in order, so this adds up the time in which any was running.
	if o.ended > g.busyUntil {
		result.Totals.Execution += time.Duration(o.ended - max(o.began, g.busyUntil))
		g.busyUntil = o.ended
	}
}

// lowerIterationLimits applies to all the batches in flight, after a hang. Plain launches run one at a time,
// and a thread that spins takes over a second to reach the limit, so a few hangs would use up a campaign.
// The fuzzer lowers the limit too, but only once it has collected these cases and confirmed the hang.
func (g *gpu) lowerIterationLimits(current *pinnedBatch) {
	const (
		divisor = 256
		least   = 1024
	)
	for _, b := range slices.Concat(g.inFlight, []*pinnedBatch{current}) {
		lowered := max(least, b.iterationLimit/divisor)
		device.SetIterationLimit(b.memory.bytes, min(b.iterationLimit, lowered))
	}
}

func (b *pinnedBatch) report(i int) []byte {
	offset := b.tickets[i].reply - b.memory.mapped
	return b.memory.bytes[offset:][:b.spans[i].ReportBytes]
}

func (b *pinnedBatch) hung(i int) bool {
	return b.outcomes[i].loadStatus() == statusReported && device.FaultOf(b.report(i)) == device.Hang
}

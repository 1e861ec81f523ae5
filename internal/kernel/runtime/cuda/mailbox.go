package cuda

// What the worker and the harness exchange. The constants are copied into runtime/mailbox.h by go generate,
// and the structs mirror those there. Built targets contain their harness, so nothing here may change.

//go:generate go run ../cconst mailbox.go

import "sync/atomic"

// A status says what became of a case.
type status uint32 // C: Status

const (
	statusPending status = iota
	statusPassed
	statusReported
	statusTooLarge     // for the memory that it was given, or for one physical block
	statusBlocksWaited // for blocks that one physical block would only run later
)

// An outcome is what comes back of every case. The harness writes the status last.
type outcome struct {
	status       atomic.Uint32
	sampled      uint32
	work         uint64 // or, if the case is too large, the bytes that it needs
	began, ended uint64 // by the GPU's clock, in nanoseconds
}

func (o *outcome) loadStatus() status { return status(o.status.Load()) }

// A ticket asks for one case. Its addresses are in pinned host memory.
type ticket struct {
	batch, launch, reply, outcome address
	launchBytes, index            uint32
}

const ringSize = 1 << 16

// queueClosed is set in the count of published tickets when there will be no more.
const queueClosed = 1 << 63

// The mailbox is the queue of tickets. It is in pinned host memory, and only the host writes it.
type mailbox struct {
	published, heartbeat atomic.Uint64
	ring                 [ringSize]ticket
}

// Phases are what a launch of the harness does for a case. The resident harness does them all, over and over.
// A plain launch is four launches of one phase each, so that every block of the GPU can work on one case.
type phases uint32 // C: Phases

const (
	phaseTake phases = 1 << iota
	phaseLayOut
	phaseFill
	phaseRun
	phaseReport
)

// A job is the harness's parameter.
type job struct {
	phases              phases
	team                uint32 // the physical blocks that run a case
	mailbox, hub, arena address
	caseBytes           uint64 // of the arena, for each case
	heartbeatTimeout    uint64 // in nanoseconds, after which the harness ends
	ticket              ticket // for a plain launch
}

package cuda

import "sync/atomic"

// These mirror runtime/mailbox.h, which explains them.

const (
	pending uint32 = iota
	passed
	reported
	tooLarge
	blocksWaited
)

type outcome struct {
	status       atomic.Uint32
	sampled      uint32
	work         uint64
	began, ended uint64
}

type ticket struct {
	batch, launch, reply, outcome address
	launchBytes, index            uint32
}

const (
	ringSize = 1 << 16
	closed   = 1 << 63
)

type mailbox struct {
	published, heartbeat atomic.Uint64
	ring                 [ringSize]ticket
}

const (
	hubCounterBytes = 16
	hubBytes        = hubCounterBytes + 4<<16
)

const (
	stepTake uint32 = 1 << iota
	stepLayOut
	stepFill
	stepRun
	stepReport
)

type job struct {
	steps, team         uint32
	mailbox, hub, arena address
	room, silence       uint64
	ticket              ticket
}

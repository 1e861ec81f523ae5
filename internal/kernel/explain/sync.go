package explain

// This file words the faults of synchronisation: races and misused barriers.

import (
	"fmt"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

func (f Problem) race() string {
	other := f.otherSite()
	title := fmt.Sprintf("%s of %s races with another thread's %s at %v",
		f.site().What, f.address(), other.What, other.Frames[0])
	switch f.Fault.Kind {
	case device.SameValueRace:
		title += ", but leaves the value as it was"
	case device.VolatileRace:
		title += ", and the outputs depend on which comes first"
	case device.QuietVolatileRace:
		title += ", but each order that was tried gave the same outputs"
	}
	return title
}

func (f Problem) barrierProblem() string {
	if f.Fault.Kind == device.BarrierDeadlock || f.Fault.Kind == device.BarrierAwaitsExited {
		return f.deadlock()
	}
	if f.Fault.Kind == device.SkippedBarrier {
		return "some threads of a block branch around this barrier while others wait at it; " +
			"it ends only because they then exit"
	}
	return fmt.Sprintf("some threads of a block wait at this barrier, and others at the one at %v",
		f.otherSite().Frames[0])
}

func (f Problem) deadlock() string {
	number := f.Fault.Detail
	expected := f.Fault.ObjectSize
	arrived := f.Fault.Offset
	switch {
	case number >= device.NamedBarriers:
		return fmt.Sprintf("a thread uses barrier %d, but a block has only 0 to %d", number, device.NamedBarriers-1)
	case expected%device.WarpSize != 0:
		return fmt.Sprintf("barrier %d is given a count of %d threads, which is not a number of whole warps",
			number, expected)
	case f.Fault.Kind == device.BarrierAwaitsExited:
		return fmt.Sprintf("barrier %d waits for %d threads, but only %d arrive, and others have exited",
			number, expected, arrived)
	case expected == 0:
		return fmt.Sprintf("barrier %d waits for the whole block, but some warps wait at another", number)
	default:
		return fmt.Sprintf("barrier %d waits for %d threads, but only %d ever arrive", number, expected, arrived)
	}
}

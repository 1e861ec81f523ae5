package explain

// This file words the faults of matrix operations, asynchronous copies, mbarriers and clusters.

import (
	"fmt"
	"math/bits"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/prose"
)

func (f Problem) matrixProblem() string {
	what := f.site().What
	switch f.Fault.Kind {
	case device.MatrixLacksLanes:
		return fmt.Sprintf("this %s needs all 32 lanes, but has %d; lane %d has exited, or the block lacks it",
			what, bits.OnesCount32(f.Fault.Detail), bits.TrailingZeros32(^f.Fault.Detail))
	case device.MatrixOperandsDiffer:
		return fmt.Sprintf("lane %d gives this %s another address or stride than lane 0 does",
			f.Fault.Actor.Thread%warpSize, what)
	default:
		return fmt.Sprintf("this %s needs all 128 threads of a warpgroup, but only %d come", what, f.Fault.Offset)
	}
}

func (f Problem) copyProblem() string {
	fault := f.Fault
	what := f.site().What
	other := fmt.Sprintf("the %s at %v", f.otherSite().What, f.otherSite().Frames[0])
	switch fault.Kind {
	case device.InFlightRead:
		return fmt.Sprintf("%s of %s while %s is still in flight, and the value reaches %s",
			what, f.address(), other, f.sink())
	case device.InFlightWrite:
		return fmt.Sprintf("%s of %s while %s is still in flight", what, f.address(), other)
	case device.MissingProxyFence:
		return fmt.Sprintf("this %s reads %s with no fence.proxy.async since %s", what, f.address(), other)
	case device.NotShared:
		return fmt.Sprintf("this %s is given an address that is not in shared memory", what)
	case device.InvalidBulkSize:
		return fmt.Sprintf("this %s is of %d bytes, and must be of a multiple of 16 that shared memory can hold",
			what, fault.Detail)
	case device.InvalidTensorMap:
		return "this " + what + " is not given a tensor map of " + prose.Plural(int(fault.Detail), "dimension")
	}
	if int64(fault.Detail) >= fault.Offset {
		return fmt.Sprintf("this %s goes to block %d of a cluster of %d", what, fault.Detail, fault.Offset)
	}
	return fmt.Sprintf("this %s goes to block %d of its cluster, which may have exited or not yet started",
		what, fault.Detail)
}

func (f Problem) mbarrierProblem() string {
	fault := f.Fault
	name := "the mbarrier at " + f.address()
	switch fault.Kind {
	case device.InvalidMbarrier:
		return name + " is used before it is initialised, or after it is invalidated or overwritten"
	case device.MbarrierCount:
		return fmt.Sprintf("%s is initialised with a count of %d", name, fault.Detail)
	case device.MbarrierOverrun:
		return fmt.Sprintf("%s gets more arrivals in one phase than its count of %d", name, fault.Detail)
	case device.MbarrierLacksArrivals:
		return fmt.Sprintf("%s waits for %s, but only %d ever come",
			name, prose.Plural(int(fault.Cause), "arrival"), fault.Cause-fault.Detail)
	}
	lacking := int(int32(fault.Detail))
	if lacking < 0 {
		return fmt.Sprintf("%s never completes, since its copies bring %s more than it expects",
			name, prose.Plural(-lacking, "byte"))
	}
	return fmt.Sprintf("%s never completes, since it expects %s more than its copies bring",
		name, prose.Plural(lacking, "byte"))
}

package explain

import (
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/prose"
)

const warpSize = 32

// Title says what is wrong in one line.
func (f Problem) Title() string {
	title := f.Kernel.Name + ": " + f.problem()
	if f.OnGPU && f.Fault.Kind != device.OutputMismatch {
		title += ", on the GPU but not on the CPU"
	}
	return title
}

func (f Problem) problem() string {
	fault := f.Fault
	site := f.site()
	switch fault.Kind {
	case device.OutOfBounds:
		return f.access() + ", " + f.whyOutOfBounds()
	case device.Misaligned:
		return f.access() + ", which is not aligned for it"
	case device.UninitializedRead:
		if f.storesUnsetMember() && !fault.IsUnsetLocal() {
			return f.address() + " is copied with a part that nothing has written"
		}
		if f.storesUnsetMember() {
			return fmt.Sprintf("the local variable %s is stored in an output with a member that is not set", site.What)
		}
		if fault.IsUnsetLocal() {
			return fmt.Sprintf("the local variable %s is read before it is set, and the value reaches %s",
				site.What, f.sink())
		}
		return fmt.Sprintf("%s is read before anything writes it, and the value reaches %s", f.address(), f.sink())
	case device.DataRace, device.SameValueRace, device.VolatileRace, device.QuietVolatileRace:
		return f.race()
	case device.BarrierDivergence, device.SkippedBarrier, device.BarrierDeadlock, device.BarrierAwaitsExited:
		return f.barrierProblem()
	case device.LaneOutsideMask:
		return fmt.Sprintf("lane %d does a %s with the mask %#08x, which leaves it out",
			fault.Actor.Thread%warpSize, site.What, fault.Detail)
	case device.LaneNeverArrives:
		waiter := fmt.Sprintf("a %s with the mask %#08x", site.What, fault.Detail)
		if strings.Contains(site.What, "mma") || strings.Contains(site.What, "matrix") { // which have no mask
			waiter = "this " + site.What
		}
		return fmt.Sprintf("%s waits for lane %d, which waits at %v instead",
			waiter, fault.Other.Thread%warpSize, f.otherSite().Frames[0])
	case device.AbsentLaneValue:
		return fmt.Sprintf("a shuffle reads lane %d, which has exited or takes no part, and the value reaches %s",
			fault.Offset, f.sink())
	case device.IntegerOverflow:
		return f.overflow()
	case device.RestrictAlias, device.RestrictInPlace:
		return f.brokenRestrict()
	case device.NonFinite:
		return f.nonFinite()
	case device.Assertion:
		if site.Assertion != "" {
			return "assert(" + site.Assertion + ") fails"
		}
		return "a thread reaches a " + site.What
	case device.Hang:
		return "this loop does not end within the timeout"
	case device.DivisionByZero:
		return "an integer is divided by zero"
	case device.OutputMismatch:
		return f.Note
	case device.InvalidTexture:
		return "this " + site.What + " is given no object, or one of another kind"
	case device.OutsideSurface:
		return fmt.Sprintf("%s at %s %d, but the surface has %s", site.What, surfaceAxes[fault.Detail], fault.Offset,
			prose.Plural(int(fault.ObjectSize), surfaceAxes[fault.Detail]))
	case device.MatrixLacksLanes, device.MatrixOperandsDiffer, device.IncompleteWarpgroup:
		return f.matrixProblem()
	case device.InFlightRead, device.InFlightWrite, device.MissingProxyFence, device.NotShared, device.AbsentBlock,
		device.InvalidBulkSize, device.InvalidTensorMap:
		return f.copyProblem()
	case device.InvalidMbarrier, device.MbarrierCount, device.MbarrierOverrun, device.MbarrierLacksArrivals,
		device.MbarrierLacksBytes:
		return f.mbarrierProblem()
	default:
		firstLine, _, _ := strings.Cut(f.Note, "\n")
		return "a case could not be run: the worker " + firstLine
	}
}

// overflow describes arithmetic that leaves its range on the way to an address.
func (f Problem) overflow() string {
	access := f.site().What
	if name := f.objectName(); name != "" {
		access += " of " + name
	}
	operation := f.Kernel.Site(f.Fault.Cause).What
	if strings.HasPrefix(operation, "unsigned") {
		return fmt.Sprintf("an %s at 2^32 in the index of a %s, so that it lands on %s in a larger buffer",
			operation, access, f.address())
	}
	return fmt.Sprintf("a %s overflows in the index of a %s", operation, access)
}

// brokenRestrict describes two accesses of one element through different parameters.
func (f Problem) brokenRestrict() string {
	site, other := f.site(), f.otherSite()
	promise := site.Pointer + " is"
	if site.Restrict && other.Restrict {
		promise = "both are"
	} else if other.Restrict {
		promise = other.Pointer + " is"
	}
	title := fmt.Sprintf("the %s through %s follows the %s of the same memory through %s at %v, though %s __restrict__",
		site.What, site.Pointer, other.What, other.Pointer, other.Frames[0], promise)
	if f.Fault.Kind == device.RestrictInPlace {
		title += "; nothing reads it that way again, so it works as long as the compiler keeps that order"
	}
	return title
}

// access describes the faulting access: "read of 4 bytes at in[32]".
func (f Problem) access() string {
	site := f.site()
	if site.Size == 0 {
		return site.What + " at " + f.address()
	}
	return fmt.Sprintf("%s of %s at %s", site.What, prose.Plural(site.Size, "byte"), f.address())
}

// sink says what an undefined value was seen to affect.
func (f Problem) sink() string {
	if f.Fault.Cause&device.OnlyOutputsChanged != 0 {
		return "an output"
	}
	return "an address or a branch"
}

var surfaceAxes = [...]string{"byte", "row", "layer"}

// Package explain turns a fault that the runtime reports by numbers into a finding: a title
// and details in the source's own names, and a CUDA program that reproduces it on a GPU.
package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

// kinds has the kind of finding for each kind of fault.
var kinds = map[device.FaultKind]string{
	device.OutOfBounds:         "out-of-bounds",
	device.Misaligned:          "misaligned",
	device.UninitializedRead:   "uninitialized-read",
	device.DataRace:            "data-race",
	device.SameValueRace:       "data-race",
	device.VolatileRace:        "data-race",
	device.QuietVolatileRace:   "data-race",
	device.BarrierAwaitsExited: "barrier-divergence",
	device.BarrierDeadlock:     "barrier-divergence",
	device.BarrierDivergence:   "barrier-divergence",
	device.SkippedBarrier:      "barrier-divergence",
	device.LaneOutsideMask:     "warp-mask",
	device.LaneNeverArrives:    "warp-mask",
	device.AbsentLaneValue:     "warp-mask",
	device.IntegerOverflow:     "integer-overflow",
	device.DivisionByZero:      "division-by-zero",
	device.Assertion:           "assertion",
	device.Hang:                "hang",
	device.OutputMismatch:      "output-mismatch",
	device.RestrictAlias:       "restrict-alias",
	device.RestrictInPlace:     "restrict-alias",
	device.NonFinite:           "non-finite",
	device.WorkerFailure:       "undecided",

	device.MatrixLacksLanes:      "warp-mask",
	device.MatrixOperandsDiffer:  "warp-mask",
	device.IncompleteWarpgroup:   "warp-mask",
	device.InFlightRead:          "data-race",
	device.InFlightWrite:         "data-race",
	device.MissingProxyFence:     "data-race",
	device.NotShared:             "out-of-bounds",
	device.AbsentBlock:           "out-of-bounds",
	device.InvalidTexture:        "out-of-bounds",
	device.OutsideSurface:        "out-of-bounds",
	device.InvalidTensorMap:      "out-of-bounds",
	device.InvalidBulkSize:       "misaligned",
	device.InvalidMbarrier:       "uninitialized-read",
	device.MbarrierCount:         "barrier-divergence",
	device.MbarrierOverrun:       "barrier-divergence",
	device.MbarrierLacksArrivals: "barrier-divergence",
	device.MbarrierLacksBytes:    "barrier-divergence",
}

// A Problem is a verdict on one launch of a kernel, be that a test case or part of a program.
type Problem struct {
	Kernel *abi.Kernel
	fuzz.Verdict
	Block device.Dim3
	// Buffer is what the fault is in, unless that is one of the kernel's own variables, or nothing.
	Buffer *Buffer
	// WasFinding is set in the replay of a finding. Its race is then a bug even if this case's outputs hide it.
	WasFinding bool
}

// A Buffer is memory that a kernel was given.
type Buffer struct {
	Name         string
	Family       string // a name that all the rows of a table share
	Space        string
	ElementSize  int64 // zero unless it is an array
	Start        int64 // the offset at which the kernel's pointer to it points
	HoldsStructs bool
	FreedAt      string // a place in the source, if it has been freed
}

// Kind returns the kind of finding.
func (f Problem) Kind() string {
	if f.isUseAfterFree() {
		return UseAfterFree
	}
	return kinds[f.Fault.Kind]
}

// UseAfterFree is the kind of finding for any use of freed memory.
const UseAfterFree = "use-after-free"

func (f Problem) isUseAfterFree() bool {
	return f.Fault.Kind == device.OutOfBounds && f.Buffer != nil && f.Buffer.FreedAt != ""
}

// IsWarning reports whether the failure is harmless, or may come from a guess.
func (f Problem) IsWarning() bool {
	harmless := []device.FaultKind{
		device.SameValueRace, device.SkippedBarrier, device.DivisionByZero, device.RestrictInPlace,
		device.BarrierAwaitsExited, device.MissingProxyFence, device.WorkerFailure,
	}
	if !f.WasFinding {
		harmless = append(harmless, device.QuietVolatileRace)
	}
	return len(f.Guesses) > 0 || slices.Contains(harmless, f.Fault.Kind) || f.storesUnsetMember()
}

// storesUnsetMember reports whether a struct is stored with a member that is unset, and perhaps unused.
func (f Problem) storesUnsetMember() bool {
	isStruct := f.Fault.IsUnsetLocal() && f.site().IsStruct || f.Buffer != nil && f.Buffer.HoldsStructs
	return f.Fault.Kind == device.UninitializedRead && f.Fault.Cause&device.OnlyCopied != 0 && isStruct
}

// site returns the operation of the faulting thread.
func (f Problem) site() abi.Site { return f.Kernel.Site(f.Fault.Actor.Site) }

// otherSite returns that of the second thread, in a fault that takes two.
func (f Problem) otherSite() abi.Site { return f.Kernel.Site(f.Fault.Other.Site) }

// Blame returns the line that is at fault.
func (f Problem) Blame() abi.Frame {
	if f.Fault.Kind == device.IntegerOverflow {
		return f.Kernel.Site(f.Fault.Cause).Frames[0]
	}
	if maker, isKnown := f.maker(); isKnown {
		return maker.Frames[0]
	}
	return f.site().Frames[0]
}

// Report returns the problem as a campaign keeps it. Its details have the threads and their call chains.
func (f Problem) Report() campaign.Report {
	return campaign.Report{
		Kind:    f.Kind(),
		Title:   f.Title(),
		Blame:   f.Blame().String(),
		Cause:   f.cause(),
		Warning: f.IsWarning(),
		Details: f.origins(),
	}
}

// Key is the same for the problems that make one finding.
func (f Problem) Key() string { return strings.Join(append(f.cause(), f.Kind()), " ") }

// cause names a bug by what does not change with the schedule, the seed, the machine, or an edit of another function.
func (f Problem) cause() []string {
	blame := f.Blame()
	switch {
	case f.Kind() == kinds[device.DataRace]:
		template, _, _ := strings.Cut(f.Kernel.Name, "<")
		name := f.objectName()
		if f.Buffer != nil {
			name = f.Buffer.Family
		}
		return []string{filepath.Base(f.Kernel.File), template, name}
	case f.Fault.BreaksRestrict():
		template, _, _ := strings.Cut(f.Kernel.Name, "<")
		pointers := []string{f.site().Pointer, f.otherSite().Pointer}
		slices.Sort(pointers)
		return append([]string{filepath.Base(f.Kernel.File), template}, pointers...)
	case f.Fault.Kind == device.BarrierDivergence:
		if other := f.otherSite().Frames[0]; other.Line < blame.Line {
			blame = other
		}
	}
	function, _, _ := strings.Cut(blame.Function, "<")
	if function != "operator()" { // which all lambdas are called
		blame.Line -= blame.Start
	}
	return []string{filepath.Base(blame.File), function, fmt.Sprint(blame.Line)}
}

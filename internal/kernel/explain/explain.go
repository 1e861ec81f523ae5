// Package explain puts a kernel's bug into words, and into a program that shows it on a GPU.
package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

var kinds = map[device.FaultKind]string{
	device.OutOfBounds: "out-of-bounds", device.Misaligned: "misaligned", device.UninitializedRead: "uninitialized-read",
	device.DataRace: "data-race", device.SameValueRace: "data-race", device.BarrierDivergence: "barrier-divergence",
	device.LaneOutsideMask: "warp-mask", device.LaneNeverArrives: "warp-mask", device.AbsentLaneValue: "warp-mask",
	device.IntegerOverflow: "integer-overflow", device.Assertion: "assertion", device.Hang: "hang", device.OutputMismatch: "output-mismatch",
	device.SkippedBarrier: "barrier-divergence", device.DivisionByZero: "division-by-zero", device.WorkerFailure: "undecided",
}

// A Failure is a verdict with the case that it is about.
type Failure struct {
	*manifest.Contract
	fuzz.Verdict
	Case *testcase.Case
}

// Kind returns the kind of finding.
func (f Failure) Kind() string { return kinds[f.Fault.Kind] }

// IsWarning reports whether the failure is harmless, or may come from a guess.
func (f Failure) IsWarning() bool {
	harmless := []device.FaultKind{
		device.SameValueRace, device.SkippedBarrier, device.DivisionByZero, device.WorkerFailure,
	}
	return len(f.Guesses) > 0 || slices.Contains(harmless, f.Fault.Kind)
}

// Blame returns the guilty line.
func (f Failure) Blame() abi.Frame {
	if f.Fault.Kind == device.IntegerOverflow {
		return f.Kernel.Site(f.Fault.Cause).Frames[0]
	}
	return f.Kernel.Site(f.Fault.Actor.Site).Frames[0]
}

// Report returns the failure as a campaign keeps it.
func (f Failure) Report() campaign.Report {
	return campaign.Report{
		Kind: f.Kind(), Title: f.Title(), Blame: f.Blame().String(), Cause: f.cause(),
		Warning: f.IsWarning(), Details: f.Details(),
	}
}

// cause names a bug by what does not change with the schedule, the seed, the machine, or an edit of another function.
func (f Failure) cause() []string {
	blame := f.Blame()
	switch f.Fault.Kind {
	case device.DataRace, device.SameValueRace:
		template, _, _ := strings.Cut(f.Kernel.Name, "<")
		return []string{filepath.Base(f.Kernel.File), template, f.objectName()}
	case device.BarrierDivergence:
		if other := f.Kernel.Site(f.Fault.Other.Site).Frames[0]; other.Line < blame.Line {
			blame = other
		}
	}
	function, _, _ := strings.Cut(blame.Function, "<")
	if function != "operator()" { // which all lambdas are called
		blame.Line -= blame.Start
	}
	return []string{filepath.Base(blame.File), function, fmt.Sprint(blame.Line)}
}

// An object is the memory that a fault is about.
type object struct {
	name, space string
	element     int
	start       int64 // where the kernel's pointer to it points
	nested      bool  // an array of arrays
}

func (f Failure) object() (o object, exists bool) {
	id := int(f.Fault.Object)
	if id >= abi.FirstLocal && f.Fault.Detail != 0 {
		return object{name: f.Kernel.Site(f.Fault.Detail).What, space: "local"}, true
	}
	if id > 0 && id <= len(f.Kernel.Variables) {
		v := f.Kernel.Variables[id-1]
		o = object{name: v.Name, space: v.Space.String()}
		if v.Type != nil && v.Type.Kind == abi.Array {
			o.element, o.nested = v.Type.Elem.Size, strings.HasSuffix(v.Type.Name, "[][]")
		}
		return o, true
	}
	for _, b := range f.Buffers {
		if b.Object == id && id != 0 {
			return object{b.Name, "global", b.Elem.Size, f.Case.Values[b.Offset], false}, true
		}
	}
	return o, false
}

func (f Failure) objectName() string {
	o, _ := f.object()
	return o.name
}

// place names the fault's byte: "in[32]", or "byte 6 of s".
func (f Failure) place() string {
	o, exists := f.object()
	switch offset := f.Fault.Offset - o.start; {
	case !exists && f.Fault.Object == 0:
		return fmt.Sprintf("address %#x", uint64(f.Fault.Offset)+abi.PointerTo(0))
	case !exists:
		return "a wild address"
	case o.element == 0 && offset == 0 && uint64(f.Kernel.Site(f.Fault.Actor.Site).Size) == f.Fault.ObjectSize:
		return o.name
	case o.nested && offset%int64(o.element) == 0:
		return fmt.Sprintf("element %d of %s", offset/int64(o.element), o.name)
	case o.element > 0 && offset%int64(o.element) == 0:
		return fmt.Sprintf("%s[%d]", o.name, offset/int64(o.element))
	default:
		return fmt.Sprintf("byte %d of %s", offset, o.name)
	}
}

func (f Failure) extent() string {
	o, exists := f.object()
	size := int64(f.Fault.ObjectSize) - o.start
	switch {
	case !exists:
		return "in no buffer; the pointer is null, or was never valid"
	case o.space == "constant" && f.Fault.Offset >= 0 && f.Fault.Offset < size && f.Kernel.Site(f.Fault.Actor.Site).What != "read":
		return "in constant memory"
	case o.element > 0 && size%int64(o.element) == 0:
		return fmt.Sprintf("but %s has %s (%s of %s memory)", o.name, count(size/int64(o.element), "element"), count(size, "byte"), o.space)
	default:
		return fmt.Sprintf("but %s has %s of %s memory", o.name, count(size, "byte"), o.space)
	}
}

func count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Title says what is wrong in one line.
func (f Failure) Title() string {
	fault := f.Fault
	site := f.Kernel.Site(fault.Actor.Site)
	other := f.Kernel.Site(fault.Other.Site)
	access := fmt.Sprintf("%s of %s at %s", site.What, count(int64(site.Size), "byte"), f.place())
	if site.Size == 0 {
		access = site.What + " at " + f.place()
	}
	sink := "an address or a branch"
	if fault.Cause&device.OnlyOutputsChanged != 0 {
		sink = "an output"
	}
	var title string
	switch fault.Kind {
	case device.OutOfBounds:
		title = access + ", " + f.extent()
	case device.Misaligned:
		title = access + ", which is not aligned for it"
	case device.UninitializedRead:
		title = fmt.Sprintf("%s is read before anything writes it, and the value reaches %s", f.place(), sink)
	case device.DataRace:
		title = fmt.Sprintf("%s of %s races with another thread's %s at %v", site.What, f.place(), other.What, other.Frames[0])
	case device.SameValueRace:
		title = fmt.Sprintf("%s of %s races with another thread's %s at %v, but leaves the value as it was", site.What, f.place(), other.What, other.Frames[0])
	case device.BarrierDivergence:
		title = fmt.Sprintf("some threads of a block wait at this barrier, and others at the one at %v", other.Frames[0])
	case device.SkippedBarrier:
		title = "some threads of a block branch around this barrier while others wait at it; it ends only because they then exit"
	case device.LaneOutsideMask:
		title = fmt.Sprintf("lane %d does a %s with the mask %#08x, which leaves it out", fault.Actor.Thread%32, site.What, fault.Detail)
	case device.LaneNeverArrives:
		title = fmt.Sprintf("a %s with the mask %#08x waits for lane %d, which waits at %v instead", site.What, fault.Detail, fault.Other.Thread%32, other.Frames[0])
	case device.AbsentLaneValue:
		title = fmt.Sprintf("a shuffle reads lane %d, which has exited or takes no part, and the value reaches %s", fault.Offset, sink)
	case device.IntegerOverflow:
		title = fmt.Sprintf("a %s overflows in the index of a %s", f.Kernel.Site(fault.Cause).What, site.What)
		if name := f.objectName(); name != "" {
			title += " of " + name
		}
	case device.Assertion:
		title = "a thread reaches a " + site.What
		if site.Assertion != "" {
			title = "assert(" + site.Assertion + ") fails"
		}
	case device.Hang:
		title = "this loop does not end within the timeout"
	case device.DivisionByZero:
		title = "an integer is divided by zero, so the rest of the case was not run"
	case device.OutputMismatch:
		title = f.Note
	default:
		title, _, _ = strings.Cut("a case could not be run: the worker "+f.Note, "\n")
	}
	if f.OnGPU && fault.Kind != device.OutputMismatch {
		title += ", on the GPU but not on the CPU"
	}
	return f.Kernel.Name + ": " + title
}

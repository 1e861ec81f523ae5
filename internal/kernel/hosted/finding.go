package hosted

// This file words the events of the host's own calls and accesses.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/prose"
)

// A Finding is a report, and what a replay knows it by once its lines have changed.
type Finding struct {
	campaign.Report
	Subject string // a kernel, or a function of the host
}

// An Event is one that a process has reported, with what it takes to describe it.
type Event struct {
	host.Event
	Kernels   Kernels
	Variables []instrument.ProgramVariable // the first has the id host.FirstVariable
	// Argument names the event's allocation, if that is a launcher's argument.
	Argument   string
	Frames     func(*host.Operation) []abi.Frame // of the host's call stack
	HeaderDirs files.Dirs
}

// IsComplete reports whether the event has the parts that its kind needs.
func (e Event) IsComplete() bool {
	switch e.Kind {
	case host.KernelFault:
		return e.Kernels.At(e.Accessor.Kernel) != nil && e.Accessor.Launch.Block.Count() > 0
	case host.IgnoredLaunchError:
		return e.Kernels.At(e.Accessor.Kernel) != nil
	case host.StreamRace, host.HostRace:
		return e.Allocation != nil && e.Other.Operation != nil
	case host.UseOfFreed, host.DoubleFree:
		return e.Allocation != nil && e.Allocation.Freed != nil
	case host.CopyOverrun, host.UnwrittenCopy, host.Leak, host.UnwrittenResult:
		return e.Allocation != nil
	default:
		return e.Kind <= host.OutOfTime
	}
}

// place returns the user's line that makes a call.
func (e Event) place(o *host.Operation) abi.Frame {
	if frames := e.Frames(o); len(frames) > 0 {
		return frames[0]
	}
	return abi.Frame{File: "?"}
}

// line returns that of an access: in its kernel if it is the user's, and else in the host's code.
func (e Event) line(a host.Accessor) abi.Frame {
	if k := e.Kernels.At(a.Kernel); k != nil && a.Site != 0 && !k.IsLibrarys {
		return k.Site(a.Site).Frames[0]
	}
	return e.place(a.Operation)
}

// name returns a kernel's, or else the call's.
func (e Event) name(o *host.Operation) string {
	if k := e.Kernels.At(o.Kernel); k != nil {
		return k.Name
	}
	return cmp.Or(o.Call, "the host")
}

func (e Event) doing() string {
	if e.Accessor.Kernel == 0 {
		return fmt.Sprint("the host's code, at ", e.place(e.Accessor.Operation))
	}
	return fmt.Sprintf("%s, launched at %v", e.name(e.Accessor.Operation), e.place(e.Accessor.Operation))
}

// WhyUndecided says why the event leaves its run without a verdict, or returns "".
func (e Event) WhyUndecided() string {
	switch why := beyondLimits[e.Fault.Kind]; {
	case e.Kind == host.OutOfTime:
		return "--time ran out in " + e.doing()
	case e.Kind == host.NotSupported:
		return e.unsupported()
	case e.Kind == host.KernelFault && why != "":
		e.Text = why
		return e.unsupported()
	}
	return ""
}

func (e Event) unsupported() string {
	if e.Accessor.Kernel != 0 {
		return fmt.Sprintf("%s, is unsupported: %s", e.doing(), e.Text)
	}
	call := fmt.Sprintf("it calls %s at %v", e.Accessor.Call, e.place(e.Accessor.Operation))
	if library := host.LibraryOf(e.Accessor.Call); library != "" {
		return fmt.Sprintf("%s, and so needs %s, which irsift lacks", call, library)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s, which is unsupported: %s", call, e.Text), ": ")
}

var memoryKinds = map[host.MemoryKind]string{
	host.DeviceMemory:     "device",
	host.ManagedMemory:    "managed",
	host.PinnedMemory:     "pinned",
	host.RegisteredMemory: "registered",
}

// variable returns the one that the event is in, or nil.
func (e Event) variable() *abi.Variable {
	if i := e.Allocation.ID - host.FirstVariable; i >= 0 && i < len(e.Variables) {
		return &e.Variables[i].Variable
	}
	return nil
}

// memory names the event's allocation.
func (e Event) memory() string {
	if v := e.variable(); v != nil {
		return v.Name
	}
	if e.Argument != "" || e.Allocation.Made == nil {
		return cmp.Or(e.Argument, "unknown memory")
	}
	return fmt.Sprintf("the %s memory from %v", memoryKinds[e.Allocation.Kind], e.place(e.Allocation.Made))
}

func verb(a host.Accessor) string {
	if a.Writes {
		return "writes"
	}
	return "reads"
}

func streamName(o *host.Operation) string {
	if o.Stream == 0 {
		return "the default stream"
	}
	return fmt.Sprint("stream ", o.Stream)
}

// title returns the kind of finding, and what is wrong in one line.
func (e Event) title() (kind, title string) {
	who := e.name(e.Accessor.Operation)
	switch e.Kind {
	case host.CopyOverrun:
		return "out-of-bounds", fmt.Sprintf("%s %s %s from byte %d of %s, which has %d",
			who, verb(e.Accessor), prose.Plural(e.Size, "byte"), e.Offset, e.memory(), e.Allocation.Size)
	case host.UseOfFreed:
		return explain.UseAfterFree, fmt.Sprintf("%s %s %s, which was freed at %v",
			who, verb(e.Accessor), e.memory(), e.place(e.Allocation.Freed))
	case host.DoubleFree:
		return explain.UseAfterFree, fmt.Sprintf("%s frees %s, which was already freed at %v",
			who, e.memory(), e.place(e.Allocation.Freed))
	case host.UnwrittenCopy:
		return "uninitialized-read", fmt.Sprintf("%s copies byte %d of %s, which nothing has written",
			who, e.Offset, e.memory())
	case host.UnwrittenResult:
		return "uninitialized-read", fmt.Sprintf("a tensor of %s is returned, and nothing has written element %d",
			prose.Plural(e.Size, "element"), e.Offset)
	case host.StreamRace:
		return "data-race", fmt.Sprintf("%s in %s %s byte %d of %s, and does not wait for %s in %s, which %s it at %v",
			who, streamName(e.Accessor.Operation), verb(e.Accessor), e.Offset, e.memory(),
			e.name(e.Other.Operation), streamName(e.Other.Operation), verb(e.Other), e.line(e.Other))
	case host.HostRace:
		return "data-race", fmt.Sprintf("the host uses byte %d of %s, and does not wait for %s, which %s it at %v",
			e.Offset, e.memory(), e.name(e.Other.Operation), verb(e.Other), e.line(e.Other))
	case host.IgnoredLaunchError:
		return "invalid-launch", fmt.Sprintf("%s does not run, since %s, and the program never asks for the error",
			who, e.Text)
	case host.CallError:
		return "api-error", who + " returns " + e.Text
	case host.Leak:
		return "leak", fmt.Sprintf("%s allocates %s of %s memory, and nothing frees that",
			who, prose.Plural(e.Allocation.Size, "byte"), memoryKinds[e.Allocation.Kind])
	default:
		return e.crash()
	}
}

func (e Event) crash() (kind, title string) {
	a := e.Allocation
	if a == nil {
		return "host-crash", "the host's code crashes with " + e.Text
	}
	access := fmt.Sprintf("the host uses byte %d of %s", e.Offset, e.memory())
	switch {
	case a.Freed != nil:
		return explain.UseAfterFree, fmt.Sprintf("%s, which was freed at %v", access, e.place(a.Freed))
	case a.Kind == host.DeviceMemory || a.Kind == host.VariableMemory:
		return "host-crash", access + ", which only the device can reach"
	default:
		return "out-of-bounds", fmt.Sprintf("%s, which has %d", access, a.Size)
	}
}

// IsWarning reports whether the event may well be harmless.
func (e Event) IsWarning() bool {
	if e.Kind == host.KernelFault {
		return e.Problem().IsWarning()
	}
	harmless := []host.EventKind{host.UnwrittenCopy, host.UnwrittenResult, host.CallError, host.Leak}
	return slices.Contains(harmless, e.Kind)
}

// Finding describes the event.
func (e Event) Finding() (f Finding) {
	if e.Kind == host.KernelFault {
		return e.faultFinding()
	}
	f.Kind, f.Title = e.title()
	f.Warning = e.IsWarning()
	place := e.place(e.Accessor.Operation)
	f.blame(place)
	f.Subject = place.Function
	f.Cause = []string{filepath.Base(place.File), place.Function, textOf(place)}
	if e.Kind == host.StreamRace || e.Kind == host.HostRace { // one missing wait, whatever comes after it
		other := e.place(e.Other.Operation)
		f.Cause = []string{filepath.Base(other.File), other.Function, textOf(other)}
	}
	var details strings.Builder
	for _, a := range []host.Accessor{e.Accessor, e.Other} {
		if a.Operation == nil || e.Kind == host.Leak || e.Kind == host.UnwrittenResult { // whose call is the allocation
			continue
		}
		if k := e.Kernels.At(a.Kernel); k != nil && a.Site != 0 {
			fmt.Fprintf(&details, "%s %s it here:\n", k.Name, verb(a))
			explain.WriteFrames(&details, k.Site(a.Site).Frames)
		}
		e.writeOperation(&details, a.Operation)
	}
	e.writeAllocation(&details)
	f.Details = details.String()
	return f
}

func (f *Finding) blame(place abi.Frame) {
	f.Blame = place.String()
	f.Location = campaign.Location{File: place.File, Line: place.Line}
}

// textOf returns a line of source, which unlike its number stays the same when others are edited.
func textOf(place abi.Frame) string {
	text, _ := os.ReadFile(place.File)
	lines := strings.Split(string(text), "\n")
	if len(text) == 0 || place.Line < 1 || place.Line > len(lines) {
		return fmt.Sprint(place.Line)
	}
	return strings.Join(strings.Fields(lines[place.Line-1]), " ")
}

func (e Event) writeOperation(text *strings.Builder, o *host.Operation) {
	switch {
	case o.Call == "":
		text.WriteString("The host is here:\n")
	case o.Kernel != 0 && o.Launch.Block.Count() == 0:
		fmt.Fprintf(text, "%s is launched here:\n", e.name(o))
	case o.Kernel == 0:
		fmt.Fprintf(text, "%s is called here:\n", e.name(o))
	default:
		fmt.Fprintf(text, "%s is launched here, in %s, with grid %v and block %v:\n",
			e.name(o), streamName(o), o.Launch.Grid, o.Launch.Block)
	}
	explain.WriteFrames(text, e.Frames(o))
}

func (e Event) writeAllocation(text *strings.Builder) {
	a := e.Allocation
	if e.Argument != "" {
		fmt.Fprintf(text, "The memory is the launcher's %s, of %s.\n\n", e.Argument, prose.Plural(a.Size, "byte"))
	} else if a != nil && a.Made != nil {
		fmt.Fprintf(text, "%s allocates the %s here:\n", a.Made.Call, prose.Plural(a.Size, "byte"))
		explain.WriteFrames(text, e.Frames(a.Made))
	}
	if a != nil && a.Freed != nil {
		fmt.Fprintf(text, "%s frees them here:\n", a.Freed.Call)
		explain.WriteFrames(text, e.Frames(a.Freed))
	}
}

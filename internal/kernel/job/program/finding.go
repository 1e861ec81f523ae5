package program

// This file decides what becomes of each event, and words those of the host's own calls and accesses.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/prose"
)

// A finding is a report, and what a replay knows it by once its lines have changed.
type finding struct {
	campaign.Report
	subject string // a kernel, or a function of the host
}

// An event is one that a process has reported, with what it takes to describe it.
type event struct {
	host.Event
	*run
	process *processState
	frames  func(*host.Operation) []abi.Frame // of the host's call stack
}

func (r *run) takeEvent(ctx context.Context, process *processState, reported host.Event) error {
	headerDirs := r.headerDirs()
	frames := func(o *host.Operation) []abi.Frame { return r.stacks.frames(ctx, o.Stack, headerDirs) }
	e := event{Event: reported, run: r, process: process, frames: frames}
	if !e.isComplete() {
		return errProtocol
	}
	switch e.Kind {
	case host.KernelFault:
		return e.takeFault()
	case host.NotSupported:
		r.stopped = cmp.Or(r.stopped, e.unsupported())
	case host.OutOfTime:
		r.stopped = cmp.Or(r.stopped, "--time ran out in "+e.doing())
	case host.Leak:
		r.leaks = append(r.leaks, e.finding())
	case host.UnwrittenCopy:
		// Thrust copies back structs that have padding, and the user can do nothing about that.
		if all := r.stacks.frames(ctx, e.Accessor.Stack, nil); len(all) == 0 || !headerDirs.Has(all[0].File) {
			return r.add(e.finding())
		}
	case host.HostCrash:
		if !r.hasFinding || e.Text != "SIGABRT" { // or the program has only given up at the error
			r.crashes = append(r.crashes, e.finding())
		}
	default:
		return r.add(e.finding())
	}
	return nil
}

func (r *run) add(f finding) error {
	r.hasFinding = r.hasFinding || !f.Warning
	return r.report(f)
}

func (r *run) headerDirs() files.Dirs {
	toolkit, _ := frontend.FindToolkit(r.Toolkit) // without it, only the frames of CUDA's headers are shown too
	if len(r.modules) > 0 {
		toolkit = r.modules[0].image.Toolkit
	}
	dirs := frontend.HeaderDirs(r.session.Toolchain, toolkit)
	return append(dirs, files.Canonical(toolkit.Include)+"/")
}

// isComplete reports whether the event has the parts that its kind needs.
func (e event) isComplete() bool {
	switch e.Kind {
	case host.KernelFault, host.IgnoredLaunchError:
		return e.kernel(e.Accessor.Kernel) != nil
	case host.StreamRace, host.HostRace:
		return e.Allocation != nil && e.Other.Operation != nil
	case host.UseOfFreed, host.DoubleFree:
		return e.Allocation != nil && e.Allocation.Freed != nil
	case host.CopyOverrun, host.UnwrittenCopy, host.Leak:
		return e.Allocation != nil
	default:
		return e.Kind <= host.OutOfTime
	}
}

// place returns the user's line that makes a call.
func (e event) place(o *host.Operation) abi.Frame {
	if frames := e.frames(o); len(frames) > 0 {
		return frames[0]
	}
	return abi.Frame{File: "?"}
}

// line returns that of an access: in its kernel if it is the user's, and else in the host's code.
func (e event) line(a host.Accessor) abi.Frame {
	if k := e.kernel(a.Kernel); k != nil && a.Site != 0 && !k.isLibrarys {
		return k.Site(a.Site).Frames[0]
	}
	return e.place(a.Operation)
}

// name returns a kernel's, or else the call's.
func (e event) name(o *host.Operation) string {
	if k := e.kernel(o.Kernel); k != nil {
		return k.Name
	}
	return cmp.Or(o.Call, "the host")
}

func (e event) doing() string {
	if e.Accessor.Kernel == 0 {
		return fmt.Sprint("the host's code, at ", e.place(e.Accessor.Operation))
	}
	return fmt.Sprintf("%s, launched at %v", e.name(e.Accessor.Operation), e.place(e.Accessor.Operation))
}

func (e event) unsupported() string {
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
func (e event) variable() *abi.Variable {
	if i := e.Allocation.ID - host.FirstVariable; i >= 0 && i < len(e.process.variables) {
		return &e.process.variables[i].Variable
	}
	return nil
}

// memory names the event's allocation.
func (e event) memory() string {
	if v := e.variable(); v != nil {
		return v.Name
	}
	if e.Allocation.Made == nil {
		return "unknown memory"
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
func (e event) title() (kind, title string) {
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

func (e event) crash() (kind, title string) {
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

// finding describes any event but a kernel's fault.
func (e event) finding() (f finding) {
	f.Kind, f.Title = e.title()
	f.Warning = e.Kind == host.UnwrittenCopy || e.Kind == host.CallError || e.Kind == host.Leak
	place := e.place(e.Accessor.Operation)
	f.blame(place)
	f.subject = place.Function
	f.Cause = []string{filepath.Base(place.File), place.Function, textOf(place)}
	if e.Kind == host.StreamRace || e.Kind == host.HostRace { // one missing wait, whatever comes after it
		other := e.place(e.Other.Operation)
		f.Cause = []string{filepath.Base(other.File), other.Function, textOf(other)}
	}
	var details strings.Builder
	for _, a := range []host.Accessor{e.Accessor, e.Other} {
		if a.Operation == nil || e.Kind == host.Leak { // whose one call is the allocation
			continue
		}
		if k := e.kernel(a.Kernel); k != nil && a.Site != 0 {
			fmt.Fprintf(&details, "%s %s it here:\n", k.Name, verb(a))
			explain.WriteFrames(&details, k.Site(a.Site).Frames)
		}
		e.writeOperation(&details, a.Operation)
	}
	e.writeAllocation(&details)
	f.Details = details.String()
	return f
}

func (f *finding) blame(place abi.Frame) {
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

func (e event) writeOperation(text *strings.Builder, o *host.Operation) {
	switch {
	case o.Call == "":
		text.WriteString("The host is here:\n")
	case o.Launch.Block.Count() == 0:
		fmt.Fprintf(text, "%s is called here:\n", e.name(o))
	default:
		fmt.Fprintf(text, "%s is launched here, in %s, with grid %v and block %v:\n",
			e.name(o), streamName(o), o.Launch.Grid, o.Launch.Block)
	}
	explain.WriteFrames(text, e.frames(o))
}

func (e event) writeAllocation(text *strings.Builder) {
	a := e.Allocation
	if a != nil && a.Made != nil {
		fmt.Fprintf(text, "%s allocates the %s here:\n", a.Made.Call, prose.Plural(a.Size, "byte"))
		explain.WriteFrames(text, e.frames(a.Made))
	}
	if a != nil && a.Freed != nil {
		fmt.Fprintf(text, "%s frees them here:\n", a.Freed.Call)
		explain.WriteFrames(text, e.frames(a.Freed))
	}
}

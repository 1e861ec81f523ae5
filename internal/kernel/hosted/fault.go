package hosted

// This file words a kernel's fault, with the names that its parameters give to the program's memory.

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
)

// beyondLimits says why a launch gives no verdict.
var beyondLimits = map[device.FaultKind]string{
	device.TooMuchWork:        "its threads synchronise more than a billion times",
	device.TooMuchStack:       "a thread has too deep a stack, or too many local arrays",
	device.WaitsForUnrunBlock: "a block waits, and more than 32 would have to be resident to end that",
	device.TooMuchMemory:      "checking it takes too much memory",
	device.WorkerFailure:      "irsift could not run it",
}

// Problem returns that of a kernel's fault.
func (e Event) Problem() explain.Problem {
	k := e.Kernels.At(e.Accessor.Kernel)
	problem := explain.Problem{Kernel: &k.Kernel, Verdict: fuzz.Verdict{Fault: e.Fault}, Block: e.Accessor.Launch.Block}
	if e.Allocation != nil {
		problem.Buffer = e.buffer(k)
		problem.Fault.Object = uint32(e.Allocation.ID)
		problem.Fault.Offset = e.Offset
		problem.Fault.ObjectSize = uint64(e.Allocation.Size)
	}
	return problem
}

func (e Event) faultFinding() Finding {
	k := e.Kernels.At(e.Accessor.Kernel)
	problem := e.Problem()
	f := Finding{Report: problem.Report(), Subject: k.Template().Name}
	f.blame(problem.Blame())
	if launch := e.place(e.Accessor.Operation); e.HeaderDirs.Has(problem.Blame().File) && launch.Line > 0 {
		f.blame(launch) // a library's kernel has been given the wrong arguments
		f.Cause = append(f.Cause, launch.Function, textOf(launch))
	}
	if e.Fault.Kind == device.Hang {
		f.Title += "; if it is only long, raise --timeout"
	}
	var details strings.Builder
	e.writeOperation(&details, e.Accessor.Operation)
	e.writeArguments(&details, k)
	e.writeAllocation(&details)
	f.Details += details.String()
	return f
}

// IsLibrarysOwn reports whether a fault comes from how Thrust or CUB is written, whatever the user passes. Their merges
// read a key too many from shared memory, and their compactions in place order a tile's reads by a relaxed flag.
func (e Event) IsLibrarysOwn() bool {
	k := e.Kernels.At(e.Accessor.Kernel)
	if e.Kind != host.KernelFault || !k.IsLibrarys {
		return false
	}
	own := k.Site(e.Fault.Actor.Site)
	if !e.HeaderDirs.Has(own.Frames[0].File) {
		return false
	}
	if e.Fault.Kind == device.UninitializedRead {
		space := k.Variable(e.Fault.Object).Space
		return e.Allocation == nil && (space == abi.Shared || space == abi.DynamicShared)
	}
	polls := func(s abi.Site) bool { return s.What == "atomic read" || s.What == "volatile read" }
	hasRead := own.What == "read" || k.Site(e.Fault.Other.Site).What == "read"
	isBetweenBlocks := e.Fault.IsRace() && e.Fault.Actor.Block != e.Fault.Other.Block
	return isBetweenBlocks && hasRead && slices.ContainsFunc(k.Sites, polls)
}

// Races has the lines of those that are reported. One missing barrier shows as several.
type Races []abi.Frame

// Note reports whether the event is a race that shares a line with an earlier one.
func (races *Races) Note(e Event) (isKnown bool) {
	if e.Kind != host.KernelFault || !e.Fault.IsRace() || e.IsWarning() {
		return false
	}
	k := e.Kernels.At(e.Accessor.Kernel)
	lines := []abi.Frame{k.Site(e.Fault.Actor.Site).Frames[0], k.Site(e.Fault.Other.Site).Frames[0]}
	isKnown = slices.Contains(*races, lines[0]) || slices.Contains(*races, lines[1])
	*races = append(*races, lines...)
	return isKnown
}

// buffer describes the allocation by the parameter that points into it, and nearest below the fault.
func (e Event) buffer(k *Kernel) *explain.Buffer {
	a := e.Allocation
	b := &explain.Buffer{Name: e.memory(), Space: memoryKinds[a.Kind]}
	if a.Freed != nil {
		b.FreedAt = e.place(a.Freed).String()
	}
	var elem *abi.Type
	if v := e.variable(); v != nil {
		b.Space = v.Space.String()
		if v.Type != nil && v.Type.Kind == abi.Array {
			elem = v.Type.Elem
		}
	}
	isNamed := false
	for _, part := range k.Arguments(e.Accessor.Launch) {
		if part.Type.Kind != abi.Pointer || k.IsLibrarys {
			continue
		}
		start := int64(binary.LittleEndian.Uint64(e.Accessor.Launch.Parameters[part.Offset:]) - a.Address)
		isNearer := !isNamed || start <= e.Offset && (start > b.Start || b.Start > e.Offset)
		if start >= 0 && start <= int64(a.Size) && isNearer {
			b.Name = part.Name
			b.Start = start
			elem = part.Type.Elem
			isNamed = true
		}
	}
	if elem != nil && elem.Name != abi.Byte.Name {
		b.ElementSize = int64(elem.Size)
	}
	// Without a type, bytes that are only copied may well be a struct's padding.
	b.HoldsStructs = elem == nil || !elem.IsInteger() && !elem.IsFloat()
	b.Family = b.Name
	if !isNamed && a.Made != nil && e.Argument == "" {
		b.Family = textOf(e.place(a.Made))
	}
	return b
}

func (e Event) writeArguments(text *strings.Builder, k *Kernel) {
	const most = 24
	isPointer := func(part abi.Field) bool { return part.Type.Kind == abi.Pointer }
	numbers := slices.DeleteFunc(k.Arguments(e.Accessor.Launch), isPointer)
	if len(numbers) == 0 || k.IsLibrarys {
		return
	}
	text.WriteString("Its arguments, but for pointers:\n")
	for _, part := range numbers[:min(most, len(numbers))] {
		value := part.Type.Load(e.Accessor.Launch.Parameters[part.Offset:])
		fmt.Fprintf(text, "  %s = %s\n", part.Name, part.Type.Format(value))
	}
	text.WriteString("\n")
}

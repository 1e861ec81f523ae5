package program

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
)

// beyondLimits says why a launch gives no verdict.
var beyondLimits = map[device.FaultKind]string{
	device.TooMuchWork:        "its threads synchronise more than a billion times",
	device.TooMuchStack:       "a thread has too deep a stack, or too many local arrays",
	device.WaitsForUnrunBlock: "a block waits, and more than 32 would have to be resident to end that",
	device.TooMuchMemory:      "checking it takes too much memory",
	device.WorkerFailure:      "irsift could not run it",
}

func (e event) takeFault() error {
	k := e.kernel(e.Accessor.Kernel)
	if why, isUndecided := beyondLimits[e.Fault.Kind]; isUndecided {
		e.Text = why
		e.stopped = e.unsupported()
		return nil
	}
	if e.Accessor.Launch.Block.Count() == 0 {
		return errProtocol
	}
	problem := explain.Problem{Kernel: &k.Kernel, Verdict: fuzz.Verdict{Fault: e.Fault}, Block: e.Accessor.Launch.Block}
	if e.Allocation != nil {
		problem.Buffer = e.buffer(k)
		problem.Fault.Object = uint32(e.Allocation.ID)
		problem.Fault.Offset = e.Offset
		problem.Fault.ObjectSize = uint64(e.Allocation.Size)
	}
	if e.Fault.IsRace() && !problem.IsWarning() && k.noteRace(e.Fault) {
		return nil
	}
	f := finding{Report: problem.Report(), subject: strings.Split(k.Name, "<")[0]}
	f.blame(problem.Blame())
	if launch := e.place(e.Accessor.Operation); e.headerDirs().Has(problem.Blame().File) && launch.Line > 0 {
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
	if !f.Warning && !e.letsProgramGoOn() {
		e.stopped = "it was stopped at a finding"
	}
	return e.add(f)
}

func (e event) letsProgramGoOn() bool {
	fault := e.Fault
	return fault.IsRace() || fault.BreaksRestrict() || fault.ReadsGarbage() || fault.Kind == device.Assertion
}

// noteRace reports whether a race shares a line with an earlier one. One missing barrier shows as several.
func (k *kernel) noteRace(race device.Fault) (isKnown bool) {
	for _, site := range []uint32{race.Actor.Site, race.Other.Site} {
		isKnown = isKnown || slices.Contains(k.races, k.Site(site).Frames[0])
	}
	k.races = append(k.races, k.Site(race.Actor.Site).Frames[0], k.Site(race.Other.Site).Frames[0])
	return isKnown
}

// arguments returns the numbers and pointers in the launch's parameters.
func (e event) arguments(k *kernel) (parts []abi.Field) {
	const longestArray = 64 // in bytes
	for _, param := range k.Params {
		parts = append(parts, param.Flatten(func(array *abi.Type) bool { return array.Size <= longestArray })...)
	}
	return slices.DeleteFunc(parts, func(part abi.Field) bool {
		return part.Type.Kind == abi.Array || part.Offset+part.Type.Size > len(e.Accessor.Launch.Parameters)
	})
}

// buffer describes the allocation by the parameter that points into it, and nearest below the fault.
func (e event) buffer(k *kernel) *explain.Buffer {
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
	for _, part := range e.arguments(k) {
		if part.Type.Kind != abi.Pointer || k.isLibrarys {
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
	if elem != nil {
		b.ElementSize = int64(elem.Size)
	}
	// Without a type, bytes that are only copied may well be a struct's padding.
	b.HoldsStructs = elem == nil || !elem.IsInteger() && !elem.IsFloat()
	b.Family = b.Name
	if !isNamed && a.Made != nil {
		b.Family = textOf(e.place(a.Made))
	}
	return b
}

func (e event) writeArguments(text *strings.Builder, k *kernel) {
	const most = 24
	numbers := slices.DeleteFunc(e.arguments(k), func(part abi.Field) bool { return part.Type.Kind == abi.Pointer })
	if len(numbers) == 0 || k.isLibrarys {
		return
	}
	text.WriteString("Its arguments, but for pointers:\n")
	for _, part := range numbers[:min(most, len(numbers))] {
		value := part.Type.Load(e.Accessor.Launch.Parameters[part.Offset:])
		fmt.Fprintf(text, "  %s = %s\n", part.Name, part.Type.Format(value))
	}
	text.WriteString("\n")
}

package host

// This file reads what a program reports.

import (
	"encoding/binary"
	"errors"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

// An Event is something that has gone wrong. Which fields are set depends on its kind.
type Event struct {
	Kind       EventKind
	Accessor   Accessor
	Other      Accessor // the earlier one of a race
	Allocation *Allocation
	Offset     int64
	Size       int
	Text       string
	Fault      device.Fault
}

// An Accessor is an operation, and how it used memory.
type Accessor struct {
	*Operation
	Site   uint32 // in its kernel
	Writes bool
}

// An Operation is a call of the runtime, or the host's own code if it names none.
type Operation struct {
	Call   string
	Stream int // zero for the legacy default stream
	Kernel int // the number of the one that it launches, or zero
	Launch device.Launch
	Stack  []Address // the innermost first
}

// An Address is a return address, in an executable or a library.
type Address struct {
	File   string
	Offset int
}

// An Allocation is some of the program's memory.
type Allocation struct {
	ID          int
	Kind        MemoryKind
	Address     uint64
	Size        int
	Made, Freed *Operation // the first is nil for a variable
}

// Event reads one.
func (m *Message) Event() (e Event) {
	e.Kind = EventKind(m.Number())
	for _, a := range []*Accessor{&e.Accessor, &e.Other} {
		*a = Accessor{Operation: m.operation(), Site: uint32(m.Number()), Writes: m.Number() != 0}
	}
	if m.Number() != 0 {
		e.Allocation = &Allocation{
			ID:      m.Number(),
			Kind:    MemoryKind(m.Number()),
			Address: uint64(m.Number()),
			Size:    m.Number(),
			Made:    m.operation(),
			Freed:   m.operation(),
		}
	}
	e.Offset = int64(m.Number())
	e.Size = m.Number()
	e.Text = string(m.Bytes())
	_, err := binary.Decode(m.Bytes(), order, &e.Fault)
	e.Fault.Cause &= 1<<device.LostShift - 1 // which may be the wrap of an access
	m.err = errors.Join(m.err, err)
	if e.Accessor.Operation == nil {
		m.err = errDamaged
	}
	return e
}

// launchHeader is the Launch of wire.h.
type launchHeader struct {
	Grid, Block device.Dim3
	SharedBytes uint32
	_           [3]uint32
}

func (m *Message) operation() *Operation {
	if m.Number() == 0 {
		return nil
	}
	o := &Operation{Call: string(m.Bytes()), Stream: m.Number(), Kernel: m.Number()}
	launch := m.Bytes()
	var header launchHeader
	if size, err := binary.Decode(launch, order, &header); err == nil { // it is empty unless the kernel ran
		o.Launch = device.Launch{Grid: header.Grid, Block: header.Block, SharedBytes: header.SharedBytes}
		o.Launch.Parameters = launch[size:]
	}
	for range m.count() {
		o.Stack = append(o.Stack, Address{File: string(m.Bytes()), Offset: m.Number()})
	}
	return o
}

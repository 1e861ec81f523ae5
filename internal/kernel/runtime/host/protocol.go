package host

import "github.com/irsift/irsift/internal/kernel/runtime/abi"

// The constants in what a program and irsift exchange. They are copied into runtime/protocol.h by go generate.

//go:generate go run ../cconst protocol.go

// ProtocolVersion changes with any message, and with cpu's hosted.h. A program of another must be built again.
const ProtocolVersion = 2

// The ids of a program's objects. Each kernel has the lower ones to itself.
const (
	PointerShift    = abi.IDShift
	FirstVariable   = 2049
	FirstAllocation = 0x4000
	AllocationsEnd  = abi.FirstLocal
)

// A MessageKind opens what a program sends. Each message gets a reply.
type MessageKind uint32

// The kinds of message.
const (
	Hello MessageKind = iota
	LoadModule
	LoadKernel
	CountLaunches
	ReportEvent
	CallsDone // from the driver of launchers
)

// An EventKind is something that has gone wrong in a program.
type EventKind uint32

// The kinds of event.
const (
	KernelFault EventKind = iota
	CopyOverrun
	UseOfFreed
	DoubleFree
	UnwrittenCopy
	StreamRace
	HostRace
	IgnoredLaunchError
	CallError
	Leak
	HostCrash
	UnwrittenResult
	// These two end a run without a verdict.
	NotSupported
	OutOfTime
)

// A MemoryKind says how an allocation was made.
type MemoryKind uint32

// The kinds of memory.
const (
	DeviceMemory MemoryKind = iota
	ManagedMemory
	PinnedMemory
	RegisteredMemory
	VariableMemory
)

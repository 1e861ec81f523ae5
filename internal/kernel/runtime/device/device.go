// Package device is the interface between the fuzzer and whatever runs kernels: a CPU process or a GPU.
//
// The fuzzer encodes test cases into a Batch, a Device runs it, and the reply is decoded into a Report for each
// case of interest. The encoding mirrors the structs of runtime/wire.h. The package is also the one source of the
// constants that the C runtimes share with Go: see wire.go, hooks.go and ptx.go.
package device

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// Runtime has the sources that the runtimes of all devices share.
//
//go:embed runtime
var Runtime embed.FS

// A Device runs batches of cases of one kernel. One goroutine uses it.
type Device interface {
	// Submit queues a batch and returns at once.
	Submit(ctx context.Context, batch *Batch)
	// Wait returns a submitted batch that has finished, not necessarily the oldest.
	Wait() (*Batch, error)
	// Reset drops what the device keeps between batches, so that the next one pays the whole cost of setting up.
	Reset()
}

// Run runs one batch on a device that has none in flight.
func Run(ctx context.Context, d Device, batch *Batch) error {
	d.Submit(ctx, batch)
	_, err := d.Wait()
	return err
}

// Dim3 is the shape of a grid or of a block, or a position in one.
type Dim3 [3]uint32

// Count returns the product of the dimensions.
func (d Dim3) Count() uint64 { return uint64(d[0]) * uint64(d[1]) * uint64(d[2]) }

func (d Dim3) String() string {
	if d[1] == 1 && d[2] == 1 {
		return fmt.Sprint(d[0])
	}
	return fmt.Sprintf("%d x %d x %d", d[0], d[1], d[2])
}

// A Launch is a test case in the form that a device takes.
type Launch struct {
	Grid, Block Dim3
	SharedBytes uint32
	// Schedule picks the order of threads and blocks, and the garbage in unwritten memory.
	Schedule   uint32
	Parameters []byte
	Objects    []Object
}

// An Object is a buffer, or a variable that the case gives a value.
type Object struct {
	ID          uint32
	ElementSize uint32
	Size        uint64
	Padding     uint64 // a bit for each byte of an element that holds no value
	// Content repeats to fill the object. With none, the object starts unwritten.
	Content []byte
	// FiniteType, if set, is the type of the elements, and each float that the kernel leaves in one must be finite.
	FiniteType *abi.Type
}

// An Actor is a thread, and the site in the kernel that it is at.
type Actor struct {
	Site   uint32 `json:"site"`
	Thread uint32 `json:"thread"` // its number within the block
	Block  Dim3   `json:"block"`
}

// A Fault is what went wrong in a case.
type Fault struct {
	Kind   FaultKind `json:"kind"`
	Object uint32    `json:"object"`
	Actor  Actor     `json:"actor"`
	Other  Actor     `json:"other"` // the earlier access of a race, or the thread waited for
	// Cause is the site of an overflow that led to this. For a read of garbage, it
	// holds OnlyOutputsChanged and RanToEnd.
	Cause      uint32 `json:"cause"`
	Detail     uint32 `json:"detail"` // a warp mask, or the site that declares a local
	Offset     int64  `json:"offset"`
	ObjectSize uint64 `json:"object_size"`
}

// ReadsGarbage reports whether the fault is a read of an undefined value. That does not stop a case.
func (f Fault) ReadsGarbage() bool {
	return f.Kind == UninitializedRead || f.Kind == AbsentLaneValue || f.Kind == InFlightRead
}

// IsRace reports whether the fault is about two accesses that nothing orders.
func (f Fault) IsRace() bool {
	return slices.Contains([]FaultKind{DataRace, SameValueRace, VolatileRace, QuietVolatileRace}, f.Kind)
}

// IsUnsetLocal reports whether the fault is a read of a local variable. Its site is then the declaration,
// and it has no thread.
func (f Fault) IsUnsetLocal() bool { return f.Kind == UninitializedRead && f.Object >= abi.FirstLocal }

// BreaksRestrict reports whether the fault is about two accesses that __restrict__ promises to be apart.
func (f Fault) BreaksRestrict() bool { return f.Kind == RestrictAlias || f.Kind == RestrictInPlace }

// LetsFinish reports whether the fault's case ran to its end.
func (f Fault) LetsFinish() bool {
	switch f.Kind {
	case NoFault, SameValueRace, VolatileRace, QuietVolatileRace, SkippedBarrier, OutputMismatch,
		RestrictInPlace, NonFinite, MissingProxyFence:
		return true
	default:
		return f.ReadsGarbage() && f.Cause&RanToEnd != 0
	}
}

// A Report is the result of a case that had a fault or new features, or whose batch has Options.
type Report struct {
	Index       int    // in the batch
	Sampled     bool   // whether only some blocks of a huge grid ran
	Work        uint64 // in loop iterations
	Fault       Fault
	Warning     Fault
	Features    []uint32    // for each feature, a bit for each class that was hit; see runtime/classes.h
	Comparisons [][2]uint64 // the operands last seen
	Outputs     []Output    // for each of the launch's objects, under Inspect
	Printed     string
}

// An Output is an object after its case.
type Output struct {
	// Extent is one past the last byte accessed, and Changed whether any was written.
	// They hold for a huge object too, but only the CPU reports them.
	Extent  uint64
	Changed bool
	Content []byte // empty if the object is huge
	Written []byte // 1 for each byte that the kernel wrote
}

// WrittenBytes counts the bytes of the content that the kernel wrote.
func (o Output) WrittenBytes() int { return bytes.Count(o.Written, []byte{1}) }

// A PlainReason is why a case on a GPU got a launch of its own, though its engine is resident.
type PlainReason string

// The reasons. Their names are in the JSON that irsift prints.
const (
	BlocksWait     PlainReason = "blocks-wait"
	LargeCase      PlainReason = "large-case"
	Watchdog       PlainReason = "watchdog"
	LaunchBlocking PlainReason = "launch-blocking"
)

// Explain puts the reason into words.
func (r PlainReason) Explain() string {
	switch r {
	case BlocksWait:
		return "its blocks wait for one another"
	case LargeCase:
		return "its memory or its grid is too large for one physical block"
	case Watchdog:
		return "this GPU limits how long a kernel may run"
	case LaunchBlocking:
		return "CUDA_LAUNCH_BLOCKING is set"
	default:
		return ""
	}
}

package device

// The constants in requests and replies. They are copied into runtime/wire.h by go generate.
// Built targets contain the runtime that they were built with, so no value may change.

//go:generate go run ../cconst wire.go hooks.go ptx.go matrix.go texture.go

// Options say how closely to look at the cases of a batch.
type Options uint32

// The options. With any of them, every case is reported.
const (
	// Thorough tries every garbage pattern on every case. A fuzzer otherwise does that on a sample.
	Thorough Options = 1 << iota
	// Inspect returns the outputs, and what the kernel printed.
	Inspect
	// TryLocals runs every case again with garbage in its unset locals. A fuzzer does that on a small sample.
	TryLocals
)

// A FaultKind is a way in which a case fails, or cannot be checked.
type FaultKind uint32

// The kinds of fault.
const (
	NoFault FaultKind = iota
	OutOfBounds
	Misaligned
	UninitializedRead
	DataRace
	SameValueRace
	BarrierDivergence
	LaneOutsideMask
	LaneNeverArrives
	AbsentLaneValue
	IntegerOverflow
	Assertion
	Hang
	SkippedBarrier
	DivisionByZero
	TooMuchWork
	TooMuchStack
	WaitsForUnrunBlock
	TooMuchMemory

	// The host finds these two.

	OutputMismatch
	WorkerFailure

	// VolatileRace is between volatile accesses, and two schedules give different outputs.
	VolatileRace
	// QuietVolatileRace is one for which all the schedules that were tried give the same outputs.
	QuietVolatileRace
	// BarrierDeadlock is a wait at a barrier that never gets its count of threads.
	BarrierDeadlock

	// RestrictAlias is an access of what another parameter has written, where one of the two is __restrict__.
	RestrictAlias
	// RestrictInPlace is a write of what the other has only read so far.
	RestrictInPlace
	// NonFinite is a NaN or an infinity in an output that must be finite.
	NonFinite

	// BarrierAwaitsExited is a BarrierDeadlock for which warps that have exited would make up the count.
	BarrierAwaitsExited

	// MatrixLacksLanes has the lanes that have come in its Detail.
	MatrixLacksLanes
	// MatrixOperandsDiffer is an address, a stride or a descriptor that is not the same in all lanes.
	MatrixOperandsDiffer
	IncompleteWarpgroup

	// These three are about shared memory. Other is the copy, or for the last the plain write.

	InFlightRead
	InFlightWrite
	MissingProxyFence

	// NotShared is an address in other memory, where an instruction takes only shared.
	NotShared
	InvalidMbarrier
	// MbarrierCount is one that is initialised with the count in Detail.
	MbarrierCount
	// MbarrierOverrun is more arrivals than the count in Detail.
	MbarrierOverrun
	// These two are deadlocks. Detail has what is lacking, and Cause the count of arrivals.
	MbarrierLacksArrivals
	MbarrierLacksBytes
	// These two have the size, or the rank, in Detail.
	InvalidBulkSize
	InvalidTensorMap
	// AbsentBlock is an access of the shared memory of the rank in Detail, in a cluster of Offset blocks.
	AbsentBlock
	InvalidTexture
	// OutsideSurface has the axis in Detail, the coordinate in Offset, and the size along that axis.
	OutsideSurface
)

// The flags in the Cause of a read of garbage.
const (
	OnlyOutputsChanged = 1 << iota
	RanToEnd
	// OnlyCopied means that the garbage reaches the outputs as it is, and nothing is computed from it.
	OnlyCopied
)

// The Cause of a NonFinite fault is the operation that made the value, or zero. Its Detail has these.
const (
	// InfinityMask selects the operation that made the infinity from which a NaN came, or zero.
	InfinityMask = 1<<16 - 1
	IsNaN        = 1 << 16 // C: IS_NAN
	FromInfinity = 1 << 17
)

// What the hook irsift_note_float is told of an operation: which of its results can reach memory.
const (
	NaNMatters = 1 << iota // C: NAN_MATTERS
	InfinityMatters
)

// LostShift divides the wrap that an access passes to its hook. Below that bit is the site at which the index
// wrapped around. Above it is how much further the access would have been without that, in units of 4 GiB.
const LostShift = 16

// LargestOutput is the size in bytes beyond which an object's content is left out of a reply.
const LargestOutput = 16 << 20

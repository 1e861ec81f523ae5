package device

// The constants that an instrumented kernel passes to the runtime's hooks.
// They are copied into runtime/hooks.h by go generate.

import "github.com/irsift/irsift/internal/kernel/runtime/abi"

// Sizes and limits.
const (
	WarpSize        = 32   // C: WARP
	MaxBlockThreads = 1024 // C: MAX_BLOCK
	// MaxLocals is how many arrays and structs a thread may have alive on its stack.
	MaxLocals = 4000
	// MaxVectorLocals is the same for a kernel whose warps run as vectors.
	MaxVectorLocals = 256
	// ThreadWork is the cost of starting a thread, in loop iterations.
	ThreadWork = 4
	// WorkLimitFactor times the iteration limit is the work that a whole case may do.
	WorkLimitFactor = 8 // C: WORK_FACTOR
)

// A Space is the address space of an object, as irsift_space returns it.
type Space uint32

// The address spaces.
const (
	GlobalSpace        = Space(abi.Global)        // C: GLOBAL
	SharedSpace        = Space(abi.Shared)        // C: SHARED
	DynamicSharedSpace = Space(abi.DynamicShared) // C: DYNAMIC_SHARED
	ConstantSpace      = Space(abi.Constant)      // C: CONSTANT
	LocalSpace         = ConstantSpace + 1        // C: LOCAL
)

// A tagged pointer has its object's id above bit IDShift. The ids of locals start at FirstLocal.
const (
	IDShift    = abi.IDShift // C: ID_SHIFT
	FirstLocal = abi.FirstLocal
)

// AccessFlags say how an access uses memory.
type AccessFlags uint32

// The flags of an access.
const (
	AccessReads  AccessFlags = 1 << iota // C: READS
	AccessWrites                         // C: WRITES
	// AccessFloats marks a store of a float or a double.
	AccessFloats // C: FLOATS
	// AccessCopies marks a copy of a range of memory. Only a runtime sets it.
	AccessCopies // C: COPIES
	// AccessSwaps marks a compare-and-swap. It passes the value that it expects, and writes only if that is there.
	AccessSwaps // C: SWAPS
	// AccessFetches marks an atomic update whose thread uses the value that was there.
	AccessFetches // C: FETCHES
)

// SiteMask selects the number of a site from its flags. It is also the highest such number.
const SiteMask = 1<<15 - 1

// SiteFlags are passed with the number of an access's site, in the bits above SiteMask.
type SiteFlags uint32

// The flags of a site.
const (
	SiteAtomic     SiteFlags = (SiteMask + 1) << iota // C: ATOMIC
	SiteVolatile                                      // C: VOLATILE
	SiteBlockScope                                    // C: BLOCK_SCOPE

	// SiteTested marks a volatile read whose value only decides a branch. It may meet writes, as an atomic may.
	SiteTested = SiteAtomic | SiteVolatile // C: TESTED
)

// Semantics say what a fence, or an atomic or volatile access, does to order the accesses around it.
type Semantics uint32

// The flags of irsift_fence, which has only the first three, and of irsift_synchronise.
const (
	Acquires Semantics = 1 << iota
	Releases
	// WithinBlock limits the order to the threads of the block.
	WithinBlock
	// Observes marks a read whose value the thread gets, so that it can be part of an acquire pattern.
	Observes
	// Polls marks a read that makes its location a flag, at which volatile accesses may meet.
	Polls
	// Replaces marks a store, which ends the release sequences of its location.
	Replaces
	// Updates marks a read-modify-write, which continues them.
	Updates
)

// BarrierFlags say how a thread comes to irsift_named_barrier.
type BarrierFlags uint32

// The flags of a barrier.
const (
	// BarrierAligned marks one at which the lanes of a warp must all use the same instruction.
	BarrierAligned BarrierFlags = 1 << iota
	// BarrierArrives marks one that does not wait for the other warps.
	BarrierArrives
)

// NamedBarriers is how many barriers a block has.
const NamedBarriers = 16

// A SpecialRegister is what irsift_special reads.
type SpecialRegister uint32

// The special registers, by their names in PTX. The runtimes rely on the first twelve being triples.
const (
	RegTidX SpecialRegister = iota
	RegTidY
	RegTidZ
	RegCtaidX
	RegCtaidY
	RegCtaidZ
	RegNtidX
	RegNtidY
	RegNtidZ
	RegNctaidX
	RegNctaidY
	RegNctaidZ
	RegThread // the thread's linear number in its block, for which PTX has no register
	RegDynamicSmemSize
)

// A WarpOperation is what irsift_warp does.
type WarpOperation uint32

// The warp operations.
const (
	WarpSync WarpOperation = iota
	ShuffleIndex
	ShuffleUp
	ShuffleDown
	ShuffleButterfly
	VoteAll
	VoteAny
	VoteUniform
	VoteBallot
	MatchAny
	MatchAll
	ReduceAdd
	ReduceMin
	ReduceMax
	ReduceUnsignedMin
	ReduceUnsignedMax
	ReduceAnd
	ReduceOr
	ReduceXor
)

// WarpPredicate is the bit of irsift_warp's result that holds the second result of a shuffle or of MatchAll.
const WarpPredicate = 1 << 32 // C: PREDICATE

package device

// The constants of the hooks for matrices and for asynchronous copies, which only the CPU has.
// They are copied into runtime/matrix.h by go generate.

// A MatrixKind is what irsift_matrix does.
type MatrixKind uint32

// The kinds. The fragments a, b and c are read, and d is written.
const (
	MatrixMultiply MatrixKind = iota
	// MatrixMultiplyShared takes b from shared memory, and a too unless it has a fragment.
	MatrixMultiplyShared
	// MatrixMove rearranges a into d.
	MatrixMove
	// These two move d from memory, or a to it.
	MatrixLoad
	MatrixStore
)

// MatrixFlags are the modifiers of such an operation.
type MatrixFlags uint32

// The flags.
const (
	MatrixSaturates MatrixFlags = 1 << iota
	MatrixXors
	MatrixNegates
	MatrixTransposesA
	MatrixTransposesB
	// MatrixHasRowPointers means that each lane gives the address of a row, and that there is no stride.
	MatrixHasRowPointers
)

// The registers through which the lanes pass a matrix operation its operands. One of 64 bits takes two.
const (
	PointerRegister = 0 // also for a's place in shared memory
	StrideRegister  = 2 // in bytes
	// These are for MatrixMultiplyShared.
	AccumulatesRegister = 3
	DescriptorARegister = 4 // C: DESCRIPTOR_A_REGISTER
	DescriptorBRegister = 6 // C: DESCRIPTOR_B_REGISTER
	PointerBRegister    = 8 // C: POINTER_B_REGISTER

	FirstFragmentRegister = 10
	MatrixRegisters       = 144
)

// A CopyGroup is a sort of asynchronous operation that a thread commits and awaits in groups.
type CopyGroup uint32

// The sorts.
const (
	GroupOfCopies CopyGroup = iota
	GroupOfBulkCopies
	GroupOfProducts
	CopyGroups
)

// An MBarrierOperation is what irsift_mbarrier does.
type MBarrierOperation uint32 // C: MbarrierOperation

// The operations, after their names in PTX.
const (
	MbarrierInit MBarrierOperation = iota
	MbarrierInvalidate
	MbarrierArrive
	MbarrierArriveAndDrop
	MbarrierExpectBytes
	MbarrierCompleteBytes
	// MbarrierAdoptCopies makes the phase await the thread's cp.async operations so far.
	MbarrierAdoptCopies
	MbarrierWaitForState
	MbarrierWaitForParity
)

// Limits of Hopper's features.
const (
	WarpgroupSize = 128 // C: WARPGROUP
	MaxTensorRank = 5
	// RankShift is the bit above which an address in a cluster's shared memory has its block's rank, plus one.
	RankShift = 24
)

// A ClusterRegister is what irsift_cluster_special reads. The first six are two triples.
type ClusterRegister uint32

// The registers: the place of the block in its cluster, and the cluster's shape.
const (
	ClusterPlaceX ClusterRegister = 0
	ClusterShapeX ClusterRegister = 3
	ClusterRank   ClusterRegister = 6
	ClusterBlocks ClusterRegister = 7
)

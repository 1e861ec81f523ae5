package host

// The constants in the calls that irsift has the driver make. They are copied into runtime/call.h by go generate.

//go:generate go run ../cconst call.go

// A Passing is how a launcher takes a parameter, or gives its result.
type Passing uint32

// The ways of passing.
const (
	AsBytes Passing = iota // a number, a pointer or a plain struct
	AsString
	AsIntArrayRef
	AsIntVector
	AsTensor
	AsOptionalTensor
	AsStableTensor
	AsOptionalStableTensor
	// Only results are passed in these ways.
	AsError
	AsTensorVector
	AsTensorTuple
)

// A CallOption is a bit that says how to make a call, or what to tell of it.
type CallOption uint32

// The options.
const (
	// ExamineLaunches runs them again with other garbage and other schedules.
	ExamineLaunches CallOption = 1 << iota
	// TellAll gives the launches, and all the features rather than the new ones. Those do not then count as seen.
	TellAll
	TellStacks
	TellOutputs
	SkipKernels
)

// An Ending is how a call has ended.
type Ending uint32

// The endings.
const (
	CallFinished Ending = iota
	// CallRejected is a throw, an error that is returned, an exit, or a return with no launch.
	CallRejected
	CallFaulted
	CallLacksKernel
	CallAbandoned
	// CallSkipsKernels takes the place of CallFinished under SkipKernels.
	CallSkipsKernels
)

// A Numbers says what an object's content is made of.
type Numbers uint32

// The sorts of content. The last two are converted to a tensor's type.
const (
	RawBytes Numbers = iota
	DoubleNumbers
	IntegerNumbers
)

// Other constants of calls.
const (
	// UnwrittenByte fills what starts unwritten, in a call that tells its outputs.
	UnwrittenByte = 0xa5
	// LargestToldOutput is in bytes.
	LargestToldOutput = 1 << 20
	// A feature is its kernel's number or zero for the host, an edge, and a class of that edge's count.
	FeatureKernelShift = 32
	FeatureEdgeShift   = 5
)

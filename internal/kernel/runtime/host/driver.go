package host

import "errors"

// This file is the form of calls and their outcomes, as runtime/driver.cpp has it.

// A Call is one of a launcher.
type Call struct {
	Options        CallOption
	Schedule       uint32
	IterationLimit uint64
	Thunk          string
	Result         Passing
	ResultCount    int // of a tuple
	MustLaunch     bool
	Objects        []Object
	Arguments      []Argument
}

// An Object is memory for an argument to point to.
type Object struct {
	IsOnHost bool
	Size     int
	// Content repeats over the first Filled bytes, and the rest is zero. With none, the object starts unwritten.
	Content []byte
	Filled  int
	// Numbers that are not raw are converted to this type of tensor.
	Numbers           Numbers
	Type, ElementSize int
	Pointers          []Pointer
}

// A Pointer is to be stored at a place in an object or an argument.
type Pointer struct {
	Place, Object, Offset int
}

// An Argument is one of a call. Which fields are set depends on its passing.
type Argument struct {
	Passing  Passing
	Bytes    []byte
	Pointers []Pointer
	// These are a tensor's, in elements. A list has only the sizes.
	Object, Type, Offset int
	Sizes, Strides       []int64
}

// NoObject is that of a tensor that is absent.
const NoObject = -1

func (r *Reply) addFlag(isSet bool) {
	if isSet {
		r.AddNumbers(1)
	} else {
		r.AddNumbers(0)
	}
}

func (r *Reply) addPointers(pointers []Pointer) {
	r.AddNumbers(len(pointers))
	for _, p := range pointers {
		r.AddNumbers(p.Place, p.Object, p.Offset)
	}
}

func (r *Reply) addList(list []int64) {
	r.AddNumbers(len(list))
	for _, item := range list {
		r.AddNumbers(int(item))
	}
}

func (r *Reply) addCall(call *Call) {
	r.AddNumbers(0) // for its size
	start := len(r.content)
	r.AddNumbers(int(call.Options), int(call.Schedule), int(call.IterationLimit))
	r.AddBytes([]byte(call.Thunk))
	r.AddNumbers(int(call.Result), call.ResultCount)
	r.addFlag(call.MustLaunch)
	r.AddNumbers(len(call.Objects))
	for _, o := range call.Objects {
		r.addFlag(o.IsOnHost)
		r.AddNumbers(o.Size, o.Filled, int(o.Numbers), o.Type, o.ElementSize)
		r.AddBytes(o.Content)
	}
	for _, o := range call.Objects {
		r.addPointers(o.Pointers)
	}
	r.AddNumbers(len(call.Arguments))
	for _, a := range call.Arguments {
		r.addArgument(a)
	}
	order.PutUint64(r.content[start-8:], uint64(len(r.content)-start))
}

func (r *Reply) addArgument(a Argument) {
	r.AddNumbers(int(a.Passing))
	switch a.Passing {
	case AsBytes:
		r.AddBytes(a.Bytes)
		r.addPointers(a.Pointers)
	case AsString:
		r.AddBytes(a.Bytes)
	case AsIntArrayRef, AsIntVector:
		r.addList(a.Sizes)
	default:
		r.AddNumbers(a.Object, a.Type, a.Offset)
		r.addList(a.Sizes)
		r.addList(a.Strides)
	}
}

// A Feature is an edge of a kernel or of the host's code, and a class of how it was taken.
type Feature int64

// Kernel returns the number of the feature's, or zero for the host.
func (f Feature) Kernel() int { return int(f >> FeatureKernelShift) }

// Edge returns the feature's.
func (f Feature) Edge() int { return int(uint32(f) >> FeatureEdgeShift) }

// AppendCalls appends a request. If it resets the driver, that forgets all features but the seen ones, and which
// kernels it has lacked.
func AppendCalls(buffer []byte, calls []Call, resets bool, seen []Feature) []byte {
	r := Reply{content: buffer}
	r.addFlag(resets)
	if resets {
		r.AddNumbers(len(seen))
		for _, feature := range seen {
			r.AddNumbers(int(feature))
		}
	}
	r.AddNumbers(len(calls))
	for i := range calls {
		r.addCall(&calls[i])
	}
	return r.content
}

// A KernelName is how a process asks for a kernel.
type KernelName struct {
	Module int    `json:"module"`
	Symbol string `json:"symbol"`
}

// KernelName reads one.
func (m *Message) KernelName() KernelName {
	return KernelName{Module: m.Number(), Symbol: string(m.Bytes())}
}

// An Outcome is what a call has done.
type Outcome struct {
	Ending     Ending
	Work       uint64
	WasSampled bool
	HostEdges  int        // how many it has taken, which tells how far it has got
	Lacked     KernelName // if that is its ending
	Kernels    []int      // the numbers of those that it has launched
	Features   []Feature
	// Comparisons has the operands of the host's last unequal ones, the latest first.
	Comparisons [][2]int64
	Events      []Event
	// Objects is set if there is an event, or under TellOutputs.
	Objects []ObjectAfter

	// These are set under TellAll.
	Rejection string
	Launches  []*Operation
	// Results is set under TellOutputs.
	Results []Tensor
}

// An ObjectAfter is an object after its call.
type ObjectAfter struct {
	Allocation int    // zero on the host
	Content    []byte // under TellOutputs, unless it is too large
}

// A Tensor is one that a launcher returns.
type Tensor struct {
	Type    int
	Sizes   []int64
	Content []byte // contiguous, and empty if it is too large
}

// part reads bytes that hold a list, and calls read for each item.
func (m *Message) part(read func(part *Message)) {
	part := &Message{rest: m.Bytes()}
	for len(part.rest) > 0 {
		read(part)
	}
	m.err = errors.Join(m.err, part.err)
}

// Outcome reads one, from CallsDone.
func (m *Message) Outcome() (o Outcome) {
	o.Ending = Ending(m.Number())
	o.Work = uint64(m.Number())
	o.WasSampled = m.Number() != 0
	o.HostEdges = m.Number()
	o.Rejection = string(m.Bytes())
	if lacked := m.Bytes(); len(lacked) > 0 {
		o.Lacked = NewMessage(lacked).KernelName()
	}
	for range m.count() {
		o.Kernels = append(o.Kernels, m.Number())
	}
	for range m.count() {
		o.Features = append(o.Features, Feature(m.Number()))
	}
	for range m.count() {
		o.Comparisons = append(o.Comparisons, [2]int64{int64(m.Number()), int64(m.Number())})
	}
	m.part(func(part *Message) { o.Events = append(o.Events, part.Event()) })
	m.part(func(part *Message) {
		if launch := part.operation(); launch != nil {
			o.Launches = append(o.Launches, launch)
		}
	})
	m.part(func(part *Message) {
		o.Objects = append(o.Objects, ObjectAfter{Allocation: part.Number(), Content: part.Bytes()})
	})
	m.part(func(part *Message) {
		result := Tensor{Type: part.Number()}
		for range part.count() {
			result.Sizes = append(result.Sizes, int64(part.Number()))
		}
		result.Content = part.Bytes()
		o.Results = append(o.Results, result)
	})
	return o
}

package manifest

import (
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// A Contract is a manifest bound to a kernel. Every number that makes up a case is
// one of its variables: scalar arguments, the launch configuration, and buffers' lengths.
type Contract struct {
	Spec   *Spec
	Kernel *abi.Kernel
	Vars   []Var
	Order  []int // of the variables, each after those that it depends on
	// Slots are all that a manifest can have an entry for: what lies in the parameters and the variables,
	// then the free variables, then what pointers in memory point to.
	Slots []Slot
	// Fills are the places in the parameters and the variables that a case writes, in order.
	Fills []Slot
	// Unpassed are the variables that no argument shows, so that a stored case must hold them besides.
	Unpassed []int
	// TensorSize names the free variable that is each size of an accessor with no shape, if there is one.
	TensorSize string
	Buffers    []*Buffer // each before its pointees
	pointees   []*Buffer // those that may have objects
	Require    []*Expr   // the last is the limit on a block's threads
	// The variables of the launch. Shape chooses among the manifest's block shapes.
	Shape, SharedBytes int
	Block, Grid        [3]int
}

// A Var is one number of a case.
type Var struct {
	Name string
	Line int
	// Domains has one entry, or one for each block shape.
	Domains []Domain
	// Assumed is set if no manifest of the user's says what it may be.
	Assumed bool
	// IsLayout is set for a choice among the strides of a tensor. Its least value is the plainest.
	IsLayout bool
}

// Domain returns the variable's domain in a case with these values.
func (c *Contract) Domain(v int, values []int64) *Domain {
	domains := c.Vars[v].Domains
	// Until a mutated case is repaired, its shape may be any number.
	return &domains[max(0, min(values[c.Shape], int64(len(domains)-1)))]
}

// A Slot is a number or a buffer of a case. One of a contract's Fills also has its place.
type Slot struct {
	abi.Field
	Home   int     // the variable's object, or zero for the parameters
	Var    int     // of a number
	Buffer *Buffer // of a pointer or an array
	IsLet  bool    // a free variable
}

// A Buffer is what a pointer points to, or an array that lies in its slot.
// One with a Parent stands for many: it has an instance for each element of each instance of the parent.
type Buffer struct {
	Name   string
	Line   int
	Index  int // in Contract.Buffers
	Object int // zero for an array
	Elem   *abi.Type
	Parts  []Part
	// These are variables. Offset is in bytes, and the last two are 0 or 1.
	Length, Offset, Null, Aliased int
	OnHost                        int // a variable too, of a launcher's pointer or tensor
	OffsetStep                    int // what the offset is a multiple of
	Alias                         *Buffer
	Out                           bool // starts unwritten
	Finite                        bool // the kernel must write no NaN or infinity to it
	Order                         Order
	Except                        *Expr  // a value that may repeat in a unique buffer, and be out of its bounds
	Content                       []byte // fixed, if not nil
	Tolerance                     *Tolerance
	Assumed                       bool    // no manifest of the user's gives its length
	UnknownLength                 bool    // nor does a draft
	AssumedContents               bool    // no manifest of the user's says what it holds
	Padding                       uint64  // a bit for each byte of an element that is in no part
	Tensor                        *Tensor // if an accessor points to it
	Pointee
	hasPointees bool
}

// BufferOf returns the buffer that is the runtime's object of that number, or nil. Object 0 is where null
// pointers point, so its buffer is one that is only assumed to be null.
func (c *Contract) BufferOf(object uint32) *Buffer {
	if object == 0 {
		return find(c.Buffers, func(b *Buffer) bool { return b.AssumedNull })
	}
	b, _ := c.InstanceOf(object)
	return b
}

func find(buffers []*Buffer, matches func(*Buffer) bool) *Buffer {
	if i := slices.IndexFunc(buffers, matches); i >= 0 {
		return buffers[i]
	}
	return nil
}

// A Part is one number or pointer of each element of a buffer.
type Part struct {
	abi.Field
	Domain  Domain  // for a pointer, that of whether it is null
	Pointee *Buffer // of a pointer, unless a case never gives it a value
}

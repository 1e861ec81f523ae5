package manifest

import (
	"cmp"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// A Contract is a manifest bound to a kernel. Every number that makes up a case is
// one of its variables: scalar arguments, the launch shape, and buffers' lengths.
type Contract struct {
	Spec    *Spec
	Kernel  *abi.Kernel
	Vars    []Var
	Order   []int // of the variables, each after those that it depends on
	Slots   []Slot
	Buffers []*Buffer
	Require []*Expr // the last is the limit on a block's threads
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
}

// Domain returns the variable's domain in a case with these values.
func (c *Contract) Domain(v int, values []int64) *Domain {
	domains := c.Vars[v].Domains
	// Until a mutated case is repaired, its shape may be any number.
	return &domains[max(0, min(values[c.Shape], int64(len(domains)-1)))]
}

// A Slot is a place in the parameters, or in a variable, that a case fills.
type Slot struct {
	abi.Field
	Home   int     // the variable's object, or zero for the parameters
	Var    int     // of a number
	Buffer *Buffer // of a pointer or an array
}

// A Buffer is what a pointer points to, or an array that lies in its slot.
type Buffer struct {
	Name   string
	Line   int
	Index  int // in Contract.Buffers
	Object int // zero for an array
	Elem   *abi.Type
	Parts  []Part
	// These are variables. Offset is in bytes, and the last two are 0 or 1.
	Length, Offset, Null, Aliased int
	OffsetStep                    int // what the offset is a multiple of
	Alias                         *Buffer
	Out                           bool // starts unwritten
	Order                         Order
	Content                       []byte // fixed, if not nil
	Tolerance                     *Tolerance
	Assumed                       bool   // no manifest of the user's gives its length
	AssumedContents               bool   // nor says what it holds
	Padding                       uint64 // a bit for each byte of an element that is in no part
}

// A Part is one number of each element of a buffer.
type Part struct {
	abi.Field
	Domain Domain
}

// A Domain is the values that a number may take.
type Domain struct {
	Type     *abi.Type
	Min, Max *Expr // nil for the type's own
	Values   []*Expr
	// A float's bounds are constants, and its Values are bits.
	Low, High float64
	NaN       bool
	// Free is set if any value of the type will do.
	Free bool

	known *Bounds // if it depends on no variable, and some value fits
}

// Uses returns the variables that the domain depends on.
func (d *Domain) Uses() (uses []int) {
	for _, e := range append([]*Expr{d.Min, d.Max}, d.Values...) {
		if e != nil {
			uses = append(uses, e.Uses...)
		}
	}
	return uses
}

// IsFixed reports whether the domain leaves no choice.
func (d *Domain) IsFixed() bool { return len(d.Values) == 1 }

// Bounds is a domain in one case.
type Bounds struct {
	*Domain
	Least, Greatest int64
	Choices         []int64
}

// In evaluates the domain, reusing the memory of scratch. It reports whether any value fits.
func (d *Domain) In(values, scratch []int64) (Bounds, bool) {
	if d.known != nil {
		return *d.known, true
	}
	b := Bounds{Domain: d, Least: math.MinInt64, Greatest: math.MaxInt64, Choices: scratch[:0]}
	if d.Type.IsInteger() && (!d.Free || d.Type.Size < 8) {
		b.Least, b.Greatest = d.Type.Range()
	}
	if d.Min != nil {
		least := d.Min.Eval(values)
		b.Least = max(b.Least, least)
		if least == Undefined {
			return b, false
		}
	}
	if d.Max != nil {
		greatest := d.Max.Eval(values)
		b.Greatest = min(b.Greatest, greatest)
		if greatest == Undefined {
			return b, false
		}
	}
	for _, e := range d.Values {
		if value := e.Eval(values); e.isBits || value != Undefined && value >= b.Least && value <= b.Greatest {
			b.Choices = append(b.Choices, value)
		}
	}
	return b, b.Least <= b.Greatest && (len(d.Values) == 0 || len(b.Choices) > 0)
}

// precompute evaluates the domain once, if it is the same in every case. It must not move after that.
func (d *Domain) precompute() {
	if len(d.Uses()) > 0 {
		return
	}
	if bounds, ok := d.In(nil, nil); ok {
		d.known = &bounds
	}
}

// Nearest returns the value itself if it fits, and else one that does.
func (b *Bounds) Nearest(value int64) int64 {
	switch {
	case len(b.Choices) > 0:
		if slices.Contains(b.Choices, value) {
			return value
		}
		distance := func(x int64) uint64 { return uint64(max(x, value) - min(x, value)) }
		return slices.MinFunc(b.Choices, func(x, y int64) int { return cmp.Compare(distance(x), distance(y)) })
	case b.Type.IsInteger():
		return max(b.Least, min(b.Greatest, value))
	}
	number := b.Type.Real(value)
	if b.Free || number >= b.Low && number <= b.High || b.NaN && math.IsNaN(number) {
		return b.Type.Wrap(value)
	}
	if number > b.High {
		return b.Type.Bits(b.High)
	}
	return b.Type.Bits(b.Low)
}

package manifest

import (
	"cmp"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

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
		value := e.Eval(values)
		if e.isBits || value != Undefined && value >= b.Least && value <= b.Greatest {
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

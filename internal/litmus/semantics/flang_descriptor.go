package semantics

import (
	"iter"
	"math"

	"github.com/irsift/irsift/internal/litmus/semantics/printing"
)

// This file reads and writes Flang's descriptors, which are the standard's CFI_cdesc_t with an addendum.

// The offsets of a descriptor's fields.
const (
	baseField        = 0
	elementSizeField = 8
	versionField     = 16
	rankField        = 20
	typeField        = 21
	attributeField   = 22
	extraField       = 23
	dimensionsField  = 24
	dimensionSize    = 24
	addendumSize     = 16
)

const (
	descriptorVersion    = 20240719
	pointerAttribute     = 1
	allocatableAttribute = 2
	hasAddendum          = 1 // in the field extra
)

// A descriptor is a copy of one that is in memory.
type descriptor struct {
	at          value
	base        value
	elementSize uint64
	typeCode    uint64
	attribute   uint64
	dimensions  []dimension
	derivedType value // null for an intrinsic type
}

type dimension struct{ lower, extent, stride int64 }

func (t *thread) descriptorOf(r register) descriptor { return t.descriptorAt(t.get(r)) }

func (t *thread) descriptorAt(at value) descriptor {
	d := descriptor{
		at:          at,
		base:        number(t.field(at, baseField, word.size)),
		elementSize: t.field(at, elementSizeField, word.size),
		typeCode:    t.field(at, typeField, 1),
		attribute:   t.field(at, attributeField, 1),
	}
	next := at.plus(dimensionsField)
	for range t.field(at, rankField, 1) {
		// Those of an array that is not allocated may be undefined.
		field := func(i uint64) int64 {
			v := t.read(next.plus(i*word.size), word.size)
			t.control = t.control.With(v.Deps)
			return int64(v.Bits)
		}
		d.dimensions = append(d.dimensions, dimension{lower: field(0), extent: max(0, field(1)), stride: field(2)})
		next = next.plus(dimensionSize)
	}
	if t.field(at, extraField, 1)&hasAddendum != 0 {
		d.derivedType = number(t.field(next, 0, word.size))
	}
	return d
}

// update writes back all but the addendum.
func (t *thread) update(d descriptor) {
	t.write(d.at.plus(baseField), word.size, d.base)
	t.write(d.at.plus(elementSizeField), word.size, number(d.elementSize))
	t.write(d.at.plus(rankField), 1, fromInt(len(d.dimensions)))
	t.write(d.at.plus(typeField), 1, number(d.typeCode))
	t.write(d.at.plus(attributeField), 1, number(d.attribute))
	for i, dim := range d.dimensions {
		at := d.at.plus(uint64(dimensionsField + i*dimensionSize))
		for j, field := range []int64{dim.lower, dim.extent, dim.stride} {
			t.write(at.plus(uint64(j)*word.size), word.size, number(uint64(field)))
		}
	}
}

// establish writes a whole descriptor.
func (t *thread) establish(d descriptor) {
	t.write(d.at.plus(versionField), int32Layout.size, number(descriptorVersion))
	t.write(d.at.plus(extraField), 1, boolean(d.derivedType.Bits != 0))
	if d.derivedType.Bits != 0 {
		t.write(d.at.plus(d.size()-addendumSize), word.size, d.derivedType)
	}
	t.update(d)
}

// size returns that of the descriptor itself.
func (d descriptor) size() uint64 {
	size := uint64(dimensionsField + dimensionSize*len(d.dimensions))
	if d.derivedType.Bits != 0 {
		size += addendumSize
	}
	return size
}

func (d descriptor) count() uint64 {
	count := uint64(1)
	for _, dim := range d.dimensions {
		count = min(count*uint64(min(dim.extent, math.MaxInt32)), math.MaxInt32)
	}
	return count
}

// elements visits their addresses in Fortran's order.
func (d descriptor) elements() iter.Seq[value] {
	return func(yield func(value) bool) {
		for i := range d.count() {
			if !yield(d.element(i)) {
				return
			}
		}
	}
}

// element returns the address of one, by its place in Fortran's order. A scalar is all of them.
func (d descriptor) element(i uint64) value {
	pointer := d.base
	for _, dim := range d.dimensions {
		pointer = pointer.plus(i % uint64(dim.extent) * uint64(dim.stride))
		i /= uint64(dim.extent)
	}
	return pointer
}

// packed returns dimensions of the same bounds whose elements lie side by side.
func (d descriptor) packed() []dimension {
	var dimensions []dimension
	stride := int64(d.elementSize)
	for _, dim := range d.dimensions {
		dimensions = append(dimensions, dimension{lower: dim.lower, extent: dim.extent, stride: stride})
		stride *= dim.extent
	}
	return dimensions
}

// Some of the type codes of ISO_Fortran_binding.h.
const (
	cfiInt8          = 7
	cfiInt128        = 11
	cfiLeast8        = 12 // LOGICAL is int_least
	cfiLeast64       = 15
	cfiFloat         = 27
	cfiDouble        = 28
	cfiFloatComplex  = 34
	cfiDoubleComplex = 35
	cfiBool          = 39
	cfiChar          = 40
)

// elementType returns an intrinsic type, and the size of a number or of each of its two parts.
func (d descriptor) elementType() (category printing.Category, size uint64) {
	switch code := d.typeCode; {
	case code >= cfiInt8 && code <= cfiInt128:
		return printing.Integer, d.elementSize
	case code >= cfiLeast8 && code <= cfiLeast64 || code == cfiBool:
		return printing.Logical, d.elementSize
	case code == cfiFloat || code == cfiDouble:
		return printing.Real, d.elementSize
	case code == cfiFloatComplex || code == cfiDoubleComplex:
		return printing.Complex, d.elementSize / 2
	case code == cfiChar:
		return printing.Character, 1
	}
	unsupported("Flang's runtime is given an array whose type has the code %d", d.typeCode)
	return 0, 0
}

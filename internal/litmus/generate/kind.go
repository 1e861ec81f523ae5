package generate

import (
	"fmt"
	"math"
)

// This file has the types of values, with their literals and operators.

// A kind is a type of value.
type kind struct {
	bits           int
	float, complex bool
	index          bool
	lanes          int // of a vector, or else zero
}

var (
	i1    = kind{bits: 1}
	i8    = kind{bits: 8}
	i16   = kind{bits: 16}
	i32   = kind{bits: 32}
	i64   = kind{bits: 64}
	f32   = kind{bits: 32, float: true}
	f64   = kind{bits: 64, float: true}
	index = kind{bits: 64, index: true}
	// Flang gives a complex number to OpenMP as a struct.
	c32 = kind{bits: 32, float: true, complex: true}
	c64 = kind{bits: 64, float: true, complex: true}
)

func (k kind) String() string {
	switch {
	case k.complex:
		return fmt.Sprintf("!llvm.struct<(%[1]s, %[1]s)>", k.part())
	case k.lanes > 0:
		return fmt.Sprintf("vector<%dx%s>", k.lanes, k.part())
	case k.index:
		return "index"
	case k.float:
		return fmt.Sprint("f", k.bits)
	}
	return fmt.Sprint("i", k.bits)
}

// part returns the kind of the parts of a complex number or a vector. That of an index is i64.
func (k kind) part() kind { return kind{bits: k.bits, float: k.float} }

func (k kind) largest() int64 { return math.MaxInt64 >> (64 - k.bits) }

func (g *generator) number() kind { return pick(g, i8, i16, i32, i32, i64, i64, f32, f64) }

// vector returns a kind with a few lanes.
func (g *generator) vector() kind {
	k := pick(g, i32, i64, f32)
	k.lanes = pick(g, 1, 2, 2, 4)
	return k
}

// literal returns a value of the kind, which is often at one of its edges.
func (g *generator) literal(k kind) string {
	switch {
	case k.float && g.oneIn(2):
		return pick(g, "1.0", "2.0", "3.0", "-5.0", "0.5")
	case k.float && k.bits == 32: // zeros, infinities, the largest numbers, a denormal, and 2^24
		return pick(g, "0.0", "-0.0", "0x7F800000", "0xFF800000",
			"0x7F7FFFFF", "0xFF7FFFFF", "0x00000001", "16777216.0")
	case k.float:
		return pick(g, "0.0", "-0.0", "0x7FF0000000000000", "0xFFF0000000000000",
			"0x7FEFFFFFFFFFFFFF", "0xFFEFFFFFFFFFFFFF", "0x0000000000000001")
	case k == i1:
		return pick(g, "0", "1")
	case g.oneIn(2):
		return pick(g, "1", "2", "3", "5", "10")
	}
	return fmt.Sprint(pick(g, 0, -1, -7, k.largest(), -k.largest()-1, k.largest()/2+1))
}

// constant writes one. A complex number gets the literal as its real part, and a vector in every lane.
func (g *generator) constant(k kind, literal string) string {
	switch {
	case k.complex:
		return g.join(k, g.constant(k.part(), literal), g.constant(k.part(), "7.0"))
	case k.lanes > 0:
		literal = "dense<" + literal + ">"
	}
	return g.value("arith.constant %s : %s", literal, k)
}

// widen returns an integer as an i64.
func (g *generator) widen(k kind, value string) string {
	switch k {
	case i64:
		return value
	case index:
		return g.value("arith.index_cast %s : index to i64", value)
	}
	return g.value("arith.extsi %s : %s to i64", value, k)
}

func (g *generator) join(k kind, parts ...string) string {
	whole := g.value("llvm.mlir.zero : %s", k)
	for i, part := range parts {
		whole = g.value("llvm.insertvalue %s, %s[%d] : %s", part, whole, i, k)
	}
	return whole
}

func (g *generator) parts(k kind, whole string) (parts []string) {
	for lane := range k.lanes {
		position := g.constant(i32, fmt.Sprint(lane))
		parts = append(parts, g.value("llvm.extractelement %s[%s : i32] : %s", whole, position, k))
	}
	switch {
	case k.lanes > 0:
		return parts
	case !k.complex:
		return []string{whole}
	}
	return []string{
		g.value("llvm.extractvalue %s[0] : %s", whole, k),
		g.value("llvm.extractvalue %s[1] : %s", whole, k),
	}
}

// An operator writes a function of two values.
type operator func(a, b string) string

// arith returns that operation of the arith dialect.
func (g *generator) arith(name string, k kind) operator {
	return func(a, b string) string { return g.value("arith.%s %s, %s : %s", name, a, b, k) }
}

func (g *generator) comparison(k kind) operator {
	name := "cmpi"
	predicate := pick(g, "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
	if k.float {
		name = "cmpf"
		predicate = pick(g, "olt", "ole", "ogt", "oge", "ult", "ugt")
	}
	return func(a, b string) string { return g.value("arith.%s %s, %s, %s : %s", name, predicate, a, b, k) }
}

// minOrMax is a minimum or a maximum, spelt as a comparison and a choice.
func (g *generator) minOrMax(k kind) operator {
	compare := g.comparison(k)
	swapped := g.oneIn(2)
	return func(a, b string) string {
		holds := compare(a, b)
		if swapped {
			a, b = b, a
		}
		if k.lanes > 0 {
			return g.value("arith.select %s, %s, %s : vector<%dxi1>, %s", holds, a, b, k.lanes, k)
		}
		return g.value("arith.select %s, %s, %s : %s", holds, a, b, k)
	}
}

// anyOperator returns one of all that the kind has.
func (g *generator) anyOperator(k kind) operator {
	switch {
	case k.complex:
		each := g.arith(pick(g, "addf", "subf", "mulf"), k.part())
		return func(a, b string) string {
			x := g.parts(k, a)
			y := g.parts(k, b)
			return g.join(k, each(x[0], y[0]), each(x[1], y[1]))
		}
	case g.oneIn(8):
		return g.minOrMax(k)
	case k.float:
		return g.arith(pick(g, "addf", "subf", "mulf", "divf", "maximumf", "minimumf"), k)
	}
	name := pick(g, "addi", "addi", "subi", "subi", "muli", "andi", "ori", "xori",
		"maxsi", "minsi", "maxui", "minui", "divsi", "remui", "shli", "shrsi")
	return g.arith(name, k)
}

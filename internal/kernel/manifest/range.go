package manifest

// This file compiles a Range, which is text, into the Domain of a type.

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

func (b *binder) domain(t *abi.Type, r Range) Domain {
	d := Domain{Type: t, NaN: r.NaN, Free: !r.Given() && len(t.Enum) == 0}
	if t.IsFloat() {
		d.Low = floatBound(t, r.Min, math.Inf(-1))
		d.High = floatBound(t, r.Max, math.Inf(1))
		if d.Low > d.High || math.IsNaN(d.Low) || math.IsNaN(d.High) {
			least := cmp.Or(r.Min.Value, "the least")
			greatest := cmp.Or(r.Max.Value, "the greatest")
			failf(lineOf(r), "no %s lies between %s and %s", t.Name, least, greatest)
		}
		for _, text := range r.Values {
			d.Values = append(d.Values, &Expr{Text: text, Eval: constant(t.Bits(parseFloat(text))), isBits: true})
		}
		return d
	}
	// Expressions stop short of both ends of the 64-bit types, but literals need not.
	if r.Min.Given() && r.Min.Value != strconv.Itoa(math.MinInt64) {
		d.Min = b.compile(r.Min)
	}
	if _, huge := beyondInt64(r.Max); r.Max.Given() && !huge {
		d.Max = b.compile(r.Max)
	}
	for _, text := range r.Values {
		if bits, huge := beyondInt64(text); huge && isUint64(t) {
			d.Values = append(d.Values, &Expr{Text: text, Eval: constant(bits), isBits: true})
		} else {
			d.Values = append(d.Values, b.compile(text))
		}
	}
	if !r.Given() {
		for _, value := range slices.Compact(slices.Sorted(maps.Values(t.Enum))) {
			d.Values = append(d.Values, &Expr{Eval: constant(value)})
		}
	}
	return d
}

func isUint64(t *abi.Type) bool { return t.Kind == abi.Unsigned && t.Size == 8 }

// beyondInt64 returns the bits of a literal that only a 64-bit unsigned type holds.
func beyondInt64(text Text) (bits int64, huge bool) {
	value, err := strconv.ParseUint(strings.TrimRight(text.Value, "uUlL"), 0, 64)
	return int64(value), err == nil && value > math.MaxInt64
}

// finishDomains runs once every expression is compiled.
func (b *binder) finishDomains() {
	for v, variable := range b.Vars {
		for i := range variable.Domains {
			d := &variable.Domains[i]
			// An expression would take the upper half of the type for negative numbers.
			if line, used := b.usedAt[v]; used && isUint64(d.Type) {
				d.Free = false
				if slices.ContainsFunc(d.Values, func(e *Expr) bool { return e.isBits }) {
					failf(line, "%s may be 2**63 or more, which is too large for an expression", variable.Name)
				}
			}
			d.precompute()
		}
	}
	for _, buffer := range b.Buffers {
		for i := range buffer.Parts {
			d := &buffer.Parts[i].Domain
			d.precompute()
			if d.known == nil && len(d.Uses()) == 0 {
				failf(buffer.Line, "the manifest cannot be satisfied: no %s is within the bounds of %s",
					d.Type.Name, buffer.Name)
			}
		}
	}
}

func parseFloat(text Text) float64 {
	spelt := strings.NewReplacer(".inf", "inf", ".nan", "nan").Replace(strings.ToLower(text.Value))
	if !strings.HasSuffix(spelt, "inf") {
		spelt = strings.TrimSuffix(spelt, "f") // as C writes a float
	}
	value, err := strconv.ParseFloat(spelt, 64)
	if err != nil {
		failf(text.Line, "%q is no number, and a float's bounds cannot be expressions", text.Value)
	}
	return value
}

// floatBound returns the value of the type that is nearest to the bound and within it.
// With only one bound given, the other is the type's largest finite value.
func floatBound(t *abi.Type, text Text, outwards float64) float64 {
	wanted := outwards
	if text.Given() {
		wanted = parseFloat(text)
	}
	bits := t.Bits(wanted)
	nearest := t.Real(bits)
	roundedOutwards := nearest != wanted && (nearest > wanted) == (outwards > 0)
	switch {
	case text.Given() && !roundedOutwards:
		return nearest
	case math.Signbit(nearest) == math.Signbit(outwards): // then inwards is towards zero
		return t.Real(bits - 1)
	default:
		return t.Real(bits + 1)
	}
}

// bounded returns the domain of a count, within limits that the manifest need not state.
func (b *binder) bounded(r Range, least, greatest int64) Domain {
	d := b.domain(countType, r)
	limit := func(e *Expr, name string, value int64) *Expr {
		if e == nil {
			return &Expr{Eval: constant(value)}
		}
		limited := *e
		limited.Eval = apply(name, e.Eval, constant(value))
		return &limited
	}
	d.Min = limit(d.Min, "max", least)
	d.Max = limit(d.Max, "min", greatest)
	return d
}

func constantRange(least, greatest int64) Range {
	return Range{Min: Text{Value: fmt.Sprint(least)}, Max: Text{Value: fmt.Sprint(greatest)}}
}

func lineOf(r Range) int {
	if len(r.Values) > 0 {
		return r.Values[0].Line
	}
	if r.Min.Given() {
		return r.Min.Line
	}
	return r.Max.Line
}

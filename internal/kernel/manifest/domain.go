package manifest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/abi"
)

func (b *binder) domain(t *abi.Type, r Range) Domain {
	d := Domain{Type: t, NaN: r.NaN, Free: !r.Given() && len(t.Enum) == 0}
	if t.IsFloat() {
		d.Low, d.High = floatBound(t, r.Min, math.Inf(-1)), floatBound(t, r.Max, math.Inf(1))
		if d.Low > d.High {
			failf(r.Min.Line, "no %s lies between %s and %s", t.Name, r.Min.Value, r.Max.Value)
		}
		for _, text := range r.Values {
			d.Values = append(d.Values, &Expr{Text: text, Eval: constant(t.Bits(parseFloat(text)))})
		}
		return d
	}
	if r.Min.Given() {
		d.Min = b.compile(r.Min)
	}
	if r.Max.Given() {
		d.Max = b.compile(r.Max)
	}
	for _, text := range r.Values {
		d.Values = append(d.Values, b.compile(text))
	}
	for _, value := range slices.Sorted(maps.Values(t.Enum)) {
		if !r.Given() {
			d.Values = append(d.Values, &Expr{Eval: constant(value)})
		}
	}
	return d
}

func parseFloat(text Text) float64 {
	spelt := strings.NewReplacer(".inf", "inf", ".nan", "nan").Replace(strings.ToLower(text.Value))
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
	if nearest := t.Real(bits); !text.Given() || nearest != wanted && (nearest > wanted) == (outwards > 0) {
		if math.Signbit(nearest) == math.Signbit(outwards) {
			return t.Real(bits - 1)
		}
		return t.Real(bits + 1)
	}
	return t.Real(bits)
}

// bounded returns the domain of a count, within limits that the manifest need not state.
func (b *binder) bounded(r Range, least, greatest int64) Domain {
	d := b.domain(count, r)
	limit := func(e *Expr, name string, value int64) *Expr {
		if e == nil {
			return &Expr{Eval: constant(value)}
		}
		limited := *e
		limited.Eval = e.apply(name, e.Eval, constant(value))
		return &limited
	}
	d.Min, d.Max = limit(d.Min, "max", least), limit(d.Max, "min", greatest)
	return d
}

func lineOf(r Range) int {
	return cmp.Or(r.Min.Line, r.Max.Line, append(r.Values, Text{})[0].Line)
}

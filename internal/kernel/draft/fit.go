package draft

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// This file finds an expression for a buffer's length, by trying all small products of the sizes.

// A factor is something that a length may be a multiple of, and its value in each experiment.
type factor struct {
	name   string
	values []int64
}

// These bound the search.
const (
	maxFactors   = 14
	maxInProduct = 5
)

// fit returns the simplest product of factors, scaled and perhaps one off, that gives the
// lengths of all the experiments, or "". The factors' values are distinct primes
// but for a common multiple, so a fit is no accident.
func fit(lengths []int64, factors []factor) string {
	best := ""
	bestScore := math.MaxInt
	for _, p := range products(factors[:min(len(factors), maxFactors)]) {
		values := p.values(len(lengths))
		for _, offset := range offsets {
			scale, fits := scaleOf(lengths, values, offset.value)
			score := 4*len(p) + len(scale) + offset.penalty
			if fits && score < bestScore {
				best = p.String() + scale + offset.text
				bestScore = score
			}
		}
	}
	return best
}

// offsets are what a length may differ from a product by.
var offsets = []struct {
	value   int64
	text    string
	penalty int
}{
	{value: 0},
	{value: 1, text: " + 1", penalty: 3},
	{value: -1, text: " - 1", penalty: 3},
}

// A product is some factors, multiplied.
type product []factor

// products returns every product of a few of the factors, in which at most one of them is squared.
func products(factors []factor) (all []product) {
	for set := uint(1); set < 1<<len(factors); set++ {
		if bits.OnesCount(set) > maxInProduct {
			continue
		}
		var p product
		for i, f := range factors {
			if set>>i&1 == 1 {
				p = append(p, f)
			}
		}
		all = append(all, p)
		for i, squared := range p {
			all = append(all, slices.Insert(slices.Clone(p), i, squared))
		}
	}
	return all
}

// values returns the product's value in each experiment.
func (p product) values(experiments int) []int64 {
	const limit = 1 << 40 // beyond any length, and far from overflow
	values := slices.Repeat([]int64{1}, experiments)
	for _, f := range p {
		for e := range values {
			values[e] = min(values[e]*f.values[e], limit)
		}
	}
	return values
}

func (p product) String() string {
	var names []string
	for _, f := range p {
		names = append(names, f.name)
	}
	return strings.Join(names, " * ")
}

// scaleOf returns the constant multiple or fraction, as text, that turns each product into its length.
func scaleOf(lengths, products []int64, offset int64) (text string, ok bool) {
	first := lengths[0] - offset
	if first <= 0 || products[0] <= 0 {
		return "", false
	}
	times := max(1, first/products[0])
	over := max(1, products[0]/first)
	for e := range lengths {
		if (lengths[e]-offset)*over != products[e]*times {
			return "", false
		}
	}
	switch {
	case times > 1:
		return fmt.Sprint(" * ", times), true
	case over > 1:
		return fmt.Sprint(" / ", over), true
	default:
		return "", true
	}
}

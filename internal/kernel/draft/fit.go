package draft

import (
	"fmt"
	"math/bits"
	"strings"
)

// A factor is something that a length may be a multiple of, and its value in each experiment.
type factor struct {
	name   string
	values []int64
}

const maxFactors = 14

// fit returns a product of factors, scaled and perhaps one off, that gives the
// lengths of all the experiments, or "". The factors' values are distinct primes
// but for a common multiple, so a fit is no accident.
func fit(lengths []int64, factors []factor) string {
	factors = factors[:min(len(factors), maxFactors)]
	best, bestScore := "", 1<<30
	consider := func(names []string, products []int64) {
		for _, extra := range []int64{0, 1, -1} {
			scale, ok := scaleOf(lengths, products, extra)
			if score := 4*len(names) + len(scale) + 3*int(extra*extra); ok && score < bestScore {
				best = strings.Join(names, " * ") + scale + map[int64]string{1: " + 1", -1: " - 1"}[extra]
				bestScore = score
			}
		}
	}
	for set := uint(1); set < 1<<len(factors); set++ {
		if bits.OnesCount(set) > 5 {
			continue
		}
		for squared := -1; squared < len(factors); squared++ {
			if squared < 0 || set>>squared&1 == 1 {
				consider(product(factors, set, squared, len(lengths)))
			}
		}
	}
	return best
}

func product(factors []factor, set uint, squared, experiments int) (names []string, products []int64) {
	for range experiments {
		products = append(products, 1)
	}
	for i, f := range factors {
		for range set>>i&1 + map[bool]uint{true: 1}[i == squared] {
			names = append(names, f.name)
			for e := range products {
				products[e] = min(products[e]*f.values[e], 1<<40)
			}
		}
	}
	return names, products
}

// scaleOf returns the constant multiple or fraction, as text, that turns each product into its length.
func scaleOf(lengths, products []int64, extra int64) (text string, ok bool) {
	first := lengths[0] - extra
	if first <= 0 || products[0] <= 0 {
		return "", false
	}
	times := max(1, first/products[0])
	over := max(1, products[0]/first)
	for e := range lengths {
		if (lengths[e]-extra)*over != products[e]*times {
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

package stats

import (
	"math"
	"testing"
)

func TestPoissonRatesP(t *testing.T) {
	// The expected values are binomial sums, worked out in closed form.
	for _, test := range []struct {
		a, trialsA, b, trialsB int
		want                   float64
	}{
		{0, 100, 0, 100, 1},
		{5, 100, 5, 100, 1},
		{9, 100, 0, 0, 1},
		{21, 100, 0, 100, 2 * math.Pow(0.5, 21)},
		{0, 300, 10, 100, 2 * math.Pow(0.25, 10)},
		{2, 50, 8, 50, 2 * (1 + 10 + 45) / 1024.0},
	} {
		got := PoissonRatesP(test.a, test.trialsA, test.b, test.trialsB)
		if math.Abs(got/test.want-1) > 1e-9 {
			t.Errorf("%+v: got %g", test, got)
		}
	}
}

package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The expected values were computed by SciPy 1.10.1, and Holm's by R 4.2.2.

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func series(n int, term func(i int) float64) (values []float64) {
	for i := range n {
		values = append(values, term(i))
	}
	return values
}

func TestSignedRank(t *testing.T) {
	distinct := []float64{-1.5, 2.2, -3.1, -0.4, -5.0, 0.7, -2.6, -4.2, 1.1, -3.7}
	near(t, "wilcoxon, exact", SignedRankP(distinct), 0.0419921875, 1e-12)
	tied := []float64{-1, 1, -2, -2, 0, 3, -3, -3, 0, -4, 2, -5, -1, -6}
	near(t, "permutation_test, with ties and zeros", SignedRankP(tied), 0.032958984375, 1e-12)
	many := series(80, func(i int) float64 { return float64(i*37%17 - 9) })
	near(t, "wilcoxon, approximate", SignedRankP(many), 0.0402162758143082, 1e-12)
	negated := series(80, func(i int) float64 { return -many[i] })
	near(t, "the other way", SignedRankP(negated), 0.9602394298997167, 1e-12)
	near(t, "only zeros", SignedRankP([]float64{0, 0}), 1, 0)
}

func TestHolm(t *testing.T) {
	for _, c := range [][2][]float64{
		{{0.01, 0.04, 0.03, 0.005, 0.04, 0.6}, {0.05, 0.12, 0.12, 0.03, 0.12, 0.6}},
		{{0.7, 0.6, 0.001}, {1, 1, 0.003}},
	} {
		for i, got := range Holm(c[0]) {
			near(t, "p.adjust", got, c[1][i], 1e-12)
		}
	}
}

func TestSpearman(t *testing.T) {
	x := series(20, func(i int) float64 { return float64(i * 7 % 5) })
	y := series(20, func(i int) float64 { return float64(i*i%6 + i*7%5) })
	near(t, "spearmanr, with ties", Spearman(x, y), 0.6646447741771381, 1e-12)
	if rho := Spearman(x, make([]float64, 20)); !math.IsNaN(rho) {
		t.Errorf("a constant gave %v", rho)
	}
}

func TestBootstrap(t *testing.T) {
	sample := series(30, func(i int) float64 { return 1 + float64(i*i*13%29)/20 })
	near(t, "gmean", GeometricMean(sample), 1.61093897184524, 1e-12)
	near(t, "median", Median(sample), 1.65, 1e-12)
	// SciPy drew 200,000 other resamples.
	low, high := Bootstrap(sample, GeometricMean, 50_000, rand.New(rand.NewPCG(1, 1)))
	near(t, "the low end", low, 1.45238, 0.003)
	near(t, "the high end", high, 1.78375, 0.003)
}

// Package stats holds the statistical tests that irsift's verdicts rest on, where gonum lacks them:
// an exact test of Poisson rates, Wilcoxon's signed-rank test, Holm's correction and the bootstrap.
// It also has the random choice that the mutators and searches share.
package stats

import "gonum.org/v1/gonum/stat/distuv"

// PoissonRatesP returns the two-sided p-value for the hypothesis that two counts
// of events, over their numbers of trials, come from one Poisson rate.
//
// The test is exact: given the sum of the counts, either one is binomial. The
// smaller tail is doubled.
func PoissonRatesP(a, trialsA, b, trialsB int) float64 {
	if trialsA == 0 || trialsB == 0 {
		return 1
	}
	atMost := func(count, trials int) float64 {
		share := float64(trials) / float64(trialsA+trialsB)
		return distuv.Binomial{N: float64(a + b), P: share}.CDF(float64(count))
	}
	return min(1, 2*atMost(a, trialsA), 2*atMost(b, trialsB))
}

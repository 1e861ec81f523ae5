package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// ascending returns the indices of the values, smallest value first.
func ascending(values []float64) []int {
	order := make([]int, len(values))
	floats.ArgsortStable(slices.Clone(values), order)
	return order
}

// ranks counts from one, and gives equal values the mean of their ranks.
func ranks(values []float64) []float64 {
	order := ascending(values)
	ranked := make([]float64, len(values))
	for start := 0; start < len(order); {
		end := start + 1
		for end < len(order) && values[order[end]] == values[order[start]] {
			end++
		}
		for _, i := range order[start:end] {
			ranked[i] = float64(start+1+end) / 2
		}
		start = end
	}
	return ranked
}

// Spearman returns the correlation of the ranks. It is NaN if either side is constant.
func Spearman(x, y []float64) float64 { return stat.Correlation(ranks(x), ranks(y), nil) }

// maxExact is the number of differences up to which the signed-rank test is exact.
const maxExact = 50

// SignedRankP returns the one-sided p-value of Wilcoxon's signed-rank test, for
// the claim that the differences tend to be below zero.
//
// Zeros are dropped, and ties share their ranks. For few differences the test is
// exact, given those ranks. For more it is the normal approximation, corrected for
// ties and for continuity.
func SignedRankP(differences []float64) float64 {
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	sizes := make([]float64, len(differences))
	for i, d := range differences {
		sizes[i] = math.Abs(d)
	}
	ranked := ranks(sizes)
	var positive, mean, variance float64
	for i, rank := range ranked {
		if differences[i] > 0 {
			positive += rank
		}
		mean += rank / 2
		variance += rank * rank / 4
	}
	if len(ranked) > maxExact {
		return distuv.Normal{Mu: mean, Sigma: math.Sqrt(variance)}.CDF(positive + 0.5)
	}
	return rankSumCDF(ranked, positive)
}

// rankSumCDF returns the probability that the ranks sum to at most the limit, if each is counted by the toss of a coin.
func rankSumCDF(ranked []float64, limit float64) float64 {
	// chance[s] is that of a sum of s/2, since a shared rank can end in a half.
	chance := make([]float64, int(2*limit)+1)
	chance[0] = 1
	for _, rank := range ranked {
		for s := len(chance) - 1; s >= 0; s-- {
			chance[s] /= 2
			if s >= int(2*rank) {
				chance[s] += chance[s-int(2*rank)] / 2
			}
		}
	}
	var p float64
	for _, c := range chance {
		p += c
	}
	return min(1, p)
}

// Holm corrects p-values for being tested together.
func Holm(p []float64) []float64 {
	corrected := make([]float64, len(p))
	var highest float64
	for place, i := range ascending(p) {
		highest = max(highest, min(1, float64(len(p)-place)*p[i]))
		corrected[i] = highest
	}
	return corrected
}

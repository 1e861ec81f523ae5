package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// GeometricMean is NaN for no values.
func GeometricMean(values []float64) float64 { return stat.GeometricMean(values, nil) }

// Median is NaN for no values.
func Median(values []float64) float64 { return quantile(slices.Sorted(slices.Values(values)), 0.5) }

// quantile interpolates as R and NumPy do by default. None of the kinds of stat.Quantile does.
func quantile(sorted []float64, q float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	whole, fraction := math.Modf(q * float64(len(sorted)-1))
	below := sorted[int(whole)]
	above := sorted[min(int(whole)+1, len(sorted)-1)]
	return below + fraction*(above-below)
}

// Bootstrap returns the 95% percentile interval of a statistic of the sample.
func Bootstrap[T any](sample []T, statistic func([]T) float64, resamples int, random *rand.Rand) (low, high float64) {
	drawn := make([]T, len(sample))
	var values []float64
	for range resamples {
		for i := range drawn {
			drawn[i] = sample[random.IntN(len(sample))]
		}
		if value := statistic(drawn); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return quantile(values, 0.025), quantile(values, 0.975)
}

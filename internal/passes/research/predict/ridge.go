package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

// standardiser returns a function that gives each feature a mean of zero and a deviation of one over the data.
func standardiser(data Dataset) func(features []float64) []float64 {
	var means, scales []float64
	column := make([]float64, len(data))
	for f := range data[0].Features {
		for i, sample := range data {
			column[i] = sample.Features[f]
		}
		mean, deviation := stat.PopMeanStdDev(column, nil)
		if deviation < 1e-9 {
			deviation = math.Inf(1) // a constant tells nothing
		}
		means = append(means, mean)
		scales = append(scales, deviation)
	}
	return func(features []float64) []float64 {
		const limit = 5 // deviations, so that one rare feature does not outweigh the rest
		standard := make([]float64, len(features))
		for f, value := range features {
			standard[f] = min(limit, max(-limit, (value-means[f])/scales[f]))
		}
		return standard
	}
}

// ridgePenalty is the penalty on the linear model's coefficients, chosen like the settings of boosting.
const ridgePenalty = 100

// fitRidge fits the linear baseline: a ridge regression of each cell on the features.
func fitRidge(data Dataset) func(features []float64) graph.Weights {
	mean := data.Mean()
	standardise := standardiser(data)
	passes := mean.Passes()
	features := len(data[0].Features)
	x := mat.NewDense(len(data), features, nil)
	for i, sample := range data {
		x.SetRow(i, standardise(sample.Features))
	}
	var gram mat.SymDense
	gram.SymOuterK(1, x.T())
	for f := range features {
		gram.SetSym(f, f, gram.At(f, f)+ridgePenalty)
	}
	var factors mat.Cholesky
	var moments, coefficients mat.Dense
	factors.Factorize(&gram) // the penalty makes it positive definite, and well conditioned
	moments.Mul(x.T(), residualMatrix(data, mean))
	_ = factors.SolveTo(&coefficients, &moments)
	return func(values []float64) graph.Weights {
		var change mat.VecDense
		change.MulVec(coefficients.T(), mat.NewVecDense(features, standardise(values)))
		cells := change.RawVector().Data
		floats.Add(cells, slices.Concat(mean.Cells...))
		return graph.Weights{Cells: slices.Collect(slices.Chunk(cells, passes))}
	}
}

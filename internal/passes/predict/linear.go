package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/irsift/irsift/internal/passes/graph"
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
		means, scales = append(means, mean), append(scales, deviation)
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

// ridge is the penalty on the linear model's coefficients, chosen like the settings of boosting.
var Ridge = 100.0

// fitLinear fits a ridge regression of each cell on the features.
func fitLinear(data Dataset) func(features []float64) graph.Weights {
	mean, standardise := data.Mean(), standardiser(data)
	passes, features := mean.Passes(), len(data[0].Features)
	x, y := mat.NewDense(len(data), features, nil), mat.NewDense(len(data), (passes+1)*passes, nil)
	for i, sample := range data {
		x.SetRow(i, standardise(sample.Features))
		residuals := y.RawRowView(i)
		floats.SubTo(residuals, slices.Concat(sample.Graph.Cells...), slices.Concat(mean.Cells...))
		for _, cell := range sample.Graph.Missing {
			residuals[cell[0]*passes+cell[1]] = 0
		}
	}
	var gram mat.SymDense
	gram.SymOuterK(1, x.T())
	for f := range features {
		gram.SetSym(f, f, gram.At(f, f)+Ridge)
	}
	var factors mat.Cholesky
	var moments, coefficients mat.Dense
	factors.Factorize(&gram) // the penalty makes it positive definite, and well conditioned
	moments.Mul(x.T(), y)
	_ = factors.SolveTo(&coefficients, &moments)
	return func(values []float64) graph.Weights {
		var residuals mat.VecDense
		residuals.MulVec(coefficients.T(), mat.NewVecDense(features, standardise(values)))
		cells := residuals.RawVector().Data
		floats.Add(cells, slices.Concat(mean.Cells...))
		return graph.Weights{Cells: slices.Collect(slices.Chunk(cells, passes))}
	}
}

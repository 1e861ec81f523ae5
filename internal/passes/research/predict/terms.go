package predict

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

// A Term adds a multiple of one feature to one cell.
type Term struct {
	First   int     `json:"a"`
	Second  int     `json:"b"`
	Feature int     `json:"f"`
	Slope   float32 `json:"s"`
}

// The settings of boosting with linear terms.
const (
	termSteps = 30
	termRate  = 0.1
	// termDamping keeps a feature that is tiny in all the training programs from getting a huge slope.
	termDamping      = 0.02
	termFeatureShare = 0.5
)

// fitTerms boosts each cell with one feature at a time. Most interactions are proportional
// to a few shares of the program, which the steps of trees would need many programs to learn.
func fitTerms(data Dataset, random *rand.Rand) Ensemble {
	e := Ensemble{Start: graph.Weights{Cells: data.Mean().Cells}}
	features := len(data[0].Features)
	x := mat.NewDense(len(data), features, nil)
	centres := make([]float64, features)
	for i, sample := range data {
		x.SetRow(i, sample.Features)
	}
	for f := range centres {
		values := mat.Col(nil, f, x)
		centres[f] = stat.Mean(values, nil)
		e.Ranges = append(e.Ranges, Range{Feature: f, Low: floats.Min(values), High: floats.Max(values)})
	}
	for i := range data {
		floats.Sub(x.RawRowView(i), centres)
	}
	var gram, moments mat.Dense
	gram.Mul(x.T(), x)
	moments.Mul(residualMatrix(data, e.Start).T(), x)
	for a, row := range e.Start.Cells {
		for b := range row {
			cellMoments := moments.RawRowView(a*len(row) + b)
			for f, slope := range boostCell(&gram, cellMoments, len(data), random) {
				if rounded := twoDigits(slope); rounded != 0 {
					e.Terms = append(e.Terms, Term{First: a, Second: b, Feature: f, Slope: rounded})
					row[b] -= float64(rounded) * centres[f]
				}
			}
		}
	}
	return e
}

// boostCell returns a slope for each feature. It needs no sample: the products of the features
// with one another say how a step changes their products with the residual.
func boostCell(gram *mat.Dense, moments []float64, samples int, random *rand.Rand) []float64 {
	slopes := make([]float64, len(moments))
	curvature := make([]float64, len(moments))
	for f := range curvature {
		curvature[f] = gram.At(f, f)*(1+slopePenalty/float64(samples)) + termDamping
	}
	for range termSteps {
		best := 0
		bestGain := 0.0
		for f, moment := range moments {
			// Overlooking some features at random spreads the slopes over those that are alike.
			gain := moment * moment / curvature[f]
			if gain > bestGain && random.Float64() < termFeatureShare {
				best = f
				bestGain = gain
			}
		}
		if bestGain > 0 {
			step := termRate * moments[best] / curvature[best]
			slopes[best] += step
			floats.AddScaled(moments, -step, gram.RawRowView(best))
		}
	}
	return slopes
}

// residualMatrix has a row for each sample, with all its cells. One that was not measured is zero.
func residualMatrix(data Dataset, mean graph.Weights) *mat.Dense {
	passes := mean.Passes()
	all := mat.NewDense(len(data), (passes+1)*passes, nil)
	for i, sample := range data {
		cells := all.RawRowView(i)
		for a, row := range sample.Graph.Cells {
			floats.SubTo(cells[a*passes:][:passes], row, mean.Cells[a])
		}
		for _, cell := range sample.Graph.Missing {
			cells[cell[0]*passes+cell[1]] = 0
		}
	}
	return all
}

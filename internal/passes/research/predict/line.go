package predict

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

// A Line adds a multiple of one feature to one cell.
type Line struct {
	First   int     `json:"a"`
	Second  int     `json:"b"`
	Feature int     `json:"f"`
	Slope   float32 `json:"s"`
}

const (
	lineSteps = 30
	lineRate  = 0.1
	// lineDamping keeps a feature that is tiny in all the training programs from getting a huge slope.
	lineDamping = 0.02
	lineShare   = 0.5
)

// fitLines boosts each cell with one feature at a time. Most interactions are proportional
// to a few shares of the program, which the steps of trees would need many programs to learn.
func fitLines(data Dataset, random *rand.Rand) Grove {
	g := Grove{Start: graph.Weights{Cells: data.Mean().Cells}}
	features := len(data[0].Features)
	x := mat.NewDense(len(data), features, nil)
	centres := make([]float64, features)
	for i, sample := range data {
		x.SetRow(i, sample.Features)
	}
	for f := range centres {
		centres[f] = stat.Mean(mat.Col(nil, f, x), nil)
	}
	for i := range data {
		floats.Sub(x.RawRowView(i), centres)
	}
	var gram, moments mat.Dense
	gram.Mul(x.T(), x)
	moments.Mul(residuals(data, g.Start).T(), x)
	for a, row := range g.Start.Cells {
		for b := range row {
			for f, slope := range boostCell(&gram, moments.RawRowView(a*len(row)+b), len(data), random) {
				if rounded := twoDigits(slope); rounded != 0 {
					g.Lines = append(g.Lines, Line{a, b, f, rounded})
					row[b] -= float64(rounded) * centres[f]
				}
			}
		}
	}
	return g
}

// boostCell returns a slope for each feature. It needs no sample: the products of the features
// with one another say how a step changes their products with the residual.
func boostCell(gram *mat.Dense, moments []float64, samples int, random *rand.Rand) []float64 {
	slopes := make([]float64, len(moments))
	stiffness := make([]float64, len(moments))
	for f := range stiffness {
		stiffness[f] = gram.At(f, f)*(1+imaginedSamples/float64(samples)) + lineDamping
	}
	for range lineSteps {
		best, most := 0, 0.0
		for f, moment := range moments {
			// Overlooking some features at random spreads the slopes over those that are alike.
			if gain := moment * moment / stiffness[f]; gain > most && random.Float64() < lineShare {
				best = f
				most = gain
			}
		}
		if most > 0 {
			step := lineRate * moments[best] / stiffness[best]
			slopes[best] += step
			floats.AddScaled(moments, -step, gram.RawRowView(best))
		}
	}
	return slopes
}

// residuals has a row for each sample, with all its cells. One that was not measured is zero.
func residuals(data Dataset, mean graph.Weights) *mat.Dense {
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

package graph

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/irsift/irsift/internal/passes/measure"
)

// Weights is a graph on one metric, in the form that models and searches use.
type Weights struct {
	// Cells has a row for each first pass A, with I(A, B) for each B, also where B is A.
	// A last row has the gain of each pass alone.
	Cells [][]float64 `json:"cells"`
	// Missing has the row and the column of each cell that is zero because it was not measured.
	Missing [][2]int `json:"missing,omitempty"`
}

// NewWeights returns a graph of zeros.
func NewWeights(passes int) Weights {
	return Weights{Cells: slices.Collect(slices.Chunk(make([]float64, (passes+1)*passes), passes))}
}

// Passes returns the number of passes.
func (w Weights) Passes() int { return len(w.Cells) - 1 }

// Gains returns the gain of each pass alone.
func (w Weights) Gains() []float64 { return w.Cells[w.Passes()] }

// At returns I(A, B), or nil if the graph lacks it.
func (w Weights) At(a, b int) *float64 {
	if w.Cells == nil || slices.Contains(w.Missing, [2]int{a, b}) {
		return nil
	}
	return &w.Cells[a][b]
}

// Among returns the graph of some of the passes, given by their numbers.
func (w Weights) Among(passes []int) Weights {
	part := NewWeights(len(passes))
	for a, row := range append(slices.Clone(passes), w.Passes()) {
		for b, column := range passes {
			part.Cells[a][b] = w.Cells[row][column]
			if w.At(row, column) == nil {
				part.Missing = append(part.Missing, [2]int{a, b})
			}
		}
	}
	return part
}

// Weights returns the graph on the metric. There is none if the program has none of the metric.
func (m Matrix) Weights(metric measure.Metric) (w Weights, defined bool) {
	base := m.Program[metric]
	if base == 0 {
		return w, false
	}
	w = NewWeights(len(m.Passes))
	for b, alone := range m.Single {
		if alone == nil {
			w.Missing = append(w.Missing, [2]int{len(m.Passes), b})
		} else {
			w.Gains()[b] = float64(base-alone[metric]) / float64(base)
		}
		for a := range m.Passes {
			if m.has(a, b) {
				w.Cells[a][b] = m.pair(a, b, metric).share()
			} else {
				w.Missing = append(w.Missing, [2]int{a, b})
			}
		}
	}
	return w, true
}

// Paired returns the interactions that both graphs have, of pairs of different passes.
func Paired(x, y Weights) (xs, ys []float64) {
	missing := map[[2]int]bool{}
	for _, cell := range slices.Concat(x.Missing, y.Missing) {
		missing[cell] = true
	}
	for a := range x.Passes() {
		for b := range x.Passes() {
			if a != b && (len(missing) == 0 || !missing[[2]int{a, b}]) {
				xs = append(xs, x.Cells[a][b])
				ys = append(ys, y.Cells[a][b])
			}
		}
	}
	return xs, ys
}

// Mean returns the mean of each cell over the graphs that have it. There must be a graph.
func Mean(graphs []Weights) Weights {
	mean := NewWeights(graphs[0].Passes())
	absent := map[[2]int]int{}
	for _, w := range graphs {
		for a, row := range w.Cells {
			floats.Add(mean.Cells[a], row)
		}
		for _, cell := range w.Missing {
			absent[cell]++
		}
	}
	for a, row := range mean.Cells {
		for b := range row {
			if present := len(graphs) - absent[[2]int{a, b}]; present > 0 {
				row[b] /= float64(present)
			} else {
				mean.Missing = append(mean.Missing, [2]int{a, b})
			}
		}
	}
	return mean
}

package graph

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/report"
)

// Weights is a graph on one metric, in the form that models and searches use.
type Weights struct {
	// Cells has a row for each first pass A, with I(A, B) for each B, also where B is A.
	// A last row has the gain of each pass alone.
	Cells [][]float64 `json:"cells"`
	// Missing has the row and the column of each cell that is zero for want of a measurement.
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
				w.Cells[a][b] = float64(m.pair(a, b, metric).InteractionAbs) / float64(base)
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

// HeatMap shows every interaction.
func (w Weights) HeatMap(title string, passes []string) report.HeatMap {
	shown := NewWeights(len(passes)).Cells
	for a := range passes {
		copy(shown[a], w.Cells[a])
		shown[a][a] = math.NaN()
	}
	for _, cell := range w.Missing {
		shown[cell[0]][cell[1]] = math.NaN()
	}
	return report.HeatMap{Title: title, RowLabel: "first pass", ColumnLabel: "second pass", Rows: passes, Columns: passes, Values: shown[:len(passes)]}
}

// Network shows the interactions that are not weak, the strongest first.
func (w Weights) Network(title string, passes []string, threshold float64) report.Network {
	network := report.Network{Title: title, Signs: [2]string{"synergy: the second pass gains more", "antagonism: it gains less"}}
	for a := range passes {
		for b := range passes {
			if a != b && Classify(w.Cells[a][b], threshold) != Weak {
				network.Edges = append(network.Edges, report.Edge{From: passes[a], To: passes[b], Weight: w.Cells[a][b]})
			}
		}
	}
	slices.SortStableFunc(network.Edges, func(x, y report.Edge) int { return cmp.Compare(math.Abs(y.Weight), math.Abs(x.Weight)) })
	return network
}

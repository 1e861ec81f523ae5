package graph

import (
	"math"
	"slices"

	"github.com/irsift/irsift/internal/report"
)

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
	return report.HeatMap{
		Title:       title,
		RowLabel:    "first pass",
		ColumnLabel: "second pass",
		Rows:        passes,
		Columns:     passes,
		Values:      shown[:len(passes)],
	}
}

// Network shows the interactions that are not weak, the strongest first.
func (w Weights) Network(title string, passes []string, threshold float64) report.Network {
	var edges []report.Edge
	for a := range passes {
		for b := range passes {
			if a != b && Classify(w.Cells[a][b], threshold) != Weak {
				edges = append(edges, report.Edge{From: passes[a], To: passes[b], Weight: w.Cells[a][b]})
			}
		}
	}
	slices.SortStableFunc(edges, func(x, y report.Edge) int { return largerFirst(x.Weight, y.Weight) })
	return report.Network{
		Title: title,
		Signs: [2]string{"synergy: the second pass gains more", "antagonism: it gains less"},
		Edges: edges,
	}
}

package predict

import (
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/graph"
)

// A Forest predicts graphs. Passes do such different things to a program whose local
// variables are still in memory that one fit to both kinds serves neither well.
type Forest struct {
	Fresh    Grove  `json:"fresh"`
	Promoted *Grove `json:"promoted,omitempty"` // nil if there were too few of a kind, and Fresh serves both
}

// A Grove is boosted on the residual from each cell's mean: first by lines, and then by trees.
type Grove struct {
	Start graph.Weights `json:"start"`
	Lines []Line        `json:"lines"`
	Trees []Tree        `json:"trees"`
}

// Boost fits a forest with that many trees in each grove.
func Boost(data Dataset, trees int, random *rand.Rand) Forest {
	fresh := data.Where(func(s Sample) bool { return !feature.Promoted(s.Features) })
	promoted := data.Where(func(s Sample) bool { return feature.Promoted(s.Features) })
	if min(fresh.Families(), promoted.Families()) < 2 {
		return Forest{Fresh: boost(data, trees, random)}
	}
	return Forest{boost(fresh, trees, random), new(boost(promoted, trees, random))}
}

func (f *Forest) groves() []*Grove {
	if f.Promoted == nil {
		return []*Grove{&f.Fresh}
	}
	return []*Grove{&f.Fresh, f.Promoted}
}

func (f Forest) groveFor(features []float64) Grove {
	if f.Promoted != nil && feature.Promoted(features) {
		return *f.Promoted
	}
	return f.Fresh
}

// Predict returns the graph of a program with these features.
func (f Forest) Predict(features []float64) graph.Weights {
	return f.groveFor(features).predict(features)
}

func (g Grove) predict(features []float64) graph.Weights {
	w := graph.NewWeights(g.Start.Passes())
	whole := wholeGraph(g.Start.Passes())
	for a, row := range g.Start.Cells {
		copy(w.Cells[a], row)
	}
	for _, line := range g.Lines {
		w.Cells[line.First][line.Second] += float64(line.Slope) * features[line.Feature]
	}
	for _, tree := range g.Trees {
		tree.addTo(w.Cells, features, 0, whole)
	}
	return w
}

func (g Grove) between(start, end int) []Tree {
	return g.Trees[min(start, len(g.Trees)):min(end, len(g.Trees))]
}

// Prune keeps the number of first trees that predicts the validation samples best, and returns it.
func (f *Forest) Prune(validation Dataset) (length int) {
	const step = 100
	longest := 0
	for _, g := range f.groves() {
		longest = max(longest, len(g.Trees))
	}
	errors := make([]float64, (longest+step-1)/step)
	for _, sample := range validation {
		g := f.groveFor(sample.Features)
		predicted := Grove{Start: g.Start, Lines: g.Lines}.predict(sample.Features)
		for i := range errors {
			predicted = Grove{Start: predicted, Trees: g.between(i*step, (i+1)*step)}.predict(sample.Features)
			squares, _ := SquaredError(sample.Graph, predicted)
			errors[i] += squares
		}
	}
	if longest > 0 {
		length = min(longest, step*(1+slices.Index(errors, slices.Min(errors))))
	}
	for _, g := range f.groves() {
		g.Trees = g.between(0, length)
	}
	return length
}

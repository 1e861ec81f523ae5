package predict

import (
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/graph"
)

// A Forest predicts graphs, with one ensemble for programs before mem2reg and one for those after it.
// Passes do such different things to the two kinds that one fit to both serves neither well.
type Forest struct {
	Unpromoted Ensemble  `json:"fresh"`
	Promoted   *Ensemble `json:"promoted,omitempty"` // nil if a kind had too few samples, and one serves both
}

// An Ensemble is boosted on the residual from each cell's mean: first by linear terms, and then by trees.
type Ensemble struct {
	Start graph.Weights `json:"start"`
	Terms []Term        `json:"lines"`
	Trees []Tree        `json:"trees"`
	// Ranges keep the terms from extrapolating. Models of release 1 have none.
	Ranges []Range `json:"ranges,omitempty"`
}

// A Range is the values that a feature had in training.
type Range struct {
	Feature int     `json:"f"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
}

func (e Ensemble) clamp(features []float64) []float64 {
	clamped := slices.Clone(features)
	for _, r := range e.Ranges {
		clamped[r.Feature] = min(max(clamped[r.Feature], r.Low), r.High)
	}
	return clamped
}

// Boost fits a forest with that many trees in each ensemble.
func Boost(data Dataset, trees int, random *rand.Rand) Forest {
	unpromoted := data.Where(func(s Sample) bool { return !feature.Promoted(s.Features) })
	promoted := data.Where(func(s Sample) bool { return feature.Promoted(s.Features) })
	if min(unpromoted.Families(), promoted.Families()) < 2 {
		return Forest{Unpromoted: boost(data, trees, random)}
	}
	return Forest{
		Unpromoted: boost(unpromoted, trees, random),
		Promoted:   new(boost(promoted, trees, random)),
	}
}

func (f *Forest) ensembles() []*Ensemble {
	if f.Promoted == nil {
		return []*Ensemble{&f.Unpromoted}
	}
	return []*Ensemble{&f.Unpromoted, f.Promoted}
}

func (f Forest) ensembleFor(features []float64) Ensemble {
	if f.Promoted != nil && feature.Promoted(features) {
		return *f.Promoted
	}
	return f.Unpromoted
}

// Predict returns the graph of a program with these features.
func (f Forest) Predict(features []float64) graph.Weights {
	return f.ensembleFor(features).predict(features)
}

func (e Ensemble) predict(features []float64) graph.Weights {
	features = e.clamp(features)
	w := graph.NewWeights(e.Start.Passes())
	whole := wholeGraph(e.Start.Passes())
	for a, row := range e.Start.Cells {
		copy(w.Cells[a], row)
	}
	for _, term := range e.Terms {
		w.Cells[term.First][term.Second] += float64(term.Slope) * features[term.Feature]
	}
	for _, tree := range e.Trees {
		tree.addTo(w.Cells, features, 0, whole)
	}
	return w
}

func (e Ensemble) between(start, end int) []Tree {
	return e.Trees[min(start, len(e.Trees)):min(end, len(e.Trees))]
}

// Prune is early stopping. It keeps the number of first trees that predicts the validation samples best,
// and returns that.
func (f *Forest) Prune(validation Dataset) (length int) {
	const step = 100
	longest := 0
	for _, e := range f.ensembles() {
		longest = max(longest, len(e.Trees))
	}
	losses := make([]float64, (longest+step-1)/step)
	for _, sample := range validation {
		e := f.ensembleFor(sample.Features)
		features := e.clamp(sample.Features)
		predicted := Ensemble{Start: e.Start, Terms: e.Terms}.predict(features)
		for i := range losses {
			predicted = Ensemble{Start: predicted, Trees: e.between(i*step, (i+1)*step)}.predict(features)
			squares, _ := SquaredError(sample.Graph, predicted)
			losses[i] += squares
		}
	}
	if longest > 0 {
		length = min(longest, step*(1+slices.Index(losses, slices.Min(losses))))
	}
	for _, e := range f.ensembles() {
		e.Trees = e.between(0, length)
	}
	return length
}

// Package predict learns a program's interaction graph from its features, by gradient boosting: first with linear
// terms (terms.go), and then with regression trees that are grown from histograms (boost.go, grow.go).
//
// A model is scored on programs that it has not seen, beside two baselines: the mean graph and ridge regression.
// Near-duplicate programs form a family, which is never split between training and testing.
package predict

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

// A Sample is one program at one stage.
type Sample struct {
	File     string        `json:"file"`
	Family   int           `json:"family"` // shared with its near-duplicates, and counted from zero
	Stage    int           `json:"stage"`
	Features []float64     `json:"features"`
	Graph    graph.Weights `json:"graph"`
}

// A Dataset is samples of one set of passes.
type Dataset []Sample

// Where returns the samples that are wanted.
func (d Dataset) Where(wanted func(Sample) bool) (some Dataset) {
	for _, sample := range d {
		if wanted(sample) {
			some = append(some, sample)
		}
	}
	return some
}

// At returns the samples of one stage.
func (d Dataset) At(stage int) Dataset {
	return d.Where(func(s Sample) bool { return s.Stage == stage })
}

// Stages returns the stages that have samples, in order.
func (d Dataset) Stages() []int { return distinct(d, func(s Sample) int { return s.Stage }) }

// Programs counts the files.
func (d Dataset) Programs() int { return len(distinct(d, func(s Sample) string { return s.File })) }

// Families counts the families.
func (d Dataset) Families() int { return len(distinct(d, func(s Sample) int { return s.Family })) }

func distinct[Key cmp.Ordered](d Dataset, key func(Sample) Key) (keys []Key) {
	for _, sample := range d {
		keys = append(keys, key(sample))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Mean returns the mean graph. There must be a sample.
func (d Dataset) Mean() graph.Weights {
	var graphs []graph.Weights
	for _, sample := range d {
		graphs = append(graphs, sample.Graph)
	}
	return graph.Mean(graphs)
}

// MinFamilies is what it takes to train, validate and test on different ones.
const MinFamilies = 5

// Split assigns whole families at random: three fifths for training, and one each for validation and test.
func (d Dataset) Split(random *rand.Rand) (training, validation, test Dataset) {
	place := random.Perm(d.Families())
	var parts [5]Dataset
	for _, sample := range d {
		part := &parts[place[sample.Family]%len(parts)]
		*part = append(*part, sample)
	}
	return slices.Concat(parts[2:]...), parts[1], parts[0]
}

// maxFolds keeps the cost of leaving out each family linear in a large corpus.
const maxFolds = 200

// Folds returns the number of models that it takes to leave each family out once.
func (d Dataset) Folds() int { return min(d.Families(), maxFolds) }

// Fold returns the number of the model that does not see the sample.
func (s Sample) Fold() int { return s.Family % maxFolds }

// LeaveOut returns the samples that a fold trains on, and those that it is tested on.
func (d Dataset) LeaveOut(fold int) (training, unseen Dataset) {
	training = d.Where(func(s Sample) bool { return s.Fold() != fold })
	unseen = d.Where(func(s Sample) bool { return s.Fold() == fold })
	return training, unseen
}

package predict

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/irsift/irsift/internal/passes/research/graph"
)

// The settings of boosting, chosen by cross-validation on the corpus of scripts/corpus.sh.
const (
	learningRate = 0.05
	maxLeaves    = 10
	minSamples   = 8 // on each side of a split on a feature
	sampleShare  = 0.6
	featureShare = 0.3
	valuePenalty = 2.0  // L2, of a leaf's value: as if it had so many more cells of zero
	slopePenalty = 10.0 // L2, of every slope: as if so many more samples showed none
)

const bins = 64

// The numbers of trees that are fitted by default, and that may be asked for.
const (
	DefaultTrees = 2000
	TreeLimit    = 100_000
)

// A booster fits one tree after another to what the earlier ones left unexplained.
//
// It never builds the table with a row for each sample and pair. Features belong to
// samples, so a histogram needs only each sample's sum over the cells of a node.
type booster struct {
	data      Dataset
	random    *rand.Rand
	whole     region
	edges     [][]float32   // of each feature, the upper end of each bin but the last
	values    [][]float32   // by feature, then by sample
	variance  []float64     // of each feature
	binned    [][]uint8     // by feature, then by sample
	residuals [][][]float64 // prediction less measurement, by sample, row and column
	errors    graph.Weights // each cell's sum of squares of that
}

func boost(data Dataset, trees int, random *rand.Rand) Ensemble {
	ensemble := fitTerms(data, random)
	passes := ensemble.Start.Passes()
	b := &booster{data: data, random: random, whole: wholeGraph(passes), errors: graph.NewWeights(passes)}
	b.bin()
	for _, sample := range data {
		w := ensemble.predict(sample.Features)
		for a, row := range w.Cells {
			floats.Sub(row, sample.Graph.Cells[a])
		}
		b.residuals = append(b.residuals, w.Cells)
	}
	b.updateErrors(b.whole)
	for range trees {
		root, start, found := b.chooseRoot()
		if !found {
			break
		}
		tree := b.grow(root, start)
		for i, sample := range data {
			tree.addTo(b.residuals[i], sample.Features, 1, start)
		}
		b.updateErrors(start)
		ensemble.Trees = append(ensemble.Trees, tree)
	}
	return ensemble
}

// bin sorts each feature's values into bins that hold about as many samples each.
func (b *booster) bin() {
	for f := range b.data[0].Features {
		var values, edges []float32
		for _, sample := range b.data {
			values = append(values, float32(sample.Features[f]))
		}
		sorted := slices.Sorted(slices.Values(values))
		for k := 1; k < bins; k++ {
			low := sorted[k*len(sorted)/bins]
			next := sort.Search(len(sorted), func(i int) bool { return sorted[i] > low })
			if next < len(sorted) {
				edges = append(edges, (low+sorted[next])/2)
			}
		}
		edges = slices.Compact(edges)
		binned := make([]uint8, len(values))
		for i, value := range values {
			bin, _ := slices.BinarySearch(edges, value)
			binned[i] = uint8(bin)
		}
		var column []float64
		for _, v := range values {
			column = append(column, float64(v))
		}
		b.values = append(b.values, values)
		b.variance = append(b.variance, stat.PopVariance(column, nil))
		b.edges = append(b.edges, edges)
		b.binned = append(b.binned, binned)
	}
}

// updateErrors sums up the errors of a region. A cell that was not measured has none.
func (b *booster) updateErrors(r region) {
	for _, a := range r.rows {
		for _, k := range r.columns {
			b.errors.Cells[a][k] = 0
		}
	}
	for i, cells := range b.residuals {
		for _, cell := range b.data[i].Graph.Missing {
			cells[cell[0]][cell[1]] = 0
		}
		for _, a := range r.rows {
			for _, k := range r.columns {
				b.errors.Cells[a][k] += cells[a][k] * cells[a][k]
			}
		}
	}
}

// chooseRoot chooses the one pass that the next tree is about, where there is much error left.
//
// A greedy search would not split on a pass first, since every cell's residuals sum to
// zero. Yet over the whole graph, a feature's effects on different pairs cancel out.
func (b *booster) chooseRoot() (root Node, start region, found bool) {
	var cumulative []float64
	var total float64
	for _, row := range b.errors.Cells {
		for _, squares := range row {
			total += math.Sqrt(squares)
			cumulative = append(cumulative, total)
		}
	}
	cell, _ := slices.BinarySearch(cumulative, total*b.random.Float64())
	root = Node{Yes: 1}
	passes := len(b.whole.columns)
	if b.random.IntN(2) == 0 {
		root.First = []int{cell / passes}
	} else {
		root.Second = []int{cell % passes}
	}
	start, _ = b.whole.divide(root)
	return root, start, total > 0
}

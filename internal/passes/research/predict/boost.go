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
	learningRate  = 0.05
	mostLeaves    = 10
	fewestSamples = 8 // on each side of a question about a feature
	sampleShare   = 0.6
	featureShare  = 0.3
	imaginedCells = 2.0 // of zero in each leaf, which shrink its value
	// imaginedSamples, of no slope, shrink every slope.
	imaginedSamples = 10.0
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
	whole     patch
	edges     [][]float32 // of each feature, the upper end of each bin but the last
	values    [][]float32
	spread    []float64     // the variance of each feature
	binned    [][]uint8     // by feature, then by sample
	overshoot [][][]float64 // prediction less measurement, by sample, row and column
	errors    graph.Weights // each cell's sum of squares of that
}

func boost(data Dataset, trees int, random *rand.Rand) Grove {
	grove := fitLines(data, random)
	passes := grove.Start.Passes()
	b := &booster{data: data, random: random, whole: wholeGraph(passes), errors: graph.NewWeights(passes)}
	b.bin()
	for _, sample := range data {
		w := grove.predict(sample.Features)
		for a, row := range w.Cells {
			floats.Sub(row, sample.Graph.Cells[a])
		}
		b.overshoot = append(b.overshoot, w.Cells)
	}
	b.tally(b.whole)
	for range trees {
		root, start, found := b.pick()
		if !found {
			break
		}
		tree := b.grow(root, start)
		for i, sample := range data {
			tree.addTo(b.overshoot[i], sample.Features, 1, start)
		}
		b.tally(start)
		grove.Trees = append(grove.Trees, tree)
	}
	return grove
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
			if next := sort.Search(len(sorted), func(i int) bool { return sorted[i] > low }); next < len(sorted) {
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
		b.values, b.spread = append(b.values, values), append(b.spread, stat.PopVariance(column, nil))
		b.edges = append(b.edges, edges)
		b.binned = append(b.binned, binned)
	}
}

// tally sums up the errors of a patch. A cell that was not measured has none.
func (b *booster) tally(p patch) {
	for _, a := range p.rows {
		for _, k := range p.columns {
			b.errors.Cells[a][k] = 0
		}
	}
	for i, cells := range b.overshoot {
		for _, cell := range b.data[i].Graph.Missing {
			cells[cell[0]][cell[1]] = 0
		}
		for _, a := range p.rows {
			for _, k := range p.columns {
				b.errors.Cells[a][k] += cells[a][k] * cells[a][k]
			}
		}
	}
}

// pick chooses the one pass that the next tree is about, where there is much error left.
//
// A greedy search would not ask about a pass first, since every cell's residuals sum to
// zero. Yet over the whole graph, a feature's effects on different pairs cancel out.
func (b *booster) pick() (root Node, start patch, found bool) {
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
	if passes := len(b.whole.columns); b.random.IntN(2) == 0 {
		root.First = []int{cell / passes}
	} else {
		root.Second = []int{cell % passes}
	}
	start, _ = b.whole.divide(root)
	return root, start, total > 0
}

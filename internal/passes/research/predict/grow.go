package predict

// This file grows one tree, leaf by leaf, as LightGBM does.

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// A leaf is the samples and cells that reach a node, and the best way to split them.
type leaf struct {
	node    int
	samples []int
	region
	bySample []float64 // the sum of each one's residuals
	sum      float64
	split    Node
	gain     float64 // by how much the split lowers the sum of squares
}

// grow splits the most promising leaf, again and again.
func (b *booster) grow(root Node, start region) Tree {
	samples := b.subsample(len(b.data), sampleShare)
	features := b.subsample(len(b.binned), featureShare)
	tree := Tree{root, {}}
	leaves := []*leaf{b.newLeaf(1, samples, start, features)}
	for len(leaves) < maxLeaves {
		best := slices.MaxFunc(leaves, func(x, y *leaf) int { return cmp.Compare(x.gain, y.gain) })
		if best.gain <= 0 {
			break
		}
		best.split.Yes = len(tree)
		best.split.No = len(tree) + 1
		tree[best.node] = best.split
		tree = append(tree, Node{}, Node{})
		yes, no := b.children(best, features)
		*best = *yes
		leaves = append(leaves, no)
	}
	for _, l := range leaves {
		tree[l.node] = b.fitLeaf(l, features)
	}
	return tree
}

// children applies a leaf's split. One on a pass divides its cells, and one on a feature divides its samples.
func (b *booster) children(l *leaf, features []int) (yes, no *leaf) {
	split := l.split
	if split.splitsOnPass() {
		yesRegion, noRegion := l.divide(split)
		return b.newLeaf(split.Yes, l.samples, yesRegion, features), b.newLeaf(split.No, l.samples, noRegion, features)
	}
	var low, high []int
	for _, i := range l.samples {
		if b.values[split.Feature][i] <= split.Threshold {
			low = append(low, i)
		} else {
			high = append(high, i)
		}
	}
	return b.newLeaf(split.Yes, low, l.region, features), b.newLeaf(split.No, high, l.region, features)
}

// fitLeaf fits a line in the one feature that explains a leaf best.
func (b *booster) fitLeaf(l *leaf, features []int) (n Node) {
	count := float64(len(l.samples))
	cells := float64(l.cells())
	var bestGain, slope, centre float64
	for _, f := range features {
		var sum, squares, products float64
		for place, i := range l.samples {
			x := float64(b.values[f][i])
			sum += x
			squares += x * x
			products += x * l.bySample[place]
		}
		covariance := products - sum*l.sum/count
		variance := squares - sum*sum/count + slopePenalty*b.variance[f]
		if variance > 0 && covariance*covariance/variance > bestGain {
			bestGain = covariance * covariance / variance
			n.Feature = f
			slope = covariance / variance / cells
			centre = sum / count
		}
	}
	n.Slope = twoDigits(-learningRate * slope)
	n.Value = twoDigits(-learningRate*l.sum/(count*cells+valuePenalty) - float64(n.Slope)*centre)
	return n
}

// twoDigits keeps a stored model small. Later trees make up for the rounding.
func twoDigits(value float64) float32 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 1, 64), 32)
	return float32(rounded)
}

// subsample returns a random share of the numbers below n, in order.
func (b *booster) subsample(n int, share float64) []int {
	chosen := b.random.Perm(n)[:int(math.Ceil(share*float64(n)))]
	slices.Sort(chosen)
	return chosen
}

// newLeaf sums the residuals by row, by column and by sample, and finds the best split from those.
func (b *booster) newLeaf(node int, samples []int, r region, features []int) *leaf {
	l := &leaf{node: node, samples: samples, region: r}
	bySample := make([]float64, len(samples))
	byRow := make([]float64, len(b.whole.rows))
	byColumn := make([]float64, len(b.whole.columns))
	for place, i := range samples {
		for _, a := range r.rows {
			row := b.residuals[i][a]
			sum := 0.0
			for _, k := range r.columns {
				sum += row[k]
				byColumn[k] += row[k]
			}
			byRow[a] += sum
			bySample[place] += sum
		}
		l.sum += bySample[place]
	}
	l.bySample = bySample
	if first := l.splitByPass(r.rows, byRow); first != nil {
		l.split = Node{First: first}
	}
	if second := l.splitByPass(r.columns, byColumn); second != nil {
		l.split = Node{Second: second}
	}
	for _, f := range features {
		if bin := l.splitByFeature(b.binned[f], bySample); bin >= 0 {
			l.split = Node{Feature: f, Threshold: b.edges[f][bin]}
		}
	}
	return l
}

// improves takes the gain of a split, if it is the best so far. One side has that sum and that many cells.
func (l *leaf) improves(sum float64, cells int) bool {
	score := func(sum float64, cells int) float64 { return sum * sum / (float64(cells) + valuePenalty) }
	all := len(l.samples) * l.cells()
	gain := score(sum, cells) + score(l.sum-sum, all-cells) - score(l.sum, all)
	better := gain > l.gain
	l.gain = max(l.gain, gain)
	return better
}

// splitByPass returns the passes that are best set apart, if that is the best split so far.
// Sorted by their sums, the best subset is at one end.
func (l *leaf) splitByPass(passes []int, sums []float64) (apart []int) {
	bySum := func(a, b int) int { return cmp.Compare(sums[a], sums[b]) }
	sorted := slices.SortedStableFunc(slices.Values(passes), bySum)
	var sum float64
	for n := 1; n < len(sorted); n++ {
		sum += sums[sorted[n-1]]
		cells := n * len(l.samples) * l.cells() / len(passes)
		if !l.improves(sum, cells) {
			continue
		}
		apart = sorted[:n]
		if 2*n > len(sorted) {
			apart = sorted[n:]
		}
	}
	return apart
}

// splitByFeature returns the last bin on the low side of the best split so far, or -1 if this feature has none.
func (l *leaf) splitByFeature(binned []uint8, bySample []float64) (last int) {
	var histogram [bins]struct {
		sum     float64
		samples int
	}
	for place, i := range l.samples {
		bin := &histogram[binned[i]]
		bin.sum += bySample[place]
		bin.samples++
	}
	var sum float64
	var samples int
	last = -1
	for k, bin := range &histogram {
		if bin.samples == 0 {
			continue
		}
		sum += bin.sum
		samples += bin.samples
		if len(l.samples)-samples < minSamples {
			break
		}
		if samples >= minSamples && l.improves(sum, samples*l.cells()) {
			last = k
		}
	}
	return last
}

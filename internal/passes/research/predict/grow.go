package predict

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// A leaf is the samples and cells that reach a node, and the best question to ask of them.
type leaf struct {
	node    int
	samples []int
	patch
	bySample []float64 // the overshoot of each
	sum      float64
	question Node
	gain     float64 // by how much asking it lowers the sum of squares
}

// grow splits the most promising leaf, again and again.
func (b *booster) grow(root Node, start patch) Tree {
	samples := b.some(len(b.data), sampleShare)
	features := b.some(len(b.binned), featureShare)
	tree := Tree{root, {}}
	leaves := []*leaf{b.examine(1, samples, start, features)}
	for len(leaves) < mostLeaves {
		best := slices.MaxFunc(leaves, func(x, y *leaf) int { return cmp.Compare(x.gain, y.gain) })
		if best.gain <= 0 {
			break
		}
		question := best.question
		question.Yes = len(tree)
		question.No = len(tree) + 1
		tree[best.node] = question
		tree = append(tree, Node{}, Node{})
		yes := best.samples
		no := best.samples
		yesPatch := best.patch
		noPatch := best.patch
		if question.First != nil || question.Second != nil {
			yesPatch, noPatch = best.divide(question)
		} else {
			yes = nil
			no = nil
			for _, i := range best.samples {
				if float32(b.data[i].Features[question.Feature]) <= question.Threshold {
					yes = append(yes, i)
				} else {
					no = append(no, i)
				}
			}
		}
		*best = *b.examine(question.Yes, yes, yesPatch, features)
		leaves = append(leaves, b.examine(question.No, no, noPatch, features))
	}
	for _, l := range leaves {
		tree[l.node] = b.settle(l, features)
	}
	return tree
}

// settle fits a line in the one feature that explains a leaf best.
func (b *booster) settle(l *leaf, features []int) (n Node) {
	count := float64(len(l.samples))
	cells := float64(l.cells())
	var most, slope, centre float64
	for _, f := range features {
		var sum, squares, products float64
		for place, i := range l.samples {
			x := float64(b.values[f][i])
			sum += x
			squares = squares + x*x
			products = products + x*l.bySample[place]
		}
		covariance := products - sum*l.sum/count
		variance := squares - sum*sum/count + imaginedSamples*b.spread[f]
		if variance > 0 && covariance*covariance/variance > most {
			most = covariance * covariance / variance
			n.Feature = f
			slope = covariance / variance / cells
			centre = sum / count
		}
	}
	n.Slope = twoDigits(-learningRate * slope)
	n.Value = twoDigits(-learningRate*l.sum/(count*cells+imaginedCells) - float64(n.Slope)*centre)
	return n
}

// twoDigits keeps a stored model small. Later trees make up for the rounding.
func twoDigits(value float64) float32 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 1, 64), 32)
	return float32(rounded)
}

// some returns a random share of the numbers below n, in order.
func (b *booster) some(n int, share float64) []int {
	chosen := b.random.Perm(n)[:int(math.Ceil(share*float64(n)))]
	slices.Sort(chosen)
	return chosen
}

func (b *booster) examine(node int, samples []int, p patch, features []int) *leaf {
	l := &leaf{node: node, samples: samples, patch: p}
	bySample := make([]float64, len(samples))
	byRow := make([]float64, len(b.whole.rows))
	byColumn := make([]float64, len(b.whole.columns))
	for place, i := range samples {
		for _, a := range p.rows {
			row := b.overshoot[i][a]
			sum := 0.0
			for _, k := range p.columns {
				sum += row[k]
				byColumn[k] += row[k]
			}
			byRow[a] += sum
			bySample[place] += sum
		}
		l.sum += bySample[place]
	}
	l.bySample = bySample
	if first := l.askPass(p.rows, byRow); first != nil {
		l.question = Node{First: first}
	}
	if second := l.askPass(p.columns, byColumn); second != nil {
		l.question = Node{Second: second}
	}
	for _, f := range features {
		if bin := l.askFeature(b.binned[f], bySample); bin >= 0 {
			l.question = Node{Feature: f, Threshold: b.edges[f][bin]}
		}
	}
	return l
}

// improves takes the gain of a split, if it is the best so far. One side has that sum and that many cells.
func (l *leaf) improves(sum float64, cells int) bool {
	score := func(sum float64, cells int) float64 { return sum * sum / (float64(cells) + imaginedCells) }
	all := len(l.samples) * l.cells()
	gain := score(sum, cells) + score(l.sum-sum, all-cells) - score(l.sum, all)
	better := gain > l.gain
	l.gain = max(l.gain, gain)
	return better
}

// askPass returns the passes that are best set apart, if that is the best split so far.
// Sorted by their sums, the best subset is at one end.
func (l *leaf) askPass(passes []int, sums []float64) (apart []int) {
	sorted := slices.SortedStableFunc(slices.Values(passes), func(a, b int) int { return cmp.Compare(sums[a], sums[b]) })
	var sum float64
	for n := 1; n < len(sorted); n++ {
		sum += sums[sorted[n-1]]
		if !l.improves(sum, n*len(l.samples)*l.cells()/len(passes)) {
			continue
		}
		apart = sorted[:n]
		if 2*n > len(sorted) {
			apart = sorted[n:]
		}
	}
	return apart
}

// askFeature returns the last bin on the low side of the best split so far, or -1 if this feature has none.
func (l *leaf) askFeature(binned []uint8, bySample []float64) (last int) {
	var histogram [bins]struct {
		sum     float64
		samples int
	}
	for place, i := range l.samples {
		bin := &histogram[binned[i]]
		bin.sum += bySample[place]
		bin.samples++
	}
	sum, samples, last := 0.0, 0, -1
	for k, bin := range &histogram {
		if bin.samples == 0 {
			continue
		}
		sum += bin.sum
		samples += bin.samples
		if len(l.samples)-samples < fewestSamples {
			break
		}
		if samples >= fewestSamples && l.improves(sum, samples*l.cells()) {
			last = k
		}
	}
	return last
}

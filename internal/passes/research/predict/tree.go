package predict

import "slices"

// A Tree adds to a graph's cells. Its first node is the root.
type Tree []Node

// A Node splits on a feature, on the first pass or on the second, or else is a leaf.
type Node struct {
	Yes int `json:"y,omitempty"` // the index of a node; zero in a leaf
	No  int `json:"n,omitempty"` // zero if that side adds nothing
	// A split on a feature goes to Yes if Feature, an index into the model's, is at most Threshold.
	Feature   int     `json:"f,omitempty"`
	Threshold float32 `json:"t,omitempty"`
	// A split on a pass goes to Yes if the pass is one of these. First may also have the row of gains.
	First  []int `json:"a,omitempty"`
	Second []int `json:"b,omitempty"`
	// A leaf adds Value, and Slope times its Feature.
	Value float32 `json:"v,omitempty"`
	Slope float32 `json:"s,omitempty"`
}

func (n Node) isLeaf() bool       { return n.Yes == 0 }
func (n Node) splitsOnPass() bool { return n.First != nil || n.Second != nil }

// A region is some rows and some columns of a graph. Since no split is on
// both passes at once, the cells that reach a node are always one.
type region struct{ rows, columns []int }

func wholeGraph(passes int) (r region) {
	for i := range passes + 1 {
		r.rows = append(r.rows, i)
	}
	r.columns = r.rows[:passes]
	return r
}

func (r region) cells() int { return len(r.rows) * len(r.columns) }

// divide applies a node's split on a pass.
func (r region) divide(n Node) (yes, no region) {
	yes = r
	no = r
	if n.First != nil {
		yes.rows = n.First
		no.rows = without(r.rows, n.First)
	} else {
		yes.columns = n.Second
		no.columns = without(r.columns, n.Second)
	}
	return yes, no
}

func without(all, some []int) []int {
	return slices.DeleteFunc(slices.Clone(all), func(i int) bool { return slices.Contains(some, i) })
}

// addTo adds the tree's prediction for the features to the cells of a region.
func (t Tree) addTo(cells [][]float64, features []float64, node int, r region) {
	switch n := t[node]; {
	case n.isLeaf():
		value := float64(n.Value) + float64(n.Slope)*features[n.Feature]
		for _, a := range r.rows {
			for _, b := range r.columns {
				cells[a][b] += value
			}
		}
	case !n.splitsOnPass():
		if float32(features[n.Feature]) <= n.Threshold {
			t.addTo(cells, features, n.Yes, r)
		} else {
			t.addTo(cells, features, n.No, r)
		}
	default:
		yes, no := r.divide(n)
		t.addTo(cells, features, n.Yes, yes)
		if n.No != 0 {
			t.addTo(cells, features, n.No, no)
		}
	}
}

// valid reports whether addTo can walk the tree safely, and in time linear in its size.
func (t Tree) valid(features, passes int) bool {
	within := func(indices []int, limit int) bool {
		return len(indices) <= limit && !slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= limit })
	}
	claimed := map[int]bool{}
	for i, n := range t {
		if !within([]int{n.Feature}, features) || !within(n.First, passes+1) || !within(n.Second, passes) {
			return false
		}
		if n.isLeaf() {
			continue
		}
		children := []int{n.Yes}
		if n.No != 0 || !n.splitsOnPass() {
			children = append(children, n.No)
		}
		for _, child := range children {
			if child <= i || child >= len(t) || claimed[child] {
				return false
			}
			claimed[child] = true
		}
	}
	return len(t) > 0
}

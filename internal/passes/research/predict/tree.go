package predict

import "slices"

// A Tree adds to a graph's cells. Its first node is the root.
type Tree []Node

// A Node asks about a feature, about the first pass or about the second, or else is a leaf.
type Node struct {
	Yes int `json:"y,omitempty"` // the index of a node; zero in a leaf
	No  int `json:"n,omitempty"` // zero if that answer adds nothing
	// Feature, an index into the model's, is at most Threshold.
	Feature   int     `json:"f,omitempty"`
	Threshold float32 `json:"t,omitempty"`
	// The first pass, or the second, is one of these. The first counts up to the row of gains.
	First  []int `json:"a,omitempty"`
	Second []int `json:"b,omitempty"`
	// A leaf adds Value, and Slope times its Feature.
	Value float32 `json:"v,omitempty"`
	Slope float32 `json:"s,omitempty"`
}

// A patch is some rows and some columns of a graph. Since no question is about
// both passes at once, the cells that reach a node are always one.
type patch struct{ rows, columns []int }

func wholeGraph(passes int) (p patch) {
	for i := range passes + 1 {
		p.rows = append(p.rows, i)
	}
	p.columns = p.rows[:passes]
	return p
}

func (p patch) cells() int { return len(p.rows) * len(p.columns) }

// divide answers a node's question about a pass.
func (p patch) divide(n Node) (yes, no patch) {
	yes = p
	no = p
	if n.First != nil {
		yes.rows, no.rows = n.First, without(p.rows, n.First)
	} else {
		yes.columns, no.columns = n.Second, without(p.columns, n.Second)
	}
	return yes, no
}

func without(all, some []int) []int {
	return slices.DeleteFunc(slices.Clone(all), func(i int) bool { return slices.Contains(some, i) })
}

// addTo adds the tree's prediction for the features to the cells of a patch.
func (t Tree) addTo(cells [][]float64, features []float64, node int, p patch) {
	switch n := t[node]; {
	case n.Yes == 0:
		value := float64(n.Value) + float64(n.Slope)*features[n.Feature]
		for _, a := range p.rows {
			for _, b := range p.columns {
				cells[a][b] += value
			}
		}
	case n.First == nil && n.Second == nil:
		if float32(features[n.Feature]) <= n.Threshold {
			t.addTo(cells, features, n.Yes, p)
		} else {
			t.addTo(cells, features, n.No, p)
		}
	default:
		yes, no := p.divide(n)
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
		if n.Yes == 0 {
			continue
		}
		children := []int{n.Yes}
		if n.No != 0 || n.First == nil && n.Second == nil {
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

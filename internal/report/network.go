package report

import (
	"fmt"
	"math"
	"strings"
)

// A Network is a directed graph with signed weights.
type Network struct {
	Title string
	Edges []Edge
}

// An Edge joins two nodes by name.
type Edge struct {
	From, To string
	Weight   float64
}

// DOT returns the graph for Graphviz, coloured like a heat map. Negative edges are also dashed.
func (n Network) DOT() []byte {
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", " ", "\r", " ").Replace(text) + `"`
	}
	var largest float64
	for _, edge := range n.Edges {
		largest = max(largest, math.Abs(edge.Weight))
	}
	dot := fmt.Appendf(nil, "digraph {\n  label=%s\n  labelloc=t\n  node [shape=box style=rounded]\n", quote(n.Title))
	for _, edge := range n.Edges {
		c, style := signColour(edge.Weight), "solid"
		if edge.Weight < 0 {
			style = "dashed"
		}
		dot = fmt.Appendf(dot, "  %s -> %s [label=\"%+.3f\" color=\"#%02x%02x%02x\" style=%s penwidth=%.1f]\n",
			quote(edge.From), quote(edge.To), edge.Weight, c.R, c.G, c.B, style, 0.5+4*math.Sqrt(math.Abs(edge.Weight)/largest))
	}
	return append(dot, "}\n"...)
}

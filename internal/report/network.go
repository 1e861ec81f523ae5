package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Network is a directed graph with signed weights.
type Network struct {
	Title string
	Signs [2]string // what a positive and a negative weight mean
	Edges []Edge    // the strongest first
}

// An Edge joins two nodes by name.
type Edge struct {
	From, To string
	Weight   float64
}

// DOT returns the graph for Graphviz, coloured like a heat map. Negative edges are also dashed.
func (n Network) DOT() []byte {
	quote := func(name string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", " ", "\r", " ").Replace(name) + `"`
	}
	var largest float64
	for _, edge := range n.Edges {
		largest = max(largest, math.Abs(edge.Weight))
	}
	dot := fmt.Appendf(nil, "digraph {\n  label=%s\n  labelloc=t\n  node [shape=box style=rounded]\n", quote(n.Title))
	for _, edge := range n.Edges {
		c := signColour(edge.Weight)
		style := "solid"
		if edge.Weight < 0 {
			style = "dashed"
		}
		width := 0.5 + 4*math.Sqrt(math.Abs(edge.Weight)/largest)
		dot = fmt.Appendf(dot, "  %s -> %s [label=\"%+.3f\" color=\"#%02x%02x%02x\" style=%s penwidth=%.1f]\n",
			quote(edge.From), quote(edge.To), edge.Weight, c.R, c.G, c.B, style, width)
	}
	return append(dot, "}\n"...)
}

// maxEdges is what a drawing can show and still be read.
const maxEdges = 24

// SVG draws the first edges, with their nodes in a ring.
func (n Network) SVG() ([]byte, error) {
	edges, _ := truncate(n.Edges, maxEdges)
	if len(edges) == 0 {
		return nil, fmt.Errorf("the figure %q has no edges", n.Title)
	}
	const radius = 125
	var nodes []string
	var largest float64
	var margin vg.Length
	for _, edge := range edges {
		nodes = append(nodes, edge.From, edge.To)
		largest = max(largest, math.Abs(edge.Weight))
		margin = max(margin, textStyle(11, text.XLeft).Width(edge.From), textStyle(11, text.XLeft).Width(edge.To))
	}
	nodes = slices.Compact(slices.Sorted(slices.Values(nodes)))
	f := figure{title: n.Title, legend: n.Signs[:], size: vg.Point{X: 2 * (radius + margin + 10), Y: 2 * (radius + 24)}}
	f.sample = func(c draw.Canvas, series int, from, to vg.Point) {
		arrow(c, signedStroke(series == 1, 1.5), from, to)
	}
	f.body = func(c draw.Canvas) {
		at := func(node string, distance vg.Length, turn float64) vg.Point {
			y, x := math.Sincos(turn + 2*math.Pi*float64(slices.Index(nodes, node))/float64(len(nodes)))
			return c.Center().Add(vg.Point{X: vg.Length(x), Y: vg.Length(y)}.Scale(distance))
		}
		for _, edge := range slices.Backward(edges) { // the turns keep an edge apart from its reverse
			width := vg.Length(0.5 + 3*math.Abs(edge.Weight)/largest)
			arrow(c, signedStroke(edge.Weight < 0, width), at(edge.From, radius-6, 0.04), at(edge.To, radius-6, -0.04))
		}
		dot := draw.GlyphStyle{Color: color.Black, Radius: 3, Shape: draw.CircleGlyph{}}
		for _, node := range nodes {
			c.DrawGlyphNoClip(dot, at(node, radius, 0))
			side := (at(node, 1, 0).X - c.Center().X - 1) / 2
			c.FillText(textStyle(10, text.XAlignment(side)), at(node, radius+13, 0), node)
		}
	}
	return f.svg()
}

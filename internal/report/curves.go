package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Curves is a grid of line charts. Each panel has its own scales, since the
// lines within it are what is compared.
type Curves struct {
	Title, XLabel, YLabel string
	LogX                  bool
	FromZero              bool // whether the Y axis starts at zero
	Panels                []Panel
}

// A Panel is one chart of the grid.
type Panel struct {
	Title string
	Lines []Line
}

// A Line joins its points in order. Lines of one name look alike in every
// panel, so that one legend serves them all.
type Line struct {
	Name   string
	Points []Point
	Dots   bool // whether its points stand alone
}

// A Point has a band from Low to High around it, unless the two are equal.
type Point struct{ X, Y, Low, High float64 }

// Agreement shows predictions, as Y, against measurements. Of points that would overlap, it keeps one.
func Agreement(title string, points []Point) Curves {
	var low, high float64
	for _, p := range points {
		low = min(low, p.X, p.Y)
		high = max(high, p.X, p.Y)
	}
	const cells = 100
	dots := Line{Name: "a prediction", Dots: true}
	taken := map[[2]int]bool{}
	for _, p := range points {
		cell := [2]int{int(cells * p.X / (high - low)), int(cells * p.Y / (high - low))}
		if !taken[cell] {
			taken[cell] = true
			dots.Points = append(dots.Points, p)
		}
	}
	exact := Line{Name: "exact", Points: []Point{{X: low, Y: low}, {X: high, Y: high}}}
	return Curves{Title: title, XLabel: "measured", YLabel: "predicted", Panels: []Panel{{Lines: []Line{dots, exact}}}}
}

// There are seven dashes to eight colours, so a pair recurs only after 56 lines.
var dashes = [][]vg.Length{nil, {6, 2}, {1.5, 1.5}, {6, 2, 1.5, 2}, {3, 3}, {11, 3}, {6, 2, 1.5, 2, 1.5, 2}}

// SVG draws the grid. It leaves out points that have no place on the axes:
// those that are not finite, and with LogX those whose X is not positive.
func (cs Curves) SVG() ([]byte, error) {
	if len(cs.Panels) == 0 {
		return nil, fmt.Errorf("the figure %q has no panels", cs.Title)
	}
	var samples []Line // for the legend
	f := figure{title: cs.Title, sample: func(c draw.Canvas, series int, from, to vg.Point) {
		samples[series].trace(c, series, []vg.Point{from, to})
	}}
	tiles := draw.Tiles{Rows: (len(cs.Panels) + 3) / 4, PadX: 14, PadY: 14}
	tiles.Cols = (len(cs.Panels) + tiles.Rows - 1) / tiles.Rows
	cell := vg.Point{X: 240, Y: 180}
	if len(cs.Panels) == 1 {
		cell = cell.Scale(1.8)
	}
	plots := make([]*plot.Plot, tiles.Rows*tiles.Cols)
	for i, panel := range cs.Panels {
		for _, line := range panel.Lines {
			if line.Name != "" && !slices.Contains(f.legend, line.Name) {
				f.legend = append(f.legend, line.Name)
				samples = append(samples, line)
			}
		}
		plots[i] = cs.plot(panel, f.legend)
		cell.X = max(cell.X, plots[i].Title.TextStyle.Width(panel.Title)+2*tiles.PadX)
	}
	f.size = vg.Point{X: cell.X * vg.Length(tiles.Cols), Y: cell.Y * vg.Length(tiles.Rows)}
	f.body = func(c draw.Canvas) {
		grid := slices.Collect(slices.Chunk(plots, tiles.Cols))
		canvases := slices.Concat(plot.Align(grid, tiles, c)...)
		for i := range cs.Panels {
			plots[i].Draw(canvases[i])
		}
	}
	return f.svg()
}

func (cs Curves) plot(panel Panel, legend []string) *plot.Plot {
	var lines []Line
	p := newPlot(cs.XLabel, cs.YLabel, func(c draw.Canvas, p *plot.Plot) { paintLines(c, p, lines, legend) })
	p.Title.Text = panel.Title
	for _, line := range panel.Lines {
		kept := Line{Name: line.Name, Dots: line.Dots}
		for _, pt := range line.Points {
			if !finite(pt.X) || !finite(pt.Y) || cs.LogX && pt.X <= 0 {
				continue
			}
			if pt.Low == pt.High || !finite(pt.High-pt.Low) {
				pt.Low = pt.Y
				pt.High = pt.Y
			}
			p.X.Min = min(p.X.Min, pt.X)
			p.X.Max = max(p.X.Max, pt.X)
			p.Y.Min = min(p.Y.Min, pt.Y, pt.Low, pt.High)
			p.Y.Max = max(p.Y.Max, pt.Y, pt.Low, pt.High)
			kept.Points = append(kept.Points, pt)
		}
		lines = append(lines, kept)
	}
	if cs.FromZero {
		p.Y.Min = 0
	}
	if cs.LogX && p.X.Max > 0 {
		useLogScale(&p.X)
		if p.X.Min == p.X.Max { // plot would widen the range by one, which may reach zero
			p.X.Min /= 2
			p.X.Max *= 2
		}
	}
	return p
}

// paintLines draws the bands first, so that none tints another's line.
func paintLines(c draw.Canvas, p *plot.Plot, lines []Line, legend []string) {
	x, y := p.Transforms(&c)
	paths := make([][]vg.Point, len(lines))
	for i, line := range lines {
		band := make([]vg.Point, 2*len(line.Points))
		for j, pt := range line.Points {
			paths[i] = append(paths[i], vg.Point{X: x(pt.X), Y: y(pt.Y)})
			band[j] = vg.Point{X: x(pt.X), Y: y(pt.Low)}
			band[len(band)-1-j] = vg.Point{X: x(pt.X), Y: y(pt.High)}
		}
		tint := colour(max(0, slices.Index(legend, line.Name)))
		tint.A = 45
		if len(line.Points) == 1 { // its band has no area
			c.StrokeLines(draw.LineStyle{Color: tint, Width: 6}, band)
		} else if !line.Dots {
			c.FillPolygon(tint, band)
		}
	}
	for i, path := range paths {
		lines[i].trace(c, max(0, slices.Index(legend, lines[i].Name)), path)
	}
}

func (l Line) trace(c draw.Canvas, series int, path []vg.Point) {
	if !l.Dots && len(path) > 1 {
		c.StrokeLines(stroke(series), path)
		return
	}
	for _, point := range path {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: colour(series), Radius: 2, Shape: draw.CircleGlyph{}}, point)
	}
}

func stroke(series int) draw.LineStyle {
	return draw.LineStyle{Color: colour(series), Width: 1.5, Dashes: dashes[series%len(dashes)]}
}

package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A HeatMap shows a matrix of signed values: blue above zero and vermilion below.
type HeatMap struct {
	Title, RowLabel, ColumnLabel string
	Rows, Columns                []string
	Values                       [][]float64 // by row; NaN for none, which is grey
}

const heatCell = 15 // points

// SVG draws the matrix. Colour follows the square root, so that one large value does not hide the rest.
func (h HeatMap) SVG() ([]byte, error) {
	if len(h.Rows) == 0 || len(h.Values) != len(h.Rows) {
		return nil, fmt.Errorf("the figure %q has %d rows, and values for %d", h.Title, len(h.Rows), len(h.Values))
	}
	var largest float64
	for _, v := range slices.Concat(h.Values...) {
		if finite(v) {
			largest = max(largest, math.Abs(v))
		}
	}
	name := textStyle(9, text.XRight)
	var margin vg.Length
	for _, label := range slices.Concat(h.Rows, h.Columns) {
		margin = max(margin, name.Width(label)+24)
	}
	f := figure{title: h.Title}
	f.size.X = margin + heatCell*vg.Length(len(h.Columns))
	f.size.Y = margin + heatCell*vg.Length(len(h.Rows))
	steps := []float64{-1, -0.1, 0.1, 1}
	for _, step := range steps {
		f.legend = append(f.legend, fmt.Sprintf("%+.2g", step*largest))
	}
	f.sample = func(c draw.Canvas, series int, from, to vg.Point) {
		c.StrokeLines(draw.LineStyle{Color: heat(steps[series]), Width: 10}, []vg.Point{from, to})
	}
	f.body = func(c draw.Canvas) {
		h.paint(c, vg.Point{X: c.Center().X - f.size.X/2 + margin, Y: c.Max.Y}, margin, largest)
	}
	return f.svg()
}

func (h HeatMap) paint(c draw.Canvas, corner vg.Point, margin vg.Length, largest float64) {
	at := func(row, column float64) vg.Point {
		return corner.Add(vg.Point{X: heatCell * vg.Length(column), Y: -heatCell * vg.Length(row)})
	}
	rows := float64(len(h.Rows))
	columns := float64(len(h.Columns))
	name := textStyle(9, text.XRight)
	heading := textStyle(10, text.XCenter)
	for r, values := range h.Values {
		c.FillText(name, at(float64(r)+0.4, -0.3), h.Rows[r])
		for k, v := range values {
			if v != 0 {
				// A cell is a short line as thick as the row.
				left := at(float64(r)+0.5, float64(k)+0.03)
				right := at(float64(r)+0.5, float64(k)+0.97)
				c.StrokeLines(draw.LineStyle{Color: heat(v / largest), Width: heatCell - 1}, []vg.Point{left, right})
			}
		}
	}
	border := []vg.Point{at(0, 0), at(0, columns), at(rows, columns), at(rows, 0), at(0, 0)}
	c.StrokeLines(draw.LineStyle{Color: color.Gray{Y: 160}, Width: 0.5}, border)
	c.FillText(heading, at(rows, columns/2).Sub(vg.Point{Y: margin - 8}), h.ColumnLabel)
	name.Rotation = math.Pi / 2
	heading.Rotation = math.Pi / 2
	c.FillText(heading, at(rows/2, 0).Sub(vg.Point{X: margin - 6}), h.RowLabel)
	for k, label := range h.Columns {
		c.FillText(name, at(rows+0.3, float64(k)+0.4), label)
	}
}

// heat returns the colour of a value from -1 to 1.
func heat(v float64) color.Color {
	if !finite(v) {
		return color.Gray{Y: 225}
	}
	full := signColour(v)
	strength := math.Sqrt(math.Abs(v))
	tint := func(channel uint8) uint8 { return uint8(255 - strength*float64(255-channel)) }
	return color.NRGBA{R: tint(full.R), G: tint(full.G), B: tint(full.B), A: 255}
}

func signColour(v float64) color.NRGBA {
	const blue, vermilion = 0, 3
	if v < 0 {
		return colour(vermilion)
	}
	return colour(blue)
}

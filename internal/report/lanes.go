package report

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lanes is a swimlane diagram: sequences of steps side by side, with arrows from one lane to another.
type Lanes struct {
	Title  string
	Lanes  []Lane
	Kinds  [2]string // what a solid and a dashed arrow mean
	Arrows []Arrow
}

// A Lane is a column of steps, from the top down.
type Lane struct {
	Name  string
	Steps []string
}

// A Step is a place in the lanes, counted from zero.
type Step struct{ Lane, Index int }

// An Arrow joins two steps.
type Arrow struct {
	From, To Step
	Dashed   bool
}

// SVG draws the lanes.
func (l Lanes) SVG() ([]byte, error) {
	if len(l.Lanes) == 0 {
		return nil, fmt.Errorf("the figure %q has no lanes", l.Title)
	}
	const pitch, height, gap = 40, 20, 56
	label := textStyle(9, text.XCenter)
	var lefts, widths []vg.Length
	f := figure{title: l.Title, legend: l.Kinds[:], sample: func(c draw.Canvas, series int, from, to vg.Point) {
		arrow(c, signedStroke(series == 1, 1.3), from, to)
	}}
	for _, lane := range l.Lanes {
		width := label.Width(lane.Name)
		for _, step := range lane.Steps {
			width = max(width, 1.08*label.Width(step)+12)
		}
		lefts = append(lefts, f.size.X)
		widths = append(widths, width)
		f.size = vg.Point{X: f.size.X + width + gap, Y: max(f.size.Y, pitch*vg.Length(len(lane.Steps))+height)}
	}
	f.size.X -= gap
	f.body = func(c draw.Canvas) {
		// at returns a point of a step's box, whose corners are at x and y of 1 and -1.
		at := func(s Step, x, y vg.Length) vg.Point {
			left := c.Center().X - f.size.X/2 + lefts[s.Lane]
			middle := c.Max.Y - pitch*vg.Length(s.Index+1)
			return vg.Point{X: left + (1+x)*widths[s.Lane]/2, Y: middle + y*height/2}
		}
		for _, a := range l.Arrows {
			side := vg.Length(-1)
			if a.From.Lane < a.To.Lane {
				side = 1
			}
			var offset vg.Length
			if a.Dashed { // so that it does not cover a solid arrow
				offset = 0.4
			}
			arrow(c, signedStroke(a.Dashed, 1.3), at(a.From, side, offset), at(a.To, -side, offset))
		}
		outline := draw.LineStyle{Color: color.Gray{Y: 110}, Width: 0.7}
		for k, lane := range l.Lanes {
			c.FillText(textStyle(10, text.XCenter), at(Step{Lane: k, Index: -1}, 0, -1.4), lane.Name)
			for i, words := range lane.Steps {
				s := Step{Lane: k, Index: i}
				box := []vg.Point{at(s, -1, 1), at(s, 1, 1), at(s, 1, -1), at(s, -1, -1), at(s, -1, 1)}
				// The box is translucent, so that an arrow behind it still shows.
				c.FillPolygon(color.NRGBA{R: 244, G: 245, B: 247, A: 225}, box)
				c.StrokeLines(outline, box)
				c.FillText(label, at(s, 0, 0.15), words)
				if i > 0 {
					arrow(c, outline, at(Step{Lane: k, Index: i - 1}, 0, -1), at(s, 0, 1))
				}
			}
		}
	}
	return f.svg()
}

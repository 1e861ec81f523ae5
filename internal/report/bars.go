package report

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars is a chart of grouped bars. They are horizontal, to leave room for long names.
type Bars struct {
	Title, Unit string
	Groups      []string
	Series      []BarSeries
	Log         bool
}

// A BarSeries has one value for each group. NaN stands for no measurement.
type BarSeries struct {
	Name   string
	Values []float64
}

const barPitch = 10 // points, enough for the value beside each bar

// SVG draws the chart. Each bar is labelled with its value, so a zero shows
// even on a log axis, where it has no length.
func (b Bars) SVG() ([]byte, error) {
	if len(b.Groups) == 0 || len(b.Series) == 0 {
		return nil, fmt.Errorf("the figure %q has no bars", b.Title)
	}
	f := figure{title: b.Title, sample: bar}
	p := newPlot(b.Unit, "", b.paint)
	var labelWidth, nameWidth vg.Length
	for _, s := range b.Series {
		if len(s.Values) != len(b.Groups) {
			return nil, fmt.Errorf("the figure %q has %d groups, but %d values of %q",
				b.Title, len(b.Groups), len(s.Values), s.Name)
		}
		f.legend = append(f.legend, s.Name)
		for _, v := range s.Values {
			labelWidth = max(labelWidth, textStyle(8, text.XLeft).Width(valueLabel(v)))
			if finite(v) && (v > 0 || !b.Log) {
				p.X.Min = min(p.X.Min, v)
				p.X.Max = max(p.X.Max, v)
			}
		}
	}
	b.scale(&p.X)
	var names plot.ConstantTicks
	for g, name := range b.Groups {
		names = append(names, plot.Tick{Value: -float64(g), Label: name})
		nameWidth = max(nameWidth, p.Y.Tick.Label.Width(name))
	}
	p.Y.Tick.Marker = names
	p.Y.Tick.Length = 0
	p.Y.Width = 0
	p.Y.Min = 0.5 - float64(len(b.Groups))
	p.Y.Max = 0.5
	p.Y.Padding += nameWidth / 5                // in case the viewer has only a wider font
	rows := len(b.Groups) * (len(b.Series) + 1) // with an empty one after each group
	f.size = vg.Point{X: nameWidth + p.Y.Padding + 420 + labelWidth, Y: vg.Length(rows*barPitch + 36)}
	f.body = func(c draw.Canvas) { p.Draw(draw.Crop(c, 0, -labelWidth-4, 0, 0)) }
	return f.svg()
}

// scale widens an axis from the range of the values to where bars can start:
// zero, or a power of ten low enough for the shortest bar to show.
func (b Bars) scale(x *plot.Axis) {
	switch {
	case b.Log && x.Max > 0:
		useLogScale(x)
		x.Min = math.Pow10(int(math.Floor(math.Log10(x.Min / 1.5))))
		x.Max = max(x.Max, 10*x.Min)
	case x.Min < 0 || x.Max > 0:
		x.Min = min(x.Min, 0)
		x.Max = max(x.Max, 0)
	default:
		x.Min = 0
		x.Max = 1
	}
}

func (b Bars) paint(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	base := x(max(p.X.Min, 0))
	for i, s := range b.Series {
		for g, v := range s.Values {
			if !finite(v) {
				continue
			}
			middle := y(-float64(g)) + barPitch*(vg.Length(len(b.Series)-1)/2-vg.Length(i))
			end := x(max(v, p.X.Min))
			bar(c, i, vg.Point{X: base, Y: middle}, vg.Point{X: end, Y: middle})
			c.FillText(textStyle(8, text.XLeft), vg.Point{X: max(base, end) + 3, Y: middle + 1.5}, valueLabel(v))
		}
	}
}

func bar(c draw.Canvas, series int, from, to vg.Point) {
	c.StrokeLines(draw.LineStyle{Color: colour(series), Width: barPitch - 1}, []vg.Point{from, to})
}

// valueLabel keeps three significant digits, but spells large counts out.
func valueLabel(v float64) string {
	if math.Abs(v) >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

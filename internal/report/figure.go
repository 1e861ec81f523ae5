// This file has what all figures share, on gonum/plot: colours, axes, the title and the legend.

package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The palette is Okabe and Ito's, which colour-blind readers can tell apart.
// Yellow is last because it is faint on white.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {213, 94, 0, 255},
	{204, 121, 167, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}, {240, 228, 66, 255},
}

func colour(series int) color.NRGBA { return palette[series%len(palette)] }

// textStyle returns black text, centred vertically on its position.
func textStyle(size vg.Length, align text.XAlignment) text.Style {
	return text.Style{
		Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: align, YAlign: text.YCenter, Handler: plot.DefaultTextHandler,
	}
}

// A painter draws a plot's data.
type painter func(draw.Canvas, *plot.Plot)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) { paint(c, p) }

func newPlot(xLabel, yLabel string, paint painter) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle.Font = textStyle(10, text.XCenter).Font
	p.Title.Padding = 4
	p.X.Label.Text = xLabel
	p.Y.Label.Text = yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = textStyle(9, text.XCenter).Font
		axis.Tick.Label.Font = axis.Label.TextStyle.Font
		axis.Label.Padding = 3
		axis.Tick.Length = 4
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	p.Add(paint)
	return p
}

func useLogScale(axis *plot.Axis) {
	axis.Scale = plot.LogScale{}
	axis.Tick.Marker = plot.TickerFunc(logTicks)
}

// roundTicks steps by 1, 2 or 5 times a power of ten, where plot's own ticks
// would read 25.00, 100.00 and 175.00.
func roundTicks(low, high float64) []plot.Tick {
	const most = 6
	power := int(math.Floor(math.Log10((high - low) / most)))
	var step float64
	for _, multiple := range []float64{1, 2, 5, 10} {
		step = multiple * math.Pow10(power)
		if step*most > high-low {
			break
		}
	}
	var ticks []plot.Tick
	for i := range most {
		if v := (math.Ceil(low/step) + float64(i)) * step; v <= high+step/1e9 {
			ticks = append(ticks, plot.Tick{Value: min(v, high), Label: strconv.FormatFloat(v, 'g', 7, 64)})
		}
	}
	return ticks
}

// logTicks labels powers of ten as 100, 1k or 1M, which fit where 1e+06 would not.
func logTicks(low, high float64) []plot.Tick {
	if math.Floor(math.Log10(high)) <= math.Ceil(math.Log10(low)) { // too few powers to read a scale from
		return roundTicks(low, high)
	}
	var ticks []plot.Tick
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		thousands := min(max(power/3, 0), 4)
		suffix := []string{"", "k", "M", "G", "T"}[thousands]
		label := strconv.FormatFloat(math.Pow10(power-3*thousands), 'g', -1, 64) + suffix
		ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: label})
		for multiple := 2.0; multiple < 10; multiple++ {
			ticks = append(ticks, plot.Tick{Value: multiple * math.Pow10(power)})
		}
	}
	return ticks
}

// A figure is a title, a legend and a body, stacked so that none covers another.
type figure struct {
	title  string
	legend []string
	sample func(c draw.Canvas, series int, from, to vg.Point) // draws a series' mark in the legend
	size   vg.Point                                           // of the body; a long title widens it
	body   func(draw.Canvas)
}

func (f figure) svg() ([]byte, error) {
	const margin, row, sample = 12, 16, 28
	heading := textStyle(13, text.XCenter)
	label := textStyle(10, text.XLeft)
	entry := vg.Length(sample)
	for _, name := range f.legend {
		entry = max(entry, sample+label.Width(name)+20)
	}
	width := max(f.size.X, heading.Width(f.title), entry)
	columns := max(1, min(len(f.legend), int(width/entry)))
	top := heading.Height(f.title) + 6
	header := top + row*vg.Length((len(f.legend)+columns-1)/columns) + 8

	canvas := &measuringCanvas{Canvas: vgsvg.New(width+2*margin, header+f.size.Y+2*margin)}
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	c.FillText(heading, vg.Point{X: c.Center().X, Y: c.Max.Y - top/2 + 6}, f.title)
	for i, name := range f.legend {
		at := vg.Point{
			X: c.Center().X + entry*(vg.Length(i%columns)-vg.Length(columns)/2),
			Y: c.Max.Y - top - row*(vg.Length(i/columns)+0.5),
		}
		f.sample(c, i, at, at.Add(vg.Point{X: sample}))
		c.FillText(label, at.Add(vg.Point{X: sample + 4, Y: 2}), name)
	}
	f.body(draw.Crop(c, 0, 0, 0, -header))

	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return nil, err
	}
	// Each text is held to its width, so that the layout survives where Liberation is not installed.
	var svg []byte
	for i, part := range bytes.SplitAfter(out.Bytes(), []byte("<text ")) {
		svg = append(svg, part...)
		if i < len(canvas.widths) {
			svg = fmt.Appendf(svg, `textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, canvas.widths[i])
		}
	}
	const family = `style="font-family:Liberation Sans`
	svg = bytes.ReplaceAll(svg, []byte(family), []byte(family+",Arial,sans-serif"))
	return bytes.Map(legalInXML, svg), nil
}

// A measuringCanvas notes the width of each text that is drawn.
type measuringCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *measuringCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text))
	c.Canvas.FillString(face, at, text)
}

// legalInXML replaces what vgsvg lets through, and would make a viewer reject the whole file.
func legalInXML(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF {
		return '\uFFFD'
	}
	return r
}

// signedStroke returns solid blue, or for what is negative dashed vermilion.
func signedStroke(negative bool, width vg.Length) draw.LineStyle {
	if negative {
		return draw.LineStyle{Color: signColour(-1), Width: width, Dashes: []vg.Length{5, 3}}
	}
	return draw.LineStyle{Color: signColour(1), Width: width}
}

func arrow(c draw.Canvas, style draw.LineStyle, from, to vg.Point) {
	direction := to.Sub(from)
	size := 5 + style.Width // of the head
	along := direction.Scale(size / vg.Length(math.Hypot(float64(direction.X), float64(direction.Y))))
	neck := to.Sub(along)
	across := vg.Point{X: -along.Y, Y: along.X}.Scale(0.45)
	c.StrokeLines(style, []vg.Point{from, neck})
	c.FillPolygon(style.Color, []vg.Point{to, neck.Add(across), neck.Sub(across)})
}

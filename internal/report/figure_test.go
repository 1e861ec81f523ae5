package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
)

// A group is what the tests need of an SVG element.
type group struct {
	Groups []group  `xml:"g"`
	Texts  []string `xml:"text"`
	Paths  []struct {
		D     string `xml:"d,attr"`
		Style string `xml:"style,attr"`
	} `xml:"path"`
}

// drawn parses a chart's SVG, and gathers everything in it into one group.
func drawn(t *testing.T, c Figure) group {
	t.Helper()
	svg, err := c.SVG()
	must.OK(t, err)
	var all group
	must.OK(t, xml.Unmarshal(svg, &all))
	for i := 0; i < len(all.Groups); i++ {
		g := all.Groups[i]
		all.Groups = append(all.Groups, g.Groups...)
		all.Texts = append(all.Texts, g.Texts...)
		all.Paths = append(all.Paths, g.Paths...)
	}
	for _, path := range all.Paths {
		if strings.Contains(path.D, "NaN") || strings.Contains(path.D, "Inf") {
			t.Errorf("%+v has the path %s", c, path.D)
		}
	}
	return all
}

// paths returns the outlines whose style holds every one of parts.
func (g group) paths(parts ...string) []string {
	var found []string
	for _, path := range g.Paths {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(path.Style, part) }) {
			found = append(found, path.D)
		}
	}
	return found
}

func (g group) count(text string) int {
	return len(slices.DeleteFunc(slices.Clone(g.Texts), func(s string) bool { return s != text }))
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		"scan<float, 256>": "scan<float, 256>",
		`a&b "</text>`:     `a&b "</text>`,
		"$x_1$ 核":          "$x_1$ 核",
		"a\x1b\xffb":       "a\uFFFD\uFFFDb",
	} {
		bars := Bars{Title: name, Unit: name, Groups: []string{name}, Series: []BarSeries{{name, []float64{1}}}}
		if got := drawn(t, bars).count(want); got != 4 {
			t.Errorf("bars show %q %d times, want 4", want, got)
		}
		curves := Curves{Title: name, XLabel: name, YLabel: name, Panels: []Panel{{name, []Line{{Name: name}}}}}
		if got := drawn(t, curves).count(want); got != 5 {
			t.Errorf("curves show %q %d times, want 5", want, got)
		}
		heat := HeatMap{
			Title: name, RowLabel: name, ColumnLabel: name,
			Rows: []string{name}, Columns: []string{name}, Values: [][]float64{{1}},
		}
		if got := drawn(t, heat).count(want); got != 5 {
			t.Errorf("a heat map shows %q %d times, want 5", want, got)
		}
	}
	dot := string(Network{Title: "a\"\n&lt;", Edges: []Edge{{From: `b\`, To: "c", Weight: -1}}}.DOT())
	if !strings.Contains(dot, `label="a\" &amp;lt;"`) || !strings.Contains(dot, `"b\\" -> "c"`) {
		t.Errorf("got\n%s", dot)
	}
}

func TestBarLengths(t *testing.T) {
	for _, c := range []struct {
		log          bool
		values, want []float64 // lengths are relative to the first
		label        string
	}{
		{false, []float64{10, 25, -5, 0}, []float64{1, 2.5, -0.5, 0}, "-5"},
		{true, []float64{100, 1e4, 1e6, 0}, []float64{1, 3, 5, 0}, "1M"},
	} {
		g := drawn(t, Bars{Log: c.log, Groups: []string{"a", "b", "c", "d"}, Series: []BarSeries{{"s", c.values}}})
		var lengths []float64
		for _, d := range g.paths("stroke:#0072B2")[1:] { // the first is the legend's
			var from, to, y float64
			if _, err := fmt.Sscanf(d, "M%f,%fL%f", &from, &y, &to); err != nil {
				t.Fatal(d, err)
			}
			lengths = append(lengths, to-from)
		}
		inProportion := func(got, want float64) bool { return math.Abs(got/lengths[0]-want) < 0.01 }
		if !slices.EqualFunc(lengths, c.want, inProportion) {
			t.Errorf("%v have the lengths %v, want them as %v", c.values, lengths, c.want)
		}
		if g.count("0") == 0 || g.count(c.label) == 0 {
			t.Errorf("0 or %s is missing from %q", c.label, g.Texts)
		}
	}
}

func TestRoundTicks(t *testing.T) {
	for want, span := range map[string][2]float64{
		"50 100 150": {7, 190}, "0 0.1 0.2 0.3": {-0.01, 0.3}, "-5 0 5 10": {-5, 11}, "0 500000 1000000": {0, 1.3e6},
	} {
		var labels []string
		for _, tick := range roundTicks(span[0], span[1]) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v: got %s, want %s", span, got, want)
		}
	}
}

func TestPanelsShareOneLegend(t *testing.T) {
	points := []Point{{1, 2, 1, 3}, {10, 4, 3, 5}}
	lines := []Line{{Name: "solid", Points: points}, {Name: "dashed", Points: points}}
	curves := Curves{Panels: []Panel{{Title: "first", Lines: lines}}}
	for range 12 {
		curves.Panels = append(curves.Panels, Panel{"other", []Line{{Name: "dashed", Points: points}}})
	}
	g := drawn(t, curves)
	got := []int{
		g.count("other"), g.count("solid"), g.count("dashed"),
		len(g.paths("stroke:#0072B2")),
		len(g.paths("stroke:#E69F00", "dasharray")),
		len(g.paths("fill:#E", "fill-opacity:0.1")),
	}
	if want := []int{12, 1, 1, 1 + 1, 13 + 1, 13}; !slices.Equal(got, want) {
		t.Errorf("titles, legend entries, lines and bands: got %v, want %v", got, want)
	}
}

func TestAwkwardValuesAreDrawn(t *testing.T) {
	for _, values := range [][]float64{
		{0}, {1}, {-3}, {0.5, 0.5}, {0, 1e6}, {1e-9, 1e18},
		{0.3, 0.1 + math.Nextafter(0.2, 1)}, {math.NaN()}, {math.Inf(1), 2},
	} {
		var points []Point
		for _, v := range values {
			points = append(points, Point{v, v, v, v})
		}
		for _, log := range []bool{false, true} {
			drawn(t, Bars{Log: log, Groups: make([]string, len(values)), Series: []BarSeries{{"s", values}}})
			drawn(t, HeatMap{Rows: []string{"r"}, Columns: make([]string, len(values)), Values: [][]float64{values}})
			drawn(t, Curves{LogX: log, Panels: []Panel{{Lines: []Line{{Name: "l", Points: points}}}, {}}})
		}
	}
}

func TestBadInputIsRejected(t *testing.T) {
	for want, c := range map[string]Figure{
		"no bars":                       Bars{},
		"no panels":                     Curves{},
		`2 groups, but 1 values of "s"`: Bars{Groups: []string{"a", "b"}, Series: []BarSeries{{"s", []float64{1}}}},
	} {
		if _, err := c.SVG(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

package research

// This file makes the part of report.html that is particular to `passes graph` and `passes predict`.

import (
	"fmt"
	"math"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

func (r *graphRun) overview() (string, []byte) {
	var b report.Body
	headline := r.graphs.render(&b, "Interactions on instructions")
	return headline, b.HTML()
}

func (r *predictRun) overview() (string, []byte) {
	var b report.Body
	if r.result.ResidualR2 != nil {
		b.Heading("Predicted against measured")
		figure := report.Agreement("Each ordered pair of each program", r.result.predictedAgainstMeasured())
		b.Figure("Predicted against measured interactions", figure)
	}
	strongest := r.graphs.render(&b, fmt.Sprint("Predicted interactions on ", r.result.Metric))
	if r.result.ResidualR2 == nil {
		return "This is a prediction. " + strongest, b.HTML()
	}
	programs := prose.Plural(len(r.result.Programs), "program")
	return fmt.Sprintf("The prediction of %s has a residual R² of %.2f.", programs, *r.result.ResidualR2), b.HTML()
}

func (r PredictResult) predictedAgainstMeasured() (points []report.Point) {
	for _, program := range r.Programs {
		for _, pair := range program.Pairs {
			if pair.Measured != nil {
				points = append(points, report.Point{X: *pair.Measured, Y: pair.Interaction})
			}
		}
	}
	return points
}

// A graphSection is the section of the report that shows a job's graphs.
type graphSection struct {
	passes    catalog.Set
	threshold float64
	files     []string
	weights   []graph.Weights // of each file
}

// The report shows only so many. The files in the campaign's folder have all.
const (
	maxProgramsShown = 8
	maxPairsShown    = 16
)

func (s *graphSection) add(file string, w graph.Weights) {
	s.files = append(s.files, file)
	s.weights = append(s.weights, w)
}

// render adds the mean graph and some of the programs' own, and returns a sentence on the strongest interactions.
func (s *graphSection) render(b *report.Body, heading string) string {
	if len(s.weights) == 0 {
		return ""
	}
	title := s.files[0]
	if len(s.weights) > 1 {
		title = fmt.Sprintf("The mean of %d programs", len(s.weights))
	}
	mean := graph.Mean(s.weights)
	names := s.passes.Names()
	b.Heading(heading)
	b.Paragraph("An interaction is how much more the second pass gains after the first than alone, " +
		"as a share of the program.")
	b.Figure("A heat map of the interactions", mean.HeatMap(title, names))

	network := mean.Network("The strongest interactions", names, s.threshold)
	if len(network.Edges) == 0 {
		return "No pair of passes interacts more than weakly."
	}
	b.Figure("The strongest interactions, as a graph", network)
	b.Table(s.edgeTable(network.Edges))
	if len(s.weights) > 1 {
		b.Heading("Programs")
		for i, w := range s.weights[:min(maxProgramsShown, len(s.weights))] {
			b.Collapsed(s.files[i], func() { b.Figure("A heat map of its interactions", w.HeatMap("", names)) })
		}
		b.Paragraph("The folder graphs has each program's graph, as a table and as a figure.")
	}
	return s.headline(network.Edges)
}

// edgeTable takes the edges with the strongest first, as headline does.
func (s *graphSection) edgeTable(edges []report.Edge) report.Table {
	table := report.Table{Columns: []string{"first_pass", "second_pass", "label", "interaction"}}
	for _, edge := range edges[:min(maxPairsShown, len(edges))] {
		tone := report.Bad
		if edge.Weight > 0 {
			tone = report.Good
		}
		bar := math.Abs(edge.Weight / edges[0].Weight)
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(edge.From),
			report.Text(edge.To),
			report.Text(string(graph.Classify(edge.Weight, s.threshold))),
			report.Number(edge.Weight, 3).WithBar(bar).Toned(tone),
		})
	}
	return table
}

func (s *graphSection) headline(edges []report.Edge) string {
	text := fmt.Sprintf("In %s, %d ordered pairs interact.", prose.Plural(len(s.weights), "program"), len(edges))
	for _, edge := range edges {
		if edge.Weight > 0 {
			return text + fmt.Sprintf(" The strongest synergy is %s after %s, at %+.3f.",
				edge.To, edge.From, edge.Weight)
		}
	}
	return text
}

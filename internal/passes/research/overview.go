package research

import (
	"fmt"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

// A gallery keeps the graphs of a job, for its page.
type gallery struct {
	passes    catalog.Set
	threshold float64
	files     []string
	graphs    []graph.Weights
}

func (g *gallery) add(file string, w graph.Weights) {
	g.files = append(g.files, file)
	g.graphs = append(g.graphs, w)
}

// show adds the mean graph and some of the programs' own, and returns a sentence on the strongest interactions.
func (g *gallery) show(b *report.Body, heading string) string {
	const most = 8
	if len(g.graphs) == 0 {
		return ""
	}
	title := g.files[0]
	if len(g.graphs) > 1 {
		title = fmt.Sprintf("The mean of %d programs", len(g.graphs))
	}
	mean := graph.Mean(g.graphs)
	names := g.passes.Names()
	network := mean.Network("The strongest interactions", names, g.threshold)
	b.Heading(heading)
	b.Say("An interaction is how much more the second pass gains after the first than alone, as a share of the program.")
	b.Figure("A heat map of the interactions", mean.HeatMap(title, names))
	if len(network.Edges) == 0 {
		return "No pair of passes interacts more than weakly."
	}
	b.Figure("The strongest interactions, as a graph", network)
	table := report.Table{Columns: []string{"first_pass", "second_pass", "label", "interaction"}}
	for _, edge := range network.Edges[:min(2*most, len(network.Edges))] {
		tone := map[bool]report.Tone{true: report.Good, false: report.Bad}[edge.Weight > 0]
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(edge.From), report.Text(edge.To), report.Text(string(graph.Classify(edge.Weight, g.threshold))),
			report.Number(edge.Weight, 3).WithBar(math.Abs(edge.Weight / network.Edges[0].Weight)).Toned(tone),
		})
	}
	b.Table(table)
	if len(g.graphs) > 1 {
		b.Heading("Programs")
		for i, w := range g.graphs[:min(most, len(g.graphs))] {
			b.Fold(g.files[i], func() { b.Figure("A heat map of its interactions", w.HeatMap("", names)) })
		}
		b.Say("The folder graphs has each program's graph, as a table and as a figure.")
	}
	answer := fmt.Sprintf("In %s, %d ordered pairs interact.", prose.Plural(len(g.graphs), "program"), len(network.Edges))
	if i := slices.IndexFunc(network.Edges, func(e report.Edge) bool { return e.Weight > 0 }); i >= 0 {
		answer += fmt.Sprintf(" The strongest synergy is %s after %s, at %+.3f.", network.Edges[i].To, network.Edges[i].From, network.Edges[i].Weight)
	}
	return answer
}

func (r *graphRun) overview() (string, []byte) {
	var b report.Body
	return r.gallery.show(&b, "Interactions on instructions"), b.HTML()
}

func (r *PredictResult) overview(predicted *gallery) (string, []byte) {
	var b report.Body
	answer := predicted.show(&b, fmt.Sprint("Predicted interactions on ", r.Metric))
	var points []report.Point
	for _, program := range r.Programs {
		for _, p := range program.Pairs {
			if p.Measured != nil {
				points = append(points, report.Point{X: *p.Measured, Y: p.Interaction})
			}
		}
	}
	if r.ResidualR2 == nil {
		return "This is a prediction. " + answer, b.HTML()
	}
	var comparison report.Body
	comparison.Heading("Predicted against measured")
	comparison.Figure("Predicted against measured interactions", report.Agreement("Each ordered pair of each program", points))
	return fmt.Sprintf("The prediction of %s has a residual R² of %.2f.", prose.Plural(len(r.Programs), "program"), *r.ResidualR2), append(comparison.HTML(), b.HTML()...)
}

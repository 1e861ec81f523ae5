package bench

import (
	"errors"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/report"
)

// This file turns a Result into tables and figures.

// groupBy returns the items of each key, in the order in which the keys first come.
func groupBy[T any, Key comparable](items []T, key func(T) Key) (groups [][]T) {
	indexOf := map[Key]int{}
	for _, item := range items {
		i, known := indexOf[key(item)]
		if !known {
			i = len(groups)
			indexOf[key(item)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// medianAndRange returns the median, the least and the greatest of the items' values.
func medianAndRange[T any](items []T, value func(T) float64) report.Point {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	slices.Sort(values)
	last := len(values) - 1
	median := (values[last/2] + values[(last+1)/2]) / 2
	return report.Point{Y: median, Low: values[0], High: values[last]}
}

func whole(n int) report.Cell { return report.Number(float64(n), 0) }

func onOrOff(on bool) report.Cell {
	if on {
		return report.Text("on")
	}
	return report.Text("off")
}

// ThroughputTable has a row for each kernel, and the cases a second of each engine.
func (r Result) ThroughputTable() report.Table {
	table := report.Table{Columns: []string{"kernel"}}
	for _, engine := range fuzz.Engines {
		table.Columns = append(table.Columns, engine.Name)
	}
	table.Columns = append(table.Columns, "async_over_relaunch")
	for _, rates := range r.throughputByKernel() {
		row := []report.Cell{report.Text(rates[0].Kernel)}
		for _, rate := range rates {
			row = append(row, report.Number(rate.CasesPerSecond, 0))
		}
		async := rates[len(rates)-1]
		row = append(row, report.Number(async.TimesRelaunch, 1))
		table.Rows = append(table.Rows, row)
	}
	return table
}

// throughputByKernel leaves out a kernel that only some engines have run yet.
func (r Result) throughputByKernel() [][]Throughput {
	groups := groupBy(r.Throughput, func(t Throughput) string { return t.Kernel })
	return slices.DeleteFunc(groups, func(rates []Throughput) bool { return len(rates) < len(fuzz.Engines) })
}

func (r Result) throughputFigure() report.Figure {
	figure := report.Bars{Title: "Throughput on a fixed case, on " + r.Where(), Unit: "cases a second", Log: true}
	for _, engine := range fuzz.Engines {
		figure.Series = append(figure.Series, report.BarSeries{Name: engine.Name})
	}
	for _, rates := range r.throughputByKernel() {
		figure.Groups = append(figure.Groups, rates[0].Kernel)
		for i, rate := range rates {
			figure.Series[i].Values = append(figure.Series[i].Values, math.Round(rate.CasesPerSecond))
		}
	}
	return figure
}

// Where names the device.
func (r Result) Where() string {
	if r.GPU != nil {
		return r.GPU.String()
	}
	return "the CPU"
}

// panels returns each kernel's curves: for each variant, the median and the range of its seeds.
func (r Result) panels() (panels []report.Panel) {
	for _, runs := range groupBy(r.Coverage, func(g Growth) string { return g.Kernel }) {
		panel := report.Panel{Title: runs[0].Kernel}
		for _, alike := range groupBy(runs, func(g Growth) Variant { return g.Variant }) {
			line := report.Line{Name: alike[0].String()}
			for i, checkpoint := range alike[0].Points {
				point := medianAndRange(alike, func(g Growth) float64 { return float64(g.Points[i].Features) })
				point.X = float64(checkpoint.Cases)
				line.Points = append(line.Points, point)
			}
			panel.Lines = append(panel.Lines, line)
		}
		panels = append(panels, panel)
	}
	return panels
}

// CoverageSummary has the median of the features that each variant ends with.
func (r Result) CoverageSummary() report.Table {
	table := report.Table{Columns: []string{"kernel"}}
	for _, v := range variants {
		table.Columns = append(table.Columns, v.String())
	}
	for _, panel := range r.panels() {
		row := []report.Cell{report.Text(panel.Title)}
		for _, line := range panel.Lines {
			row = append(row, report.Number(line.Points[len(line.Points)-1].Y, 0))
		}
		if len(row) == len(table.Columns) {
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

func (r Result) coverageTable() report.Table {
	columns := []string{"kernel", "shape_mutation", "simt_feedback", "seed", "cases", "features", "edges"}
	table := report.Table{Columns: columns}
	for _, g := range r.Coverage {
		for _, p := range g.Points {
			table.Rows = append(table.Rows, []report.Cell{
				report.Text(g.Kernel), onOrOff(g.MutatesConfiguration), onOrOff(g.SIMT),
				whole(g.Seed), whole(p.Cases), whole(p.Features), whole(p.Edges),
			})
		}
	}
	return table
}

func (r Result) coverageFigure() report.Figure {
	return report.Curves{
		Title:  "Coverage with mutated launch configurations and SIMT feedback: the median and range of five seeds",
		XLabel: "cases", YLabel: "features", LogX: true, Panels: r.panels(),
	}
}

var phases = []string{"generation", "transfer", "execution", "feedback", "idling"}

func (t TimeSplit) phases() []float64 {
	return []float64{t.Generation, t.Transfer, t.Execution, t.Feedback, t.Idling}
}

// TimeTable has the microseconds of a case, for each kernel and engine.
func (r Result) TimeTable() report.Table {
	table := report.Table{Columns: slices.Concat([]string{"kernel", "engine"}, phases, []string{"total"})}
	for _, t := range r.Time {
		row := []report.Cell{report.Text(t.Kernel), report.Text(t.Engine)}
		for _, microseconds := range append(t.phases(), t.Total) {
			row = append(row, report.Number(microseconds, 2))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (r Result) timeFigure() report.Figure {
	title := "Where a case's time goes on " + r.Where() + ": the median kernel"
	figure := report.Bars{Title: title, Unit: "% of the total"}
	for _, phase := range phases {
		figure.Series = append(figure.Series, report.BarSeries{Name: phase})
	}
	for _, splits := range groupBy(r.Time, func(t TimeSplit) string { return t.Engine }) {
		figure.Groups = append(figure.Groups, splits[0].Engine)
		for i := range phases {
			share := medianAndRange(splits, func(t TimeSplit) float64 { return 100 * t.phases()[i] / t.Total })
			figure.Series[i].Values = append(figure.Series[i].Values, share.Y)
		}
	}
	return figure
}

// write writes each table that has a row, with its figure.
func (r Result) write(c *campaign.Campaign) (err error) {
	var page report.Body
	add := func(name, heading string, table, summary report.Table, figure report.Figure) {
		if len(table.Rows) == 0 {
			return
		}
		svg, drawErr := figure.SVG()
		writeErr := c.WriteFiles(".", []campaign.File{
			{Name: name + ".csv", Content: table.CSV()},
			{Name: name + ".svg", Content: svg},
		})
		err = errors.Join(err, drawErr, writeErr)
		page.Heading(heading)
		page.Figure(heading, figure)
		page.Table(summary)
	}
	add("throughput", "Cases a second", r.ThroughputTable(), r.ThroughputTable(), r.throughputFigure())
	add("coverage", "Features seen", r.coverageTable(), r.CoverageSummary(), r.coverageFigure())
	add("time", "Microseconds for each case", r.TimeTable(), r.TimeTable(), r.timeFigure())
	c.Overview = func() (string, []byte) { return "The engines were measured on " + r.Where() + ".", page.HTML() }
	return err
}

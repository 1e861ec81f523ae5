package study

import (
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
)

// A MethodResult is how one method did within one budget, over all the programs.
type MethodResult struct {
	Method string `json:"method"`
	Budget int    `json:"budget"`
	// Instructions is the geometric mean against -Oz, with its 95% bootstrap interval.
	Instructions *float64 `json:"instructions"`
	Low          *float64 `json:"low"`
	High         *float64 `json:"high"`
	// These are means over programs and seeds. The time includes measuring or predicting a graph.
	Evaluations float64 `json:"evaluations"`
	CPUSeconds  float64 `json:"cpu_seconds"`
}

func (d *Data) methodResults() (results []MethodResult) {
	for _, name := range d.Plan.Methods {
		method, _ := search.Find(name) // the plan has been checked
		for b, budget := range d.Plan.Budgets {
			var used, seconds []float64
			for _, p := range d.Programs {
				for _, s := range p.Searches {
					if s.Method != name {
						continue
					}
					cpu := s.CPU[b]
					if method.Guide == search.OwnGraph {
						cpu += p.GraphCPU
					}
					used, seconds = append(used, float64(min(s.Used, budget))), append(seconds, cpu.Seconds())
				}
			}
			e := estimateOf(d.againstOz(name, budget), stats.GeometricMean)
			results = append(results, MethodResult{name, budget, report.Finite(e.value), report.Finite(e.low), report.Finite(e.high), stat.Mean(used, nil), stat.Mean(seconds, nil)})
		}
	}
	return results
}

// MethodTable shows the results.
func MethodTable(results []MethodResult) report.Table {
	table := report.Table{Columns: []string{"method", "budget", "instructions", "low", "high", "evaluations", "cpu_seconds"}}
	for _, r := range results {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(r.Method), report.Count(r.Budget), report.Optional(r.Instructions, 3), report.Optional(r.Low, 3), report.Optional(r.High, 3),
			report.Number(r.Evaluations, 0), report.Number(r.CPUSeconds, 2),
		})
	}
	return table
}

// searchTable has a row for each program and method, to do other statistics on.
func (d *Data) searchTable() report.Table {
	table := report.Table{Columns: []string{"file", "method", "budget", "instructions", "oz"}}
	for _, p := range d.Programs {
		for _, method := range d.Plan.Methods {
			for _, budget := range d.Plan.Budgets {
				table.Rows = append(table.Rows, []report.Cell{
					report.Text(p.File), report.Text(method), report.Count(budget), report.Number(p.instructions(method, budget), 1), report.Count(p.oz().Instructions),
				})
			}
		}
	}
	return table
}

// A contender is a level or a method, and gives a value of its code for a program.
type contender struct {
	name string
	of   func(Program, func(Code) float64) float64
}

func (d *Data) contenders() (all []contender) {
	for i, level := range levels[:len(levels)-1] {
		all = append(all, contender{"clang -" + level, func(p Program, value func(Code) float64) float64 { return value(p.Levels[i].Code) }})
	}
	for _, method := range d.Plan.Methods {
		all = append(all, contender{method, func(p Program, value func(Code) float64) float64 {
			return p.over(method, func(s Search) float64 { return value(s.Code) })
		}})
	}
	return all
}

// code compares .text with that of -Oz, and run time with that of -O2.
func (d *Data) code() (report.Table, report.Bars) {
	table := report.Table{Columns: []string{"method"}}
	bars := report.Bars{Title: fmt.Sprintf("Machine code after %d evaluations", d.Plan.budget()), Unit: ".text against clang -Oz"}
	for _, machine := range machines {
		table.Columns = append(table.Columns, "text_"+machine.name, "programs")
		bars.Series = append(bars.Series, report.BarSeries{Name: machine.name})
	}
	if d.Plan.RunTime {
		table.Columns = append(table.Columns, "run_time", "programs")
	}
	for _, c := range d.contenders() {
		row := []report.Cell{report.Text(c.name)}
		compare := func(level int, value func(Code) float64) float64 {
			ratios := d.ratios(func(p Program) float64 { return c.of(p, value) / value(p.Levels[level].Code) })
			row = append(row, report.Number(stats.GeometricMean(ratios), 3), report.Count(len(ratios)))
			return stats.GeometricMean(ratios)
		}
		for m := range machines {
			bars.Series[m].Values = append(bars.Series[m].Values, compare(len(levels)-1, func(c Code) float64 { return float64(c.Text[m]) }))
		}
		if d.Plan.RunTime {
			compare(0, func(c Code) float64 { return float64(c.RunTime) })
		}
		table.Rows = append(table.Rows, row)
		bars.Groups = append(bars.Groups, c.name)
	}
	return table, bars
}

// stageTable shows how many pairs interact at each stage, and how like stage 0 that is.
func (d *Data) stageTable() report.Table {
	table := report.Table{Columns: []string{"stage", "programs", "synergies", "antagonisms", "median_spearman_to_stage_0"}}
	for _, stage := range d.Samples.Stages() {
		samples := d.Samples.At(stage)
		labels := map[graph.Label]float64{}
		for _, sample := range samples {
			interactions, _ := graph.Paired(sample.Graph, sample.Graph)
			for _, interaction := range interactions {
				labels[graph.Classify(interaction, graph.DefaultThreshold)] += 1 / float64(len(samples))
			}
		}
		table.Rows = append(table.Rows, []report.Cell{
			report.Count(stage), report.Count(len(samples)), report.Number(labels[graph.Synergy], 1), report.Number(labels[graph.Antagonism], 1),
			report.Number(stats.Median(d.correlations(0, stage)), 3),
		})
	}
	return table
}

// curves shows instructions against evaluations, with clang's levels as flat lines.
func (d *Data) curves() report.Curves {
	var evaluations []int
	for n := 1.0; int(n) < d.Plan.budget(); n *= 1.25 {
		evaluations = append(evaluations, int(n))
	}
	evaluations = ordered(append(evaluations, d.Plan.Budgets...))
	var flat []report.Line
	for i, level := range levels {
		y := stats.GeometricMean(d.ratios(func(p Program) float64 { return float64(p.Levels[i].Instructions) / float64(p.oz().Instructions) }))
		flat = append(flat, report.Line{Name: "clang -" + level, Points: []report.Point{{X: 1, Y: y}, {X: float64(d.Plan.budget()), Y: y}}})
	}
	panel := report.Panel{Lines: flat}
	for _, method := range d.Plan.Methods {
		line := report.Line{Name: method}
		for _, n := range evaluations {
			line.Points = append(line.Points, report.Point{X: float64(n), Y: stats.GeometricMean(d.againstOz(method, n))})
		}
		panel.Lines = append(panel.Lines, line)
	}
	return report.Curves{Title: "The best sequence so far", XLabel: "evaluations", YLabel: "instructions against clang -Oz", LogX: true, Panels: []report.Panel{panel}}
}

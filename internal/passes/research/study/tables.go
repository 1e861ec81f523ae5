package study

// This file makes the report's tables and figures from the data.

import (
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
)

// VerdictTable shows the verdicts.
func VerdictTable(verdicts []Verdict) report.Table {
	table := report.Table{Columns: []string{
		"name", "verdict", "measure", "needed", "effect", "low", "high", "for", "against", "programs", "holm_p",
	}}
	for _, v := range verdicts {
		tone := report.Doubtful
		if v.Supported {
			tone = report.Good
		}
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(v.Name),
			report.Text(v.outcome()).Toned(tone),
			report.Text(v.Measure),
			report.Text(v.Needed),
			report.Optional(v.Effect, 3),
			report.Optional(v.Low, 3),
			report.Optional(v.High, 3),
			report.Count(v.For),
			report.Count(v.Against),
			report.Count(v.Programs),
			report.Significant(v.HolmP, 2),
		})
	}
	return table
}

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
		for b := range d.Plan.Budgets {
			results = append(results, d.methodResult(method, b))
		}
	}
	return results
}

func (d *Data) methodResult(method search.Method, budgetIndex int) MethodResult {
	budget := d.Plan.Budgets[budgetIndex]
	var used, seconds []float64
	for _, p := range d.Programs {
		for _, s := range p.Searches {
			if s.Method != method.Name {
				continue
			}
			cpu := s.CPU[budgetIndex]
			if method.Guide == search.OwnGraph {
				cpu += p.GraphCPU
			}
			used = append(used, float64(min(s.Used, budget)))
			seconds = append(seconds, cpu.Seconds())
		}
	}
	size := estimateOf(d.againstOz(method.Name, budget), stats.GeometricMean)
	return MethodResult{
		Method:       method.Name,
		Budget:       budget,
		Instructions: report.Finite(size.value),
		Low:          report.Finite(size.low),
		High:         report.Finite(size.high),
		Evaluations:  stat.Mean(used, nil),
		CPUSeconds:   stat.Mean(seconds, nil),
	}
}

// MethodTable shows the results.
func MethodTable(results []MethodResult) report.Table {
	table := report.Table{Columns: []string{
		"method", "budget", "instructions", "low", "high", "evaluations", "cpu_seconds",
	}}
	for _, r := range results {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(r.Method),
			report.Count(r.Budget),
			report.Optional(r.Instructions, 3),
			report.Optional(r.Low, 3),
			report.Optional(r.High, 3),
			report.Number(r.Evaluations, 0),
			report.Number(r.CPUSeconds, 2),
		})
	}
	return table
}

// searchTable has a row for each program, method and budget, to do other statistics on.
func (d *Data) searchTable() report.Table {
	table := report.Table{Columns: []string{"file", "method", "budget", "instructions", "oz"}}
	for _, p := range d.Programs {
		for _, method := range d.Plan.Methods {
			for _, budget := range d.Plan.Budgets {
				table.Rows = append(table.Rows, []report.Cell{
					report.Text(p.File),
					report.Text(method),
					report.Count(budget),
					report.Number(p.instructions(method, budget), 1),
					report.Count(p.oz().Instructions),
				})
			}
		}
	}
	return table
}

// A codeMetric is a number that machine code has: its size for one target, or what a run takes.
type codeMetric func(Code) float64

// An optimiser is one of clang's levels, or a search method.
type optimiser struct {
	name    string
	measure func(ProgramData, codeMetric) float64
}

// optimisers leaves out -Oz, which is the baseline.
func (d *Data) optimisers() (all []optimiser) {
	for i, level := range levels[:levelOz] {
		ofLevel := func(p ProgramData, metric codeMetric) float64 { return metric(p.Levels[i].Code) }
		all = append(all, optimiser{name: "clang -" + level, measure: ofLevel})
	}
	for _, method := range d.Plan.Methods {
		ofSearches := func(p ProgramData, metric codeMetric) float64 {
			return p.meanOverSeeds(method, func(s Search) float64 { return metric(s.Code) })
		}
		all = append(all, optimiser{name: method, measure: ofSearches})
	}
	return all
}

// againstLevel returns the geometric mean of an optimiser's metric over a level's, and how many programs have both.
func (d *Data) againstLevel(o optimiser, level int, metric codeMetric) (mean float64, programs int) {
	ratios := d.ratios(func(p ProgramData) float64 { return o.measure(p, metric) / metric(p.Levels[level].Code) })
	return stats.GeometricMean(ratios), len(ratios)
}

// A runMetric is a column of what a run takes.
type runMetric struct {
	name  string
	value codeMetric
}

// runMetrics returns those that the plan asks for.
func (d *Data) runMetrics() (metrics []runMetric) {
	if d.Plan.RunTime {
		runTime := func(c Code) float64 { return float64(c.RunTime) }
		metrics = append(metrics, runMetric{name: "run_time", value: runTime})
	}
	if d.Plan.Executed {
		executed := func(c Code) float64 { return float64(c.Executed) }
		metrics = append(metrics, runMetric{name: "executed", value: executed})
	}
	return metrics
}

// codeTable compares .text with that of -Oz, and runs with those of -O2.
func (d *Data) codeTable() (report.Table, report.Bars) {
	table := report.Table{Columns: []string{"method"}}
	bars := report.Bars{
		Title: fmt.Sprintf("Machine code after %d evaluations", d.Plan.largestBudget()),
		Unit:  ".text against clang -Oz",
	}
	for _, target := range targets {
		table.Columns = append(table.Columns, "text_"+target.name, "programs")
		bars.Series = append(bars.Series, report.BarSeries{Name: target.name})
	}
	for _, metric := range d.runMetrics() {
		table.Columns = append(table.Columns, metric.name, "programs")
	}
	for _, o := range d.optimisers() {
		row := []report.Cell{report.Text(o.name)}
		for t := range targets {
			size, programs := d.againstLevel(o, levelOz, func(c Code) float64 { return float64(c.Text[t]) })
			row = append(row, report.Number(size, 3), report.Count(programs))
			bars.Series[t].Values = append(bars.Series[t].Values, size)
		}
		for _, metric := range d.runMetrics() {
			ratio, programs := d.againstLevel(o, levelO2, metric.value)
			row = append(row, report.Number(ratio, 3), report.Count(programs))
		}
		table.Rows = append(table.Rows, row)
		bars.Groups = append(bars.Groups, o.name)
	}
	return table, bars
}

// stageTable shows how many pairs interact at each stage, and how like stage 0 that is.
func (d *Data) stageTable() report.Table {
	table := report.Table{Columns: []string{
		"stage", "programs", "synergies", "antagonisms", "median_spearman_to_stage_0",
	}}
	for _, stage := range d.Samples.Stages() {
		samples := d.Samples.At(stage)
		perProgram := map[graph.Label]float64{}
		for _, sample := range samples {
			interactions, _ := graph.Paired(sample.Graph, sample.Graph)
			for _, interaction := range interactions {
				perProgram[graph.Classify(interaction, graph.DefaultThreshold)] += 1 / float64(len(samples))
			}
		}
		table.Rows = append(table.Rows, []report.Cell{
			report.Count(stage),
			report.Count(len(samples)),
			report.Number(perProgram[graph.Synergy], 1),
			report.Number(perProgram[graph.Antagonism], 1),
			report.Number(stats.Median(d.correlations(0, stage)), 3),
		})
	}
	return table
}

// curves shows instructions against evaluations, with clang's levels as flat lines.
func (d *Data) curves() report.Curves {
	budget := d.Plan.largestBudget()
	var lines []report.Line
	for i, level := range levels {
		y := stats.GeometricMean(d.ratios(func(p ProgramData) float64 {
			return float64(p.Levels[i].Instructions) / float64(p.oz().Instructions)
		}))
		ends := []report.Point{{X: 1, Y: y}, {X: float64(budget), Y: y}}
		lines = append(lines, report.Line{Name: "clang -" + level, Points: ends})
	}
	var evaluations []int // evenly spaced on a logarithmic axis
	for n := 1.0; int(n) < budget; n *= 1.25 {
		evaluations = append(evaluations, int(n))
	}
	evaluations = sortedSet(append(evaluations, d.Plan.Budgets...))
	for _, method := range d.Plan.Methods {
		line := report.Line{Name: method}
		for _, n := range evaluations {
			y := stats.GeometricMean(d.againstOz(method, n))
			line.Points = append(line.Points, report.Point{X: float64(n), Y: y})
		}
		lines = append(lines, line)
	}
	return report.Curves{
		Title:  "The best sequence so far",
		XLabel: "evaluations",
		YLabel: "instructions against clang -Oz",
		LogX:   true,
		Panels: []report.Panel{{Lines: lines}},
	}
}

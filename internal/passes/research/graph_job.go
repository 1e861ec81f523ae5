package research

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/report"
)

// A GraphJob is `passes graph`. It writes the interaction graph of each program, and their average.
type GraphJob struct {
	Survey
	Threshold     float64
	VerifyOutputs bool
}

// A GraphResult has the programs that were measured.
type GraphResult struct {
	Programs []ProgramGraph  `json:"programs"`
	Average  []graph.Average `json:"average"`
}

// AverageOn returns the averages on one metric.
func (r GraphResult) AverageOn(metric measure.Metric) []graph.Average {
	return slices.DeleteFunc(slices.Clone(r.Average), func(a graph.Average) bool { return a.Metric != metric })
}

// A ProgramGraph is one program's interactions, and where they were written.
type ProgramGraph struct {
	File   string `json:"file"`
	Stage  int    `json:"stage"`
	CSV    string `json:"csv"`
	JSON   string `json:"json"`
	States int    `json:"states"` // distinct ones, among the program and its single-pass results
	// Verified counts the distinct optimised programs that ran and behaved like the original.
	Verified int   `json:"verified_states"`
	Pairs    Pairs `json:"pairs"`
}

// Pairs are listed only when they are needed, since their matrix takes a twentieth of the memory.
type Pairs struct {
	matrix    graph.Matrix
	threshold float64
}

// List returns every metric of every pair.
func (p Pairs) List() []graph.Pair { return p.matrix.Pairs(p.threshold) }

// On returns every pair on one metric.
func (p Pairs) On(metric measure.Metric) []graph.Pair {
	return slices.DeleteFunc(p.List(), func(pair graph.Pair) bool { return pair.Metric != metric })
}

// MarshalJSON writes the list.
func (p Pairs) MarshalJSON() ([]byte, error) { return json.Marshal(p.List()) }

// A graphRun collects the results of a GraphJob.
type graphRun struct {
	*GraphJob
	c        *campaign.Campaign
	paths    []string // of each program's graph
	result   GraphResult
	graphs   graphSection
	features report.Table
}

// Run measures and writes the graphs.
func (j *GraphJob) Run(ctx context.Context, c *campaign.Campaign) (GraphResult, error) {
	run := &graphRun{
		GraphJob: j,
		c:        c,
		paths:    j.graphPaths(c),
		result:   GraphResult{Programs: []ProgramGraph{}, Average: []graph.Average{}},
		graphs:   graphSection{passes: j.Passes, threshold: j.Threshold},
		features: report.Table{Columns: slices.Concat(programColumns, feature.Names())},
	}
	c.Overview = run.overview
	j.keepPairs = j.VerifyOutputs
	var toVerify []*Measured
	err := j.Survey.Run(ctx, c, func(m *Measured) error {
		if j.VerifyOutputs {
			toVerify = append(toVerify, m)
		}
		return run.add(m)
	})
	for i, m := range toVerify {
		if err == nil {
			c.Show(float64(i)/float64(len(toVerify)), "running "+m.File)
			g := &run.result.Programs[i]
			g.Verified, err = j.verify(ctx, c, m)
			err = cmp.Or(g.writeJSON(), err)
		}
		if err != nil {
			c.Skip("the outputs of "+m.File, campaign.EndedFirst)
		}
	}
	finishErr := run.finish() // even if the campaign was cut short
	return run.result, errors.Join(err, finishErr)
}

// add takes in one program's graph, and writes its files.
func (r *graphRun) add(m *Measured) error {
	base := r.paths[m.Program]
	g := ProgramGraph{
		File:   m.File,
		Stage:  m.Stage,
		CSV:    base + ".csv",
		JSON:   base + ".json",
		States: len(m.states),
		Pairs:  Pairs{matrix: m.Matrix, threshold: r.Threshold},
	}
	r.result.Programs = append(r.result.Programs, g)
	if err := errors.Join(g.writeCSV(), g.writeJSON()); err != nil {
		return err
	}
	row := g.programCells()
	for _, value := range m.Profile.Values {
		row = append(row, report.Number(value, -1))
	}
	r.features.Rows = append(r.features.Rows, row)

	weights, defined := m.Matrix.Weights(measure.Instructions)
	if !defined { // the stages left no function
		return nil
	}
	r.graphs.add(m.File, weights)
	title := "Interactions on instructions in " + filepath.Base(m.File)
	return writeFigures(base, title, weights, r.Passes, r.Threshold)
}

// finish averages the graphs, and writes the files that cover all the programs.
func (r *graphRun) finish() error {
	if len(r.graphs.weights) == 0 {
		return nil
	}
	var matrices []graph.Matrix
	for _, g := range r.result.Programs {
		matrices = append(matrices, g.Pairs.matrix)
	}
	r.result.Average = graph.Averages(matrices, r.Threshold)
	title := fmt.Sprintf("Mean interactions on instructions (n = %d)", len(r.graphs.weights))
	tables := []campaign.File{
		{Name: "average.csv", Content: graph.AverageTable(r.result.Average).CSV()},
		{Name: "features.csv", Content: r.features.CSV()},
	}
	return errors.Join(
		writeFigures(filepath.Join(r.c.Dir, "average"), title, graph.Mean(r.graphs.weights), r.Passes, r.Threshold),
		r.c.WriteFiles("", tables),
		files.Stream(filepath.Join(r.c.Dir, "dataset.csv"), r.result.writeAllPairs))
}

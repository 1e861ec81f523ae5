package passes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/feature"
	"github.com/irsift/irsift/internal/passes/graph"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/report"
)

// A GraphJob writes the interaction graph of each program, and their average.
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

// A ProgramGraph is one program's interactions, and where they were written.
type ProgramGraph struct {
	File   string `json:"file"`
	Stage  int    `json:"stage"`
	CSV    string `json:"csv"`
	JSON   string `json:"json"`
	States int    `json:"states"` // distinct ones, among the program and its single-pass results
	// Verified counts the distinct optimised programs that ran and behaved like the original.
	Verified int          `json:"verified"`
	Pairs    []graph.Pair `json:"pairs"`
}

// Run measures and writes the graphs.
func (j *GraphJob) Run(ctx context.Context, c *campaign.Campaign) (GraphResult, error) {
	run := graphRun{GraphJob: j, c: c, names: files.UniqueNames{}, result: GraphResult{Programs: []ProgramGraph{}, Average: []graph.Average{}}}
	run.features.Columns = append([]string{"file", "stage"}, feature.Names...)
	run.gallery, c.Overview = gallery{passes: j.Passes, threshold: j.Threshold}, run.overview
	j.keepPairs = j.VerifyOutputs
	var unverified []*Measured
	err := j.Survey.Run(ctx, c, func(m *Measured) error {
		if j.VerifyOutputs {
			unverified = append(unverified, m)
		}
		return run.add(m)
	})
	for i := 0; i < len(unverified) && err == nil; i++ {
		c.Show(float64(i)/float64(len(unverified)), "running "+unverified[i].File)
		run.result.Programs[i].Verified, err = j.verify(ctx, c, unverified[i])
	}
	return run.result, errors.Join(err, run.finish())
}

type graphRun struct {
	*GraphJob
	c        *campaign.Campaign
	names    files.UniqueNames
	result   GraphResult
	matrices []graph.Matrix
	gallery  gallery
	features report.Table
	dataset  []byte // as CSV already, which takes a fraction of the memory of a table
}

func (r *graphRun) add(m *Measured) error {
	base := filepath.Join(r.c.Dir, "graphs", r.names.Take(filepath.Base(m.File)))
	g := ProgramGraph{File: m.File, Stage: m.Stage, CSV: base + ".csv", JSON: base + ".json", States: len(m.states), Pairs: m.Matrix.Pairs(r.Threshold)}
	r.result.Programs, r.matrices = append(r.result.Programs, g), append(r.matrices, m.Matrix)
	table, program := graph.Table(g.Pairs), []report.Cell{report.Text(m.File), report.Count(m.Stage)}
	if err := files.Write(g.CSV, table.CSV()); err != nil {
		return err
	}

	table.Columns = append([]string{"file", "stage"}, table.Columns...)
	for i, row := range table.Rows {
		table.Rows[i] = slices.Concat(program, row)
	}
	rows := table.CSV()
	if r.dataset != nil {
		_, rows, _ = bytes.Cut(rows, []byte("\n"))
	}
	r.dataset = append(r.dataset, rows...)
	for _, value := range m.Profile.Values {
		program = append(program, report.Number(value, -1))
	}
	r.features.Rows = append(r.features.Rows, program)

	weights, defined := m.Matrix.Weights(measure.Instructions)
	if !defined { // the stages left no function
		return nil
	}
	r.gallery.add(m.File, weights)
	return drawGraph(base, "Interactions on instructions in "+filepath.Base(m.File), weights, r.Passes, r.Threshold)
}

// drawGraph writes a graph as a heat map and for Graphviz.
func drawGraph(base, title string, weights graph.Weights, set catalog.Set, threshold float64) error {
	figure, err := weights.HeatMap(title, set.Names()).SVG()
	if err != nil {
		return err
	}
	return errors.Join(files.Write(base+".svg", figure), files.Write(base+".dot", weights.Network(title, set.Names(), threshold).DOT()))
}

// finish writes what covers all the programs.
func (r *graphRun) finish() error {
	for _, g := range r.result.Programs {
		err := files.WriteJSON(g.JSON, struct {
			Schema int `json:"schema"`
			ProgramGraph
		}{campaign.Schema, g})
		if err != nil {
			return err
		}
	}
	if len(r.gallery.graphs) == 0 {
		return nil
	}
	r.result.Average = graph.Averages(r.matrices, r.Threshold)
	title := fmt.Sprintf("Mean interactions on instructions (n = %d)", len(r.gallery.graphs))
	return errors.Join(drawGraph(filepath.Join(r.c.Dir, "average"), title, graph.Mean(r.gallery.graphs), r.Passes, r.Threshold),
		r.c.WriteFiles("", []campaign.File{
			{Name: "average.csv", Content: graph.AverageTable(r.result.Average).CSV()},
			{Name: "dataset.csv", Content: r.dataset}, {Name: "features.csv", Content: r.features.CSV()},
		}))
}

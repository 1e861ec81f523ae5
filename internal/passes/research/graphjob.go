package research

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/graph"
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

// MarshalJSON writes the list.
func (p Pairs) MarshalJSON() ([]byte, error) { return json.Marshal(p.List()) }

func (g ProgramGraph) writeJSON() error {
	return files.WriteJSON(g.JSON, struct {
		Schema int `json:"schema"`
		ProgramGraph
	}{campaign.Schema, g})
}

// cells returns those that tell the program from others in one table.
func (g ProgramGraph) cells() []report.Cell {
	return []report.Cell{report.Text(g.File), report.Count(g.Stage)}
}

// Run measures and writes the graphs.
func (j *GraphJob) Run(ctx context.Context, c *campaign.Campaign) (GraphResult, error) {
	run := graphRun{GraphJob: j, c: c, names: files.UniqueNames{}, result: GraphResult{Programs: []ProgramGraph{}, Average: []graph.Average{}}}
	run.features.Columns = append([]string{"file", "stage"}, feature.Names...)
	run.gallery = gallery{passes: j.Passes, threshold: j.Threshold}
	c.Overview = run.overview
	j.keepPairs = j.VerifyOutputs
	var unverified []*Measured
	err := j.Survey.Run(ctx, c, func(m *Measured) error {
		if j.VerifyOutputs {
			unverified = append(unverified, m)
		}
		return run.add(m)
	})
	for i, m := range unverified {
		if g := &run.result.Programs[i]; err == nil {
			c.Show(float64(i)/float64(len(unverified)), "running "+m.File)
			g.Verified, err = j.verify(ctx, c, m)
			err = cmp.Or(g.writeJSON(), err)
		}
		if err != nil {
			c.Skip("the outputs of "+m.File, campaign.EndedFirst)
		}
	}
	return run.result, errors.Join(err, run.finish())
}

type graphRun struct {
	*GraphJob
	c        *campaign.Campaign
	names    files.UniqueNames
	result   GraphResult
	gallery  gallery
	features report.Table
}

func (r *graphRun) add(m *Measured) error {
	base := filepath.Join(r.c.Dir, "graphs", r.names.Take(filepath.Base(m.File)))
	g := ProgramGraph{File: m.File, Stage: m.Stage, CSV: base + ".csv", JSON: base + ".json", States: len(m.states), Pairs: Pairs{m.Matrix, r.Threshold}}
	r.result.Programs = append(r.result.Programs, g)
	if err := errors.Join(files.Write(g.CSV, graph.Table(g.Pairs.List()).CSV()), g.writeJSON()); err != nil {
		return err
	}
	program := g.cells()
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
	if len(r.gallery.graphs) == 0 {
		return nil
	}
	var matrices []graph.Matrix
	for _, g := range r.result.Programs {
		matrices = append(matrices, g.Pairs.matrix)
	}
	r.result.Average = graph.Averages(matrices, r.Threshold)
	title := fmt.Sprintf("Mean interactions on instructions (n = %d)", len(r.gallery.graphs))
	return errors.Join(
		drawGraph(filepath.Join(r.c.Dir, "average"), title, graph.Mean(r.gallery.graphs), r.Passes, r.Threshold),
		r.c.WriteFiles("", []campaign.File{{Name: "average.csv", Content: graph.AverageTable(r.result.Average).CSV()}, {Name: "features.csv", Content: r.features.CSV()}}),
		files.Stream(filepath.Join(r.c.Dir, "dataset.csv"), r.writeDataset))
}

// writeDataset writes the pairs of all the programs as one table.
func (r *graphRun) writeDataset(w io.Writer) error {
	for i, g := range r.result.Programs {
		table := graph.Table(g.Pairs.List())
		table.Columns = append([]string{"file", "stage"}, table.Columns...)
		for k, row := range table.Rows {
			table.Rows[k] = append(g.cells(), row...)
		}
		rows := table.CSV()
		if i > 0 {
			_, rows, _ = bytes.Cut(rows, []byte("\n"))
		}
		if _, err := w.Write(rows); err != nil {
			return err
		}
	}
	return nil
}

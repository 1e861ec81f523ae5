package research

// This file writes graphs into the campaign's folder, as CSV, JSON, SVG and Graphviz.

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/report"
)

// graphPaths returns a path of its own, without an extension, for the graph of each program.
// They are all taken at once, so that none depends on which graphs a run has finished.
func (s *Survey) graphPaths(c *campaign.Campaign) (paths []string) {
	names := files.UniqueNames{}
	for _, program := range s.Programs.Usable {
		paths = append(paths, filepath.Join(c.Dir, "graphs", names.Take(filepath.Base(program.Path))))
	}
	return paths
}

func (g ProgramGraph) writeCSV() error { return files.Write(g.CSV, graph.Table(g.Pairs.List()).CSV()) }

func (g ProgramGraph) writeJSON() error {
	return files.WriteJSON(g.JSON, struct {
		Schema int `json:"schema"`
		ProgramGraph
	}{Schema: campaign.Schema, ProgramGraph: g})
}

// writeFigures writes a graph as a heat map and for Graphviz.
func writeFigures(base, title string, weights graph.Weights, passes catalog.Set, threshold float64) error {
	svg, err := weights.HeatMap(title, passes.Names()).SVG()
	if err != nil {
		return err
	}
	dot := weights.Network(title, passes.Names(), threshold).DOT()
	return errors.Join(files.Write(base+".svg", svg), files.Write(base+".dot", dot))
}

// programColumns tell the programs apart in a table that has several.
var programColumns = []string{"file", "stage"}

func (g ProgramGraph) programCells() []report.Cell {
	return []report.Cell{report.Text(g.File), report.Count(g.Stage)}
}

// writeAllPairs writes the pairs of all the programs as one table, with only one program's rows in memory at a time.
func (r GraphResult) writeAllPairs(w io.Writer) error {
	for i, g := range r.Programs {
		table := graph.Table(g.Pairs.List())
		table.Columns = slices.Concat(programColumns, table.Columns)
		for k, row := range table.Rows {
			table.Rows[k] = append(g.programCells(), row...)
		}
		rows := table.CSV()
		if i > 0 {
			_, rows, _ = bytes.Cut(rows, []byte("\n")) // without the header
		}
		if _, err := w.Write(rows); err != nil {
			return err
		}
	}
	return nil
}

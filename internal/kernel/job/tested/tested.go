// Package tested is the table with which a report of `kernel fuzz` leads: what was really tested of each template,
// be that directly or through launchers.
package tested

import (
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/report"
)

// A Row is about a kernel, or some instances of a template.
type Row struct {
	abi.Template
	Launchers []string
	// These have the symbols of the instances that some case has passed, and of the others.
	Tested, Untested []string
	Passed           int
	// Bounded counts those of the Buffers whose length is no guess, so that an overrun is seen.
	Buffers, Bounded int
	Lines            abi.Coverage
}

// NewRow returns that of a kernel whose arguments come from the contract, before any case has run.
func NewRow(k *abi.Kernel, contract *manifest.Contract) Row {
	row := Row{Template: k.Template(), Lines: abi.Coverage{}}
	for _, b := range contract.Buffers {
		if b.Object == 0 {
			continue
		}
		row.Buffers++
		if !b.Assumed || b.Tensor != nil {
			row.Bounded++
		}
	}
	return row
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Merge returns one row for each template. Its buffers are those of the row that has the most cases.
func Merge(rows []Row) (merged []Row) {
	mostPassed := map[abi.Template]int{}
	for _, row := range rows {
		i := slices.IndexFunc(merged, func(other Row) bool { return other.Template == row.Template })
		if i < 0 {
			i = len(merged)
			merged = append(merged, Row{Template: row.Template, Lines: abi.Coverage{}})
		}
		all := &merged[i]
		if row.Passed >= mostPassed[row.Template] {
			mostPassed[row.Template] = row.Passed
			all.Buffers = row.Buffers
			all.Bounded = row.Bounded
		}
		all.Passed += row.Passed
		all.Launchers = union(all.Launchers, row.Launchers)
		all.Tested = union(all.Tested, row.Tested)
		all.Untested = slices.DeleteFunc(union(all.Untested, row.Untested), func(symbol string) bool {
			return slices.Contains(all.Tested, symbol)
		})
		all.Lines.Merge(row.Lines)
	}
	return merged
}

// A Summary is a merged row, as JSON has it.
type Summary struct {
	Name            string   `json:"name"`
	File            string   `json:"file"`
	Launchers       []string `json:"launchers"`
	Instances       int      `json:"instances"`
	TestedInstances int      `json:"tested_instances"`
	Passed          int      `json:"passed"`
	Buffers         int      `json:"buffers"`
	BoundedBuffers  int      `json:"bounded_buffers"`
	Lines           int      `json:"lines"`
	NeverReached    []string `json:"never_reached"` // as "file:line"
}

// Summarise merges the rows.
func Summarise(rows []Row) []Summary {
	summaries := []Summary{}
	for _, row := range Merge(rows) {
		summaries = append(summaries, Summary{
			Name:            row.Name,
			File:            row.File,
			Launchers:       append([]string{}, row.Launchers...),
			Instances:       len(row.Tested) + len(row.Untested),
			TestedInstances: len(row.Tested),
			Passed:          row.Passed,
			Buffers:         row.Buffers,
			BoundedBuffers:  row.Bounded,
			Lines:           len(row.Lines),
			NeverReached:    row.Lines.NeverReached(),
		})
	}
	return summaries
}

// Table has a row for each summary.
func Table(summaries []Summary) report.Table {
	table := report.Table{Columns: []string{"kernel", "instances", "cases_passed", "real_bounds", "lines_reached"}}
	share := func(part, whole int) report.Cell { return report.Text(fmt.Sprintf("%d of %d", part, whole)) }
	for i, s := range summaries {
		name := s.Name
		isNamesake := func(other Summary) bool { return other.Name == s.Name }
		if slices.ContainsFunc(slices.Concat(summaries[:i], summaries[i+1:]), isNamesake) {
			name += " in " + s.File
		}
		reached := s.Lines - len(s.NeverReached)
		lines := share(reached, s.Lines).WithBar(float64(reached) / float64(max(1, s.Lines)))
		if s.Lines == 0 { // no instance was built, so they are not known
			lines = report.Text("none")
		}
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(name),
			share(s.TestedInstances, s.Instances),
			report.Count(s.Passed),
			share(s.BoundedBuffers, s.Buffers),
			lines,
		})
	}
	return table
}

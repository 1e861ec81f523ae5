package program

// This file sums up what a run has tested.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

// A Result sums up a run.
type Result struct {
	ExitStatus int    `json:"exit_status"`
	Output     string `json:"output,omitempty"` // the file that has it
	// Incomplete says why the run does not show the program to be clean, if it does not.
	Incomplete string         `json:"incomplete,omitempty"`
	Launches   int            `json:"launches"`
	Kernels    []KernelResult `json:"kernels"`
	// WasStopped is set if irsift ended the program, which so has no exit status of its own.
	WasStopped bool `json:"-"`
}

// A KernelResult is about one kernel, or all the instances of a template.
type KernelResult struct {
	Name         string   `json:"name"`
	File         string   `json:"file"`
	Instances    int      `json:"instances"`
	Launches     int      `json:"launches"`
	Lines        int      `json:"lines"`
	NeverReached []string `json:"never_reached"` // as "file:line"
	IsLibrarys   bool     `json:"library,omitempty"`
}

// A template is the kernels that share their source.
type template struct {
	file, name string
}

func templateOf(k abi.Kernel) template {
	name, _, _ := strings.Cut(k.Name, "<")
	return template{file: k.File, name: name}
}

// summarise fills in the kernels, and tells the campaign what was not tested.
func (r *run) summarise(result *Result, c *campaign.Campaign) {
	result.WasStopped = r.stopped != ""
	if result.Incomplete != "" {
		c.Skip("the whole program", result.Incomplete)
	}
	var order []template
	instances := map[template][]*kernel{}
	for _, k := range r.kernels {
		t := templateOf(k.Kernel)
		if k.launches > 0 {
			order = append(order, t)
			instances[t] = append(instances[t], k)
		}
	}
	result.Kernels = []KernelResult{}
	for i, t := range order {
		if slices.Index(order, t) == i {
			k := sumUp(t, instances[t], c)
			result.Launches += k.Launches
			result.Kernels = append(result.Kernels, k)
		}
	}
	skipped := map[string]bool{}
	skipOnce := func(what, reason string) {
		if !skipped[what] {
			skipped[what] = true
			c.Skip(what, reason)
		}
	}
	for _, m := range r.modules {
		for _, flag := range m.image.Source.UnsupportedSwitches() {
			skipOnce("the flag "+flag.Name, flag.Instead)
		}
		for _, k := range m.code.Kernels {
			k.File = m.code.Path(k.File)
			if t := templateOf(k); instances[t] == nil && !m.code.IsLibrarys(k) {
				skipOnce(t.name, "no launch of it ran")
			}
		}
	}
}

func sumUp(t template, instances []*kernel, c *campaign.Campaign) KernelResult {
	result := KernelResult{Name: t.name, File: t.file, IsLibrarys: instances[0].isLibrarys, NeverReached: []string{}}
	symbols := map[string]bool{}
	reached := map[abi.Frame]bool{}
	for _, k := range instances {
		symbols[k.Symbol] = true
		result.Launches += k.launches
		if k.unexamined > 0 {
			c.SkipMany("a launch of "+t.name, "it read unwritten memory or an absent lane, "+
				"and was too long to run again with other garbage", k.unexamined)
		}
		isReached := func(edge int) bool { return edge < len(k.reached) && k.reached[edge] != 0 }
		for _, line := range k.Lines {
			place := abi.Frame{File: line.File, Line: line.Line}
			reached[place] = reached[place] || slices.ContainsFunc(line.Edges, isReached)
		}
	}
	result.Instances = len(symbols)
	result.Lines = len(reached)
	byPlace := func(a, b abi.Frame) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) }
	for _, place := range slices.SortedFunc(maps.Keys(reached), byPlace) {
		if !reached[place] {
			result.NeverReached = append(result.NeverReached, place.String())
		}
	}
	if len(result.NeverReached) > 0 && !result.IsLibrarys {
		c.Skip(fmt.Sprintf("lines of %s (%s)", t.name, explain.LineList(result.NeverReached)), "no launch reached them")
	}
	return result
}

// Table has a row for each kernel that was launched.
func (r Result) Table() report.Table {
	table := report.Table{Columns: []string{"kernel", "instances", "launches", "lines", "reached"}}
	for _, k := range r.Kernels {
		reached := k.Lines - len(k.NeverReached)
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(k.Name),
			report.Count(k.Instances),
			report.Count(k.Launches),
			report.Count(k.Lines),
			report.Count(reached).WithBar(float64(reached) / float64(max(1, k.Lines))),
		})
	}
	return table
}

// Sentence says how the run went.
func (r Result) Sentence() string {
	launches := fmt.Sprintf("%s of %s", prose.Plural(r.Launches, "launch"), prose.Plural(len(r.Kernels), "kernel"))
	if r.WasStopped {
		return "The program was stopped after " + launches + "."
	}
	return fmt.Sprintf("The program exited with status %d after %s.", r.ExitStatus, launches)
}

func (r Result) overview() (answer string, html []byte) {
	var body report.Body
	body.Heading("Kernels")
	body.Table(r.Table())
	return r.Sentence(), body.HTML()
}

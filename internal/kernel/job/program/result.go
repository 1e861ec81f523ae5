package program

// This file sums up what a run has tested.

import (
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/hosted"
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

// summarise fills in the kernels, and tells the campaign what was not tested.
func (r *run) summarise(result *Result, c *campaign.Campaign) {
	result.WasStopped = r.stopped != ""
	if result.Incomplete != "" {
		c.Skip("the whole program", result.Incomplete)
	}
	var order []abi.Template
	instances := map[abi.Template]hosted.Kernels{}
	for _, k := range r.kernels {
		t := k.Template()
		if r.counts[k].launches > 0 {
			order = append(order, t)
			instances[t] = append(instances[t], k)
		}
	}
	result.Kernels = []KernelResult{}
	for i, t := range order {
		if slices.Index(order, t) == i {
			k := r.sumUp(t, instances[t], c)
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
			if t := k.Template(); instances[t] == nil && !m.code.IsLibrarys(k) {
				skipOnce(t.Name, "no launch of it ran")
			}
		}
	}
}

func (r *run) sumUp(t abi.Template, instances hosted.Kernels, c *campaign.Campaign) KernelResult {
	result := KernelResult{Name: t.Name, File: t.File, IsLibrarys: instances[0].IsLibrarys}
	symbols := map[string]bool{}
	reached := abi.Coverage{}
	for _, k := range instances {
		symbols[k.Symbol] = true
		counts := r.counts[k]
		result.Launches += counts.launches
		if counts.unexamined > 0 {
			c.SkipMany("a launch of "+t.Name, "it read unwritten memory or an absent lane, "+
				"and was too long to run again with other garbage", counts.unexamined)
		}
		reached.Add(&k.Kernel, func(edge int) bool { return edge < len(counts.reached) && counts.reached[edge] != 0 })
	}
	result.Instances = len(symbols)
	result.Lines = len(reached)
	result.NeverReached = reached.NeverReached()
	if len(result.NeverReached) > 0 && !result.IsLibrarys {
		c.Skip(fmt.Sprintf("lines of %s (%s)", t.Name, explain.LineList(result.NeverReached)), "no launch reached them")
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

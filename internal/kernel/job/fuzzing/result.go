package fuzzing

import (
	"cmp"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/launchers"
	"github.com/irsift/irsift/internal/kernel/job/tested"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

// A Result sums up a campaign.
type Result struct {
	Cases          int            `json:"cases"`
	Decided        int            `json:"judged"`   // the test cases that were not skipped
	Finished       int            `json:"finished"` // those that ran to their end
	CasesPerSecond float64        `json:"cases_per_second"`
	Corpus         int            `json:"corpus"`   // in test cases
	Coverage       int            `json:"coverage"` // in features
	Headers        string         `json:"headers"`
	Backend        module.Backend `json:"device"`
	GPU            *cuda.Info     `json:"gpu,omitempty"`
	// Templates has all that was tested, Kernels only those that were fuzzed by themselves.
	Templates []tested.Summary   `json:"tested"`
	Kernels   []KernelResult     `json:"kernels"`
	Launchers []launchers.Result `json:"launchers"`
}

// Tested reports whether the campaign could test anything at all.
func (r Result) Tested() bool { return r.Finished > 0 }

// Architectures returns those that the code was compiled for.
func (r Result) Architectures() (names []string) {
	for _, k := range r.Kernels {
		names = append(names, k.Arch)
	}
	for _, l := range r.Launchers {
		names = append(names, l.Arch)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasDrafts reports whether the manifest of any kernel or launcher was a guess.
func (r Result) HasDrafts() bool {
	return slices.ContainsFunc(r.Kernels, func(k KernelResult) bool { return k.Drafted }) ||
		slices.ContainsFunc(r.Launchers, func(l launchers.Result) bool { return l.Drafted })
}

// A KernelResult says how far one kernel was tested.
type KernelResult struct {
	Name      string `json:"name"`
	File      string `json:"file"`
	Arch      string `json:"arch"`
	Drafted   bool   `json:"drafted"` // whether its manifest was a guess
	Cases     int    `json:"cases"`
	Finished  int    `json:"finished"` // the test cases that ran to their end
	Undecided int    `json:"undecided"`
	Sampled   int    `json:"sampled"` // those whose grid was too large to run in full
	Corpus    int    `json:"corpus"`
	Coverage  int    `json:"coverage"`
	Lines     int    `json:"lines"`
	// NeverReached has the lines that no finished test case ran, as "file:line".
	NeverReached    []string `json:"never_reached"`
	PartlyUnwritten []string `json:"partly_unwritten"`
	// PlainLaunches counts the test cases that the resident harness on a GPU could not hold.
	PlainLaunches map[device.PlainReason]int `json:"plain_launches,omitempty"`
	// Compared is about the test cases whose outputs on a GPU were compared with the CPU's.
	Compared fuzz.Comparison `json:"compared_with_cpu,omitzero"`
}

func (co *coordinator) result() Result {
	selection := co.job.Selection
	result := Result{
		Headers:   selection.Toolkit.String(),
		Backend:   selection.Backend,
		GPU:       selection.GPU,
		Templates: tested.Summarise(co.tested()),
		Kernels:   []KernelResult{},
		Launchers: append([]launchers.Result{}, co.launchers.Results()...),
	}
	for _, l := range result.Launchers {
		result.Decided += max(0, l.Cases-l.Undecided)
		result.Finished += l.Passed
	}
	for _, t := range co.trackers {
		k := t.result()
		result.Kernels = append(result.Kernels, k)
		result.Decided += max(0, k.Cases-k.Undecided)
		result.Finished += k.Finished
	}
	sum := co.totals()
	result.Cases = sum.cases
	result.Corpus = sum.corpus
	result.Coverage = sum.coverage
	seconds := cmp.Or(co.campaign.Elapsed().Seconds(), 1)
	result.CasesPerSecond = math.Round(float64(result.Cases) / seconds)
	return result
}

func (co *coordinator) tested() []tested.Row {
	rows := co.launchers.Tested()
	for _, t := range co.trackers {
		row := tested.NewRow(&t.Kernel, t.Contract)
		row.Passed = t.finished
		row.Lines = t.coverage()
		if t.finished > 0 {
			row.Tested = []string{t.Kernel.Symbol}
		} else {
			row.Untested = []string{t.Kernel.Symbol}
		}
		rows = append(rows, row)
	}
	return rows
}

func (t *tracker) result() KernelResult {
	result := KernelResult{
		Name:            t.Kernel.Name,
		File:            t.File.Path,
		Arch:            t.File.Arch,
		Drafted:         t.Spec.Guessed,
		Cases:           t.cases,
		Finished:        t.finished,
		Sampled:         t.sampled,
		Corpus:          len(t.corpus),
		Coverage:        abi.CountFeatures(t.seen),
		Lines:           len(t.Kernel.Lines),
		NeverReached:    t.coverage().NeverReached(),
		PartlyUnwritten: append([]string{}, t.unwritten...),
		PlainLaunches:   t.plainLaunches,
		Compared:        t.compared,
	}
	for _, count := range t.undecided {
		result.Undecided += count
	}
	return result
}

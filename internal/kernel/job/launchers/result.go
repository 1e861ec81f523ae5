package launchers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/job/tested"
	"github.com/irsift/irsift/internal/kernel/launcher"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

// This file sums up what was tested, and says what was not.

// A Result says how far one launcher was tested.
type Result struct {
	Name    string `json:"name"`
	File    string `json:"file"`
	Arch    string `json:"arch"`
	Drafted bool   `json:"drafted"` // whether its manifest was a guess
	Counts
	Undecided int `json:"undecided"`
	Corpus    int `json:"corpus"`
	Coverage  int `json:"coverage"` // in features
}

// Results has one for each launcher.
func (r *Run) Results() (results []Result) {
	for i := 0; r != nil && i < len(r.trackers); i++ {
		t := r.trackers[i]
		result := Result{Name: t.Function.Name, File: t.Function.File, Arch: r.Files[0].Arch, Counts: t.Counts}
		result.Drafted = t.Spec.Guessed && !t.Function.TakesTensors // since a tensor has its own bounds
		result.Corpus = len(t.corpus)
		result.Coverage = len(t.seen)
		for _, count := range t.undecided {
			result.Undecided += count
		}
		results = append(results, result)
	}
	return results
}

// Tested has what each launcher has done for each template that it may launch.
func (r *Run) Tested() (rows []tested.Row) {
	for i := 0; r != nil && i < len(r.trackers); i++ {
		t := r.trackers[i]
		for _, k := range t.kernels {
			row := tested.NewRow(&k, t.Contract)
			row.Launchers = []string{t.Function.Name}
			row.Untested = []string{k.Symbol}
			rows = append(rows, row)
		}
		edges := map[int]map[int]bool{} // by kernel
		for _, feature := range t.seen {
			if edges[feature.Kernel()] == nil {
				edges[feature.Kernel()] = map[int]bool{}
			}
			edges[feature.Kernel()][feature.Edge()] = true
		}
		for i, k := range r.Kernels {
			own := edges[i+1]
			mayLaunch := slices.ContainsFunc(t.kernels, func(other abi.Kernel) bool { return other.Symbol == k.Symbol })
			if k.IsLibrarys || own == nil && !mayLaunch {
				continue
			}
			row := tested.NewRow(&k.Kernel, t.Contract)
			row.Launchers = []string{t.Function.Name}
			row.Passed = t.launched[i+1]
			row.Lines.Add(&k.Kernel, func(edge int) bool { return own[edge] })
			if own != nil {
				row.Tested = []string{k.Symbol}
			}
			rows = append(rows, row)
		}
	}
	return rows
}

const (
	neverLaunchedReason = "no call that passed launched it; fuzz for longer, or describe the arguments in a manifest"
	instancesReason     = "no call that passed launched them; fuzz for longer"
	unreachedReason     = "no call that passed reached them; fuzz for longer, or describe the arguments in a manifest"
)

func (r *Run) skipUntested(ctx context.Context) error {
	c := r.campaign
	for _, t := range r.trackers {
		if err := r.skipIfNonePassed(ctx, t); err != nil {
			return err
		}
	}
	for _, row := range tested.Merge(r.Tested()) {
		unreached := row.Lines.NeverReached()
		switch {
		case len(row.Tested) == 0:
			c.Skip(row.Name, neverLaunchedReason)
			continue
		case len(unreached) > 0:
			c.Skip(fmt.Sprintf("lines of %s (%s)", row.Name, explain.LineList(unreached)), unreachedReason)
		}
		if len(row.Untested) > 0 {
			c.Skip(prose.Plural(len(row.Untested), "instance")+" of "+row.Name, instancesReason)
		}
	}
	for _, t := range r.trackers {
		name := t.Function.Name
		tested.SkipGuessedLengths(c, name, t.Contract, t.Canonical)
		for _, reason := range slices.Sorted(maps.Keys(t.undecided)) {
			c.SkipMany("a case of "+name, reason, t.undecided[reason])
		}
		if t.sampled > 0 {
			c.SkipMany("part of a case of "+name, tested.SampledReason, t.sampled)
		}
	}
	return nil
}

func (r *Run) skipIfNonePassed(ctx context.Context, t *tracker) error {
	what := "the launcher " + t.Function.Name
	if t.Cases == 0 {
		r.campaign.Skip(what, campaign.EndedFirst)
	}
	if t.Cases == 0 || t.Passed > 0 {
		return nil
	}
	driver, err := launcher.NewDriver(r.session, &r.Code, nil)
	if err != nil {
		return err
	}
	rejection, err := t.LastRejection(ctx, driver, t.corpus)
	reason := "no call passed; fix its failures, or describe its arguments in a manifest"
	if rejection != "" {
		reason = "no call passed, and the furthest was rejected: " +
			strings.Trim(rejection, ", .") + "; describe its arguments in a manifest"
	}
	r.campaign.Skip(what, reason)
	return err
}

// Failing counts the distinct failures so far.
func (r *Run) Failing() (count int) {
	for i := 0; r != nil && i < len(r.trackers); i++ {
		count += len(r.trackers[i].known.Settled)
	}
	return count
}

// Table has a row for each launcher.
func Table(results []Result) report.Table {
	table := report.Table{Columns: []string{"launcher", "cases", "passed", "rejected", "corpus"}}
	for _, r := range results {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(r.Name), report.Count(r.Cases), report.Count(r.Passed), report.Count(r.Rejected),
			report.Count(r.Corpus),
		})
	}
	return table
}

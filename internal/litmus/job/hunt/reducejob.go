package hunt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
)

// A ReduceJob does for one program of the user's what a hunt does for its hits.
type ReduceJob struct {
	Name    string      `json:"-"`
	Program string      `json:"program"`
	Route   lower.Route `json:"route"`
}

// A Reduction is what came of it.
type Reduction struct {
	Tested bool `json:"-"`
	Fails  bool `json:"-"`
	// Lines and ReducedLines are the lengths of the program and of its reproducer, if it fails.
	Lines        int `json:"lines"`
	ReducedLines int `json:"reduced_lines"`
}

// firstFailureTask is a unit of its own, so that a failure is kept if its reduction is cut short.
var firstFailureTask = campaign.NewTask("litmus.first-failure", firstFailure)

// firstFailure returns what came of the program on each route, up to the first on which it fails.
func firstFailure(ctx context.Context, env *campaign.Env, job ReduceJob) (results []result, err error) {
	e, err := newExaminer(ctx, env.Session, checker.DefaultBudget)
	if err != nil {
		return nil, err
	}
	tidied, unoptimised := job.Route, job.Route
	tidied.Passes = slices.Concat(lower.Tidying, job.Route.Passes)
	unoptimised.Optimiser = nil
	for _, route := range []Route{{job.Route, true}, {tidied, true}, {unoptimised, true}} {
		verdicts, err := e.examine(ctx, route, []byte(job.Program))
		if err != nil {
			return nil, err
		}
		results = append(results, verdicts[0].result(route))
		if verdicts[0].failure != nil {
			break
		}
	}
	return results, nil
}

var minimiseTask = campaign.NewTask("litmus.minimise", defectOf)

func defectOf(ctx context.Context, env *campaign.Env, h hit) (*defect, error) {
	e, err := newExaminer(ctx, env.Session, checker.DefaultBudget)
	if err != nil {
		return nil, err
	}
	return e.minimise(ctx, h)
}

// Settings returns what the result depends on.
func (j *ReduceJob) Settings() []campaign.Setting {
	return []campaign.Setting{
		{Name: "the program", Value: cache.Hash([]byte(j.Program))[:12]},
		{Name: "--pipeline", Value: j.Route.Passes.String()}, {Name: "--optimiser", Value: j.Route.Optimiser.String()},
	}
}

// Run reports the first failure that the program shows, if any.
func (j *ReduceJob) Run(ctx context.Context, c *campaign.Campaign) (r Reduction, err error) {
	c.Show(0, "reducing")
	r.Lines = strings.Count(strings.TrimSpace(j.Program), "\n") + 1
	var failing *hit
	err = campaign.Round(ctx, c, firstFailureTask, []ReduceJob{*j}, func(_ int, results []result) error {
		var doubts []string
		for _, result := range results {
			failing = result.Hit
			r.Tested = r.Tested || failing != nil || result.Checked && !result.Stopped
			if failing == nil && result.Doubt != "" && !slices.Contains(doubts, result.Doubt) {
				doubts = append(doubts, result.Doubt)
				c.Skip(j.Name, result.Doubt)
			}
		}
		return nil
	})
	if failing == nil {
		return r, err
	}
	r.Fails = true
	d, cut := minimise(ctx, c, *failing)
	switch {
	case d != nil:
		r.ReducedLines = strings.Count(d.Program, "\n")
		return r, cmp.Or(d.report(c), failing.Failure.withdrawUnreduced(c), cut)
	case cut == nil:
		return r, failing.reportUnreduced(ctx, c, notRepeated)
	default:
		return r, cmp.Or(failing.reportUnreduced(ctx, c, endedFirst), cut)
	}
}

func minimise(ctx context.Context, c *campaign.Campaign, failing hit) (reduced *defect, err error) {
	err = campaign.Round(ctx, c, minimiseTask, []hit{failing}, func(_ int, d *defect) error {
		reduced = d
		return nil
	})
	return reduced, err
}

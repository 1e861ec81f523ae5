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
	// Lines and ReducedLines are the lengths of the program and of its reproducer, if it fails.
	Lines        int `json:"lines"`
	ReducedLines int `json:"reduced_lines"`
}

type reduced struct {
	result
	Defect *defect `json:"defect"`
}

var reduceTask = campaign.NewTask("litmus.reduce", func(ctx context.Context, env *campaign.Env, job ReduceJob) (out reduced, err error) {
	e, err := newExaminer(ctx, env.Session, checker.DefaultBudget)
	if err != nil {
		return out, err
	}
	tidied, unoptimised := job.Route, job.Route
	tidied.Passes, unoptimised.Optimiser = slices.Concat(lower.Tidying, job.Route.Passes), nil
	for _, route := range []Route{{job.Route, true}, {tidied, true}, {unoptimised, true}} {
		verdicts, err := e.examine(ctx, route, []byte(job.Program))
		if err != nil {
			return out, err
		}
		v := verdicts[0]
		if out.Checked, out.Doubt = out.Checked || v.isCorrect() && v.ir() != nil, cmp.Or(out.Doubt, v.doubt); v.failure != nil {
			out.Defect, err = e.minimise(ctx, hit{v.judge.Generic, route.upTo(v.failure.Stage), *v.failure})
			out.Checked, out.Doubt = out.Defect != nil, "it failed once, and not again"
			return out, err
		}
	}
	return out, nil
})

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
	err = campaign.Round(ctx, c, reduceTask, []ReduceJob{*j}, func(_ int, out reduced) error {
		if r.Tested = out.Checked; out.Defect == nil {
			if out.Doubt != "" {
				c.Skip(j.Name, out.Doubt)
			}
			return nil
		}
		r.ReducedLines = strings.Count(out.Defect.Program, "\n")
		return out.Defect.report(c)
	})
	return r, err
}

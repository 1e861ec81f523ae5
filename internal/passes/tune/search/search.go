// Package search finds, for each file, the Configs that make it smaller than clang -Oz does.
//
// The search is hill climbing over edits to clang's own pipeline, which starts with seed edits that helped other
// programs. It has three steps. NewPlan chooses the passes that are safe for a file. Run searches in workers, on
// estimated sizes. Select prunes the best of what that found, and builds it with the real tools.
//
// Only research.go knows of the research code, whose methods --method also offers.
package search

import (
	"context"
	"errors"
	"sort"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// The methods that edit clang's pipeline. The research methods order passes from nothing.
const (
	Auto      = "auto"
	HillClimb = "hill-climb" // without the portfolio's seed edits
)

// EditsPipeline reports whether a method edits clang's pipeline.
func EditsPipeline(method string) bool { return method == Auto || method == HillClimb }

// Options are the same for each file's search.
type Options struct {
	Method  string
	Budget  int // evaluations for each file
	Passes  []catalog.Tunable
	Allowed []string // passes that the user added to those, and so wants tried first
	Named   []string // all passes that the user named, with --allow or --passes
	Denied  catalog.Denied
	Seeds   Seeds // from the portfolio
	// Earlier has the entries of the tuning that is to be replaced.
	Earlier []launcher.Entry
	// HasCheck is set if a check will test the results, so that what Earlier says of tests does not count.
	HasCheck bool
}

// A Step is a new best of a search.
type Step struct {
	Evaluations int `json:"evaluations"` // spent so far, this one included
	Cost        int `json:"cost"`        // as estimated
	config.Config
}

// A proposal is a step, and the edits that give its Config.
type proposal struct {
	Step
	Edits config.Edits `json:"edits"` // nil for a research method
}

// A Result is how far one file's search has come.
type Result struct {
	Evaluations int
	CPU         time.Duration // of the search, and of measuring a graph for it

	steps     []Step     // without their Configs; the first is the baseline
	proposals []proposal // the last few steps, the best first
	crashes   []config.Config
	problem   string // why there was no search
}

// RatioAfter returns the estimated size after so many evaluations, as a share of the baseline.
func (r Result) RatioAfter(evaluations int) float64 {
	if len(r.steps) == 0 {
		return 1
	}
	reached := sort.Search(len(r.steps), func(i int) bool { return r.steps[i].Evaluations > evaluations })
	return float64(r.steps[reached-1].Cost) / float64(r.steps[0].Cost)
}

// Run searches until the budget or the campaign's time is spent, and returns a result for each plan.
// It calls observe whenever a file's search has come further.
func Run(
	ctx context.Context, c *campaign.Campaign, options Options, plans []Plan, observe func(plan int, soFar Result),
) ([]Result, error) {
	s := scheduler{campaign: c, options: options, observe: observe}
	for i, plan := range plans {
		plan.skipForbidden(c, options.Named)
		s.searches = append(s.searches, &fileSearch{Plan: plan, index: i, ended: !plan.canSearch(options.Method)})
	}
	err := s.prepareGuides(ctx)
	if err == nil {
		err = s.run(ctx)
	}
	if err != nil && !errors.Is(err, campaign.ErrTimeUp) {
		return nil, err
	}
	var results []Result
	for _, f := range s.searches {
		if f.last.Used == 0 && !f.ended {
			c.Skip("the search of "+f.File.Path, campaign.EndedFirst)
		}
		results = append(results, f.result())
	}
	return results, nil
}

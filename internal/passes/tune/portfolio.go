package tune

import (
	"bytes"
	"context"
	_ "embed" // the built-in portfolio
	"encoding/json"
	"fmt"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune/climb"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
)

// PortfolioVersion is that of a portfolio's format.
const PortfolioVersion = 1

// A Portfolio is what auto has learnt from other programs.
type Portfolio struct {
	Version int           `json:"version"`
	Bytes   climb.Opening `json:"bytes,omitempty"` // for size and text
	IR      climb.Opening `json:"ir,omitempty"`
}

func (p *Portfolio) openingFor(objective Objective) *climb.Opening {
	if objective == IR {
		return &p.IR
	}
	return &p.Bytes
}

// `make portfolio` rebuilds it.
//
//go:embed portfolio.json
var builtinPortfolio []byte

// PortfolioKind is the kind of a stored portfolio.
var PortfolioKind = files.Kind{Name: "a portfolio", Matches: func(content []byte) bool {
	var p Portfolio
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	return decoder.Decode(&p) == nil && p.Version == PortfolioVersion
}}

// ReadPortfolio reads a portfolio, or for the empty path the built-in one.
func ReadPortfolio(path string) (p Portfolio, err error) {
	if path == "" {
		err = files.DecodeVersioned("the built-in portfolio", builtinPortfolio, PortfolioVersion, &p)
	} else {
		err = files.ReadVersioned(path, PortfolioVersion, &p)
	}
	return p, err
}

// A PortfolioJob learns from the winners of a tuning what to try first on other files.
// Of the Job it uses the units, the objective, the passes, the output and, for its winners, the earlier tuning.
// It replaces the objective's part of the portfolio, and keeps the other.
type PortfolioJob struct{ Job }

// A PortfolioResult describes a new portfolio.
type PortfolioResult struct {
	Portfolio string `json:"portfolio"` // its path; empty if the campaign ended first
	Winners   int    `json:"winners"`
	Opening   int    `json:"opening"` // evaluations
	// Ratio is what the opening leaves of the files that it was learnt on, as a geometric mean. Others gain less.
	Ratio *float64 `json:"ratio"`
}

// A trying is the unit of work that evaluates one recipe.
type trying struct {
	Subject subject       `json:"subject"`
	Edits   config.Recipe `json:"edits"`
}

var runTrying = campaign.NewTask("passes.tune.try", func(ctx context.Context, env *campaign.Env, unit trying) (int, error) {
	m, err := unit.Subject.open(ctx, env)
	if errs.IsInput(err) {
		return search.Failed, nil
	} else if err != nil {
		return 0, err
	}
	return m.cost(ctx, m.space.Fit(unit.Edits))
})

// Run learns, and writes the portfolio.
func (j *PortfolioJob) Run(ctx context.Context, c *campaign.Campaign) (result PortfolioResult, err error) {
	r := &run{Job: &j.Job, c: c}
	j.Units.SkipUnusable(c)
	if err := r.prepare(); err != nil {
		return result, err
	}
	for _, f := range r.files {
		f.executed = launcher.AllFunctions // none of this code is kept, and other files will have tests
	}
	if err := r.choosePasses(); err != nil {
		return result, err
	}
	var winners []config.Recipe
	for _, entry := range j.Earlier {
		if len(entry.Edits) > 0 {
			winners = append(winners, entry.Edits)
		}
	}
	done := 0
	sweep := func(recipes []config.Recipe) ([]int, error) {
		units := make([]trying, len(recipes))
		costs := make([]int, len(recipes))
		for i, edits := range recipes {
			units[i] = trying{r.files[i].plan.Subject, edits}
		}
		done++
		c.Show(min(1, float64(done)/float64(j.Budget)), fmt.Sprint(done, " evaluations of each file"))
		return costs, campaign.Round(ctx, c, runTrying, units, func(i, cost int) error { costs[i] = cost; return nil })
	}
	opening, ratios, err := climb.LearnOpening(winners, len(r.files), j.Budget, sweep)
	if err != nil {
		return result, err
	}
	*j.Portfolio.openingFor(j.Objective) = opening
	if err := files.WriteJSON(j.Output, j.Portfolio); err != nil {
		return result, errs.Inputf("cannot write the portfolio: %w; resume with --campaign-dir %s and another --output", err, c.Dir)
	}
	return PortfolioResult{j.Output, len(winners), len(opening), report.Finite(stats.GeometricMean(ratios))}, nil
}

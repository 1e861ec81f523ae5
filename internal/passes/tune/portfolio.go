package tune

// This file has the portfolio of seed edits, and the job that learns one from tunings.

import (
	"bytes"
	"context"
	_ "embed" // for go:embed
	"encoding/json"
	"fmt"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
	"github.com/irsift/irsift/internal/toolchain"
)

// PortfolioVersion is that of a portfolio's format.
const PortfolioVersion = 1

// A Portfolio has the seed edits of the method auto, which were learnt on other programs.
type Portfolio struct {
	Version int          `json:"version"`
	Bytes   search.Seeds `json:"bytes,omitempty"` // for size and text
	IR      search.Seeds `json:"ir,omitempty"`
}

func (p *Portfolio) seedsFor(objective evaluate.Objective) *search.Seeds {
	if objective == evaluate.IR {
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

// PortfolioOptions are the flags of `passes portfolio`, as the user gave them.
type PortfolioOptions struct {
	Inputs
	From      []string // tunings
	Budget    int
	Portfolio string // whose seed edits for the other kind of objective are kept
	Output    string
}

// A PortfolioRequest is options that are valid, and the files that they name.
type PortfolioRequest struct {
	options   PortfolioOptions
	corpus    input.Corpus
	objective evaluate.Objective
	tuned     []config.Edits // of each file of the tunings that has some
	base      Portfolio
}

// Validate rejects bad flags and files. It needs no toolchain.
func (o PortfolioOptions) Validate() (r PortfolioRequest, err error) {
	r.options = o
	for _, path := range o.From {
		tuning, err := launcher.Read(path)
		if err != nil {
			return r, err
		}
		for _, entry := range tuning.Units {
			if len(entry.Edits) > 0 {
				r.tuned = append(r.tuned, entry.Edits)
			}
		}
	}
	if len(r.tuned) == 0 {
		return r, errs.Inputf("the tunings have no edits to learn from; `irsift passes tune` finds some")
	}
	r.base, err = ReadPortfolio(o.Portfolio)
	if err != nil {
		return r, err
	}
	r.corpus, r.objective, err = o.resolve()
	return r, err
}

// Load resolves the passes, and compiles the files.
func (r PortfolioRequest) Load(ctx context.Context, host *toolchain.Host, jobs int) (*PortfolioJob, error) {
	passes, _, err := search.ResolvePasses(ctx, host, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	loaded, err := project.Load(ctx, host, jobs, r.corpus, r.objective)
	if err != nil {
		return nil, err
	}
	options := search.Options{Passes: passes, Budget: r.options.Budget}
	return &PortfolioJob{request: r, project: loaded, search: options}, nil
}

// A PortfolioJob learns from tuned files which edits to try first on others.
type PortfolioJob struct {
	request PortfolioRequest
	project project.Project
	search  search.Options
}

// A PortfolioResult describes a new portfolio.
type PortfolioResult struct {
	Portfolio  string `json:"portfolio"` // its path; empty if the campaign ended first
	TunedFiles int    `json:"winners"`   // whose edits it was learnt from
	SeedGroups int    `json:"opening"`   // each of which costs a search one evaluation
	// Ratio is what the seed edits leave of the files that they were learnt on, as a geometric mean. Others gain less.
	Ratio *float64 `json:"ratio"`
}

// Settings returns what the evaluations depend on.
func (j *PortfolioJob) Settings() []campaign.Setting { return settings(j.project, j.search) }

// Run learns the seed edits, and writes the portfolio.
func (j *PortfolioJob) Run(ctx context.Context, c *campaign.Campaign) (PortfolioResult, error) {
	loaded, err := j.project.Files(c)
	if err != nil {
		return PortfolioResult{}, err
	}
	var plans []search.Plan
	for _, file := range loaded {
		// None of this code is kept, and the files that get the seed edits will have tests of their own.
		plan, err := search.NewPlan(c.Blobs(), file, j.search, launcher.AllFunctions)
		if err != nil {
			return PortfolioResult{}, err
		}
		plans = append(plans, plan)
	}
	seeds, ratios, err := search.LearnSeeds(ctx, c, plans, j.request.tuned, j.search.Budget)
	if err != nil {
		return PortfolioResult{}, err
	}
	portfolio := j.request.base
	*portfolio.seedsFor(j.project.Objective) = seeds
	output := j.request.options.Output
	if err := files.WriteJSON(output, portfolio); err != nil {
		return PortfolioResult{}, withResumeAdvice(fmt.Errorf("cannot write the portfolio: %w", err), c)
	}
	return PortfolioResult{
		Portfolio:  output,
		TunedFiles: len(j.request.tuned),
		SeedGroups: len(seeds),
		Ratio:      report.Finite(stats.GeometricMean(ratios)),
	}, nil
}

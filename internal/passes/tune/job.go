// Package tune searches, for each file of a project, a pipeline that makes it smaller than clang -Oz does.
//
// A Job has four phases, each of which takes values and returns values:
//
//	load    package project compiles each file for its baseline
//	search  package search finds candidates, among the passes that the file's test coverage allows
//	verify  package verify tests the best candidates, and gives a verdict on each file
//	write   package launcher stores the verdicts as a tuning, which `irsift cc` then applies in a build
//
// What passes between them is a config.Config. Package compile carries one out, and package evaluate measures it.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/image"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/passes/tune/verify"
)

// A Job tunes some files. Request.Load makes one.
type Job struct {
	project project.Project
	search  search.Options
	check   string // a shell command, or ""
	output  string
	earlier launcher.Tuning
}

// Settings returns what the searches depend on.
func (j *Job) Settings() []campaign.Setting { return settings(j.project, j.search) }

func settings(p project.Project, options search.Options) []campaign.Setting {
	return append(p.Settings(),
		campaign.Setting{Name: "--objective", Value: string(p.Objective)},
		// Resuming without --check would restore the candidates that the check rejected.
		campaign.Setting{Name: "having a --check", Value: strconv.FormatBool(options.HasCheck)},
		campaign.Setting{Name: "--method", Value: options.Method},
		campaign.Setting{Name: "the set of passes", Value: catalog.Hash(options.Passes)},
	)
}

// Run tunes the files and writes the tuning. Interrupted, it writes none.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (result Result, err error) {
	loaded, err := j.project.Files(c)
	if err != nil {
		return Result{}, err
	}
	page := &overview{method: j.search.Method, searches: make([]search.Result, len(loaded))}
	c.Overview = page.render
	searchTime := c.TimeLimit() // --time limits nothing else
	c.Limit(0)

	var check *verify.Check
	if j.check != "" {
		check, err = verify.NewCheck(c, j.check, loaded, j.earlier)
		if err != nil {
			return Result{}, err
		}
		defer func() { err = errors.Join(err, check.Close()) }()
	}
	coverage, err := measureCoverage(ctx, c, check, loaded)
	if err != nil {
		return Result{}, err
	}

	plans, err := j.plan(c, loaded, coverage)
	if err != nil {
		return Result{}, err
	}
	c.Limit(searchTime)
	searches, err := search.Run(ctx, c, j.search, plans, page.observe)
	c.Limit(0)
	if err != nil {
		return Result{}, err
	}
	selections, err := search.Select(ctx, c, j.search, plans, searches)
	if err != nil {
		return Result{}, err
	}

	verdicts, err := verifyCandidates(ctx, c, check, loaded, coverage, selections)
	if err != nil {
		return Result{}, err
	}

	result = summarise(c.Host.Toolchain, j.project.Objective, searches, verdicts)
	page.result = new(result)
	result.Tuning, result.Hidden, err = j.write(c, verdicts)
	if err == nil && check != nil {
		err = check.KeepObjects(verdicts)
	}
	return result, err
}

// measureCoverage returns how much of each file its test runs. The check may be nil.
func measureCoverage(
	ctx context.Context, c *campaign.Campaign, check *verify.Check, loaded []*project.File,
) ([]verify.Coverage, error) {
	if check == nil {
		return verify.SelfTest(ctx, c, loaded)
	}
	return check.MeasureCoverage(ctx)
}

// plan gives each file the passes that are safe with its coverage.
func (j *Job) plan(c *campaign.Campaign, loaded []*project.File, coverage []verify.Coverage) ([]search.Plan, error) {
	var plans []search.Plan
	for i, file := range loaded {
		plan, err := search.NewPlan(c.Blobs(), file, j.search, coverage[i].Executed)
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

// verifyCandidates tests each file's candidates, and reports what fails or stays untested. The check may be nil.
func verifyCandidates(
	ctx context.Context, c *campaign.Campaign, check *verify.Check,
	loaded []*project.File, coverage []verify.Coverage, selections []search.Selection,
) (verdicts []verify.Verdict, err error) {
	for i, file := range loaded {
		verdicts = append(verdicts, verify.Untested(file, coverage[i], selections[i].Candidates))
	}
	if check != nil {
		verdicts, err = check.Verify(ctx, verdicts)
		if err != nil {
			return nil, err
		}
	}
	verdicts, err = verify.RunPrograms(ctx, c, verdicts)
	if err != nil {
		return nil, err
	}
	if err := verify.ReportCrashes(ctx, c, loaded, selections); err != nil {
		return nil, err
	}
	verify.SkipUntested(c, verdicts, check != nil)
	return verdicts, nil
}

// write returns the path of the tuning, or "" if no launcher could compile any of the files.
// The tuning is hidden if, for some file, the launcher would not find it by itself.
func (j *Job) write(c *campaign.Campaign, verdicts []verify.Verdict) (path string, hidden bool, err error) {
	var entries []launcher.Entry
	for _, v := range verdicts {
		if v.File.HasEntry() {
			entries = append(entries, v.Entry())
		}
	}
	if len(entries) == 0 {
		return "", false, nil
	}
	if err := launcher.Write(j.output, launcher.Tuning{Units: entries}); err != nil {
		return "", false, withResumeAdvice(fmt.Errorf("%w: %w", image.ErrCannotWrite, err), c)
	}
	hidden = slices.ContainsFunc(verdicts, func(v verify.Verdict) bool {
		return v.File.HasEntry() && !launcher.Finds(j.output, v.File.Entry.File, v.File.Source.Command.Dir)
	})
	return j.output, hidden, nil
}

// withResumeAdvice is for an error in writing the result of a finished search.
func withResumeAdvice(err error, c *campaign.Campaign) error {
	return errs.Inputf("%w; resume with --campaign-dir %s and another --output", err, c.Dir)
}

// Package verify tests tuned code, by differential testing against plain -Oz.
//
// The test is the user's Check, which builds through the launcher. Without one it is a whole program's own run.
// Before the search, Check.MeasureCoverage or SelfTest learns how much of each file the test runs, which decides
// the passes that the file may get. After it, Check.Verify and RunPrograms test the best candidates. One that fails
// is dropped, and its pipeline is reduced to blame a pass.
package verify

import (
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/prose"
)

// Coverage is how much of a file its test runs.
type Coverage struct {
	Executed   launcher.Coverage // empty for none of it
	NotEntered []string          // functions, where the probes could tell
	// WhyUnverified says what keeps the test from verifying the file, if anything is known to.
	WhyUnverified string
}

// A Verdict is what testing has made of one file's candidates.
type Verdict struct {
	File *project.File
	Coverage
	Candidates []search.Candidate // that are left, the best first
	Verified   bool               // whether a test has passed with the best
	Dropped    bool               // whether one misbehaved
	Objects    []string           // that the build makes of the file; a check may find more than File has
}

// Untested returns the verdict on candidates that no test has run yet.
func Untested(file *project.File, coverage Coverage, candidates []search.Candidate) Verdict {
	return Verdict{File: file, Coverage: coverage, Candidates: candidates, Objects: file.Objects}
}

// Tuned reports whether the build is to use the best candidate.
func (v Verdict) Tuned() bool { return len(v.Candidates) > 0 && !v.File.KeepsOwnFlags(v.Best().Cost) }

// Best returns the best candidate that is left. There must be one.
func (v Verdict) Best() search.Candidate { return v.Candidates[0] }

// Config returns how the launcher is to compile the file.
func (v Verdict) Config() config.Config {
	if !v.Tuned() {
		return config.Config{}
	}
	return v.Best().Config
}

// Entry returns the file's entry for the tuning.
func (v Verdict) Entry() launcher.Entry { return v.entryWith(v.Config()) }

func (v Verdict) entryWith(cfg config.Config) launcher.Entry {
	e := v.File.Entry
	e.SetConfig(cfg)
	e.Baseline = v.File.Baseline.Cost
	e.Best = e.Baseline
	if len(v.Candidates) > 0 && cfg == v.Best().Config {
		e.Best = v.Best().Cost
		e.Edits = v.Best().Edits
		e.Verified = v.Verified
	}
	if e.Verified {
		e.Executed = v.Executed
	}
	e.OwnFlags = cfg.IsBaseline() && v.File.KeepsOwnFlags(e.Best)
	return e
}

func (v *Verdict) dropBest() {
	v.Candidates = v.Candidates[1:]
	v.Dropped = true
}

// dropUntested drops all candidates of a file that got experimental passes for a test that then did not verify it.
func (v *Verdict) dropUntested(c *campaign.Campaign) {
	if v.Tuned() && !v.Verified && v.File.Restriction(v.Executed) == "" {
		v.Candidates = nil
		v.Dropped = true
		c.Skip("a pipeline for "+v.File.Path, "it may have experimental passes, and "+v.WhyUnverified)
	}
}

// SkipUntested counts as skipped the tuned code that no test has run.
func SkipUntested(c *campaign.Campaign, verdicts []Verdict, hasCheck bool) {
	for _, v := range verdicts {
		switch {
		case !v.Tuned():
		case !v.Verified:
			c.Skip("testing the tuned code of "+v.File.Path, v.WhyUnverified+"; give a --check that runs it")
		case hasCheck && v.Executed == launcher.SomeFunctions:
			c.Skip("testing part of "+v.File.Path, "the check does not run "+describeFunctions(v.NotEntered))
		}
	}
}

func describeFunctions(names []string) string {
	switch len(names) {
	case 0:
		return "all its functions"
	case 1:
		return names[0]
	}
	return names[0] + ", nor " + prose.Plural(len(names)-1, "other function")
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// Package tune searches, for each file of a project, a pipeline that makes it smaller than clang -Oz does.
//
// Searches run in workers. A winner then takes the launcher's route through the real
// tools, and is run, under the user's check or as a program of its own.
package tune

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/prose"
)

// A Job tunes some files.
type Job struct {
	Units     Units
	Objective Objective
	Method    string
	Passes    []catalog.Tunable
	Allowed   []string // passes that the user added to the set, and so wants tried
	Named     []string // all that the user named, with --allow or --passes
	Portfolio Portfolio
	Budget    int    // evaluations for each file
	Check     string // a shell command, or ""
	Output    string
	Earlier   []launcher.Entry // that it holds
}

// Settings returns what the searches depend on.
func (j *Job) Settings() []campaign.Setting {
	var names []string
	for _, pass := range j.Passes {
		names = append(names, pass.Pipeline)
	}
	return append(j.Units.Settings(hashUnits), campaign.Setting{Name: "--objective", Value: string(j.Objective)},
		campaign.Setting{Name: "having a --check", Value: strconv.FormatBool(j.Check != "")}, // without it, what it dropped would come back
		campaign.Setting{Name: "--method", Value: j.Method}, campaign.Setting{Name: "the set of passes", Value: cache.Key(names...)[:12]})
}

func hashUnits(units []Unit) string {
	var hashes []string
	for _, u := range units {
		hashes = append(hashes, cache.Hash(u.lean))
	}
	return cache.Hash([]byte(strings.Join(hashes, "")))
}

// A file is a unit, and how far its tuning has come.
type file struct {
	Unit
	route route
	plan  searching

	executed   launcher.Coverage // by the check, or by the program's own run
	notEntered []string          // functions, where the probes could tell
	passes     []catalog.Tunable // that its search may use

	found     searched
	cpu       time.Duration
	searching bool // whether a unit of it is under way
	ended     bool // whether its method has no more to try
	crashes   []string

	winners  []winner // the smallest first
	dropped  bool     // whether one misbehaved
	compared bool
	verified bool
	doubt    string // why it is not verified
}

// keepsOwnFlags reports whether the project's own command beats a cost. Another compiler's does not count, since the build will not have it.
func (f *file) keepsOwnFlags(cost int) bool {
	if f.current == nil || f.source.Translation.Foreign {
		return false
	}
	// Code that must not be tuned does not go to another -O level either.
	return *f.current < cost || f.guard.Limit == guard.NoTuning && f.entry.Level != "-Oz"
}

func (f *file) tuned() bool { return len(f.winners) > 0 && !f.keepsOwnFlags(f.winners[0].Cost) }

// pipeline returns what the launcher is to run, or "" for the baseline.
func (f *file) pipeline() string {
	if !f.tuned() {
		return ""
	}
	return f.winners[0].Pipeline
}

func (f *file) dropWinner() {
	f.winners = f.winners[1:]
	f.dropped = true
}

type run struct {
	*Job
	c     *campaign.Campaign
	files []*file
	done  bool
}

// Run tunes the files and writes the tuning. Interrupted, it writes none.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (result Result, err error) {
	r := &run{Job: j, c: c}
	j.Units.SkipUnusable(c)
	if err := r.prepare(); err != nil {
		return result, err
	}
	c.Overview = r.overview
	if j.Check == "" {
		return r.tune(ctx, nil)
	}
	check, err := r.newChecker()
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, check.stash.close()) }()
	if result, err = r.tune(ctx, check); err != nil {
		return result, err
	}
	return result, check.keepObjects()
}

// tune runs the phases in order. The checker is nil if there is no check.
func (r *run) tune(ctx context.Context, check *checker) (result Result, err error) {
	limit := r.c.TimeLimit() // which is for searching
	r.c.Limit(0)
	if check != nil {
		err = check.start(ctx)
	} else {
		err = r.selfTest(ctx)
	}
	if err == nil {
		err = r.choosePasses()
	}
	if err != nil {
		return result, err
	}
	r.skipForbidden()

	r.c.Limit(limit)
	err = r.guide(ctx)
	if err == nil {
		err = r.search(ctx)
	}
	r.c.Limit(0)
	if err != nil && !errors.Is(err, campaign.ErrTimeUp) {
		return result, err
	}
	for _, f := range r.files {
		if f.found.Used == 0 && !f.ended {
			r.c.Skip("the search of "+f.path, campaign.EndedFirst)
		}
	}

	err = r.finish(ctx)
	if err == nil && check != nil {
		err = check.verify(ctx)
	}
	for _, phase := range []func(context.Context) error{r.compare, r.reportCrashes} {
		if err == nil {
			err = phase(ctx)
		}
	}
	if err != nil {
		return result, err
	}
	r.skipUntested()
	return r.write()
}

func (r *run) prepare() (err error) {
	for _, loaded := range r.Units.Usable {
		for _, u := range loaded.Value {
			f := &file{Unit: u, route: route{Flags: u.source.Flags, Base: u.base, Objective: r.Objective, Imports: u.baseline.Imports}}
			f.plan = searching{Method: r.Method, Seed: r.c.SeedFor(len(r.files))}
			f.plan.Subject = subject{Base: u.base, Objective: r.Objective}
			if err == nil {
				f.route.Front, err = r.c.Blobs().Put(u.front)
			}
			if err == nil {
				f.plan.Subject.Bitcode, err = r.c.Blobs().Put(u.lean)
			}
			r.files = append(r.files, f)
		}
	}
	return err
}

// skipUntested counts the tuned code that no test has run.
func (r *run) skipUntested() {
	for _, f := range r.files {
		switch {
		case !f.tuned():
		case !f.verified:
			r.c.Skip("testing the tuned code of "+f.path, f.doubt+"; give a --check that runs it")
		case r.Check != "" && f.executed == launcher.SomeFunctions:
			which := "all its functions"
			if len(f.notEntered) > 0 {
				which = f.notEntered[0]
			}
			if len(f.notEntered) > 1 {
				which += ", nor " + prose.Plural(len(f.notEntered)-1, "other function")
			}
			r.c.Skip("testing part of "+f.path, "the check does not run "+which)
		}
	}
}

// earlierOf returns the entry that tuned the same file, in the same configuration if there is one.
func (r *run) earlierOf(f *file, entries []launcher.Entry) (earlier launcher.Entry, found bool) {
	for _, e := range entries {
		if e.File == f.entry.File && e.Pipeline != "" && (!found || e.Identity == f.entry.Identity || f.entry.Replaces(e) && !f.entry.Replaces(earlier)) {
			earlier = e
			found = true
		}
	}
	return earlier, found
}

// permits reports whether edits add only passes of the set, or those that any search may.
func (r *run) permits(edits config.Recipe) bool {
	return !slices.ContainsFunc(edits, func(e config.Edit) bool {
		return !slices.ContainsFunc(r.Passes, func(p catalog.Tunable) bool { return p.Name == e.Pass() }) &&
			!slices.Contains(catalog.Wide, catalog.Entry{Pipeline: e.Pass()})
	})
}

// entryWith returns the file's entry for a pipeline, or for "" its baseline.
func (f *file) entryWith(pipeline string) launcher.Entry {
	e := f.entry
	e.Baseline = f.baseline.cost
	e.Best = f.baseline.cost
	e.Pipeline = pipeline
	if len(f.winners) > 0 && pipeline == f.winners[0].Pipeline {
		e.Best = f.winners[0].Cost
		e.Edits = f.winners[0].Edits
		e.Verified = f.verified
	}
	if e.Verified {
		e.Executed = f.executed
	}
	e.OwnFlags = pipeline == "" && f.keepsOwnFlags(e.Best)
	return e
}

func (r *run) write() (Result, error) {
	result := r.result()
	r.done = true
	var entries []launcher.Entry
	for _, f := range r.files {
		if f.entry.File != "" {
			entries = append(entries, f.entryWith(f.pipeline()))
		}
	}
	if len(entries) == 0 {
		return result, nil
	}
	if err := launcher.Write(r.Output, entries); err != nil {
		return result, errs.Inputf("cannot write the tuning: %w; resume with --campaign-dir %s and another --output", err, r.c.Dir)
	}
	result.Tuning = r.Output
	result.Hidden = slices.ContainsFunc(r.files, func(f *file) bool {
		return f.entry.File != "" && files.Canonical(launcher.Find(f.entry.File)) != files.Canonical(r.Output)
	})
	return result, nil
}

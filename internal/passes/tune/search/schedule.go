package search

// This file shares the budget or the time among the files. Each search runs as a chain of short units of work, so
// that a campaign can resume, and so that time can go to the files that gain most from it.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

type scheduler struct {
	campaign *campaign.Campaign
	options  Options
	observe  func(plan int, soFar Result)
	searches []*fileSearch
}

// A fileSearch is the scheduler's state for one file.
type fileSearch struct {
	Plan
	index   int
	guide   campaign.Blob // see searchInput
	last    searchOutput
	cpu     time.Duration
	crashes []config.Config
	running bool // whether a unit of it is under way
	ended   bool // whether its method has no more to try
}

func (f *fileSearch) result() Result {
	return Result{
		Evaluations: f.last.Used,
		CPU:         f.cpu,
		steps:       f.last.Steps,
		proposals:   f.last.Proposals,
		crashes:     f.crashes,
		problem:     f.last.Problem,
	}
}

// prepareGuides gives each file's search what its method knows beforehand.
func (s *scheduler) prepareGuides(ctx context.Context) error {
	if !EditsPipeline(s.options.Method) {
		return s.prepareResearchGuides(ctx)
	}
	// Finishing rewrites the tuning, and a campaign that goes on afterwards must plan as it did.
	earlier, err := campaign.Remember(s.campaign, "earlier tuning", func() ([]launcher.Entry, error) {
		return s.options.Earlier, nil
	})
	if err != nil {
		return err
	}
	common := s.options.commonSeeds()
	for _, f := range s.searches {
		seeds := common
		if entry, found := f.File.EarlierEntry(earlier); found {
			seeds = append(Seeds{entry.Edits}, common...)
		}
		f.guide, err = campaign.PutJSON(s.campaign.Blobs(), seeds)
		if err != nil {
			return err
		}
	}
	return nil
}

// commonSeeds returns the seed edits that every file gets: the passes that the user allowed, and then the portfolio.
func (o Options) commonSeeds() Seeds {
	var seeds Seeds
	for _, pass := range o.Allowed {
		for _, place := range []string{config.Start, config.End} {
			seeds = append(seeds, config.Edits{{Verb: config.Add, What: pass, At: place}})
		}
	}
	if o.Method == Auto {
		for i := range max(len(o.Seeds), len(optionSeeds)) { // in turn, since a budget may be small
			if i < len(o.Seeds) {
				seeds = append(seeds, o.Seeds[i])
			}
			if i < len(optionSeeds) {
				seeds = append(seeds, uses(optionSeeds[i]))
			}
		}
	}
	return seeds
}

// optionSeeds are the options of the code generator that saved most on a set of firmware images.
var optionSeeds = []string{
	"-disable-machine-licm -disable-post-ra -enable-shrink-wrap=false -tail-merge-size=1",
	catalog.EnableOutliner, "-disable-lsr", "-apply-ext-tsp-for-size", "-enable-misched=false",
	"-greedy-reverse-local-assignment", "-regalloc=basic", "-disable-block-placement", "-enable-ipra",
	"-disable-machine-cse", "-aggressive-machine-cse", "-pre-RA-sched=list-hybrid", "-disable-machine-sink",
	"-pre-RA-sched=source", "-riscv-disable-cost-per-use",
}

func uses(flags string) (edits config.Edits) {
	for flag := range strings.FieldsSeq(flags) {
		edits = append(edits, config.Edit{Verb: config.Use, What: flag})
	}
	return edits
}

// run takes the searches further, a unit at a time, until the budget or the time is spent.
func (s *scheduler) run(ctx context.Context) error {
	var owners []*fileSearch // of each unit so far
	nextUnits := func() (units []searchInput) {
		for _, f := range s.choose() {
			f.running = true
			owners = append(owners, f)
			units = append(units, searchInput{
				Subject:     f.subject,
				Method:      s.options.Method,
				Guide:       f.guide,
				Seed:        s.campaign.SeedFor(f.index),
				History:     f.last.History,
				Evaluations: min(s.options.Budget, f.last.Used+f.stride(s.campaign.Timed())),
			})
		}
		return units
	}
	finished := func(i int, in searchInput, out searchOutput) ([]searchInput, error) {
		s.record(owners[i], in, out)
		return nextUnits(), nil
	}
	return campaign.Stream(ctx, s.campaign, searchTask, nextUnits(), finished)
}

// maxCrashes is how many of one file's crashes are looked into.
const maxCrashes = 3

func (s *scheduler) record(f *fileSearch, in searchInput, out searchOutput) {
	f.last = out
	f.cpu += out.CPU
	f.running = false
	f.ended = out.Used < in.Evaluations
	if out.Crash != "" && len(f.crashes) < maxCrashes {
		f.crashes = append(f.crashes, config.Config{Pipeline: out.Crash, Options: out.CrashOptions})
	}
	if out.Problem != "" {
		s.campaign.Skip("the search of "+f.File.Path, out.Problem)
	}
	if out.Abandoned > 0 {
		s.campaign.SkipMany("a pipeline for "+f.File.Path, "it took too much time or memory", out.Abandoned)
	}
	s.observe(f.index, f.result())
	s.showProgress()
}

// choose returns the files to search next.
// Under a time limit, once each has had a turn, those are the ones with most to gain.
func (s *scheduler) choose() []*fileSearch {
	var ready []*fileSearch
	running := 0
	for _, f := range s.searches {
		if f.running {
			running++
		} else if !f.ended && f.last.Used < s.options.Budget {
			ready = append(ready, f)
		}
	}
	// The largest go first, so that no core waits long at the end.
	slices.SortStableFunc(ready, func(a, b *fileSearch) int { return b.File.Baseline.Cost - a.File.Baseline.Cost })
	if !s.campaign.Timed() || len(ready) == 0 || ready[0].last.Used == 0 {
		return ready
	}
	room := max(0, 2*s.campaign.Width()-running)
	slices.SortStableFunc(ready, func(a, b *fileSearch) int { return cmp.Compare(b.priority(), a.priority()) })
	return ready[:min(len(ready), room)]
}

// priority is in proportion to the gain of one more second. Savings grow about as the logarithm
// of the time spent, and a file that has saved nothing yet may still save a few per cent.
func (f *fileSearch) priority() float64 {
	return (float64(f.last.Saved) + 0.03*float64(f.File.Baseline.Cost)) / f.cpu.Seconds()
}

// The length of a unit of work.
const (
	firstStride = 10 // evaluations
	usualStride = 30
	timeSlice   = 2 * time.Second // under a time limit
)

// stride returns the evaluations up to the next checkpoint. It grows with the history, which each unit replays.
func (f *fileSearch) stride(timed bool) int {
	used := f.last.Used
	switch {
	case used == 0:
		return firstStride
	case timed:
		inOneSlice := int(float64(used) * timeSlice.Seconds() / f.cpu.Seconds())
		return max(2, used/8, inOneSlice)
	}
	return max(usualStride, used/2)
}

func (s *scheduler) showProgress() {
	var used, saved, total int
	for _, f := range s.searches {
		used += f.last.Used
		saved += f.last.Saved
		total += f.File.Baseline.Cost
	}
	done := float64(used) / float64(s.options.Budget*len(s.searches))
	s.campaign.Show(done, fmt.Sprintf("%d evaluations, %.1f%% saved", used, 100*float64(saved)/float64(total)))
}

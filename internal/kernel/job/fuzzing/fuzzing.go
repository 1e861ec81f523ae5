// Package fuzzing is the campaign of `kernel fuzz`. It fuzzes all the kernels side by side, in
// rounds. A round gives each kernel some units of work (unit.go), which start from the same
// corpus and run the loop of package fuzz. Their results are merged in a fixed order
// (tracker.go), and new bugs become findings (finding.go). Launchers take turns with the kernels, in rounds of
// package launchers, and select.go decides which of the two a command means.
package fuzzing

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/launchers"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/prose"
)

// DefaultTime is how long a campaign runs if nothing else ends it, unless its launchers need more.
const (
	DefaultTime         = 10 * time.Second
	DefaultLauncherTime = 5 * time.Second // for each
)

// A Job fuzzes the kernels of a selection.
type Job struct {
	Selection prepare.Selection
	Launchers *launchers.Set // if any
	Options   fuzz.Settings
	Runs      int    // test cases for each kernel; zero for no limit
	Corpus    string // a folder to take test cases from and add them to, if any
}

// Settings returns what the results depend on.
func (j *Job) Settings() []campaign.Setting {
	return append(slices.Concat(j.Selection.Settings(), j.Launchers.Settings()),
		campaign.Setting{Name: "--engine", Value: j.Options.Engine.Name},
		campaign.Setting{Name: "--window-size", Value: fmt.Sprint(j.Options.Engine.Window)},
		campaign.Setting{Name: "--corpus", Value: j.Corpus},
		campaign.Setting{Name: "--no-mutate", Value: fmt.Sprint(j.Options.NoMutate)},
		campaign.Setting{Name: "--no-vconfig", Value: fmt.Sprint(j.Options.KeepShape)},
		campaign.Setting{Name: "--timeout, in loop iterations,", Value: fmt.Sprint(j.Options.IterationLimit)})
}

// A coordinator is a Job under way: it plans the rounds and merges their results.
type coordinator struct {
	job       *Job
	campaign  *campaign.Campaign
	trackers  []*tracker // one for each kernel that is built, and can run
	folders   files.UniqueNames
	queue     *prepare.Queue // of the other kernels
	launchers *launchers.Run // if any
	page      *page
}

// Run fuzzes until the time or the runs are used up. It returns what it has even if it is cut short.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (Result, error) {
	co := &coordinator{job: j, campaign: c, folders: files.UniqueNames{}}
	co.queue = j.Selection.NewQueue(ctx, c, buildTime(c))
	defer co.queue.Close()
	err := co.admit(func() ([]*prepare.Entry, error) { return j.Selection.Start(ctx, c) })
	if err == nil && j.Launchers != nil {
		co.launchers, err = j.Launchers.Start(c, j.Runs, j.Corpus, j.Selection.Candidates() == 0)
	}
	co.page = newPage(co)
	c.Overview = co.page.render
	if err == nil {
		err = co.runRounds(ctx)
	}
	j.Selection.SkipUnrunnable(c)
	for _, t := range co.trackers {
		if err := t.reportBugs(true); err != nil {
			return co.result(), err
		}
	}
	if co.launchers != nil {
		if err := co.launchers.Finish(ctx); err != nil {
			return co.result(), err
		}
	}
	co.skipUntested()
	return co.result(), err
}

// buildTime returns how long kernels may be built, or zero for as long as it takes.
// --time counts preparation, but neither building nor fuzzing is cut so short that the rest would be wasted.
func buildTime(c *campaign.Campaign) time.Duration {
	if !c.Timed() {
		return 0
	}
	return max(DefaultTime, c.CountPreparation(min(c.TimeLimit(), DefaultTime)))
}

// limitByDefault starts the time of a campaign that nothing else ends. It waits for the first round, so that no
// kernel is left out.
func (co *coordinator) limitByDefault() {
	if !co.campaign.Timed() && co.job.Runs == 0 {
		co.campaign.Limit(max(DefaultTime, DefaultLauncherTime*time.Duration(len(co.job.Launchers.Drafts()))))
	}
}

// admit gives a tracker to each kernel that the function makes ready.
func (co *coordinator) admit(ready func() ([]*prepare.Entry, error)) error {
	return co.campaign.Prepare(func() error {
		entries, err := ready()
		if err != nil {
			return err
		}
		for _, entry := range entries {
			t, err := newTracker(co.job, co.campaign, entry, co.folders.Take(entry.Kernel.FileName()))
			if err != nil {
				return err
			}
			co.trackers = append(co.trackers, t)
			if err := t.warnOfRejectedLaunch(); err != nil {
				return err
			}
		}
		return nil
	})
}

// runRounds gives each kernel its first round as soon as it is built. Later rounds wait for all, so that the
// results do not depend on how long builds take.
func (co *coordinator) runRounds(ctx context.Context) error {
	round := 0
	started := 0 // how many kernels have had that round
	candidates := co.job.Selection.Candidates()
	for launcherRound := 0; ; launcherRound++ {
		units, owners := co.planRound(round, started, candidates)
		err := campaign.Round(ctx, co.campaign, fuzzTask, units, func(i int, result fuzz.Result) error {
			if err := owners[i].merge(result); err != nil {
				return err
			}
			co.showProgress()
			return owners[i].reportBugs(false)
		})
		isBusy := len(units) > 0 || started > 0
		if err == nil && co.launchers != nil {
			var wasBusy bool
			wasBusy, err = co.launchers.Round(ctx, launcherRound, co.showProgress)
			isBusy = isBusy || wasBusy
		}
		switch {
		case err != nil:
			return err
		case co.queue.Len() > 0:
			started = len(co.trackers)
			if err := co.admit(func() ([]*prepare.Entry, error) { return co.queue.Next(ctx) }); err != nil {
				return err
			}
			co.showProgress()
		case isBusy:
			co.limitByDefault()
			round++
			started = 0
			candidates = co.job.Selection.Candidates()
		default:
			return nil
		}
	}
}

// The first rounds are short, so that shallow bugs show at once and the corpus is
// shared while it grows fastest. Later ones are wide enough for many cores. None
// of this depends on --jobs, so neither do the results.
const (
	firstUnitWork = 1 << 20 // about ten milliseconds
	fullUnitWork  = 1 << 24
	leastCaseWork = 1 << 9
	widestRound   = 64 // units
)

// planRound returns a round's units for the kernels from the first on, and for each unit the tracker of its kernel.
// That many kernels share the round.
func (co *coordinator) planRound(round, first, sharers int) (units []unit, owners []*tracker) {
	settings := co.job.Selection.Backend.Adapt(co.job.Options)
	width := min(widestRound, 2<<min(round/4, 8)) // doubles every four rounds
	unitsPerKernel := max(1, width/max(1, sharers))
	work := min(fullUnitWork*settings.Engine.Scale, uint64(firstUnitWork)<<min(round, 16))

	for i := range unitsPerKernel {
		for k := first; k < len(co.trackers); k++ {
			t := co.trackers[k]
			cases := int(work / leastCaseWork)
			if co.job.Runs > 0 {
				// Only the last units depend on --runs, so resuming with more repeats little.
				left := co.job.Runs - t.cases
				share := (left + unitsPerKernel - 1 - i) / unitsPerKernel
				cases = min(cases, share)
			}
			if cases > 0 {
				units = append(units, t.newUnit(settings, co.campaign.SeedFor(round, k, i), cases, work))
				owners = append(owners, t)
			}
		}
	}
	return units, owners
}

// totals are of all the kernels and launchers.
type totals struct {
	subjects, cases, corpus, coverage int
}

func (co *coordinator) totals() (sum totals) {
	add := func(cases, corpus, coverage int) {
		sum = totals{
			subjects: sum.subjects + 1, cases: sum.cases + cases, corpus: sum.corpus + corpus,
			coverage: sum.coverage + coverage,
		}
	}
	for _, t := range co.trackers {
		add(t.cases, len(t.corpus), abi.CountFeatures(t.seen))
	}
	for _, l := range co.launchers.Results() {
		add(l.Cases, l.Corpus, l.Coverage)
	}
	return sum
}

func (co *coordinator) showProgress() {
	sum := co.totals()
	co.page.sample(sum)
	done := 0.0
	if co.job.Runs > 0 {
		done = float64(sum.cases) / float64(co.job.Runs*max(1, sum.subjects+co.queue.Len()))
	}
	bugs := co.launchers.Failing()
	for _, t := range co.trackers {
		bugs += len(t.bugs)
	}
	status := fmt.Sprintf("%d cases, %d in the corpus, %d failing", sum.cases, sum.corpus, bugs)
	if co.queue.Len() > 0 {
		status += ", " + prose.Plural(co.queue.Len(), "kernel") + " still to build"
	}
	co.campaign.Show(done, status)
}

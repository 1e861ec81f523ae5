package launchers

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/kernel/launcher"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Run is the fuzzing of a set, under way.
type Run struct {
	*Set
	campaign *campaign.Campaign
	runs     int // test cases for each launcher; zero for no limit
	trackers []*tracker
	session  *toolchain.Session // in which bugs are run again
	races    hosted.Races
	// variety has each template, and each of its arguments at its place, that some kernel is built with.
	variety map[string]bool
	// spareWork is how much fuzzing there has been that no build has used up.
	spareWork uint64
	// Notes has the findings, by the line that they blame.
	Notes map[abi.Frame][]report.Note
}

// Start takes the folder of --corpus, if any. The caller must finish the run.
func (s *Set) Start(c *campaign.Campaign, runs int, corpusDir string, isAlone bool) (*Run, error) {
	r := &Run{Set: s, campaign: c, runs: runs, session: s.host.NewSession(), variety: map[string]bool{}}
	r.Notes = map[abi.Frame][]report.Note{}
	for _, skip := range s.Skipped {
		c.Skip(skip.What, skip.Reason)
	}
	for _, file := range s.compiled {
		for _, flag := range file.UnsupportedSwitches() {
			c.SkipMany("the flag "+flag.Name, "unsupported, so the kernels are tested without it: "+flag.Instead, 1)
		}
	}
	names := files.UniqueNames{}
	for _, entry := range s.Entries {
		name := names.Take(entry.Function.FileName()) + ".launcher"
		t, err := newTracker(c, entry, name, corpusDir, isAlone && len(s.Entries) == 1)
		if err != nil {
			return r, err
		}
		r.trackers = append(r.trackers, t)
	}
	return r, nil
}

// A unit only names its work. That needs this machine's driver and libtorch, so its plan comes from the context.
type unit struct {
	Index   int    `json:"index"` // in its round
	Seed    uint64 `json:"seed"`
	Cases   int    `json:"cases"`
	Earlier int    `json:"earlier"` // cases of its launcher, on which the plan depends
	Kernels int    `json:"kernels"` // that are built
}

// Demand implements campaign.Demanding.
func (unit) Demand() campaign.Demand { return campaign.Demand{Local: true} }

// A plannedUnit is the work of a unit.
type plannedUnit struct {
	launcher.Plan
	owner *tracker
	code  *launcher.Code
}

type plansKey struct{}

var fuzzTask = campaign.NewTask("kernel.launcher", runUnit)

func runUnit(ctx context.Context, env *campaign.Env, u unit) (launcher.Result, error) {
	plans, _ := ctx.Value(plansKey{}).([]plannedUnit)
	plan := plans[u.Index]
	driver, err := launcher.NewDriver(env.Session, plan.code, plan.Seen)
	if err != nil {
		return launcher.Result{}, err
	}
	return plan.owner.Fuzz(ctx, driver, plan.Plan)
}

// Round runs one, and reports whether there was anything left to do. It calls merged after each unit.
func (r *Run) Round(ctx context.Context, round int, merged func()) (wasBusy bool, err error) {
	if err := r.buildLacking(ctx); err != nil {
		return false, err
	}
	units, plans := r.plan(round)
	err = campaign.Round(context.WithValue(ctx, plansKey{}, plans), r.campaign, fuzzTask, units,
		func(i int, result launcher.Result) error {
			defer merged()
			return plans[i].owner.merge(result)
		})
	if err == nil {
		err = r.reportBugs(ctx, false)
	}
	return len(units) > 0, err
}

// The first rounds are short, since kernels are built and corpora shared only between rounds.
const (
	firstUnitWork = 1 << 20
	fullUnitWork  = 1 << 24
	widestRound   = 64 // units
)

func (r *Run) plan(round int) (units []unit, plans []plannedUnit) {
	width := min(widestRound, 2<<min(round/16, 8))
	unitsEach := max(1, width/len(r.trackers))
	work := uint64(min(fullUnitWork, firstUnitWork<<min(round/2, 16)))
	for k, t := range r.trackers {
		for i := range unitsEach {
			cases := math.MaxInt32
			if r.runs > 0 {
				cases = (r.runs - t.Cases + unitsEach - 1 - i) / unitsEach
			}
			if cases <= 0 {
				continue
			}
			plan := t.newPlan(r.campaign.SeedFor(-1, round, k, i), cases, work)
			units = append(units,
				unit{Index: len(units), Seed: plan.Seed, Cases: cases, Earlier: t.Cases, Kernels: len(r.Kernels)})
			plans = append(plans, plannedUnit{Plan: plan, owner: t, code: &r.Code})
			r.spareWork += work
		}
	}
	return units, plans
}

// buildLacking builds the kernels that the last round has asked for. A template may have hundreds of instances. So
// those that bring a new argument count as preparation, and the others get a share of the time.
func (r *Run) buildLacking(ctx context.Context) error {
	const workPerBuild = 1 << 27 // about three times what one costs
	var novel, others []host.KernelName
	for _, t := range r.trackers {
		for _, lack := range t.lacks {
			switch name := lack.KernelName; {
			case r.Built[name] != nil || slices.Contains(novel, name) || slices.Contains(others, name):
			case r.addsVariety(name):
				novel = append(novel, name)
			case uint64(len(others)) < r.spareWork/workPerBuild:
				others = append(others, name)
			}
		}
	}
	if len(novel) > 0 {
		r.campaign.Show(0, "building "+prose.Plural(len(novel), "kernel"))
		if err := r.campaign.Prepare(func() error { return r.buildKernels(ctx, novel...) }); err != nil {
			return err
		}
		others = nil
	}
	r.spareWork -= uint64(len(others)) * workPerBuild
	err := r.buildKernels(ctx, others...)
	for _, t := range r.trackers {
		t.takeBuilt(r.Built)
	}
	return err
}

func (r *Run) addsVariety(name host.KernelName) (isNew bool) {
	k, _ := r.describe(name)
	template, arguments, _ := strings.Cut(k.Name, "<")
	for i, argument := range strings.Split(arguments, ",") {
		key := fmt.Sprint(template, " ", i, " ", argument)
		isNew = isNew || !r.variety[key]
		r.variety[key] = true
	}
	return isNew
}

// Finish reports the warnings, and tells the campaign what was not tested.
func (r *Run) Finish(ctx context.Context) error {
	defer r.session.Close()
	// What was found before an interruption is kept.
	ctx = context.WithoutCancel(ctx)
	if err := r.reportBugs(ctx, true); err != nil {
		return err
	}
	return r.skipUntested(ctx)
}

// Package hunt is the job of `litmus hunt` and `litmus reduce`. A hunt fuzzes a toolchain: it generates programs,
// validates them under random pipeline configurations, reduces those that fail, and writes one report for each
// cause. A program goes through these files:
//
//	job.go       plans its batch, and config.go its pipeline configuration
//	search.go    generates and validates it
//	triage.go    decides whether its failure is worth reducing
//	minimise.go  blames a pass and shrinks it, and defect.go describes what is left
//	report.go    writes the finding
package hunt

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/generate"
	"github.com/irsift/irsift/internal/prose"
)

const (
	defaultTime     = 10 * time.Minute
	programsPerUnit = 32
)

// A Job is a hunt.
type Job struct {
	Programs int // to generate; zero for as many as there is time for
}

// A Result counts what a hunt went through.
type Result struct {
	Generated int `json:"programs_generated"`
	Checked   int `json:"programs_checked"` // that the checker found correct, and so had an oracle for
	Failed    int `json:"programs_failed"`
	// Tested is set once a checked program has come through the tools, or has failed in them.
	Tested bool `json:"-"`
}

func (r Result) String() string {
	return fmt.Sprintf("%s generated, %d checked, %d failed", prose.Plural(r.Generated, "program"), r.Checked, r.Failed)
}

// A unit is a search or a reduction. They are one task, so that searches go on beside a reduction.
type unit struct {
	Search *searchUnit  `json:"search,omitempty"`
	Reduce *failingCase `json:"hit,omitempty"`
}

type unitOutput struct {
	Results []programResult `json:"results,omitempty"` // of a search
	Defect  *defect         `json:"defect,omitempty"`  // of a reduction, if the case failed again
}

var huntTask = campaign.NewTask("litmus.hunt", runUnit)

func runUnit(ctx context.Context, env *campaign.Env, u unit) (out unitOutput, err error) {
	t := newTester(env.Session, searchBudget)
	if u.Search != nil {
		out.Results, err = t.search(ctx, *u.Search)
	} else {
		out.Defect, err = t.minimise(ctx, *u.Reduce)
	}
	return out, err
}

// Settings returns what the results depend on, which is only the toolchain and the seed.
func (*Job) Settings() []campaign.Setting { return nil }

// A hunter is a job under way.
type hunter struct {
	c      *campaign.Campaign
	total  int // programs to generate
	guide  *generate.Guide
	passes passChoices
	triage *triage
	result Result

	searches int // planned so far
	planned  int // programs
}

// Run hunts until the time or the programs are used up.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (Result, error) {
	if j.Programs == 0 && !c.Timed() {
		c.Limit(defaultTime)
	}
	passes, err := acceptedPasses(ctx, c)
	if err != nil {
		return Result{}, err
	}
	h := &hunter{
		c:      c,
		total:  cmp.Or(j.Programs, math.MaxInt),
		guide:  generate.NewGuide(c.Host.Major()),
		passes: passes,
		triage: newTriage(c),
	}
	c.Overview = func() (string, []byte) { return h.result.String() + ".", nil }
	cut := campaign.Stream(ctx, c, huntTask, h.planSearches(), func(_ int, u unit, out unitOutput) ([]unit, error) {
		err := h.record(u, out)
		return append(h.triage.planReductions(), h.planSearches()...), err
	})
	if left := j.Programs - h.result.Generated; left > 0 {
		c.SkipMany("programs that --programs asks for", campaign.EndedFirst, left)
	}
	return h.result, cmp.Or(h.triage.reportUnexplained(ctx), cut)
}

// lookahead returns how many programs may be planned ahead of the results. They are few at
// first, so that the guide learns quickly, and in a long hunt enough for many machines.
func (h *hunter) lookahead() int { return programsPerUnit * min(12+h.searches/48, 480) }

func (h *hunter) planSearches() (units []unit) {
	for h.planned < h.total && h.planned-h.result.Generated < h.lookahead() {
		random := rand.New(rand.NewPCG(h.c.SeedFor(h.searches), 0))
		search := &searchUnit{Config: h.passes.randomConfig(random)}
		for range min(programsPerUnit, h.total-h.planned) {
			search.Seeds = append(search.Seeds, h.guide.Next(random))
		}
		h.searches++
		h.planned += len(search.Seeds)
		units = append(units, unit{Search: search})
	}
	return units
}

func (h *hunter) record(u unit, out unitOutput) error {
	defer h.showProgress()
	if u.Reduce != nil {
		return h.triage.recordReduction(u.Reduce, out.Defect)
	}
	for i, result := range out.Results {
		if err := h.recordProgram(u.Search.Seeds[i], result); err != nil {
			return err
		}
	}
	return nil
}

// specificsOfSkip is what would give each program a reason of its own for being skipped.
var specificsOfSkip = regexp.MustCompile(`line \d+: |the stage "\w+": |(undefined behaviour): .*`)

func (h *hunter) recordProgram(seed uint64, r programResult) error {
	h.result.Generated++
	if r.Checked {
		h.result.Checked++
	}
	if r.tested() {
		h.result.Tested = true
	}
	if r.Failing != nil || !r.Checked || r.Declined {
		h.guide.Avoid(seed)
	}
	if r.Failing != nil {
		h.result.Failed++
		return h.triage.add(*r.Failing)
	}
	if r.Inconclusive != "" {
		h.c.Skip("generated programs", specificsOfSkip.ReplaceAllString(r.Inconclusive, "$1"))
	}
	return nil
}

func (h *hunter) showProgress() {
	status := fmt.Sprintf("%d programs, %d failed, %d defects", h.result.Generated, h.result.Failed, h.triage.defects)
	h.c.Show(float64(h.result.Generated)/float64(h.total), status)
}

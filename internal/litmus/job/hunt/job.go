// Package hunt is the job of `litmus hunt` and `litmus reduce`. A hunt fuzzes a toolchain: it generates programs,
// validates them under random pipeline configurations, reduces those that fail, and writes one report for each
// cause. A program goes through these files:
//
//	job.go       plans its batch, and config.go its pipeline configuration
//	search.go    generates and validates it
//	triage.go    decides whether its failure is worth reducing
//	minimise.go  blames a pass and shrinks it, and defect.go describes what is left
//	report.go    writes the finding
//
// One in Fortran or C goes through source_search.go, source_triage.go and source_minimise.go instead.
package hunt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/driver"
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
	// Languages are those of the programs.
	Languages []driver.Language
}

// A Result counts what a hunt went through.
type Result struct {
	Generated int `json:"programs_generated"`
	Checked   int `json:"programs_checked"` // that the checker or a model gave an oracle for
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

	SearchSource *sourceSearch    `json:"search_source,omitempty"`
	ReduceSource *sourceReduction `json:"reduce_source,omitempty"`
}

type unitOutput struct {
	Results []programResult `json:"results,omitempty"` // of a search
	Defect  *defect         `json:"defect,omitempty"`  // of a reduction, if the case failed again

	SourceResults *sourceResults `json:"source_results,omitempty"`
	SourceDefect  *sourceDefect  `json:"source_defect,omitempty"`
}

var huntTask = campaign.NewTask("litmus.hunt", runUnit)

func runUnit(ctx context.Context, env *campaign.Env, u unit) (out unitOutput, err error) {
	t := newTester(env.Session, searchBudget)
	switch {
	case u.Search != nil:
		out.Results, err = t.search(ctx, *u.Search)
	case u.SearchSource != nil:
		out.SourceResults, err = u.SearchSource.run(ctx, env.Toolchain)
	case u.ReduceSource != nil:
		out.SourceDefect, err = u.ReduceSource.run(ctx, env.Toolchain)
	default:
		out.Defect, err = t.minimise(ctx, *u.Reduce)
	}
	return out, err
}

// Settings returns what the results depend on, besides the toolchain and the seed.
func (j *Job) Settings() []campaign.Setting {
	if slices.Equal(j.Languages, []driver.Language{driver.MLIR}) {
		return nil
	}
	return []campaign.Setting{{Name: LanguageSetting, Value: prose.Join(j.Languages, ",")}}
}

// LanguageSetting is what a hunt in MLIR alone lacks.
const LanguageSetting = "--language"

// A hunter is a job under way.
type hunter struct {
	c      *campaign.Campaign
	total  int // programs to generate
	guide  *generate.Guide
	passes passChoices
	triage *triage
	result Result

	turns   []driver.Language // in which searches are planned
	sources map[driver.Language]*sourceTriage

	searches int // planned so far
	searched int // of those, the ones that are done
	planned  int // programs
}

// Run hunts until the time or the programs are used up.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (Result, error) {
	if j.Programs == 0 && !c.Timed() {
		c.Limit(defaultTime)
	}
	h := &hunter{
		c:       c,
		total:   cmp.Or(j.Programs, math.MaxInt),
		guide:   generate.NewGuide(c.Host.Major()),
		triage:  newTriage(c),
		turns:   j.Languages,
		sources: map[driver.Language]*sourceTriage{},
	}
	for _, language := range j.Languages {
		var err error
		if language != driver.MLIR {
			h.sources[language] = newSourceTriage(c, language)
		} else if h.passes, err = acceptedPasses(ctx, c); err != nil {
			return Result{}, err
		}
	}
	c.Overview = func() (string, []byte) { return h.result.String() + ".", nil }
	cut := campaign.Stream(ctx, c, huntTask, h.planSearches(), func(_ int, u unit, out unitOutput) ([]unit, error) {
		err := h.record(u, out)
		return append(h.planReductions(), h.planSearches()...), err
	})
	if left := j.Programs - h.result.Generated; left > 0 {
		c.SkipMany("programs that --programs asks for", campaign.EndedFirst, left)
	}
	err := h.triage.reportUnexplained(ctx)
	for _, source := range h.sourceTriages() {
		err = cmp.Or(err, source.reportUnexplained())
	}
	return h.result, cmp.Or(err, cut)
}

// sourceTriages returns them in the order of their languages.
func (h *hunter) sourceTriages() (triages []*sourceTriage) {
	for _, language := range slices.Sorted(maps.Keys(h.sources)) {
		triages = append(triages, h.sources[language])
	}
	return triages
}

func (h *hunter) planReductions() []unit {
	units := h.triage.planReductions()
	for _, source := range h.sourceTriages() {
		units = append(units, source.planReductions()...)
	}
	return units
}

// lookahead returns how many searches may be planned ahead of the results. They are few at
// first, so that the hunt learns quickly what to avoid, and in a long hunt enough for many machines.
func (h *hunter) lookahead() int { return min(12+h.searches/48, 480) }

func (h *hunter) planSearches() (units []unit) {
	isBusy := slices.ContainsFunc(h.sourceTriages(), (*sourceTriage).isBusy)
	for h.planned < h.total && h.searches-h.searched < h.lookahead() && !isBusy {
		random := rand.New(rand.NewPCG(h.c.SeedFor(h.searches), 0))
		var u unit
		if source := h.sources[h.turns[h.searches%len(h.turns)]]; source != nil {
			u.SearchSource = source.planSearch(random, h.total-h.planned)
			h.planned += len(u.SearchSource.Seeds)
		} else {
			u.Search = &searchUnit{Config: h.passes.randomConfig(random)}
			for range min(programsPerUnit, h.total-h.planned) {
				u.Search.Seeds = append(u.Search.Seeds, h.guide.Next(random))
			}
			h.planned += len(u.Search.Seeds)
		}
		h.searches++
		units = append(units, u)
	}
	return units
}

func (h *hunter) record(u unit, out unitOutput) error {
	defer h.showProgress()
	if u.Reduce != nil {
		return h.triage.recordReduction(u.Reduce, out.Defect)
	}
	if r := u.ReduceSource; r != nil {
		return h.sources[r.Case.Model.Language].recordReduction(r, out.SourceDefect)
	}
	h.searched++
	if u.SearchSource != nil {
		h.recordSources(u.SearchSource, out.SourceResults)
	}
	for i, result := range out.Results {
		if err := h.recordProgram(u.Search.Seeds[i], result); err != nil {
			return err
		}
	}
	return nil
}

func (h *hunter) recordSources(search *sourceSearch, results *sourceResults) {
	checked := len(search.Seeds)
	for _, c := range results.Failing {
		if c.isDeclined() {
			checked--
		} else {
			h.result.Failed++
		}
	}
	h.result.Generated += len(search.Seeds)
	h.result.Checked += checked
	h.result.Tested = h.result.Tested || checked > 0
	h.sources[search.Language].recordSearch(search, results)
}

// specificsOfSkip is what would give each program a reason of its own for being skipped.
var specificsOfSkip = lazy.Regexp(`line \d+: |the stage "\w+": |(undefined behaviour): .*`)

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
		h.c.Skip("generated programs", specificsOfSkip().ReplaceAllString(r.Inconclusive, "$1"))
	}
	return nil
}

func (h *hunter) showProgress() {
	defects := h.triage.defects
	for _, source := range h.sources {
		defects += source.defects
	}
	status := fmt.Sprintf("%d programs, %d failed, %d defects", h.result.Generated, h.result.Failed, defects)
	h.c.Show(float64(h.result.Generated)/float64(h.total), status)
}

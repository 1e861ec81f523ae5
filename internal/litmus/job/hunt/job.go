// Package hunt looks for defects of a toolchain with no input. It generates programs, takes them along
// random routes through the tools, reduces those that fail, and writes one report for each cause.
package hunt

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/generate"
	"github.com/irsift/irsift/internal/mlir"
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
	Checked   int `json:"programs_checked"` // that the checker found correct, and so could judge
	Failed    int `json:"programs_failed"`
	// Tested is set once a checked program has come through the tools, or has failed in them.
	Tested bool `json:"-"`
}

func (r Result) String() string {
	return fmt.Sprintf("%s generated, %d checked, %d failed", prose.Plural(r.Generated, "program"), r.Checked, r.Failed)
}

// A unit is either of the two kinds of work. They share one rolling round, so that searches go on beside a reduction, up to the lead.
type unit struct {
	Search *searchUnit `json:"search,omitempty"`
	Hit    *hit        `json:"hit,omitempty"`
}

type output struct {
	Results []result `json:"results,omitempty"`
	Defect  *defect  `json:"defect,omitempty"`
}

var huntTask = campaign.NewTask("litmus.hunt", func(ctx context.Context, env *campaign.Env, u unit) (out output, err error) {
	e, err := newExaminer(ctx, env.Session, searchBudget)
	if err == nil && u.Search != nil {
		out.Results, err = e.search(ctx, *u.Search)
	} else if err == nil {
		out.Defect, err = e.minimise(ctx, *u.Hit)
	}
	return out, err
})

// Settings returns what the results depend on, which is only the toolchain and the seed.
func (*Job) Settings() []campaign.Setting { return nil }

// A hunter is a job under way.
type hunter struct {
	Job
	Result
	c       *campaign.Campaign
	guide   *generate.Guide
	passes  passChoices
	known   []*knownCause
	backlog []*suspect // shortest first
	defects int

	unrepeated []*suspect         // that did not fail again
	symptoms   map[string]Failure // one of each that has shown

	searches int             // planned so far
	planned  int             // programs
	reducing map[string]bool // the symptoms that have a reduction under way
}

// A suspect is a hit whose cause is not known yet.
type suspect struct {
	hit
	symptom  string
	features []string
	audited  bool // whether it is to be reduced though a known cause explains it
}

type knownCause struct {
	cause
	explained uint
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
		Job: *j, c: c, guide: generate.NewGuide(c.Host.Major()), passes: passes,
		symptoms: map[string]Failure{}, reducing: map[string]bool{},
	}
	c.Overview = func() (string, []byte) { return h.String() + ".", nil }
	cut := campaign.Roll(ctx, c, huntTask, h.planSearches(), func(_ int, u unit, out output) ([]unit, error) {
		err := h.fold(u, out)
		return append(h.planReductions(), h.planSearches()...), err
	})
	if left := h.Programs - h.Generated; left > 0 {
		c.SkipMany("programs that --programs asks for", campaign.EndedFirst, left)
	}
	return h.Result, cmp.Or(h.reportRest(ctx), cut)
}

// lead returns how many programs may be planned ahead of the results. They are few at
// first, so that the guide learns quickly, and in a long hunt enough for many machines.
func (h *hunter) lead() int { return programsPerUnit * min(12+h.searches/48, 480) }

func (h *hunter) planSearches() (units []unit) {
	total := cmp.Or(h.Programs, math.MaxInt)
	for ; h.planned < total && h.planned-h.Generated < h.lead(); h.searches++ {
		random := rand.New(rand.NewPCG(h.c.SeedFor(h.searches), 0))
		search := &searchUnit{Route: h.passes.randomRoute(random)}
		for ; len(search.Seeds) < programsPerUnit && h.planned < total; h.planned++ {
			search.Seeds = append(search.Seeds, h.guide.Next(random))
		}
		units = append(units, unit{Search: search})
	}
	return units
}

// planReductions takes the shortest hit of each symptom, since its cause may well explain the others.
func (h *hunter) planReductions() (units []unit) {
	h.dropExplained()
	slices.SortStableFunc(h.backlog, func(a, b *suspect) int { return cmp.Compare(len(a.Program), len(b.Program)) })
	for _, s := range h.backlog {
		if !h.reducing[s.symptom] {
			h.reducing[s.symptom] = true
			units = append(units, unit{Hit: &s.hit})
		}
	}
	return units
}

// dropExplained drops the hits that have all that a known defect takes. Such a hit could still
// have another cause, so ever fewer of them are reduced anyway: the 4th, the 16th, and so on.
func (h *hunter) dropExplained() {
	h.backlog = slices.DeleteFunc(h.backlog, func(s *suspect) bool {
		i := slices.IndexFunc(h.known, func(k *knownCause) bool { return k.explains(s) })
		if i < 0 || s.audited {
			return false
		}
		k := h.known[i]
		k.explained++
		s.audited = len(k.Features) > 0 && k.explained > 1 && bits.OnesCount(k.explained) == 1 && bits.TrailingZeros(k.explained)%2 == 0
		return !s.audited
	})
}

func (h *hunter) fold(u unit, out output) error {
	defer func() {
		h.c.Show(float64(h.Generated)/float64(cmp.Or(h.Programs, math.MaxInt)), fmt.Sprintf("%d programs, %d failed, %d defects", h.Generated, h.Failed, h.defects))
	}()
	if u.Hit != nil {
		return h.foldReduction(u.Hit, out.Defect)
	}
	for i, r := range out.Results {
		h.Generated++
		if r.Checked {
			h.Checked++
		}
		h.Tested = h.Tested || r.Hit != nil || r.Checked && !r.Stopped
		if r.Hit != nil || !r.Checked || r.Declined {
			h.guide.Avoid(u.Search.Seeds[i])
		}
		if r.Hit != nil {
			module, err := mlir.Parse(r.Hit.Program)
			if err != nil {
				return err
			}
			s := &suspect{hit: *r.Hit, symptom: r.Hit.Failure.symptom(), features: featuresOf(module, nil)}
			h.Failed++
			h.backlog = append(h.backlog, s)
			h.symptoms[s.symptom] = s.Failure
		} else if r.Doubt != "" {
			h.c.Skip("generated programs", particularsOfDoubt.ReplaceAllString(r.Doubt, "$1"))
		}
	}
	return nil
}

var particularsOfDoubt = regexp.MustCompile(`line \d+: |the stage "\w+": |(undefined behaviour): .*`)

// foldReduction takes the defect that a hit was reduced to, which is nil if it did not fail again.
func (h *hunter) foldReduction(reduced *hit, d *defect) error {
	i := slices.IndexFunc(h.backlog, func(s *suspect) bool { return &s.hit == reduced })
	if i >= 0 { // or else another reduction has explained it meanwhile
		if d == nil {
			h.unrepeated = append(h.unrepeated, h.backlog[i])
		}
		h.backlog = slices.Delete(h.backlog, i, i+1)
	}
	delete(h.reducing, reduced.Failure.symptom())
	if d == nil {
		return nil
	}
	if err := h.learn(d); err != nil {
		return err
	}
	return h.withdrawExplained()
}

// learn reports a defect, unless it has a known cause.
func (h *hunter) learn(d *defect) error {
	// The stored symptom gives the finding its id. Suspects are compared with the symptom as this version words it.
	found := d.Cause
	found.Symptom = d.Failure.symptom()
	isNew := !slices.ContainsFunc(h.known, func(k *knownCause) bool { return k.same(found) })
	// Another form of a known cause explains other hits.
	h.known = append(h.known, &knownCause{cause: found})
	if !isNew {
		return nil
	}
	h.defects++
	return d.report(h.c)
}

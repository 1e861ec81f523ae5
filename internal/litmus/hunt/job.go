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
	known   []*knownCause
	backlog []*suspect
	defects int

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
	h := &hunter{Job: *j, c: c, guide: generate.NewGuide(c.Host.Major()), reducing: map[string]bool{}}
	c.Overview = func() (string, []byte) { return h.String() + ".", nil }
	err := campaign.Roll(ctx, c, huntTask, h.planSearches(), func(_ int, u unit, out output) ([]unit, error) {
		err := h.fold(u, out)
		return append(h.planReductions(), h.planSearches()...), err
	})
	if len(h.backlog) > 0 {
		c.SkipMany("failing programs", "the hunt ended before they were reduced; resume it to see if their causes are new", len(h.backlog))
	}
	return h.Result, err
}

// lead returns how many programs may be planned ahead of the results. They are few at
// first, so that the guide learns quickly, and in a long hunt enough for many machines.
func (h *hunter) lead() int { return programsPerUnit * min(12+h.searches/48, 480) }

func (h *hunter) planSearches() (units []unit) {
	total := cmp.Or(h.Programs, math.MaxInt)
	for ; h.planned < total && h.planned-h.Generated < h.lead(); h.searches++ {
		random := rand.New(rand.NewPCG(h.c.SeedFor(h.searches), 0))
		search := &searchUnit{Route: randomRoute(random)}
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
			h.reducing[s.symptom], units = true, append(units, unit{Hit: &s.hit})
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
		h.backlog = slices.DeleteFunc(h.backlog, func(s *suspect) bool { return &s.hit == u.Hit })
		delete(h.reducing, u.Hit.Failure.symptom())
		return h.learn(out.Defect)
	}
	for i, r := range out.Results {
		if h.Generated++; r.Checked {
			h.Checked++
		}
		if r.Hit != nil || !r.Checked || r.Declined {
			h.guide.Avoid(u.Search.Seeds[i])
		}
		if r.Hit != nil {
			module, err := mlir.Parse(r.Hit.Program)
			if err != nil {
				return err
			}
			h.Failed, h.backlog = h.Failed+1, append(h.backlog, &suspect{hit: *r.Hit, symptom: r.Hit.Failure.symptom(), features: featuresOf(module, nil)})
		} else if r.Doubt != "" {
			h.c.Skip("generated programs", particularsOfDoubt.ReplaceAllString(r.Doubt, "$1"))
		}
	}
	return nil
}

var particularsOfDoubt = regexp.MustCompile(`line \d+: |the stage "\w+": |(undefined behaviour): .*`)

// learn reports a defect, unless it has a known cause.
func (h *hunter) learn(d *defect) error {
	if d == nil {
		h.c.Skip("failing programs", "they did not fail again")
		return nil
	}
	isNew := !slices.ContainsFunc(h.known, func(k *knownCause) bool { return k.same(d.Cause) })
	// Another form of a known cause explains other hits.
	if h.known = append(h.known, &knownCause{cause: d.Cause}); !isNew {
		return nil
	}
	h.defects++
	return d.report(h.c)
}

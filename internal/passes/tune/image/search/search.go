// Package search finds settings that make a linked image small.
//
// It is hill climbing in generations, whose trials run in parallel. It goes through phases:
//
//	common     the pipeline and the options of the whole program, starting with seeds that helped other programs
//	early      inlining, and the passes that each function skips
//	late       each function's own passes, and its options of the code generator
//	polish     any of those, one at a time
//
// In the first and the last, a trial makes one change, and is judged by the size of the image. In the other two it
// makes a different change in every function, and each is judged by the size of the code that it affects.
//
// The search sees only sizes, and is deterministic given those. So it resumes by going through them again.
package search

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/worker"
)

func knob(name string, value float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv("K_"+name), 64); err == nil {
		return v
	}
	return value
}

// A Problem is one image to search.
type Problem struct {
	Program   lto.Program // without debug information
	Space     *Space
	Objective evaluate.Objective
	Budget    int             // of evaluations
	Earlier   []lto.Settings  // to try first
	Entered   map[string]bool // the functions that the check runs
	// Link returns the size of the image with an object of the program, or evaluate.Failed.
	Link func(ctx context.Context, object []byte) (int, error)
	// Observe is told of each improvement.
	Observe func(steps []Step)
}

// A Step is a new best of the search.
type Step struct {
	Evaluations int
	Phase       string
	Size        int // of the image, as estimated
}

// A Candidate is settings that have been evaluated.
type Candidate struct {
	lto.Settings
	Size      int            // of the image, as estimated
	Functions map[string]int // the size of each that has code of its own
}

// A Result is what a search found.
type Result struct {
	Candidates  []Candidate // the last few steps, the best first
	Steps       []Step
	Evaluations int
	Failures    map[worker.FailureKind]int // how many trials LLVM did not finish
}

type searcher struct {
	Problem
	Result
	campaign *campaign.Campaign
	bitcode  campaign.Blob
	random   *rand.Rand
	scale    scale
	phase    string
	// overheads has what the rest of the image takes, libraries included, for each set of imports.
	overheads     map[string]int
	early         *tweaks
	late          *tweaks
	strength      map[string]int // how many tweaks a change of each function makes
	inliningTries map[string]int
	pending       *lto.Settings // that a phase has put together, and has yet to evaluate
}

// A scale is the length of one pass through the phases. A resumed campaign keeps it, and so plans as it did.
type scale struct {
	Evaluations int           `json:"evaluations"`
	Time        time.Duration `json:"time"`
}

type phase struct {
	name  string
	share float64 // of the scale
	run   func(ctx context.Context, done func() bool) error
}

// Run searches until the budget or the campaign's time is spent.
func Run(ctx context.Context, c *campaign.Campaign, problem Problem) (_ Result, err error) {
	s := &searcher{
		Problem:       problem,
		Result:        Result{Failures: map[worker.FailureKind]int{}},
		campaign:      c,
		random:        rand.New(rand.NewPCG(c.SeedFor(), 0)),
		overheads:     map[string]int{},
		early:         newTweaks(problem.Space.earlyTweaks()),
		late:          newTweaks(problem.Space.lateTweaks()),
		strength:      map[string]int{},
		inliningTries: map[string]int{},
		phase:         "start",
	}
	s.bitcode, err = c.Blobs().Put(problem.Program.Bitcode)
	if err != nil {
		return Result{}, err
	}
	s.scale, err = campaign.Remember(c, "scale of the search", func() (scale, error) {
		return scale{Evaluations: problem.Budget, Time: c.TimeLimit()}, nil
	})
	if err != nil {
		return Result{}, err
	}
	err = s.run(ctx)
	c.Limit(0)
	if errors.Is(err, campaign.ErrTimeUp) {
		err = s.evaluatePending(ctx)
	}
	if knob("STATS", 0) == 1 {
		for _, step := range s.Steps {
			fmt.Fprintln(os.Stderr, "STEP", step.Phase, step.Evaluations, step.Size)
		}
		fmt.Fprintln(os.Stderr, "FAILURES", s.Failures)
		s.early.dump()
		s.late.dump()
	}
	return s.Result, err
}

func (s *searcher) run(ctx context.Context) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	if os.Getenv("K_SWEEP") != "" {
		return s.sweep(ctx)
	}
	phases := []phase{
		{name: "common", share: knob("A", 0.2), run: s.searchCommon},
		{name: "early", share: knob("B", 0.3), run: s.searchEarly},
		{name: "late", share: knob("C", 0.35), run: s.searchLate},
		{name: "polish", share: knob("D", 0.15), run: s.polish},
	}
	startClock := s.campaign.Clock()
	progress := func() float64 {
		done := float64(s.Evaluations) / float64(s.scale.Evaluations)
		if s.scale.Time > 0 {
			done = max(done, float64(s.campaign.Clock()-startClock)/float64(s.scale.Time))
		}
		return done
	}
	for end := 0.0; s.Evaluations < s.Budget; {
		clear(s.inliningTries)
		for _, p := range phases {
			end += p.share
			s.phase = p.name
			if err := p.run(ctx, func() bool { return progress() >= end || s.Evaluations >= s.Budget }); err != nil {
				return err
			}
		}
	}
	return nil
}

// start evaluates clang's own pipeline, whatever the time limit.
func (s *searcher) start(ctx context.Context) error {
	limit := s.campaign.TimeLimit()
	s.campaign.Limit(0)
	defer s.campaign.Limit(limit)
	if _, err := s.evaluate(ctx, []lto.Settings{s.Space.Base()}); err != nil {
		return err
	}
	s.Evaluations = 0
	if len(s.Candidates) == 0 {
		return errs.Inputf("the image cannot be compiled and linked as one program, even with clang's own pipeline")
	}
	return nil
}

func (s *searcher) best() Candidate { return s.Candidates[0] }

// width returns how many trials the next generation has. Fewer learn sooner from one another, and more keep more
// cores busy. Without a time limit it must not depend on the machine.
func (s *searcher) width() int {
	width := min(max(s.scale.Evaluations/250, 4), 64)
	if s.campaign.Timed() {
		width = max(4, s.campaign.Width())
	}
	return max(1, min(width, s.Budget-s.Evaluations))
}

// compile runs some trials. If time runs out, those that did not finish have failed.
func (s *searcher) compile(ctx context.Context, trials []trial) ([]outcome, error) {
	if err := s.campaign.Reach(fmt.Sprint("evaluation ", s.Evaluations)); err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(trials))
	for i := range trials {
		trials[i].Bitcode = s.bitcode
		trials[i].Machine = s.Program.Machine
		trials[i].Objective = s.Objective
	}
	err := campaign.Round(ctx, s.campaign, trialTask, trials, func(i int, out outcome) error {
		outcomes[i] = out
		s.Evaluations++
		if out.Failure != nil {
			s.Failures[out.Failure.Kind]++
			slog.Debug("a trial failed", "how", out.Failure)
		}
		return nil
	})
	if len(s.Steps) > 0 {
		status := fmt.Sprintf("%d evaluations, %d bytes", s.Evaluations, s.best().Size)
		s.campaign.Show(float64(s.Evaluations)/float64(s.Budget), status)
	}
	return outcomes, err
}

// evaluate returns the size of the image under each of some settings, and keeps the best.
func (s *searcher) evaluate(ctx context.Context, proposals []lto.Settings) ([]int, error) {
	linked := slices.Sorted(maps.Keys(s.overheads))
	var trials []trial
	for _, settings := range proposals {
		trials = append(trials, trial{Settings: settings, Linked: linked})
	}
	outcomes, cutShort := s.compile(ctx, trials)
	if ctx.Err() != nil {
		return nil, cutShort
	}
	sizes := make([]int, len(outcomes))
	for i, out := range outcomes {
		var err error
		sizes[i], err = s.imageSize(ctx, out)
		if err != nil {
			return nil, err
		}
		s.consider(Candidate{Settings: proposals[i], Size: sizes[i], Functions: out.Functions})
	}
	return sizes, cutShort
}

// imageSize links an object only if it needs other parts of the libraries than any before it.
func (s *searcher) imageSize(ctx context.Context, out outcome) (int, error) {
	if out.Functions == nil {
		return evaluate.Failed, nil
	}
	overhead, known := s.overheads[out.Imports]
	if !known {
		object, err := s.campaign.Blobs().Get(out.Object)
		if err != nil {
			return 0, err
		}
		size, err := s.Link(ctx, object)
		if err != nil || size == evaluate.Failed {
			return size, err // perhaps this one is just too large for the flash
		}
		overhead = size - out.Size
		s.overheads[out.Imports] = overhead
	}
	return out.Size + overhead, nil
}

// consider moves to a candidate that is smaller, or as small and simpler.
func (s *searcher) consider(c Candidate) {
	const kept = 4
	switch {
	case c.Size == evaluate.Failed:
	case len(s.Candidates) == 0 || c.Size < s.best().Size:
		s.Candidates = slices.Insert(s.Candidates[:min(len(s.Candidates), kept-1)], 0, c)
		s.Steps = append(s.Steps, Step{Evaluations: s.Evaluations, Phase: s.phase, Size: c.Size})
		s.Observe(s.Steps)
	case c.Size == s.best().Size && len(c.Choices()) < len(s.best().Choices()):
		s.Candidates[0] = c
	}
}

func (s *searcher) evaluatePending(ctx context.Context) error {
	if s.pending == nil {
		return nil
	}
	_, err := s.evaluate(ctx, []lto.Settings{*s.pending})
	if err == nil {
		s.pending = nil
	}
	return err
}

// mayExperiment reports whether the check runs a function and all that is inlined into it, and none is unusual.
func (s *searcher) mayExperiment(name string, withCode map[string]int) bool {
	if knob("LOOSE", 0) == 1 {
		return s.Entered[name]
	}
	for _, inlined := range s.Program.Within(name, hasKey(withCode)) {
		if !s.Entered[inlined] || s.Program.Functions[inlined].Unusual {
			return false
		}
	}
	return true
}

func hasKey(sizes map[string]int) func(string) bool {
	return func(name string) bool {
		_, found := sizes[name]
		return found
	}
}

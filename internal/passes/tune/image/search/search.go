// Package search finds settings that make a linked image small.
//
// It is hill climbing in generations, whose trials run in parallel. It goes through phases:
//
//	common     the pipeline and the options of the whole program, starting with seeds that helped other programs
//	early      inlining, and the passes that each function skips
//	late       each function's own passes, and its options of the code generator
//	rewrites   single instructions of each function, last since any other change moves them
//	polish     any of those, one at a time
//
// In the first and the last, a trial makes one change, and is judged by the size of the image. In the others it
// makes a different change in every function, and each is judged by the size of the code that it affects.
//
// The search sees only sizes, and is deterministic given those. So it resumes by going through them again.
package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/worker"
)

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
	// overheads has what the rest of the image takes, libraries included, for each set of imports.
	overheads     map[string]int
	early         *tweaks
	late          *tweaks
	rewrites      *tweaks
	callers       map[string][]string // of each function, once for each call
	inliningTries map[string]int      // by callee
	pending       *lto.Settings       // that a phase has put together, and has yet to evaluate
}

// A scale is the length of one pass through the phases. A resumed campaign keeps it, and so plans as it did.
type scale struct {
	Evaluations int           `json:"evaluations"`
	Time        time.Duration `json:"time"`
}

type phase struct {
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
		rewrites:      newTweaks(rewriteTweaks()),
		callers:       callersIn(problem.Program),
		inliningTries: map[string]int{},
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
	return s.Result, err
}

func (s *searcher) run(ctx context.Context) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	// The phases for functions come twice, since each opens new gains to the other.
	phases := []phase{
		{share: 0.11, run: s.searchCommon},
		{share: 0.19, run: s.searchEarly},
		{run: s.shareCode},
		{share: 0.22, run: s.searchLate},
		{share: 0.09, run: s.searchEarly},
		{share: 0.16, run: s.searchLate},
		{share: 0.21, run: s.searchRewrites},
		{share: 0.02, run: s.polish},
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
	if len(s.Candidates) == 0 {
		return errs.Inputf("the image cannot be compiled and linked as one program, even with clang's own pipeline")
	}
	s.Evaluations = 0 // as for a single file, the start is free
	s.Steps[0].Evaluations = 0
	return nil
}

func (s *searcher) best() Candidate { return s.Candidates[0] }

// width returns how many trials the next generation has. Fewer learn sooner from one another, and more keep more
// cores busy. Without a time limit it must not depend on the machine.
func (s *searcher) width(least int) int {
	width := min(s.scale.Evaluations/250, 64)
	if s.campaign.Timed() {
		width = s.campaign.Width()
	}
	return min(max(width, least), s.Budget-s.Evaluations)
}

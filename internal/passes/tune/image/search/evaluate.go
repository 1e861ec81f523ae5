package search

// This file runs a generation's trials, turns their outcomes into sizes of the image, and keeps the best.

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
)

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

// evaluate measures the image under each of some settings, and keeps the best.
// Others are there for the sizes of their functions, and so are not worth a link.
func (s *searcher) evaluate(
	ctx context.Context, proposals []lto.Settings, others ...lto.Settings,
) ([]Candidate, error) {
	linked := slices.Sorted(maps.Keys(s.overheads))
	var trials []trial
	for _, settings := range proposals {
		trials = append(trials, trial{Settings: settings, Linked: linked})
	}
	for _, settings := range others {
		trials = append(trials, trial{Settings: settings, NoLink: true})
	}
	outcomes, cutShort := s.compile(ctx, trials)
	if ctx.Err() != nil || outcomes == nil {
		return nil, cutShort
	}
	results := make([]Candidate, len(outcomes))
	for i, out := range outcomes {
		size, err := s.imageSize(ctx, out)
		if err != nil {
			return nil, err
		}
		results[i] = Candidate{Settings: trials[i].Settings, Size: size, Functions: out.Functions}
		s.consider(results[i])
	}
	return results, cutShort
}

// imageSize links an object only if it needs other parts of the libraries than any before it.
func (s *searcher) imageSize(ctx context.Context, out outcome) (int, error) {
	overhead, known := s.overheads[out.Imports]
	if !known && out.Object == "" {
		return evaluate.Failed, nil
	}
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
	case c.Size == evaluate.Failed || len(s.Candidates) > 0 && c.Size > s.best().Size:
	case len(s.untested(c.Settings, c.Functions)) > 0:
	case len(s.Candidates) == 0 || c.Size < s.best().Size:
		s.Candidates = slices.Insert(s.Candidates[:min(len(s.Candidates), kept-1)], 0, c)
		s.Steps = append(s.Steps, Step{Evaluations: s.Evaluations, Size: c.Size})
		s.Observe(s.Steps)
	case len(c.Choices()) < len(s.best().Choices()):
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
	for _, inlined := range s.Program.Within(name, hasKey(withCode)) {
		if !s.Entered[inlined] || s.Program.Functions[inlined].Unusual {
			return false
		}
	}
	return true
}

// untested returns safe settings for the functions that may no longer have their experimental ones, since
// code that the check does not run has been inlined into them.
func (s *searcher) untested(settings lto.Settings, withCode map[string]int) map[string]lto.Function {
	safe := map[string]lto.Function{}
	for name, f := range settings.Functions {
		if f.Experimental && !s.mayExperiment(name, withCode) {
			safe[name] = f.WithoutExperiments()
		}
	}
	return safe
}

func hasKey(sizes map[string]int) func(string) bool {
	return func(name string) bool {
		_, found := sizes[name]
		return found
	}
}

package search

// This file has the phases that judge each trial by the size of the whole image.

import (
	"context"
	_ "embed" // the seeds
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/stats"
)

// A move changes some settings. It makes the same change to any that it is given.
type move func(lto.Settings) lto.Settings

// climb tries the moves of a queue, and then random ones. Of a generation's improvements it takes the best,
// and tries the others again on top of that.
func (s *searcher) climb(ctx context.Context, done func() bool, queue []move, randomMove func() move) error {
	for !done() {
		parent := s.best()
		width := s.width(4)
		for len(queue) < width {
			queue = append(queue, randomMove())
		}
		moves := queue[:width]
		var proposals []lto.Settings
		for _, m := range moves {
			proposals = append(proposals, m(parent.Settings))
		}
		results, err := s.evaluate(ctx, proposals)
		if err != nil {
			return err
		}
		best := slices.IndexFunc(results, func(c Candidate) bool { return c.Size == s.best().Size })
		var again []move
		for i, result := range results {
			if result.Size < parent.Size && i != best {
				again = append(again, moves[i])
			}
		}
		queue = append(again, queue[width:]...)
	}
	return nil
}

//go:embed seeds.json
var seedsJSON []byte

// A seed is a group of edits and options that helped other programs.
type seed struct {
	Edits   config.Edits `json:"edits,omitempty"`
	Options []string     `json:"options,omitempty"`
}

func (s *searcher) searchCommon(ctx context.Context, done func() bool) error {
	var seeds []seed
	if err := json.Unmarshal(seedsJSON, &seeds); err != nil {
		return err
	}
	var queue []move
	for _, earlier := range s.Earlier {
		withCode := map[string]int{} // as the tuning lists them
		for name := range earlier.Functions {
			if earlier.HasCode(name) {
				withCode[name] = 0
			}
		}
		fitted := s.Space.fit(earlier)
		fitted = fitted.With(s.untested(fitted, withCode))
		queue = append(queue, func(lto.Settings) lto.Settings { return fitted })
	}
	s.Earlier = nil
	for _, seed := range seeds {
		queue = append(queue, s.adding(seed))
	}
	// However small the budget, nothing else pays as much for an evaluation as these do.
	seedsEnd := min(len(queue), s.Budget)
	return s.climb(ctx, func() bool { return done() && s.Evaluations >= seedsEnd }, queue, s.commonMove)
}

func (s *searcher) adding(added seed) move {
	options := keep(added.Options, func(flag string) bool { return slices.Contains(s.Space.commonOptions(), flag) })
	return func(settings lto.Settings) lto.Settings {
		for _, flag := range options {
			settings.Options = catalog.WithOption(settings.Options, flag)
		}
		return s.Space.WithEdits(settings, settings.Edits.With(added.Edits...))
	}
}

func (s *searcher) commonMove() move {
	current := s.best().Settings
	switch n := s.random.IntN(10); {
	case n < 4 && len(s.Space.edits.Passes) > 0:
		return s.editsMove(current.Edits, s.Space.edits.Neighbour(current.Edits, s.random))
	case n < 9 && len(s.Space.commonOptions()) > 0:
		var added seed
		for range 1 + s.random.IntN(4) {
			added.Options = append(added.Options, stats.Pick(s.random, s.Space.commonOptions()))
		}
		return s.adding(added)
	}
	return s.undoing(current.CommonChoices())
}

func (s *searcher) editsMove(before, after config.Edits) move {
	added := after.Without(func(e config.Edit) bool { return slices.Contains(before, e) })
	isRemoved := func(e config.Edit) bool { return slices.Contains(before, e) && !slices.Contains(after, e) }
	return func(settings lto.Settings) lto.Settings {
		return s.Space.WithEdits(settings, settings.Edits.Without(isRemoved).With(added...))
	}
}

// undoing returns a move that takes back a few of some choices.
func (s *searcher) undoing(choices []lto.Choice) move {
	var undone []lto.Choice
	for range min(len(choices), 1+s.random.IntN(4)) {
		undone = append(undone, stats.Pick(s.random, choices))
	}
	return func(settings lto.Settings) lto.Settings { return s.Space.Without(settings, undone) }
}

// Without returns the settings without some of their choices.
func (s *Space) Without(settings lto.Settings, choices []lto.Choice) lto.Settings {
	settings = settings.Without(choices)
	for name, f := range settings.Functions {
		f.Experimental = s.isExperimental(f)
		settings.Functions[name] = f
	}
	return s.WithEdits(settings, settings.Edits)
}

// polish sees what the sizes of single functions do not show: the code that is outlined, and the libraries' share.
func (s *searcher) polish(ctx context.Context, done func() bool) error {
	return s.climb(ctx, done, nil, func() move {
		best := s.best()
		n := s.random.IntN(10)
		if n < 3 {
			return s.commonMove()
		}
		g := s.newGraph(best.Settings, best.Functions)
		if len(g.names) == 0 {
			return s.commonMove()
		}
		name := pickWeighted(s.random, g.names, func(name string) float64 { return float64(best.Functions[name]) })
		var c change
		switch {
		case n < 4:
			c.functions = map[string]lto.Function{name: {}}
		case n < 6:
			c = s.earlyChange(g, name)
		default:
			c = s.lateChange(g, name)
		}
		changed := maps.Clone(c.functions)
		maps.DeleteFunc(changed, func(name string, f lto.Function) bool {
			return reflect.DeepEqual(f, best.Settings.Functions[name])
		})
		if c.inlined != "" {
			s.inliningTries[c.inlined]++
		}
		return func(settings lto.Settings) lto.Settings { return settings.With(changed) }
	})
}

// together are experimental options that pay only if many functions have them. They share code among functions, or
// take it from a library.
var together = []string{catalog.EnableOutliner, catalog.IROutliner, catalog.FeaturePrefix + "+save-restore"}

// forAllTested returns a move that gives an option to every function that may have it.
func (s *searcher) forAllTested(flag string) move {
	return func(settings lto.Settings) lto.Settings {
		changed := map[string]lto.Function{}
		for name := range s.best().Functions {
			if s.mayExperiment(name, s.best().Functions) {
				f := settings.Functions[name]
				f.Options = catalog.WithOption(f.Options, flag)
				f.Experimental = true
				changed[name] = f
			}
		}
		return settings.With(changed)
	}
}

// shareCode tries those options, whatever the time. It comes once inlining has settled.
func (s *searcher) shareCode(ctx context.Context, _ func() bool) error {
	for _, option := range s.Space.options {
		if slices.Contains(together, option.Flag) && len(s.Entered) > 0 && s.Evaluations < s.Budget {
			if _, err := s.evaluate(ctx, []lto.Settings{s.forAllTested(option.Flag)(s.best().Settings)}); err != nil {
				return err
			}
		}
	}
	return nil
}

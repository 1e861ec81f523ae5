package hunt

// Steering keeps programs that would fail in a known way from being generated. A reduction shows exactly what
// to avoid, but takes dozens of compiles. So where a compiler's message tells the cause, steering takes what all
// the programs that got the message have in common, which soon comes down to the same.

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/synth"
)

type steering struct {
	avoided []synth.Features
	common  map[string]synth.Features // by symptom
	passing []synth.Features          // of the first programs that were right
}

// wantsPassing reports whether more passing programs would help to tell what is harmless.
func (s *steering) wantsPassing() bool { return len(s.passing) < 1000 }

func (s *steering) avoid(features synth.Features) {
	if len(features) == 0 || features.HasAny(s.avoided) { // of which the first would leave no program
		return
	}
	// Units that are planned keep the old list.
	s.avoided = slices.DeleteFunc(slices.Clone(s.avoided), func(more synth.Features) bool { return more.Has(features) })
	s.avoided = append(s.avoided, features)
}

// infer learns from one more program with the symptom. It reports false if what that shares with the earlier ones
// is harmless, so that the symptom has several causes.
func (s *steering) infer(symptom string, features synth.Features) bool {
	const fewestPassing = 8
	shared := features
	if earlier, isKnown := s.common[symptom]; isKnown {
		shared = slices.DeleteFunc(slices.Clone(earlier), func(f string) bool { return !slices.Contains(features, f) })
	}
	isHarmless := slices.ContainsFunc(s.passing, func(passing synth.Features) bool { return passing.Has(shared) })
	if isHarmless {
		delete(s.common, symptom)
		return false
	}
	s.common[symptom] = shared
	if len(s.passing) >= fewestPassing {
		s.avoid(shared)
	}
	return true
}

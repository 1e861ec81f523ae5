package hunt

import (
	"slices"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/synth"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestSteeringComesDownToWhatFailuresShare(t *testing.T) {
	s := steering{common: map[string]synth.Features{}, passing: slices.Repeat([]synth.Features{{"do", "task"}}, 8)}
	for _, features := range []synth.Features{{"do", "scope", "task"}, {"scope", "simd", "task"}, {"do", "scope"}} {
		if !s.infer("unimplemented", features) {
			t.Fatalf("%v is taken for another cause", features)
		}
	}
	// This shares only what passes, so that nothing may be inferred.
	s.infer("crash", synth.Features{"do", "simd"})
	if s.infer("crash", synth.Features{"do", "tile"}) {
		t.Error("two causes of one symptom are taken for one")
	}
	for features, isAvoided := range map[string]bool{"scope": true, "do": false, "task": false, "tile": false} {
		if (synth.Features{features}).HasAny(s.avoided) != isAvoided {
			t.Errorf("%s: it avoids %v", features, s.avoided)
		}
	}
}

// passingSearch returns one of programs that the toolchain gets right, as nearly all are once a hunt has learnt.
func passingSearch(b *testing.B, tools *toolchain.Toolchain, language driver.Language) sourceSearch {
	b.Helper()
	search := sourceSearch{Language: language}
	for seed := uint64(0); len(search.Seeds) < largestSearch; seed++ {
		one := sourceSearch{Language: language, Seeds: []uint64{seed}}
		if must.Get(one.run(b.Context(), tools))(b).Failing == nil {
			search.Seeds = append(search.Seeds, seed)
		}
	}
	return search
}

// BenchmarkSourceSearch generates programs, and compiles and runs each at both levels, on one core. It compares
// that with doing the same to one program at a time through the compiler's driver, as a script would.
func BenchmarkSourceSearch(b *testing.B) {
	tools := toolchaintest.Session(b, litmus.NeedsFor(synth.Languages), toolchain.Reference).Toolchain
	for _, language := range synth.Languages {
		search := passingSearch(b, tools, language)
		b.Run(string(language), func(b *testing.B) {
			for b.Loop() {
				must.Get(search.run(b.Context(), tools))(b)
			}
			batched := b.Elapsed().Seconds() / float64(b.N)
			start := time.Now()
			for _, seed := range search.Seeds {
				program := synth.Generate(language, seed, nil).Program("")
				must.OK(b, driver.With(tools, program, func(build *driver.Build) error {
					for _, level := range driver.Levels {
						executable, _, err := build.Link(b.Context(), level)
						must.OK(b, err)
						must.Get(executable.Run(b.Context(), driver.Run{Team: 2, Limit: runLimit}))(b)
					}
					return nil
				}))
			}
			b.ReportMetric(largestSearch/batched, "programs/s")
			b.ReportMetric(time.Since(start).Seconds()/batched, "times-one-by-one")
		})
	}
}

package generate

import (
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func TestProgramsAreValidAndFreeOfRaces(t *testing.T) {
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		programs := make([][]byte, 400)
		if testing.Short() {
			programs = programs[:100]
		}
		for seed := range programs {
			programs[seed] = FromSeed(uint64(seed), session.Major())
		}
		generics, err := lower.Generics(t.Context(), session.Toolchain, programs)
		must.OK(t, err)
		decided := 0
		for seed, generic := range generics {
			if generic == "" {
				_, err := lower.Generic(t.Context(), session.Toolchain, "generated", programs[seed])
				t.Fatalf("seed %d: %v\n%s", seed, err, programs[seed])
			}
			source := validate.Source{Generic: generic, Major: session.Major(), Budget: 50_000}
			set, err := source.Outcomes(t.Context(), checker.RC11)
			if err != nil || set.Flaw != nil && set.Flaw.Kind != checker.UndefinedBehaviour {
				t.Fatalf("seed %d: %v %s\n%s", seed, err, set.Reason(), programs[seed])
			}
			if set.Reason() == "" {
				decided++
			}
		}
		if decided < len(programs)*3/4 {
			t.Errorf("the checker decides only %d of %d", decided, len(programs))
		}
		all := strings.Join(generics, "")
		const wanted = `omp.atomic.capture omp.barrier omp.critical omp.declare_reduction omp.flush omp.master
			omp.ordered.region omp.private omp.simd omp.single omp.task omp.threadprivate omp.wsloop
			copyprivate taskdepend memref.atomic_rmw`
		for text := range strings.FieldsSeq(wanted) {
			if !strings.Contains(all, text) {
				t.Errorf("no program has %s", text)
			}
		}
	})
}

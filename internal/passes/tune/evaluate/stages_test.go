package evaluate

import (
	"testing"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/compile"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func TestStagesGiveWhatOneRunDoesAndRunOnce(t *testing.T) {
	toolchaintest.EachVersion(t, input.Needs, func(t *testing.T, session *toolchain.Session) {
		base, err := session.Pipeline(t.Context(), "c", "-Oz")
		must.OK(t, err)
		if stages := splitStages(base); len(stages) != 3 {
			t.Errorf("clang's pipeline has %d stages", len(stages))
		}
		programs := examples.Of("passes", ".c")[:4]
		if testing.Short() {
			programs = programs[:1]
		}
		for _, program := range programs {
			bitcode, err := session.Compile(t.Context(), program, "c", compile.FrontendFlags...)
			must.OK(t, err)
			s := stageCache{session: session, bitcode: bitcode}
			longer := base.String() + ",function(reg2mem)"
			want := measure.Want{Bitcode: true}
			for i, text := range []string{longer, base.String()} {
				staged, err := s.apply(t.Context(), text, want)
				must.OK(t, err)
				whole, err := measure.ApplyOne(t.Context(), session, bitcode, text, want)
				must.OK(t, err)
				if staged.Counts != whole.Counts || (staged.CPU > 0) != (i == 0) {
					t.Errorf("%s, pipeline %d: got %v in %v, want %v",
						program.Path, i, staged.Counts, staged.CPU, whole.Counts)
				}
			}
		}
	})
}

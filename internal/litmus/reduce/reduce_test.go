package reduce

import (
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/generate"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

// Each case takes the first generated program that has all of some things, and keeps only the first of them.
func TestProgramsShrinkToWhatTheFailureNeeds(t *testing.T) {
	toolchaintest.EachVersion(t, toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}, func(t *testing.T, session *toolchain.Session) {
		for _, c := range []struct {
			things []string
			lines  int
		}{
			{[]string{"omp.critical", "omp.wsloop", "reduction(", "private("}, 9},
			{[]string{"omp.wsloop", "schedule(", "num_threads(", "omp.task"}, 13},
			{[]string{"omp.atomic.capture", "memory_order(", "omp.section", "arith.muli"}, 18},
			{[]string{"scf.parallel", "arith.select", ":2 ="}, 12},
		} {
			var text []byte
			for seed := uint64(0); slices.ContainsFunc(c.things, func(thing string) bool { return !strings.Contains(string(text), thing) }); seed++ {
				text = generate.FromSeed(seed, session.Major())
			}
			generic, err := lower.Generic(t.Context(), session.Toolchain, "generated", text)
			must.OK(t, err)
			module, err := mlir.Parse(generic)
			must.OK(t, err)
			module, err = Program(module, func(programs []string) (fails []bool, err error) {
				var texts [][]byte
				for _, program := range programs {
					texts = append(texts, []byte(program))
				}
				valid, err := lower.Generics(t.Context(), session.Toolchain, texts)
				for _, program := range valid {
					fails = append(fails, strings.Contains(program, `"`+c.things[0]+`"`))
				}
				return fails, err
			})
			must.OK(t, err)
			small := []byte(module.String())
			must.OK(t, lower.Prettify(t.Context(), session.Toolchain, &small))
			for i, thing := range c.things {
				if strings.Contains(string(small), thing) != (i == 0) || strings.Count(string(small), "\n") > c.lines {
					t.Fatalf("want %s without %q in %d lines, got\n%s\nfrom\n%s", c.things[0], c.things[1:], c.lines, small, text)
				}
			}
		}
	})
}

package reduce

import (
	"bytes"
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

// firstProgramWith returns the first generated program that contains all the texts.
func firstProgramWith(llvm int, texts []string) []byte {
	for seed := uint64(0); ; seed++ {
		program := generate.FromSeed(seed, llvm)
		isMissing := func(text string) bool { return !bytes.Contains(program, []byte(text)) }
		if !slices.ContainsFunc(texts, isMissing) {
			return program
		}
	}
}

// hasOperation returns the test that a valid program passes if it has the operation.
func hasOperation(t *testing.T, tools *toolchain.Toolchain, name string) Test {
	return func(programs []string) (fails []bool, err error) {
		var texts [][]byte
		for _, program := range programs {
			texts = append(texts, []byte(program))
		}
		valid, err := lower.Generics(t.Context(), tools, texts)
		for _, program := range valid {
			fails = append(fails, strings.Contains(program, `"`+name+`"`))
		}
		return fails, err
	}
}

func TestProgramsShrinkToWhatTheFailureNeeds(t *testing.T) {
	cases := []struct {
		kept     string
		dropped  []string
		maxLines int
	}{
		{"omp.critical", []string{"omp.wsloop", "reduction(", "private("}, 9},
		{"omp.wsloop", []string{"schedule(", "num_threads(", "omp.task"}, 13},
		{"omp.atomic.capture", []string{"memory_order(", "omp.section", "arith.muli"}, 18},
		{"scf.parallel", []string{"arith.select", ":2 ="}, 12},
	}
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		for _, c := range cases {
			source := firstProgramWith(session.Major(), append([]string{c.kept}, c.dropped...))
			generic := must.Get(lower.Generic(t.Context(), session.Toolchain, "generated", source))(t)
			module := must.Get(mlir.Parse(generic))(t)
			reduced := must.Get(Program(module, hasOperation(t, session.Toolchain, c.kept)))(t)
			got := []byte(reduced.String())
			must.OK(t, lower.Prettify(t.Context(), session.Toolchain, &got))
			has := func(text string) bool { return bytes.Contains(got, []byte(text)) }
			if !has(c.kept) || slices.ContainsFunc(c.dropped, has) || bytes.Count(got, []byte("\n")) > c.maxLines {
				t.Errorf("want %s without %q in %d lines, got\n%s\nfrom\n%s",
					c.kept, c.dropped, c.maxLines, got, source)
			}
		}
	})
}

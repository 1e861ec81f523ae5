package validate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/frontend/herd"
	"github.com/irsift/irsift/internal/litmus/frontend/herd/herdtest"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

var needs = litmus.Needs

const (
	reference = 22
	budget    = 500_000
)

var (
	statedOutcomes = regexp.MustCompile(`(?m)^// Outcomes: (.*)$`)
	statedReason   = regexp.MustCompile(`(?m)^// No verdict: (.*)$`)
	// LLVM 19 gives one type for both addresses of a read.
	readTypes = regexp.MustCompile(`(omp\.atomic\.read .* : )\S+, (\S+, \S+)`)
)

// oracleOf returns nil for a program that only a newer LLVM parses.
func oracleOf(t *testing.T, session *toolchain.Session, path string) *validate.Oracle {
	text := must.Get(os.ReadFile(path))(t)
	major := session.Major()
	if major == toolchaintest.Oldest {
		text = readTypes.ReplaceAll(text, []byte("$1$2"))
	}
	generic, err := lower.Generic(t.Context(), session.Toolchain, path, text)
	if err != nil && major < reference {
		t.Logf("LLVM %d does not parse %s", major, path)
		return nil
	}
	must.OK(t, err)
	source := validate.Source{Generic: generic, Text: text, Major: major, Budget: budget}
	return must.Get(validate.NewOracle(t.Context(), source))(t)
}

func checkSource(t *testing.T, path string, exact *validate.Oracle) {
	reason := exact.Allowed.Reason()
	if want := statedReason.FindSubmatch(exact.Text); want != nil {
		if !strings.Contains(reason, string(want[1])) {
			t.Errorf("%s: got the reason %q, want %q", path, reason, want[1])
		}
		return
	}
	var got []string
	for _, outcome := range exact.Allowed.Outcomes {
		got = append(got, oracle.Outcome(outcome).String())
	}
	if want := statedOutcomes.FindSubmatch(exact.Text); want == nil {
		t.Errorf("%s states neither its outcomes nor why it has no verdict", path)
	} else if reason != "" || strings.Join(got, " ") != string(want[1]) {
		t.Errorf("%s: got %v %s, want %s", path, got, reason, want[1])
	}
}

func TestProgramsHaveTheirStatedOutcomesAtEveryStage(t *testing.T) {
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		var paths, programs []string
		var oracles []*validate.Oracle
		for _, path := range must.Get(filepath.Glob("testdata/*.mlir"))(t) {
			if exact := oracleOf(t, session, path); exact != nil {
				checkSource(t, path, exact)
				if exact.Allowed.Reason() == "" {
					paths = append(paths, path)
					programs = append(programs, exact.Generic)
					oracles = append(oracles, exact)
				}
			}
		}
		if len(programs) < 15 {
			t.Fatalf("only %d programs have a verdict", len(programs))
		}
		passes := must.Get(pipeline.Parse(lower.DefaultPipeline))(t)
		config := lower.Config{Passes: passes, Translates: true, Optimiser: lower.DefaultOptimiser}
		validator := validate.New(session, validate.Options{Cleanup: true})
		for i, stages := range must.Get(validator.Lower(t.Context(), config, programs...))(t) {
			if wrong := must.Get(oracles[i].FirstFailure(t.Context(), stages))(t); wrong != nil {
				t.Errorf("%s: the stage %q: %s\n%s", paths[i], wrong.Stage, wrong.Message, wrong.Details)
			}
			isExpected := func(reason string) bool { // tasks in IR are not covered, and LLVM 19 imports few intrinsics
				return strings.Contains(reason, "__kmpc_omp_task_alloc") ||
					strings.Contains(reason, "unhandled intrinsic")
			}
			if unchecked := slices.DeleteFunc(oracles[i].Unchecked, isExpected); len(unchecked) > 0 {
				t.Errorf("%s is not checked in full: %q", paths[i], unchecked)
			}
		}
	})
}

func TestHerdTestsHaveHerdsOutcomesAsMLIR(t *testing.T) {
	session := toolchaintest.Session(t, needs, reference)
	answers := herdtest.Answers(t)
	if testing.Short() {
		answers = answers[:len(answers)/10]
	}
	var texts [][]byte
	for _, answer := range answers {
		texts = append(texts, must.Get(herd.Parse(answer.Name, []byte(answer.Source)))(t).MLIR())
	}
	const separator = "// -----\n"
	flags := []string{"--split-input-file", "--mlir-print-op-generic", "--mlir-print-local-scope"}
	out := must.Get(session.Run(t.Context(), toolchain.MLIROpt, bytes.Join(texts, []byte(separator)), flags...))(t)
	modules := strings.Split(string(out.Stdout), separator)
	if out.Status != 0 || len(modules) != len(answers) {
		t.Fatalf("%d tests became %d modules:\n%s", len(answers), len(modules), out.Stderr)
	}
	for i, answer := range answers {
		for _, name := range checker.ModelNames() {
			model := must.Get(checker.FindModel(name))(t)
			got := must.Get(validate.Source{Generic: modules[i], Major: reference}.Outcomes(t.Context(), model))(t)
			want, known := answer.Outcomes[name]
			differs := known && !slices.EqualFunc(got.Outcomes, want, slices.Equal)
			if got.Incomplete != "" || got.Racy() != answer.Racy || differs {
				t.Errorf("under %s:\n%s\ngot  %v %s\nwant %v, racy: %v",
					name, answer.Source, got.Outcomes, got.Reason(), want, answer.Racy)
			}
		}
	}
}

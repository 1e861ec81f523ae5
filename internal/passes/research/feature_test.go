package research

import (
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func profile(t *testing.T, session *toolchain.Session, source, pipeline string) feature.Profile {
	t.Helper()
	program, err := input.Corpus{Frontend: "O1"}.LoadOne(t.Context(), session, "f.c", input.Source{Input: files.Input{Path: "f.c", Builtin: []byte(source)}, Language: "c"})
	must.OK(t, err)
	state, err := measure.ApplyOne(t.Context(), session, program.Bitcode, pipeline, measure.Want{Profile: true})
	if err != nil || state.Failure != nil {
		t.Fatal(err, state.Failure)
	}
	return *state.Profile
}

func TestFeaturesSeeTheirPatterns(t *testing.T) {
	const plain = "int f(int *p, int a, int b) { return *p + a * b; }"
	toolchaintest.EachVersion(t, input.Needs, func(t *testing.T, session *toolchain.Session) {
		without := profile(t, session, plain, "")
		for name, source := range map[string]string{
			"size.deepest_loop":     "int f(int n) { int s = 0; while (n--) s += n; return s; }",
			"ssa.constant.foldable": "int f(int a) { int b = 3, c = b * 4; return a + c; }",
			"ssa.waste.total":       "int f(int a, int b) { return (a * b) ^ (a * b + 1); }",
			"inline.inlined_calls":  "static int g(int a) { return a + 1; } int f(int a) { return g(a); }",
			"op.switch":             "int f(int a) { switch (a) { case 1: return 4; case 5: return 2; } return 0; }",
		} {
			i := slices.Index(feature.Names, name)
			if with := profile(t, session, source, "").Values[i]; with <= 0 || without.Values[i] != 0 {
				t.Errorf("%s is %v with its pattern, and %v without", name, with, without.Values[i])
			}
		}
		if feature.Promoted(without.Values) || !feature.Promoted(profile(t, session, plain, "sroa").Values) {
			t.Error("Promoted does not tell whether sroa has run")
		}
	})
}

func TestNearDuplicatesAreOneFamily(t *testing.T) {
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	programs := examples.Of("passes", ".c")
	first := string(programs[0].Builtin)
	var sketches []feature.Sketch
	for _, source := range []string{first, string(programs[1].Builtin), strings.ReplaceAll(first, "main", "other") + "int added(int a) { return a / 7; }", string(programs[2].Builtin)} {
		sketches = append(sketches, profile(t, session, source, "").Sketch)
	}
	if got := feature.Families(sketches); !slices.Equal(got, []int{0, 1, 0, 2}) {
		t.Errorf("got the families %v", got)
	}
}

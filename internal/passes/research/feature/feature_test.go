package feature

import (
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func profileAfter(t *testing.T, session *toolchain.Session, text, pipeline string) measure.Profile {
	t.Helper()
	source := input.Source{Input: files.Input{Path: "f.c", Builtin: []byte(text)}, Language: "c"}
	program, err := input.Corpus{Frontend: "O1"}.LoadOne(t.Context(), session, "f.c", source)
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
		without := profileAfter(t, session, plain, "")
		for name, source := range map[string]string{
			"size.deepest_loop":     "int f(int n) { int s = 0; while (n--) s += n; return s; }",
			"ssa.constant.foldable": "int f(int a) { int b = 3, c = b * 4; return a + c; }",
			"ssa.waste.total":       "int f(int a, int b) { return (a * b) ^ (a * b + 1); }",
			"inline.inlined_calls":  "static int g(int a) { return a + 1; } int f(int a) { return g(a); }",
			"op.switch":             "int f(int a) { switch (a) { case 1: return 4; case 5: return 2; } return 0; }",
		} {
			i := slices.Index(Names(), name)
			if with := profileAfter(t, session, source, "").Values[i]; with <= 0 || without.Values[i] != 0 {
				t.Errorf("%s is %v with its pattern, and %v without", name, with, without.Values[i])
			}
		}
		if Promoted(without.Values) || !Promoted(profileAfter(t, session, plain, "sroa").Values) {
			t.Error("Promoted does not tell whether sroa has run")
		}
	})
}

func TestNearDuplicatesAreOneFamily(t *testing.T) {
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	programs := examples.Of("passes", ".c")
	first := string(programs[0].Builtin)
	var sketches []Sketch
	edited := strings.ReplaceAll(first, "main", "other") + "int added(int a) { return a / 7; }"
	for _, source := range []string{first, string(programs[1].Builtin), edited, string(programs[2].Builtin)} {
		sketches = append(sketches, profileAfter(t, session, source, "").Sketch)
	}
	if got := Families(sketches); !slices.Equal(got, []int{0, 1, 0, 2}) {
		t.Errorf("got the families %v", got)
	}
}

func TestDominators(t *testing.T) {
	// 1 and 2 form a loop with two entries, 3 loops on itself, and nothing leads to 5.
	successors := [][]int{0: {1, 2}, 1: {2, 3}, 2: {1}, 3: {3, 4}, 4: {}, 5: {4}}
	var blocks []*block
	for range successors {
		blocks = append(blocks, &block{order: -1})
	}
	for i, targets := range successors {
		for _, target := range targets {
			blocks[i].successors = append(blocks[i].successors, blocks[target])
		}
	}
	findDominators(&function{blocks: reversePostorder(blocks[0])})
	for i, want := range []int{-1, 0, 0, 1, 3, -1} {
		if got := slices.Index(blocks, blocks[i].dominator); got != want {
			t.Errorf("block %d has the dominator %d, want %d", i, got, want)
		}
	}
}

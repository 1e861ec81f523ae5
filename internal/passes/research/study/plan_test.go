package study

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func readPlanText(t *testing.T, text string) (Plan, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.yaml")
	must.OK(t, os.WriteFile(path, []byte(text), 0o600))
	return ReadPlan(path)
}

func TestPlanTakesWhatItLeavesOutFromTheBuiltInOne(t *testing.T) {
	plan := must.Get(readPlanText(t, "budgets: [50, 10, 50]"))(t)
	if !slices.Equal(plan.Budgets, []int{10, 50}) {
		t.Errorf("got the budgets %v", plan.Budgets)
	}
	if !slices.Equal(plan.Passes, catalog.Default) || !slices.Equal(plan.Methods, search.Names()) {
		t.Errorf("got the passes %v and the methods %v", plan.Passes, plan.Methods)
	}
	if !slices.Equal(plan.Stages, research.StudyStages) || len(plan.Hypotheses) != 4 {
		t.Errorf("got the stages %v and %d hypotheses", plan.Stages, len(plan.Hypotheses))
	}
}

func TestBadPlans(t *testing.T) {
	hypothesis := func(fields string) string { return "hypotheses: [{" + fields + "}]" }
	searches := func(method, against string) string {
		const format = "name: H, effect: 1, search: {method: %s, against: %s, budget: 10}"
		return hypothesis(fmt.Sprintf(format, method, against))
	}
	for _, test := range []struct{ plan, want string }{
		{"version: 2", "it has format 2"},
		{"budget: 10", `unknown field "budget"`},
		{"stages: [15]", "the first of the stages must be 0"},
		{"budgets: [0, 10]", "budgets of 1 or more"},
		{"seeds: 0", "seeds must be 1 or more"},
		{"trees: 0", "trees must be from 1"},
		{"test: t-test", "the only test is signed-rank"},
		{"alpha: 5", "alpha must be between 0 and 1"},
		{"frontend: O2", "the frontend must be O1 or O0"},
		{"methods: [gredy]", `unknown method "gredy"`},
		{"methods: [greedy, greedy]", "greedy is listed twice"},
		{"budgets: [20]", "H1 needs the budget 10"},
		{"methods: [own-graph, greedy]", `H1 needs the method "mean-graph"`},
		{"stages: [0, 10]", "H2 needs the stage 15"},
		{hypothesis("effect: 1, prediction: {stage: 0}"), "at place 1 needs a name"},
		{hypothesis("name: H, prediction: {stage: 0}"), "H needs a name, an effect"},
		{hypothesis("name: H, effect: .inf, prediction: {stage: 0}"), "H needs a name, an effect"},
		{hypothesis("name: H, effect: 1"), "one of search, change and prediction"},
		{hypothesis("name: H, effect: 1, prediction: {stage: 0}, change: {from: 0, to: 15}"), "one of search"},
		{hypothesis("name: H, effect: 1, prediction: {stage: 3}"), "H needs the stage 3"},
		{searches("greedy", "greedy"), "needs another method"},
		{"methods: [greedy]\n" + searches("greedy", bestOther), "needs another method"},
	} {
		_, err := readPlanText(t, test.plan)
		if !errs.IsInput(err) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.plan, err, test.want)
		}
	}
}

func TestPathsAreRelativeToThePlan(t *testing.T) {
	dir := t.TempDir()
	must.OK(t, os.Mkdir(filepath.Join(dir, "src"), 0o700))
	options, operands := Plan{Corpus: []string{"src", "matrix", "absent.c"}, BuildDir: "build"}.SurveyOptions(dir)
	want := []string{filepath.Join(dir, "src"), "matrix", filepath.Join(dir, "absent.c")}
	if !slices.Equal(operands, want) || options.Corpus.Database != filepath.Join(dir, "build") {
		t.Errorf("got %q, and the database %q", operands, options.Corpus.Database)
	}
}

func TestQuickPlanStillTestsItsHypotheses(t *testing.T) {
	plan := must.Get(readPlanText(t, "budgets: [5, 10, 200]\nrun_time: true"))(t).quick()
	must.OK(t, plan.check())
	if !slices.Equal(plan.Budgets, []int{5, 10}) || plan.Seeds != 2 || plan.RunTime {
		t.Errorf("got %+v", plan)
	}
}

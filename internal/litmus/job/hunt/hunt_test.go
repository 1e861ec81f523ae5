package hunt

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func TestToolsKnowEveryPassOfTheConfigs(t *testing.T) {
	toolchaintest.EachVersion(t, litmus.Needs, func(t *testing.T, session *toolchain.Session) {
		if _, err := lower.ParsePipeline(t.Context(), session.Toolchain, optionalMLIR.String()); err != nil {
			t.Error(err)
		}
		pipelines := []pipeline.Pipeline{llvmPasses, levels}
		for _, level := range levels {
			expanded, err := lower.Expand(t.Context(), session.Toolchain, pipeline.Pipeline{level})
			if err != nil || len(expanded.Leaves()) < 50 {
				t.Fatalf("%v expands to %v: %v", level, expanded, err)
			}
			pipelines = append(pipelines, expanded)
		}
		for _, passes := range pipelines {
			if err := lower.CheckOptimiser(t.Context(), session, passes); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestConfigsKeepEveryConversion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	choices := passChoices{optional: optionalMLIR, levels: levels, llvm: llvmPasses}
	distinct := map[string]bool{}
	for range 200 {
		config := choices.randomConfig(random)
		for _, pass := range conversions {
			if strings.Count(config.Passes.String(), pass.Name) != 1 {
				t.Fatalf("%v should have %v once", config.Passes, pass)
			}
		}
		distinct[config.Passes.String()+config.Optimiser.String()] = true
	}
	if len(distinct) < 100 {
		t.Errorf("only %d of 200 configurations differ", len(distinct))
	}
}

func TestWhichCausesAreOne(t *testing.T) {
	causeOf := func(symptom, blame string, features ...string) cause {
		return cause{Symptom: symptom, Blame: blame, Features: features}
	}
	known := causeOf("wrong", "canonicalize", "loop", "huge")
	for _, c := range []struct {
		other cause
		same  bool
	}{
		{causeOf("wrong", "canonicalize", "loop", "huge", "nested"), true},
		{causeOf("wrong", "canonicalize", "loop"), true},
		{causeOf("racy", "sccp", "huge", "loop"), true},
		{causeOf("wrong", "sccp", "loop"), false},
		{causeOf("wrong", "canonicalize", "loop", "update"), false},
		{causeOf("crash", "canonicalize"), false},
	} {
		if known.same(c.other) != c.same || c.other.same(known) != c.same {
			t.Errorf("%v and %v: want %v", known, c.other, c.same)
		}
	}
}

func TestResumedHuntWithdrawsADuplicateFromPastAGap(t *testing.T) {
	host := toolchaintest.Session(t, litmus.Needs, toolchain.Reference).Host
	// hunt records a reduction for each pass, all with one cause, and returns what is under findings.
	hunt := func(dir string, blamed ...string) []string {
		c := must.Get(campaign.Open("hunt", nil, host, campaign.Options{Dir: dir}))(t)
		triage := newTriage(c)
		for _, pass := range blamed {
			d := &defect{Cause: cause{Blame: pass, Features: []string{"loop"}}, Test: "test", Output: "output"}
			d.Program = "program"
			d.Failure.Kind = validate.Forbidden
			must.OK(t, triage.recordReduction(&d.failingCase, d))
		}
		must.OK(t, c.Close())
		return must.Get(fs.Glob(os.DirFS(dir), "findings/*/*"))(t)
	}
	want := hunt(t.TempDir(), "canonicalize", "sccp", "canonicalize")

	dir := t.TempDir()
	hunt(dir, "sccp") // the first reduction did not finish
	if got := hunt(dir, "canonicalize", "sccp", "canonicalize"); len(got) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

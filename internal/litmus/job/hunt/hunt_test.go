package hunt

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/lower"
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

func TestNoTextEndsItsFence(t *testing.T) {
	if got := fenced("text", "a\n````\nb"); got != "`````text\na\n````\nb\n`````" {
		t.Errorf("got %s", got)
	}
}

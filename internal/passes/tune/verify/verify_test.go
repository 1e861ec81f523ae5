package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
	"github.com/irsift/irsift/internal/passes/tune/search"
)

func TestEntryFollowsTheBestCandidateLeft(t *testing.T) {
	file := &project.File{Current: new(95)}
	file.Baseline.Cost = 100
	v := Untested(file, Coverage{Executed: launcher.AllFunctions}, []search.Candidate{
		{Config: config.Config{Pipeline: "best"}, Cost: 80},
		{Config: config.Config{Pipeline: "second"}, Cost: 90},
		{Config: config.Config{Pipeline: "worse than the project's flags"}, Cost: 99},
	})
	if e := v.Entry(); e.Pipeline != "best" || e.Best != 80 || e.Verified || e.Executed != "" {
		t.Errorf("untested, got %+v", e)
	}
	v.dropBest()
	verified := v
	verified.Verified = true
	if e := verified.Entry(); e.Pipeline != "second" || !e.AllowsExperimental() {
		t.Errorf("verified, got %+v", e)
	}
	v.dropBest()
	if e := v.Entry(); e.Pipeline != "" || e.Best != 100 || !e.OwnFlags {
		t.Errorf("after two drops, got %+v", e)
	}
}

func TestReductionBlamesTheAddedPass(t *testing.T) {
	const base = "function(sroa,gvn,dce),globaldce"
	failing := config.Config{Pipeline: "mergefunc,function(sroa,sink,gvn,dce),globaldce"}
	for _, test := range []struct{ needs, wantPass, wantPipeline string }{
		{needs: "sink gvn", wantPass: "sink", wantPipeline: "function(sink,gvn)"},
		{needs: "sroa gvn", wantPass: "gvn", wantPipeline: "function(sroa,gvn)"}, // none is added, so the last
	} {
		got := must.Get(reduce(failing, base, func(cfg config.Config) (bool, error) {
			first, second, _ := strings.Cut(test.needs, " ")
			return strings.Contains(cfg.Pipeline, first) && strings.Contains(cfg.Pipeline, second), nil
		}))(t)
		if got.Pass != test.wantPass || got.Pipeline != test.wantPipeline {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestStashLeavesNoUntestedObject(t *testing.T) {
	for _, test := range []struct {
		name          string
		rebuilt, kept bool
		want          string // "" for no object
	}{
		{name: "not rebuilt", want: "the user's"},
		{name: "rebuilt", rebuilt: true},
		{name: "rebuilt and kept", rebuilt: true, kept: true, want: "the trial's"},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			object := filepath.Join(dir, "a.o")
			must.OK(t, os.WriteFile(object, []byte("the user's"), 0o666))
			s := must.Get(newStash())(t)
			must.OK(t, s.clear(object))
			if isFile(object) {
				t.Error("the build would not compile it again")
			}
			if test.rebuilt {
				target := filepath.Join(s.folder, "trial.o")
				must.OK(t, os.WriteFile(target, []byte("the trial's"), 0o666))
				must.OK(t, os.Symlink(target, object))
			}
			if test.kept {
				must.OK(t, s.keep(object))
			}
			must.OK(t, s.close())

			got, _ := os.ReadFile(object)
			if string(got) != test.want || isTrial(object) || isFile(stashedPath(object)) {
				t.Errorf("the object has %q, in %v", got, must.Get(os.ReadDir(dir))(t))
			}
		})
	}
}

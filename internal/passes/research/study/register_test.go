package study

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestHashFollowsWhatThePlanSays(t *testing.T) {
	hash := func(text string) string { return must.Get(readPlanText(t, text))(t).Hash() }
	original := hash("seeds: 3\nbudgets: [10, 50]")
	if hash("# A comment.\nbudgets:\n  - 50\n  - 10\nseeds: 3") != original {
		t.Error("the layout changes the hash")
	}
	if hash("seeds: 4\nbudgets: [10, 50]") == original {
		t.Error("the number of seeds does not change the hash")
	}
}

func TestOnlyTheFirstPlanIsRegistered(t *testing.T) {
	host := toolchaintest.Session(t, input.Needs, toolchain.Reference).Host
	dir := t.TempDir()
	plan := must.Get(ReadPlan(""))(t)
	register := func(job Job, bitcode string) *Data {
		job.Programs.Add(files.Input{Path: "a.c"}, input.Program{State: measure.State{Bitcode: []byte(bitcode)}})
		c := must.Get(campaign.Open("test", job.Settings(), host, campaign.Options{Dir: dir}))(t)
		defer c.Close()
		d := must.Get(job.register(c))(t)
		must.Get(c.Finish(campaign.Finished, nil))(t)
		return d
	}
	changed := plan
	changed.Alpha = 0.1
	for _, test := range []struct {
		job           Job
		bitcode, want string
	}{
		{Job{Plan: plan}, "first", ""},
		{Job{Plan: changed}, "first", "the plan has changed since it was registered"},
		{Job{Plan: plan}, "second", "the programs have changed since the plan was registered"},
		{Job{Plan: plan, Quick: true}, "first", "--quick cut the plan down"},
		{Job{Plan: plan}, "first", ""},
	} {
		if got := register(test.job, test.bitcode).whyExploratory(); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
		file := must.Get(os.ReadFile(filepath.Join(dir, "registration.json")))(t)
		if !bytes.Contains(file, []byte(plan.Hash())) {
			t.Errorf("registration.json lacks the hash of the first plan:\n%s", file)
		}
	}
}

package tune

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func validOptions(t *testing.T) Options {
	t.Helper()
	output := filepath.Join(t.TempDir(), launcher.FileName)
	return Options{Inputs: Inputs{Objective: "size"}, Budget: 2, Method: search.Auto, Output: output}
}

func TestBadOptions(t *testing.T) {
	notATuning := filepath.Join(t.TempDir(), "presets.json")
	must.OK(t, os.WriteFile(notATuning, []byte(`{"version": 1}`), 0o666))
	for want, spoil := range map[string]func(*Options){
		"--objective must be":     func(o *Options) { o.Objective = "speed" },
		"unknown method":          func(o *Options) { o.Method = "luck" },
		"--passes":                func(o *Options) { o.Passes = "function(" },
		"absent.json":             func(o *Options) { o.Portfolio = "absent.json" },
		"choose another --output": func(o *Options) { o.Output = notATuning },
	} {
		options := validOptions(t)
		spoil(&options)
		if _, err := options.Validate(); !errs.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestJobWritesWhatItReports(t *testing.T) {
	source := filepath.Join(t.TempDir(), "calculator.c")
	must.OK(t, os.WriteFile(source, must.Get(examples.Files.ReadFile("passes/calculator.c"))(t), 0o666))
	options := validOptions(t)
	options.Corpus.Inputs = []files.Input{{Path: source}}
	options.Passes = "simplifycfg,instcombine,licm"

	host := toolchaintest.Session(t, input.Needs, toolchain.Reference).Host
	request := must.Get(options.Validate())(t)
	job := must.Get(request.Load(t.Context(), host, 1))(t)
	c := must.Get(campaign.Open("passes tune", job.Settings(), host, campaign.Options{Dir: t.TempDir(), Jobs: 1}))(t)
	defer c.Close()
	result := must.Get(job.Run(t.Context(), c))(t)

	file := result.Units[0]
	if file.Status != Verified || file.Best >= file.Baseline || file.Evaluations != options.Budget {
		t.Errorf("got %+v", file)
	}
	entries := must.Get(launcher.Read(result.Tuning))(t).Units
	if len(entries) != 1 || entries[0].Pipeline != file.Pipeline || entries[0].Best != file.Best {
		t.Errorf("the tuning has %+v", entries)
	}
}

func TestTotals(t *testing.T) {
	gvn := search.Effect{Edit: "drop gvn", Saves: 6}
	licm := search.Effect{Edit: "drop licm", Saves: 10}
	r := Result{Units: []FileResult{
		{File: "a.c", Current: new(90), Baseline: 100, Best: 100, Status: OwnFlags},
		{File: "b.c", Current: new(70), Baseline: 60, Best: 50, Status: Unverified, Effects: []search.Effect{licm}},
		{File: "c.c", Current: new(40), Baseline: 40, Best: 30, Status: Unverified, Effects: []search.Effect{gvn, gvn}},
	}}
	r.addUp()
	if *r.Current != 200 || r.Baseline != 200 || r.Best != 180 || r.Growth() != 0 {
		t.Errorf("got %+v", r)
	}
	if want := []search.Effect{{Edit: "drop gvn", Saves: 12}, licm}; !reflect.DeepEqual(r.Effects, want) {
		t.Errorf("the effects are %v", r.Effects)
	}
	if count, total := r.WithOwnFlags(); count != 1 || total != 170 {
		t.Errorf("%d files keep their flags, for a total of %d", count, total)
	}
	if reasons, count := r.WhyUnverified(); count != 2 || len(reasons) != 1 {
		t.Errorf("%d files are unverified, for %v", count, reasons)
	}
}

package search

import (
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
)

func testPlan(limit guard.Limit, restriction string) Plan {
	file := &project.File{Guard: guard.Verdict{Limit: limit}, Stock: guard.Stock{"gvn": {""}}}
	file.Entry.File = "a.c"
	file.Baseline.Cost = 100
	return Plan{File: file, restriction: restriction}
}

func TestOnlySafeAndSmallerCandidatesAreSelected(t *testing.T) {
	for _, test := range []struct {
		pipeline, restriction string
		cost                  int
		want                  bool
	}{
		{pipeline: "mergefunc", cost: 99, want: true},
		{pipeline: "mergefunc", restriction: "f is naked", cost: 99},
		{pipeline: "gvn", restriction: "f is naked", cost: 99, want: true},
		{pipeline: "gvn", cost: 100},
	} {
		q := queue{Plan: testPlan(guard.AnyPass, test.restriction), selection: &Selection{}}
		candidate := Candidate{Config: config.Config{Pipeline: test.pipeline}}
		q.consider(candidate, rebuildOutput{Object: "object", Cost: test.cost})
		if got := len(q.selection.Candidates) > 0; got != test.want {
			t.Errorf("%+v: selected: %v", test, got)
		}
	}
}

func TestWhenAnEarlierVerdictStillHolds(t *testing.T) {
	for _, test := range []struct {
		name, pipeline string
		executed       launcher.Coverage
		limit          guard.Limit
		source         string
		hasCheck, want bool
	}{
		{name: "fully tested", pipeline: "mergefunc", executed: launcher.AllFunctions, want: true},
		{name: "stock", pipeline: "gvn", executed: launcher.SomeFunctions, limit: guard.StockPasses, want: true},
		{name: "partly tested", pipeline: "mergefunc", executed: launcher.SomeFunctions},
		{name: "guarded", pipeline: "mergefunc", executed: launcher.AllFunctions, limit: guard.StockPasses},
		{name: "not tunable", pipeline: "gvn", executed: launcher.AllFunctions, limit: guard.NoTuning},
		{name: "edited since", pipeline: "gvn", executed: launcher.AllFunctions, source: "other"},
		{name: "checked anew", pipeline: "gvn", executed: launcher.AllFunctions, hasCheck: true},
	} {
		earlier := launcher.Entry{File: "a.c", Pipeline: test.pipeline, Verified: true, Executed: test.executed}
		earlier.Source = test.source
		options := Options{Method: Auto, Earlier: []launcher.Entry{earlier}, HasCheck: test.hasCheck}
		queues := options.earlierQueues(testPlan(test.limit, "no test runs all its functions"), Result{})
		if got := slices.ContainsFunc(queues, func(q queue) bool { return q.verifiedBy != nil }); got != test.want {
			t.Errorf("%s: still verified: %v", test.name, got)
		}
	}
}

func TestStockPassesLoseTheirExperimentalOptions(t *testing.T) {
	all := []catalog.Tunable{
		{Pass: catalog.Pass{Name: "gvn", Pipeline: "function(gvn)"}, Options: []string{"no-pre", "no-memdep"}},
		{Pass: catalog.Pass{Name: "mergefunc", Pipeline: "mergefunc"}},
	}
	got := StockPasses(all, guard.Stock{"gvn": {"<no-pre>"}})
	if len(got) != 1 || !slices.Equal(got[0].Options, []string{"no-pre"}) {
		t.Errorf("got %+v", got)
	}
}

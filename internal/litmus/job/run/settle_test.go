package run

import (
	"testing"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/worker"
)

func TestOnlyAFailureDecidesAHalfBuiltRun(t *testing.T) {
	for _, c := range []struct {
		problem *lower.Problem
		awaits  bool
	}{
		{nil, true},
		{&lower.Problem{Kind: lower.Unsupported}, true},
		{&lower.Problem{Kind: string(worker.OutOfMemory)}, true},
		{&lower.Problem{Kind: string(worker.Crash)}, false},
	} {
		r := &run{
			versions: map[oracle.Side]version{oracle.Source: {}, oracle.Transformed: {}},
			builds:   map[oracle.Side]storedBuild{oracle.Transformed: {Problem: c.problem}},
		}
		if r.awaitsBuild() != c.awaits {
			t.Errorf("with %v and no source, want awaitsBuild to be %v", c.problem, c.awaits)
		}
		r.builds[oracle.Source] = storedBuild{}
		if r.awaitsBuild() {
			t.Errorf("with %v, it waits though it has both builds", c.problem)
		}
	}
}

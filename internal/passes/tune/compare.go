package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/execute"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// A comparison is the unit of work that runs a whole program, as -Oz and as a winner compile it.
type comparison struct {
	atHome
	Route    route          `json:"route"`
	Linker   execute.Linker `json:"linker"`
	Baseline campaign.Blob  `json:"baseline"`
	Object   campaign.Blob  `json:"object"`
	Pipeline string         `json:"pipeline"`
}

type compared struct {
	execute.Verdict
	Culprit culprit `json:"culprit"`
}

var runComparison = campaign.NewTask("passes.tune.compare", func(ctx context.Context, env *campaign.Env, unit comparison) (result compared, err error) {
	baseline, err := env.Get(unit.Baseline)
	if err != nil {
		return result, err
	}
	object, err := env.Get(unit.Object)
	if err != nil {
		return result, err
	}
	expected, err := unit.Linker.Reference(ctx, env.Toolchain, baseline)
	if errs.IsInput(err) {
		return compared{Verdict: execute.Verdict{Undecided: err.Error()}}, nil
	} else if err != nil {
		return result, err
	}
	result.Verdict, err = unit.Linker.Compare(ctx, env.Toolchain, baseline, object, expected)
	if err != nil || result.Undecided != "" {
		return result, err
	} else if result.Difference == nil {
		result.Undecided, err = unit.shallow(ctx, env)
		return result, err
	}
	runs := reductionRuns(result.Difference.Optimised.Duration)
	result.Culprit, err = unit.Route.narrow(unit.Pipeline, unit.Route.misbehaves(ctx, env, runs, func(_ string, code []byte) (bool, error) {
		verdict, err := unit.Linker.Compare(ctx, env.Toolchain, baseline, code, expected)
		return verdict.Difference != nil, err
	}))
	return result, err
})

// leastReach is the share of its blocks that a run must enter. A tool that only prints its usage stays well below.
const leastReach = 1.0 / 3

// shallow says why the program's run proves too little, or returns "".
func (unit comparison) shallow(ctx context.Context, env *campaign.Env) (string, error) {
	front, err := env.Get(unit.Route.Front)
	if err != nil {
		return "", err
	}
	share, err := unit.Linker.Reach(ctx, env.Host, front, execute.Blocks)
	switch {
	case errs.IsInput(err):
		return "there is no telling how much of its code a run enters", nil
	case err == nil && share < leastReach:
		return fmt.Sprintf("with no arguments and no input, it runs only %.0f%% of its code", 100*share), nil
	}
	return "", err
}

// reductionRuns is how many tests of that length one reduction may take: enough for the blame, and more if they are quick.
func reductionRuns(each time.Duration) int {
	return max(20, int(2*time.Minute/max(each, time.Second)))
}

// compare runs the winners that no check has, if they are whole programs.
func (r *run) compare(ctx context.Context) error {
	for _, f := range r.files {
		if !f.baseline.Main {
			f.compared, f.doubt = true, cmp.Or(f.doubt, "it has no main, and so cannot run by itself")
		}
	}
	for {
		for _, f := range r.files {
			if f.tuned() && f.winners[0].earlier != nil {
				f.verified = true
				f.executed = f.winners[0].earlier.Executed
			}
		}
		open := slices.DeleteFunc(slices.Clone(r.files), func(f *file) bool { return !f.tuned() || f.verified || f.compared })
		if len(open) == 0 {
			return nil
		}
		var units []comparison
		for _, f := range open {
			baseline, err := r.c.Blobs().Put(f.baseline.code)
			if err != nil {
				return err
			}
			units = append(units, comparison{atHome{}, f.route, f.source.Linker(), baseline, f.winners[0].Object, f.winners[0].Pipeline})
		}
		err := campaign.Round(ctx, r.c, runComparison, units, func(i int, result compared) error {
			f := open[i]
			r.c.Show(float64(i+1)/float64(len(units)), "running "+f.path)
			if d := result.Difference; d != nil {
				f.dropWinner()
				return r.reportMiscompile(f, result.Culprit, d.String(), f.source.UndefinedBehaviour(ctx, r.c.Host.Toolchain), d.Files())
			}
			f.compared, f.verified, f.doubt = true, result.Undecided == "", cmp.Or(f.doubt, result.Undecided)
			if f.verified {
				f.executed = cmp.Or(f.executed, launcher.SomeFunctions)
			}
			r.dropUntested(f)
			return nil
		})
		if err != nil {
			return err
		}
	}
}

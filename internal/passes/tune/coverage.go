package tune

import (
	"context"
	"log/slog"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/execute"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// measureCoverage learns how much of each file the check runs. It is an error if it runs none.
func (k *checker) measureCoverage(ctx context.Context) error {
	probed := slices.DeleteFunc(slices.Clone(k.checked), func(f *file) bool { return f.guard.Limit == guard.NoTuning })
	if len(probed) == 0 {
		return nil
	}
	slog.Info("running the check with probes, to learn which functions it runs")
	if err := k.probe(ctx, probed); err != nil {
		return err
	}
	if !slices.ContainsFunc(probed, func(f *file) bool { return f.executed != "" }) {
		return k.verifiedNothing(probed)
	}
	return nil
}

func withProbe(probe launcher.Probe, files ...*file) trial {
	t := trial{}
	for _, f := range files {
		t[f] = variant{probe: probe}
	}
	return t
}

// probe runs the check with probes in some files. If that fails, as when they no longer fit the flash, it halves them.
func (k *checker) probe(ctx context.Context, files []*file) error {
	control := withProbe(launcher.Mark, files...)
	passed, err := k.passes(ctx, control)
	if err != nil {
		return err
	}
	if passed {
		return k.readProbes(ctx, control, files)
	}
	if err := k.mustPass(ctx, nil); err != nil {
		return err
	}
	if len(files) == 1 {
		control = withProbe(launcher.Idle, files...)
		passed, err = k.passes(ctx, control)
		if passed && err == nil {
			return k.readProbes(ctx, control, files)
		}
		files[0].doubt = "the check fails with the probes that would show whether it runs the file"
		return err
	}
	if err := k.probe(ctx, files[:len(files)/2]); err != nil {
		return err
	}
	return k.probe(ctx, files[len(files)/2:])
}

// readProbes follows a run that passed with probes that never trap. Those that left no mark on this machine
// may have run on another, and are made to trap.
func (k *checker) readProbes(ctx context.Context, control trial, files []*file) error {
	var silent []*file
	for _, f := range files {
		switch marks := k.marks[f]; {
		case k.built[f] != control[f]:
			f.doubt = notRebuilt
		case len(marks.functions) == 0:
			f.doubt = "its functions are naked, and so take no probe"
		case len(marks.entered) == 0:
			silent = append(silent, f)
			f.doubt = "the check compiled it, but never ran it"
		default:
			f.executed, f.notEntered = launcher.AllFunctions, marks.notEntered()
			if len(f.notEntered) > 0 {
				f.executed = launcher.SomeFunctions
			}
		}
	}
	if len(silent) == 0 {
		return nil
	}
	trapped, err := k.traps(ctx, control, launcher.TrapAtAny, silent...)
	if err != nil || !trapped {
		return err
	}
	for _, f := range silent {
		if len(silent) > 1 {
			trapped, err = k.traps(ctx, control, launcher.TrapAtAny, f)
		}
		if err == nil && trapped {
			f.executed, err = k.coverageByTraps(ctx, control, f)
		}
		if err != nil {
			return err
		}
	}
	return k.mustPass(ctx, control) // or the failures were not the traps'
}

// traps reports whether the check fails when the probes of some files trap.
func (k *checker) traps(ctx context.Context, control trial, probe launcher.Probe, files ...*file) (bool, error) {
	t := maps.Clone(control)
	maps.Copy(t, withProbe(probe, files...))
	passed, err := k.passes(ctx, t)
	return !passed, err
}

// coverageByTraps is for a file in which the check has trapped once. A check can fail by chance,
// so the answer rests on two failures with the same probe.
func (k *checker) coverageByTraps(ctx context.Context, control trial, f *file) (launcher.Coverage, error) {
	coverage := launcher.SomeFunctions
	probe := launcher.TrapAtAny
	if control[f].probe == launcher.Mark { // which shows that the probe has memory to count in
		all, err := k.traps(ctx, control, launcher.TrapAtAll, f)
		if err != nil {
			return "", err
		}
		if all {
			coverage = launcher.AllFunctions
			probe = launcher.TrapAtAll
		}
	}
	again, err := k.traps(ctx, control, probe, f)
	if err == nil && !again {
		err = k.unreliable()
	}
	return coverage, err
}

// functionMarks gathers what a file's probes noted on this machine, over all the objects that it has.
type functionMarks struct{ functions, entered []string }

func (m functionMarks) notEntered() []string {
	entered := func(name string) bool { return slices.Contains(m.entered, name) }
	return slices.DeleteFunc(slices.Clone(m.functions), entered)
}

// A selfTest is the unit of work that learns whether a whole program's own run is a test of all its functions.
type selfTest struct {
	atHome
	Front    campaign.Blob  `json:"front"`
	Baseline campaign.Blob  `json:"baseline"`
	Linker   execute.Linker `json:"linker"`
}

var runSelfTest = campaign.NewTask("passes.tune.selftest", func(
	ctx context.Context, env *campaign.Env, unit selfTest,
) (bool, error) {
	thorough, err := unit.isThorough(ctx, env)
	if errs.IsInput(err) {
		return false, nil
	}
	return thorough, err
})

func (unit selfTest) isThorough(ctx context.Context, env *campaign.Env) (bool, error) {
	baseline, err := env.Get(unit.Baseline)
	if err != nil {
		return false, err
	}
	front, err := env.Get(unit.Front)
	if err != nil {
		return false, err
	}
	if _, err := unit.Linker.Reference(ctx, env.Toolchain, baseline); err != nil {
		return false, err
	}
	functions, err := unit.Linker.Reach(ctx, env.Host, front, execute.Functions)
	if err != nil || functions < 1 {
		return false, err
	}
	blocks, err := unit.Linker.Reach(ctx, env.Host, front, execute.Blocks)
	return blocks >= leastReach, err
}

// selfTest stands in for a check, for the files that are whole programs.
func (r *run) selfTest(ctx context.Context) error {
	programs := slices.DeleteFunc(slices.Clone(r.files), func(f *file) bool {
		return !f.baseline.Main || f.guard.Limit != guard.AnyPass
	})
	var units []selfTest
	for _, f := range programs {
		baseline, err := r.c.Blobs().Put(f.baseline.code)
		if err != nil {
			return err
		}
		units = append(units, selfTest{Front: f.route.Front, Baseline: baseline, Linker: f.source.Linker()})
	}
	return campaign.Round(ctx, r.c, runSelfTest, units, func(i int, thorough bool) error {
		r.c.Show(float64(i+1)/float64(len(units)), "running "+programs[i].path)
		if thorough {
			programs[i].executed = launcher.AllFunctions
		}
		return nil
	})
}

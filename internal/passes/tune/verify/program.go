package verify

// This file tests the files that are whole programs, by running them with no arguments and no input.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/execute"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
)

// minBlockCoverage is the share of its blocks that a run must enter. A tool that prints only its usage enters fewer.
const minBlockCoverage = 1.0 / 3

// SelfTest stands in for Check.MeasureCoverage. It finds the programs whose own run tests all their functions.
func SelfTest(ctx context.Context, c *campaign.Campaign, files []*project.File) ([]Coverage, error) {
	var units []selfTestInput
	var owners []int
	for i, file := range files {
		if !file.Baseline.Main || file.Guard.Limit != guard.AnyPass {
			continue
		}
		baseline, err := c.Blobs().Put(file.Baseline.Code)
		if err != nil {
			return nil, err
		}
		unit := selfTestInput{Bitcode: file.Builder.Bitcode, Baseline: baseline, Linker: file.Source.Linker()}
		units = append(units, unit)
		owners = append(owners, i)
	}
	coverage := make([]Coverage, len(files))
	err := campaign.Round(ctx, c, selfTestTask, units, func(i int, testsAll bool) error {
		c.Show(float64(i+1)/float64(len(units)), "running "+files[owners[i]].Path)
		if testsAll {
			coverage[owners[i]].Executed = launcher.AllFunctions
		}
		return nil
	})
	return coverage, err
}

type selfTestInput struct {
	Bitcode  campaign.Blob  `json:"front"`
	Baseline campaign.Blob  `json:"baseline"`
	Linker   execute.Linker `json:"linker"`
}

// Demand implements campaign.Demanding.
func (selfTestInput) Demand() campaign.Demand { return campaign.Demand{Local: true} }

var selfTestTask = campaign.NewTask("passes.tune.selftest", runSelfTest)

func runSelfTest(ctx context.Context, env *campaign.Env, in selfTestInput) (bool, error) {
	testsAll, err := in.testsAllFunctions(ctx, env)
	if errs.IsInput(err) {
		return false, nil
	}
	return testsAll, err
}

func (in selfTestInput) testsAllFunctions(ctx context.Context, env *campaign.Env) (bool, error) {
	baseline, err := env.Get(in.Baseline)
	if err != nil {
		return false, err
	}
	bitcode, err := env.Get(in.Bitcode)
	if err != nil {
		return false, err
	}
	if _, err := in.Linker.Reference(ctx, env.Toolchain, baseline); err != nil {
		return false, err
	}
	functions, err := in.Linker.Coverage(ctx, env.Host, bitcode, execute.Functions)
	if err != nil || functions < 1 {
		return false, err
	}
	blocks, err := in.Linker.Coverage(ctx, env.Host, bitcode, execute.Blocks)
	return blocks >= minBlockCoverage, err
}

// RunPrograms returns the verdicts after running each best candidate that is not verified yet, if it has a main.
func RunPrograms(ctx context.Context, c *campaign.Campaign, verdicts []Verdict) ([]Verdict, error) {
	verdicts = slices.Clone(verdicts)
	var pending []*Verdict
	for i := range verdicts {
		v := &verdicts[i]
		v.acceptEarlierTest()
		if !v.File.Baseline.Main {
			v.WhyUnverified = cmp.Or(v.WhyUnverified, "it has no main, and so cannot run by itself")
		} else if v.needsTest() {
			pending = append(pending, v)
		}
	}
	for len(pending) > 0 {
		failed, err := runBest(ctx, c, pending)
		if err != nil {
			return nil, err
		}
		for _, v := range failed {
			v.acceptEarlierTest()
		}
		pending = filter(failed, (*Verdict).needsTest)
	}
	return verdicts, nil
}

func (v *Verdict) needsTest() bool { return v.Tuned() && !v.Verified }

// acceptEarlierTest verifies the best candidate, if an earlier tuning did.
func (v *Verdict) acceptEarlierTest() {
	if v.Tuned() && v.Best().VerifiedBy != nil {
		v.Verified = true
		v.Executed = v.Best().VerifiedBy.Executed
	}
}

// runBest runs the best candidate of each verdict, and returns the verdicts that lost theirs by it.
func runBest(ctx context.Context, c *campaign.Campaign, verdicts []*Verdict) (failed []*Verdict, err error) {
	var units []compareInput
	for _, v := range verdicts {
		baseline, err := c.Blobs().Put(v.File.Baseline.Code)
		if err != nil {
			return nil, err
		}
		units = append(units, compareInput{
			Builder:  v.File.Builder,
			Linker:   v.File.Source.Linker(),
			Baseline: baseline,
			Object:   v.Best().Object,
			Config:   v.Best().Config,
		})
	}
	err = campaign.Round(ctx, c, compareTask, units, func(i int, out compareOutput) error {
		v := verdicts[i]
		c.Show(float64(i+1)/float64(len(units)), "running "+v.File.Path)
		if out.Difference != nil {
			v.dropBest()
			failed = append(failed, v)
			return reportMiscompile(c, v.File, miscompile{
				blame:     out.Blame,
				effect:    out.Difference.String(),
				undefined: v.File.Source.UndefinedBehaviour(ctx, c.Host.Toolchain),
				evidence:  out.Difference.Files(),
			})
		}
		if out.Undecided != "" {
			v.WhyUnverified = cmp.Or(v.WhyUnverified, out.Undecided)
			v.dropUntested(c)
			return nil
		}
		v.Verified = true
		v.Executed = cmp.Or(v.Executed, launcher.SomeFunctions)
		return nil
	})
	return failed, err
}

// A compareInput is a whole program's object under -Oz, and under a candidate.
type compareInput struct {
	Builder  evaluate.Builder `json:"route"`
	Linker   execute.Linker   `json:"linker"`
	Baseline campaign.Blob    `json:"baseline"`
	Object   campaign.Blob    `json:"object"`
	config.Config
}

// Demand implements campaign.Demanding.
func (compareInput) Demand() campaign.Demand { return campaign.Demand{Local: true} }

type compareOutput struct {
	execute.Verdict
	Blame blame `json:"culprit"` // if there is a difference
}

var compareTask = campaign.NewTask("passes.tune.compare", compareRuns)

func compareRuns(ctx context.Context, env *campaign.Env, in compareInput) (out compareOutput, err error) {
	baseline, err := env.Get(in.Baseline)
	if err != nil {
		return out, err
	}
	object, err := env.Get(in.Object)
	if err != nil {
		return out, err
	}
	expected, err := in.Linker.Reference(ctx, env.Toolchain, baseline)
	if errs.IsInput(err) {
		out.Undecided = err.Error()
		return out, nil
	}
	if err != nil {
		return out, err
	}
	out.Verdict, err = in.Linker.Compare(ctx, env.Toolchain, baseline, object, expected)
	if err != nil || out.Undecided != "" {
		return out, err
	}
	if out.Difference == nil {
		out.Undecided, err = in.whyTooLittleRuns(ctx, env)
		return out, err
	}
	differs := func(_ config.Config, code []byte) (bool, error) {
		verdict, err := in.Linker.Compare(ctx, env.Toolchain, baseline, code, expected)
		return verdict.Difference != nil, err
	}
	out.Blame, err = reduceMiscompile(ctx, env, in.Builder, in.Config, out.Difference.Optimised.Duration, differs)
	return out, err
}

// whyTooLittleRuns says why the program's run proves too little, or returns "".
func (in compareInput) whyTooLittleRuns(ctx context.Context, env *campaign.Env) (string, error) {
	bitcode, err := env.Get(in.Builder.Bitcode)
	if err != nil {
		return "", err
	}
	share, err := in.Linker.Coverage(ctx, env.Host, bitcode, execute.Blocks)
	switch {
	case errs.IsInput(err):
		return "there is no telling how much of its code a run enters", nil
	case err == nil && share < minBlockCoverage:
		return fmt.Sprintf("with no arguments and no input, it runs only %.0f%% of its code", 100*share), nil
	}
	return "", err
}

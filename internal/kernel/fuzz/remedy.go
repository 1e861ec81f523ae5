package fuzz

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A warning shows lines for the manifest only if they are known to work: irsift proposes preconditions
// that callers might keep to, and fuzzes the kernel a little under each until the failure stays away.

// firstRemedy returns the first of the proposals, or else the first pair of them from two lists, that
// rules the failure out. It is nil if none does.
func (p *prober) firstRemedy(ctx context.Context, proposals [][]manifest.Spec) *manifest.Spec {
	const effort, mostProposals = 1 << 25, 1000
	candidates := slices.Concat(proposals...)
	for i, firsts := range proposals {
		for _, first := range firsts {
			for _, second := range slices.Concat(proposals[i+1:]...) {
				if len(candidates) < mostProposals {
					candidates = append(candidates, *first.Amended(second))
				}
			}
		}
	}
	limit := p.spent + effort
	for i := 0; i < len(candidates) && p.spent < limit && p.err == nil; i++ {
		if p.rulesOut(ctx, candidates[i]) {
			return &candidates[i]
		}
	}
	return nil
}

// rulesOut reports whether under the amended manifest no case fails in the same way, and most finish.
// Else it may only have moved the failure to another line.
func (p *prober) rulesOut(ctx context.Context, amendment manifest.Spec) bool {
	finished, stopped := 0, 0
	for got, fault := range p.fuzzBriefly(ctx, p.Spec.Amended(amendment)) {
		switch {
		case got == fails:
			return false
		case isRace(fault) && isRace(p.fault) && fault.Object == p.fault.Object: // which makes it the same warning
			return false
		case fault.LetsFinish():
			finished++
		case fault.Kind != device.Hang && undecidedReasons[fault.Kind] == "":
			stopped++
		}
		if stopped > finished+briefRuns/8 {
			return false
		}
	}
	return finished > stopped && p.err == nil
}

const briefRuns = 400

// fuzzBriefly yields what comes of some cases of a manifest, starting with the one nearest to the failing case.
// It yields nothing if the manifest makes no sense for the kernel.
func (p *prober) fuzzBriefly(ctx context.Context, spec *manifest.Spec) iter.Seq2[outcome, device.Fault] {
	const effort = 1 << 23
	return func(yield func(outcome, device.Fault) bool) {
		contract, err := manifest.Bind(spec, p.Kernel)
		if err != nil {
			return
		}
		canonical, err := testcase.Canonical(contract)
		if err != nil {
			return
		}
		judge, err := p.under(contract)
		if err != nil {
			return
		}
		defer func() { p.spent += judge.spent }()
		cases := newPool(judge.mutator, rand.New(rand.NewPCG(0, 0)), canonical)
		cases.load(Plan{})
		if nearest := judge.mutator.Repaired(p.Contract, p.failing.Case); nearest != nil {
			cases.queue = slices.Insert(cases.queue, 0, nearest)
		}
		seen := make([]uint32, p.Kernel.Features)
		for run := uint32(0); run < briefRuns && judge.spent < effort && p.err == nil; run++ {
			c := cases.next()
			var v Verdict
			v, p.err = judge.verdict(ctx, trial{c, p.failing.schedule + run}, p.patience/probing)
			if !yield(p.outcomeOf(v), v.Fault) {
				return
			}
			if v.Fault.LetsFinish() && Merge(seen, v.features) {
				cases.adopt(c, Entry{Hints: hintsOf(p.Kernel, v.operands)})
			}
		}
	}
}

func isRace(f device.Fault) bool { return f.Kind == device.DataRace || f.Kind == device.SameValueRace }

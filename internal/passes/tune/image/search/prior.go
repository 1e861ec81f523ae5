package search

import (
	"slices"
	"strings"
)

// priors say how much the tweaks saved on a set of firmware images, when each function could take or leave them.
var priors = []struct {
	weight float64
	tweaks string
}{
	{8, `-apply-ext-tsp-for-size -greedy-reverse-local-assignment -aggressive-machine-cse -disable-machine-cse
		-riscv-disable-cost-per-use -mattr=+save-restore -disable-post-ra -enable-misched=false`},
	{5, `-disable-lsr -disable-machine-licm -disable-machine-sink -disable-cgp -pre-RA-sched=list-hybrid
		-disable-block-placement -misched-prera-direction=topdown skip:instcombine skip:sroa skip:simplifycfg
		skip:early-cse`},
	{3, `-pre-RA-sched=source -pre-RA-sched=list-ilp -arm-prera-ldst-opt-reorder-limit=2 -machine-sink-split=false
		-phi-elim-split-all-critical-edges -misched-cluster=false -enable-ext-tsp-block-placement gvn-hoist
		-disable-constant-hoisting -arm-prera-ldst-opt-reorder-limit=0 loop(loop-reduce) skip:gvn skip:indvars
		rewrite:invert rewrite:speculate rewrite:block rewrite:recompute`},
	{1.5, `early-cse<memssa> gvn sink newgvn gvn-sink load-store-vectorizer loop-mssa(licm<no-allowspeculation>)
		loop-mssa(licm<allowspeculation>) reassociate separate-const-offset-from-gep<lower-gep> speculative-execution
		skip:tailcallelim skip:jump-threading skip:reassociate block:order
		rewrite:commute rewrite:reassociate rewrite:sink rewrite:hoist rewrite:freeze rewrite:phi`},
	{0.4, `slsr correlated-propagation jump-threading lower-switch break-crit-edges loop(loop-rotate) loop(indvars)
		instcombine<no-verify-fixpoint> simplifycfg<sink-common-insts> simplifycfg<hoist-common-insts> reg2mem
		loop(loop-rotate<header-duplication>) nary-reassociate skip:loop-unroll skip:aggressive-instcombine
		skip:correlated-propagation skip:loop-rotate skip:licm skip:loop-idiom skip:loop-unroll-full skip:dse skip:sccp
		skip:memcpyopt`},
}

func priorOf(tweak string) float64 {
	for _, group := range priors {
		if slices.Contains(strings.Fields(group.tweaks), strings.ReplaceAll(tweak, " ", ":")) {
			return group.weight
		}
	}
	if strings.HasPrefix(tweak, "-") { // only those that have paid are in the catalog
		return 1
	}
	return 0.05
}

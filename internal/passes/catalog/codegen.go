package catalog

// This file lists the command-line options of LLVM that tuning tries. None changes a program's meaning or its ABI.

import (
	"slices"
	"strings"
	"sync"
)

// A Scope says when LLVM reads an option, and so how narrowly it can be applied.
type Scope int

// The scopes.
const (
	PerFunction Scope = iota // as the code generator works on each function
	PerModule                // as the code generator is set up, or in its passes over the whole module
	Optimiser                // in the passes on IR
)

// An Option is one value of a command-line option, as llc takes it, and clang after -mllvm.
type Option struct {
	Flag  string
	Scope Scope
	// Experimental is set unless it only turns an optimisation off, or moves a threshold.
	Experimental bool
	// Skips has the passes that it removes from the code generator. To apply it to one function is to skip those.
	Skips []string
	// Architecture, if set, is the only one that it has an effect on, as Architecture names them.
	Architecture string
}

// WithOption returns a sorted copy of some flags with one more, which replaces any other value of its option.
func WithOption(flags []string, flag string) []string {
	contradicts := func(other string) bool { return optionName(other) == optionName(flag) }
	flags = append(slices.DeleteFunc(slices.Clone(flags), contradicts), flag)
	slices.Sort(flags)
	return flags
}

func optionName(flag string) string {
	if strings.HasPrefix(flag, "-opt-disable=") { // which takes many values
		return flag
	}
	name, _, _ := strings.Cut(flag, "=")
	return name
}

// Architecture returns the family of a triple: arm, aarch64, riscv, x86, or its first part.
func Architecture(triple string) string {
	name, _, _ := strings.Cut(triple, "-")
	switch {
	case strings.HasPrefix(name, "aarch64"), name == "arm64":
		return "aarch64"
	case strings.HasPrefix(name, "thumb"), strings.HasPrefix(name, "arm"):
		return "arm"
	case strings.HasPrefix(name, "riscv"):
		return "riscv"
	case name == "x86_64", strings.HasSuffix(name, "86"):
		return "x86"
	}
	return name
}

// OptionsFor returns the options that can have an effect on a target.
func OptionsFor(triple string) []Option {
	return slices.DeleteFunc(slices.Clone(allOptions), func(o Option) bool {
		return o.Architecture != "" && o.Architecture != Architecture(triple)
	})
}

// LookUpOption returns the option with that flag. One that is not listed counts as experimental.
func LookUpOption(flag string) Option {
	if option, listed := optionsByFlag()[flag]; listed {
		return option
	}
	return Option{Flag: flag, Scope: PerModule, Experimental: true}
}

var optionsByFlag = sync.OnceValue(func() map[string]Option {
	byFlag := map[string]Option{}
	for _, option := range allOptions {
		byFlag[option.Flag] = option
	}
	return byFlag
})

// like returns options that differ only in their flags. "-name=1|2" stands for two.
func like(model Option, flags string) (list []Option) {
	for flag := range strings.FieldsSeq(flags) {
		name, values, hasValue := strings.Cut(flag, "=")
		for value := range strings.SplitSeq(values, "|") {
			model.Flag = name
			if hasValue {
				model.Flag += "=" + value
			}
			list = append(list, model)
		}
	}
	return list
}

// disabling returns options for passes that have no flag of their own to turn them off. These need LLVM 22.
func disabling(architecture, passes string) (list []Option) {
	for pass := range strings.FieldsSeq(passes) {
		list = append(list, Option{Flag: "-opt-disable=" + pass, Skips: []string{pass}, Architecture: architecture})
	}
	return list
}

// Options that are more than a value for LLVM to read.
const (
	DisableLSR    = "-disable-lsr" // turns off loop strength reduction, which is a pass on IR
	FeaturePrefix = "-mattr="      // adds a feature of the target, which each function states for itself
)

var allOptions = slices.Concat(
	[]Option{
		{Flag: DisableLSR},
		{Flag: "-disable-machine-licm", Skips: []string{"early-machinelicm"}},
		{Flag: "-disable-machine-cse", Skips: []string{"machine-cse"}},
		{Flag: "-disable-machine-sink", Skips: []string{"machine-sink"}},
		{Flag: "-disable-postra-machine-sink", Skips: []string{"postra-machine-sink"}},
		{Flag: "-disable-constant-hoisting", Skips: []string{"consthoist"}},
		{Flag: "-disable-cgp", Skips: []string{"codegenprepare"}},
		{Flag: "-disable-early-taildup", Skips: []string{"early-tailduplication"}},
		{Flag: "-disable-tail-duplicate", Skips: []string{"tailduplication"}},
		{Flag: "-disable-block-placement", Skips: []string{"block-placement"}},
		{Flag: "-disable-copyprop", Skips: []string{"machine-cp"}},
	},
	disabling("", "type-promotion machine-scheduler expand-memcmp"),
	disabling("arm", "arm-prera-ldst-opt if-converter simplifycfg post-RA-sched"),
	like(Option{}, `-disable-peephole -enable-shrink-wrap=false -tail-merge-size=1|2 -tail-dup-placement=false
		-disable-cgp-branch-opts -disable-complex-addr-modes -disable-preheader-prot -enable-andcmp-sinking=false
		-cgp-split-large-offset-gep=false -machine-sink-split=false -disable-phi-elim-edge-splitting
		-twoaddr-reschedule=false -join-globalcopies=false -combiner-store-merging=false
		-consthoist-with-block-frequency=false -consthoist-min-num-to-rebase=2 -optsize-jump-table-density=10|75
		-regalloc-csr-first-time-cost=4 -split-threshold-for-reg-with-hint=0 -lsr-complexity-limit=8
		-enable-lsr-phielim=false -lsr-insns-cost=false -disable-sched-reg-pressure -disable-sched-cycles
		-disable-sched-physreg-join -disable-sched-critical-path -disable-sched-height -misched-regpressure=false`),
	like(Option{Experimental: true}, `-pre-RA-sched=source|list-burr|list-hybrid|list-ilp -aggressive-machine-cse
		-greedy-reverse-local-assignment -greedy-regclass-priority-trumps-globalness -split-spill-mode=size|default
		-lsr-preferred-addressing-mode=none|preindexed|postindexed -lsr-drop-solution -enable-misched
		-misched-prera-direction=topdown|bottomup|bidirectional -consthoist-gep -phi-elim-split-all-critical-edges
		-join-splitedges -enable-local-reassign -combiner-global-alias-analysis -force-precise-rotation-cost
		-enable-ext-tsp-block-placement -apply-ext-tsp-for-size -sink-insts-to-avoid-spills -enable-shrink-wrap`),
	like(Option{Architecture: "arm"}, `-disable-ifcvt-diamond -disable-ifcvt-triangle -disable-ifcvt-simple
		-disable-shifter-op -arm-prera-ldst-opt-reorder-limit=2|32`),
	like(Option{Architecture: "riscv"}, `-riscv-disable-regalloc-hints -riscv-disable-cost-per-use`),
	like(Option{Architecture: "riscv", Experimental: true}, FeaturePrefix+"+save-restore"),
	like(Option{Architecture: "x86"}, `-x86-cmov-converter=false -no-x86-call-frame-opt -disable-x86-lea-opt
		-x86-promote-anyext-load=false`),

	like(Option{Scope: PerModule}, `-enable-global-merge=false -global-merge-max-offset=31|63|127|255|4095
		-global-merge-group-by-use=false -global-merge-ignore-single-use=false -machine-outliner-reruns=1|3
		-outliner-benefit-threshold=3 -jump-is-expensive -min-jump-table-entries=3|6|10`),
	like(Option{Scope: PerModule, Architecture: "riscv"}, `-riscv-min-jump-table-entries=4|8|16`),
	like(Option{Scope: PerModule, Experimental: true}, `-regalloc=basic -enable-ipra -global-merge-on-const`),
	like(Option{Scope: PerModule, Experimental: true, Architecture: "x86"}, `-enable-machine-outliner`),

	like(Option{Scope: Optimiser}, `-inline-threshold=-20|-5|0|10|20|35 -inline-call-penalty=0|5|10|15
		-inline-instr-cost=3|8 -inline-memaccess-cost=5 -phi-node-folding-threshold=0|1|4
		-two-entry-phi-node-folding-threshold=0|2|8 -instcombine-code-sinking=false -instcombine-negator-enabled=false
		-jump-threading-threshold=0|1 -enable-pre=false -enable-load-pre=false -enable-load-in-loop-pre=false
		-disable-licm-promotion -disable-lftr -indvars-widen-indvars=false -replexitval=never
		-disable-loop-idiom-all -simplifycfg-merge-cond-stores=false -simplifycfg-branch-fold-threshold=0
		-speculate-one-expensive-inst=false -simplifycfg-max-small-block-size=0 -unroll-optsize-threshold=10|30
		-rotation-max-header-size=0`),
)

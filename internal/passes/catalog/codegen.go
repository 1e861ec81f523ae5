package catalog

// This file lists the command-line options of LLVM that tuning tries. None changes a program's meaning or its ABI.

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/irsift/irsift/internal/toolchain"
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
	contradicts := func(other string) bool { return OptionName(other) == OptionName(flag) }
	flags = append(slices.DeleteFunc(slices.Clone(flags), contradicts), flag)
	slices.Sort(flags)
	return flags
}

// OptionName is the same for flags that exclude one another.
func OptionName(flag string) string {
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

// CodeGenOptions returns the flags that a clang takes after -mllvm, and that its code generator reads for a target.
func CodeGenOptions(ctx context.Context, host *toolchain.Host, triple string) ([]string, error) {
	var flags, args []string
	for _, o := range OptionsFor(triple) {
		if o.Scope != Optimiser && !strings.HasPrefix(o.Flag, FeaturePrefix) {
			flags = append(flags, o.Flag)
			args = append(args, "-mllvm", o.Flag)
		}
	}
	return toolchain.Memo(host, append([]string{"passes.options"}, flags...), func() ([]string, error) {
		out, err := host.Run(ctx, toolchain.Clang, nil, append(args, "-fsyntax-only", "-x", "c", "-")...)
		isUnknown := func(flag string) bool {
			return strings.Contains(out.Stderr, "argument '"+flag+"'") ||
				strings.Contains(out.Stderr, OptionName(flag)+" option")
		}
		return slices.DeleteFunc(flags, isUnknown), err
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

// Options that are more than a value for LLVM to read.
const (
	DisableLSR     = "-disable-lsr"             // turns off loop strength reduction, which is a pass on IR
	EnableOutliner = "-enable-machine-outliner" // where clang leaves it off; a function can be kept from it
	IROutliner     = "-ir-outliner"             // the same for the pass iroutliner
	FeaturePrefix  = "-mattr="                  // adds a feature of the target, which each function states for itself
)

// allOptions has those that saved something on some function of a set of firmware images.
// It lacks -machine-outliner-reruns, which on Arm puts a call into a tail call's thunk, and so loses the link register.
var allOptions = slices.Concat(
	[]Option{
		{Flag: DisableLSR},
		{Flag: "-disable-machine-licm", Skips: []string{"early-machinelicm"}},
		{Flag: "-disable-machine-cse", Skips: []string{"machine-cse"}},
		{Flag: "-disable-machine-sink", Skips: []string{"machine-sink"}},
		{Flag: "-disable-postra-machine-sink", Skips: []string{"postra-machine-sink"}},
		{Flag: "-disable-constant-hoisting", Skips: []string{"consthoist"}},
		{Flag: "-disable-cgp", Skips: []string{"codegenprepare"}},
		{Flag: "-disable-block-placement", Skips: []string{"block-placement"}},
		{Flag: "-disable-copyprop", Skips: []string{"machine-cp"}},
		{Flag: "-enable-misched=false", Skips: []string{"machine-scheduler"}},
		{Flag: "-disable-post-ra", Skips: []string{"post-RA-sched", "postmisched"}},
	},
	like(Option{}, `-enable-shrink-wrap=false -tail-merge-size=1 -tail-dup-placement=false -disable-preheader-prot
		-cgp-split-large-offset-gep=false -machine-sink-split=false -disable-phi-elim-edge-splitting
		-optsize-jump-table-density=75 -split-threshold-for-reg-with-hint=0 -lsr-complexity-limit=8
		-disable-sched-physreg-join -misched-cluster=false -enable-andcmp-sinking=false`),
	like(Option{Experimental: true}, `-pre-RA-sched=source|list-burr|list-hybrid|list-ilp -aggressive-machine-cse
		-greedy-reverse-local-assignment -split-spill-mode=size -lsr-preferred-addressing-mode=preindexed|postindexed
		-misched-prera-direction=topdown|bottomup -phi-elim-split-all-critical-edges -join-splitedges -consthoist-gep
		-enable-ext-tsp-block-placement -apply-ext-tsp-for-size -enable-misched`),
	like(Option{Architecture: "arm"}, `-disable-shifter-op -arm-prera-ldst-opt-reorder-limit=0|2|32`),
	like(Option{Architecture: "riscv"}, `-riscv-disable-regalloc-hints -riscv-disable-cost-per-use`),
	like(Option{Architecture: "riscv", Experimental: true}, FeaturePrefix+"+save-restore"),
	like(Option{Architecture: "x86"}, `-x86-cmov-converter=false -no-x86-call-frame-opt -disable-x86-lea-opt
		-x86-promote-anyext-load=false`),

	like(Option{Scope: PerModule}, `-enable-global-merge=false -global-merge-max-offset=31|63|255
		-min-jump-table-entries=6|10`),
	like(Option{Scope: PerModule, Architecture: "riscv"}, `-riscv-min-jump-table-entries=4`),
	like(Option{Scope: PerModule, Experimental: true}, `-regalloc=basic -enable-ipra -global-merge-on-const`),
	like(Option{Scope: PerModule, Experimental: true, Architecture: "x86"}, EnableOutliner),

	like(Option{Scope: Optimiser, Experimental: true, Architecture: "riscv"}, IROutliner),
	like(Option{Scope: Optimiser}, `-inline-threshold=-20|-5|0|10|20 -inline-call-penalty=0|5|10|15
		-inline-instr-cost=3|8 -inline-memaccess-cost=5 -phi-node-folding-threshold=0|4
		-two-entry-phi-node-folding-threshold=0|2|8 -instcombine-code-sinking=false -instcombine-negator-enabled=false
		-jump-threading-threshold=0|1 -enable-pre=false -enable-load-pre=false -disable-lftr -replexitval=never
		-indvars-widen-indvars=false -disable-loop-idiom-all -simplifycfg-branch-fold-threshold=0
		-speculate-one-expensive-inst=false -unroll-optsize-threshold=30`),
)

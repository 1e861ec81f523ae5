package catalog

// Wide is the set that tuning searches, as far as the toolchain has it. It leaves out attributor,
// which miscompiles too often, unify-loop-exits, which crashes on any switch, and passes that
// instrument code or change its interface.
var Wide = append(entries(`aggressive-instcombine argpromotion bdce break-crit-edges callsite-splitting consthoist
	constmerge constraint-elimination deadargelim div-rem-pairs flatten-cfg function-attrs globaldce globalopt
	gvn-hoist gvn-sink instsimplify ipsccp iroutliner lcssa load-store-vectorizer loop-flatten loop-idiom
	loop-instsimplify loop-load-elim loop-reduce loop-simplify loop-simplifycfg loop-sink loop-unroll-full
	lower-expect lower-switch mergefunc mergeicmps mergereturn mldst-motion module-inline nary-reassociate newgvn partial-inliner
	reg2mem rpo-function-attrs scalarizer scc-oz-module-inliner separate-const-offset-from-gep simple-loop-unswitch sink slsr
	speculative-execution tailcallelim vector-combine`), Default...)

// A Tunable is a pass, and those of its options that can change the size of code.
type Tunable struct {
	Pass
	Options []string `json:"options,omitempty"`
}

// Tunable returns the pass with the options of any version of LLVM.
func (p Pass) Tunable() Tunable { return Tunable{p, options[p.Name]} }

var options = map[string][]string{
	"simplifycfg": append(onAndOff("speculate-blocks", "forward-switch-cond", "switch-range-to-icmp", "switch-to-lookup",
		"keep-loops", "hoist-common-insts", "sink-common-insts", "simplify-cond-branch"), "bonus-inst-threshold=0", "bonus-inst-threshold=4"),
	"gvn":                            {"no-pre", "no-load-pre", "no-memdep", "split-backedge-load-pre"},
	"early-cse":                      {"memssa"},
	"instcombine":                    {"max-iterations=3"},
	"licm":                           onAndOff("allowspeculation"),
	"loop-rotate":                    onAndOff("header-duplication"),
	"mldst-motion":                   {"split-footer-bb"},
	"separate-const-offset-from-gep": {"lower-gep"},
	"sroa":                           {"preserve-cfg", "modify-cfg"},
}

func onAndOff(names ...string) (both []string) {
	for _, name := range names {
		both = append(both, name, "no-"+name)
	}
	return both
}

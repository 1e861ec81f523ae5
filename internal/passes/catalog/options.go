package catalog

// A Tunable is a pass, and those of its options that can change the size of code.
type Tunable struct {
	Pass
	Options []string `json:"options,omitempty"`
}

// Tunable returns the pass with the options of any version of LLVM.
func (p Pass) Tunable() Tunable { return Tunable{Pass: p, Options: sizeOptions[p.Name]} }

var sizeOptions = map[string][]string{
	"simplifycfg": append(
		onAndOff("speculate-blocks", "forward-switch-cond", "switch-range-to-icmp", "switch-to-lookup",
			"keep-loops", "hoist-common-insts", "sink-common-insts", "simplify-cond-branch"),
		"bonus-inst-threshold=0", "bonus-inst-threshold=4"),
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

package measure

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/fault"
)

// A Pass is one member of a pass set.
type Pass struct {
	Name     string // as users write it, without adaptor or options
	Pipeline string // as `opt -passes=` takes it
}

// DefaultPasses is the set of OptGraph's study.
var DefaultPasses = []Pass{
	{"mem2reg", "mem2reg"},
	{"sroa", "sroa"},
	// Without the option, instcombine aborts when one iteration is not enough.
	{"instcombine", "instcombine<no-verify-fixpoint>"},
	{"simplifycfg", "simplifycfg"},
	{"early-cse", "early-cse"},
	{"gvn", "gvn"},
	{"dce", "dce"},
	{"adce", "adce"},
	{"reassociate", "reassociate"},
	{"licm", "loop-mssa(licm)"},
	{"loop-rotate", "loop(loop-rotate)"},
	{"loop-unroll", "loop-unroll"},
	{"sccp", "sccp"},
	{"jump-threading", "jump-threading"},
	{"correlated-propagation", "correlated-propagation"},
	{"dse", "dse"},
	{"memcpyopt", "memcpyopt"},
	{"indvars", "loop(indvars)"},
	{"loop-deletion", "loop(loop-deletion)"},
	{"loop-vectorize", "loop-vectorize"},
	{"slp-vectorizer", "slp-vectorizer"},
	{"inline", "cgscc(inline)"},
}

// Names returns the names of the passes.
func Names(passes []Pass) []string {
	names := make([]string, len(passes))
	for i, pass := range passes {
		names[i] = pass.Name
	}
	return names
}

// SelectPasses returns the named passes of the default set, or all for no names.
func SelectPasses(names []string) ([]Pass, error) {
	if len(names) == 0 {
		return DefaultPasses, nil
	}
	known := Names(DefaultPasses)
	var passes []Pass
	for _, name := range names {
		i := slices.Index(known, strings.TrimSpace(name))
		if i < 0 {
			return nil, fault.Inputf("unknown pass %q; the passes are %s", name, strings.Join(known, ", "))
		}
		if !slices.Contains(passes, DefaultPasses[i]) {
			passes = append(passes, DefaultPasses[i])
		}
	}
	if len(passes) < 2 {
		return nil, fault.Inputf("--passes needs at least two passes to make a pair")
	}
	return passes, nil
}

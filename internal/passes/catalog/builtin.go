package catalog

import "strings"

// Default is the set of OptGraph's study.
var Default = entries(`mem2reg sroa instcombine simplifycfg early-cse gvn dce adce reassociate licm loop-rotate
	loop-unroll sccp jump-threading correlated-propagation dse memcpyopt indvars loop-deletion
	loop-vectorize slp-vectorizer inline`)

// Quick is the part of Default that interacts most.
var Quick = entries("sroa instcombine simplifycfg early-cse gvn licm loop-rotate inline")

// Wide is the set that tuning searches, as far as the toolchain has it. It leaves out attributor,
// which miscompiles too often, unify-loop-exits, which crashes on any switch, and passes that
// instrument code or change its interface. structurizecfg and normalize can save much, but are not
// meant for optimising, and nothing shows that their results are right.
var Wide = append(entries(`aggressive-instcombine argpromotion bdce break-crit-edges callsite-splitting consthoist
	constmerge constraint-elimination deadargelim div-rem-pairs flatten-cfg function-attrs globaldce globalopt
	gvn-hoist gvn-sink instsimplify ipsccp iroutliner lcssa load-store-vectorizer loop-flatten loop-idiom
	loop-instsimplify loop-load-elim loop-reduce loop-simplify loop-simplifycfg loop-sink loop-unroll-full
	lower-expect lower-switch mergefunc mergeicmps mergereturn mldst-motion module-inline nary-reassociate newgvn
	partial-inliner reg2mem rpo-function-attrs scalarizer scc-oz-module-inliner separate-const-offset-from-gep
	simple-loop-unswitch sink slsr speculative-execution tailcallelim vector-combine`), Default...)

func entries(names string) (list []Entry) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, Entry{Pipeline: name})
	}
	return list
}

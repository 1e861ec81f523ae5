package hunt

// The hunt varies the compiler as well as the program: each batch gets a random pipeline configuration.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/stats"
)

// Passes that claim to keep a program's meaning.
var (
	conversions  = mustParse(lower.DefaultPipeline)
	optionalMLIR = mustParse(`canonicalize,canonicalize,cse,sccp,loop-invariant-code-motion,mem2reg,sroa,symbol-dce,
		remove-dead-values,control-flow-sink,int-range-optimizations,arith-expand,scf-parallel-loop-specialization,
		scf-parallel-loop-fusion`)
	levels     = mustParse("default<O1>,default<O2>,default<O3>,default<Os>,default<Oz>")
	llvmPasses = mustParse(`openmp-opt,cgscc(openmp-opt-cgscc),attributor,ipsccp,globalopt,deadargelim,cgscc(inline),
		cgscc(function-attrs),cgscc(argpromotion),function(sroa),function(mem2reg),function(early-cse<memssa>),
		function(instcombine<no-verify-fixpoint>),function(simplifycfg),function(gvn),function(newgvn),function(dse),
		function(adce),function(sccp),function(jump-threading),function(correlated-propagation),function(reassociate),
		function(memcpyopt),function(mldst-motion),function(gvn-hoist),function(sink),function(loop-mssa(licm)),
		function(loop(indvars)),function(loop(loop-rotate)),function(loop(loop-deletion)),function(loop-unroll)`)
)

func mustParse(text string) pipeline.Pipeline {
	parsed, err := pipeline.Parse(text)
	if err != nil {
		panic(err) // they are constants
	}
	return parsed
}

func isStandard(pass pipeline.Pass) bool {
	return slices.ContainsFunc(conversions, func(c pipeline.Pass) bool { return c.String() == pass.String() })
}

func isConversion(pass pipeline.Pass) bool {
	return isStandard(pass) || strings.HasPrefix(pass.Name, "convert-")
}

// passChoices are the passes that a configuration may have, besides the conversions.
type passChoices struct{ optional, levels, llvm pipeline.Pipeline }

// acceptedPasses leaves out those that the toolchain rejects, as LLVM 23 does default<Os>.
// A batch that took one would end there.
func acceptedPasses(ctx context.Context, c *campaign.Campaign) (choices passChoices, err error) {
	session := c.Host.NewSession()
	defer session.Close()
	checkMLIR := func(passes pipeline.Pipeline) error { return lower.CheckPasses(ctx, session.Toolchain, passes) }
	checkLLVM := func(passes pipeline.Pipeline) error { return lower.CheckOptimiser(ctx, session, passes) }
	if choices.optional, err = accepted(c, optionalMLIR, checkMLIR); err != nil {
		return choices, err
	}
	if choices.levels, err = accepted(c, levels, checkLLVM); err != nil {
		return choices, err
	}
	choices.llvm, err = accepted(c, llvmPasses, checkLLVM)
	return choices, err
}

func accepted(
	c *campaign.Campaign, all pipeline.Pipeline, check func(pipeline.Pipeline) error,
) (pipeline.Pipeline, error) {
	rejection := check(all)
	if !errs.IsInput(rejection) {
		return all, rejection
	}
	var kept pipeline.Pipeline
	for _, pass := range all {
		switch err := check(pipeline.Pipeline{pass}); {
		case err == nil:
			kept = append(kept, pass)
		case errs.IsInput(err):
			c.Skip("the pass "+pass.String(), "the toolchain rejects it, so the hunt leaves it out: "+err.Error())
		default:
			return nil, err
		}
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("the toolchain rejects every one of %v: %w", all, rejection)
	}
	return kept, nil
}

// randomConfig varies what runs between the conversions, their order, and LLVM's passes.
func (choices passChoices) randomConfig(random *rand.Rand) lower.Config {
	passes := choices.randomMLIRPasses(random)
	optimiser := choices.randomOptimiser(random)
	return lower.Config{Passes: passes, Translates: true, Optimiser: optimiser}
}

func (choices passChoices) randomMLIRPasses(random *rand.Rand) pipeline.Pipeline {
	passes := slices.Clone(conversions)
	if random.IntN(4) == 0 {
		// Loops go before what they are made of, and the casts are reconciled last.
		first := slices.IndexFunc(passes, func(p pipeline.Pass) bool { return strings.HasSuffix(p.Name, "-to-llvm") })
		toLLVM := passes[first : len(passes)-1]
		random.Shuffle(len(toLLVM), func(i, j int) { toLLVM[i], toLLVM[j] = toLLVM[j], toLLVM[i] })
	}
	switch random.IntN(3) {
	case 0:
		passes = slices.Concat(lower.CleanupPasses, passes)
	case 1:
		for range 1 + random.IntN(5) {
			// Half go first, since most find more to do early on.
			position := random.IntN(2) * random.IntN(len(passes)+1)
			passes = slices.Insert(passes, position, stats.Pick(random, choices.optional))
		}
	}
	return passes
}

func (choices passChoices) randomOptimiser(random *rand.Rand) pipeline.Pipeline {
	level := stats.Pick(random, choices.levels)
	if random.IntN(3) != 0 {
		return pipeline.Pipeline{level}
	}
	var passes pipeline.Pipeline
	for range 2 + random.IntN(12) {
		passes = append(passes, stats.Pick(random, choices.llvm))
	}
	return passes
}

package tune

import (
	"context"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A stager applies pipelines a stage at a time, and remembers what each stage made of its input. An edit
// leaves the stages before it as they were, and if it changes nothing, those after it are known too.
//
// Bitcode loses the order of a value's uses, so a size can differ by a few bytes from that of one run.
type stager struct {
	session *toolchain.Session
	bitcode []byte
	limit   time.Duration // of one stage
	known   cache.Recent[work, measure.State]
}

type work struct {
	input, stage string
	want         measure.Want
}

// Clang's pipeline is cut before and after the inliner's walk, and at its end. No edit moves these passes.
const (
	analyseGlobals = "require<globals-aa>"
	afterInlining  = "coro-cleanup"
	lastOfClang    = "function(annotation-remarks)"
)

// cut returns at least one stage. Each starts afresh, so the later ones ask again for the one analysis that outlasts all passes.
func cut(passes pipeline.Pipeline) (stages []string) {
	first, prefix := 0, ""
	for i := 1; i <= len(passes); i++ {
		last := passes[i-1].String()
		if late := last == afterInlining || last == lastOfClang; late || i == len(passes) || passes[i].String() == analyseGlobals {
			stages = append(stages, prefix+passes[first:i].String())
			first = i
			if late {
				prefix = analyseGlobals + ","
			}
		}
	}
	if stages == nil {
		return []string{""}
	}
	return stages
}

// apply returns the state after the pipeline, with the CPU time of the stages that had to run.
func (s *stager) apply(ctx context.Context, text string, want measure.Want) (state measure.State, err error) {
	passes, err := pipeline.Parse(text)
	if err != nil {
		return state, err
	}
	var cpu time.Duration
	state.Bitcode = s.bitcode
	for _, stage := range cut(passes) {
		input := state.Bitcode
		key := work{cache.Hash(state.Bitcode), stage, want}
		var known bool
		state, known = s.known.Get(key)
		if !known {
			states, err := measure.Apply(ctx, s.session, measure.Request{Bitcode: input, Pipelines: []string{stage}, Want: want, Limit: s.limit})
			if err != nil {
				return state, err
			}
			state = states[0]
			cpu = cpu + states[0].CPU
			s.known.Put(key, state, len(state.Bitcode)+len(stage))
		}
		if state.Failure != nil {
			break
		}
	}
	state.CPU = cpu
	return state, nil //nolint:nilerr // LLVM's failure is a result
}

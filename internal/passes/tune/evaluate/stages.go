package evaluate

import (
	"context"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A stageCache applies pipelines a stage at a time, and memoises what each stage made of its input. An edit
// leaves the stages before it as they were, and if it changes nothing, those after it are known too.
//
// Bitcode loses the order of a value's uses, so a size can differ by a few bytes from that of one run.
type stageCache struct {
	session *toolchain.Session
	bitcode []byte        // that each pipeline starts from
	limit   time.Duration // of one stage
	known   cache.Recent[stageKey, measure.State]
}

type stageKey struct {
	inputHash string
	stage     string
	want      measure.Want
}

// Clang's pipeline is split before and after the inliner's walk, and at its end. No edit moves these passes.
const (
	analyseGlobals = "require<globals-aa>"
	afterInlining  = "coro-cleanup"
	lastOfClang    = "function(annotation-remarks)"
)

// splitStages returns at least one stage. Each starts afresh, so the later ones ask again for the one analysis
// that outlasts all passes.
func splitStages(passes pipeline.Pipeline) []string {
	if len(passes) == 0 {
		return []string{""}
	}
	var stages []string
	first := 0
	prefix := ""
	for end := 1; end <= len(passes); end++ {
		last := passes[end-1].String()
		pastInliner := last == afterInlining || last == lastOfClang
		if pastInliner || end == len(passes) || passes[end].String() == analyseGlobals {
			stages = append(stages, prefix+passes[first:end].String())
			first = end
		}
		if pastInliner {
			prefix = analyseGlobals + ","
		}
	}
	return stages
}

// apply returns the state after the pipeline, with the CPU time of the stages that had to run.
func (s *stageCache) apply(ctx context.Context, text string, want measure.Want) (measure.State, error) {
	passes, err := pipeline.Parse(text)
	if err != nil {
		return measure.State{}, err
	}
	var cpu time.Duration
	state := measure.State{Bitcode: s.bitcode}
	for _, stage := range splitStages(passes) {
		state, err = s.applyStage(ctx, state.Bitcode, stage, want)
		if err != nil {
			return state, err
		}
		cpu += state.CPU
		if state.Failure != nil {
			break
		}
	}
	state.CPU = cpu
	return state, nil //nolint:nilerr // LLVM's failure is a result
}

func (s *stageCache) applyStage(
	ctx context.Context, bitcode []byte, stage string, want measure.Want,
) (measure.State, error) {
	key := stageKey{inputHash: cache.Hash(bitcode), stage: stage, want: want}
	if state, known := s.known.Get(key); known {
		state.CPU = 0
		return state, nil
	}
	request := measure.Request{Bitcode: bitcode, Pipelines: []string{stage}, Want: want, Limit: s.limit}
	states, err := measure.Apply(ctx, s.session, request)
	if err != nil {
		return measure.State{}, err
	}
	state := states[0]
	s.known.Put(key, state, len(state.Bitcode)+len(stage))
	return state, nil
}

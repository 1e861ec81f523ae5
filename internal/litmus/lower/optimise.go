package lower

// LLVM's passes run through libLLVM, in a worker process that may crash.

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// DefaultOptimiser is what LLVM does with a program, unless the user says otherwise.
var DefaultOptimiser = pipeline.Pipeline{{Name: "default", Options: "<O2>"}}

const optimiseLimit = 2 * time.Minute

type optimiseRequest struct {
	IR     []byte
	Passes string
}

// optimise gives each module of LLVM IR a stage that has optimised IR or a Problem.
func optimise(
	ctx context.Context, session *toolchain.Session, modules [][]byte, passes pipeline.Pipeline,
) ([]Stage, error) {
	stages := make([]Stage, len(modules))
	for i, ir := range modules {
		request := optimiseRequest{IR: ir, Passes: passes.String()}
		stage, err := optimiseInWorker.Call(ctx, session, request, optimiseLimit)
		if failure := worker.AsFailure(err); failure != nil {
			stage.Problem, err = optimiserProblem(ctx, session, passes, failure)
		}
		if err != nil {
			return nil, err
		}
		stages[i] = stage
	}
	return stages, nil
}

var optimiseInWorker = toolchain.Define("litmus.optimise", func(request optimiseRequest) (Stage, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, problem := parseIR(context, request.IR)
	if problem != nil {
		return Stage{Problem: problem}, nil
	}
	keepScalar()
	if rejection := module.RunPasses(request.Passes, 0); rejection != nil {
		// Versions differ in the passes that they know.
		return Stage{Problem: declined("libLLVM", rejection.Error())}, nil
	}
	return Stage{Text: []byte(module.String()), Problem: verify(module, request.Passes)}, nil
})

// Expand spells out a pipeline that is one of LLVM's levels. Any other it returns as it is.
func Expand(ctx context.Context, tools *toolchain.Toolchain, passes pipeline.Pipeline) (pipeline.Pipeline, error) {
	if len(passes) != 1 || passes[0].Name != "default" {
		return passes, nil
	}
	return tools.Pipeline(ctx, "ir", "-"+strings.Trim(passes[0].Options, "<>"), "-fno-vectorize", "-fno-slp-vectorize")
}

// keepScalar stops this worker from making vectors, which the checker cannot read.
var keepScalar = sync.OnceFunc(func() {
	llvm.SetOptions("-vectorize-loops=false", "-interleave-loops=false", "-vectorize-slp=false")
})

// parseIR also verifies, so that the optimiser is not blamed for what it was given.
func parseIR(context llvm.Context, ir []byte) (llvm.Module, *Problem) {
	module, err := context.Parse("translated.ll", ir)
	if err != nil {
		// A borrowed libLLVM may be older than the tools that wrote the IR.
		problem := declined("libLLVM", err.Error())
		problem.Message = fmt.Sprintf("libLLVM %s cannot read the IR: %s", llvm.Version(), problem.Message)
		return 0, problem
	}
	return module, verify(module, translator)
}

func verify(module llvm.Module, blame string) *Problem {
	if err := module.Verify(); err != nil {
		return &Problem{Kind: InvalidIR, Blame: blame, Message: firstError(err.Error()), Details: err.Error()}
	}
	return nil
}

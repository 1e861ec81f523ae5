package lower

// MLIR's passes run in mlir-opt. When a pipeline fails, its prefixes are bisected to find the pass.

import (
	"context"

	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

const passRunner = string(toolchain.MLIROpt)

func pipelineFlag(passes pipeline.Pipeline) string {
	return "--pass-pipeline=builtin.module(" + passes.String() + ")"
}

func mlirOpt(tools *toolchain.Toolchain, passes pipeline.Pipeline) command {
	return newCommand(tools, toolchain.MLIROpt, append([]string{pipelineFlag(passes)}, genericForm...)...)
}

// runPasses gives each input a stage that has a Text or a Problem.
func runPasses(
	ctx context.Context, tools *toolchain.Toolchain, inputs [][]byte, passes pipeline.Pipeline,
) ([]Stage, error) {
	results, err := mlirOpt(tools, passes).runBatch(ctx, inputs)
	if err != nil {
		return nil, err
	}
	stages := make([]Stage, len(inputs))
	for i, result := range results {
		switch {
		case result.ok():
			stages[i].Text = result.Stdout
		case result.failure != nil && result.failure.Kind != worker.Crash:
			stages[i].Problem = Failed(passRunner, result.failure) // too slow to repeat for each pass
		default:
			if stages[i].Problem, err = blamePass(ctx, tools, inputs[i], passes, result); err != nil {
				return nil, err
			}
		}
	}
	return stages, nil
}

// blamePass returns the problem of the first pass that fails, given the result of them all. It
// starts from the input each time, since printing and parsing between passes can hide a defect.
func blamePass(
	ctx context.Context, tools *toolchain.Toolchain, input []byte, passes pipeline.Pipeline, failed toolResult,
) (*Problem, error) {
	if len(passes.Leaves()) == 0 {
		return declined(passRunner, failed.Stderr), nil
	}
	reproduced := false
	prefix, err := passes.ShortestPrefix(func(prefix pipeline.Pipeline) (bool, error) {
		if len(prefix) == 0 {
			return false, nil
		}
		result, err := mlirOpt(tools, prefix).run(ctx, input)
		if !result.ok() {
			reproduced = true
			failed = result
		}
		return !result.ok(), err
	})
	switch {
	case err != nil:
		return nil, err
	case !reproduced && failed.failure != nil:
		problem := Failed(passRunner, failed.failure)
		problem.Details += "\nIt did not crash when it was run again, so no one pass could be blamed."
		return problem, nil //nolint:nilerr // a crash is a result
	case !reproduced:
		return &Problem{Kind: Unsupported, Blame: passRunner, Message: "it failed once, and not again"}, nil
	case failed.failure != nil:
		return passProblem(ctx, tools, prefix, failed.failure)
	}
	// A pass that made invalid IR succeeds with the verifier off; one that declined does not.
	unverified, err := mlirOpt(tools, prefix).run(ctx, input, "--verify-each=false")
	problem := declined(prefix.Last().Name, failed.Stderr)
	if unverified.ok() {
		problem.Kind = InvalidIR
	}
	return problem, err
}

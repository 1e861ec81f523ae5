package lower

// This file tells a pipeline that the toolchain rejects from one that crashes it, by trying a trivial program.

import (
	"context"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A toolchain may reject a pipeline by a fatal error, as LLVM 23 does default<Os>, and then looks as if it had
// crashed. What tells the two apart is that it says the same of any program. These stand for any program.
// The IR has a loop, since LLVM rejects a loop pass in the wrong adaptor only when it comes to one.
const (
	trivialMLIR = "func.func @f() {\n  return\n}\n"
	trivialIR   = `define void @f(ptr %more) {
entry:
  br label %loop
loop:
  %again = load volatile i1, ptr %more
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
`
)

var fatalError = lazy.Regexp(`(?m)^LLVM ERROR: (.*)$`)

// fatalMessage returns the fatal error with which a tool ended itself, or "".
func fatalMessage(failure *worker.Failure) string {
	if failure == nil || failure.Kind != worker.Crash {
		return ""
	}
	if match := fatalError().FindStringSubmatch(failure.Stderr); match != nil {
		return match[1]
	}
	return ""
}

// optimiserRejection returns why libLLVM does not take the passes, or "".
func optimiserRejection(ctx context.Context, session *toolchain.Session, passes pipeline.Pipeline) (string, error) {
	request := optimiseRequest{IR: []byte(trivialIR), Passes: passes.String()}
	stage, err := optimiseInWorker.Call(ctx, session, request, optimiseLimit)
	if failure := worker.AsFailure(err); failure != nil {
		return fatalMessage(failure), nil
	}
	if err != nil || stage.Problem == nil || stage.Problem.Kind != Unsupported {
		return "", err
	}
	return stage.Problem.Message, nil
}

// CheckOptimiser returns an error of the input if libLLVM rejects the passes.
func CheckOptimiser(ctx context.Context, session *toolchain.Session, passes pipeline.Pipeline) error {
	if len(passes) == 0 {
		return nil
	}
	rejection, err := optimiserRejection(ctx, session, passes)
	if rejection != "" {
		return errs.Inputf("%s", rejection)
	}
	return err
}

// CheckPasses returns an error of the input if mlir-opt rejects the passes.
func CheckPasses(ctx context.Context, tools *toolchain.Toolchain, passes pipeline.Pipeline) error {
	result, err := mlirOpt(tools, passes).run(ctx, nil)
	switch {
	case err != nil:
		return err
	case fatalMessage(result.failure) != "":
		return errs.Inputf("%s", fatalMessage(result.failure))
	case result.failure == nil && result.Status != 0:
		return errs.Inputf("%s", firstError(result.Stderr))
	}
	return nil
}

// Check returns an error of the input if the toolchain rejects either of the two pipelines.
func (c Config) Check(ctx context.Context, session *toolchain.Session) error {
	if err := CheckPasses(ctx, session.Toolchain, c.Passes); err != nil {
		return err
	}
	return CheckOptimiser(ctx, session, c.Optimiser)
}

// optimiserProblem returns the problem for a failure of LLVM's passes, which is no defect if libLLVM rejects them.
func optimiserProblem(
	ctx context.Context, session *toolchain.Session, passes pipeline.Pipeline, failure *worker.Failure,
) (*Problem, error) {
	if message := fatalMessage(failure); message != "" {
		rejection, err := optimiserRejection(ctx, session, passes)
		if err != nil || rejection == message {
			return declined("libLLVM", message), err
		}
	}
	return Failed(passes.String(), failure), nil
}

// passProblem is optimiserProblem for the last of some MLIR passes.
func passProblem(
	ctx context.Context, tools *toolchain.Toolchain, passes pipeline.Pipeline, failure *worker.Failure,
) (*Problem, error) {
	if message := fatalMessage(failure); message != "" {
		trivial, err := mlirOpt(tools, passes).run(ctx, []byte(trivialMLIR))
		if err != nil || fatalMessage(trivial.failure) == message {
			return declined(passRunner, message), err
		}
	}
	return Failed(passes.Last().Name, failure), nil
}

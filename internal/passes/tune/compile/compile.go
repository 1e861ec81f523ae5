// Package compile makes an object file as a Config says. The tuner and the launcher both go through it, so the
// sizes that tuning reports are those of the user's build.
//
// Clang has no flag that takes a pipeline, so there are three compile steps:
//
//	clang FLAGS FrontendFlags FILE -o a.bc
//	opt -passes=PIPELINE a.bc -o b.bc
//	clang FLAGS CodeGenFlags b.bc -o FILE.o
//
// The first does not depend on the Config, and the tuner runs it only once for a file. Object runs the other two.
package compile

import (
	"context"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// FrontendFlags follow a file's own flags, and have clang emit the bitcode that its -Oz pipeline would start from.
var FrontendFlags = []string{"-Oz", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c"}

// CodeGenFlags follow a file's own flags, and have clang generate code for bitcode without optimising it again.
// The preprocessor's flags stay among the file's, since assembly may include files, and so must not be errors.
func CodeGenFlags(cfg config.Config) []string {
	flags := []string{"-Oz", "-Xclang", "-disable-llvm-passes", "-Qunused-arguments", "-c"}
	for _, option := range cfg.OptionList() {
		flags = append(flags, "-mllvm", option)
	}
	return flags
}

// A CodeGenerator runs clang on bitcode, with the file's own flags and then these. It decides where the object and
// the diagnostics go: to memory in the tuner, and to the build and the user in the launcher.
type CodeGenerator func(ctx context.Context, bitcode []byte, flags []string) error

// A Result is what the steps leave besides the object.
type Result struct {
	Bitcode []byte   // after the pipeline
	Failure *Failure // if set, there is no object
}

// A Failure is a tool that crashed, hung, or refused its input. That is the Config's fault, and not the machine's.
type Failure struct {
	Tool toolchain.Component
	Err  error // a *worker.Failure, or bad input
}

// Crash returns how the tool crashed, or nil if it did not.
func (r Result) Crash() *worker.Failure {
	if r.Failure == nil {
		return nil
	}
	if failure := worker.AsFailure(r.Failure.Err); failure != nil && failure.Kind == worker.Crash {
		return failure
	}
	return nil
}

// Object optimises the front end's bitcode, and has code generated for it.
func Object(
	ctx context.Context, session *toolchain.Session, bitcode []byte, cfg config.Config, generate CodeGenerator,
) (Result, error) {
	optimised, err := measure.Optimise(ctx, session, bitcode, cfg.Pipeline)
	if err != nil {
		return failed(toolchain.Opt, err)
	}
	if err := generate(ctx, optimised, CodeGenFlags(cfg)); err != nil {
		return failed(toolchain.Clang, err)
	}
	return Result{Bitcode: optimised}, nil
}

// failed makes a result of a tool's error, unless the machine is at fault.
func failed(tool toolchain.Component, err error) (Result, error) {
	if worker.AsFailure(err) == nil && !errs.IsInput(err) {
		return Result{}, err
	}
	return Result{Failure: &Failure{Tool: tool, Err: err}}, nil
}

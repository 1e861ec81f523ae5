// Package lower takes a program through the toolchain's MLIR tools to LLVM IR,
// and says which tool or pass is to blame when that fails.
package lower

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// DefaultPipeline works on LLVM 19 and 22.
const DefaultPipeline = "convert-scf-to-openmp,lower-affine,convert-scf-to-cf,finalize-memref-to-llvm,convert-arith-to-llvm," +
	"convert-cf-to-llvm,convert-func-to-llvm,convert-openmp-to-llvm,reconcile-unrealized-casts"

// A Problem is why a program could not be lowered, or run.
type Problem struct {
	Kind    string `json:"kind"` // a finding's kind, or Unsupported
	Blame   string `json:"blame"`
	Message string `json:"message"` // one line, the same wherever the cause shows
	Details string `json:"details"`
}

// The kinds of problem, besides those of worker.Failure.
const (
	InvalidIR = "invalid-ir"
	// Unsupported is a program that the toolchain declines, which is no defect.
	Unsupported = "unsupported"
)

// Failed returns the problem for a tool that crashed or hung.
func Failed(blame string, failure *worker.Failure) *Problem {
	return &Problem{Kind: string(failure.Kind), Blame: blame, Message: failure.Reason, Details: failure.Stderr}
}

// A Target is the machine that lowered code is for.
type Target struct{ Triple, DataLayout string }

// A Result has the stages that a program reached.
type Result struct {
	Lowered []byte // MLIR, after the pipeline
	IR      []byte
	Problem *Problem
}

// Generic returns the user's program in generic form, with source locations.
// What the verifier rejects is bad input.
func Generic(ctx context.Context, tools *toolchain.Toolchain, name string, source []byte) (string, error) {
	out, err := tools.Run(ctx, toolchain.MLIROpt, source, "--mlir-print-op-generic", "--mlir-print-local-scope", "--mlir-print-debuginfo")
	switch {
	case worker.AsFailure(err) != nil:
		return "", fault.Inputf("%s cannot be read: mlir-opt %s", name, err.Error())
	case err == nil && out.Status != 0:
		return "", fault.Inputf("%s is not valid MLIR for LLVM %s:\n%s", name, tools.Version, strings.ReplaceAll(strings.TrimSpace(out.Stderr), "<stdin>", name))
	}
	return string(out.Stdout), err
}

// Pretty verifies a module that irsift made, and prints it as people write it.
func Pretty(ctx context.Context, tools *toolchain.Toolchain, generic []byte) ([]byte, error) {
	out, err := tools.Run(ctx, toolchain.MLIROpt, generic)
	if err == nil && out.Status != 0 {
		err = fmt.Errorf("internal error: irsift made an invalid program:\n%s", out.Stderr)
	}
	return out.Stdout, err
}

// ParsePipeline reads a pipeline, with or without builtin.module( ) around it,
// and has mlir-opt check it.
func ParsePipeline(ctx context.Context, tools *toolchain.Toolchain, text string) (pipeline.Pipeline, error) {
	passes, err := pipeline.Parse(text)
	if err != nil {
		return nil, fault.Inputf("%w", err)
	}
	if len(passes) == 1 && passes[0].Name == "builtin.module" {
		passes = passes[0].Nested
	}
	out, err := tools.Run(ctx, toolchain.MLIROpt, nil, pipelineFlag(passes))
	if err == nil && out.Status != 0 {
		err = fault.Inputf("%s", firstError(out.Stderr))
	}
	return passes, err
}

func pipelineFlag(passes pipeline.Pipeline) string {
	return "--pass-pipeline=builtin.module(" + passes.String() + ")"
}

// Lower runs the passes on the module, which it changes, and translates the result.
func Lower(ctx context.Context, tools *toolchain.Toolchain, module *mlir.Op, passes pipeline.Pipeline, target Target) (Result, error) {
	if problem := atomicsOnPointers(module); problem != nil {
		return Result{Problem: problem}, nil
	}
	// With no layout an i64 is 4-aligned, and its atomics become calls that take a lock.
	module.Attributes.Set("llvm.data_layout", strconv.Quote(target.DataLayout))
	module.Attributes.Set("llvm.target_triple", strconv.Quote(target.Triple))
	input := []byte(module.String())

	out, err := tools.Run(ctx, toolchain.MLIROpt, input, pipelineFlag(passes))
	if failure := worker.AsFailure(err); failure != nil && failure.Kind != worker.Crash {
		return Result{Problem: Failed(string(toolchain.MLIROpt), failure)}, nil // too slow to repeat for each pass
	} else if failure != nil || out.Status != 0 {
		problem, err := blame(ctx, tools, input, passes)
		return Result{Problem: problem}, err
	} else if err != nil {
		return Result{}, err
	}
	result := Result{Lowered: out.Stdout}
	result.IR, result.Problem, err = translate(ctx, tools, result.Lowered)
	return result, err
}

// blame finds the first pass that fails, and tells one that made invalid IR from
// one that declined its input: only the first succeeds with the verifier off.
func blame(ctx context.Context, tools *toolchain.Toolchain, input []byte, passes pipeline.Pipeline) (*Problem, error) {
	for i, pass := range passes.Leaves() {
		flag := pipelineFlag(passes.Prefix(i + 1))
		out, err := tools.Run(ctx, toolchain.MLIROpt, input, flag)
		if failure := worker.AsFailure(err); failure != nil {
			return Failed(pass.Name, failure), nil
		} else if err != nil {
			return nil, err
		} else if out.Status == 0 {
			continue
		}
		problem := &Problem{Kind: Unsupported, Blame: pass.Name, Message: firstError(out.Stderr), Details: out.Stderr}
		unverified, err := tools.Run(ctx, toolchain.MLIROpt, input, flag, "--verify-each=false", "--mlir-print-op-generic")
		if err != nil && worker.AsFailure(err) == nil {
			return nil, err
		}
		if err == nil && unverified.Status == 0 {
			problem.Kind = InvalidIR
		}
		return problem, nil
	}
	return &Problem{Kind: Unsupported, Blame: string(toolchain.MLIROpt), Message: "it failed once, and not again"}, nil
}

func translate(ctx context.Context, tools *toolchain.Toolchain, lowered []byte) ([]byte, *Problem, error) {
	const tool = string(toolchain.MLIRTranslate)
	out, err := tools.Run(ctx, toolchain.MLIRTranslate, lowered, "--mlir-to-llvmir")
	if failure := worker.AsFailure(err); failure != nil {
		return nil, Failed(tool, failure), nil
	}
	if err != nil || out.Status == 0 {
		return out.Stdout, nil, err
	}
	// What the tool declines gets an MLIR diagnostic. LLVM's verifier, which it
	// runs last, prints a bare complaint and then the indented IR.
	problem := &Problem{Kind: Unsupported, Blame: tool, Message: firstError(out.Stderr), Details: out.Stderr}
	if !diagnostic.MatchString(out.Stderr) && verifierComplaint.MatchString(out.Stderr) {
		problem.Kind = InvalidIR
	}
	return nil, problem, nil
}

var (
	diagnostic        = regexp.MustCompile(`(?m)\berror: (.*)$`)
	verifierComplaint = regexp.MustCompile(`(?m)^(  \S|ptr @|label %)`)
)

func firstError(stderr string) string {
	if match := diagnostic.FindStringSubmatch(stderr); match != nil {
		return match[1]
	}
	line, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	return line
}

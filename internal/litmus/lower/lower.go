// Package lower takes a program through the toolchain's MLIR tools to LLVM IR,
// and says which tool or pass is to blame when that fails. It runs the stock tools on batches of
// programs, and keeps each program's text after each tool as a named stage.
package lower

import (
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// DefaultPipeline works on LLVM 19 and 22.
const DefaultPipeline = "convert-scf-to-openmp,lower-affine,convert-scf-to-cf,finalize-memref-to-llvm," +
	"convert-arith-to-llvm,convert-cf-to-llvm,convert-func-to-llvm,convert-openmp-to-llvm,reconcile-unrealized-casts"

var genericForm = []string{"--mlir-print-op-generic", "--mlir-print-local-scope", "--mlir-print-debuginfo"}

// A Target is the machine that lowered code is for.
type Target struct{ Triple, DataLayout string }

// Generic returns the user's program in generic form, with source locations.
// What the verifier rejects is bad input.
func Generic(ctx context.Context, tools *toolchain.Toolchain, name string, source []byte) (string, error) {
	out, err := tools.Run(ctx, toolchain.MLIROpt, source, genericForm...)
	if failure := worker.AsFailure(err); failure != nil {
		// Its stack dump can have a line for each level of nesting.
		return "", errs.Inputf("%s cannot be read: mlir-opt %s, as it does on thousands of levels of nesting",
			name, failure.Reason)
	}
	if err == nil && out.Status != 0 {
		diagnostics := strings.ReplaceAll(strings.TrimSpace(out.Stderr), "<stdin>", name)
		return "", errs.Inputf("%s is not valid MLIR for LLVM %s:\n%s", name, tools.Version, diagnostics)
	}
	return string(out.Stdout), err
}

// Prettify reprints modules in place, as people write them. Some may be nil. MLIR's printer and parser
// can fail too, and the generic form then has to do.
func Prettify(ctx context.Context, tools *toolchain.Toolchain, modules ...*[]byte) error {
	modules = slices.DeleteFunc(modules, func(module *[]byte) bool { return *module == nil })
	inputs := make([][]byte, len(modules))
	for i, module := range modules {
		inputs[i] = *module
	}
	results, err := newCommand(tools, toolchain.MLIROpt).runBatchQuietly(ctx, inputs)
	for i, result := range results {
		if result.ok() {
			*modules[i] = result.Stdout
		}
	}
	return err
}

// ParsePipeline reads a pipeline, with or without builtin.module( ) around it,
// and has mlir-opt check it.
func ParsePipeline(ctx context.Context, tools *toolchain.Toolchain, text string) (pipeline.Pipeline, error) {
	passes, err := pipeline.Parse(text)
	if err != nil {
		return nil, errs.Inputf("%w", err)
	}
	if len(passes) == 1 && passes[0].Name == "builtin.module" {
		passes = passes[0].Nested
	}
	return passes, CheckPasses(ctx, tools, passes)
}

// Generics is Generic for many programs. One that the verifier rejects gives "".
func Generics(ctx context.Context, tools *toolchain.Toolchain, sources [][]byte) ([]string, error) {
	results, err := newCommand(tools, toolchain.MLIROpt, genericForm...).runBatchQuietly(ctx, sources)
	generics := make([]string, len(results))
	for i, result := range results {
		if result.ok() {
			generics[i] = string(result.Stdout)
		}
	}
	return generics, err
}

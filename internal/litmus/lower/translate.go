package lower

// mlir-translate makes LLVM IR, and imports it again so that the checker reads every stage as MLIR.

import (
	"bytes"
	"context"
	"regexp"
	"slices"

	"github.com/irsift/irsift/internal/toolchain"
)

const (
	translator = string(toolchain.MLIRTranslate)
	importer   = translator + " --import-llvm"
)

var (
	verifierComplaint = regexp.MustCompile(`(?m)^( {1,2}\S|ptr @|label %)`)
	warning           = regexp.MustCompile(`(?m)^\S+: warning: .*\n(.*\n *\^\n)?` +
		`(\S+: note: see current operation: (\n(?s:.*?)\n\}.*|.*)\n)?`)
)

// translate gives each lowered program a stage that has LLVM IR or a Problem.
func translate(ctx context.Context, session *toolchain.Session, lowered [][]byte) ([]Stage, error) {
	results, err := newCommand(session.Toolchain, toolchain.MLIRTranslate, "--mlir-to-llvmir").runBatch(ctx, lowered)
	if err != nil {
		return nil, err
	}
	stages := make([]Stage, len(lowered))
	for i, result := range results {
		switch {
		case result.ok():
			stages[i].Text = result.Stdout
		case result.failure != nil:
			stages[i].Problem = Failed(translator, result.failure)
		default:
			// What the tool declines gets an MLIR diagnostic. LLVM's verifier, which it
			// runs last, prints a bare complaint and then the indented IR.
			stderr := warning.ReplaceAllString(result.Stderr, "")
			stages[i].Problem = declined(translator, stderr)
			if !diagnostic.MatchString(stderr) && verifierComplaint.MatchString(stderr) {
				stages[i].Problem.Kind = InvalidIR
			}
		}
	}
	return stages, nil
}

// importIR gives stages of LLVM IR their Generic. The import is only irsift's
// way to read them, so no failure of it is a defect of the lowering.
func importIR(ctx context.Context, tools *toolchain.Toolchain, stages []*Stage) error {
	inputs := make([][]byte, len(stages))
	for i, stage := range stages {
		inputs[i] = nameGlobals(stage.Text)
	}
	args := append([]string{"--import-llvm"}, genericForm...)
	results, err := newCommand(tools, toolchain.MLIRTranslate, args...).runBatch(ctx, inputs)
	if err != nil {
		return err
	}
	for i, result := range results {
		switch {
		case result.ok():
			stages[i].Generic = string(result.Stdout)
		case result.failure != nil:
			stages[i].Problem = Failed(importer, result.failure)
			stages[i].Problem.Kind = Unsupported
		default:
			stages[i].Problem = declined(importer, result.Stderr)
		}
	}
	return nil
}

var stringOrNumberedGlobal = regexp.MustCompile(`"[^"\n]*"|@\d+`)

// nameGlobals names the numbered globals that OpenMP's lowering makes, which LLVM 19 cannot import.
func nameGlobals(ir []byte) []byte {
	return stringOrNumberedGlobal.ReplaceAllFunc(ir, func(match []byte) []byte {
		if number, isGlobal := bytes.CutPrefix(match, []byte("@")); isGlobal {
			return slices.Concat([]byte("@irsift.unnamed."), number)
		}
		return match
	})
}

package lower

// mlir-translate imports LLVM IR, so that the checker reads every stage as MLIR.

import (
	"bytes"
	"context"
	"slices"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
)

const importer = translator + " --import-llvm"

// ImportIR gives stages of LLVM IR their Generic. The import is only irsift's
// way to read them, so no failure of it is a defect of the lowering.
func ImportIR(ctx context.Context, tools *toolchain.Toolchain, stages []*Stage) error {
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

var stringOrNumberedGlobal = lazy.Regexp(`"[^"\n]*"|@\d+`)

// nameGlobals names the numbered globals that OpenMP's lowering makes, which LLVM 19 cannot import.
func nameGlobals(ir []byte) []byte {
	return stringOrNumberedGlobal().ReplaceAllFunc(ir, func(match []byte) []byte {
		if number, isGlobal := bytes.CutPrefix(match, []byte("@")); isGlobal {
			return slices.Concat([]byte("@irsift.unnamed."), number)
		}
		return match
	})
}

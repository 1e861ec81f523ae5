package lower

// mlir-translate makes LLVM IR.

import (
	"context"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
)

const translator = string(toolchain.MLIRTranslate)

var (
	verifierComplaint = lazy.Regexp(`(?m)^( {1,2}\S|ptr @|label %)`)
	warning           = lazy.Regexp(`(?m)^\S+: warning: .*\n(.*\n *\^\n)?` +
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
			stderr := warning().ReplaceAllString(result.Stderr, "")
			stages[i].Problem = declined(translator, stderr)
			if !diagnostic().MatchString(stderr) && verifierComplaint().MatchString(stderr) {
				stages[i].Problem.Kind = InvalidIR
			}
		}
	}
	return stages, nil
}

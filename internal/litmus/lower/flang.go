package lower

// Flang's last MLIR is in the LLVM and OpenMP dialects, but keeps some attributes of its own.

import (
	"context"

	"github.com/irsift/irsift/internal/toolchain"
)

// ImportFlang gives a stage of Flang's MLIR its Generic. As with ImportIR, no failure of that is a defect.
func ImportFlang(ctx context.Context, tools *toolchain.Toolchain, stage *Stage) error {
	args := append([]string{"--allow-unregistered-dialect"}, genericForm...)
	result, err := newCommand(tools, toolchain.MLIROpt, args...).run(ctx, stage.Text)
	if result.ok() {
		stage.Generic = string(result.Stdout)
	} else {
		stage.Problem = declined(string(toolchain.MLIROpt), result.Stderr)
	}
	return err
}

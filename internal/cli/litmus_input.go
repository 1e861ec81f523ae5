package cli

import (
	"cmp"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/frontend"
	"github.com/irsift/irsift/internal/toolchain"
)

// litmusInputs resolves the operands of a command of the litmus job.
func litmusInputs(operands, compilerFlags []string) ([]files.Input, error) {
	inputs, err := resolveInputs("litmus", operands, slices.Concat(frontend.Extensions, driver.Extensions))
	isCompiled := func(input files.Input) bool { return driver.LanguageOf(input.Path) != driver.MLIR }
	if err == nil && len(compilerFlags) > 0 && !slices.ContainsFunc(inputs, isCompiled) {
		return nil, errs.Inputf("what follows -- is for a compiler, and no input is Fortran, C, C++ or LLVM IR")
	}
	return inputs, cmp.Or(err, driver.CheckFlags(compilerFlags))
}

func litmusNeeds(inputs []files.Input) toolchain.Needs {
	var languages []driver.Language
	for _, input := range inputs {
		languages = append(languages, driver.LanguageOf(input.Path))
	}
	return litmus.NeedsFor(languages)
}

// Package passes measures how LLVM's optimisation passes interact.
package passes

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
)

// Needs is what the job asks of a toolchain.
var Needs = toolchain.Needs{Job: "passes", Oldest: 19, Own: []toolchain.Component{toolchain.Clang, toolchain.LibLLVM}}

// Extensions are those of the files that the job reads.
var Extensions = []string{".c", ".cc", ".cpp", ".cxx", ".ll", ".bc"}

// frontends has the flags that make clang emit IR that no pass has touched.
var frontends = map[string][]string{
	"O1": {"-O1", "-Xclang", "-disable-llvm-passes"},
	"O0": {"-O0", "-Xclang", "-disable-O0-optnone"},
}

// A Frontend turns input files into the programs that passes start from.
type Frontend struct {
	Level string   // a key of frontends
	Flags []string // the user's compiler flags
}

// Check reports a level that does not exist.
func (f Frontend) Check() error {
	if frontends[f.Level] == nil {
		return fault.Inputf("--frontend must be O1 or O0, not %q", f.Level)
	}
	return nil
}

// Load compiles or parses the input.
func (f Frontend) Load(ctx context.Context, session *toolchain.Session, input files.Input) (measure.State, error) {
	var ir []byte
	var err error
	// Ours come last, because the last -O wins.
	flags := slices.Concat(f.Flags, frontends[f.Level], []string{"-emit-llvm", "-c"})
	switch filepath.Ext(input.Path) {
	case ".ll", ".bc":
		ir, err = input.Read()
	case ".c":
		ir, err = session.Compile(ctx, input, "c", flags...)
	default:
		ir, err = session.Compile(ctx, input, "c++", flags...)
	}
	if err != nil {
		return measure.State{}, err
	}
	state, err := measure.Load(ctx, session, input.Path, ir)
	if err == nil && state.Counts[measure.Blocks] == 0 {
		err = fault.Inputf("%s defines no function, so there is nothing to measure", input.Path)
	}
	return state, err
}

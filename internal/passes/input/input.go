// Package input finds the user's files and their flags, on the command line or in a compilation database, and
// compiles them to bitcode that no pass has touched. Tuning and the research commands both start here.
package input

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/toolchain"
)

// Needs is what the job asks of a toolchain. An opt from another install only lists the passes, and never runs one.
var Needs = toolchain.Needs{
	Job:        "passes",
	Oldest:     19,
	Newest:     23,
	Own:        []toolchain.Component{toolchain.Clang, toolchain.LibLLVM},
	Borrowable: []toolchain.Component{toolchain.Opt},
}

// Extensions are those of the files that the job reads.
var Extensions = append(slices.Clone(command.Sources), ".ll", ".bc")

// frontends has the flags that make clang emit IR that no pass has touched.
var frontends = map[string][]string{
	"O1": {"-O1", "-Xclang", "-disable-llvm-passes"},
	"O0": {"-O0", "-Xclang", "-disable-O0-optnone"},
}

// CheckFrontend reports a level that does not exist.
func CheckFrontend(level string) error {
	if frontends[level] == nil {
		return errs.Inputf("the frontend must be O1 or O0, not %q", level)
	}
	return nil
}

// A Source is an input file, and how clang compiles it.
type Source struct {
	files.Input
	Language string // as clang's -x takes it
	Flags    []string
	// Command is the project's own, and Translation turns it into clang's flags. Both are empty without a database.
	Command     command.Line
	Translation command.Translation
}

// IsIR reports whether the file has been through a front end already.
func (s Source) IsIR() bool { return s.Language == "ir" }

// Compile runs clang with the source's flags, and then those given, since the last -O wins.
func (s Source) Compile(ctx context.Context, tools *toolchain.Toolchain, flags ...string) ([]byte, error) {
	return tools.Compile(ctx, s.Input, s.Language, slices.Concat(s.Flags, flags)...)
}

// Package frontend turns a user's file into the one form that the rest of the litmus job takes: verified MLIR in
// generic form. It chooses the language by the file's extension. A language other than MLIR is first written
// as MLIR, and then read like any other.
package frontend

import (
	"context"
	"path/filepath"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/frontend/herd"
	"github.com/irsift/irsift/internal/toolchain"
)

const (
	mlirExtension = ".mlir"
	herdExtension = ".litmus"
)

// Extensions are those of the files that Load reads.
var Extensions = []string{mlirExtension, herdExtension}

// maxFileSize is far above any litmus test, and keeps the analyses quick.
const maxFileSize = 1 << 20

// A SourceProgram is a litmus test that MLIR's verifier accepts.
type SourceProgram struct {
	Text     []byte   // MLIR as people write it
	Generic  string   // the same in generic form, with locations in Text
	Observed []string // the names of an outcome's values
	// Threads is the team size from which no section has to wait for another's turn.
	Threads int
	// SizesTeams is set if it asks for a number of threads anywhere.
	SizesTeams bool
}

// Load reads and checks a program in any of the languages.
func Load(ctx context.Context, session *toolchain.Session, input files.Input) (SourceProgram, error) {
	toMLIR := readFile
	if IsHerd(input) {
		toMLIR = herdAsMLIR
	}
	text, err := toMLIR(input)
	if err != nil {
		return SourceProgram{}, err
	}
	return parseMLIR(ctx, session, input.Path, text)
}

func readFile(input files.Input) ([]byte, error) {
	text, err := input.Read()
	if len(text) > maxFileSize {
		return nil, errs.Inputf("%s is larger than the limit of %d MiB for a litmus program",
			input.Path, maxFileSize>>20)
	}
	return text, err
}

// IsHerd reports whether the file is one of herd's tests, which can be checked with no LLVM.
func IsHerd(input files.Input) bool { return filepath.Ext(input.Path) == herdExtension }

// ReadHerd reads one of herd's tests as it is written.
func ReadHerd(input files.Input) (*herd.Test, error) {
	text, err := readFile(input)
	if err != nil {
		return nil, err
	}
	return herd.Parse(input.Path, text)
}

func herdAsMLIR(input files.Input) ([]byte, error) {
	test, err := ReadHerd(input)
	if err != nil {
		return nil, err
	}
	if len(test.Observed) == 0 {
		return nil, errs.Inputf(
			"%s has no outcome to compare; name registers or locations in an `exists` or `locations` clause",
			input.Path)
	}
	return test.MLIR(), nil
}

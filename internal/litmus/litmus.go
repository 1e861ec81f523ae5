// Package litmus is the job that tests how a toolchain compiles OpenMP. Its packages are, in the order in which
// a program meets them:
//
//	frontend            reads a user's file as MLIR; generate writes a random program instead
//	driver              compiles and runs a whole program in Fortran, C, C++ or LLVM IR
//	transform           changes a program in a way whose effect on its outcomes is known, as MLIR-MRacle does
//	validate            finds the first stage of the toolchain that gets a program wrong, by means of:
//	  lower             which takes it through the tools
//	  checker           which finds all that a stage can do under a memory model, as semantics reads it
//	  native            which runs it; oracle counts and compares the outcomes
//	reduce              shrinks a program that fails
//	render              shows outcomes and witnesses in the report
//
// The commands are in job/run (`litmus run` and `outcomes`) and job/hunt (`litmus hunt` and `reduce`).
package litmus

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/toolchain"
)

// Needs is what the job asks of a toolchain. A default build tree of LLVM has only
// the MLIR tools, which are what is tested.
var Needs = toolchain.Needs{
	Job: "litmus", Oldest: 19, Newest: 22,
	Own:        []toolchain.Component{toolchain.MLIROpt, toolchain.MLIRTranslate},
	Borrowable: []toolchain.Component{toolchain.Clang, toolchain.LibLLVM, toolchain.LibOMP},
}

// NeedsFor returns what it takes to test programs in some languages.
// Their front ends must be the toolchain's own. The MLIR tools only read their stages, and so may be another's.
func NeedsFor(languages []driver.Language) toolchain.Needs {
	needs := Needs
	needs.Own = nil
	if slices.Contains(languages, driver.MLIR) {
		needs.Own = slices.Clone(Needs.Own)
	}
	for _, language := range languages {
		if language != driver.MLIR && !slices.Contains(needs.Own, language.FrontEnd()) {
			needs.Own = append(needs.Own, language.FrontEnd())
		}
	}
	isOwn := func(c toolchain.Component) bool { return slices.Contains(needs.Own, c) }
	needs.Borrowable = slices.DeleteFunc(slices.Concat(Needs.Own, Needs.Borrowable), isOwn)
	return needs
}

// Package litmus is the job that tests how a toolchain compiles OpenMP. Its packages are, in the order in which
// a program meets them:
//
//	frontend            reads a user's file as MLIR; generate writes a random program instead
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

import "github.com/irsift/irsift/internal/toolchain"

// Needs is what the job asks of a toolchain. A default build tree of LLVM has only
// the MLIR tools, which are what is tested.
var Needs = toolchain.Needs{
	Job: "litmus", Oldest: 19, Newest: 22,
	Own:        []toolchain.Component{toolchain.MLIROpt, toolchain.MLIRTranslate},
	Borrowable: []toolchain.Component{toolchain.Clang, toolchain.LibLLVM, toolchain.LibOMP},
}

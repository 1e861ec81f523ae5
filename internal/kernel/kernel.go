// Package kernel is the job that fuzzes unmodified CUDA kernels. The resident harness, the
// engines, SIMT feedback and mutation of launch configurations follow GUnit.
//
// Three values carry a kernel from its source to a finding:
//
//   - a module.Module is a kernel that has been instrumented and built;
//   - a module.Launch is a module with its manifest, which says how it may be launched;
//   - a testcase.Case is one launch configuration and arguments that satisfy the manifest.
//
// Start with job/prepare, which turns sources into launches, and go on to job/fuzzing.
package kernel

import "github.com/irsift/irsift/internal/toolchain"

// Needs is what the job asks of a toolchain.
var Needs = toolchain.Needs{
	Job:    "kernel",
	Oldest: 22,
	Newest: 23,
	Own:    []toolchain.Component{toolchain.Clang, toolchain.LibLLVM},
}

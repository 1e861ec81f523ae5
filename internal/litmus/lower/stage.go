package lower

import (
	"slices"

	"github.com/irsift/irsift/internal/pipeline"
)

// A StageName says where in the toolchain a stage is. Names are stored, and are part of findings' ids.
type StageName string

// The stages of a Config, in order.
const (
	Lowered    StageName = "lowered"    // MLIR, after the passes
	Translated StageName = "translated" // LLVM IR, from mlir-translate
	Optimised  StageName = "optimised"  // LLVM IR, after LLVM's passes
)

// The cleanup stages, in order. They start from the source again.
const (
	Canonicalized        StageName = "canonicalized"
	AfterCSE             StageName = "cse"
	CanonicalizedLowered StageName = "canonicalized-lowered"
)

// prepared is the input of the first tool. Callers see it only if it could not be made.
const prepared StageName = "prepared"

// A Stage is a program at one point of its way through the toolchain.
type Stage struct {
	Name  StageName
	Blame string // what made it from the stage before
	// Text is what the tool printed: generic MLIR, or LLVM IR. It is nil if the tool failed.
	Text []byte
	// Generic is what the checker reads: MLIR in generic form, which has no source lines if it was imported from
	// LLVM IR. It is empty if there is a Problem.
	Generic string
	Problem *Problem
	// Passes made it from the source, if several may be to blame.
	Passes pipeline.Pipeline
}

// Stages are those of one program, in an order where the first that is wrong is the one to blame.
//
// A stage is absent if its input could not be made. One that only could not be imported from
// LLVM IR has its Text and an Unsupported problem, and the next is still made.
type Stages []Stage

// Named returns the stage of that name, or an empty one if the program did not get there.
func (s Stages) Named(name StageName) Stage {
	if i := slices.IndexFunc(s, func(stage Stage) bool { return stage.Name == name }); i >= 0 {
		return s[i]
	}
	return Stage{}
}

// LoweringProblem returns what kept the program from becoming LLVM IR, or nil.
func (s Stages) LoweringProblem() *Problem {
	for _, name := range []StageName{Lowered, Translated} {
		if stage := s.Named(name); stage.Text == nil {
			return stage.Problem
		}
	}
	return nil
}

// FinalIR returns the LLVM IR at the end of the pipeline configuration, or nil if the program did not get there.
func (s Stages) FinalIR() []byte {
	if optimised := s.Named(Optimised); optimised.Name == Optimised {
		return optimised.Text
	}
	return s.Named(Translated).Text
}

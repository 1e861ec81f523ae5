package lower

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Stage is a program at one point of its way through the toolchain.
type Stage struct {
	Name    string // for file names and messages
	Blame   string // what made it from the stage before
	Text    []byte // what the tool printed, for evidence: generic MLIR, or LLVM IR
	Generic string // as Generic gives it, but with no source lines if Text is LLVM IR; empty if there is a Problem
	Problem *Problem
	// Passes made it from the program, if several may be to blame.
	Passes pipeline.Pipeline
}

// A step makes one kind of stage for a whole batch.
type step struct {
	name, blame string
	from        string // the name of the stage that it starts from
	makesIR     bool
	passes      pipeline.Pipeline
	run         func(inputs [][]byte) ([]Stage, error)
}

// prepared is the stage that all others come from. Stages does not return it.
const prepared = "prepared"

// The names of the stages of a Route.
const (
	Lowered    = "lowered"
	Translated = "translated"
	Optimised  = "optimised"
)

// A Route is one way through the toolchain. It may end early.
type Route struct {
	Passes     pipeline.Pipeline `json:"passes"` // of MLIR
	Translates bool              `json:"translates"`
	Optimiser  pipeline.Pipeline `json:"optimiser"` // LLVM's passes, if it translates
}

// Tidying are the passes that most pipelines have, and that lowering does not need.
var Tidying = pipeline.Pipeline{{Name: "canonicalize"}, {Name: "cse"}}

func passing(ctx context.Context, session *toolchain.Session, passes ...pipeline.Pass) func([][]byte) ([]Stage, error) {
	return func(inputs [][]byte) ([]Stage, error) { return runPasses(ctx, session.Toolchain, inputs, passes) }
}

func (r Route) steps(ctx context.Context, session *toolchain.Session) []step {
	steps := []step{{Lowered, "the pipeline", prepared, false, r.Passes, passing(ctx, session, r.Passes...)}}
	if r.Translates {
		steps = append(steps, step{Translated, translator, Lowered, true, nil, func(inputs [][]byte) ([]Stage, error) {
			return translate(ctx, session.Toolchain, inputs)
		}})
	}
	if r.Translates && len(r.Optimiser) > 0 {
		steps = append(steps, step{Optimised, r.Optimiser.String(), Translated, true, nil, func(inputs [][]byte) ([]Stage, error) {
			return optimise(ctx, session, inputs, r.Optimiser)
		}})
	}
	return steps
}

// Follow is Stages for one route.
func (r Route) Follow(ctx context.Context, session *toolchain.Session, programs []string, target Target) ([][]Stage, error) {
	return take(ctx, session, programs, r.steps(ctx, session), target)
}

// Stages takes programs in generic form through the toolchain, with a fixed
// number of processes if none fails. Each program's stages come in an order
// where the first that is wrong is the one to blame: lowered, translated,
// optimised, canonicalized, cse and canonicalized-lowered.
//
// A stage is left out if its input could not be made. One that only could not be
// imported has its Text and an Unsupported problem, and the next is still made.
func Stages(ctx context.Context, session *toolchain.Session, programs []string, passes pipeline.Pipeline, target Target) ([][]Stage, error) {
	return take(ctx, session, programs, append(Route{passes, true, DefaultOptimiser}.steps(ctx, session),
		step{"canonicalized", "canonicalize", prepared, false, nil, passing(ctx, session, Tidying[0])},
		step{"cse", "cse", "canonicalized", false, nil, passing(ctx, session, Tidying[1])},
		step{"canonicalized-lowered", "the pipeline", "cse", false, slices.Concat(Tidying, passes), passing(ctx, session, passes...)},
	), target)
}

func take(ctx context.Context, session *toolchain.Session, programs []string, all []step, target Target) ([][]Stage, error) {
	batch := make([][]*Stage, len(programs))
	for i, program := range programs {
		input, problem, err := parseAndPrepare(program, target)
		if err != nil {
			return nil, err
		}
		batch[i] = []*Stage{{Name: prepared, Text: input}}
		if problem != nil {
			batch[i] = []*Stage{{Name: all[0].name, Blame: all[0].blame, Problem: problem}}
		}
	}
	var ir []*Stage
	for _, s := range all {
		made, err := s.extend(batch)
		if err != nil {
			return nil, err
		}
		if s.makesIR {
			ir = append(ir, made...)
		} else {
			for _, stage := range made {
				stage.Generic = string(stage.Text)
			}
		}
	}
	// Importing comes last, so that its problems stop no step.
	if err := importIR(ctx, session.Toolchain, ir); err != nil {
		return nil, err
	}
	results := make([][]Stage, len(programs))
	for i, stages := range batch {
		for _, stage := range stages {
			if stage.Name != prepared {
				results[i] = append(results[i], *stage)
			}
		}
	}
	return results, nil
}

// extend adds a stage to each program that has the step's input, and returns those without a problem.
func (s step) extend(batch [][]*Stage) (made []*Stage, err error) {
	var owners []int
	var inputs [][]byte
	for i, stages := range batch {
		if at := slices.IndexFunc(stages, func(stage *Stage) bool { return stage.Name == s.from && stage.Problem == nil }); at >= 0 {
			owners = append(owners, i)
			inputs = append(inputs, stages[at].Text)
		}
	}
	stages, err := s.run(inputs)
	if err != nil {
		return nil, err
	}
	for i, stage := range stages {
		stage.Name = s.name
		stage.Blame = s.blame
		stage.Passes = s.passes
		batch[owners[i]] = append(batch[owners[i]], &stage)
		if stage.Problem == nil {
			made = append(made, &stage)
		}
	}
	return made, nil
}

// AfterEachPass returns a stage for each pass that is no adaptor, up to the first
// with a problem. It costs a process for each, so it is for narrowing down a finding.
func AfterEachPass(ctx context.Context, tools *toolchain.Toolchain, program string, passes pipeline.Pipeline, target Target) ([]Stage, error) {
	input, problem, err := parseAndPrepare(program, target)
	if err != nil {
		return nil, err
	} else if problem != nil {
		return []Stage{{Name: prepared, Blame: problem.Blame, Problem: problem}}, nil
	}
	var stages []Stage
	for i, pass := range passes.Leaves() {
		made, err := runPasses(ctx, tools, [][]byte{input}, passes.Prefix(i+1))
		if err != nil {
			return nil, err
		}
		stage := made[0]
		stage.Name, stage.Blame, stage.Generic = fmt.Sprintf("%d-%s", i+1, pass.Name), pass.Name, string(stage.Text)
		stages = append(stages, stage)
		if stage.Problem != nil {
			break
		}
	}
	return stages, nil
}

// Prepare returns a program in the form that the stock tools are given.
func Prepare(program string, target Target) ([]byte, error) {
	input, problem, err := parseAndPrepare(program, target)
	if problem != nil {
		return nil, errors.New(problem.Message)
	}
	return input, err
}

func parseAndPrepare(program string, target Target) ([]byte, *Problem, error) {
	module, err := mlir.Parse(program)
	if err != nil {
		return nil, nil, fmt.Errorf("internal error: a program is not in generic form: %w", err)
	}
	input, problem := prepare(module, target)
	return input, problem, nil
}

package lower

// A pipeline configuration becomes a list of steps. Each step takes one stage of every program in a batch
// to the next stage, with one process.

import (
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Config is a pipeline configuration: the passes that a program goes through, and how far it goes.
type Config struct {
	Passes     pipeline.Pipeline `json:"passes"`     // of MLIR
	Translates bool              `json:"translates"` // whether it goes on to LLVM IR
	Optimiser  pipeline.Pipeline `json:"optimiser"`  // LLVM's passes, if it translates
}

var (
	canonicalize = pipeline.Pipeline{{Name: "canonicalize"}}
	cse          = pipeline.Pipeline{{Name: "cse"}}

	// CleanupPasses are those that most pipelines have, and that lowering does not need.
	CleanupPasses = slices.Concat(canonicalize, cse)
)

// Lower returns the stages of programs in generic form. If none fails, the number of processes does not depend on
// the number of programs.
func (c Config) Lower(
	ctx context.Context, session *toolchain.Session, programs []string, target Target,
) ([]Stages, error) {
	return runSteps(ctx, session, programs, c.steps(), target)
}

// LowerWithCleanup is Lower with the cleanup stages too.
func (c Config) LowerWithCleanup(
	ctx context.Context, session *toolchain.Session, programs []string, target Target,
) ([]Stages, error) {
	return runSteps(ctx, session, programs, slices.Concat(c.steps(), c.cleanupSteps()), target)
}

// A batchTool gives each input a stage that has a Text or a Problem.
type batchTool func(ctx context.Context, session *toolchain.Session, inputs [][]byte) ([]Stage, error)

// A step makes one stage for a whole batch.
type step struct {
	from, to StageName
	run      batchTool
	makesIR  bool
	blame    string            // for Stage.Blame
	passes   pipeline.Pipeline // for Stage.Passes
}

// wholePipeline is blamed until one of its passes is.
const wholePipeline = "the pipeline"

func (c Config) steps() []step {
	steps := []step{{from: prepared, to: Lowered, run: mlirPasses(c.Passes), blame: wholePipeline, passes: c.Passes}}
	if !c.Translates {
		return steps
	}
	steps = append(steps, step{from: Lowered, to: Translated, run: translate, makesIR: true, blame: translator})
	if len(c.Optimiser) == 0 {
		return steps
	}
	return append(steps, step{
		from: Translated, to: Optimised, run: llvmPasses(c.Optimiser), makesIR: true, blame: c.Optimiser.String(),
	})
}

func (c Config) cleanupSteps() []step {
	return []step{
		{from: prepared, to: Canonicalized, run: mlirPasses(canonicalize), blame: canonicalize.String()},
		{from: Canonicalized, to: AfterCSE, run: mlirPasses(cse), blame: cse.String()},
		{
			from: AfterCSE, to: CanonicalizedLowered, run: mlirPasses(c.Passes), blame: wholePipeline,
			passes: slices.Concat(CleanupPasses, c.Passes),
		},
	}
}

func mlirPasses(passes pipeline.Pipeline) batchTool {
	return func(ctx context.Context, session *toolchain.Session, inputs [][]byte) ([]Stage, error) {
		return runPasses(ctx, session.Toolchain, inputs, passes)
	}
}

func llvmPasses(passes pipeline.Pipeline) batchTool {
	return func(ctx context.Context, session *toolchain.Session, inputs [][]byte) ([]Stage, error) {
		return optimise(ctx, session, inputs, passes)
	}
}

// progress is the stages that one program has reached so far.
type progress map[StageName]*Stage

func runSteps(
	ctx context.Context, session *toolchain.Session, programs []string, steps []step, target Target,
) ([]Stages, error) {
	batch := make([]progress, len(programs))
	for i, program := range programs {
		input, problem, err := parseAndPrepare(program, target)
		if err != nil {
			return nil, err
		}
		if problem != nil {
			batch[i] = progress{Lowered: {Name: Lowered, Blame: wholePipeline, Problem: problem}}
		} else {
			batch[i] = progress{prepared: {Name: prepared, Text: input}}
		}
	}
	var irStages []*Stage
	for _, step := range steps {
		made, err := step.advance(ctx, session, batch)
		if err != nil {
			return nil, err
		}
		if step.makesIR {
			irStages = append(irStages, made...)
			continue
		}
		for _, stage := range made {
			stage.Generic = string(stage.Text)
		}
	}
	// Importing comes last, so that its problems stop no step.
	if err := ImportIR(ctx, session.Toolchain, irStages); err != nil {
		return nil, err
	}
	results := make([]Stages, len(programs))
	for i, reached := range batch {
		for _, step := range steps {
			if stage := reached[step.to]; stage != nil {
				results[i] = append(results[i], *stage)
			}
		}
	}
	return results, nil
}

// advance adds a stage to each program that has the step's input, and returns those without a problem.
func (s step) advance(ctx context.Context, session *toolchain.Session, batch []progress) ([]*Stage, error) {
	var ready []progress
	var inputs [][]byte
	for _, reached := range batch {
		if input := reached[s.from]; input != nil && input.Problem == nil {
			ready = append(ready, reached)
			inputs = append(inputs, input.Text)
		}
	}
	stages, err := s.run(ctx, session, inputs)
	if err != nil {
		return nil, err
	}
	var made []*Stage
	for i, stage := range stages {
		stage.Name = s.to
		stage.Blame = s.blame
		stage.Passes = s.passes
		ready[i][s.to] = &stage
		if stage.Problem == nil {
			made = append(made, &stage)
		}
	}
	return made, nil
}

// AfterEachPass returns a stage for each pass that is no adaptor, up to the first
// with a problem. It costs a process for each, so it is for narrowing down a finding.
func AfterEachPass(
	ctx context.Context, tools *toolchain.Toolchain, program string, passes pipeline.Pipeline, target Target,
) (Stages, error) {
	input, problem, err := parseAndPrepare(program, target)
	if err != nil {
		return nil, err
	}
	if problem != nil {
		return Stages{{Name: prepared, Blame: problem.Blame, Problem: problem}}, nil
	}
	var stages Stages
	for i, pass := range passes.Leaves() {
		made, err := runPasses(ctx, tools, [][]byte{input}, passes.Prefix(i+1))
		if err != nil {
			return nil, err
		}
		stage := made[0]
		stage.Name = StageName(fmt.Sprintf("%d-%s", i+1, pass.Name))
		stage.Blame = pass.Name
		stage.Generic = string(stage.Text)
		stages = append(stages, stage)
		if stage.Problem != nil {
			break
		}
	}
	return stages, nil
}

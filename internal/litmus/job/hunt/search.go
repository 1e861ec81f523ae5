package hunt

// A search generates a batch of programs, and validates them under one pipeline configuration.

import (
	"context"
	"math/rand/v2"

	"github.com/irsift/irsift/internal/litmus/generate"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/mlir"
)

// searchBudget is small, since three quick programs find more than one slow one.
const searchBudget = 30_000

type searchUnit struct {
	Seeds  []uint64     `json:"seeds"`
	Config lower.Config `json:"route"`
}

// A failingCase is a correct program, and a pipeline configuration that gets it wrong.
type failingCase struct {
	Program string           `json:"program"`
	Config  validate.Config  `json:"route"`
	Failure validate.Failure `json:"failure"`
}

// A programResult is what a campaign stores of one program's validation.
type programResult struct {
	Checked      bool         `json:"checked,omitempty"`  // whether the checker found it correct
	Declined     bool         `json:"declined,omitempty"` // by a tool
	Stopped      bool         `json:"stopped,omitempty"`  // whether it did not come through the tools
	Inconclusive string       `json:"doubt,omitempty"`
	Failing      *failingCase `json:"hit,omitempty"`
}

func summarise(result *validate.Result, config validate.Config) programResult {
	summary := programResult{
		Checked:      result.SourceIsCorrect(),
		Declined:     result.Oracle != nil && result.Oracle.Declined,
		Stopped:      result.Stages.FinalIR() == nil,
		Inconclusive: result.Inconclusive,
	}
	if failure := result.Failure; failure != nil {
		summary.Failing = &failingCase{
			Program: result.Oracle.Generic, Config: config.UpTo(failure.Stage), Failure: *failure,
		}
	}
	return summary
}

// tested reports whether the program says anything about the toolchain.
func (r programResult) tested() bool { return r.Failing != nil || r.Checked && !r.Stopped }

func (t tester) search(ctx context.Context, unit searchUnit) ([]programResult, error) {
	programs, err := t.generate(ctx, unit.Seeds)
	if err != nil {
		return nil, err
	}
	config := validate.Config{Config: unit.Config}
	results, err := t.validateAll(ctx, config, programs)
	if err != nil {
		return nil, err
	}
	summaries := make([]programResult, len(results))
	for i, result := range results {
		// Running costs several times what checking does, so it is mostly for what could not be checked.
		if result.Inconclusive != "" || i == 0 {
			if err := t.CheckExecution(ctx, result); err != nil {
				return nil, err
			}
		}
		if result.Inconclusive != "" && result.Ran {
			result.Inconclusive = "the checker could not follow their LLVM IR, so they were only run"
		}
		summaries[i] = summarise(result, config)
	}
	return summaries, nil
}

// generate returns the seeds' programs, a third of them transformed. Each is checked against its
// own set of outcomes, so the transforms serve only to make shapes that the grammar lacks.
func (t tester) generate(ctx context.Context, seeds []uint64) ([][]byte, error) {
	programs := make([][]byte, len(seeds))
	for i, seed := range seeds {
		programs[i] = generate.FromSeed(seed, t.Major())
	}
	generics, err := lower.Generics(ctx, t.Toolchain, programs[:len(programs)/3])
	if err != nil {
		return nil, err
	}
	for i, generic := range generics {
		if module, invalid := mlir.Parse(generic); invalid == nil {
			transform.Apply(module, t.Major(), transform.All, 3, rand.New(rand.NewPCG(seeds[i], 1)))
			programs[i] = []byte(module.String())
		}
	}
	return programs, nil
}

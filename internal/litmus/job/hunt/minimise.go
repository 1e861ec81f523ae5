package hunt

// A failing case is minimised by delta debugging: first its passes, and then its program. A smaller one
// is taken only if it has the same symptom.

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/reduce"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/pipeline"
)

// A minimiser holds the smallest case so far.
type minimiser struct {
	tester
	failingCase
}

// minimise returns the case's defect, or nil if it does not fail again.
func (t tester) minimise(ctx context.Context, failing failingCase) (*defect, error) {
	m := &minimiser{tester: t, failingCase: failing}
	if fails, err := m.try(ctx, failing.Program, failing.Config); !fails || err != nil {
		return nil, err
	}
	steps := []func(context.Context) error{m.stopAtBlamedPass}
	toolHangs := failing.Failure.ToolFailed() && failing.Failure.Kind == validate.Hang
	if !toolHangs { // or else each try takes half a minute
		steps = append(steps, m.dropPasses, m.absorbPasses, m.shrinkProgram)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if failing.Failure.Stage == validate.Executed {
		// Reduction may have removed what the checker could not read, so check again to find the faulty stage.
		result, err := t.validateOne(ctx, m.Config, []byte(m.Program))
		if err != nil {
			return nil, err
		}
		if f := result.Failure; f != nil && f.Stage != validate.Executed {
			return t.minimise(ctx, failingCase{Program: m.Program, Config: m.Config.UpTo(f.Stage), Failure: *f})
		}
	}
	return t.describe(ctx, m.failingCase)
}

// failAlike reports for each program whether it fails as the case does.
func (m *minimiser) failAlike(ctx context.Context, config validate.Config, programs ...string) ([]bool, error) {
	texts := make([][]byte, len(programs))
	for i, program := range programs {
		texts[i] = []byte(program)
	}
	results, err := m.validateAll(ctx, config, texts)
	alike := make([]bool, len(programs))
	for i, result := range results {
		if f := result.Failure; f != nil {
			alike[i] = symptomOf(*f) == symptomOf(m.Failure) || m.Failure.BlameIsOpen() && !f.ToolFailed()
		}
	}
	return alike, err
}

// try takes the program and the configuration if they fail too.
func (m *minimiser) try(ctx context.Context, program string, config validate.Config) (bool, error) {
	alike, err := m.failAlike(ctx, config, program)
	if alike[0] {
		m.Program = program
		m.Config = config
	}
	return alike[0], err
}

// stopAtBlamedPass ends the configuration with the first pass after which the program is wrong.
func (m *minimiser) stopAtBlamedPass(ctx context.Context) (err error) {
	m.Config, err = m.BisectPasses(ctx, m.Config, func(shorter validate.Config) (bool, error) {
		alike, err := m.failAlike(ctx, shorter, m.Program)
		return alike[0], err
	})
	return err
}

// dropPasses keeps those of the last stage that the failure needs. So a configuration that translates keeps all its
// conversions, which is as well: versions of LLVM differ in which of them a program can do without.
func (m *minimiser) dropPasses(ctx context.Context) error {
	_, err := m.Config.LastPasses().Reduce(func(fewer pipeline.Pipeline) (bool, error) {
		return m.try(ctx, m.Program, m.Config.WithLastPasses(fewer))
	})
	return err
}

// absorbPasses makes the work of the optional passes before the blamed one part of the program.
// So a defect has one reproducer, whether or not some pass had to uncover it.
func (m *minimiser) absorbPasses(ctx context.Context) error {
	config := m.Config
	leaves := config.Passes.Leaves()
	isOptional := func(leaf int) bool {
		isBlamed := !config.Translates && leaf == len(leaves)-1
		return !isConversion(leaves[leaf]) && !isBlamed
	}
	absorbed := config.Passes.Keep(isOptional)
	config.Passes = config.Passes.Keep(func(leaf int) bool { return !isOptional(leaf) })
	isUnusual := func(pass pipeline.Pass) bool { return !isStandard(pass) }
	if config.Translates && !slices.ContainsFunc(config.Passes.Leaves(), isUnusual) {
		config.Passes = conversions // in their usual order
	}
	if config.Passes.String() == m.Config.Passes.String() {
		return nil
	}
	if fails, err := m.try(ctx, m.Program, config); fails || err != nil {
		return err
	}
	stages, err := m.lowerOne(ctx, lower.Config{Passes: absorbed}, m.Program)
	if err != nil {
		return err
	}
	if program := stages.Named(lower.Lowered).Generic; program != "" {
		_, err = m.try(ctx, program, config)
	}
	return err
}

func (m *minimiser) shrinkProgram(ctx context.Context) error {
	module, err := mlir.Parse(m.Program)
	if err != nil {
		return err
	}
	module, err = reduce.Program(module, func(programs []string) ([]bool, error) {
		return m.failAlike(ctx, m.Config, programs...)
	})
	if err != nil {
		return err
	}
	m.Program = module.String()
	return nil
}

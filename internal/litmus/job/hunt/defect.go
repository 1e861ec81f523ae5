package hunt

// A minimised case becomes a defect: it is validated once more as the text that the user will get,
// and is given its cause and a test.

import (
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/mlir"
)

// A defect is a small failing case, with all that its report says.
type defect struct {
	failingCase        // whose Program is as people write it, and as the stock tools take it
	Cause       cause  `json:"cause"`
	Native      string `json:"native,omitempty"` // what running it shows
	Test        string `json:"test"`
	Output      string `json:"output,omitempty"` // of the wrong stage
}

// readable returns a program as people write it, and as the stock tools take it.
func (t tester) readable(ctx context.Context, generic string) ([]byte, error) {
	target, err := t.Target(ctx)
	if err != nil {
		return nil, err
	}
	program, err := lower.Prepare(generic, target)
	if err != nil {
		return nil, err
	}
	err = lower.Prettify(ctx, t.Toolchain, &program)
	return program, err
}

// describe returns the defect of a minimised case, or nil if its readable text does not fail.
func (t tester) describe(ctx context.Context, small failingCase) (*defect, error) {
	program, err := t.readable(ctx, small.Program)
	if err != nil {
		return nil, err
	}
	result, err := t.validateOne(ctx, small.Config, program)
	if err != nil || result.Failure == nil {
		return nil, err
	}
	failure := reword(*result.Failure, small.Config.Blame(*result.Failure))
	d := &defect{
		failingCase: failingCase{Program: string(program), Config: small.Config, Failure: failure},
		Cause:       cause{Symptom: symptomOf(failure), Blame: failure.Blame},
		Output:      string(failure.Output),
	}
	if failure.ToolFailed() {
		d.Test = d.compileTest()
		return d, nil
	}
	if d.Cause.Features, err = d.features(result.Oracle.Generic); err != nil {
		return nil, err
	}
	return d, t.addTest(ctx, d, result.Oracle)
}

// sourceExcerpt is what a diagnostic quotes of the tool's input, which is not the text that its line refers to.
var sourceExcerpt = lazy.Regexp(`(?m)^.*\n *\^\n`)

// reword makes the failure speak of the reproducer, and of the one pass that is to blame.
func reword(f validate.Failure, blame string) validate.Failure {
	names := strings.NewReplacer("After "+f.Blame, "After "+blame, "<stdin>", reproducerName)
	details := sourceExcerpt().ReplaceAllString(f.Details, "")
	f.Details = strings.TrimSpace(names.Replace(details))
	f.Blame = blame
	return f
}

// features describes only the operations that the blamed step changed, since one lost
// ordering shows in many unrelated programs.
func (d *defect) features(generic string) ([]string, error) {
	source, err := mlir.Parse(generic)
	if err != nil {
		return nil, err
	}
	if d.Failure.Stage == lower.Lowered {
		output, err := mlir.Parse(d.Output)
		if err != nil {
			return nil, err
		}
		if changed := featuresOf(source, output); len(changed) > 1 { // more than anyProgram
			return changed, nil
		}
	}
	return featuresOf(source, nil), nil
}

// addTest gives a miscompilation its test: one that runs the program if that always shows it,
// and otherwise one that reads the code.
func (t tester) addTest(ctx context.Context, d *defect, exact *validate.Oracle) error {
	d.Native = "A few native runs did not show it, so this rests on the checker's reading of the code."
	d.Test = d.codeTest()
	for _, config := range runnableConfigs(d.Config.Config) {
		stages, err := t.lowerOne(ctx, config, exact.Generic)
		if err != nil {
			return err
		}
		ir := stages.FinalIR()
		if ir == nil {
			continue
		}
		ran, err := t.RunBriefly(ctx, ir, exact)
		if err != nil {
			return err
		}
		if ran.IsWrong() {
			d.Native = ran.Describe()
		}
		if ran.IsAlwaysWrong() {
			d.Test, err = t.runTest(d, config, ran, exact.Generic)
			return err
		}
	}
	return nil
}

// runnableConfigs returns ways to continue a configuration up to LLVM IR.
func runnableConfigs(config lower.Config) []lower.Config {
	if !config.Translates {
		config = lower.Config{Passes: slices.Concat(config.Passes, conversions), Translates: true}
	}
	if len(config.Optimiser) > 0 {
		return []lower.Config{config}
	}
	optimised := config // undefined behaviour often takes the optimiser to show
	optimised.Optimiser = lower.DefaultOptimiser
	return []lower.Config{config, optimised}
}

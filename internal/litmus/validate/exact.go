package validate

// The exact check enumerates the executions of each stage, and looks for one that the source cannot match.

import (
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/semantics"
	"github.com/irsift/irsift/internal/mlir"
)

// An Oracle knows what one source may do, and compares its stages and its native outcomes with that.
type Oracle struct {
	Source
	Allowed Set
	// Unchecked says why any stage could not be compared in full.
	Unchecked []string
	// Declined is set if that was because a tool does not support the program.
	Declined bool

	lenient *Set            // lazily initialised
	passed  map[string]bool // the texts of stages
}

// NewOracle works out what the source may do.
func NewOracle(ctx context.Context, source Source) (*Oracle, error) {
	module, err := mlir.Parse(source.Generic)
	if err != nil {
		return nil, err
	}
	source.Teams = semantics.TeamsFor(module) // once lowered, a program no longer shows its sections
	allowed, err := source.Outcomes(ctx, checker.RC11)
	if err != nil {
		return nil, err
	}
	return &Oracle{Source: source, Allowed: allowed, passed: map[string]bool{}}, nil
}

// oracleForTeam returns the oracle for native runs under a team of that size, given the source's usual set.
func (s Source) oracleForTeam(ctx context.Context, allowed Set, size int) (*Oracle, error) {
	o := &Oracle{Source: s, Allowed: allowed}
	o.Teams = []int{size}
	if allowed.Teams == nil || slices.Contains(allowed.Teams, size) {
		return o, nil
	}
	// The cost grows steeply with the team. If its own set is out of reach, what smaller ones allow passes.
	const budget = 100_000
	o.Budget = budget
	own, err := o.Outcomes(ctx, checker.RC11)
	if own.Reason() == "" {
		o.Allowed = own
	}
	return o, err
}

// FirstFailure returns the failure of the first stage that is wrong, or that a tool failed to make, or nil.
func (o *Oracle) FirstFailure(ctx context.Context, stages lower.Stages) (*Failure, error) {
	for _, stage := range stages {
		problem, err := o.checkStage(ctx, stage)
		if err != nil {
			return nil, err
		}
		if problem != nil {
			return &Failure{Problem: *problem, Stage: stage.Name, Output: stage.Text}, nil
		}
	}
	return nil, nil
}

func (o *Oracle) checkStage(ctx context.Context, stage lower.Stage) (*lower.Problem, error) {
	switch {
	case stage.Problem.IsUnsupported():
		o.Declined = true
		o.leaveUnchecked(stage, stage.Problem.Blame+" declines it: "+stage.Problem.Message)
		return nil, nil
	case stage.Problem != nil:
		return stage.Problem, nil
	case o.Allowed.Reason() != "" || o.passed[stage.Generic]:
		return nil, nil
	}
	problem, err := o.compare(ctx, stage)
	o.passed[stage.Generic] = problem == nil
	return problem, err
}

func (o *Oracle) leaveUnchecked(stage lower.Stage, reason string) {
	o.Unchecked = append(o.Unchecked, fmt.Sprintf("the stage %q: %s", stage.Name, reason))
}

// compare returns what the stage can do and its source cannot, or nil.
func (o *Oracle) compare(ctx context.Context, stage lower.Stage) (*lower.Problem, error) {
	module, err := o.compile(stage.Generic)
	if err != nil {
		return nil, err
	}
	options := checker.Options{Model: checker.RC11, Budget: o.Budget, UnusedReads: true}
	result, err := checker.Check(ctx, module.Start(), options)
	if err != nil {
		return nil, err
	}
	if result.Flaw != nil {
		return addedFlaw(stage.Blame, Set{Result: result}), nil
	}
	if result.Incomplete != "" {
		o.leaveUnchecked(stage, result.Incomplete)
	}
	for _, outcome := range result.Outcomes {
		forbidden, inconclusive, err := o.forbids(ctx, outcome)
		switch {
		case err != nil:
			return nil, err
		case inconclusive != "":
			o.leaveUnchecked(stage, inconclusive)
			return nil, nil
		case forbidden:
			options.Explain = true
			explained, err := checker.Check(ctx, module.Start(), options)
			return o.addedOutcome(stage.Blame, outcome, explained.Witness(outcome)), err
		}
	}
	return nil, nil
}

var kindOfFlaw = map[checker.FlawKind]string{
	checker.DataRace:           Race,
	checker.UndefinedBehaviour: Forbidden,
	checker.Deadlock:           Hang,
}

func addedFlaw(blame string, got Set) *lower.Problem {
	return &lower.Problem{
		Kind:        kindOfFlaw[got.Flaw.Kind],
		Blame:       blame,
		Message:     "adds " + string(got.Flaw.Kind),
		Details:     fmt.Sprintf("After %s %s.\nThe source has none.\n\n%s", blame, got.Reason(), got.Flaw.Witness),
		FromChecker: true,
		Witness:     got.Flaw.Witness,
	}
}

func (o *Oracle) addedOutcome(blame string, outcome oracle.Outcome, witness checker.Execution) *lower.Problem {
	execution := fmt.Sprintf("the program gives %v.", o.Allowed.describe(outcome))
	if witness != nil { // which leaves out what only one thread sees
		execution = fmt.Sprintf("this execution gives %v:\n\n%s", o.Allowed.describe(outcome), witness)
	}
	return &lower.Problem{
		Kind:        Forbidden,
		Blame:       blame,
		Message:     addsOutcome(outcome),
		Details:     fmt.Sprintf("%s\nAfter %s, %s", o.Allowed, blame, execution),
		FromChecker: true,
		Witness:     witness,
		Outcome:     outcome,
		Allowed:     o.Allowed.Outcomes,
	}
}

func addsOutcome(outcome oracle.Outcome) string { return "adds the outcome " + outcome.String() }

// forbids reports whether no correct toolchain can give the outcome, or why the checker cannot tell.
// One that needs load buffering is not in the source's set, and yet LLVM and Arm allow it.
func (o *Oracle) forbids(ctx context.Context, outcome []int64) (forbidden bool, inconclusive string, err error) {
	if o.Allowed.Has(outcome) {
		return false, "", nil
	}
	if o.lenient == nil {
		set, err := o.Outcomes(ctx, checker.RC11WithLoadBuffering)
		if err != nil {
			return false, "", err
		}
		o.lenient = &set
	}
	if o.lenient.Has(outcome) {
		return false, "", nil
	}
	return o.lenient.Reason() == "", o.lenient.Reason(), nil
}

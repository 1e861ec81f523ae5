package validate

// The checker stops at LLVM IR. What code generation and libomp get wrong shows only when the program runs.

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/worker"
)

// Compile generates machine code. If that fails through the program, the problem has the given blame.
func (v *Validator) Compile(ctx context.Context, ir []byte, blame string) (native.MachineCode, *lower.Problem, error) {
	code, err := native.Compile(ctx, v.Session, ir)
	if problem := native.Problem(blame, err); problem != nil {
		return code, problem, nil
	}
	return code, nil, err
}

// Execute runs a batch, and returns the outcomes of each of native.Variants.
// If the program does not finish, the problem has the given blame.
func (v *Validator) Execute(
	ctx context.Context, batch native.Batch, blame string,
) (variants []oracle.Histogram, problem *lower.Problem, err error) {
	if v.runtime == nil {
		if v.runtime, err = native.BuildRuntime(ctx, v.Host); err != nil {
			return nil, nil, err
		}
	}
	variants, err = native.Run(ctx, v.Session, v.runtime, batch)
	if problem := native.Problem(blame, err); problem != nil {
		return nil, problem, nil
	}
	return variants, nil, err
}

// IsStall reports whether a program hung only because its team has fewer threads than it needs. A section
// may rightly wait for ever on one that such a team would run later.
func IsStall(problem *lower.Problem, team, needed int) bool {
	return problem != nil && problem.Kind == string(worker.Hang) && team < needed
}

// A NativeResult is what native runs under one size of team showed, against the source's set.
type NativeResult struct {
	Team       int
	Allowed    Set
	Executions int
	Forbidden  oracle.Histogram
	// Problem is what kept the runs from finishing.
	Problem *lower.Problem
	// Inconclusive says why some outcomes could not be checked.
	Inconclusive string
}

// IsWrong reports whether any execution went wrong.
func (n NativeResult) IsWrong() bool {
	return len(n.Forbidden) > 0 || n.Problem != nil && !n.Problem.IsUnsupported()
}

// IsAlwaysWrong reports whether every execution went wrong.
func (n NativeResult) IsAlwaysWrong() bool { return n.IsWrong() && n.Forbidden.Total() == n.Executions }

// Describe says what went wrong, of a result that IsWrong.
func (n NativeResult) Describe() string {
	if n.Problem != nil {
		return fmt.Sprintf("With a team of %d, the program %s.", n.Team, n.Problem.Message)
	}
	first := n.Forbidden[0]
	return fmt.Sprintf("With a team of %d, the program gave %v in %d of %d executions.",
		n.Team, first.Outcome, first.Count, n.Executions)
}

// CheckOutcomes compares what a team of that size gave with what the source allows it.
func (s Source) CheckOutcomes(ctx context.Context, allowed Set, team int, seen oracle.Histogram) (NativeResult, error) {
	exact, err := s.oracleForTeam(ctx, allowed, team)
	if err != nil {
		return NativeResult{}, err
	}
	result := NativeResult{Team: team, Allowed: exact.Allowed, Executions: seen.Total()}
	for _, count := range seen {
		forbidden, inconclusive, err := exact.forbids(ctx, count.Outcome)
		if inconclusive != "" || err != nil {
			result.Inconclusive = inconclusive
			return result, err
		}
		if forbidden {
			result.Forbidden = append(result.Forbidden, count)
		}
	}
	return result, nil
}

const (
	briefExecutions = 4 // of each variant
	briefTimeout    = 3 * time.Second
)

// RunBriefly runs the IR under small teams, up to the first that goes wrong. It is for wrong
// values, which show at once. It does not have the cores to itself, so it may miss a weak outcome.
func (v *Validator) RunBriefly(ctx context.Context, ir []byte, exact *Oracle) (result NativeResult, err error) {
	code, uncompiled, err := v.Compile(ctx, ir, afterIR)
	if err != nil {
		return result, err
	}
	largest := slices.Max(exact.Teams)
	for _, team := range []int{2, largest} {
		var variants []oracle.Histogram
		problem := uncompiled
		if problem == nil {
			executions := briefExecutions * len(native.Variants)
			batch := native.Batch{Code: code, Team: team, Executions: executions, Timeout: briefTimeout}
			if variants, problem, err = v.Execute(ctx, batch, afterIR); err != nil {
				return result, err
			}
			if IsStall(problem, team, largest) {
				continue
			}
		}
		var seen oracle.Tally
		for _, counts := range variants {
			seen.Merge(counts)
		}
		result, err = exact.CheckOutcomes(ctx, exact.Allowed, team, seen.Histogram())
		result.Problem = problem
		if err != nil || problem != nil || result.IsWrong() || result.Inconclusive != "" {
			break
		}
	}
	return result, err
}

// CheckExecution adds the stage Executed to a result that has no failure yet.
func (v *Validator) CheckExecution(ctx context.Context, r *Result) error {
	ir := r.Stages.FinalIR()
	if r.Failure != nil || !r.SourceIsCorrect() || ir == nil {
		return nil
	}
	ran, err := v.RunBriefly(ctx, ir, r.Oracle)
	switch {
	case err != nil:
		return err
	case ran.IsWrong():
		r.Failure = &Failure{Problem: ran.asProblem(), Stage: Executed, Output: ir}
		if r.Inconclusive != "" { // so the checker could not clear the translation
			r.Failure.Blame = "mlir-translate" + orLater
			r.Inconclusive = ""
		}
	case ran.Problem != nil:
		r.Inconclusive = "it could not be run: " + ran.Problem.Message
	case ran.Inconclusive != "":
		r.Inconclusive = "its native runs could not be checked: " + ran.Inconclusive
	default:
		r.Ran = true
	}
	return nil
}

func (n NativeResult) asProblem() lower.Problem {
	if n.Problem != nil {
		return *n.Problem
	}
	return lower.Problem{
		Kind:    Forbidden,
		Blame:   afterIR,
		Message: addsOutcome(n.Forbidden[0].Outcome),
		Details: n.Allowed.String() + "\n" + n.Describe(),
	}
}

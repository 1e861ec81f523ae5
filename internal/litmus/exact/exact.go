// Package exact judges a toolchain by the checker: no stage of lowering may give a
// correct program an outcome, a race or a deadlock that its source does not have.
package exact

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/semantics"
	"github.com/irsift/irsift/internal/mlir"
)

// The kinds of finding, besides those of package lower.
const (
	Forbidden = "forbidden-outcome"
	Race      = "data-race"
	Hang      = "hang"
)

// A Source is a program as its author wrote it.
type Source struct {
	Generic string
	Text    []byte // that its locations refer to, for the names of its cells
	Major   int    // of the LLVM that printed it
	Teams   []int  // the sizes to try; by default small ones
	Budget  int
}

var definition = regexp.MustCompile(`^\s*(%[\w$.-]+)\s*=`)

func (s Source) compile(generic string) (*semantics.Module, error) {
	module, err := mlir.Parse(generic)
	if err != nil {
		return nil, fmt.Errorf("the checker cannot read a module: %w", err)
	}
	if s.Teams == nil {
		s.Teams = semantics.TeamsFor(module)
	}
	return semantics.Compile(module, semantics.Options{Major: s.Major, Teams: s.Teams, Names: func(line int) string {
		if match := definition.FindStringSubmatch(s.line(line)); match != nil {
			return match[1]
		}
		return ""
	}}), nil
}

func (s Source) line(number int) string {
	if lines := strings.Split(string(s.Text), "\n"); number > 0 && number <= len(lines) {
		return lines[number-1]
	}
	return ""
}

// A Set is what a source may do.
type Set struct {
	checker.Result
	// Teams has the sizes that were tried, if the outcomes depend on them.
	Teams []int `json:"teams,omitempty"`
}

// Reason returns why the set is no judge of anything, or "".
func (s Set) Reason() string {
	if s.Flaw != nil {
		return fmt.Sprintf("it has %s: %s", s.Flaw.Kind, s.Flaw.Reason)
	}
	return s.Incomplete
}

// Outcomes returns the source's set under the model.
func (s Source) Outcomes(ctx context.Context, model *checker.Model) (Set, error) {
	program, err := s.compile(s.Generic)
	if err != nil {
		return Set{}, err
	}
	var set Set
	// In LLVM IR a read that races is no flaw, and only gives an undefined value.
	options := checker.Options{Model: model, Budget: s.Budget, UnusedReads: program.IsLLVMIR}
	set.Result, err = checker.Check(ctx, program.Start(), options)
	if program.DependsOnTeam {
		set.Teams = program.Teams
	}
	if program.FreezesPoison && set.Reason() == "" {
		set.Incomplete = "it freezes a value that is uninitialised or poison, which may then be any"
	}
	return set, err
}

// A Judge compares the stages of one program with its source.
type Judge struct {
	Source
	Allowed Set
	// Unchecked says why any stage could not be compared in full.
	Unchecked []string
	// Declined is set if that was because a tool does not support the program.
	Declined bool

	lenient *Set
	passed  map[string]bool // the texts of stages
}

// NewJudge works out what the source may do.
func NewJudge(ctx context.Context, s Source) (*Judge, error) {
	module, err := mlir.Parse(s.Generic)
	if err != nil {
		return nil, err
	}
	s.Teams = semantics.TeamsFor(module) // once lowered, a program no longer shows its sections
	j := &Judge{Source: s, passed: map[string]bool{}}
	j.Allowed, err = s.Outcomes(ctx, checker.RC11)
	return j, err
}

// FirstWrong returns the first stage that is wrong, with the Problem that says how, or nil.
func (j *Judge) FirstWrong(ctx context.Context, stages []lower.Stage) (*lower.Stage, error) {
	for _, stage := range stages {
		var err error
		switch {
		case stage.Problem != nil && stage.Problem.Kind == lower.Unsupported:
			j.Declined = true
			j.leaveUnchecked(stage, stage.Problem.Blame+" declines it: "+stage.Problem.Message)
			continue
		case stage.Problem == nil && j.Allowed.Reason() == "" && !j.passed[stage.Generic]:
			stage.Problem, err = j.compare(ctx, stage)
			j.passed[stage.Generic] = stage.Problem == nil
		}
		if err != nil || stage.Problem != nil {
			return &stage, err
		}
	}
	return nil, nil
}

func (j *Judge) leaveUnchecked(stage lower.Stage, reason string) {
	j.Unchecked = append(j.Unchecked, fmt.Sprintf("the stage %q: %s", stage.Name, reason))
}

func (j *Judge) compare(ctx context.Context, stage lower.Stage) (*lower.Problem, error) {
	program, err := j.compile(stage.Generic)
	if err != nil {
		return nil, err
	}
	options := checker.Options{Model: checker.RC11, Budget: j.Budget, UnusedReads: true}
	var got Set
	if got.Result, err = checker.Check(ctx, program.Start(), options); err != nil {
		return nil, err
	}
	if flaw := got.Flaw; flaw != nil {
		kind := map[checker.FlawKind]string{checker.DataRace: Race, checker.UndefinedBehaviour: Forbidden, checker.Deadlock: Hang}[flaw.Kind]
		return &lower.Problem{
			Kind: kind, Blame: stage.Blame, Message: "adds " + string(flaw.Kind), Judged: true, Witness: flaw.Witness,
			Details: fmt.Sprintf("After %s %s.\nThe source has none.\n\n%s", stage.Blame, got.Reason(), flaw.Witness),
		}, nil
	}
	if got.Incomplete != "" {
		j.leaveUnchecked(stage, got.Incomplete)
	}
	for _, outcome := range got.Outcomes {
		forbidden, doubt, err := j.Forbids(ctx, outcome)
		if doubt != "" {
			j.leaveUnchecked(stage, doubt)
		}
		if err != nil || doubt != "" {
			return nil, err
		} else if !forbidden {
			continue
		}
		options.Explain = true
		explained, err := checker.Check(ctx, program.Start(), options)
		execution := fmt.Sprintf("the program gives %v.", oracle.Outcome(outcome))
		witness := explained.Witness(outcome)
		if witness != nil { // which leaves out what only one thread sees
			execution = fmt.Sprintf("this execution gives %v:\n\n%s", oracle.Outcome(outcome), witness)
		}
		return &lower.Problem{
			Kind: Forbidden, Blame: stage.Blame, Message: fmt.Sprint("adds the outcome ", oracle.Outcome(outcome)), Judged: true,
			Details: fmt.Sprintf("%s\nAfter %s, %s", j.Allowed, stage.Blame, execution), Witness: witness, Outcome: outcome, Allowed: j.Allowed.Outcomes,
		}, err
	}
	return nil, nil
}

// Forbids reports whether no correct toolchain can give the outcome, or why that is in doubt.
// One that needs load buffering is not in the source's set, and yet LLVM and Arm allow it.
func (j *Judge) Forbids(ctx context.Context, outcome []int64) (forbidden bool, doubt string, err error) {
	if j.Allowed.Has(outcome) {
		return false, "", nil
	}
	if j.lenient == nil {
		set, err := j.Outcomes(ctx, checker.Lenient)
		if err != nil {
			return false, "", err
		}
		j.lenient = &set
	}
	if j.lenient.Has(outcome) {
		return false, "", nil
	}
	return j.lenient.Reason() == "", j.lenient.Reason(), nil
}

// Sift returns the counts of the outcomes that the judge forbids. A doubt says why it could not judge the rest.
func (j *Judge) Sift(ctx context.Context, counts oracle.Histogram) (wrong oracle.Histogram, doubt string, err error) {
	for _, c := range counts {
		forbidden, doubt, err := j.Forbids(ctx, c.Outcome)
		if doubt != "" || err != nil {
			return wrong, doubt, err
		} else if forbidden {
			wrong = append(wrong, c)
		}
	}
	return wrong, "", nil
}

// ForTeam returns the judge of native runs under a team of that size.
func (s Source) ForTeam(ctx context.Context, allowed Set, size int) (*Judge, error) {
	j := &Judge{Source: s, Allowed: allowed}
	j.Teams = []int{size}
	if allowed.Teams == nil || slices.Contains(allowed.Teams, size) {
		return j, nil
	}
	// The cost grows steeply with the team. If its own set is out of reach, what smaller ones allow passes.
	const budget = 100_000
	j.Budget = budget
	own, err := j.Outcomes(ctx, checker.RC11)
	if own.Reason() == "" {
		j.Allowed = own
	}
	return j, err
}

func (s Set) String() string {
	const most = 16
	var shown []string
	for _, outcome := range s.Outcomes[:min(most, len(s.Outcomes))] {
		shown = append(shown, oracle.Outcome(outcome).String())
	}
	if len(s.Outcomes) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(s.Outcomes)-most))
	}
	return "The source allows " + strings.Join(shown, ", ") + "."
}

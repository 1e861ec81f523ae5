package validate

// The reference for every stage is the set of outcomes that the checker finds for the source.

import (
	"context"
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/semantics"
	"github.com/irsift/irsift/internal/mlir"
)

// A Source is a program as a front end gave it.
type Source struct {
	Generic string // MLIR in generic form
	Text    []byte // that its locations refer to, for the names of its variables
	Major   int    // of the LLVM that printed it
	Teams   []int  // the sizes to try; by default small ones
	Budget  int    // the checker's steps; by default checker.DefaultBudget
	// IsProgram is set for a stage of a whole program, whose outcome is what it prints and its exit status.
	IsProgram bool
}

// Outcomes returns the source's set under the model.
func (s Source) Outcomes(ctx context.Context, model *checker.Model) (Set, error) {
	module, err := s.compile(s.Generic)
	if err != nil {
		return Set{}, err
	}
	set := Set{isOfProgram: s.IsProgram}
	// In LLVM IR a read that races is no flaw, and only gives an undefined value.
	options := checker.Options{Model: model, Budget: s.Budget, UnusedReads: module.IsLLVMIR}
	set.Result, err = checker.Check(ctx, module.Start(), options)
	if module.DependsOnTeam {
		set.Teams = module.Teams
	}
	if module.FreezesPoison && set.Reason() == "" {
		set.Incomplete = "it freezes a value that is uninitialised or poison, which may then be any"
	}
	return set, err
}

// compile makes the source, or one of its stages, ready for the checker.
func (s Source) compile(generic string) (*semantics.Module, error) {
	module, err := mlir.Parse(generic)
	if err != nil {
		return nil, fmt.Errorf("the checker cannot read a module: %w", err)
	}
	options := semantics.Options{Major: s.Major, Teams: s.Teams, Names: s.valueDefinedOn, IsProgram: s.IsProgram}
	if options.Teams == nil {
		options.Teams = semantics.TeamsFor(module)
	}
	return semantics.Compile(module, options), nil
}

var definition = lazy.Regexp(`^\s*(%[\w$.-]+)\s*=`)

// valueDefinedOn returns the name of the value that a line of the text defines, or "".
func (s Source) valueDefinedOn(line int) string {
	lines := strings.Split(string(s.Text), "\n")
	if line < 1 || line > len(lines) {
		return ""
	}
	if match := definition().FindStringSubmatch(lines[line-1]); match != nil {
		return match[1]
	}
	return ""
}

// A Set is what a source may do.
type Set struct {
	checker.Result
	// Teams has the sizes that were tried, if the outcomes depend on them.
	Teams []int `json:"teams,omitempty"`

	isOfProgram bool
}

func (s Set) describe(outcome []int64) string {
	if s.isOfProgram {
		return "(it " + EndingOf(outcome).String() + ")"
	}
	return oracle.Outcome(outcome).String()
}

// Reason returns why the set cannot serve as an oracle, or "".
func (s Set) Reason() string {
	if s.Flaw != nil {
		return fmt.Sprintf("it has %s: %s", s.Flaw.Kind, s.Flaw.Reason)
	}
	return s.Incomplete
}

func (s Set) String() string {
	const most = 16
	var shown []string
	for _, outcome := range s.Outcomes[:min(most, len(s.Outcomes))] {
		shown = append(shown, s.describe(outcome))
	}
	if len(s.Outcomes) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(s.Outcomes)-most))
	}
	return "The source allows " + strings.Join(shown, ", ") + "."
}

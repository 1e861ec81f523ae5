package litmus

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/worker"
)

// problemIssue judges a run that a tool or the program itself cut short.
func problemIssue(run *run, result comparison) oracle.Issue {
	p := result.Problem
	issue := oracle.Issue{Status: oracle.Fail}
	switch {
	case p.Kind == lower.InvalidIR:
		issue.Reason = fmt.Sprintf("%s makes invalid IR of the %s program: %s", p.Blame, result.Side, p.Message)
	case p.Blame == executionStage:
		issue.Reason = fmt.Sprintf("the %s program %s", result.Side, p.Message)
	default:
		issue.Reason = fmt.Sprintf("%s %s on the %s program", p.Blame, p.Message, result.Side)
	}
	// Weaker ordering may allow an execution that goes astray, and a program may
	// well need much memory.
	weakened := p.Blame == executionStage && result.Side == oracle.Transformed && run.relation == transform.Superset
	if weakened || p.Kind == string(worker.OutOfMemory) {
		issue.Status = oracle.Warn
	}
	return issue
}

// report describes a run that did not end well.
func (r *recorder) report(run *run, result comparison, info runInfo) campaign.Report {
	name := filepath.Base(info.File)
	issue := info.Issues[slices.IndexFunc(info.Issues, func(i oracle.Issue) bool { return i.Status == info.Verdict })]
	report := campaign.Report{
		Kind: oracle.Mismatch, Title: name + ": " + issue.Reason, Blame: executionStage,
		Cause: []string{name, issue.Outcome.String()}, Warning: info.Verdict == oracle.Warn,
	}
	var details strings.Builder
	if len(run.applied) > 0 && result.Side != oracle.Source {
		fmt.Fprintf(&details, "The transformed program differs from %s in:\n%s\n", name, describe(run.applied))
	}
	if p := result.Problem; p != nil {
		report.Kind, report.Blame = p.Kind, p.Blame
		// A verifier's complaint identifies a defect in any program. A signal does not.
		if report.Cause = []string{p.Blame, p.Message}; p.Kind != lower.InvalidIR {
			report.Cause = append(report.Cause, name)
		}
		fmt.Fprintf(&details, "%s\n\n", strings.TrimSpace(strings.ReplaceAll(p.Details, "<stdin>", "source.mlir")))
	}
	if report.Blame == executionStage {
		details.WriteString("A data race, a deadlock or undefined behaviour in the source can also be the cause.\n\n")
	}
	command := []string{"irsift", "litmus", "run", "source.mlir", "--llvm", r.c.Host.Prefix, "--seed", fmt.Sprint(run.seed)}
	for _, flag := range r.job.flags() {
		if r.job.Given(strings.TrimPrefix(flag.Name, "--")) {
			command = append(command, flag.Name, flag.Value)
		}
	}
	report.Details = details.String() + "To reproduce, in this folder:\n  " + shell.Join(command...)
	return report
}

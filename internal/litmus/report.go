package litmus

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/exact"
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
		issue.Reason = fmt.Sprintf("%s makes invalid IR of the %s program: %s", p.Blame, result.Side, p.Complaint())
	case result.Exact:
		issue.Reason = fmt.Sprintf("%s %s to the %s program", p.Blame, p.Message, result.Side)
	case p.Blame == executionStage:
		issue.Reason = fmt.Sprintf("the %s program %s", result.Side, p.Message)
	default:
		issue.Reason = fmt.Sprintf("%s %s on the %s program", p.Blame, p.Message, result.Side)
	}
	// Weaker ordering may allow an execution that goes astray, unless the checker has seen that none does.
	// And a program may well need much memory.
	weakened := p.Blame == executionStage && result.Side == oracle.Transformed && run.Relation == transform.Superset
	if weakened && run.doubt() != "" || p.Kind == string(worker.OutOfMemory) {
		issue.Status = oracle.Warn
	}
	return issue
}

// report describes a run that did not end well.
func (r *recorder) report(run *run, result comparison, info runInfo) campaign.Report {
	name := run.program.Name
	issue := info.Issues[slices.IndexFunc(info.Issues, func(i oracle.Issue) bool { return i.Status == info.Verdict })]
	report := campaign.Report{
		Kind: oracle.Mismatch, Title: name + ": " + issue.Reason, Blame: executionStage,
		Cause: []string{name, issue.Outcome.String()}, Warning: info.Verdict == oracle.Warn,
		Location: campaign.Location{File: info.File}, Section: func() []byte { return r.exhibit(run, result, info) },
	}
	if result.Exact {
		report.Kind = exact.Forbidden
	}
	var details strings.Builder
	if len(run.Applied) > 0 && result.Side != oracle.Source {
		report.Location.Line = run.Applied[0].Line
		fmt.Fprintf(&details, "The transformed program differs from %s in:\n%s\n", name, describe(run.Applied))
	}
	if p := result.Problem; p != nil {
		report.Kind = p.Kind
		report.Blame = p.Blame
		// A verifier's complaint identifies a defect in any program. A signal does not.
		// Which outcome is added first depends on the transforms.
		report.Cause = []string{p.Blame, p.Complaint()}
		if result.Exact {
			report.Cause = []string{p.Blame, name}
		} else if p.Kind != lower.InvalidIR {
			report.Cause = append(report.Cause, name)
		}
		fmt.Fprintf(&details, "%s\n\n", strings.TrimSpace(strings.ReplaceAll(p.Details, "<stdin>", "source.mlir")))
	}
	if p := result.Problem; p != nil && result.Exact {
		fmt.Fprintf(&details, "wrong_stage.txt has the program after %s.\n\n", p.Blame)
	} else if result.Exact {
		fmt.Fprintf(&details, "%s\nNo stage adds the outcome, so the cause is in code generation or in libomp.\n\n", run.builds[oracle.Source].Allowed)
	} else if report.Blame == executionStage && run.doubt() != "" {
		details.WriteString("A data race, a deadlock or undefined behaviour in the source can also be the cause.\n\n")
	}
	command := []string{"irsift", "litmus", "run", "source.mlir", "--llvm", r.c.Host.Prefix, "--seed", fmt.Sprint(run.seed)}
	for _, flag := range r.job.flags() {
		if r.job.Given(strings.TrimPrefix(flag.Name, "--")) {
			command = append(command, flag.Name, flag.Value)
		}
	}
	report.Details, report.Replay = details.String(), shell.Join(command...)
	return report
}

func describe(applied []transform.Application) string {
	var lines strings.Builder
	for _, a := range applied {
		fmt.Fprintf(&lines, "  line %d: %s (%s)\n", a.Line, a.Change, a.Name)
	}
	return lines.String()
}

package run

// The findings of a run that did not end well: their ids, their words, and the command that repeats them.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/shell"
)

// problemIssue returns the issue of a run that a tool, the checker or the program itself cut short.
func (r *run) problemIssue(result comparison) oracle.Issue {
	p := result.Problem
	issue := oracle.Issue{Status: oracle.Fail}
	switch {
	case p.Kind == lower.InvalidIR:
		issue.Reason = fmt.Sprintf("%s makes invalid IR of the %s program: %s", p.Blame, result.Side, p.Complaint())
	case result.Exact:
		issue.Reason = fmt.Sprintf("%s %s to the %s program", p.Blame, p.Message, result.Side)
	case p.Blame == executionBlame:
		issue.Reason = fmt.Sprintf("the %s program %s", result.Side, p.Message)
	default:
		issue.Reason = fmt.Sprintf("%s %s on the %s program", p.Blame, p.Message, result.Side)
	}
	// Weaker ordering may allow an execution that goes astray, unless the checker has seen that none does.
	// And a program may well need much memory.
	weakened := p.Blame == executionBlame && result.Side == oracle.Transformed && r.Relation == transform.Superset
	if weakened && r.whyNotExact() != "" || p.IsOutOfMemory() {
		issue.Status = oracle.Warn
	}
	return issue
}

// reportFindings reports the run's result, and any failure on its other side. With one cause they are one finding.
func (rec *recorder) reportFindings(r *run, result comparison, info runInfo, evidence []campaign.File) error {
	if err := rec.c.Report(rec.finding(r, result, info, evidence)); err != nil {
		return err
	}
	for _, failure := range r.otherFailures(result) {
		wrong, err := rec.c.Blobs().Get(r.builds[failure.Side].Wrong)
		if err != nil {
			return err
		}
		isWrongStage := func(f campaign.File) bool { return f.Name == wrongStageName }
		ownEvidence := slices.DeleteFunc(slices.Clone(evidence), isWrongStage)
		ownEvidence = append(ownEvidence, campaign.File{Name: wrongStageName, Content: wrong})
		info.Issues = []oracle.Issue{r.problemIssue(failure)}
		info.Verdict = oracle.Verdict(info.Issues)
		if err := rec.c.Report(rec.finding(r, failure, info, ownEvidence)); err != nil {
			return err
		}
	}
	return nil
}

func (rec *recorder) finding(r *run, result comparison, info runInfo, evidence []campaign.File) campaign.Report {
	name := r.program.Name
	worst := slices.IndexFunc(info.Issues, func(issue oracle.Issue) bool { return issue.Status == info.Verdict })
	issue := info.Issues[worst]
	report := campaign.Report{
		Kind:     oracle.Mismatch,
		Title:    name + ": " + issue.Reason,
		Blame:    executionBlame,
		Cause:    []string{name, issue.Outcome.String()},
		Warning:  info.Verdict == oracle.Warn,
		Location: campaign.Location{File: info.File},
		Details:  r.details(result),
		Replay:   rec.command(r),
		Files:    evidence,
		Section:  func() []byte { return rec.section(r, result, info) },
	}
	if r.showsChanges(result) {
		report.Location.Line = r.Applied[0].Line
	}
	switch {
	case result.Problem != nil:
		report.Kind = result.Problem.Kind
		report.Blame = result.Problem.Blame
		report.Cause = problemCause(result, name)
	case result.Exact:
		report.Kind = validate.Forbidden
	}
	return report
}

// problemCause returns what goes into the id of the finding for a problem with the named program.
func problemCause(result comparison, name string) []string {
	p := result.Problem
	switch {
	case result.Exact: // which outcome is added first depends on the transforms
		return []string{p.Blame, name}
	case p.Kind == lower.InvalidIR: // a verifier's complaint identifies a defect in any program
		return []string{p.Blame, p.Complaint()}
	}
	return []string{p.Blame, p.Complaint(), name} // a signal does not
}

// showsChanges reports whether the transforms may have to do with the result.
func (r *run) showsChanges(result comparison) bool {
	return len(r.Applied) > 0 && result.Side != oracle.Source
}

func (r *run) details(result comparison) string {
	var details strings.Builder
	if r.showsChanges(result) {
		fmt.Fprintf(&details, "The transformed program differs from %s in:\n", r.program.Name)
		for _, a := range r.Applied {
			fmt.Fprintf(&details, "  line %d: %s (%s)\n", a.Line, a.Change, a.Name)
		}
		details.WriteString("\n")
	}
	p := result.Problem
	if p != nil {
		diagnostics := strings.ReplaceAll(p.Details, "<stdin>", sourceName)
		fmt.Fprintf(&details, "%s\n\n", strings.TrimSpace(diagnostics))
	}
	showedNatively := p == nil || p.Blame == executionBlame
	switch {
	case result.Exact && p != nil:
		fmt.Fprintf(&details, "%s has the program after %s.\n\n", wrongStageName, p.Blame)
	case result.Exact:
		fmt.Fprintf(&details, "%s\nNo stage adds the outcome, so the cause is in code generation or in libomp.\n\n",
			r.builds[oracle.Source].Allowed)
	case showedNatively && r.whyNotExact() != "":
		details.WriteString("A data race, a deadlock or undefined behaviour in the source can also be the cause.\n\n")
	}
	return details.String()
}

// command returns the one that repeats the run, in its finding's folder.
func (rec *recorder) command(r *run) string {
	words := []string{"irsift", "litmus", "run", sourceName, "--llvm", rec.c.Host.Prefix, "--seed", fmt.Sprint(r.seed)}
	for _, flag := range rec.job.flags() {
		if rec.job.Given(strings.TrimPrefix(flag.Name, "--")) {
			words = append(words, flag.Name, flag.Value)
		}
	}
	return shell.Join(words...)
}

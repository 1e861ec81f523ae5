package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
)

// SARIFKind recognises a file that SARIF wrote.
var SARIFKind = files.Kind{Name: "a SARIF report", Matches: func(content []byte) bool {
	var log struct {
		Runs []struct {
			Tool struct{ Driver struct{ Name string } }
		}
	}
	err := json.Unmarshal(content, &log)
	return err == nil && len(log.Runs) == 1 && log.Runs[0].Tool.Driver.Name == "irsift"
}}

// SARIF returns a campaign's findings and warnings in version 2.1.0 of that format.
func SARIF(s campaign.Snapshot, version string) ([]byte, error) {
	run := sarif.NewRun()
	run.Tool = sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("irsift").WithVersion(version))
	// The slash makes it a category, so that the results of one job do not replace those of another.
	category := "irsift/" + strings.ReplaceAll(s.Command, " ", "-") + "/"
	run.AutomationDetails = sarif.NewRunAutomationDetails().WithID(category)
	invocation := sarif.NewInvocation().WithExecutionSuccessful(s.Conclusive())
	run.AddInvocation(invocation)
	notify := func(level, text string) {
		message := sarif.NewTextMessage(notMarkup.Replace(text))
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(level).WithMessage(message))
	}
	if !s.Conclusive() {
		verdict, _ := Verdict(s)
		notify(sarif.LevelError, verdict+". "+DescribeState(s))
	}
	for _, skip := range s.Skipped {
		notify(sarif.LevelWarning, "Skipped "+skip.What+": "+skip.Reason+skip.Times())
	}
	var kinds []string
	for i, r := range slices.Concat(s.Findings, s.Warnings) {
		if r.Accepted { // GitHub opens an alert for every result, even a suppressed one
			notify(sarif.LevelNote, fmt.Sprintf("Accepted by the baseline as %s: %v", r.ID, r.Finding))
			continue
		}
		if !slices.Contains(kinds, r.Kind) {
			kinds = append(kinds, r.Kind)
			run.Tool.Driver.AddRule(sarif.NewRule(r.Kind).WithDescription(strings.ReplaceAll(r.Kind, "-", " ")))
		}
		message := notMarkup.Replace(r.Title + "\n\n" + explanation(r))
		result := sarif.NewRuleResult(r.Kind).
			WithRuleIndex(slices.Index(kinds, r.Kind)).
			WithLevel(sarif.LevelError).
			AddLocation(locate(r)).
			WithMessage(sarif.NewTextMessage(message))
		result.Fingerprints = map[string]string{"irsift/v1": r.ID}
		result.PartialFingerprints = map[string]string{"irsift/v1": r.ID}
		if i >= len(s.Findings) {
			result.Level = sarif.LevelWarning
		}
		if len(s.Baseline) > 0 {
			result.WithBaselineState("new")
		}
		run.AddResult(result)
	}
	var text bytes.Buffer
	err := files.EncodeJSON(&text, sarif.NewReport().AddRun(run))
	return text.Bytes(), err
}

// notMarkup escapes what SARIF would take for a placeholder or a link, even in plain text.
var notMarkup = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)

func explanation(r campaign.Record) string {
	return strings.TrimSpace(r.Details) + "\n\nTo reproduce:\n" + Replay(r)
}

// locate returns a finding's source, or else its report, since code scanning takes none without a file.
func locate(r campaign.Record) *sarif.Location {
	where := campaign.Location{File: filepath.Join(r.Path, campaign.ReportName)}
	if r.Location.File != "" {
		where = r.Location
	}
	uri := url.URL{Path: files.Near(where.File)}
	if filepath.IsAbs(uri.Path) {
		uri.Scheme = "file"
	}
	physical := sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri.String())).
		WithRegion(sarif.NewRegion().WithStartLine(max(1, where.Line)))
	return sarif.NewLocationWithPhysicalLocation(physical)
}

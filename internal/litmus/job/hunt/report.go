package hunt

// A finding's title, and the files of its folder.

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/job/bugreport"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/render"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/shell"
)

// The files of a finding.
const (
	reproducerName = "reproducer.mlir"
	testName       = "test.mlir"
	litConfigName  = "lit.cfg.py"
	wrongStageName = "wrong_stage.txt"
)

// litConfig lets lit run the test where it is, with the tools that are on the PATH.
const litConfig = `import lit.formats

config.name = "finding"
config.suffixes = [".mlir"]
config.excludes = ["` + reproducerName + `"]
config.test_format = lit.formats.ShTest(execute_external=False)
`

func (d *defect) title() string { return title(d.Failure, d.Cause.Features) }

func title(f validate.Failure, features []string) string {
	if f.Kind == lower.InvalidIR {
		return fmt.Sprintf("%s makes invalid IR: %s", f.Blame, f.Complaint())
	}
	if site := f.Site(); site != "" {
		return fmt.Sprintf("%s %s in %s", f.Blame, f.Message, site)
	}
	if specific := mostSpecific(features); len(specific) > 0 {
		return fmt.Sprintf("%s %s, given %s", f.Blame, f.Message, strings.Join(specific, " and "))
	}
	return f.Blame + " " + f.Message
}

// mostSpecific returns the few features that tell a reader the most.
func mostSpecific(features []string) (specific []string) {
	const most = 3
	isNumberedClause := func(feature string) bool { return strings.Contains(feature, " with clause ") }
	for _, feature := range features {
		isVague := feature == anyProgram || strings.Contains(feature, "scf.reduce.return") || isNumberedClause(feature)
		refines := func(other string) bool { return strings.HasPrefix(other, feature+" ") && !isNumberedClause(other) }
		if !isVague && !slices.ContainsFunc(features, refines) {
			specific = append(specific, feature)
		}
	}
	return specific[:min(most, len(specific))]
}

// report writes the defect's folder.
func (d *defect) report(c *campaign.Campaign) error {
	details := fmt.Sprintf("%s\n\n%s is a bug report for %s, and %s a test for lit. Replay takes another --llvm too.",
		d.Failure.Details, bugreport.MarkdownName, reproducerName, testName)
	return d.writeFinding(c, campaign.Report{
		Kind:    d.Failure.Kind,
		Title:   d.title(),
		Cause:   d.Cause.key(),
		Details: details,
		Files: []campaign.File{
			{Name: testName, Content: []byte(d.Test)},
			{Name: litConfigName, Content: []byte(litConfig)},
			{Name: bugreport.MarkdownName, Content: []byte(d.markdown(c.Host.Toolchain))},
			{Name: wrongStageName, Content: []byte(d.Output)},
		},
	})
}

// withdraw removes the folder that an earlier run of the campaign wrote for the defect, if there is one.
func (d *defect) withdraw(c *campaign.Campaign) error {
	return c.Withdraw(campaign.Report{Kind: d.Failure.Kind, Cause: d.Cause.key()},
		testName, litConfigName, bugreport.MarkdownName, wrongStageName, reproducerName, RecordName)
}

// writeFinding completes a report with what replay needs, and makes it a finding.
func (fc failingCase) writeFinding(c *campaign.Campaign, report campaign.Report) error {
	report.Blame = fc.Failure.Blame
	report.Section = fc.section
	report.Replay = shell.Join("irsift", "replay", ".", "--llvm", c.Host.Prefix)
	record := Record{
		Version:    recordVersion,
		LLVM:       c.Host.Version,
		Config:     fc.Config,
		Stage:      fc.Failure.Stage,
		ToolFailed: fc.Failure.ToolFailed(),
		Finding: campaign.Finding{
			ID: report.ID(), Kind: report.Kind, Title: report.Title, Blame: report.Blame, Path: ".",
		},
	}
	var encoded bytes.Buffer
	if err := files.EncodeJSON(&encoded, record); err != nil {
		return err
	}
	report.Files = append(report.Files,
		campaign.File{Name: reproducerName, Content: []byte(fc.Program)},
		campaign.File{Name: RecordName, Content: encoded.Bytes()})
	return c.Report(report)
}

// section illustrates the finding on the campaign's page.
func (fc failingCase) section() []byte {
	var b report.Body
	b.Subheading(reproducerName)
	render.Listing(&b, fc.Program)
	render.Problem(&b, fc.Failure.Problem)
	return b.HTML()
}

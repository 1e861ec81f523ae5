package hunt

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/exhibit"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// The files of a finding.
const (
	reproducerName = "reproducer.mlir"
	testName       = "test.mlir"
	markdownName   = "report.md"
)

// litConfig lets lit run the test where it is, with the tools that are on the PATH.
const litConfig = `import lit.formats

config.name = "finding"
config.suffixes = [".mlir"]
config.excludes = ["` + reproducerName + `"]
config.test_format = lit.formats.ShTest(execute_external=False)
`

func (d *defect) title() string {
	f := d.Failure
	switch {
	case f.Kind == lower.InvalidIR:
		return fmt.Sprintf("%s makes invalid IR: %s", f.Blame, f.Complaint())
	case f.site() != "":
		return fmt.Sprintf("%s %s in %s", f.Blame, f.Message, f.site())
	case f.brokeDown():
		return f.Blame + " " + f.Message
	}
	// The most particular features say the most.
	features := slices.DeleteFunc(slices.Clone(d.Cause.Features), func(feature string) bool {
		return feature == anyProgram || strings.Contains(feature, "scf.reduce.return") || strings.Contains(feature, " with clause ") ||
			slices.ContainsFunc(d.Cause.Features, func(other string) bool {
				return strings.HasPrefix(other, feature+" ") && !strings.Contains(other, " with clause ")
			})
	})
	if len(features) == 0 {
		return f.Blame + " " + f.Message
	}
	return fmt.Sprintf("%s %s, given %s", f.Blame, f.Message, strings.Join(features[:min(3, len(features))], " and "))
}

// report writes the defect's folder.
func (d *defect) report(c *campaign.Campaign) error {
	return d.write(c, campaign.Report{
		Kind: d.Failure.Kind, Title: d.title(), Cause: d.Cause.key(),
		Details: fmt.Sprintf("%s\n\n%s is a bug report for %s, and %s a test for lit. Replay takes another --llvm too.",
			d.Failure.Details, markdownName, reproducerName, testName),
		Files: []campaign.File{
			{Name: testName, Content: []byte(d.Test)}, {Name: "lit.cfg.py", Content: []byte(litConfig)},
			{Name: markdownName, Content: []byte(d.markdown(c.Host.Toolchain))},
			{Name: "wrong_stage.txt", Content: []byte(d.Output)},
		},
	})
}

// write completes a report with what replay needs, and makes it a finding.
func (h hit) write(c *campaign.Campaign, report campaign.Report) error {
	report.Blame = h.Failure.Blame
	report.Section = h.exhibit
	report.Replay = shell.Join("irsift", "replay", ".", "--llvm", c.Host.Prefix)
	var record bytes.Buffer
	if err := files.EncodeJSON(&record, Record{
		Version: recordVersion, LLVM: c.Host.Version,
		Route: h.Route, Stage: h.Failure.Stage, BrokeDown: h.Failure.brokeDown(),
		Finding: campaign.Finding{ID: report.ID(), Kind: report.Kind, Title: report.Title, Blame: report.Blame, Path: "."},
	}); err != nil {
		return err
	}
	report.Files = append(report.Files,
		campaign.File{Name: reproducerName, Content: []byte(h.Program)},
		campaign.File{Name: RecordName, Content: record.Bytes()})
	return c.Report(report)
}

func (h hit) exhibit() []byte {
	var b report.Body
	b.Subheading(reproducerName)
	exhibit.Program(&b, h.Program)
	exhibit.Problem(&b, h.Failure.Problem)
	return b.HTML()
}

var (
	returnsFloat = regexp.MustCompile(`@main\(\) -> .*f\d`)
	backticks    = regexp.MustCompile("`+")
)

// fenced returns a block of code that nothing in the text can end.
func fenced(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence + language + "\n" + strings.TrimSpace(text) + "\n" + fence
}

func (d *defect) markdown(tools *toolchain.Toolchain) string {
	expected := "The program passes the verifier, so the tools should compile it, or turn it down with a diagnostic."
	if !d.Failure.brokeDown() {
		expected = "The program has no data race, deadlock or undefined behaviour in any execution. Compiled, it should have none either, and give only outcomes that the source allows."
	}
	if !d.Failure.brokeDown() && returnsFloat.MatchString(d.Program) {
		expected += " An outcome shows a float by its bits."
	}
	versions := "LLVM " + tools.Version
	for _, component := range toolchain.Components {
		if lender := tools.Sources[component]; lender != nil && lender.Version != tools.Version {
			versions += fmt.Sprintf(", with %s from %s", component, lender.Version)
		}
	}
	native := d.Native
	if d.Failure.Stage == executed {
		native = "" // the details are of such a run
	}
	paragraphs := []string{
		"# " + report.Literal(d.title()), versions + ". Found and reduced by irsift.",
		"## To reproduce", "`" + reproducerName + "`:", fenced("mlir", d.Program), fenced("sh", strings.Join(commands(d.Route.Route, reproducerName), " \\\n  | ")),
		"`" + testName + "` is the same as a test for lit. It fails while the defect is there.",
		"## Expected", expected, "## Actual", fenced("text", d.Failure.Details), native,
	}
	if readings := d.readings(); len(readings) > 0 {
		paragraphs = slices.Concat(paragraphs, []string{"## What this takes for granted"}, readings)
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n") + "\n"
}

// readings returns the readings of the specification that a wrong result rests on, and that could be disputed.
func (d *defect) readings() (readings []string) {
	if slices.Contains(d.Cause.Features, "omp.loop_nest"+hugeBound) {
		readings = append(readings, "A loop may have any bounds that its type can hold. OpenMP leaves the behaviour unspecified "+
			"if a step in computing the iteration count does not fit the type that is used for it. The dialect does not say so.")
	}
	if !d.Failure.brokeDown() && strings.Contains(d.Program, "omp.parallel") && strings.Contains(d.Program, "omp.atomic") {
		readings = append(readings, "OpenMP's atomics have the memory model of C++, as RC11 states it. "+
			"One with no `memory_order` is relaxed, and an update both reads and writes, whatever value it yields.")
	}
	if slices.ContainsFunc(d.Cause.Features, func(feature string) bool { return strings.HasPrefix(feature, "omp.atomic.update with ") }) {
		readings = append(readings, "An update's region may be any that the verifier accepts, though OpenMP's own syntax has only a few forms.")
	}
	return readings
}

// Package bugreport makes a finding of a whole program that the toolchain gets wrong, and replays it.
// `litmus run`, `reduce` and the hunt all leave the same folder.
package bugreport

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/render"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Bug is a program, and how it fails.
type Bug struct {
	Program driver.Program          `json:"program"`
	Failure validate.ProgramFailure `json:"failure"`
	// IsGenerated is set if the program is irsift's own, and so is known to be correct.
	IsGenerated bool `json:"generated,omitempty"`
	// Given is what the program has that the defect needs, if that is known.
	Given string `json:"given,omitempty"`
}

var quoted = lazy.Regexp(`'[^']*'|"[^"]*"|[%@][\w.]+|\b_Q\w+|!\S+`)

// Symptom returns what two failures of a compiler share if they have one cause, whatever their programs.
func Symptom(p lower.Problem) string {
	// The name of an operation says much, and that of a variable nothing.
	p.Message = quoted().ReplaceAllStringFunc(p.Message, func(name string) string {
		if strings.HasPrefix(name, "'") && strings.Contains(name, ".") && !strings.ContainsAny(name, "!<") {
			return name
		}
		return "_"
	})
	return strings.TrimSpace(strings.Join([]string{p.Kind, p.GeneralMessage(), p.Site()}, " "))
}

// NamesCause reports whether a compiler's failure says enough to tell it from another's.
func NamesCause(p lower.Problem) bool {
	isCrash := p.Kind == string(worker.Crash) && strings.HasPrefix(p.Message, "crashes")
	return p.Kind == lower.InvalidIR || isCrash && (p.Site() != "" || p.Message != "crashes")
}

// CauseIn returns what identifies the finding for a user's program of that name.
func (b Bug) CauseIn(name string) []string {
	if b.Failure.ToolFailed && NamesCause(b.Failure.Problem) {
		return []string{string(b.Program.Language()), Symptom(b.Failure.Problem)}
	}
	return []string{name}
}

// Title is the finding's.
func (b Bug) Title() string {
	f := b.Failure
	title := f.Blame + " " + f.Message
	if f.Kind == lower.InvalidIR {
		title = fmt.Sprintf("%s makes invalid IR: %s", f.Blame, f.Complaint())
	} else if site := f.Site(); site != "" && f.ToolFailed {
		title += " in " + site
	}
	if b.Given != "" {
		title += ", given " + b.Given
	}
	return title
}

// RecordName is the file that makes a finding of this package replayable.
const RecordName = "reproducer.json"

const recordVersion = 1

// A Record says how a finding's program fails. The program's text is in a file of its own beside it.
type Record struct {
	Version     int                     `json:"version"`
	LLVM        string                  `json:"llvm"` // that it was found with
	Program     driver.Program          `json:"program"`
	Options     validate.ProgramOptions `json:"options"`
	Level       driver.Level            `json:"level"`
	ToolFailed  bool                    `json:"tool_failed"`
	IsGenerated bool                    `json:"generated"`
	Finding     campaign.Finding        `json:"finding"`
}

// Report completes one that has the bug's Cause, and perhaps a Location and the end of a Title.
// The options are those that show the bug.
func (b Bug) Report(c *campaign.Campaign, r campaign.Report, options validate.ProgramOptions) error {
	f := b.Failure
	tools := c.Host.Toolchain
	r.Kind = f.Kind
	r.Title = b.Title() + r.Title
	r.Blame = f.Blame
	r.Warning = f.IsDoubtful
	r.Replay = shell.Join("irsift", "replay", ".", "--llvm", c.Host.Prefix)
	r.Section = b.section
	r.Details = fmt.Sprintf("%s\n\n%s is a bug report for %s. With stock tools:\n  %s", b.Explain(), MarkdownName,
		b.Program.Name, b.command(tools))
	record := Record{
		Version: recordVersion, LLVM: tools.Version, Program: b.Program, Options: options, Level: f.Level,
		ToolFailed: f.ToolFailed, IsGenerated: b.IsGenerated,
		Finding: campaign.Finding{ID: r.ID(), Kind: r.Kind, Title: r.Title, Blame: r.Blame, Path: "."},
	}
	record.Program.Text = ""
	var encoded bytes.Buffer
	if err := files.EncodeJSON(&encoded, record); err != nil {
		return err
	}
	r.Files = []campaign.File{
		{Name: b.Program.Name, Content: []byte(b.Program.Text)},
		{Name: MarkdownName, Content: []byte(b.markdown(tools))},
		{Name: RecordName, Content: encoded.Bytes()},
	}
	return c.Report(r)
}

// Withdraw removes the folder that an earlier run of the campaign wrote for a cause, if there is one.
func (b Bug) Withdraw(c *campaign.Campaign, cause []string) error {
	return c.Withdraw(campaign.Report{Kind: b.Failure.Kind, Cause: cause}, b.Program.Name, MarkdownName, RecordName)
}

// Explain says what was expected, and what happened.
func (b Bug) Explain() string {
	expected := strings.TrimSpace(b.expected() + " " + b.Failure.SecondOpinion)
	return strings.TrimSpace(fmt.Sprintf("Expected: %s\nActual: %s\n\n%s", expected, b.actual(), b.details()))
}

func (b Bug) section() []byte {
	var body report.Body
	body.Subheading(b.Program.Name)
	render.Listing(&body, b.Program.Text)
	problem := b.Failure.Problem
	problem.Outcome, problem.Allowed = nil, nil // which are not numbers to a reader
	render.Problem(&body, problem)
	return body.HTML()
}

// ReadRecord reads a finding's folder.
func ReadRecord(dir string) (r Record, err error) {
	path := filepath.Join(dir, RecordName)
	if err := files.ReadVersioned(path, recordVersion, &r); err != nil {
		return r, err
	}
	if r.Program.Language() == driver.MLIR || filepath.Base(r.Program.Name) != r.Program.Name {
		return r, errs.Inputf("%s is damaged: it names no program in its folder", path)
	}
	if !files.Exists(r.Program.WorkDir) { // as on another machine
		r.Program.WorkDir = ""
	}
	text, err := files.Input{Path: filepath.Join(dir, r.Program.Name)}.Read()
	r.Program.Text = string(text)
	return r, err
}

// Replay returns the bug if the toolchain has it. If there is no telling, undecided says why.
func (r Record) Replay(ctx context.Context, tools *toolchain.Toolchain) (bug *Bug, undecided string, err error) {
	result, err := validate.Program(ctx, tools, r.Program, r.Options)
	f := result.Failure
	switch {
	// A diagnostic is a fix too, but a program of the user's may only have lost a header.
	case r.ToolFailed && (errs.IsInput(err) && r.IsGenerated || result.Untested != ""):
		return nil, "", nil
	case errs.IsInput(err):
		return nil, err.Error(), nil
	case err != nil || f == nil && r.ToolFailed:
		return nil, "", err
	case f == nil:
		return nil, cmp.Or(result.Untested, result.WhyUnjudged(r.Program)), nil
	case f.ToolFailed != r.ToolFailed:
		return nil, fmt.Sprintf("it fails in another way: %s %s", f.Blame, f.Message), nil
	}
	return &Bug{Program: r.Program, Failure: *f, IsGenerated: r.IsGenerated}, "", nil
}

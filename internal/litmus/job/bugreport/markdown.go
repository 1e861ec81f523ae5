package bugreport

// report.md is a bug report that is ready to file with LLVM.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// MarkdownName is that of the report in a finding's folder.
const MarkdownName = "report.md"

var backticks = lazy.Regexp("`+")

// Fenced returns a block of code that nothing in the text can end.
func Fenced(language, text string) string {
	fence := "```"
	for _, run := range backticks().FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence + language + "\n" + strings.Trim(text, "\n") + "\n" + fence
}

// Versions names those of a toolchain.
func Versions(tools *toolchain.Toolchain) string {
	versions := "LLVM " + tools.Version
	for _, component := range toolchain.Components {
		if source := tools.Sources[component]; source != nil && source.Version != tools.Version {
			versions += fmt.Sprintf(", with %s from %s", component, source.Version)
		}
	}
	return versions
}

// command returns the one that shows the failure with stock tools, in the finding's folder.
func (b Bug) command(tools *toolchain.Toolchain) string {
	p := b.Program
	p.Flags = p.AbsoluteFlags()
	words := slices.Concat([]string{string(p.Language().FrontEnd())}, p.StockFlags(tools, b.Failure.Level),
		[]string{p.Name})
	if p.Language() == driver.CXX {
		words[0] += "++"
	}
	if p.Dir != "" && p.HasOwnHeaders() {
		words = append(words, "-I"+p.Dir)
	}
	if b.Failure.ToolFailed {
		return shell.Join(words...)
	}
	if !b.IsGenerated || strings.Contains(p.Text, "omp atomic") {
		words = append(words, p.Libraries()...)
	}
	run := "./a.out"
	if !b.IsGenerated && b.Failure.Team > 0 {
		run = fmt.Sprintf("OMP_NUM_THREADS=%d %s", b.Failure.Team, run)
	}
	return shell.Join(words...) + " && " + run
}

func (b Bug) expected() string {
	if b.Failure.ToolFailed {
		return "The compiler takes the program, or turns it down with a diagnostic."
	}
	return "The program " + b.Failure.Expected + "."
}

// actual is in sentences, which the failure's details may follow.
func (b Bug) actual() string {
	f := b.Failure
	switch {
	case f.ToolFailed:
		return fmt.Sprintf("At %s, the compiler fails.", f.Level)
	case f.Actual == nil:
		return fmt.Sprintf("Native runs did not show it, so this rests on the checker's reading of the code at %s.",
			f.Level)
	}
	return fmt.Sprintf("At %s, it %v, in %d of %s.", f.Level, f.Actual, f.WrongRuns, prose.Plural(f.Runs, "run"))
}

// details leaves out most of a long dump.
func (b Bug) details() string {
	const mostLines = 40
	lines := strings.Split(strings.TrimSpace(b.Failure.Details), "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "...")
	}
	return strings.Join(lines, "\n")
}

func (b Bug) markdown(tools *toolchain.Toolchain) string {
	paragraphs := []string{
		"# " + report.Literal(b.Title()),
		Versions(tools) + ". Found by irsift.",
		"## To reproduce",
		report.Literal(b.Program.Name) + ":",
		Fenced(string(b.Program.Language()), b.Program.Text),
		Fenced("sh", b.command(tools)),
		"## Expected",
		report.Literal(strings.TrimSpace(b.expected() + " " + b.Failure.SecondOpinion)),
		"## Actual",
		report.Literal(b.actual()),
	}
	if details := b.details(); details != "" {
		paragraphs = append(paragraphs, Fenced("text", details))
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// codeBlocks returns the manual's blocks in the languages that match, by page.
func codeBlocks(t *testing.T, languages string) map[string][]string {
	pages, err := filepath.Glob("../../docs/*.md")
	must.OK(t, err)
	blocks := map[string][]string{}
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		must.OK(t, err)
		for _, match := range regexp.MustCompile("(?ms)^```(?:"+languages+")\n(.*?)^```").FindAllSubmatch(text, -1) {
			blocks[filepath.Base(page)] = append(blocks[filepath.Base(page)], string(match[1]))
		}
	}
	if len(blocks) == 0 {
		t.Fatal("the manual has no such block")
	}
	return blocks
}

// TestTranscripts runs each console block beside a copy of the examples. The output must be
// as shown, but for numbers, which vary, and for `...`, which stands for any lines.
func TestTranscripts(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	varying := regexp.MustCompile(`\b[0-9][0-9.]*(m?s\b)?`)
	normalise := func(line string) string {
		return varying.ReplaceAllString(strings.Join(strings.Fields(line), " "), "0") + "\n"
	}
	for page, blocks := range codeBlocks(t, "console") {
		t.Run(page, func(t *testing.T) {
			var script, pattern, got string
			for line := range strings.Lines(strings.Join(blocks, "")) {
				if command, is := strings.CutPrefix(line, "$ "); is {
					script += command
				} else if line == "...\n" {
					pattern += `(?:.*\n)*`
				} else {
					pattern += regexp.QuoteMeta(normalise(line))
				}
			}
			var log strings.Builder
			session := exec.CommandContext(t.Context(), "sh", "-c", script+"true")
			session.Dir = t.TempDir()
			session.Env = append(os.Environ(), "IRSIFT_CACHE_DIR="+sharedCache)
			session.Stderr = &log
			must.OK(t, os.CopyFS(filepath.Join(session.Dir, "examples"), examples.Files))
			output, err := session.Output()
			for line := range strings.Lines(string(output)) {
				got += normalise(line)
			}
			if err != nil || !regexp.MustCompile(`\A`+pattern+`\z`).MatchString(got) {
				t.Errorf("%s\ngave %v and\n%s%s", script, err, &log, output)
			}
		})
	}
}

// The other commands of the manual and of --help name files of the reader's, so they are only parsed.
func TestShownCommandsParse(t *testing.T) {
	shown := codeBlocks(t, "sh|yaml")
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		shown[cmd.CommandPath()] = []string{cmd.Example}
		if !strings.Contains(cmd.Example, "irsift ") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(Commands())

	for place, blocks := range shown {
		for line := range strings.Lines(strings.Join(blocks, "\n")) {
			words := shell.Split(regexp.MustCompile(`(?m)\s(#|\||>|&$).*`).ReplaceAllString(line, ""))
			start := slices.IndexFunc(words, func(word string) bool { return word == "irsift" || word == "./irsift" })
			if start < 0 || start == len(words)-1 {
				continue
			}
			cmd, args, err := Commands().Find(words[start+1:])
			if err == nil && !cmd.DisableFlagParsing {
				err = cmd.ParseFlags(args)
				if err == nil {
					err = cmd.ValidateArgs(cmd.Flags().Args())
				}
			}
			if err != nil {
				t.Errorf("%s: %s: %v", place, strings.TrimSpace(line), err)
			}
		}
	}
}

package launcher

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/shell"
)

func entryOf(file, level, pipeline string) Entry {
	identity := Identity{Compiler: "clang 22", Target: "thumbv7m-none-eabi"}
	return Entry{File: file, Identity: identity, Level: level, Pipeline: pipeline}
}

func TestWritingReplacesOnlyTheSameCommand(t *testing.T) {
	dir := must.Get(filepath.EvalSymlinks(t.TempDir()))(t)
	path := filepath.Join(dir, FileName)
	a := filepath.Join(dir, "a.c")
	b := filepath.Join(dir, "b.c")
	first := []Entry{entryOf(b, "-Oz", "kept"), entryOf(a, "-Oz", "old"), entryOf(a, "-O2", "other")}
	must.OK(t, Write(path, Tuning{Units: first}))
	must.OK(t, Write(path, Tuning{Units: []Entry{entryOf(a, "-Oz", "new")}}))

	var got []string
	for _, e := range must.Get(Read(path))(t).Units {
		got = append(got, e.File+" "+e.Pipeline)
	}
	if want := []string{a + " new", a + " other", b + " kept"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if text := must.Get(os.ReadFile(path))(t); strings.Contains(string(text), dir) {
		t.Errorf("the tuning has absolute paths:\n%s", text)
	}
}

func TestOnlyFullCoverageAllowsExperimentalPasses(t *testing.T) {
	const board = "thumbv7m-none-eabi"
	for _, test := range []struct {
		verified bool
		executed Coverage
		target   string
		want     bool
	}{
		{verified: true, executed: AllFunctions, target: board, want: true},
		{verified: true, executed: SomeFunctions, target: board},
		{verified: false, executed: AllFunctions, target: board},
		{verified: true, target: board},
		{verified: true, target: "x86_64-pc-linux-gnu", want: true},
	} {
		e := Entry{Verified: test.verified, Executed: test.executed, Identity: Identity{Target: test.target}}
		if got := e.AllowsExperimental(); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestMismatchIsExplainedByTheClosestEntry(t *testing.T) {
	id := Identity{Compiler: "clang 22", Target: "arm", Flags: "-fpic"}
	entries := []Entry{
		{Identity: Identity{Compiler: "clang 19", Target: "arm", Flags: "-fpic"}},
		{Identity: Identity{Compiler: "clang 22", Target: "arm"}},
		{Identity: Identity{Compiler: "clang 22", Target: "avr", Flags: "-fpic"}},
	}
	if got := id.closestMismatch(entries); got != `it was tuned with the flags "", and these are "-fpic"` {
		t.Errorf("got %q", got)
	}
}

func TestDependencyFilesAreNamedAfterTheObject(t *testing.T) {
	for text, want := range map[string]string{
		"clang -c src/a.c":                  "",
		"clang -MD -c src/a.c":              "-MD -MF a.d -MQ a.o",
		"clang -MMD -MT x -c a.c -o b/a.o":  "-MMD -MT x -MF b/a.d",
		"clang -Wp,-MD,a.dep -c a.c -o b.o": "-Wp,-MD,a.dep -MQ b.o",
	} {
		line := must.Get(command.Parse("", shell.Split(text)))(t)
		if got := strings.Join(dependencyFlags(line), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyAWholeTuningThatLacksTheSourceIsPassedOver(t *testing.T) {
	entries := []Entry{entryOf("/p/src/a.c", "-Oz", ""), entryOf("/p/x&y.c", "-Oz", "")}
	text := must.Get(encode("/p/"+FileName, Tuning{}.With(Tuning{Units: entries})))(t)
	withImage := must.Get(encode("/p/"+FileName, Tuning{}.With(Tuning{Images: []Image{{File: "/p/fw.elf"}}})))(t)
	if !leavesOut(text, "/p/src/b.c") {
		t.Errorf("it has to decode\n%s", text)
	}
	for _, c := range []struct {
		text   []byte
		source string
	}{{text, "/p/src/a.c"}, {text, "/p/x&y.c"}, {text[:len(text)/2], "/p/b.c"}, {withImage, "/p/b.c"}} {
		if leavesOut(c.text, c.source) {
			t.Errorf("for %s, it passes over\n%s", c.source, c.text)
		}
	}
}

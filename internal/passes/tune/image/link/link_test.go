package link

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/command"
)

func TestArchivesAreReadAsArWritesThem(t *testing.T) {
	t.Chdir(t.TempDir())
	want := []member{{"odd.o", []byte("abc")}, {"a name of more than 16 letters.o", []byte("de")}}
	for _, m := range want {
		must.OK(t, os.WriteFile(m.name, m.content, 0o666))
	}
	same := func(a, b member) bool { return a.name == b.name && bytes.Equal(a.content, b.content) }
	for _, mode := range []string{"rc", "rcT"} {
		path := mode + ".a"
		must.OK(t, exec.Command("ar", mode, path, want[0].name, want[1].name).Run())
		got := must.Get(readArchive(path, must.Get(os.ReadFile(path))(t)))(t)
		if !slices.EqualFunc(got, want, same) {
			t.Errorf("ar %s: got %q", mode, got)
		}
	}
	must.OK(t, os.WriteFile("ours.a", writeArchive(want), 0o666))
	if got := must.Get(exec.Command("ar", "p", "ours.a", want[1].name).Output())(t); string(got) != "de" {
		t.Errorf("ar extracts %q", got)
	}
}

func FuzzReadObjects(f *testing.F) {
	attached, _ := Attach([]byte("\x7fELF"), Attachment{Bitcode: []byte("BC")})
	f.Add(attached)
	f.Add(writeArchive([]member{{"a.o", attached}, {"b.o", nil}}))
	f.Add([]byte(archiveMagic + "/99             0           0     0     644     -1        `\n"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		objects, _ := ReadObjects(filepath.Join(dir, "lib.a"), bytes.ReplaceAll(content, []byte(thinMagic), nil))
		for _, object := range objects {
			if !bytes.Contains(content, object.Content) && !bytes.Contains(content, []byte(thinMagic)) {
				t.Errorf("%q is not in the file", object.Content)
			}
		}
	})
}

func TestAnAttachmentHoldsOnlyForTheObjectThatItWasMadeFor(t *testing.T) {
	object := []byte("\x7fELF and so on")
	attached := must.Get(Attach(object, Attachment{Line: command.Line{Source: "é.c"}, Bitcode: []byte("code")}))(t)
	got, a := detach(attached)
	if !bytes.Equal(got, object) || a == nil || a.Line.Source != "é.c" || string(a.Bitcode) != "code" {
		t.Errorf("got %q and %+v", got, a)
	}
	if _, a := detach(slices.Concat([]byte("more"), attached)); a != nil {
		t.Error("an object that has grown keeps its attachment")
	}
}

const script = `/* Not *commented.o */
INCLUDE "memory map.ld"
SECTIONS {
  .ram : { *flash.o(.text*) *ram/*.o(.text*) /* a comment */ *libdsp.a:*(.text*)
    *(.text.erase*) *(EXCLUDE_FILE(*boot?.o) .data .data.*) }
  .text : { *(.text .text.*) KEEP(*(SORT(.rodata.version*))) *(.rodata*) }
}`

func TestScriptsSingleOutFilesAndSymbols(t *testing.T) {
	var s Script
	if included := s.add(script); !slices.Equal(included, []string{"memory map.ld"}) {
		t.Errorf("it includes %q", included)
	}
	for name, want := range map[string]string{
		"build/drivers/flash.o": "*flash.o", "lib/libdsp.a": "*libdsp.a:*", "boot2.o": "*boot?.o",
		"ram/erase.o": "*ram/*.o", "commented.o": "", "main.o": "", "libother.a": "",
	} {
		if got := s.namesFile(name); got != want {
			t.Errorf("%s is named by %q, not %q", name, got, want)
		}
	}
	code := s.sectionMatcher(codePrefixes)
	data := s.sectionMatcher(dataPrefixes)
	if code([]string{"main", "erase_page"}) == "" || data([]string{"version_text"}) == "" {
		t.Error("a section that the script places or keeps is missed")
	}
	if word := code([]string{"main", "version"}) + data([]string{"erase", "table"}); word != "" {
		t.Errorf("%s is taken for a special pattern", word)
	}
	if !s.places(".text.", ".data.", ".rodata.") || s.places(".bss.") {
		t.Error("it has a place for all but .bss.*")
	}
}

func TestScriptsWithoutWildcards(t *testing.T) {
	var s Script
	s.add("ENTRY(reset) SECTIONS { .a : { KEEP(*(.rodata)) *(.rodata.*) *(.data* .sdata) *(.bss*) } }")
	if s.sectionMatcher(dataPrefixes)([]string{"version"}) != ".rodata" {
		t.Error("KEEP(*(.rodata)) keeps no variable")
	}
	if s.placesData() {
		t.Error("it has a place for .sdata.NAME")
	}
	if s.Entry != "reset" {
		t.Errorf("it starts at %q", s.Entry)
	}
}

func FuzzScript(f *testing.F) {
	f.Add(script)
	f.Add("KEEP(( [ \\")
	f.Fuzz(func(t *testing.T, text string) {
		var s Script
		s.add(text)
		if word := s.sectionMatcher(codePrefixes)([]string{"f"}); word != "" && !slices.Contains(s.Words, word) {
			t.Errorf("%q is not in the script", word)
		}
	})
}

func TestTheLayoutLeavesNoPadding(t *testing.T) {
	end := 0
	for _, f := range withoutPadding([]function{{1, 2, 2}, {2, 6, 4}, {3, 4, 2}, {4, 8, 4}, {5, 2, 2}, {6, 4, 4}}) {
		if end%f.align != 0 {
			t.Errorf("function %d would start at %d", f.section, end)
		}
		end += f.size
	}
	if end != 26 {
		t.Errorf("the functions have %d bytes", end)
	}
}

func TestTheLayoutShortensCalls(t *testing.T) {
	functions := []function{{1, 100, 2}, {2, 3000, 2}, {3, 3000, 2}, {4, 100, 2}}
	order := nearCallers(functions, []call{{from: 1, to: 4}}, 5)
	place := func(section int) int {
		return slices.IndexFunc(order, func(f function) bool { return f.section == section })
	}
	if distance := place(1) - place(4); distance*distance != 1 || place(2) < 0 || place(3) < 0 {
		t.Errorf("the order is %v", order)
	}
}

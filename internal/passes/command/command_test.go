package command

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/shell"
)

func TestParse(t *testing.T) {
	dir := t.TempDir()
	responseFiles := map[string]string{
		"flags.rsp": "\uFEFF-I'my headers'\r\n@more.rsp\r\n",
		"more.rsp":  "-O1 -DX=1",
		"loop.rsp":  "@loop.rsp",
	}
	for name, text := range responseFiles {
		must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	for text, want := range map[string]Line{
		"ccache cc -O2 -include a.c -MD -MT x.o -MF x.d -o x.o -Os -c x.c": {
			Compiler: "cc", Source: "x.c", Language: "c", Output: "x.o", Level: "-Os",
			Dependencies: []string{"-MD", "-MT", "x.o", "-MF", "x.d"}, Flags: []string{"-include", "a.c"},
		},
		"clang++ -c x.c -ox.o":      {Compiler: "clang++", Source: "x.c", Language: "c++", Output: "x.o"},
		"clang -x c++ -c -- -x.inc": {Compiler: "clang", Source: "-x.inc", Language: "c++"},
		"clang @flags.rsp -c été.cpp": {
			Compiler: "clang", Source: "été.cpp", Language: "c++", Level: "-O1",
			Flags: []string{"-Imy headers", "-DX=1"},
		},
	} {
		want.Dir = dir
		if got, err := Parse(dir, shell.Split(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"clang x.c -o x":       "with -c",
		"clang -c x.c y.c":     "one file",
		"clang -c -S x.c":      "under -S",
		"clang -c x.S":         "no file of C",
		"clang -x c -c -":      "no file of C",
		"clang @absent -c x.c": "absent",
		"clang @loop.rsp":      "more than 64",
	} {
		if _, err := Parse(dir, shell.Split(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyFlagsThatChangeCodeIdentifyACommand(t *testing.T) {
	flags := shell.Split("-fpic -Wall -g -I inc -D B -DA=1 -mcpu=cortex-m4 -fpic -fstack-usage")
	if got := CodeFlags(flags); got != "-fpic -mcpu=cortex-m4" {
		t.Errorf("the code flags are %q", got)
	}
	if got := MacroFlags(flags); got != "-D B -DA=1" {
		t.Errorf("the macro flags are %q", got)
	}
}

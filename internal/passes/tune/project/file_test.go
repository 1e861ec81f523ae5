package project

import (
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

func TestRestriction(t *testing.T) {
	naked := File{Guard: guard.Verdict{Limit: guard.StockPasses, Reason: "f is naked"}}
	for _, test := range []struct {
		file     File
		executed launcher.Coverage
		want     string
	}{
		{executed: launcher.AllFunctions},
		{executed: launcher.SomeFunctions, want: "no test runs all its functions"},
		{want: "no test runs all its functions"},
		{file: naked, executed: launcher.AllFunctions, want: "f is naked"},
	} {
		if got := test.file.Restriction(test.executed); got != test.want {
			t.Errorf("with %q run, got %q, want %q", test.executed, got, test.want)
		}
	}
}

func TestKeepsOwnFlags(t *testing.T) {
	f := File{Current: new(100), Entry: launcher.Entry{Level: "-O2"}}
	if !f.KeepsOwnFlags(101) || f.KeepsOwnFlags(100) {
		t.Error("own flags are to stay only if they give less")
	}
	f.Guard.Limit = guard.NoTuning
	if !f.KeepsOwnFlags(1) {
		t.Error("a file that may not be tuned is to keep its -O level")
	}
	f.Source.Translation.Foreign = true
	if f.KeepsOwnFlags(101) {
		t.Error("another compiler's flags cannot stay")
	}
}

func TestEarlierEntryPrefersTheSameCommand(t *testing.T) {
	f := File{Entry: launcher.Entry{File: "a.c", Level: "-Oz", Identity: launcher.Identity{Source: "edited"}}}
	entries := []launcher.Entry{
		{File: "b.c", Level: "-Oz", Pipeline: "of another file"},
		{File: "a.c", Level: "-O2", Pipeline: "of another level"},
		{File: "a.c", Level: "-Oz", Pipeline: "wanted"},
		{File: "a.c", Level: "-O3", Pipeline: "of a third level"},
	}
	if got, found := f.EarlierEntry(entries); !found || got.Pipeline != "wanted" {
		t.Errorf("got %+v", got)
	}
	if got, found := f.EarlierEntry(entries[:1]); found {
		t.Errorf("got %+v", got)
	}
}

func TestUnsupportedFlags(t *testing.T) {
	for _, flag := range []string{"-flto", "-flto=thin", "-fsanitize=address", "--coverage", "-fpass-plugin=x.so"} {
		err := checkSupported("a.c", []string{"-g", flag})
		if !errs.IsInput(err) || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s: got %v", flag, err)
		}
	}
	if err := checkSupported("a.c", []string{"-fno-lto", "-g"}); err != nil {
		t.Error(err)
	}
}

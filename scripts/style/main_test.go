package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/irsift/irsift/internal/must"
)

func TestOnlyCompressedCodeIsReported(t *testing.T) {
	for statement, want := range map[string]int{
		"if err := f(); err != nil {}":         0,
		"if s.x, ok = m[k]; !ok {}":            0,
		"_ = map[int]bool{1: true}":            0,
		"if n++; n > 1 {}":                     1,
		"if a = f(); b {}":                     1,
		"if a, b := f(), g(); a == b {}":       1,
		"_ = map[bool]int{true: 1}[condition]": 1,
		"defer func() { f(); g() }()":          1,
	} {
		path := filepath.Join(t.TempDir(), "p.go")
		must.OK(t, os.WriteFile(path, []byte("package p\nfunc f() {\n"+statement+"\n}\n"), 0o666))
		problems, err := check(path)
		must.OK(t, err)
		if len(problems) != want {
			t.Errorf("%s: got %q, want %d problems", statement, problems, want)
		}
	}
}

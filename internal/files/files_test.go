package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
)

func TestExpand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{
		"src/b é.c", "src/sub/a.c", "src/a.h", "src/.git/x.c", "src/._a.c", "src/irsift-out/y.c", "empty/a.h",
	} {
		must.OK(t, Write(name, []byte("\ufefftext")))
	}
	must.OK(t, os.Symlink("src", "link"))
	for _, root := range []string{"src", "link"} {
		got, err := Expand(root, ".c")
		want := []Input{
			{Path: filepath.Join(root, "b é.c"), Listed: true},
			{Path: filepath.Join(root, "sub/a.c"), Listed: true},
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
		if text, err := got[0].Read(); err != nil || string(text) != "text" {
			t.Errorf("read %q, %v", text, err)
		}
	}
	for path, want := range map[string]string{
		"gone.c":  "gone.c: no such file or directory",
		"src/a.h": "src/a.h: expected a file ending in .c",
		"empty":   "empty: the folder holds no file ending in .c",
	} {
		if _, err := Expand(path, ".c"); !errs.IsInput(err) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOperandIsNeverAnOption(t *testing.T) {
	for path, want := range map[string]string{"-o.c": "./-o.c", "@a.c": "./@a.c", "a.c": "a.c"} {
		if got := (Input{Path: path}).Operand(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWriteKeepsLinksAndModes(t *testing.T) {
	t.Chdir(t.TempDir())
	must.OK(t, os.WriteFile("private", nil, 0o600))
	must.OK(t, os.Symlink("private", "link"))
	must.OK(t, Write("private", []byte("old")))
	must.OK(t, Write("link", []byte("new")))
	if text, _ := os.ReadFile("private"); string(text) != "new" {
		t.Errorf("the file behind the link has %q", text)
	}
	if info, err := os.Stat("private"); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestWriteThroughALinkIsAtomic(t *testing.T) {
	t.Chdir(t.TempDir())
	must.OK(t, os.MkdirAll("real/deep", 0o777))
	must.OK(t, os.Symlink("real/deep", "folder"))
	must.OK(t, os.Symlink("../file", "folder/link")) // to real/file, which does not exist yet
	must.OK(t, Write("folder/link", []byte("old")))
	full := errors.New("no space left")
	err := Stream("folder/link", func(w io.Writer) error {
		_, _ = w.Write([]byte("half"))
		return full
	})
	if text, _ := os.ReadFile("real/file"); string(text) != "old" || !errors.Is(err, full) {
		t.Errorf("after %v, the file behind the link has %q", err, text)
	}
	must.OK(t, os.Symlink("loop", "loop"))
	if err := Write("loop", nil); err == nil {
		t.Error("a link to itself was replaced")
	}
}

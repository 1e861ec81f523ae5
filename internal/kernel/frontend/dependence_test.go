package frontend

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// eachFile runs a test on each file of an archive, or under -short on the first, since each takes many runs of clang.
func eachFile(t *testing.T, path string, test func(t *testing.T, text string)) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must.OK(t, err)
	if testing.Short() {
		archive.Files = archive.Files[:1]
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			test(t, string(file.Data))
		})
	}
}

func TestDeviceCodeThatDependsOnWhatIsMissingIsAnError(t *testing.T) {
	eachFile(t, "testdata/dependent.txtar", func(t *testing.T, text string) {
		lastLine := strings.LastIndex(text, "// ")
		want := strings.TrimSpace(text[lastLine+len("// "):])
		_, err := compile(t, text[:lastLine])
		if !errs.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	})
}

func TestWhatOnlyHostCodeMissesIsAccepted(t *testing.T) {
	eachFile(t, "testdata/independent.txtar", func(t *testing.T, text string) {
		unit, err := compile(t, text, "-UNEVER")
		if err != nil || len(unit.Missing) != 1 {
			t.Errorf("got %v, with %v missing", err, unit.Missing)
		}
	})
}

func TestDependenceInAHeaderFromWindows(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	dir := filepath.Join(t.TempDir(), "mes $données #1")
	write(t, filepath.Join(dir, "k.cuh"), "\ufeff#ifdef FAST\r\n__global__ void k() {}\r\n#endif\r\n")
	_, err := compile(t, "#include <config.h>\r\n#include <k.cuh>\r\n", "-I"+dir)
	if !errs.IsInput(err) || !strings.Contains(err.Error(), "k.cuh:1: error: device code depends on the macro FAST") {
		t.Errorf("got %v", err)
	}
}

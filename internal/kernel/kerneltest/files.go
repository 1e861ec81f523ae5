package kerneltest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/must"
)

// ManifestBeside reads the manifest that has the name of a CUDA file.
func ManifestBeside(t testing.TB, path string) []manifest.Spec {
	t.Helper()
	specs, err := manifest.Read(strings.TrimSuffix(path, ".cu") + ".yaml")
	must.OK(t, err)
	return specs
}

// ParseManifest parses the text of a manifest.
func ParseManifest(t testing.TB, text string) []manifest.Spec {
	t.Helper()
	specs, err := manifest.Parse("test.yaml", text)
	must.OK(t, err)
	return specs
}

// ReadText reads the file whose path has those elements.
func ReadText(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must.OK(t, err)
	return string(text)
}

// LinesWith returns the lines of a file that hold the text, as "file:line".
func LinesWith(t testing.TB, path, text string) (places []string) {
	t.Helper()
	for i, line := range strings.Split(ReadText(t, path), "\n") {
		if strings.Contains(line, text) {
			places = append(places, fmt.Sprintf("%s:%d", filepath.Base(path), i+1))
		}
	}
	if len(places) == 0 {
		t.Fatalf("%s has no line with %q", path, text)
	}
	return places
}

var trailingWord = lazy.Regexp(`(?m)\S // (\S+)$`)

// Remarks returns the comments of one word that end a file's lines of code.
func Remarks(t testing.TB, path string) (words []string) {
	t.Helper()
	for _, match := range trailingWord().FindAllStringSubmatch(ReadText(t, path), -1) {
		words = append(words, match[1])
	}
	return words
}

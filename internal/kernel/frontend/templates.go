package frontend

// This file goes by the text alone, since a template that is not instantiated leaves nothing in the IR.

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
)

var (
	templateKernel = lazy.Regexp(`\btemplate\s*<[^;{}]*\b__global__\b[^;{}]*\{`)
	beforeParams   = lazy.Regexp(`\bvoid\s+(?:__\w+__\s*(?:\([^;{}]*?\))?\s*)*(\w+)\s*\(`)
	// templateHeader allows for two levels of angle brackets inside its own.
	templateHeader = lazy.Regexp(`\btemplate\s*<((?:[^<>;]|<(?:[^<>;]|<[^<>;]*>)*>)*)>`)
)

// A Template is a kernel template.
type Template struct {
	Name       string
	Parameters string // "class T, int N"
	Place      string // file:line
}

// ownFiles returns the source, and the headers that lie beside it or have its name. Others
// are likely a library's, of whose templates nobody uses more than a few.
func ownFiles(source string, project []*editedFile) []*editedFile {
	stem := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	dir := filepath.Dir(files.Canonical(source))
	return slices.DeleteFunc(slices.Clone(project), func(f *editedFile) bool {
		return filepath.Dir(f.key) != dir && stem(f.path) != stem(source)
	})
}

func kernelTemplates(project []*editedFile) (templates []Template) {
	for _, file := range project {
		if !bytes.Contains(file.original, []byte("__global__")) {
			continue
		}
		code := codeOnly(file.original)
		for _, at := range templateKernel().FindAllIndex(code, -1) {
			head := code[at[0]:at[1]]
			name := beforeParams().FindSubmatch(head)
			isSame := func(t Template) bool { return t.Name == string(name[1]) }
			if name == nil || slices.ContainsFunc(templates, isSame) {
				continue
			}
			t := Template{Name: string(name[1]), Place: placeIn(file.path, file.original, at[0])}
			if header := templateHeader().FindSubmatch(head); header != nil {
				t.Parameters = strings.Join(strings.Fields(string(header[1])), " ")
			}
			templates = append(templates, t)
		}
	}
	return templates
}

package frontend

// The user's files are never changed. Edits go to copies, which clang reads in their place through -remap-file.

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
)

// An editedFile is a copy that clang reads in place of one of the user's files.
type editedFile struct {
	path           string // as clang spells it
	key            string // in compilation.edited
	number         int
	text, original []byte
}

// file returns the copy of a file, which it makes if there is none.
func (c *compilation) file(path string) (*editedFile, error) {
	key := files.Canonical(path)
	if c.edited[key] == nil {
		text, err := os.ReadFile(path) // with any byte-order mark, which clang counts in columns
		if err != nil {
			return nil, err
		}
		c.edited[key] = &editedFile{path: path, key: key, number: len(c.edited), text: text, original: text}
	}
	return c.edited[key], nil
}

// projectFiles returns the source and the headers that clang has last read, except those of the system and of -isystem.
func (c *compilation) projectFiles() (project []*editedFile, err error) {
	libraries := append(slices.Clone(c.headerDirs), "/usr/local/include/")
	for i, flag := range c.Flags[:max(0, len(c.Flags)-1)] {
		dir := c.Flags[i+1]
		if flag == "-isystem" && !strings.HasPrefix(files.Canonical(c.Path), files.Canonical(dir)+"/") {
			libraries = append(libraries, filepath.Clean(dir)+"/")
		}
	}
	for _, path := range c.reads.latest {
		if !isRegular(path) || libraries.Has(path) {
			continue
		}
		file, err := c.file(path)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(project, file) {
			project = append(project, file)
		}
	}
	return project, nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (c *compilation) editedInOrder() []*editedFile {
	return slices.SortedFunc(maps.Values(c.edited), func(a, b *editedFile) int { return a.number - b.number })
}

// clone returns a compilation that can be edited further, and leaves this one as it is.
func (c *compilation) clone() *compilation {
	other := *c
	other.Missing = slices.Clone(c.Missing)
	other.removals = slices.Clone(c.removals)
	other.edited = map[string]*editedFile{}
	for key, file := range c.edited {
		other.edited[key] = new(*file)
	}
	return &other
}

// An edit puts text in the place of a part of a file.
type edit struct {
	start, end int
	text       string
}

// apply makes the edits, except any that lie inside another. Lines keep their numbers.
func (f *editedFile) apply(edits []edit) {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var edited []byte
	done := 0
	for _, e := range edits {
		if e.start < done {
			continue
		}
		edited = append(edited, f.text[done:e.start]...)
		edited = append(edited, e.text...)
		lost := bytes.Count(f.text[e.start:e.end], []byte("\n")) - bytes.Count([]byte(e.text), []byte("\n"))
		edited = append(edited, bytes.Repeat([]byte("\n"), max(0, lost))...)
		done = e.end
	}
	f.text = append(edited, f.text[done:]...)
}

func (f *editedFile) place(offset int) string { return placeIn(f.path, f.text, offset) }

// placeIn returns "file:line" for an offset.
func placeIn(path string, text []byte, offset int) string {
	return fmt.Sprintf("%s:%d", filepath.Clean(path), 1+bytes.Count(text[:offset], []byte("\n")))
}

// offset is the position of a line and a column, both counted from one.
func (f *editedFile) offset(line, column int) int {
	offset := 0
	for range line - 1 {
		offset += bytes.IndexByte(f.text[offset:], '\n') + 1
	}
	return min(offset+column-1, len(f.text))
}

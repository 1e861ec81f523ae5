package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Near returns a path relative to this process's folder if it leads there, and else as it is.
func Near(path string) string {
	here, _ := os.Getwd() // without one, no path is near
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// Resolve returns a path that is given relative to dir.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Canonical returns one name for all the paths to a file, as far as it exists.
func Canonical(path string) string {
	here, _ := os.Getwd()                                         // without one, relative paths lead nowhere anyway
	if resolved, err := filepath.EvalSymlinks(here); err == nil { // .. leads up from the real folder
		here = resolved
	}
	path = Resolve(here, path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Dirs are the beginnings of paths.
type Dirs []string

// Has reports whether the file is in one of them.
func (dirs Dirs) Has(path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path, dir) })
}

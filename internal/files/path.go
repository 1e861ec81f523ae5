package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Near makes a path relative to the working folder if it is inside that, and otherwise leaves it alone.
func Near(path string) string {
	here, _ := os.Getwd() // without one, no path is near
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// Exists reports whether the path leads to a file or a folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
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
	here, _ := os.Getwd() // without one, relative paths lead nowhere anyway
	// ".." leads up from the real folder, not from a link to it.
	if resolved, err := filepath.EvalSymlinks(here); err == nil {
		here = resolved
	}
	path = Resolve(here, path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Dirs is a list of folders, compared as prefixes of paths.
type Dirs []string

// Has reports whether the file is in one of them.
func (dirs Dirs) Has(path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path, dir) })
}

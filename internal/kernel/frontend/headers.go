package frontend

// A header that is not found is looked for around the source, or else taken as empty. Clang reports only the first,
// so the preprocessor is asked for the others.

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
)

type missingHeader struct {
	name     string // as it is included
	includer string
}

var notFound = lazy.Regexp(`^'(.+?)' file not found`)

func missingHeadersIn(stderr string) (missing []missingHeader) {
	for _, d := range parseDiagnostics(stderr) {
		if match := notFound().FindStringSubmatch(d.message); match != nil {
			missing = append(missing, missingHeader{name: match[1], includer: d.path})
		}
	}
	return missing
}

// supplyHeaders sees to those that are known to be missing and to any others, and reports whether it has to any.
func (c *compilation) supplyHeaders(ctx context.Context, known []missingHeader) (hasSupplied bool, err error) {
	hasSupplied, _ = c.supply(known)
	for mayLackMore := hasSupplied || known == nil; mayLackMore; {
		missing, err := c.listMissing(ctx)
		if err != nil {
			return false, err
		}
		_, mayLackMore = c.supply(missing) // a header that is found may include more
	}
	return hasSupplied, nil
}

func (c *compilation) supply(missing []missingHeader) (hasSupplied, hasFound bool) {
	for _, header := range missing {
		// A folder that has just been added may hold it, or what it seems to need.
		isFound := c.findHeader(header)
		hasFound = hasFound || isFound
		if !hasFound && !c.isWhole {
			hasSupplied = c.stub(header.name) || hasSupplied
		}
	}
	return hasSupplied || hasFound, hasFound
}

// listMissing runs the preprocessor, which under -MG lists a missing header as if it were a file.
func (c *compilation) listMissing(ctx context.Context) (missing []missingHeader, err error) {
	if _, err := c.clang(ctx, "-M", "-MG"); err != nil {
		return nil, err
	}
	project, err := c.projectFiles()
	for _, name := range c.reads.latest {
		if files.Exists(name) || slices.Contains(c.Flags, name) { // which -include names, and must be there
			continue
		}
		header := missingHeader{name: name, includer: c.Path}
		if i := slices.IndexFunc(project, func(f *editedFile) bool { return f.lacks(name) }); i >= 0 {
			header.includer = project[i].path
		}
		missing = append(missing, header)
	}
	return missing, err
}

// lacks reports whether the file includes a header that is not beside it.
func (f *editedFile) lacks(header string) bool {
	if bytes.Contains(f.text, []byte(`"`+header+`"`)) {
		return !isRegular(filepath.Join(filepath.Dir(f.path), header))
	}
	return bytes.Contains(f.text, []byte("<"+header+">"))
}

// findHeader looks in the folders that a project's build would name with -I: those around the file that includes the
// header, and then those around the source. Unless it is lenient, it looks only in the source's own.
func (c *compilation) findHeader(header missingHeader) bool {
	if c.headerDirs.Has(header.includer) {
		return false
	}
	dirs := []string{filepath.Dir(c.Path)}
	if c.isLenient {
		dirs = append(foldersAround(header.includer), foldersAround(c.Path)...)
	}
	for _, dir := range dirs {
		flag := "-idirafter" + dir
		if isRegular(filepath.Join(dir, header.name)) && !slices.Contains(c.Flags, flag) {
			c.Flags = append(slices.Clone(c.Flags), flag)
			return true
		}
	}
	return false
}

func foldersAround(path string) (dirs []string) {
	const levels = 4
	for range levels {
		path = filepath.Join(path, "..")
		dirs = append(dirs, path, filepath.Join(path, "include"))
	}
	return dirs
}

// searchDirs returns the folders that the flags name, and those in which findHeader may have looked.
func (c *compilation) searchDirs() (dirs []string) {
	for flags := c.Flags; len(flags) > 0; {
		opt, value, rest := takeOption(flags, preprocessorOptions)
		if opt != nil && opt.kind == folderOption {
			dirs = append(dirs, value)
		}
		flags = rest
	}
	if c.isLenient {
		dirs = append(dirs, foldersAround(c.Path)...)
	}
	return dirs
}

// stubDir lies deep enough for a header such as ../../common/timer.h to stay in our folder.
const stubDir = "missing/1/2/3/4/5/6/7/8"

func (c *compilation) stubPath(header string) string { return filepath.Join(c.dir, stubDir, header) }

// stub supplies an empty header.
func (c *compilation) stub(name string) bool {
	if filepath.IsAbs(name) || slices.Contains(c.Missing, name) {
		return false
	}
	if !strings.HasPrefix(filepath.Join(stubDir, name), "missing/") {
		return false
	}
	c.Missing = append(c.Missing, name)
	// The whole of stubDir must exist for a path with ".." in it to resolve.
	if err := os.MkdirAll(c.stubPath(""), 0o777); err != nil {
		return false
	}
	return files.Write(c.stubPath(name), nil) == nil
}

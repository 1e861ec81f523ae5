// Package examples holds the inputs that are built into the binary.
package examples

import (
	"embed"
	"io/fs"
	"path"
	"slices"

	"github.com/irsift/irsift/internal/files"
)

// Files has one folder for each job, and a firmware to tune. Its files are named by
// pattern, so that a build folder that make has left there stays out of the binary.
//
//go:embed litmus passes kernel
//go:embed firmware/*.[ch] firmware/*.ld firmware/Makefile firmware/CMakeLists.txt firmware/*.cmake
var Files embed.FS

// Of returns the job's examples that have one of the extensions.
func Of(job string, extensions ...string) (inputs []files.Input) {
	entries, _ := fs.ReadDir(Files, job) // embedded files cannot fail to be read
	for _, entry := range entries {
		if slices.Contains(extensions, path.Ext(entry.Name())) {
			content, _ := Files.ReadFile(path.Join(job, entry.Name()))
			inputs = append(inputs, files.Input{Path: entry.Name(), Builtin: content})
		}
	}
	return inputs
}

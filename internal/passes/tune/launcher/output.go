package launcher

// This file names the files that a command writes, as clang would.

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
)

// Output returns the object that a line writes, as it would name it.
func Output(line command.Line) string {
	if line.Output != "" {
		return line.Output
	}
	return withExtension(filepath.Base(line.Source), ".o")
}

// ObjectPath returns one name for all the paths to a line's object. In a check that is a link, which is not followed.
func ObjectPath(line command.Line) string { return OutputPath(line.Dir, Output(line)) }

// OutputPath is ObjectPath for any file that a command writes in a folder.
func OutputPath(dir, output string) string {
	parent, name := filepath.Split(output)
	return filepath.Join(files.Canonical(files.Resolve(dir, parent)), name)
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

// dependencyFlags spells out the names that clang derives from the output, which the first step does not write.
func dependencyFlags(line command.Line) []string {
	flags := slices.Clone(line.Dependencies)
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(line.Dependencies, func(flag string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
		})
	}
	if has("-MD", "-MMD") && !has("-MF") {
		flags = append(flags, "-MF", withExtension(Output(line), ".d"))
	}
	if has("-MD", "-MMD", "-Wp,-M") && !has("-MT", "-MQ") {
		flags = append(flags, "-MQ", Output(line))
	}
	return flags
}

// Package compdb reads compilation databases, in the forms of CMake and of Bear.
package compdb

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/shell"
)

// A Command compiles one file.
type Command struct {
	Dir  string   // where it runs
	File string   // as a path from this process's folder
	Args []string // the compiler first
}

// Read returns the commands of a database, or of the one in a build folder, for
// files with one of the extensions. If there are inputs, it returns only theirs.
func Read(path string, inputs []files.Input, extensions ...string) ([]Command, error) {
	return ReadIf(path, inputs, strings.Join(extensions, " or "), func(command Command) bool {
		return slices.Contains(extensions, filepath.Ext(command.File))
	})
}

// ReadIf is Read for the commands that are wanted. An error calls their files by the kind, such as ".cu".
func ReadIf(path string, inputs []files.Input, kind string, wanted func(Command) bool,
) (commands []Command, err error) {
	if filepath.Ext(path) != ".json" {
		path = filepath.Join(path, "compile_commands.json")
	}
	text, err := files.Input{Path: path}.Read()
	if err != nil {
		return nil, errs.Inputf("%w; `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` and `bear -- make` write one", err)
	}
	var entries []struct {
		Directory, File, Command string
		Arguments                []string
	}
	if err := json.Unmarshal(text, &entries); err != nil {
		return nil, errs.Inputf("%s is no compilation database: %w", path, err)
	}
	for _, entry := range entries {
		command := Command{Dir: files.Resolve(filepath.Dir(path), entry.Directory), Args: entry.Arguments}
		command.File = files.Resolve(command.Dir, entry.File)
		if len(command.Args) == 0 {
			command.Args = shell.Split(entry.Command)
		}
		// Bear also records the job that clang's driver starts.
		if len(command.Args) > 1 && command.Args[1] != "-cc1" && wanted(command) {
			commands = append(commands, command)
		}
	}
	if len(commands) == 0 {
		const advice = "with Bear, record a clean build that has no launcher"
		return nil, errs.Inputf("%s has no command for a %s file; %s", path, kind, advice)
	}
	if len(inputs) == 0 {
		return commands, nil
	}
	return commandsFor(inputs, commands, path)
}

func commandsFor(inputs []files.Input, all []Command, database string) (commands []Command, err error) {
	byFile := map[string][]Command{}
	for _, command := range all {
		file := files.Canonical(command.File)
		byFile[file] = append(byFile[file], command)
	}
	for _, input := range inputs {
		found := byFile[files.Canonical(input.Path)]
		if found == nil && !input.Listed {
			return nil, errs.Inputf("%s has no command for %s", database, input.Path)
		}
		for _, command := range found {
			command.File = input.Path
			commands = append(commands, command)
		}
	}
	if len(commands) == 0 {
		return nil, errs.Inputf("%s has no command for any file in the folders given", database)
	}
	return commands, nil
}

// ResponseFiles reads the response files (@FILE) of one command. It counts them, since they may form a cycle.
type ResponseFiles struct{ opened int }

// Read returns the words in a file.
func (r *ResponseFiles) Read(path string) ([]string, error) {
	const most = 64
	r.opened++
	if r.opened > most {
		return nil, errs.Inputf("%s: more than %d response files", path, most)
	}
	text, err := files.Input{Path: path}.Read()
	return shell.Split(string(text)), err
}

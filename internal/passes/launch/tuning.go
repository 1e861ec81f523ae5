// Package launch keeps tuned pipelines in a file, and applies them as a compiler launcher.
package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/recipe"
)

// Version is that of the tuning file's format.
const Version = 1

// FileName is what the launcher looks for, unless TuningVariable names a file or is empty.
const (
	FileName       = "irsift-tuning.json"
	TuningVariable = "IRSIFT_TUNING"
)

// A Tuning is the file that a project commits.
type Tuning struct {
	Version int     `json:"version"`
	Units   []Entry `json:"units"`
}

// An Entry says how to compile one file under one command.
type Entry struct {
	File string `json:"file"` // canonical; stored relative to the tuning
	Identity
	Level     string `json:"level,omitempty"`  // the project's own -O flag
	Macros    string `json:"macros,omitempty"` // its -D and -U flags
	Objective string `json:"objective"`
	Baseline  int    `json:"baseline"`
	Best      int    `json:"best"`
	Verified  bool   `json:"verified"`
	// OwnFlags is set if the project's command gives the smallest code as it is.
	OwnFlags bool          `json:"own_flags,omitempty"`
	Edits    recipe.Recipe `json:"edits,omitempty"`    // for people, and for tuning again
	Pipeline string        `json:"pipeline,omitempty"` // empty for plain -Oz
}

// Replaces reports whether the entry is of the same file in the same configuration as an older one.
func (e Entry) Replaces(older Entry) bool {
	return e.File == older.File && e.Target == older.Target && e.Flags == older.Flags && e.Macros == older.Macros
}

// Read returns the entries of a tuning file.
func Read(path string) ([]Entry, error) {
	var tuning Tuning
	err := files.ReadVersioned(path, Version, &tuning)
	root := files.Canonical(filepath.Dir(path))
	for i, entry := range tuning.Units {
		tuning.Units[i].File = files.Resolve(root, entry.File)
	}
	return tuning.Units, err
}

// Write stores entries so that the project can move with the file.
func Write(path string, entries []Entry) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	tuning, root := Tuning{Version, append([]Entry{}, entries...)}, files.Canonical(filepath.Dir(path))
	for i, entry := range entries {
		if tuning.Units[i].File, err = filepath.Rel(root, entry.File); err != nil {
			return err
		}
	}
	slices.SortStableFunc(tuning.Units, func(a, b Entry) int { return strings.Compare(a.File, b.File) })
	return files.WriteJSON(path, tuning)
}

// Find returns the tuning file for a source: the nearest above it, or else above this folder. It may be "".
func Find(source string) string {
	if path, set := os.LookupEnv(TuningVariable); set {
		return path
	}
	for _, dir := range []string{filepath.Dir(source), files.Canonical(".")} {
		for below := ""; dir != below; dir, below = filepath.Dir(dir), dir {
			if _, err := os.Stat(filepath.Join(dir, FileName)); err == nil {
				return filepath.Join(dir, FileName)
			}
		}
	}
	return ""
}

package launcher

// This file is how a check and the launchers in its build talk: through the environment, and through files.

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/irsift/irsift/internal/files"
)

// These name the folders that a check gives the launchers in its build.
const (
	RecordVariable = "IRSIFT_CC_RECORDS" // where they say what they did
	ObjectVariable = "IRSIFT_CC_OBJECTS" // where they put the objects of trials
)

// A Trial marks an entry that a check is trying.
type Trial struct {
	Probe Probe `json:"probe,omitempty"` // in place of a pipeline
}

// A Record is one compilation of a file that has an entry.
type Record struct {
	File     string
	Identity Identity
	Level    string // that of the entry
	Output   string
	Problem  string // why no entry was applied
	Failed   bool   // whether that is because a tool gave up on the pipeline or its result
	Marks    Marks  // of a probe
}

// writeRecord does nothing outside a check.
func writeRecord(r Record) error {
	if dir := os.Getenv(RecordVariable); dir != "" {
		return files.WriteJSON(filepath.Join(dir, rand.Text()+".json"), r)
	}
	return nil
}

// ReadRecords returns the records in a folder.
func ReadRecords(dir string) ([]Record, error) {
	names, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var records []Record
	for _, name := range names {
		if filepath.Ext(name.Name()) != ".json" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, name.Name()))
		if err != nil {
			return nil, err
		}
		var r Record
		if err := json.Unmarshal(text, &r); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

// linkOutput makes an output a symbolic link into the check's folder of objects, and returns the flags
// with which clang writes through it. That folder vanishes with the check, however it ends.
func linkOutput(output string) (flags []string, err error) {
	info, err := os.Lstat(output)
	exists := err == nil
	isSpecial := exists && info.Mode().Type()&^os.ModeSymlink != 0 // such as /dev/null
	if output == "-" || isSpecial {
		return nil, nil
	}
	if exists {
		if err := os.Remove(output); err != nil {
			return nil, err
		}
	}
	object := filepath.Join(os.Getenv(ObjectVariable), rand.Text()+".o")
	if err := os.WriteFile(object, nil, 0o666); err != nil {
		return nil, err
	}
	return []string{"-fno-temp-file"}, os.Symlink(object, output)
}

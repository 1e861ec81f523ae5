package launcher

// This file is how a check and the launchers in its build talk: through the environment, and through files.

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
)

// These name the folders that a check gives the launchers in its build.
const (
	RecordVariable = "IRSIFT_CC_RECORDS" // where they say what they did
	ObjectVariable = "IRSIFT_CC_OBJECTS" // where they put the objects of trials
	// LinkVariable, if set, has them attach bitcode to every object, and describe every link.
	LinkVariable = "IRSIFT_CC_LINKS"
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

// A LinkRecord is one link of a build.
type LinkRecord struct {
	Link    *link.Link
	Output  string // canonical
	Tuned   bool   // whether an image of the tuning was applied
	Problem string // why none was
	Marks   Marks  // of a probe
}

func isRecording() bool { return os.Getenv(LinkVariable) != "" }

// writeLinkRecord does nothing unless the build is being recorded.
func writeLinkRecord(r LinkRecord) error {
	if !isRecording() {
		return nil
	}
	path := filepath.Join(os.Getenv(LinkVariable), fmt.Sprintf("%020d-%s.link", time.Now().UnixNano(), rand.Text()))
	return files.Stream(path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(r) })
}

// noteCompiled records that a source of that name went through the launcher.
func noteCompiled(source string) error {
	if !isRecording() {
		return nil
	}
	return os.WriteFile(filepath.Join(os.Getenv(LinkVariable), filepath.Base(source)+".compiled"), nil, 0o666)
}

// WasCompiled reports whether a source of that name went through the launcher, in the build that a folder records.
func WasCompiled(dir, source string) bool {
	return files.Exists(filepath.Join(dir, filepath.Base(source)+".compiled"))
}

// ReadLinkRecords returns the links that are recorded in a folder, in the order that they ended.
func ReadLinkRecords(dir string) ([]LinkRecord, error) {
	paths, err := fs.Glob(os.DirFS(dir), "*.link")
	if err != nil {
		return nil, err
	}
	records := make([]LinkRecord, len(paths))
	for i, path := range paths {
		encoded, err := os.ReadFile(filepath.Join(dir, path))
		if err != nil {
			return nil, err
		}
		if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&records[i]); err != nil {
			return nil, err
		}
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

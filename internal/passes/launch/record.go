package launch

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/irsift/irsift/internal/files"
)

// RecordVariable names the folder in which launchers tell a check what they did.
const RecordVariable = "IRSIFT_CC_RECORDS"

// A Record is one compilation of a file that has an entry.
type Record struct {
	File     string
	Identity Identity
	Output   string
	Problem  string // why no entry was applied
}

func record(r Record) error {
	if dir := os.Getenv(RecordVariable); dir != "" {
		return files.WriteJSON(filepath.Join(dir, rand.Text()), r)
	}
	return nil
}

// ReadRecords returns the records in a folder.
func ReadRecords(dir string) ([]Record, error) {
	names, err := os.ReadDir(dir)
	var records []Record
	for _, name := range names {
		if name.Name()[0] == '.' { // half written
			continue
		}
		var r Record
		text, err := os.ReadFile(filepath.Join(dir, name.Name()))
		if err == nil {
			err = json.Unmarshal(text, &r)
		}
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, err
}

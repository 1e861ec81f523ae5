// This file deduplicates findings by their cause, and keeps each in a folder of its own.

package campaign

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
)

// A Finding is one defect, however often it was seen. A warning has the same form, for a suspected defect.
type Finding struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Blame string `json:"blame"`
	Path  string `json:"path"`
	// Accepted is set if the baseline has it.
	Accepted bool `json:"accepted,omitempty"`
}

func (f Finding) String() string { return fmt.Sprintf("%s at %s: %s", f.Kind, f.Blame, f.Title) }

// Brief returns it, and so gives a Record's.
func (f Finding) Brief() Finding { return f }

// A Location is where in the user's sources a finding shows.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
}

// A Record is a finding with all that explains it, as finding.json has it.
type Record struct {
	Finding
	Location Location `json:"location,omitzero"`
	Details  string   `json:"details"`
	Replay   string   `json:"replay"`
}

// The names of a finding's folder and files.
const (
	findingsFolder = "findings"
	warningsFolder = "warnings"
	recordName     = "finding.json"
	ReportName     = "report.txt"
)

// A Report is one occurrence of a finding.
type Report struct {
	Kind, Title, Blame string
	// Cause, with Kind, makes the finding's id. It must be equal for all occurrences of
	// one defect, on any machine, so it holds no folder, address or seed.
	Cause    []string
	Warning  bool
	Location Location // dropped if there is no such file, as for a built-in program
	Details  string   // what a person needs beyond the title
	Replay   string   // shell commands that repeat it, in its folder
	Files    []File
	// Section, if set, returns HTML that illustrates it. It is called only for a new cause.
	Section func() []byte
}

// A File is evidence for a finding's folder.
type File struct {
	Name    string
	Content []byte
}

// ID returns the id of the finding that the report belongs to.
func (r Report) ID() string {
	return cache.Key(append([]string{r.Kind}, r.Cause...)...)[:12]
}

// Report records a finding and writes its folder, unless its cause is known already.
func (c *Campaign) Report(r Report) error {
	folder := findingsFolder
	if r.Warning {
		folder = warningsFolder
	}
	folder = filepath.Join(folder, r.Kind+"-"+r.ID())
	if c.reported[folder] {
		return nil
	}
	c.reported[folder] = true
	return c.writeFinding(r, folder)
}

// Withdraw removes a finding or warning that an earlier run of the campaign left, unless this run has reported it.
// It removes only the evidence that is named, so whatever a user has put in the folder stays.
func (c *Campaign) Withdraw(r Report, evidence ...string) error {
	name := r.Kind + "-" + r.ID()
	for _, parent := range []string{findingsFolder, warningsFolder} {
		folder := filepath.Join(parent, name)
		if c.reported[folder] {
			continue
		}
		for _, file := range append([]string{recordName, ReportName}, evidence...) {
			err := os.Remove(filepath.Join(c.Dir, folder, file))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		_ = os.Remove(filepath.Join(c.Dir, folder)) // which fails if it holds more
	}
	return nil
}

// writeFinding writes the record last, since that is what makes the folder a finding.
func (c *Campaign) writeFinding(r Report, folder string) (err error) {
	record := Record{
		Finding: Finding{ID: r.ID(), Kind: r.Kind, Title: r.Title, Blame: r.Blame, Path: filepath.Join(c.Dir, folder)},
		Details: strings.TrimSpace(r.Details),
		Replay:  r.Replay,
	}
	if _, absent := os.Stat(r.Location.File); absent == nil {
		record.Location = r.Location
		if record.Location.File, err = filepath.Abs(r.Location.File); err != nil {
			return err
		}
	}
	if r.Section != nil {
		if err := files.Write(partPath(c.Dir, filepath.Base(folder)), r.Section()); err != nil {
			return err
		}
	}
	const layout = "%s: %s\nBlame: %s\n\n%s\n\nTo reproduce, in this folder:\n  %s\n"
	text := fmt.Appendf(nil, layout, r.Kind, r.Title, r.Blame, record.Details, r.Replay)
	if err := c.WriteFiles(folder, append(r.Files, File{Name: ReportName, Content: text})); err != nil {
		return err
	}
	return files.WriteJSON(filepath.Join(record.Path, recordName), storedRecord{Schema: Schema, Record: record})
}

type storedRecord struct {
	Schema int `json:"schema"`
	Record
}

// readRecords returns the findings in a folder, leaving out any that is only partly written.
func readRecords(folder string) ([]Record, error) {
	entries, _ := os.ReadDir(folder) // there is no folder until there is a finding
	records := []Record{}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name(), recordName)
		text, err := files.Input{Path: path}.Read()
		if errors.Is(err, fs.ErrNotExist) || !entry.IsDir() {
			continue
		}
		var r storedRecord
		if err := cmp.Or(err, json.Unmarshal(text, &r)); err != nil {
			return nil, errs.Inputf("%s is damaged: %w", path, err)
		}
		if r.Schema > Schema {
			return nil, errs.Inputf("%s has format %d, and this irsift reads %d", path, r.Schema, Schema)
		}
		r.Path = filepath.Dir(path) // the campaign may have moved
		records = append(records, r.Record)
	}
	return records, nil
}

// Schema is the version of the JSON that irsift prints and writes.
const Schema = 1

// WriteFiles writes the files that have content to a folder of the campaign.
func (c *Campaign) WriteFiles(folder string, list []File) error {
	for _, file := range list {
		if len(file.Content) == 0 {
			continue
		}
		if err := files.Write(filepath.Join(c.Dir, folder, file.Name), file.Content); err != nil {
			return err
		}
	}
	return nil
}

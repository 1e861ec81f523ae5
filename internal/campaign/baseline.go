package campaign

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/files"
)

var baselineLine = regexp.MustCompile(`^\s*([0-9a-f]{12})?\s*(#.*)?$`)

// ReadBaseline returns the ids of accepted findings. A file has one on each line, and comments from #.
func ReadBaseline(path string) (ids []string, err error) {
	text, err := files.Input{Path: path}.Read()
	if err != nil {
		return nil, fault.Inputf("%w; `irsift report CAMPAIGN --accept FILE` writes a baseline", err)
	}
	for number, line := range strings.Split(string(text), "\n") {
		match := baselineLine.FindStringSubmatch(line)
		if match == nil {
			return nil, fault.Inputf("%s:%d: expected a finding's id, of 12 hexadecimal digits, or a comment from #; "+
				"`irsift report CAMPAIGN --accept FILE` writes a baseline", path, number+1)
		} else if match[1] != "" {
			ids = append(ids, match[1])
		}
	}
	return ids, nil
}

// ExtendBaseline adds the findings that a baseline lacks, or makes one of them. It returns all its ids.
func ExtendBaseline(path string, findings []Record) ([]string, error) {
	text := []byte("# Findings of irsift that are accepted, and do not give exit status 1 under --baseline.\n")
	ids, err := ReadBaseline(path)
	if err == nil {
		text, err = files.Input{Path: path}.Read()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	for _, f := range findings {
		if !slices.Contains(ids, f.ID) {
			ids, text = append(ids, f.ID), fmt.Appendf(text, "%s  # %s\n", f.ID, strings.Join(strings.Fields(f.String()), " "))
		}
	}
	return ids, files.Write(path, text)
}

package campaign

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
)

var baselineLine = regexp.MustCompile(`^\s*([0-9a-f]{12})?\s*(#.*)?$`)

// directive matches a line of a C header, all of which would pass for a baseline's comments.
var directive = regexp.MustCompile(`(?m)^\s*#\s*(include|define|pragma|if|ifdef|ifndef)\b`)

const baselineAdvice = "`irsift report CAMPAIGN --accept FILE` writes a baseline"

// ReadBaseline returns the ids of accepted findings. A file has one on each line, and comments from #.
func ReadBaseline(path string) ([]string, error) {
	text, err := files.Input{Path: path}.Read()
	if err != nil {
		return nil, errs.Inputf("%w; %s", err, baselineAdvice)
	}
	return parseBaseline(path, text)
}

func parseBaseline(path string, text []byte) (ids []string, err error) {
	for number, line := range strings.Split(string(text), "\n") {
		match := baselineLine.FindStringSubmatch(line)
		if match == nil {
			return nil, errs.Inputf("%s:%d: expected a finding's id, of 12 hexadecimal digits, or a comment from #; %s",
				path, number+1, baselineAdvice)
		} else if match[1] != "" {
			ids = append(ids, match[1])
		}
	}
	return ids, nil
}

const baselineHeading = "# Findings of irsift that are accepted, and do not give exit status 1 under --baseline.\n"

// ExtendBaseline adds the findings that a baseline lacks, or makes one of them. It returns all its ids.
func ExtendBaseline(path string, findings []Record) (ids []string, err error) {
	err = files.Update(path, func(text []byte) (_ []byte, err error) {
		if text == nil {
			text = []byte(baselineHeading)
		}
		if ids, err = parseBaseline(path, text); err != nil {
			return nil, err
		}
		if len(ids) == 0 && directive.Match(text) {
			return nil, errs.Inputf("%s exists, and is not a baseline; choose another name", path)
		}
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, '\n')
		}
		for _, f := range findings {
			if !slices.Contains(ids, f.ID) {
				ids = append(ids, f.ID)
				text = fmt.Appendf(text, "%s  # %s\n", f.ID, strings.Join(strings.Fields(f.String()), " "))
			}
		}
		return text, nil
	})
	return ids, err
}

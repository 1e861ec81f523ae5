// This file reads and extends baselines: lists of findings that the user has accepted.

package campaign

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
)

var baselineLine = lazy.Regexp(`^\s*([0-9a-f]{12})?\s*(#.*)?$`)

// preprocessorLine recognises a C header, whose lines would otherwise pass for a baseline's comments.
var preprocessorLine = lazy.Regexp(`(?m)^\s*#\s*(include|define|pragma|if|ifdef|ifndef)\b`)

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
		match := baselineLine().FindStringSubmatch(line)
		if match == nil {
			const expected = "expected a finding's id, of 12 hexadecimal digits, or a comment from #"
			return nil, errs.Inputf("%s:%d: %s; %s", path, number+1, expected, baselineAdvice)
		}
		if id := match[1]; id != "" {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

const baselineHeading = "# Findings of irsift that are accepted, and do not give exit status 1 under --baseline.\n"

// ExtendBaseline adds the findings to a baseline, which it creates if need be. It returns all the baseline's ids.
func ExtendBaseline(path string, findings []Record) (ids []string, err error) {
	err = files.Update(path, func(text []byte) (_ []byte, err error) {
		if text == nil {
			text = []byte(baselineHeading)
		}
		if ids, err = parseBaseline(path, text); err != nil {
			return nil, err
		}
		if len(ids) == 0 && preprocessorLine().Match(text) {
			return nil, errs.Inputf("%s exists, and is not a baseline; choose another name", path)
		}
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, '\n')
		}
		for _, f := range findings {
			if !slices.Contains(ids, f.ID) {
				ids = append(ids, f.ID)
				oneLine := strings.Join(strings.Fields(f.String()), " ")
				text = fmt.Appendf(text, "%s  # %s\n", f.ID, oneLine)
			}
		}
		return text, nil
	})
	return ids, err
}

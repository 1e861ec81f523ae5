package frontend

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/lazy"
)

var diagnosticLine = lazy.Regexp(`(?m)^(.+?):(\d+):(\d+): (?:fatal )?(error|note): (.*)$`)

// A diagnostic is one error or note of clang's.
type diagnostic struct {
	path, message string
	line, column  int
	isError       bool
	text          string // all that clang printed from it up to the next error
}

func parseDiagnostics(stderr string) (all []diagnostic) {
	for _, match := range diagnosticLine().FindAllStringSubmatchIndex(stderr, -1) {
		field := func(n int) string { return stderr[match[2*n]:match[2*n+1]] }
		line, _ := strconv.Atoi(field(2))
		column, _ := strconv.Atoi(field(3))
		all = append(all, diagnostic{
			path:    field(1),
			line:    line,
			column:  column,
			isError: field(4) == "error",
			message: field(5),
			text:    stderr[match[0]:],
		})
	}
	rest := 0 // the length of the output from the next error on
	for i, d := range slices.Backward(all) {
		all[i].text = d.text[:len(d.text)-rest]
		if d.isError {
			rest = len(d.text)
		}
	}
	return all
}

func (d diagnostic) place() string { return fmt.Sprintf("%s:%d", filepath.Clean(d.path), d.line) }

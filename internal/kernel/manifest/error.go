package manifest

import (
	"fmt"

	"github.com/irsift/irsift/internal/errs"
)

// A lineError is an error at a line of a manifest. failf panics with it and catch recovers it, as in
// encoding/json, so that the readers need not pass errors up through every field.
type lineError struct {
	line    int
	message string
}

func failf(line int, format string, args ...any) {
	panic(lineError{line: line, message: fmt.Sprintf(format, args...)})
}

// Errorf returns an error about a line of a manifest. A stored one has no file and no lines.
func Errorf(file string, line int, format string, args ...any) error {
	place := "the stored manifest"
	if file != "" {
		place = fmt.Sprintf("%s:%d", file, line)
	}
	return errs.Inputf("%s: %s", place, fmt.Sprintf(format, args...))
}

// catch turns a lineError into an error about the file.
func catch(file string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case lineError:
		*err = Errorf(file, cause.line, "%s", cause.message)
	default:
		panic(cause)
	}
}

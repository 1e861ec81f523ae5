// Package errs says whose fault an error is, so that the command line can tell
// bad input from a broken environment or a bug of ours.
package errs

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// Inputf formats an error that bad usage or bad input caused.
func Inputf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

// IsInput reports whether err, or an error it wraps, came from Inputf.
func IsInput(err error) bool {
	return errors.As(err, new(inputError))
}

// Undecided is the reason why a question has no answer, which is nobody's fault.
type Undecided string

func (u Undecided) Error() string { return string(u) }

// Recover runs fn and turns a panic into an error, so that a bug of ours is
// neither shown as a stack trace nor taken for a crash of the code under test.
func Recover(what string, fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Debug("panic", "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error in %s: %v; this is a bug in irsift", what, cause)
		}
	}()
	return fn()
}

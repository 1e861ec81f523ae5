package abi

import "errors"

// An UnsupportedError says that irsift cannot run a kernel, and why. It concerns
// that kernel alone, so a command reports it and goes on with the others.
type UnsupportedError struct {
	Reason string
}

func (e *UnsupportedError) Error() string { return e.Reason }

// Unsupported returns the error for a reason. Where a reason is stored or comes from
// a worker, an empty one means that the kernel is supported, and so gives nil.
func Unsupported(reason string) error {
	if reason == "" {
		return nil
	}
	return &UnsupportedError{Reason: reason}
}

// AsUnsupported returns the UnsupportedError that err is or wraps, or else nil.
func AsUnsupported(err error) *UnsupportedError {
	unsupported, _ := errors.AsType[*UnsupportedError](err)
	return unsupported
}

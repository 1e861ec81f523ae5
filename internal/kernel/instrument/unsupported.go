package instrument

// A kernel that uses something we do not implement is unsupported. That is always an
// *unsupportedError. The pass can find out at any depth, and has nothing to undo, so
// there the error travels by a panic, as the errors inside encoding/json do.

import (
	"errors"
	"fmt"

	"github.com/ianlancetaylor/demangle"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
)

// An unsupportedError says why a kernel cannot be instrumented.
type unsupportedError struct {
	reason string     // a clause about the kernel, such as "it calls malloc"
	at     *abi.Frame // nil if no one line is the cause
}

func (e *unsupportedError) Error() string {
	if e.at == nil {
		return e.reason
	}
	return fmt.Sprintf("%s (%v)", e.reason, e.at)
}

// unsupportedf returns the error for a kernel as a whole.
func unsupportedf(format string, args ...any) error {
	return &unsupportedError{reason: fmt.Sprintf(format, args...)}
}

// unsupportedAt returns the error for what a kernel has on one line.
func unsupportedAt(at abi.Frame, format string, args ...any) error {
	return &unsupportedError{reason: fmt.Sprintf(format, args...), at: &at}
}

// unsupported ends the pass because of an instruction. It does not return.
func (p *pass) unsupported(at llvm.Value, format string, args ...any) {
	panic(unsupportedAt(p.frames(at)[0], format, args...))
}

// catchUnsupported, when deferred, turns a panic with an *unsupportedError into the function's error.
func catchUnsupported(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *unsupportedError:
		*err = cause
	default:
		panic(cause)
	}
}

// recordUnsupported moves an *unsupportedError into the kernel's description, and returns any other error.
func recordUnsupported(kernel *abi.Kernel, err error) error {
	if unsupported, ok := errors.AsType[*unsupportedError](err); ok {
		kernel.UnsupportedReason = unsupported.Error()
		return nil
	}
	return err
}

// demangled returns a symbol's name for a message, with its namespaces and classes.
func demangled(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams)
}

package instrument

// A kernel that uses something we do not implement is unsupported. The pass can find out at any depth, so an obstacle
// travels by a panic, as the errors inside encoding/json do. Most are caught at once, so that all can be listed.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
)

// An obstacle is one thing that keeps a kernel from being instrumented.
type obstacle struct {
	reason string     // a clause about the kernel, such as "it calls malloc"
	at     *abi.Frame // nil if no one line is the cause
}

// An unsupportedError has each reason once, with its first place.
type unsupportedError struct{ obstacles []obstacle }

func (e *unsupportedError) Error() string {
	clauses := make([]string, len(e.obstacles))
	for i, o := range e.obstacles {
		clauses[i] = o.reason
		if o.at != nil {
			clauses[i] += fmt.Sprintf(" (%v)", o.at)
		}
	}
	return strings.Join(clauses, "; ")
}

// add takes in another's obstacles, and returns any other error.
func (e *unsupportedError) add(err error) error {
	other, isUnsupported := errors.AsType[*unsupportedError](err)
	if !isUnsupported {
		return err
	}
	for _, o := range other.obstacles {
		if !slices.ContainsFunc(e.obstacles, func(known obstacle) bool { return known.reason == o.reason }) {
			e.obstacles = append(e.obstacles, o)
		}
	}
	return nil
}

// note is add for an error that is known to be of this type.
func (e *unsupportedError) note(err error) { _ = e.add(err) }

// orNil returns no error if there is no obstacle.
func (e *unsupportedError) orNil() error {
	if len(e.obstacles) == 0 {
		return nil
	}
	return e
}

// attempt runs a step, and keeps the obstacle that ends it, if any.
func (e *unsupportedError) attempt(step func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *unsupportedError:
			e.note(cause)
		default:
			panic(cause)
		}
	}()
	step()
}

// unsupportedf returns the error for a kernel as a whole.
func unsupportedf(format string, args ...any) error {
	return &unsupportedError{[]obstacle{{reason: fmt.Sprintf(format, args...)}}}
}

// unsupportedAt returns the error for what a kernel has on one line.
func unsupportedAt(at abi.Frame, format string, args ...any) error {
	return &unsupportedError{[]obstacle{{reason: fmt.Sprintf(format, args...), at: &at}}}
}

// unsupported ends a step because of an instruction. It does not return.
func (p *pass) unsupported(at llvm.Value, format string, args ...any) {
	panic(unsupportedAt(p.frames(at)[0], format, args...))
}

// needHost is unsupported for what only host code can make the arguments of.
func (p *pass) needHost(at llvm.Value, reason string) {
	if !p.InProgram {
		p.unsupported(at, "%s, and so runs only through its launcher or in a whole program", reason)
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
